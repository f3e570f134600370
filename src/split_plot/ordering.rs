//! Orders rows, and chooses their free cells, for the least cost of changing levels.
//!
//! A free cell can keep the level before it, so a factor's cost counts the changes among its needed cells
//! alone. A move exchanges two neighbouring stretches of rows and is priced by their ends.

use std::ops::Range;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::budget::Monitor;
use crate::error::{Result, ensure};
use crate::model::{BLANK, Level, Model, Oracle, Rows};

/// Moves for each pair of rows, and the most factors that all moves may read.
const MOVES: f64 = 200.0;
const MAX_READS: f64 = 1e7;
/// Each stage of the search accepts losses this much smaller than the stage before.
const COOLING: f64 = 0.85;

/// The rows in their new order, and the old index of each. `free` marks the cells that may change.
pub fn order_by_changes(
    model: &Model,
    rows: &Rows,
    free: &[bool],
    costs: &[f64],
    seed: u64,
    monitor: &Monitor,
) -> Result<(Rows, Vec<usize>)> {
    model.check_rows(rows)?;
    ensure!(
        costs.len() == rows.width() && free.len() == rows.flat().len(),
        "The costs or free cells do not fit the rows."
    );
    ensure!(
        costs.iter().all(|cost| cost.is_finite() && *cost >= 0.0),
        "Costs must be finite numbers, 0 or more."
    );
    let factors = (0..rows.width())
        .filter(|&f| costs[f] > 0.0)
        .sorted_by(|&a, &b| costs[b].total_cmp(&costs[a]))
        .collect_vec();
    let given = (0..rows.len()).collect_vec();
    if factors.is_empty() || rows.len() < 2 {
        return Ok((rows.clone(), given));
    }
    let mut needed = rows.clone();
    for row in (0..rows.len()).filter(|&row| !rows[row].contains(&BLANK) && model.allows(&rows[row])) {
        (0..rows.width()).filter(|f| free[row * rows.width() + f]).for_each(|f| needed[row][f] = BLANK);
    }
    let tour = |table, order: &[usize]| Tour { table, factors: &factors, costs, order: order.to_vec() };
    let mut sorted = given.clone();
    sorted.sort_by(|&a, &b| factors.iter().map(|&f| rows[a][f]).cmp(factors.iter().map(|&f| rows[b][f])));

    let (rng, moves) = (
        &mut Pcg64Mcg::seed_from_u64(seed),
        (MOVES * (rows.len() as f64 + 10.0).powi(2)).min(MAX_READS / factors.len() as f64),
    );
    let (mut descended, mut annealed) = (tour(&needed, &sorted), tour(&needed, &sorted));
    descended.improve(0.0, moves as usize / 2, rng, monitor);
    let coldest = (costs[factors[factors.len() - 1]] / 2.0).max(costs[factors[0]] * 1e-9);
    let heats =
        std::iter::successors(Some(3.0 * costs[factors[0]].min(f64::MAX / 4.0)), |heat| Some(heat * COOLING));
    let heats = heats.take_while(|&heat| heat > coldest).take(200).chain([0.0]).collect_vec();
    heats.iter().for_each(|&heat| annealed.improve(heat, moves as usize / heats.len(), rng, monitor));

    let carried = [given.clone(), descended.order, annealed.order]
        .map(|order| (carry(model, rows, &needed, &factors, &order, monitor), order));
    let cost = |(rows, _): &(Rows, Vec<usize>)| {
        Tour { table: rows, factors: &factors, costs, order: given.clone() }.cost()
    };
    let best =
        [(rows.clone(), given.clone())].into_iter().chain(carried).min_by(|a, b| cost(a).total_cmp(&cost(b)));
    monitor.check().and(Ok(best.expect("there are candidates")))
}

