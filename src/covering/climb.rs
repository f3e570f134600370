//! Raises the coverage of a fixed number of rows by changing one cell at a time. It needs no list of gaps.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::job::Job;
use crate::bits::Bits;
use crate::budget::Budget;
use crate::coverage::{Incidence, Requirement, Stems, Tally, Tuple};
use crate::model::{Cell, Level, Oracle, Rows};

/// Until this share of the budget a change may lose a tuple, ever more rarely, to leave a plateau.
const COOLING: f64 = 0.85;

/// With a `guard`, which tallies the same rows, no change loses a tuple of the guard's requirement.
pub(crate) fn climb(
    job: Job,
    rows: &mut Rows,
    guard: Option<Tally>,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) {
    let (index, oracle) = (Incidence::new(job.model, rows), Oracle::new(job.model, job.monitor));
    let mut climber = Climber { job, index, oracle, guard, stems: Stems::default(), work: 0 };
    let places = itertools::iproduct!(0..rows.len(), 0..rows.width());
    // The first sweep is construction, which needs no budget.
    let (mut owed, mut work) = (rows.flat().len(), 0);
    for (row, factor) in places.cycle() {
        owed = owed.saturating_sub(1);
        if budget.must_stop() || (owed == 0 && budget.left() == 0) {
            return;
        }
        let share = budget.share();
        let may_lose = share < COOLING && rng.random_ratio(1, 40 + (400.0 * share) as u32);
        let offer = rng.random_range(0..job.model.cells().levels()[factor] as u16);
        climber.offer(&mut rows[row], row, job.model.cells().at(factor, offer), -i64::from(may_lose));
        let before = std::mem::replace(&mut work, climber.work + climber.oracle.work());
        budget.spend(60 + work - before);
    }
}

struct Climber<'a, 'g> {
    job: Job<'a>,
    index: Incidence,
    oracle: Oracle<'a>,
    guard: Option<Tally<'g>>,
    stems: Stems,
    work: u64,
}

impl Climber<'_, '_> {
    /// Keeps the change if it gains at least `least` tuples.
    fn offer(&mut self, levels: &mut [Level], row: usize, cell: Cell, least: i64) {
        if !self.oracle.try_fit(levels, &[cell], self.job.pinned(row)) {
            return;
        }
        let (old, new) = (Tuple::from(self.oracle.replaced()), Tuple::from(self.oracle.changes()));
        let is_needed =
            |guard: &Tally| new.iter().any(|&cell| guard.loss(row, self.job.model.cells().factor(cell)) > 0);
        if self.guard.as_ref().is_some_and(is_needed) {
            self.oracle.undo(levels);
        } else if self.exchange(row, &old, &new) < least {
            self.oracle.undo(levels);
            new.iter().for_each(|&cell| self.index.remove(row, cell));
            old.iter().for_each(|&cell| self.index.insert(row, cell));
        } else if let Some(guard) = &mut self.guard {
            guard.change(row, &new);
            self.work += std::mem::take(&mut guard.work);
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
    let cell = place.1;
    let (holders, mut count) = (&index.by_cell[cell.index()], 0);
    for layer in requirement.layers.iter().filter(|layer| layer.cells.has(cell.index())) {
        if layer.strength == 1 {
            count += i64::from(!holders.any());
            continue;
        }
        stems.through(
            index,
            layer,
            place,
            #[inline(always)]
            |_, peers, block, wanted| {
                count += i64::from(peers.rare(simd, index, block, wanted, work).0.count());
                *work += 5;
            },
        );
    }
    count
}
