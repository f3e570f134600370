//! The best coverage that too few rows can give.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::climb::climb;
use super::draft::{Draft, Sketch};
use super::fill;
use super::job::Job;
use super::tabu::{Style, Tabu};
use crate::budget::Budget;
use crate::coverage::{self, Tally};
use crate::model::{BLANK, Rows};

/// A tabu step reads every gap, so with more than these climbing is quicker.
const MAX_GAPS: usize = 3000;

/// `rows` are a complete design with too many rows, or just the included ones.
pub(super) fn best_coverage(
    job: Job,
    rows: Rows,
    count: usize,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Rows {
    let mut rows = resize(job, rows, count, rng);
    // Climbing is better among many gaps and tabu search among few, so each gets half of the budget.
    budget.within(0.5, |part| climb(job, &mut rows, None, part, rng));
    if budget.remains()
        && let Ok(gaps) = coverage::missing(job.model, job.requirement, &rows, Some(MAX_GAPS), job.monitor)
        && gaps.len() < MAX_GAPS
    {
        return close_gaps(job, rows, &gaps, budget, rng);
    }
    climb(job, &mut rows, None, budget, rng);
    rows
}

/// Keeps the rows that cover most, or adds rows of evenly spread levels.
fn resize(job: Job, mut rows: Rows, count: usize, rng: &mut Pcg64Mcg) -> Rows {
    let Job { model, requirement, included, monitor } = job;
    if rows.len() > count {
        let order = coverage::by_rising_coverage(model, requirement, &rows, included.len(), rng, monitor);
        return rows.select(order.into_iter().take(count));
    }
    let mut stated = included.clone();
    while rows.len() < count {
        rows.push(model.witness());
        stated.push(&vec![BLANK; rows.width()]);
    }
    fill::evenly(Draft::new(model, Sketch { stated, full: rows }, monitor), rng, monitor)
}

fn close_gaps(job: Job, mut best: Rows, gaps: &Rows, budget: &mut Budget, rng: &mut Pcg64Mcg) -> Rows {
    let mut tally = Tally::new(job.model, job.requirement, best.clone(), job.monitor);
    gaps.iter().for_each(|gap| tally.add_gap(job.model.cells().in_row(gap).collect()));
    let style = Style { tenure: 2, weight_period: u64::MAX, keeps_settings: false };
    let mut search = Tabu::new(job, tally, None, style, rng.random());
    let mut fewest = gaps.len();
    while fewest > 0 && budget.remains() {
        let before = search.work();
        search.close_a_gap();
        budget.spend(search.work() - before);
        if search.gaps() < fewest {
            fewest = search.gaps();
            search.save(&mut best);
        }
    }
    best
}
