//! For each cell, the cells that it rules out by propagation. It answers in bulk what the oracle answers one by one.

use itertools::Itertools;

use super::{Cell, Model};
use crate::bits::{self, Bits, Block};
use crate::budget::Monitor;
use crate::error::Result;
use crate::memory;

/// The table has a bit for every two cells. A larger model does without, which only makes it slower.
const MAX_CELLS: usize = 50_000;

impl Model {
    /// Some of the cells that no valid row holds with this one. The set is shorter than others if it is empty.
    #[inline]
    pub(crate) fn exclusions(&self, cell: Cell) -> &[Block] {
        self.exclusions.get(cell.index()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn find_exclusions(&self, monitor: &Monitor) -> Result<Vec<Vec<Block>>> {
        let (count, factors) = (self.cells.count(), 0..self.factor_count());
        let constrained =
            factors.filter(|&f| self.is_constrained(f)).flat_map(|f| self.cells.of(f)).collect_vec();
        if count > MAX_CELLS || constrained.is_empty() {
            return Ok(Vec::new());
        }
        memory::check("This model", constrained.len() as f64 * count as f64 / 8.0)?;
        let (mut table, mut propagator) = (vec![Vec::new(); count], self.propagator.clone());
        constrained.iter().for_each(|cell| table[cell.index()] = bits::empty(count));
        for cell in constrained.into_iter().filter(|&cell| self.is_possible(cell)) {
            monitor.check()?;
            propagator.reset();
            propagator.assume(self.clauses.literal(cell));
            for other in propagator.implied().iter().filter_map(|&literal| self.clauses.cell(!literal)) {
                table[cell.index()].set(other.index());
                // Propagation often sees an exclusion from one side only.
                if !table[other.index()].is_empty() {
                    table[other.index()].set(cell.index());
                }
            }
        }
        Ok(table)
    }
}
