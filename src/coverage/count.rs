//! Counts and lists tuples from the rows alone. This is also the final check of every design.

use super::walk::{Stem, Visitor};
use super::{Requirement, Walk};
use crate::bits::Bits;
use crate::budget::Monitor;
use crate::error::{Result, ensure};
use crate::model::{BLANK, Cell, Model, Oracle, Rows};

/// The most cells that a list of missing tuples may have: 2 GB in NumPy.
const MAX_LISTED_CELLS: usize = 1 << 28;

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
    let (rows, invalid_rows) = blank_invalid(model, requirement, rows, monitor)?;
    let (gains, total) = count(model, requirement, &rows, monitor);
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

/// The feasible tuples that no valid row holds, one in each row, with blanks for the other factors.
pub fn missing(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    limit: Option<usize>,
    monitor: &Monitor,
) -> Result<Rows> {
    let (rows, _) = blank_invalid(model, requirement, rows, monitor)?;
    let most = MAX_LISTED_CELLS / rows.width();
    let mut lister = Lister {
        model,
        oracle: Oracle::new(model, monitor),
        tuples: Rows::new(rows.width()),
        limit: limit.unwrap_or(usize::MAX).min(most + 1),
    };
    let walk = Walk::new(model, &rows, monitor);
    requirement.layers.iter().for_each(|layer| walk.run(layer, &mut lister));
    ensure!(
        lister.tuples.len() <= most,
        "More than {most} tuples are missing, too many to list. Give a lower limit."
    );
    monitor.check().and(Ok(lister.tuples))
}

/// The rows with those blanked that break a constraint, and their indices.
pub(crate) fn blank_invalid(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    monitor: &Monitor,
) -> Result<(Rows, Vec<usize>)> {
    model.check_rows(rows)?;
    requirement.check_countable(model)?;
    let mut oracle = Oracle::new(model, monitor);
    let (mut valid, mut invalid) = (rows.clone(), Vec::new());
    for (index, row) in rows.iter().enumerate() {
        monitor.check()?;
        let is_valid = match row.contains(&BLANK) {
            true => oracle.is_feasible(&model.cells().in_row(row).collect::<Vec<_>>()),
            false => model.allows(row),
        };
        if !is_valid {
            valid[index].fill(BLANK);
            invalid.push(index);
        }
    }
    Ok((valid, invalid))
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

struct Lister<'a> {
    model: &'a Model,
    oracle: Oracle<'a>,
    tuples: Rows,
    limit: usize,
}

impl Visitor for Lister<'_> {
    fn visit(&mut self, mut stem: Stem) {
        stem.cover(|_, _, _| {});
        self.oracle.keep_feasible(stem.cells, stem.ends);
        for end in stem.ends.ones().take(self.limit - self.tuples.len()) {
            let mut tuple = vec![BLANK; self.tuples.width()];
            self.model.cells().write(stem.cells, &mut tuple);
            self.model.cells().write(&[Cell::new(end)], &mut tuple);
            self.tuples.push(&tuple);
        }
    }

    fn enters_uncovered(&mut self, cells: &[Cell]) -> bool {
        self.oracle.is_feasible(cells)
    }

    fn is_done(&self) -> bool {
        self.tuples.len() == self.limit
    }
}
