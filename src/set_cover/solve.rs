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
use super::weighting::{Style, Weighting};
use super::{Cover, minimax};
use crate::budget::Budget;

const FIRST_ROUND: u64 = 200_000;
const LONGEST_ROUND: u64 = 30_000_000;
/// The work without a better cover after which the second search starts afresh.
const PATIENCE: u64 = 250_000_000;
/// No proof is tried where the bound is this many average columns short, or on a larger matrix.
const HOPELESS_GAP: f64 = 20.0;
const MAX_ONES_TO_BRANCH: usize = 2_000_000;

const fn style(per_row: usize, shortlist: usize, raises_all: bool, sample: usize) -> Style {
    Style { per_row, shortlist, raises_all, sample }
}

/// No style wins on every kind of matrix. One search keeps the first, and the other takes the rest in turn.
const EQUAL_COSTS: [Style; 6] = [
    style(1000, 6, false, 2000),
    style(8, 0, true, 64),
    style(30, 2, false, 200),
    style(25, 3, true, 2000),
    style(30, 0, true, 2000),
    style(60, 3, false, 2000),
];
const ANY_COSTS: [Style; 4] =
    [style(15, 0, true, 2000), style(5, 0, true, 64), style(8, 0, true, 2000), style(3, 0, true, 2000)];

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
        let styles = if matrix.costs.iter().all_equal() { &EQUAL_COSTS[..] } else { &ANY_COSTS[..] };
        let reduced_costs = root.reduced_costs.clone();
        let mut search = |style: usize, start: &[u32]| {
            let core = core(&matrix, start, &reduced_costs, styles[style].per_row);
            let start = core.find(&matrix.named(start));
            Weighting::new(core, &start, styles[style], rng.random())
        };
        let (mut searches, mut turn, mut idle) = ([search(0, first), search(1, first)], 0, 0);
        let mut root = Some(root).filter(|_| matrix.ones() <= MAX_ONES_TO_BRANCH);
        let mut provers: Option<[Prover; 2]> = None;
        let (mut round, mut proof_work) = (FIRST_ROUND.max(4 * matrix.ones() as u64), 0);
        while self.is_open() && budget.remains() {
            let (target, enough, grain, before) = (self.target(), self.enough(), self.grain, self.best.cost);
            // The further the tree has closed for its work, the more of each round it gets.
            let done = provers.iter().flatten().map(|prover| prover.done).sum::<f64>();
            let is_promising =
                proof_work < 25_000_000 || done * budget.usual() as f64 > proof_work as f64 / 20.0;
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
            idle = if self.best.cost < before { 0 } else { idle + searching };
            if idle > PATIENCE.max(100 * matrix.ones() as u64) {
                // Every other fresh start is from the first cover, which forgets where the search was stuck.
                turn += 1;
                let start = if turn % 2 == 0 { matrix.find(&self.best.columns) } else { first.to_vec() };
                (searches[1], idle) = (search(1 + (turn / 2 + turn % 2) % (styles.len() - 1), &start), 0);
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

/// The columns of a cover, and in each row those of least reduced cost.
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
