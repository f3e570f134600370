//! Visits every required tuple of a table of rows without storing any.
//!
//! A *stem* is a tuple less its last cell. The walk sorts the rows by one factor after another to get
//! the rows that hold each stem; folding those rows then settles 256 last cells at a time.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::{Layer, Requirement};
use crate::bits::{self, BitMatrix, Bits, Block};
use crate::budget::Monitor;
use crate::model::{Cell, Level, Model, Rows};

/// Below this many row visits, threads cost more than they save.
const PARALLEL_WORK: f64 = 2e5;
/// Up to here a pass for each level beats a counting sort, whose few counters would wait for each other.
const FEW_LEVELS: usize = 3;

pub(crate) struct Stem<'a> {
    pub cells: &'a [Cell],
    /// The rows that hold the stem, in order.
    pub rows: &'a [u32],
    /// The cells that make it a required tuple, if that is feasible.
    pub ends: &'a mut [Block],
    pub by_row: &'a BitMatrix,
}

impl Stem<'_> {
    /// The ends in one block that exactly one of the rows holds.
    #[inline(always)]
    pub fn held_once(&self, block: usize) -> Block {
        let (mut unseen, mut rare) = (self.ends[block], self.ends[block]);
        for &row in self.rows {
            if rare.is_empty() {
                break;
            }
            let lacked = !self.by_row.block(row as usize, block);
            rare &= unseen | lacked;
            unseen &= lacked;
        }
        rare & !unseen
    }

    /// Removes from `ends` what the rows cover, and reports `(row, block, cells)` for each first cover.
    #[inline(always)]
    pub fn cover(&mut self, mut first_cover: impl FnMut(usize, usize, Block)) {
        for (block, ends) in self.ends.iter_mut().enumerate() {
            let mut open = *ends;
            for &row in self.rows {
                if open.is_empty() {
                    break;
                }
                let fresh = open & self.by_row.block(row as usize, block);
                first_cover(row as usize, block, fresh);
                open &= !fresh;
            }
            *ends = open;
        }
    }
}

pub(crate) trait Visitor: Send {
    fn visit(&mut self, stem: Stem);

    /// Whether to go on below cells that no row holds together.
    fn enters_uncovered(&mut self, _cells: &[Cell]) -> bool {
        false
    }

    fn is_done(&self) -> bool {
        false
    }
}

pub(crate) struct Walk<'a> {
    model: &'a Model,
    monitor: &'a Monitor,
    row_count: usize,
    /// The levels of one factor after another.
    columns: Vec<Level>,
    by_row: BitMatrix,
}

/// The rows of a stem, sorted by the level of a further factor.
#[derive(Clone, Default)]
struct Buckets {
    rows: Vec<u32>,
    starts: Vec<u32>,
}

impl Buckets {
    #[inline(always)]
    fn sort(&mut self, rows: &[u32], column: &[Level], levels: usize) {
        self.rows.resize(self.rows.len().max(rows.len() + 1), 0);
        self.starts.clear();
        if levels <= FEW_LEVELS {
            let mut end = 0;
            self.starts.push(0);
            for level in 0..levels as Level {
                for &row in rows {
                    self.rows[end] = row;
                    end += usize::from(column[row as usize] == level);
                }
                self.starts.push(end as u32);
            }
            return;
        }
        // Blanks go to one more bucket.
        let bucket = |row: u32| usize::from(column[row as usize]).min(levels);
        self.starts.resize(levels + 3, 0);
        rows.iter().for_each(|&row| self.starts[bucket(row) + 2] += 1);
        (2..levels + 2).for_each(|index| self.starts[index] += self.starts[index - 1]);
        for &row in rows {
            let next = &mut self.starts[bucket(row) + 1];
            self.rows[*next as usize] = row;
            *next += 1;
        }
    }

    #[inline(always)]
    fn get(&self, level: usize) -> &[u32] {
        &self.rows[self.starts[level] as usize..self.starts[level + 1] as usize]
    }
}

struct Descent<'a, V> {
    walk: &'a Walk<'a>,
    layer: &'a Layer,
    visitor: &'a mut V,
    stem: Vec<Cell>,
    ends: Vec<Block>,
}

