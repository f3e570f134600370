//! Completes a draft one factor at a time (in-parameter-order growth, after Lei and others).
//!
//! For each factor, every row first takes the level that covers the most open tuples. The tuples left
//! over then go into blank cells, or into new rows.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use super::draft::Draft;
use crate::bits::{self, Bits, Block};
use crate::budget::Monitor;
use crate::coverage::{Layer, Requirement};
use crate::model::{BLANK, Cell, Cells, Level};

/// Returns the work done.
pub(super) fn complete(draft: &mut Draft, requirement: &Requirement, monitor: &Monitor) -> u64 {
    let mut work = 0;
    let mut open = OpenTuples::default();
    for layer in &requirement.layers {
        for position in layer.strength - 1..layer.factors.len() {
            if monitor.is_cancelled() {
                return work;
            }
            let mut column =
                Column { draft, layer, position, monitor, open: &mut open, roomy: Vec::new(), work: 0 };
            column.cover();
            work += column.work;
        }
    }
    work + draft.oracle.work()
}

/// A bit for each tuple that ends in the new factor, set while it is open.
///
/// Tuples that differ only in their first cell and their last form a *run*: for each word of earlier
/// cells, a word for each level of the new factor. Runs lie in the order of their middle cells, latest first.
#[derive(Default)]
struct OpenTuples {
    words: Vec<u64>,
    /// `sizes[m][p]` counts the words of all runs with `m` middle cells before position `p`.
    sizes: Vec<Vec<usize>>,
    /// For each position, the number of cells before it.
    limits: Vec<usize>,
    /// The start of each run of one row, and its limit.
    runs: Vec<(usize, usize)>,
}

impl OpenTuples {
    fn reset(&mut self, cells: &Cells, factors: &[usize], strength: usize) {
        let levels = |position: usize| cells.levels()[factors[position]];
        self.limits = factors.iter().map(|&factor| cells.span(factor).start).collect();
        self.limits[0] = 0;
        self.sizes =
            vec![self.limits.iter().map(|limit| limit.div_ceil(64) * levels(factors.len() - 1)).collect()];
        for middle in 0..strength - 2 {
            // Positions too late to leave room for the other cells would count tuples that never occur.
            let mut sizes = vec![0; factors.len() + middle + 3 - strength];
            for position in 1..sizes.len() {
                sizes[position] =
                    sizes[position - 1] + levels(position - 1) * self.sizes[middle][position - 1];
            }
            self.sizes.push(sizes);
        }
        self.words.clear();
        self.words.resize(self.sizes[strength - 2][factors.len() - 1], u64::MAX);
    }

    fn offset(&self, middle: usize, position: usize, level: Level) -> usize {
        self.sizes[middle][position] + usize::from(level) * self.sizes[middle - 1][position]
    }

    fn list_runs(&mut self, row: &[Level], factors: &[usize], middle: usize, start: usize) {
        if middle == 0 {
            return self.runs.push((start, self.limits[factors.len()]));
        }
        for (position, &factor) in factors.iter().enumerate().skip(middle) {
            if row[factor] != BLANK {
                let start = start + self.offset(middle, position, row[factor]);
                if middle == 1 {
                    self.runs.push((start, self.limits[position]));
                } else {
                    self.list_runs(row, &factors[..position], middle - 1, start);
                }
            }
        }
    }
}

/// Adds to `gains` the open tuples that each level would make with the listed runs.
#[simd]
fn count_gains<S: Simd>(_: S, open: &OpenTuples, held: &[u64], gains: &mut [u64]) {
    for &(start, limit) in &open.runs {
        for (word, &held) in held[..limit.div_ceil(64)].iter().enumerate() {
            let held = held & bits::below(limit, word);
            if held != 0 {
                let words = &open.words[start + word * gains.len()..];
                gains
                    .iter_mut()
                    .zip(words)
                    .for_each(|(gain, open)| *gain += u64::from((open & held).count_ones()));
            }
        }
    }
}

struct Column<'d, 'a> {
    draft: &'d mut Draft<'a>,
    layer: &'d Layer,
    position: usize,
    monitor: &'d Monitor,
    open: &'d mut OpenTuples,
    /// The blocks of rows that may have a blank up to this factor.
    roomy: Vec<usize>,
    work: u64,
}

impl Column<'_, '_> {
    fn factor(&self) -> usize {
        self.layer.factors[self.position]
    }

