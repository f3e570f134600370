//! Counts a tall table, whose first rows settle most tuples. The others are searched only for what is open.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::slab::{Column, SLAB, Slab, fill};
use super::{Counter, Requirement, Stem, Tuple, Visitor, Walk};
use crate::bits::{Bits, Block};
use crate::budget::Monitor;
use crate::memory;
use crate::model::{Cell, Model, Oracle, Rows};

/// The rows that are walked, which spares the oracle most of its questions.
const HEAD: usize = 2048;
const MAX_OPEN_BYTES: f64 = 5e8;
const BATCH_BYTES: usize = 8 << 20;

/// Whether this is quicker than a walk, which visits only the stems that a row holds, and fits in memory.
pub(super) fn suits(model: &Model, requirement: &Requirement, rows: usize) -> bool {
    let stems: f64 =
        requirement.layers.iter().map(|layer| layer.combinations(model, layer.strength - 1)).sum();
    let bytes = size_of::<Open>() + size_of::<Block>() * model.cells().count().div_ceil(Block::BITS);
    rows > SLAB
        && stems <= 2000.0 * Walk::cost(requirement, 1)
        && stems * bytes as f64 <= MAX_OPEN_BYTES
        && memory::is_granted(2.0 * stems * bytes as f64 + 16.0 * rows as f64)
}

/// As `count`.
pub(super) fn scan(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    monitor: &Monitor,
) -> (Vec<u64>, u64) {
    let head = rows.select(0..HEAD);
    let collectors = Walk::new(model, &head, monitor).run_parallel(requirement, || Collector {
        counter: Counter { gains: vec![0; HEAD], missing: 0, oracle: Some(Oracle::new(model, monitor)) },
        open: Vec::new(),
    });
    let (mut gains, mut open, mut total) = (vec![0; rows.len()], Vec::new(), 0);
    for Collector { counter, open: own } in collectors {
        total += counter.missing + counter.gains.iter().sum::<u64>();
        gains.iter_mut().zip(counter.gains).for_each(|(sum, gain)| *sum += gain);
        open.extend(own);
    }
    let gains: Vec<AtomicU64> = gains.into_iter().map(AtomicU64::new).collect();
    let slab_bytes = SLAB * model.cells().count() / 4;
    let batch = SLAB * (BATCH_BYTES / slab_bytes).clamp(rayon::current_num_threads().min(8), 32);
    // Fresh memory for each batch would cost as much as filling it.
    let mut slabs = Vec::new();
    for (levels, gains) in
        rows.flat()[HEAD * rows.width()..].chunks(batch * rows.width()).zip(gains[HEAD..].chunks(batch))
    {
        open.retain(|stem: &Open| stem.ends.any());
        if open.is_empty() || monitor.is_cancelled() {
            break;
        }
        slabs.resize_with(gains.len().div_ceil(SLAB), || Slab::new(model));
        slabs.par_iter_mut().zip(levels.par_chunks(SLAB * rows.width())).for_each(|(slab, own)| {
            dispatch!(crate::simd::level(), simd => fill(simd, slab, model, own));
        });
        let share = open.len().div_ceil(8 * rayon::current_num_threads());
        open.par_chunks_mut(share).for_each(|open| {
            for (slab, gains) in slabs.iter().zip(gains.chunks(SLAB)).take_while(|_| !monitor.is_cancelled())
            {
                dispatch!(crate::simd::level(), simd => close(simd, open, slab, gains));
            }
        });
    }
    (gains.into_iter().map(AtomicU64::into_inner).collect(), total)
}

/// The feasible tuples of a stem that no row has held so far.
struct Open {
    cells: Tuple,
    ends: Vec<Block>,
}

struct Collector<'a> {
    counter: Counter<'a>,
    open: Vec<Open>,
}

impl Visitor for Collector<'_> {
    #[inline(always)]
    fn visit(&mut self, stem: Stem) {
        self.counter.visit(Stem { ends: &mut *stem.ends, ..stem });
        if stem.ends.any() {
            self.open.push(Open { cells: stem.cells.into(), ends: stem.ends.to_vec() });
        }
    }

    fn enters_uncovered(&mut self, cells: &[Cell]) -> bool {
        self.counter.enters_uncovered(cells)
    }
}

/// Credits the first row of the slab that holds each open tuple. A common stem has few open ends, so each is
/// looked up in its column; a rare stem has few rows, so each is read.
#[simd]
fn close<S: Simd>(simd: S, open: &mut [Open], slab: &Slab, gains: &[AtomicU64]) {
    for Open { cells, ends } in open {
        let sought: u32 = ends.iter().zip(&slab.present).map(|(&end, &held)| (end & held).count()).sum();
        if sought == 0 {
            continue;
        }
        let mut holders: Column = [!Block::EMPTY; _];
        cells.iter().for_each(|cell| holders.intersect(&slab.by_cell[cell.index()]));
        let by_column = u64::from(sought) * 8 < holders.count();
        for (block, ends) in ends.iter_mut().enumerate() {
            let mut sought = *ends & slab.present[block];
            *ends &= !sought;
            if by_column {
                for bit in sought.ones() {
                    let column = &slab.by_cell[block * Block::BITS + bit];
                    if let Some(at) = (0..holders.len()).find(|&at| !(holders[at] & column[at]).is_empty()) {
                        let row = (holders[at] & column[at]).ones().next().expect("the block is not empty");
                        gains[at * Block::BITS + row].fetch_add(1, Relaxed);
                        std::slice::from_mut(&mut sought).unset(bit);
                    }
                }
            } else if !sought.is_empty() {
                for (at, rows) in holders.iter().enumerate() {
                    rows.each_one(
                        #[inline(always)]
                        |bit| {
                            let row = at * Block::BITS + bit;
                            let fresh = sought & slab.by_row.block(row, block);
                            if !fresh.is_empty() {
                                gains[row].fetch_add(u64::from(fresh.count()), Relaxed);
                                sought &= !fresh;
                            }
                        },
                    );
                }
            }
            *ends |= sought;
        }
    }
}
