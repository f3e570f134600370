//! Joins minimax, the bound, local search and branching on one connected matrix.
//!
//! Two searches and two provers take turns in rounds of counted work, so threads never change the result.

use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::branch::Prover;
use super::grain::Grain;
use super::matrix::Matrix;
use super::relaxation::{Patience, Relaxation, first_prices, relax};
use super::weighting::{Step, Weighting};
use super::{Cover, minimax};
use crate::budget::Budget;

const FIRST_ROUND: u64 = 200_000;
const LONGEST_ROUND: u64 = 30_000_000;
/// No proof is tried where the bound is this many average columns short, or on a larger matrix.
const HOPELESS_GAP: f64 = 20.0;
const MAX_ONES_TO_BRANCH: usize = 2_000_000;

/// The best cover found and a lower bound. With a finite `cutoff`, only a cheaper cover matters, and any will do.
pub(super) fn solve(matrix: Matrix, cutoff: f64, budget: &mut Budget, rng: &mut Pcg64Mcg) -> (Cover, f64) {
    let first = minimax::prune(&matrix, minimax::cover(&matrix, Vec::new(), budget.monitor()), &[]);
    budget.spend(4 * matrix.ones() as u64);
    let mut state = State {
        best: Cover::default().with(&matrix, &first),
        cutoff,
        grain: Grain::of(&matrix.costs),
        bound: 0.0,
    };
    let room = (state.grain.below(state.target()), state.target() * 1.005);
    let patience = Patience { steps: if state.is_open() { 3000 } else { 0 }, misses: 12 };
    let root = budget.within(0.25, |part| {
        let root = relax(&matrix, first_prices(&matrix), room, patience, |work| {
            work < part.left() && !part.must_stop()
        });
        part.spend(root.work);
        root
    });
    state.bound = root.bound;
    if state.is_open() && budget.remains() {
        state.improve(Arc::new(matrix), &first, root, budget, rng);
    }
    let bound = if state.grain.proves(state.bound, state.target()) {
        state.target()
    } else {
        state.grain.round_up(state.bound)
    };
    (state.best, bound)
}

struct State {
    best: Cover,
    cutoff: f64,
    grain: Grain,
    bound: f64,
}

impl State {
    /// The cost to beat.
    fn target(&self) -> f64 {
        self.best.cost.min(self.cutoff)
    }

    /// A cover this cheap ends the search.
    fn enough(&self) -> f64 {
        if self.cutoff.is_finite() { self.grain.below(self.cutoff) } else { self.grain.round_up(self.bound) }
    }

    fn is_open(&self) -> bool {
        !self.grain.proves(self.bound, self.target()) && self.best.cost > self.enough()
    }

