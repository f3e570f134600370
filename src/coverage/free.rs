//! The cells that coverage does not need.

use super::count::blank_invalid;
use super::walk::{Stem, Visitor};
use super::{Requirement, Tally, Walk};
use crate::bits::{BitMatrix, Bits};
use crate::budget::Monitor;
use crate::error::Result;
use crate::model::{BLANK, Model, Rows};

/// Freeing cells one by one stops after this much work, which only very large designs reach.
const WORK: u64 = 300_000_000;

/// For each cell, row by row, whether it is one of a set that can all change with no tuple lost.
pub fn free_cells(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    monitor: &Monitor,
) -> Result<Vec<bool>> {
    let (rows, _) = blank_invalid(model, requirement, rows, monitor)?;
    let needed = needed_cells(model, requirement, &rows, &Rows::new(rows.width()), monitor);
    monitor.check().and(Ok(needed.blanks()))
}

/// The rows with the cells blanked that coverage does not need. Those stated in `fixed`, the first rows, stay.
pub(crate) fn needed_cells(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    fixed: &Rows,
    monitor: &Monitor,
) -> Rows {
    let is_fixed = |row: usize, factor: usize| row < fixed.len() && fixed[row][factor] != BLANK;
    let places = || (0..rows.len()).rev().flat_map(|row| (0..rows.width()).map(move |factor| (row, factor)));

    // Giving each tuple to its first row frees most cells in one walk.
    let blank = || FirstCovers(BitMatrix::new(rows.len(), model.cells().count()));
    let mut parts = Walk::new(model, rows, monitor).run_parallel(requirement, blank);
    let mut first = parts.swap_remove(0).0;
    parts.iter().for_each(|part| first.unite(&part.0));
    let mut needed = rows.clone();
    for (row, factor) in
        places().filter(|&(row, factor)| rows[row][factor] != BLANK && !is_fixed(row, factor))
    {
        if !first[row].has(model.cells().at(factor, rows[row][factor]).index()) {
            needed[row][factor] = BLANK;
        }
    }

    let mut tally = Tally::new(model, requirement, needed, monitor);
    tally.work = 0;
    for (row, factor) in places() {
        if tally.work > WORK || monitor.is_cancelled() {
            break;
        }
        if tally.rows()[row][factor] != BLANK && tally.loss(row, factor) == 0 && !is_fixed(row, factor) {
            tally.lift(row, factor);
        }
    }
    tally.rows().clone()
}

/// For each row, the cells of the tuples that it is the first to cover.
struct FirstCovers(BitMatrix);

impl Visitor for FirstCovers {
    #[inline(always)]
    fn visit(&mut self, mut stem: Stem) {
        let cells = stem.cells;
        stem.cover(
            #[inline(always)]
            |row, block, fresh| {
                if !fresh.is_empty() {
                    let needed = &mut self.0[row];
                    needed[block] |= fresh;
                    cells.iter().for_each(|cell| needed.set(cell.index()));
                }
            },
        );
    }
}
