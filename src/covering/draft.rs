//! A design under construction.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::bits::{BitMatrix, Bits, Block};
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

    pub fn map(&self, map: impl Fn(&Rows) -> Rows) -> Self {
        Self { stated: map(&self.stated), full: map(&self.full) }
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
    /// Cells that the stated ones are known to rule out.
    pub excluded: Incidence,
    /// The rows whose stated cells have not been propagated together since the last was added.
    unpropagated: Vec<bool>,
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
        let mut excluded = Incidence::new(model, &Rows::new(stated.width()));
        (0..stated.len()).filter(|_| model.has_constraints()).for_each(|_| excluded.push_blank_row());
        let mut this = Self {
            model,
            oracle: Oracle::new(model, monitor),
            unpropagated: vec![true; stated.len()],
            stated,
            full,
            index,
            by_factor,
            excluded,
            hard: Vec::new(),
            settings: VecDeque::new(),
        };
        for row in (0..this.excluded.row_count).take_while(|_| !monitor.is_cancelled()) {
            let stated = model.cells().in_row(&this.stated[row]).collect_vec();
            stated.into_iter().for_each(|cell| this.exclude(row, model.exclusions(cell)));
        }
        this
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
        if self.excluded.row_count > 0 && cells.iter().any(|cell| self.excluded.by_row[row].has(cell.index()))
        {
            return false;
        }
        let fits = self.oracle.try_fit(&mut self.full[row], cells, &self.stated[row]);
        if fits {
            self.state(row, cells);
        } else if std::mem::take(&mut self.unpropagated[row]) {
            // Where a row refuses one cell it refuses many, so those are now ruled out at once.
            let stated = self.model.cells().in_row(&self.stated[row]).collect_vec();
            let excluded = self.model.cells().set_of(self.oracle.excluded_by(&stated).into_iter().flatten());
            self.exclude(row, &excluded);
        }
        fits
    }

    /// In one block of rows, those that hold a cell or may have room for it.
    pub fn takers(&self, cell: Cell, block: usize) -> Block {
        let mut rows = !self.by_factor.block(self.model.cells().factor(cell), block);
        if self.excluded.row_count > 0 {
            rows &= !self.excluded.by_cell.block(cell.index(), block);
        }
        rows | self.index.by_cell.block(cell.index(), block)
    }

    /// Adds a row that states one feasible tuple.
    pub fn push(&mut self, tuple: &[Cell]) {
        let row = self.full.len();
        self.unpropagated.push(true);
        if self.model.has_constraints() {
            self.excluded.push_blank_row();
        }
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
        for &cell in cells {
            if self.note(row, cell) {
                self.exclude(row, self.model.exclusions(cell));
            }
        }
    }

    /// Tells whether the cell is new to the row.
    fn note(&mut self, row: usize, cell: Cell) -> bool {
        let (factor, level) = self.model.cells().split(cell);
        let is_new = std::mem::replace(&mut self.stated[row][factor], level) == BLANK;
        self.index.insert(row, cell);
        self.by_factor[factor].set(row);
        self.unpropagated[row] |= is_new;
        is_new
    }

    /// A factor of two levels that loses one has the other stated, so that its tuples count.
    fn exclude(&mut self, row: usize, excluded: &[Block]) {
        let cells = self.model.cells();
        for (block, &excluded) in excluded.iter().enumerate() {
            (excluded & !self.excluded.by_row.block(row, block)).each_one(|bit| {
                let cell = Cell::new(block * Block::BITS + bit);
                self.excluded.insert(row, cell);
                let (factor, level) = cells.split(cell);
                if cells.levels()[factor] == 2 {
                    self.note(row, cells.at(factor, 1 - level));
                }
            });
        }
    }
}
