//! Shrinks a complete design: drop the row that covers least, close the gaps, and repeat.
//!
//! A fixed set of searches runs in rounds of counted work and shares the best design between rounds,
//! so the number of threads never changes the result.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::job::Job;
use super::tabu::{Style, Tabu};
use crate::budget::Budget;
use crate::coverage::Tally;
use crate::model::Rows;

pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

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
            if self.search.tally.gaps().is_empty() {
                self.search.drop_cheapest_row();
            } else {
                self.search.close_a_gap();
            }
            if self.search.tally.gaps().is_empty() {
                self.search.save(&mut self.best);
            }
        }
        self.search.work() - start
    }
}

pub(super) struct Shrinker<'a> {
    job: Job<'a>,
    lanes: Vec<Lane<'a>>,
    round: u64,
    /// The work done in all, and when the best design was found.
    pub work: u64,
    pub improved_at: u64,
}

impl<'a> Shrinker<'a> {
    pub fn new(job: Job<'a>, rows: Rows, rng: &mut Pcg64Mcg) -> Self {
        let styles = [
            Style {
                tenure: knob("T0", 3.) as u64,
                weight_period: knob("W0", 30.) as u64,
                jump_period: knob("J0", 2000.) as u32,
            },
            Style {
                tenure: knob("T1", 3.) as u64,
                weight_period: knob("W1", 1e15) as u64,
                jump_period: knob("J1", 2000.) as u32,
            },
        ];
        let tally = Tally::new(job.model, job.requirement, rows.clone(), job.monitor);
        let lane =
            |style| Lane { search: Tabu::new(job, tally.clone(), style, rng.random()), best: rows.clone() };
        Self { job, lanes: styles.map(lane).into(), round: FIRST_ROUND, work: 0, improved_at: 0 }
    }

    fn leader(&self) -> &Lane<'a> {
        self.lanes.iter().min_by_key(|lane| lane.best.len()).expect("there are lanes")
    }

    pub fn best(&self) -> &Rows {
        &self.leader().best
    }

    pub fn steps(&self) -> u64 {
        self.lanes[0].search.steps()
    }

    /// Searches for one round, or until a design has only `goal` rows.
    pub fn advance(&mut self, goal: usize, budget: &mut Budget, rng: &mut Pcg64Mcg) {
        let before = self.best().len();
        let round = self.round.min(budget.left());
        let work = self.lanes.par_iter_mut().map(|lane| lane.run(goal, round, budget)).max().unwrap_or(0);
        budget.spend(work);
        self.work += work;
        self.round = (self.round + self.round / 4).min(LONGEST_ROUND);
        if self.best().len() < before {
            self.improved_at = self.work;
        }
        if self.best().len() > goal {
            self.share_best(rng);
        }
    }

    fn share_best(&mut self, rng: &mut Pcg64Mcg) {
        let fewest = self.best().len();
        let lag = knob("LAG", 0.) as usize;
        for behind in 0..self.lanes.len() {
            if self.lanes[behind].best.len() > fewest + lag {
                let (leader, style) = (self.leader(), self.lanes[behind].search.style);
                let search = Tabu::new(self.job, leader.search.tally.clone(), style, rng.random());
                self.lanes[behind] = Lane { search: search.with_all_unsaved(), best: leader.best.clone() };
            }
        }
    }
}
