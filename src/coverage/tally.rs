//! What each cell of a table is worth, kept up to date with no table of tuples.
//!
//! A cell's *loss* is the weight of the tuples through it that no other row covers. The *gaps* are
//! the tuples that no row covers. Only `lift` and `put` change either. Rows are always parts of valid
//! rows, so a tuple that becomes a gap is feasible without asking.

use fearless_simd::{Level as SimdLevel, Simd, dispatch};
use fearless_simd_macros::simd;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::walk::{Stem, Visitor};
use super::{Incidence, Requirement, Stems, Walk};
use crate::bits::{Bits, Block};
use crate::budget::Monitor;
use crate::model::{BLANK, Cell, Cells, Model, Rows};

/// Cells of distinct factors, in any order.
pub(crate) type Tuple = SmallVec<[Cell; 6]>;

#[derive(Clone)]
pub(crate) struct Gap {
    pub cells: Tuple,
    pub weight: i64,
    /// Two tuples with a cell in common have a bit in common.
    pub signature: u64,
    key: u64,
}

impl Gap {
    #[inline(always)]
    fn new(cells: Tuple, weight: i64, key: u64) -> Self {
        let signature = cells.iter().fold(0, |bits, cell| bits | 1 << (cell.index() % 64));
        Self { cells, weight, signature, key }
    }
}

/// Names a tuple whatever the order of its cells.
#[inline(always)]
fn key(cells: &[Cell]) -> u64 {
    cells.iter().fold(0, |key: u64, cell| {
        let mixed = (cell.index() as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        key.wrapping_add((mixed ^ (mixed >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(26))
    })
}

#[derive(Clone)]
struct Losses<'a> {
    cells: &'a Cells,
    /// For each row, the loss of each factor's cell and then the loss of the whole row.
    values: Vec<i64>,
    stride: usize,
}

impl<'a> Losses<'a> {
    fn new(cells: &'a Cells, rows: usize) -> Self {
        let stride = cells.levels().len() + 1;
        Self { cells, values: vec![0; rows * stride], stride }
    }

    #[inline(always)]
    fn add(&mut self, row: usize, stem: &[Cell], end: Cell, weight: i64) {
        let losses = &mut self.values[row * self.stride..][..self.stride];
        stem.iter().for_each(|&cell| losses[self.cells.factor(cell)] += weight);
        losses[self.cells.factor(end)] += weight;
        losses[self.stride - 1] += weight;
    }
}

impl Visitor for Losses<'_> {
    #[inline(always)]
    fn visit(&mut self, stem: Stem) {
        for block in 0..stem.ends.len() {
            let once = stem.held_once(block);
            if !once.is_empty() {
                for &row in stem.rows {
                    let alone = (once & stem.by_row.block(row as usize, block)).ones();
                    alone.for_each(|bit| {
                        self.add(row as usize, stem.cells, Cell::new(block * Block::BITS + bit), 1)
                    });
                }
            }
        }
    }
}

#[derive(Clone)]
struct Ledger<'a> {
    losses: Losses<'a>,
    gaps: Vec<Gap>,
    /// The weights above 1, by key.
    weights: FxHashMap<u64, i64>,
}

impl Ledger<'_> {
    /// Notes that `row` gains or loses a tuple that at most `sharer` holds too, and returns the work.
    #[inline(always)]
    fn record<const ADD: bool>(
        &mut self,
        stem: (&[Cell], u64),
        end: Cell,
        row: usize,
        sharer: Option<usize>,
    ) -> u64 {
        let (stem, key) = (stem.0, stem.1.wrapping_add(key(&[end])));
        let weight = self.weights.get(&key).copied().unwrap_or(1);
        let gained = if ADD { weight } else { -weight };
        if let Some(sharer) = sharer {
            self.losses.add(sharer, stem, end, -gained);
            return 12;
        }
        self.losses.add(row, stem, end, gained);
        if !ADD {
            let mut cells = Tuple::new();
            stem.iter().chain([&end]).for_each(|&cell| cells.push(cell));
            self.gaps.push(Gap::new(cells, weight, key));
            return 20;
        }
        let is_same =
            |gap: &Gap| gap.key == key && gap.cells.iter().all(|cell| *cell == end || stem.contains(cell));
        let at = self.gaps.iter().rposition(is_same);
        at.map(|at| self.gaps.swap_remove(at));
        20 + (self.gaps.len() - at.unwrap_or(0)) as u64 / 2
    }
}

#[derive(Clone)]
pub(crate) struct Tally<'a> {
    requirement: &'a Requirement,
    rows: Rows,
    index: Incidence,
    ledger: Ledger<'a>,
    stems: Stems,
    simd: SimdLevel,
    pub work: u64,
}