    fn cover(&mut self) {
        let model = self.draft.model;
        if self.layer.strength == 1 {
            self.roomy = (0..self.draft.full.len().div_ceil(Block::BITS)).collect();
            return model.required(self.factor()).for_each(|cell| self.place(&[cell]));
        }
        self.open.reset(model.cells(), &self.layer.factors[..=self.position], self.layer.strength);
        self.choose_levels();
        self.roomy =
            (0..self.draft.full.len().div_ceil(Block::BITS)).filter(|&b| self.has_blanks(b)).collect();
        let mut firsts = bits::empty(model.cells().count());
        self.place_open(&mut Vec::new(), self.position, 0, &mut firsts);
    }

    fn has_blanks(&self, block: usize) -> bool {
        let present = !Block::starting_at(self.draft.full.len() - block * Block::BITS);
        let mut factors = self.layer.factors[..=self.position].iter().rev();
        factors.any(|&factor| !(present & !self.draft.by_factor.block(factor, block)).is_empty())
    }

    fn choose_levels(&mut self) {
        let (cells, factor) = (self.draft.model.cells(), self.factor());
        let levels = cells.levels()[factor];
        let (stated, blank): (Vec<_>, Vec<_>) =
            (0..self.draft.full.len()).partition(|&row| self.draft.stated[row][factor] != BLANK);
        let unwanted: Vec<usize> =
            (0..levels).filter(|level| !self.layer.cells.has(cells.span(factor).start + level)).collect();
        let (mut gains, mut uses, mut held) = (vec![0; levels], vec![0; levels], Vec::new());
        for row in stated.into_iter().chain(blank).take_while(|_| !self.monitor.is_cancelled()) {
            self.open.runs.clear();
            let earlier = &self.layer.factors[..self.position];
            self.open.list_runs(&self.draft.stated[row], earlier, self.layer.strength - 2, 0);
            held.clear();
            held.extend(
                self.draft.index.by_row[row].iter().zip(&self.layer.cells).flat_map(|(&a, &b)| (a & b).0),
            );
            self.work += 40 + (self.open.runs.len() * (8 + held.len() * levels / 4)) as u64;

            if self.draft.stated[row][factor] == BLANK {
                gains.fill(0);
                dispatch!(crate::simd::level(), simd => count_gains(simd, self.open, &held, &mut gains));
                unwanted.iter().for_each(|&level| gains[level] = 0);
                self.state_best(row, &mut gains, &uses);
            }
            let level = usize::from(self.draft.stated[row][factor]);
            if level < levels {
                uses[level] += 1;
                for &(start, limit) in &self.open.runs {
                    for (word, held) in held[..limit.div_ceil(64)].iter().enumerate() {
                        self.open.words[start + word * levels + level] &= !held;
                    }
                }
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
    fn place_open(&mut self, stem: &mut Vec<Cell>, before: usize, start: usize, firsts: &mut [Block]) {
        let (model, middle) = (self.draft.model, self.layer.strength - 2 - stem.len());
        if middle == 0 {
            return self.place_run(stem, before, start, firsts);
        }
        for position in (middle..before).take_while(|_| !self.monitor.is_cancelled()) {
            for cell in model.required(self.layer.factors[position]) {
                stem.push(cell);
                let start = start + self.open.offset(middle, position, model.cells().split(cell).1);
                self.place_open(stem, position, start, firsts);
                stem.pop();
            }
        }
    }

    fn place_run(&mut self, stem: &mut Vec<Cell>, before: usize, start: usize, firsts: &mut [Block]) {
        let cells = self.draft.model.cells();
        let (levels, limit) = (cells.levels()[self.factor()], self.open.limits[before]);
        for last in self.draft.model.required(self.factor()).take_while(|_| !self.monitor.is_cancelled()) {
            firsts.fill(Block::EMPTY);
            for word in 0..limit.div_ceil(64) {
                let open = self.open.words[start + word * levels + usize::from(cells.split(last).1)];
                firsts[word / 4].0[word % 4] = open & bits::below(limit, word);
            }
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
        let holders = |draft: &Draft, cell: Cell, block| draft.index.by_cell.block(cell.index(), block);
        let holds = |&block: &usize| {
            !tuple
                .iter()
                .fold(!Block::EMPTY, |rows, &cell| rows & holders(self.draft, cell, block))
                .is_empty()
        };
        if self.roomy.iter().any(holds) {
            return;
        }
        let count = self.draft.full.len();
        // A row that takes the tuple proves it feasible, so that is asked only when one refuses.
        let mut is_feasible = false;
        for &block in &self.roomy {
            let present = !Block::starting_at(count - block * Block::BITS);
            let takers = tuple.iter().fold(present, |rows, &cell| rows & self.draft.takers(cell, block));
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
        self.draft.push(tuple);
        if self.position >= self.layer.strength && self.roomy.last() != Some(&(count / Block::BITS)) {
            self.roomy.push(count / Block::BITS);
        }
    }
}
