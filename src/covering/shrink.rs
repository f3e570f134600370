//! Shrinks a complete design: drop the row that covers least, close the gaps, and repeat.
//!
//! A fixed pair of searches runs in rounds of counted work, so the number of threads never changes
//! the result. They do not trade designs: each does better with the weights that it has learnt.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::job::Job;
use super::tabu::{Style, Tabu};
use crate::budget::Budget;
use crate::coverage::Tally;
use crate::model::Rows;

/// Quick weights suit mixed and constrained models, and slow ones suit equal levels.
const STYLES: [Style; 2] = [Style { tenure: 2, weight_period: 30 }, Style { tenure: 1, weight_period: 1000 }];
/// Rounds start short, since a search that ends early waits for the other.
const FIRST_ROUND: u64 = 100_000;
const LONGEST_ROUND: u64 = 20_000_000;
/// Work between looks at the clock.
const POLL: u64 = 200_000;

struct Lane<'a> {
    search: Tabu<'a>,
    best: Rows,
}

impl Lane<'_> {
    /// Returns the work done.
    fn run(&mut self, goal: usize, work: u64, budget: &Budget) -> u64 {
        let start = self.search.work();
        let mut next_poll = start;
        while self.best.len() > goal && self.search.work() < start + work {
            if self.search.work() >= next_poll {
                if budget.must_stop() {
                    break;
                }
                next_poll = self.search.work() + POLL;
            }
            if self.search.gaps() == 0 {
                self.search.drop_cheapest_row();
            } else {
                self.search.close_a_gap();
            }
            if self.search.gaps() == 0 {
                self.search.save(&mut self.best);
            }
        }
        self.search.work() - start
    }
}

pub(super) struct Shrinker<'a> {
    lanes: [Lane<'a>; 2],
    round: u64,
}

impl<'a> Shrinker<'a> {
    pub fn new(job: Job<'a>, rows: &Rows, budget: &mut Budget, rng: &mut Pcg64Mcg) -> Self {
        let tally = Tally::new(job.model, job.requirement, rows.clone(), job.monitor);
        budget.spend(tally.work);
        let lane =
            |style| Lane { search: Tabu::new(job, tally.clone(), style, rng.random()), best: rows.clone() };
        Self { lanes: STYLES.map(lane), round: FIRST_ROUND }
    }

    pub fn best(&self) -> &Rows {
        self.lanes.iter().map(|lane| &lane.best).min_by_key(|rows| rows.len()).expect("there are lanes")
    }

    /// Whether both searches are far from complete, as when a row is taken from an algebraic design.
    pub fn is_adrift(&self) -> bool {
        self.lanes.iter().all(|lane| lane.search.gaps() > 30)
    }

    /// Searches for one round, or until a design has only `goal` rows or this share of the budget is used.
    pub fn advance(&mut self, goal: usize, share: f64, budget: &mut Budget) {
        let round = self.round.min(budget.left_before(share).max(1));
        let work = self.lanes.par_iter_mut().map(|lane| lane.run(goal, round, budget)).max();
        budget.spend(work.unwrap_or(0));
        self.round = (self.round + self.round / 4).min(LONGEST_ROUND);
    }
}