impl<'a> Walk<'a> {
    pub fn new(model: &'a Model, rows: &Rows, monitor: &'a Monitor) -> Self {
        let mut columns = vec![0; rows.flat().len()];
        let mut by_row = BitMatrix::new(rows.len(), model.cells().count());
        for (index, row) in rows.iter().enumerate().take_while(|_| !monitor.is_cancelled()) {
            row.iter().enumerate().for_each(|(factor, &level)| columns[factor * rows.len() + index] = level);
            let line = &mut by_row[index];
            model.cells().in_row(row).for_each(|cell| line.set(cell.index()));
        }
        Self { model, monitor, row_count: rows.len(), columns, by_row }
    }

    /// Visits the stems of a layer in order.
    pub fn run(&self, layer: &Layer, visitor: &mut impl Visitor) {
        self.run_tasks(layer, visitor, &AtomicUsize::new(0));
    }

    /// Shares the stems among visitors in no fixed way, so their findings must add up in any order.
    pub fn run_parallel<V: Visitor>(
        &self,
        requirement: &Requirement,
        visitor: impl Fn() -> V + Sync,
    ) -> Vec<V> {
        let next: Vec<_> = requirement.layers.iter().map(|_| AtomicUsize::new(0)).collect();
        let share = |_| {
            let mut visitor = visitor();
            requirement
                .layers
                .iter()
                .zip(&next)
                .for_each(|(layer, next)| self.run_tasks(layer, &mut visitor, next));
            visitor
        };
        if Self::cost(requirement, self.row_count) < PARALLEL_WORK {
            vec![share(0)]
        } else {
            (0..rayon::current_num_threads()).into_par_iter().map(share).collect()
        }
    }

    /// Row visits in a walk.
    pub fn cost(requirement: &Requirement, rows: usize) -> f64 {
        let sets = |layer: &Layer| {
            let factors = layer.factors.len();
            (1..layer.strength).map(|size| (factors - size) as f64 / size as f64).product::<f64>()
        };
        rows as f64 * requirement.layers.iter().map(sets).sum::<f64>()
    }

    /// A task is all the stems that start at one factor.
    fn run_tasks<V: Visitor>(&self, layer: &Layer, visitor: &mut V, next: &AtomicUsize) {
        let rows: Vec<u32> = (0..self.row_count as u32).collect();
        let mut buckets = vec![Buckets::default(); layer.strength - 1];
        let ends = bits::empty(self.model.cells().count());
        let mut descent = Descent { walk: self, layer, visitor, stem: Vec::new(), ends };
        let tasks = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        if layer.strength == 1 {
            return tasks.take_while(|&task| task == 0).for_each(|_| descent.visit(&rows, 0));
        }
        for first in tasks.take_while(|first| first + layer.strength <= layer.factors.len()) {
            dispatch!(crate::simd::level(), simd => extend(simd, &mut descent, &rows, first, &mut buckets));
        }
    }
}

impl<V: Visitor> Descent<'_, V> {
    #[inline(always)]
    fn visit(&mut self, rows: &[u32], from: usize) {
        for (block, ends) in self.ends.iter_mut().enumerate() {
            *ends = self.layer.ends(&self.stem, from, block);
        }
        self.visitor.visit(Stem { cells: &self.stem, rows, ends: &mut self.ends, by_row: &self.walk.by_row });
    }
}

/// Extends the stem by each level of the layer's factor at `position`, with one of `buckets` for each cell to go.
#[simd]
fn extend<S: Simd, V: Visitor>(
    simd: S,
    descent: &mut Descent<'_, V>,
    rows: &[u32],
    position: usize,
    buckets: &mut [Buckets],
) {
    let Descent { walk, layer, .. } = *descent;
    let Some((sorted, deeper)) = buckets.split_first_mut() else { return };
    let factor = layer.factors[position];
    let span = walk.model.cells().span(factor);
    sorted.sort(rows, &walk.columns[factor * walk.row_count..][..walk.row_count], span.len());
    for (level, cell) in span.clone().enumerate().filter(|&(_, cell)| layer.cells.has(cell)) {
        if descent.visitor.is_done() || walk.monitor.is_cancelled() {
            return;
        }
        let rows = sorted.get(level);
        descent.stem.push(Cell::new(cell));
        if !rows.is_empty() || descent.visitor.enters_uncovered(&descent.stem) {
            if deeper.is_empty() {
                descent.visit(rows, span.end);
            } else {
                for next in position + 1..layer.factors.len() - deeper.len() {
                    extend(simd, descent, rows, next, deeper);
                }
            }
        }
        descent.stem.pop();
    }
}
