//! The best coverage that too few rows can give.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::draft::Draft;
use super::fill;
use super::job::Job;
use super::tabu::{Style, Tabu};
use crate::bits::{Bits, Block};
use crate::budget::Budget;
use crate::coverage::{self, Incidence, Requirement, Stems, Tally};
use crate::model::{BLANK, Cell, Oracle, Rows};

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
    let mut climber = Climber {
        job,
        index: Incidence::new(job.model, &rows),
        oracle: Oracle::new(job.model, job.monitor),
        stems: Stems::default(),
        work: 0,
    };
    // The first sweep is construction, which needs no budget.
    climber.sweep(&mut rows, budget, |budget| !budget.must_stop(), rng);
    // Climbing is better among many gaps and tabu search among few, so each gets half of the budget.
    let before_half = |budget: &Budget| budget.remains() && budget.share() < 0.5;
    while before_half(budget) {
        climber.sweep(&mut rows, budget, before_half, rng);
    }
    if budget.remains()
        && let Ok(gaps) = coverage::missing(job.model, job.requirement, &rows, Some(MAX_GAPS), job.monitor)
        && gaps.len() < MAX_GAPS
    {
        return close_gaps(job, rows, &gaps, budget, rng);
    }
    while budget.remains() {
        climber.sweep(&mut rows, budget, |budget| budget.remains(), rng);
    }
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
    fill::evenly(Draft::new(model, stated, rows, monitor), rng, monitor)
}

fn close_gaps(job: Job, mut best: Rows, gaps: &Rows, budget: &mut Budget, rng: &mut Pcg64Mcg) -> Rows {
    let mut tally = Tally::new(job.model, job.requirement, best.clone(), job.monitor);
    gaps.iter().for_each(|gap| tally.add_gap(job.model.cells().in_row(gap).collect()));
    let style = Style { tenure: 2, weight_period: u64::MAX };
    let mut search = Tabu::new(job, tally, style, rng.random());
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

struct Climber<'a> {
    job: Job<'a>,
    index: Incidence,
    oracle: Oracle<'a>,
    stems: Stems,
    work: u64,
}

impl Climber<'_> {
    /// Offers each cell another level, and keeps every change that loses nothing.
    fn sweep(
        &mut self,
        rows: &mut Rows,
        budget: &mut Budget,
        goes_on: fn(&Budget) -> bool,
        rng: &mut Pcg64Mcg,
    ) {
        let cells = self.job.model.cells();
        for row in 0..rows.len() {
            for (factor, &count) in cells.levels().iter().enumerate() {
                let (before, old) = (self.work + self.oracle.work(), rows[row].to_vec());
                let offer = cells.at(factor, rng.random_range(0..count as u16));
                if self.oracle.try_fit(&mut rows[row], &[offer], self.job.pinned(row)) {
                    let new = self.oracle.changes().to_vec();
                    let old: Vec<_> =
                        new.iter().map(|&cell| cells.factor(cell)).map(|f| cells.at(f, old[f])).collect();
                    if self.exchange(row, &old, &new) < 0 {
                        self.oracle.undo(&mut rows[row]);
                        new.iter().for_each(|&cell| self.index.remove(row, cell));
                        old.iter().for_each(|&cell| self.index.insert(row, cell));
                    }
                }
                budget.spend(150 + self.work + self.oracle.work() - before);
                if !goes_on(budget) {
                    return;
                }
            }
        }
    }

    /// Replaces cells in the index and returns the tuples gained less those lost.
    fn exchange(&mut self, row: usize, old: &[Cell], new: &[Cell]) -> i64 {
        let mut balance = 0;
        for &cell in old {
            self.index.remove(row, cell);
            balance -= self.worth(row, cell);
        }
        for &cell in new {
            balance += self.worth(row, cell);
            self.index.insert(row, cell);
        }
        balance
    }

    fn worth(&mut self, row: usize, cell: Cell) -> i64 {
        let Self { job, index, stems, work, .. } = self;
        dispatch!(crate::simd::level(), simd => new_tuples(simd, index, job.requirement, stems, (row, cell), work))
    }
}

/// The tuples that no row holds and that `row` would with this cell.
#[simd]
fn new_tuples<S: Simd>(
    simd: S,
    index: &Incidence,
    requirement: &Requirement,
    stems: &mut Stems,
    place: (usize, Cell),
    work: &mut u64,
) -> i64 {
    let (row, cell) = place;
    let (holders, mut count) = (&index.by_cell[cell.index()], 0);
    for layer in requirement.layers.iter().filter(|layer| layer.cells.has(cell.index())) {
        if layer.strength == 1 {
            count += i64::from(!holders.any());
            continue;
        }
        stems.each(
            index,
            (row, &layer.cells),
            (&[cell], holders),
            layer.strength - 1,
            #[inline(always)]
            |stem, peers, from| {
                for block in from / Block::BITS..layer.cells.len() {
                    let wanted = layer.ends(stem, from, block) & index.by_row.block(row, block);
                    count += i64::from(peers.rare(simd, index, block, wanted, work).0.count());
                    *work += 5;
                }
            },
        );
    }
    count
}