impl<'a> Tally<'a> {
    /// Starts with no gaps. Tuples that the rows lack already are unknown until `add_gap` names them.
    pub fn new(model: &'a Model, requirement: &'a Requirement, rows: Rows, monitor: &Monitor) -> Self {
        let blank = || Losses::new(model.cells(), rows.len());
        let mut parts = Walk::new(model, &rows, monitor).run_parallel(requirement, blank);
        let mut losses = parts.swap_remove(0);
        for part in parts {
            losses.values.iter_mut().zip(part.values).for_each(|(sum, loss)| *sum += loss);
        }
        Self {
            requirement,
            index: Incidence::new(model, &rows),
            work: Self::setup_work(requirement, rows.len()) as u64,
            rows,
            ledger: Ledger { losses, gaps: Vec::new(), weights: FxHashMap::default() },
            stems: Stems::default(),
            simd: crate::simd::level(),
        }
    }

    /// The work of `new` for this many rows.
    pub fn setup_work(requirement: &Requirement, rows: usize) -> f64 {
        6.0 * Walk::cost(requirement, rows)
    }

    pub fn add_gap(&mut self, cells: Tuple) {
        let key = key(&cells);
        self.ledger.gaps.push(Gap::new(cells, 1, key));
    }

    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    pub fn index(&self) -> &Incidence {
        &self.index
    }

    pub fn gaps(&self) -> &[Gap] {
        &self.ledger.gaps
    }

    #[inline(always)]
    pub fn loss(&self, row: usize, factor: usize) -> i64 {
        self.ledger.losses.values[row * self.ledger.losses.stride + factor]
    }

    /// The weight of the tuples that only this row covers.
    pub fn row_loss(&self, row: usize) -> i64 {
        self.loss(row, self.ledger.losses.stride - 1)
    }

    /// Makes the present gaps count for more from now on.
    pub fn raise_weights(&mut self) {
        self.work += 8 * self.ledger.gaps.len() as u64;
        for gap in &mut self.ledger.gaps {
            gap.weight += 1;
            self.ledger.weights.insert(gap.key, gap.weight);
        }
    }

    /// Blanks a cell.
    pub fn lift(&mut self, row: usize, factor: usize) {
        let cell = self.ledger.losses.cells.at(factor, std::mem::replace(&mut self.rows[row][factor], BLANK));
        self.index.remove(row, cell);
        dispatch!(self.simd, simd => account::<_, false>(simd, self, row, cell));
    }

    /// Fills a blank cell.
    pub fn put(&mut self, row: usize, cell: Cell) {
        dispatch!(self.simd, simd => account::<_, true>(simd, self, row, cell));
        self.index.insert(row, cell);
        self.ledger.losses.cells.write(&[cell], &mut self.rows[row]);
    }

    /// Changes cells together, so that no invalid row arises on the way.
    pub fn change(&mut self, row: usize, cells: &[Cell]) {
        cells.iter().for_each(|&cell| self.lift(row, self.ledger.losses.cells.factor(cell)));
        cells.iter().for_each(|&cell| self.put(row, cell));
    }

    /// Removes a full row and moves the last one into its place.
    pub fn swap_remove(&mut self, row: usize) {
        (0..self.rows.width()).for_each(|factor| self.lift(row, factor));
        let (last, stride) = (self.rows.len() - 1, self.ledger.losses.stride);
        let moved = self.rows[last].to_vec();
        for cell in self.ledger.losses.cells.in_row(&moved) {
            self.index.remove(last, cell);
            self.index.insert(row, cell);
        }
        self.rows[row].copy_from_slice(&moved);
        self.rows.truncate(last);
        self.ledger.losses.values.copy_within(last * stride.., row * stride);
        self.ledger.losses.values.truncate(last * stride);
        self.index.row_count = last;
    }
}

/// Adds or removes the tuples that `cell` makes with the rest of `row`. The index must lack the cell.
/// Only those that at most one other row holds matter, and a few rows usually show that there are none.
#[simd]
fn account<S: Simd, const ADD: bool>(simd: S, tally: &mut Tally<'_>, row: usize, cell: Cell) {
    let Tally { requirement, index, ledger, stems, .. } = tally;
    let mut work = 10;
    let holders = &index.by_cell[cell.index()];
    for layer in requirement.layers.iter().filter(|layer| layer.cells.has(cell.index())) {
        if layer.strength == 1 {
            if holders.count() < 2 {
                work += ledger.record::<ADD>((&[], 0), cell, row, holders.ones().next());
            }
            continue;
        }
        stems.through(
            index,
            layer,
            (row, cell),
            #[inline(always)]
            |stem, peers, block, wanted| {
                work += 2;
                if wanted.is_empty() {
                    return;
                }
                let (alone, rare) = peers.rare(simd, index, block, wanted, &mut work);
                if rare.is_empty() {
                    return;
                }
                let end = |bit| Cell::new(block * Block::BITS + bit);
                let stem = (stem, key(stem));
                alone.each_one(
                    #[inline(always)]
                    |bit| work += ledger.record::<ADD>(stem, end(bit), row, None),
                );
                (rare & !alone).each_one(
                    #[inline(always)]
                    |bit| {
                        work += ledger.record::<ADD>(stem, end(bit), row, Some(peers.holder(index, end(bit))))
                    },
                );
            },
        );
    }
    tally.work += work;
}
