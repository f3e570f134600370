//! Shrinks a complete design: drop the row that covers least, close the gaps, and repeat.
//!
//! A fixed pair of searches runs in rounds of counted work, so the number of threads never changes
//! the result. They do not trade designs: each does better with the weights that it has learnt.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::job::Job;
use super::plots::{Aim, Plots};
use super::tabu::{Style, Tabu};
use crate::budget::Budget;
use crate::coverage::Tally;
use crate::model::Rows;

/// Quick weights suit mixed and constrained models, and slow ones suit equal levels.
const STYLES: [Style; 2] = [
    Style { tenure: 2, weight_period: 30, keeps_settings: true },
    Style { tenure: 1, weight_period: 1000, keeps_settings: false },
];
/// Rounds start short, since a search that ends early waits for the other.
const FIRST_ROUND: u64 = 100_000;
const LONGEST_ROUND: u64 = 20_000_000;
/// Work between looks at the clock.
const POLL: u64 = 200_000;

struct Lane<'a> {
    search: Tabu<'a>,
    best: Rows,
    best_plots: Option<Plots>,
    /// Whether included rows leave nothing to take away.
    is_done: bool,
}

impl Lane<'_> {
    /// Of the best design, in whatever the search takes away.
    fn size(&self) -> usize {
        self.best_plots.as_ref().filter(|plots| plots.aim != Aim::Rows).map_or(self.best.len(), Plots::len)
    }

    /// Returns the work done.
    fn run(&mut self, goal: usize, work: u64, budget: &Budget) -> u64 {
        let start = self.search.work();
        let mut next_poll = start;
        while self.size() > goal && !self.is_done && self.search.work() < start + work {
            if self.search.work() >= next_poll {
                if budget.must_stop() {
                    break;
                }
                next_poll = self.search.work() + POLL;
            }
            if self.search.gaps() == 0 {
                self.is_done = !self.search.take_away();
            } else {
                self.search.close_a_gap();
            }
            if self.search.gaps() == 0 {
                self.search.save(&mut self.best);
                self.best_plots.clone_from(&self.search.plots);
            }
        }
        self.search.work() - start
    }
}

pub(crate) struct Shrinker<'a> {
    lanes: [Lane<'a>; 2],
    round: u64,
}

impl<'a> Shrinker<'a> {
    pub fn new(job: Job<'a>, rows: &Rows, budget: &mut Budget, rng: &mut Pcg64Mcg) -> Self {
        Self::in_plots(job, rows, None, budget, rng)
    }

    pub fn in_plots(
        job: Job<'a>,
        rows: &Rows,
        plots: Option<Plots>,
        budget: &mut Budget,
        rng: &mut Pcg64Mcg,
    ) -> Self {
        let tally = Tally::new(job.model, job.requirement, rows.clone(), job.monitor);
        budget.spend(tally.work);
        let lane = |style| Lane {
            search: Tabu::new(job, tally.clone(), plots.clone(), style, rng.random()),
            best: rows.clone(),
            best_plots: plots.clone(),
            is_done: false,
        };
        Self { lanes: STYLES.map(lane), round: FIRST_ROUND }
    }

    pub fn best(&self) -> &Rows {
        &self.leader().best
    }

    fn leader(&self) -> &Lane<'a> {
        self.lanes.iter().min_by_key(|lane| (lane.size(), lane.best.len())).expect("there are lanes")
    }

    /// Searches until a design is down to `goal`, the budget is spent or more work looks futile.
    pub fn finish(mut self, goal: usize, budget: &mut Budget) -> (Rows, Option<Plots>) {
        while self.leader().size() > goal
            && !self.leader().is_done
            && budget.remains()
            && !budget.has_stalled()
        {
            self.advance(goal, 1.0, budget);
            budget.improve(self.leader().size());
        }
        (self.leader().best.clone(), self.leader().best_plots.clone())
    }

    /// Whether both searches are far from complete, as when a row is taken from an algebraic design.
    pub fn is_adrift(&self) -> bool {
        self.lanes.iter().all(|lane| lane.search.gaps() > 30)
    }

    /// Searches for one round, or until a design has only `goal` rows or this share of the budget is used.
    pub fn advance(&mut self, goal: usize, share: f64, budget: &mut Budget) {
        let round = self.round.min(budget.left_before(share).max(1));
        let work = self.lanes.par_iter_mut().map(|lane| lane.run(goal, round, budget)).max();
        budget.spend(work.unwrap_or(0).max(1));
        self.round = (self.round + self.round / 4).min(LONGEST_ROUND);
    }
}