/// Each free cell takes the level before it, or else the next needed one, where the constraints allow.
fn carry(
    model: &Model,
    rows: &Rows,
    needed: &Rows,
    factors: &[usize],
    order: &[usize],
    monitor: &Monitor,
) -> Rows {
    let (mut rows, mut pinned) = (rows.select(order.iter().copied()), needed.select(order.iter().copied()));
    let mut oracle = Oracle::new(model, monitor);
    for &factor in factors.iter().take_while(|_| !monitor.is_cancelled()) {
        let mut next = vec![BLANK; rows.len() + 1];
        for row in (0..rows.len()).rev() {
            next[row] = if pinned[row][factor] == BLANK { next[row + 1] } else { pinned[row][factor] };
        }
        let mut previous = BLANK;
        for row in 0..rows.len() {
            let wishes = [previous, next[row]].into_iter().filter(|&level| level != BLANK);
            if pinned[row][factor] == BLANK && !rows[row].contains(&BLANK) {
                wishes
                    .map(|level| model.cells().at(factor, level))
                    .any(|cell| oracle.try_fit(&mut rows[row], &[cell], &pinned[row]));
                pinned[row][factor] = rows[row][factor];
            }
            previous = if rows[row][factor] == BLANK { previous } else { rows[row][factor] };
        }
    }
    rows
}

struct Tour<'a> {
    table: &'a Rows,
    factors: &'a [usize],
    costs: &'a [f64],
    order: Vec<usize>,
}

impl Tour<'_> {
    fn stated(&self, factor: usize, stretch: Range<usize>) -> impl DoubleEndedIterator<Item = Level> {
        self.order[stretch].iter().map(move |&row| self.table[row][factor]).filter(|&level| level != BLANK)
    }

    fn cost(&self) -> f64 {
        let changes =
            |factor| self.stated(factor, 0..self.order.len()).tuple_windows().filter(|(a, b)| a != b).count();
        self.factors.iter().map(|&factor| self.costs[factor] * changes(factor) as f64).sum()
    }

    /// Accepts each move that loses less than a random share of `heat`, and ends on the best order that it saw.
    fn improve(&mut self, heat: f64, moves: usize, rng: &mut Pcg64Mcg, monitor: &Monitor) {
        let count = self.order.len();
        // The best order so far, once the present one costs `excess` more.
        let (mut best, mut excess) = (None, 0.0);
        for _ in (0..moves).take_while(|_| !monitor.is_cancelled()) {
            // Stretches of every scale, since tiers of cost make runs of every length.
            let mut length = || {
                let scale = 2u32 << rng.random_range(0..=count.ilog2());
                rng.random_range(0..scale.min(count as u32 + 1)) as usize
            };
            let (first, second) = (length(), length());
            let Some(room) = count.checked_sub(first + second) else { continue };
            let start = rng.random_range(0..=room as u32) as usize;
            let (cuts, flips) =
                ([start, start + first, start + first + second], [rng.random(), rng.random()]);
            let loss = self.loss(cuts, flips);
            if loss <= heat * rng.random::<f64>().powi(3) {
                excess = f64::max(excess + loss, 0.0);
                best = (excess > 0.0).then(|| best.unwrap_or_else(|| self.order.clone()));
                let stretches = &mut self.order[cuts[0]..cuts[2]];
                let (left, right) = stretches.split_at_mut(first);
                [left, right]
                    .into_iter()
                    .zip(flips)
                    .filter(|(_, flip)| *flip)
                    .for_each(|(part, _)| part.reverse());
                stretches.rotate_left(first);
            }
        }
        if let Some(best) = best {
            self.order = best;
        }
    }

    /// Of exchanging the two stretches between the cuts, each reversed or not.
    fn loss(&self, cuts: [usize; 3], flips: [bool; 2]) -> f64 {
        let joints = |ends: [[Level; 2]; 4]| {
            let stated = ends.into_iter().filter(|ends| ends[0] != BLANK);
            stated.tuple_windows().filter(|(left, right)| left[1] != right[0]).count() as f64
        };
        let loss = |&factor: &usize| {
            let first = |stretch| self.stated(factor, stretch).next().unwrap_or(BLANK);
            let last = |stretch| self.stated(factor, stretch).next_back().unwrap_or(BLANK);
            let (before, after) = ([last(0..cuts[0]); 2], [first(cuts[2]..self.order.len()); 2]);
            let [left, right] =
                [0, 1].map(|at| [first(cuts[at]..cuts[at + 1]), last(cuts[at]..cuts[at + 1])]);
            let turned = |[a, b]: [Level; 2], flip: bool| if flip { [b, a] } else { [a, b] };
            let moved = [before, turned(right, flips[1]), turned(left, flips[0]), after];
            self.costs[factor] * (joints(moved) - joints([before, left, right, after]))
        };
        self.factors.iter().map(loss).sum()
    }
}
