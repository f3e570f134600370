//! A design under construction.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::bits::{self, BitMatrix, Bits, Block};
use crate::budget::Monitor;
use crate::coverage::Incidence;
use crate::model::{BLANK, Cell, Model, Oracle, Rows};

/// Rows in which only some cells are stated. Each is backed by a full valid row that agrees with it.
#[derive(Clone)]
pub(crate) struct Sketch {
    pub stated: Rows,
    pub full: Rows,
}

impl Sketch {
    pub fn len(&self) -> usize {
        self.full.len()
    }
}

impl From<Rows> for Sketch {
    fn from(full: Rows) -> Self {
        Self { stated: full.clone(), full }
    }
}

/// A sketch with the indices that it needs to grow.
pub(super) struct Draft<'a> {
    pub model: &'a Model,
    pub oracle: Oracle<'a>,
    pub stated: Rows,
    pub full: Rows,
    /// Of the stated cells.
    pub index: Incidence,
    /// For each factor, the rows that state it.
    pub by_factor: BitMatrix,
    /// The last row to refuse cells, and how often it did.
    refusals: (usize, u32),
    /// What the stated cells of that row rule out, once it has refused twice.
    excluded: Vec<Block>,
    hard: Vec<usize>,
    /// The hard cells of each whole plot, the one that last took a row at the back.
    settings: VecDeque<Vec<Cell>>,
}

impl<'a> Draft<'a> {
    pub fn new(model: &'a Model, Sketch { stated, full }: Sketch, monitor: &'a Monitor) -> Self {
        let index = Incidence::new(model, &stated);
        let mut by_factor = BitMatrix::new(stated.width(), stated.len());
        for factor in 0..stated.width() {
            model.cells().of(factor).for_each(|cell| by_factor[factor].unite(&index.by_cell[cell.index()]));
        }
        let (oracle, excluded) = (Oracle::new(model, monitor), bits::empty(model.cells().count()));
        Self {
            model,
            oracle,
            stated,
            full,
            index,
            by_factor,
            refusals: (0, 0),
            excluded,
            hard: Vec::new(),
            settings: VecDeque::new(),
        }
    }

    pub fn keep_in_plots(&mut self, hard: &[usize]) {
        self.hard = hard.to_vec();
        self.settings = (0..self.full.len()).map(|row| self.setting(row)).unique().collect();
    }

    fn setting(&self, row: usize) -> Vec<Cell> {
        self.hard.iter().map(|&factor| self.model.cells().at(factor, self.full[row][factor])).collect()
    }

    pub fn into_sketch(self) -> Sketch {
        Sketch { stated: self.stated, full: self.full }
    }

    /// States these cells in a row, if that is easy with what it states already.
    pub fn try_state(&mut self, row: usize, cells: &[Cell]) -> bool {
        let refusals = if self.refusals.0 == row { self.refusals.1 } else { 0 };
        if refusals == 2 {
            let stated: Vec<Cell> = self.model.cells().in_row(&self.stated[row]).collect();
            self.excluded = self.model.cells().set_of(self.oracle.excluded_by(&stated).into_iter().flatten());
            self.refusals.1 += 1;
        }
        if refusals >= 2 && cells.iter().any(|cell| self.excluded.has(cell.index())) {
            return false;
        }
        let fits = self.oracle.try_fit(&mut self.full[row], cells, &self.stated[row]);
        if fits {
            self.state(row, cells);
        } else if refusals < 2 {
            self.refusals = (row, refusals + 1);
        }
        fits
    }

    /// The rows that state a cell which these cells rule out by propagation.
    pub fn rivals(&mut self, cells: &[Cell]) -> Vec<Block> {
        let mut rows = bits::empty(self.full.len());
        let excluded = self.oracle.excluded_by(cells).into_iter().flatten();
        excluded.for_each(|cell| rows.unite(&self.index.by_cell[cell.index()]));
        rows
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
        if !self.hard.is_empty() {
            let plot = self
                .settings
                .iter()
                .position(|cells| self.oracle.fit(&mut self.full[row], cells, &self.stated[row]));
            let setting =
                plot.and_then(|plot| self.settings.remove(plot)).unwrap_or_else(|| self.setting(row));
            self.state(row, &setting);
            self.settings.push_back(setting);
        }
    }

    fn state(&mut self, row: usize, cells: &[Cell]) {
        self.model.cells().write(cells, &mut self.stated[row]);
        for &cell in cells {
            self.index.insert(row, cell);
            self.by_factor[self.model.cells().factor(cell)].set(row);
        }
    }
}
