//! A design under construction.

use crate::bits::{BitMatrix, Bits};
use crate::budget::Monitor;
use crate::coverage::Incidence;
use crate::model::{BLANK, Cell, Model, Oracle, Rows};

/// Rows in which only some cells are stated. Each is backed by a full valid row that agrees with it.
pub(super) struct Draft<'a> {
    pub model: &'a Model,
    pub oracle: Oracle<'a>,
    pub stated: Rows,
    pub full: Rows,
    /// Of the stated cells.
    pub index: Incidence,
    /// For each factor, the rows that state it.
    pub by_factor: BitMatrix,
}

impl<'a> Draft<'a> {
    pub fn new(model: &'a Model, stated: Rows, full: Rows, monitor: &'a Monitor) -> Self {
        let index = Incidence::new(model, &stated);
        let mut by_factor = BitMatrix::new(stated.width(), stated.len());
        for factor in 0..stated.width() {
            model.cells().of(factor).for_each(|cell| by_factor[factor].unite(&index.by_cell[cell.index()]));
        }
        Self { model, oracle: Oracle::new(model, monitor), stated, full, index, by_factor }
    }

    /// States these cells in a row, if that is easy with what it states already.
    pub fn try_state(&mut self, row: usize, cells: &[Cell]) -> bool {
        let fits = self.oracle.try_fit(&mut self.full[row], cells, &self.stated[row]);
        if fits {
            self.state(row, cells);
        }
        fits
    }

    /// Adds a row that states one feasible tuple.
    pub fn push(&mut self, tuple: &[Cell]) {
        let row = self.full.len();
        self.full.push(self.model.witness());
        self.stated.push(self.model.witness());
        self.stated[row].fill(BLANK);
        self.index.push_blank_row();
        self.by_factor.reserve(self.full.width(), row + 1);
        self.oracle.fit(&mut self.full[row], tuple, &[]);
        self.state(row, tuple);
    }

    fn state(&mut self, row: usize, cells: &[Cell]) {
        self.model.cells().write(cells, &mut self.stated[row]);
        for &cell in cells {
            self.index.insert(row, cell);
            self.by_factor[self.model.cells().factor(cell)].set(row);
        }
    }
}