    fn adopt<'f>(&mut self, found: impl Iterator<Item = &'f mut Option<Cover>>) {
        for cover in found.filter_map(Option::take) {
            if cover.cost < self.best.cost {
                self.best = cover;
            }
        }
    }

    fn improve(
        &mut self,
        matrix: Arc<Matrix>,
        first: &[u32],
        root: Relaxation,
        budget: &mut Budget,
        rng: &mut Pcg64Mcg,
    ) {
        let mut searches = searches(&matrix, first, &root, rng);
        let mut root = Some(root).filter(|_| matrix.ones() <= MAX_ONES_TO_BRANCH);
        let mut provers: Option<[Prover; 2]> = None;
        let (mut round, mut proof_work) = (FIRST_ROUND.max(4 * matrix.ones() as u64), 0);
        while self.is_open() && budget.remains() {
            let (target, enough, grain, before) = (self.target(), self.enough(), self.grain, self.best.cost);
            // The further the tree has closed for its work, the more of each round it gets.
            let done = provers.iter().flatten().map(|prover| prover.done).sum::<f64>();
            let is_promising =
                proof_work < 30_000_000 || done * budget.usual() as f64 > proof_work as f64 / 20.0;
            let (searching, proving) = match (&provers, is_promising) {
                (None, _) => (round, round),
                (_, true) => (round / 3, round),
                (_, false) => (round, round / 10),
            };
            let work = searches
                .par_iter_mut()
                .map(|search| search.run(target, enough, grain, searching.min(budget.left()), budget));
            budget.spend(work.max().unwrap_or(0).max(1));
            self.adopt(searches.iter_mut().map(|search| &mut search.found));

            let gap = (self.target() - self.bound) * self.best.columns.len() as f64 / self.best.cost;
            if let Some(root) = root.take_if(|_| self.best.cost == before && gap < HOPELESS_GAP) {
                provers = Some([Prover::new(Matrix::clone(&matrix), root), Prover::default()]);
            }
            if let Some(provers) = provers.as_mut().filter(|_| self.is_open()) {
                proof_work += self.prove(provers, proving, budget);
            }
            round = (round + round / 4).min(LONGEST_ROUND.max(round));
        }
    }

    /// Returns the work done.
    fn prove(&mut self, provers: &mut [Prover; 2], work: u64, budget: &mut Budget) -> u64 {
        let mut spent = 0;
        while spent < work && self.is_open() && budget.remains() {
            let [first, second] = provers;
            first.share_with(second);
            second.share_with(first);
            let (target, grain) = (self.target(), self.grain);
            let done = provers
                .par_iter_mut()
                .map(|prover| prover.run(target, grain, (work / 4).min(budget.left()), budget));
            let done = done.max().unwrap_or(0).max(1);
            budget.spend(done);
            spent += done;
            self.adopt(provers.iter_mut().map(|prover| &mut prover.found));
            // What was cut off cannot beat the target.
            self.bound = self.bound.max(provers.iter().map(Prover::bound).fold(self.target(), f64::min));
        }
        spent
    }
}

/// One search keeps to the few columns of least reduced cost in each row, and the other looks more widely.
fn searches(matrix: &Arc<Matrix>, first: &[u32], root: &Relaxation, rng: &mut Pcg64Mcg) -> [Weighting; 2] {
    let is_uniform = matrix.costs.iter().all_equal();
    let plans = match is_uniform {
        true => [
            (crate::knob("K1", 8.0) as usize, Step::AddThenRemove),
            (crate::knob("K2", 1000.0) as usize, Step::Exchange),
        ],
        false => [
            (crate::knob("K1", 5.0) as usize, Step::AddThenRemove),
            (crate::knob("K2", 15.0) as usize, Step::AddThenRemove),
        ],
    };
    let mean_price = root.prices.iter().sum::<f64>() / root.prices.len() as f64;
    let weight = |row: u32| 1 + (crate::knob("W", 0.0) * root.prices[row as usize] / mean_price) as i64;
    plans.map(|(per_row, step)| {
        let core = core(matrix, first, &root.reduced_costs, per_row);
        let start = matrix.named(first).into_iter().filter_map(|name| core.names.binary_search(&name).ok());
        let start = start.map(|column| column as u32).collect_vec();
        Weighting::new(core, &start, weight, step, rng.random())
    })
}

fn core(matrix: &Arc<Matrix>, first: &[u32], reduced_costs: &[f64], per_row: usize) -> Arc<Matrix> {
    let mut is_wanted = vec![false; matrix.columns.len()];
    first.iter().for_each(|&column| is_wanted[column as usize] = true);
    let mut left = vec![per_row; matrix.rows.len()];
    for column in matrix
        .column_indices()
        .sorted_by(|&a, &b| reduced_costs[a as usize].total_cmp(&reduced_costs[b as usize]))
    {
        for &row in &matrix.columns[column] {
            is_wanted[column as usize] |= left[row as usize] > 0;
            left[row as usize] = left[row as usize].saturating_sub(1);
        }
    }
    // Where columns are few beside the rows, all of them matter.
    if matrix.columns.len() < matrix.rows.len() || !is_wanted.contains(&false) {
        return matrix.clone();
    }
    Arc::new(matrix.part(matrix.row_indices(), |column| is_wanted[column as usize]))
}
