//! The cheapest columns of a Boolean matrix that hold a 1 in every row, with a lower bound.

mod branch;
mod explain;
mod grain;
mod matrix;
mod minimax;
mod reduce;
mod relaxation;
mod selection;
mod share;
mod solve;
#[cfg(test)]
mod tests;
mod weighting;

use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

pub use explain::{sole_columns, stand_ins};
pub(crate) use grain::Grain;
pub use matrix::{Lists, Matrix};

use crate::budget::{Budget, Monitor, Search};
use crate::error::{Error, Result, ensure};
use crate::memory;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Auto,
    /// The classic heuristic alone.
    Minimax,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// Columns that are taken whatever they cover.
    pub keep: Vec<u32>,
    pub method: Method,
    /// How many rows may stay open.
    pub spare_rows: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// In rising order.
    pub columns: Vec<u32>,
    /// No answer costs less. It equals the cost of `columns` exactly if they are proved cheapest.
    pub lower_bound: f64,
    pub is_minimal: bool,
}

impl Solution {
    pub(crate) fn new(columns: Vec<u32>, costs: &[f64], bound: f64) -> Self {
        let (cost, grain) =
            (columns.iter().fold(0.0, |sum, &column| sum + costs[column as usize]), Grain::of(costs));
        let is_minimal = grain.proves(bound, cost);
        Self { columns, lower_bound: if is_minimal { cost } else { grain.round_up(bound) }, is_minimal }
    }
}

/// Columns by their names, with their cost.
#[derive(Clone, Debug, Default)]
struct Cover {
    columns: Vec<u32>,
    cost: f64,
}

impl Cover {
    fn with(&self, matrix: &Matrix, columns: &[u32]) -> Self {
        Self {
            columns: [&self.columns[..], &matrix.named(columns)].concat(),
            cost: self.cost + matrix.total(columns),
        }
    }
}

pub fn shortest_cover(
    matrix: &Matrix,
    request: &Request,
    search: &Search,
    monitor: &Monitor,
) -> Result<Solution> {
    let kept = &checked(matrix, &request.keep)?;
    let empty = matrix.rows.iter().positions(<[_]>::is_empty).nth(request.spare_rows);
    ensure!(empty.is_none(), "No column covers row {}.", empty.unwrap_or(0));
    memory::check(
        "The matrix",
        (20 * matrix.ones() + 100 * (matrix.rows.len() + matrix.columns.len())) as f64,
    )?;
    let usual = (1e5 * matrix.ones() as f64).clamp(3e8, 2e9) / if request.spare_rows > 0 { 3.0 } else { 1.0 };
    let (budget, rng) =
        (&mut Budget::new(search, usual as u64, monitor)?, &mut Pcg64Mcg::seed_from_u64(search.seed));
    let (columns, bound) = match request.method {
        _ if request.spare_rows > 0 => share::cover(matrix, kept, request.spare_rows, budget, rng),
        Method::Auto => cheaper_than(f64::INFINITY, matrix, kept, budget, rng),
        Method::Minimax => {
            let (counts, prices) = (matrix.counts(kept), relaxation::first_prices(matrix));
            let open = prices.iter().zip(counts).filter(|(_, count)| *count == 0);
            (
                minimax::cover(matrix, kept.clone(), monitor),
                open.fold(matrix.total(kept), |sum, (price, _)| sum + price),
            )
        }
    };
    let columns = minimax::prune(matrix, columns, kept);
    monitor.check()?;
    let is_chosen = |column: &u32| columns.binary_search(column).is_ok();
    let open = matrix.rows.iter().filter(|row| !row.iter().any(is_chosen)).count();
    if open > request.spare_rows
        || !kept.iter().all(is_chosen)
        || bound > matrix.total(&columns) * (1.0 + 1e-9)
    {
        return Err(Error::Internal("the cover failed its check".into()));
    }
    Ok(Solution::new(columns, &matrix.costs, bound))
}

/// A cover and a lower bound. The search ends at the first cover under a finite `cutoff`, or a proof of none.
pub(crate) fn cheaper_than(
    cutoff: f64,
    matrix: &Matrix,
    kept: &[u32],
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> (Vec<u32>, f64) {
    let (kernel, mut columns) = reduce::kernel(matrix, kept, budget.monitor());
    budget.spend(15 * matrix.ones() as u64);
    let (mut cost, mut ones) = (matrix.total(&columns), kernel.ones());
    let mut bound = cost;
    for part in kernel.components() {
        let share = part.ones() as f64 / ones as f64;
        ones -= part.ones();
        // The largest part comes last, and decides whether the whole is under the cutoff.
        let cutoff = if ones == 0 { cutoff - cost } else { f64::INFINITY };
        let (cover, least) = budget.within(share, |budget| solve::solve(part, cutoff, budget, rng));
        columns.extend(cover.columns);
        (cost, bound) = (cost + cover.cost, bound + least.max(0.0));
    }
    (columns, bound)
}

/// In rising order, with no repeats.
fn checked(matrix: &Matrix, columns: &[u32]) -> Result<Vec<u32>> {
    let (count, unknown) =
        (matrix.columns.len(), columns.iter().find(|&&column| column as usize >= matrix.columns.len()));
    ensure!(unknown.is_none(), "There is no column {}: the matrix has {count}.", unknown.unwrap_or(&0));
    Ok(columns.iter().copied().sorted_unstable().dedup().collect())
}
