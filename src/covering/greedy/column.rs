//! Adds one factor to a draft.

use super::table::OpenTuples;
use crate::bits::{self, Bits, Block};
use crate::budget::Monitor;
use crate::coverage::Layer;
use crate::covering::draft::Draft;
use crate::model::{BLANK, Cell, Level};

/// A draft while it gains the layer's factor at `position`.
pub(super) struct Column<'d, 'a> {
    draft: &'d mut Draft<'a>,
    layer: &'d Layer,
    position: usize,
    monitor: &'d Monitor,
    work: u64,
    /// The blocks of rows that may have a blank up to this factor.
    roomy: Vec<usize>,
}

impl<'d, 'a> Column<'d, 'a> {
    pub fn new(draft: &'d mut Draft<'a>, layer: &'d Layer, position: usize, monitor: &'d Monitor) -> Self {
        Self { draft, layer, position, monitor, work: 0, roomy: Vec::new() }
    }

    fn factor(&self) -> usize {
        self.layer.factors[self.position]
    }

    /// Covers the tuples that end in the factor, and returns the work done.
    pub fn cover(mut self, open: &mut OpenTuples) -> u64 {
        let (model, blocks) = (self.draft.model, 0..self.draft.full.len().div_ceil(Block::BITS));
        if self.layer.strength == 1 {
            self.roomy = blocks.collect();
            model.required(self.factor()).for_each(|cell| self.place(&[cell]));
        } else {
            open.reset(model.cells(), &self.layer.factors[..=self.position], self.layer.strength);
            self.choose_levels(open);
            self.roomy = blocks.filter(|&block| self.has_blanks(block)).collect();
            self.place_open(open, &mut Vec::new(), self.position, 0, &mut bits::empty(model.cells().count()));
        }
        self.work
    }

    fn has_blanks(&self, block: usize) -> bool {
        let mut factors = self.layer.factors[..=self.position].iter().rev();
        factors.any(|&factor| !(self.present(block) & !self.draft.by_factor.block(factor, block)).is_empty())
    }

    fn present(&self, block: usize) -> Block {
        !Block::starting_at(self.draft.full.len() - block * Block::BITS)
    }

    fn choose_levels(&mut self, open: &mut OpenTuples) {
        let (cells, factor) = (self.draft.model.cells(), self.factor());
        let levels = cells.levels()[factor];
        let (stated, blank): (Vec<_>, Vec<_>) =
            (0..self.draft.full.len()).partition(|&row| self.draft.stated[row][factor] != BLANK);
        let unwanted: Vec<usize> =
            (0..levels).filter(|level| !self.layer.cells.has(cells.span(factor).start + level)).collect();
        let (mut gains, mut uses, mut held) = (vec![0; levels], vec![0; levels], Vec::new());
        for row in stated.into_iter().chain(blank).take_while(|_| !self.monitor.is_cancelled()) {
            held.clear();
            held.extend(
                self.draft.index.by_row[row].iter().zip(&self.layer.cells).flat_map(|(&a, &b)| (a & b).0),
            );
            self.work += open.view(&self.draft.stated[row], &held, &self.layer.factors[..self.position]);

            if self.draft.stated[row][factor] == BLANK {
                open.count_gains(&mut gains);
                unwanted.iter().for_each(|&level| gains[level] = 0);
                self.state_best(row, &mut gains, &uses);
            }
            let level = self.draft.stated[row][factor];
            if level != BLANK {
                uses[usize::from(level)] += 1;
                open.close(level);
            }
        }
    }

    /// Leaves the cell blank if no level that fits gains anything.
    fn state_best(&mut self, row: usize, gains: &mut [u64], uses: &[u64]) {
        while let Some(level) = (0..gains.len()).max_by_key(|&level| (gains[level], !uses[level]))
            && gains[level] > 0
            && !self.draft.try_state(row, &[self.draft.model.cells().at(self.factor(), level as Level)])
        {
            gains[level] = 0;
        }
    }

    /// Places the open tuples whose later middle cells are `stem`, with the rest before position `before`.
    fn place_open(
        &mut self,
        open: &OpenTuples,
        stem: &mut Vec<Cell>,
        before: usize,
        start: usize,
        firsts: &mut [Block],
    ) {
        let (model, middle) = (self.draft.model, self.layer.strength - 2 - stem.len());
        if middle == 0 {
            return self.place_run(open, stem, before, start, firsts);
        }
        for position in (middle..before).take_while(|_| !self.monitor.is_cancelled()) {
            for cell in model.required(self.layer.factors[position]) {
                let start = start + open.offset(middle, position, model.cells().split(cell).1);
                self.work += 4;
                if middle > 1 || open.is_open(start, position) {
                    stem.push(cell);
                    self.place_open(open, stem, position, start, firsts);
                    stem.pop();
                }
            }
        }
    }

    fn place_run(
        &mut self,
        open: &OpenTuples,
        stem: &mut Vec<Cell>,
        before: usize,
        start: usize,
        firsts: &mut [Block],
    ) {
        for last in self.draft.model.required(self.factor()).take_while(|_| !self.monitor.is_cancelled()) {
            open.read_run(start, before, self.draft.model.cells().split(last).1, firsts);
            firsts.intersect(&self.layer.cells);
            self.work += 10;
            if !firsts.any() {
                continue;
            }
            stem.push(last);
            self.draft.oracle.drop_excluded(stem, firsts);
            for first in firsts.ones() {
                stem.push(Cell::new(first));
                self.place(stem);
                stem.pop();
            }
            stem.pop();
        }
    }

    /// Puts a tuple into the first row that has room, unless it is infeasible or placing another has covered it.
    fn place(&mut self, tuple: &[Cell]) {
        self.work += 30 + 2 * (self.roomy.len() * tuple.len()) as u64;
        let by_cell = &self.draft.index.by_cell;
        let holds = |&block: &usize| {
            !tuple
                .iter()
                .fold(!Block::EMPTY, |rows, cell| rows & by_cell.block(cell.index(), block))
                .is_empty()
        };
        if self.roomy.iter().any(holds) {
            return;
        }
        // A row that takes the tuple proves it feasible, so that is asked only when one refuses.
        let mut is_feasible = false;
        for &block in &self.roomy {
            let takers =
                tuple.iter().fold(self.present(block), |rows, &cell| rows & self.draft.takers(cell, block));
            for row in takers.ones().map(|row| block * Block::BITS + row) {
                if self.draft.try_state(row, tuple) || !(is_feasible || self.draft.oracle.is_feasible(tuple))
                {
                    return;
                }
                is_feasible = true;
            }
        }
        if !(is_feasible || self.draft.oracle.is_feasible(tuple)) {
            return;
        }
        let block = self.draft.full.len() / Block::BITS;
        self.draft.push(tuple);
        if self.position >= self.layer.strength && self.roomy.last() != Some(&block) {
            self.roomy.push(block);
        }
    }
}
