//! Counts tuples from the rows alone. This is also the final check of every design.

use std::borrow::Cow;

use rayon::prelude::*;

use super::walk::{Stem, Visitor};
use super::{Requirement, Walk, scan};
use crate::bits::Bits;
use crate::budget::Monitor;
use crate::error::{Result, ensure};
use crate::memory;
use crate::model::{BLANK, Cell, Level, Model, Oracle, Rows};

/// 4 GB.
const MAX_WALKED_BITS: u64 = 1 << 35;
/// Rows that one thread checks against the constraints.
const BATCH: usize = 1 << 14;

#[derive(Debug, PartialEq, Eq)]
pub struct Coverage {
    /// The feasible tuples.
    pub total: u64,
    /// For each row, the tuples that it is the first to cover.
    pub gains: Vec<u64>,
    /// The rows that break a constraint, however their blanks are filled. They cover nothing.
    pub invalid_rows: Vec<usize>,
}

impl Coverage {
    pub fn covered(&self) -> u64 {
        self.gains.iter().sum()
    }
}

pub fn coverage(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    monitor: &Monitor,
) -> Result<Coverage> {
    let (rows, invalid_rows) = valid_rows(model, requirement, rows, monitor)?;
    let (gains, total) = if scan::suits(model, requirement, rows.len()) {
        scan::scan(model, requirement, &rows, monitor)
    } else {
        check_walkable(model, &rows)?;
        count(model, requirement, &rows, monitor)
    };
    monitor.check().and(Ok(Coverage { total, gains, invalid_rows }))
}

/// The gain of each row, and the number of feasible tuples. The rows must be valid.
pub(crate) fn count(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    monitor: &Monitor,
) -> (Vec<u64>, u64) {
    let total_is_known = !model.has_constraints() && requirement.layers.len() == 1;
    let counters = Walk::new(model, rows, monitor).run_parallel(requirement, || Counter {
        gains: vec![0; rows.len()],
        missing: 0,
        oracle: (!total_is_known).then(|| Oracle::new(model, monitor)),
    });
    let gains: Vec<u64> =
        (0..rows.len()).map(|row| counters.iter().map(|counter| counter.gains[row]).sum()).collect();
    let counted = gains.iter().copied().chain(counters.iter().map(|counter| counter.missing)).sum();
    (gains, if total_is_known { requirement.combinations(model) as u64 } else { counted })
}

/// As `valid_rows`, with a copy of the rows.
pub(crate) fn blank_invalid(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    monitor: &Monitor,
) -> Result<(Rows, Vec<usize>)> {
    valid_rows(model, requirement, rows, monitor).map(|(rows, invalid)| (rows.into_owned(), invalid))
}

/// The rows with those blanked that break a constraint, and their indices.
pub(crate) fn valid_rows<'a>(
    model: &Model,
    requirement: &Requirement,
    rows: &'a Rows,
    monitor: &Monitor,
) -> Result<(Cow<'a, Rows>, Vec<usize>)> {
    check_levels(model, rows)?;
    requirement.check_countable(model)?;
    let invalid_in = |batch: usize| {
        let mut oracle = Oracle::new(model, monitor);
        let mut is_valid = |row: &[Level]| match row.contains(&BLANK) {
            true => oracle.is_feasible(&model.cells().in_row(row).collect::<Vec<_>>()),
            false => model.allows(row),
        };
        let indices = (batch * BATCH..rows.len()).take(BATCH).take_while(|_| !monitor.is_cancelled());
        indices.filter(|&index| !is_valid(&rows[index])).collect::<Vec<_>>()
    };
    let invalid = match rows.len().div_ceil(BATCH) {
        _ if !model.has_constraints() => Vec::new(),
        0 | 1 => invalid_in(0),
        batches => (0..batches).into_par_iter().flat_map_iter(invalid_in).collect(),
    };
    let mut valid = Cow::Borrowed(rows);
    invalid.iter().for_each(|&index| valid.to_mut()[index].fill(BLANK));
    monitor.check().and(Ok((valid, invalid)))
}

/// `Model::check_rows`, which is slow for a tall table, on a row of the highest level of each column first.
fn check_levels(model: &Model, rows: &Rows) -> Result<()> {
    // Adding one makes a blank the lowest.
    let mut highest = vec![0; rows.width()];
    for row in rows.iter() {
        highest.iter_mut().zip(row).for_each(|(most, level)| *most = level.wrapping_add(1).max(*most));
    }
    let highest = highest.into_iter().map(|level: Level| level.wrapping_sub(1)).collect();
    model.check_rows(&Rows::from_flat(rows.width(), highest)).or_else(|_| model.check_rows(rows))
}

/// A walk keeps a bit for each row and cell.
pub(crate) fn check_walkable(model: &Model, rows: &Rows) -> Result<()> {
    let (count, cells) = (rows.len(), model.cells().count());
    ensure!(
        count as u64 * cells as u64 <= MAX_WALKED_BITS,
        "{count} rows with {cells} levels in all are too large a job. Leave out or bin the factors that have \
         the most levels."
    );
    memory::check("The table", count as f64 * (2 * rows.width() + cells / 8 + 96) as f64)
}

pub(crate) struct Counter<'a> {
    pub gains: Vec<u64>,
    pub missing: u64,
    /// Without one, missing tuples are not counted.
    pub oracle: Option<Oracle<'a>>,
}

impl Visitor for Counter<'_> {
    #[inline(always)]
    fn visit(&mut self, mut stem: Stem) {
        stem.cover(
            #[inline(always)]
            |row, _, fresh| self.gains[row] += u64::from(fresh.count()),
        );
        if let Some(oracle) = &mut self.oracle
            && stem.ends.any()
        {
            oracle.keep_feasible(stem.cells, stem.ends);
            self.missing += stem.ends.count();
        }
    }

    fn enters_uncovered(&mut self, cells: &[Cell]) -> bool {
        self.oracle.as_mut().is_some_and(|oracle| oracle.is_feasible(cells))
    }
}
