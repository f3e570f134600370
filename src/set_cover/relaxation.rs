//! Lower bounds by Lagrangian relaxation, raised by the volume algorithm of Barahona and Anbil.
//!
//! For any prices of the rows, a cover costs at least their sum plus all negative *reduced costs*: a
//! column's cost less the prices of its rows. A cover that holds a column also pays its reduced cost.

use super::matrix::Matrix;

pub(super) struct Relaxation {
    pub prices: Vec<f64>,
    pub bound: f64,
    pub reduced_costs: Vec<f64>,
    /// How often each column was worth taking lately, which tends to its value in the linear relaxation.
    pub usage: Vec<f32>,
    pub work: u64,
}

/// How long to try.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub steps: usize,
    /// Steps without a gain before the stride shrinks.
    pub misses: usize,
}

/// Each row at the best rate of its columns, so that no reduced cost is negative.
pub(super) fn first_prices(matrix: &Matrix) -> Vec<f64> {
    let rates: Vec<f64> =
        matrix.columns.iter().zip(&matrix.costs).map(|(rows, cost)| cost / rows.len() as f64).collect();
    matrix
        .rows
        .iter()
        .map(|columns| columns.iter().map(|&c| rates[c as usize]).fold(f64::INFINITY, f64::min))
        .collect()
}

/// Raises the bound until it passes `enough`, stalls, or `goes_on` says no. `ceiling` is a little above that.
pub(super) fn relax(
    matrix: &Matrix,
    prices: Vec<f64>,
    (enough, ceiling): (f64, f64),
    patience: Patience,
    goes_on: impl Fn(u64) -> bool,
) -> Relaxation {
    let (mut reduced_costs, mut slack) = (vec![0.0; matrix.columns.len()], vec![0.0; prices.len()]);
    let bound = evaluate(matrix, &prices, &mut reduced_costs, &mut slack);
    let usage = reduced_costs.iter().map(|&cost| f32::from(cost < 0.0)).collect();
    let step_work = (matrix.ones() / 2 + 4 * matrix.rows.len() + 3 * matrix.columns.len() + 30) as u64;
    let (mut direction, mut trial) = (slack.clone(), prices.clone());
    let mut best = Relaxation { prices, bound, reduced_costs: reduced_costs.clone(), usage, work: step_work };
    let (mut stride, mut misses, mut blend) = (0.3, 0, 0.3);
    for _ in 0..patience.steps {
        let moving = direction
            .iter()
            .zip(&best.prices)
            .map(|(&way, &price)| if way > 0.0 || price > 0.0 { way * way } else { 0.0 });
        let norm: f64 = moving.sum();
        if best.bound > enough || norm < 1e-12 || stride < 1e-4 || !goes_on(best.work) {
            break;
        }
        let step = stride * (ceiling - best.bound) / norm;
        for ((trial, price), way) in trial.iter_mut().zip(&best.prices).zip(&direction) {
            *trial = (price + step * way).max(0.0);
        }
        let bound = evaluate(matrix, &trial, &mut reduced_costs, &mut slack);
        best.work += step_work;
        let agreement: f64 = direction.iter().zip(&slack).map(|(way, slack)| way * slack).sum();
        direction.iter_mut().zip(&slack).for_each(|(way, slack)| *way += blend * (slack - *way));
        for (usage, &cost) in best.usage.iter_mut().zip(&reduced_costs) {
            // Never quite 0, since sums of subnormal numbers are slow.
            *usage += blend as f32 * (if cost < 0.0 { 1.0 } else { 1e-9 } - *usage);
        }
        blend = f64::max(blend * 0.95, 0.05);
        if bound > best.bound {
            (best.bound, misses) = (bound, 0);
            std::mem::swap(&mut best.prices, &mut trial);
            std::mem::swap(&mut best.reduced_costs, &mut reduced_costs);
            stride = if agreement >= 0.0 { (stride * 1.1).min(2.0) } else { stride };
        } else {
            misses += 1;
            stride *= if misses % patience.misses == 0 { 0.6 } else { 1.0 };
        }
    }
    best
}

/// The bound at these prices. `slack` gets 1 less the number of worthwhile columns in each row.
fn evaluate(matrix: &Matrix, prices: &[f64], reduced_costs: &mut [f64], slack: &mut [f64]) -> f64 {
    let mut bound: f64 = prices.iter().sum();
    slack.fill(1.0);
    for ((rows, cost), reduced_cost) in matrix.columns.iter().zip(&matrix.costs).zip(reduced_costs) {
        // Four sums, so that each addition need not wait for the last.
        let (fours, rest) = rows.as_chunks::<4>();
        let mut sums = [0.0; 4];
        fours.iter().for_each(|rows| (0..4).for_each(|at| sums[at] += prices[rows[at] as usize]));
        *reduced_cost = cost
            - rest
                .iter()
                .fold(sums[0] + sums[1] + (sums[2] + sums[3]), |sum, &row| sum + prices[row as usize]);
        if *reduced_cost < 0.0 {
            bound += *reduced_cost;
            rows.iter().for_each(|&row| slack[row as usize] -= 1.0);
        }
    }
    bound
}
