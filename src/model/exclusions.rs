//! For each cell, the cells that it rules out by propagation. It answers in bulk what the oracle answers one by one.

use super::{Cell, Model};
use crate::bits::{BitMatrix, Bits, Block};

/// The table has a bit for every two cells. A larger model does without, which only makes it slower.
const MAX_CELLS: usize = 50_000;

impl Model {
    /// Some of the cells that no valid row holds with this one. The set is shorter than others if it is empty.
    #[inline]
    pub(crate) fn exclusions(&self, cell: Cell) -> &[Block] {
        if self.cells.count() > MAX_CELLS || !self.is_constrained(self.cells.factor(cell)) {
            return &[];
        }
        &self.exclusions.get_or_init(|| self.find_exclusions())[cell.index()]
    }

    fn find_exclusions(&self) -> BitMatrix {
        let mut table = BitMatrix::new(self.cells.count(), self.cells.count());
        let mut propagator = self.propagator.clone();
        let constrained = (0..self.factor_count()).filter(|&factor| self.is_constrained(factor));
        for cell in constrained.flat_map(|factor| self.possible(factor)) {
            propagator.reset();
            propagator.assume(self.clauses.literal(cell));
            // Propagation often sees an exclusion from one side only.
            for other in propagator.implied().iter().filter_map(|&literal| self.clauses.cell(!literal)) {
                table[cell.index()].set(other.index());
                table[other.index()].set(cell.index());
            }
        }
        table
    }
}
