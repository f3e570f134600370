//! Consecutive rows of a tall table as bits, both ways round. Every loop works on whole vectors.

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::bits::{self, BitMatrix, Bits, Block};
use crate::model::{BLANK, Level, Model};

/// With a few hundred cells, a slab of this many rows stays in the second-level cache.
pub(super) const SLAB: usize = 8192;
/// Factors that are sliced together.
const LANES: usize = 32;

pub(super) type Column = [Block; SLAB / Block::BITS];

pub(super) struct Slab {
    pub by_cell: Vec<Column>,
    pub by_row: BitMatrix,
    /// The cells that some row holds.
    pub present: Vec<Block>,
}

impl Slab {
    pub fn new(model: &Model) -> Self {
        let cells = model.cells().count();
        Self {
            by_cell: vec![Column::default(); cells],
            by_row: BitMatrix::new(SLAB, cells),
            present: bits::empty(cells),
        }
    }
}

/// Replaces the rows of the slab.
#[simd]
pub(super) fn fill<S: Simd>(simd: S, slab: &mut Slab, model: &Model, levels: &[Level]) {
    let (cells, width) = (model.cells(), model.factor_count());
    let depth = cells.levels().iter().max().map_or(1, |most| most.ilog2() as usize + 1);
    slab.present.fill(Block::EMPTY);
    for first in (0..width).step_by(LANES) {
        let planes = slice(levels, width, first, depth);
        for (factor, planes) in (first..width).zip(planes.chunks(depth)) {
            for (level, cell) in cells.span(factor).enumerate() {
                let mut column: Column = [!Block::EMPTY; _];
                for (bit, plane) in planes.iter().enumerate() {
                    match (level + 1) >> bit & 1 {
                        1 => column.intersect(plane),
                        _ => column.iter_mut().zip(plane).for_each(|(rows, &other)| *rows &= !other),
                    }
                }
                if column.any() {
                    slab.present.set(cell);
                }
                slab.by_cell[cell] = column;
            }
        }
    }
    for (word, columns) in slab.by_cell.chunks(64).enumerate() {
        for block in 0..SLAB / Block::BITS {
            let mut squares = [[0; 4]; 64];
            squares.iter_mut().zip(columns).for_each(|(line, column)| *line = column[block].0);
            transpose(&mut squares);
            for (bit, line) in squares.iter().enumerate() {
                for (square, &held) in line.iter().enumerate() {
                    slab.by_row[block * Block::BITS + 64 * square + bit][word / 4].0[word % 4] = held;
                }
            }
        }
    }
}

/// For `LANES` factors from `first`, the rows that have each bit of the level plus one, so a blank has none.
#[inline(always)]
fn slice(levels: &[Level], width: usize, first: usize, depth: usize) -> Vec<Column> {
    let mut planes = vec![Column::default(); LANES * depth];
    // Lanes past the last factor read into the next row, and are never used.
    let reach = 64 * width + LANES;
    let (mut tile, mut padded) = ([[BLANK; LANES]; 64], Vec::new());
    for word in 0..levels.len().div_ceil(64 * width) {
        let mut rows = &levels[64 * word * width + first..];
        if rows.len() < reach {
            rows.clone_into(&mut padded);
            padded.resize(reach, BLANK);
            rows = &padded;
        }
        tile.iter_mut()
            .enumerate()
            .for_each(|(row, lanes)| lanes.copy_from_slice(&rows[row * width..][..LANES]));
        for bit in 0..depth {
            let mut words = [0u64; LANES];
            for (quarter, rows) in tile.as_chunks::<16>().0.iter().enumerate() {
                let held = gather(rows, bit as u32);
                (0..LANES).for_each(|lane| words[lane] |= u64::from(held[lane]) << (16 * quarter));
            }
            (0..LANES).for_each(|lane| planes[lane * depth + bit][word / 4].0[word % 4] = words[lane]);
        }
    }
    planes
}

#[inline(always)]
fn gather(rows: &[[Level; LANES]; 16], bit: u32) -> [u16; LANES] {
    let (mut held, mask) = ([0; LANES], 1 << bit);
    for (lane, held) in held.iter_mut().enumerate() {
        for (row, levels) in rows.iter().enumerate() {
            *held |= if levels[lane].wrapping_add(1) & mask != 0 { 1 << row } else { 0 };
        }
    }
    held
}

/// Mirrors four squares of 64 by 64 bits, by swapping the off-diagonal quarters of ever smaller squares.
#[inline(always)]
fn transpose(squares: &mut [[u64; 4]; 64]) {
    let mut mask = u64::MAX;
    for half in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << half;
        for lines in squares.chunks_exact_mut(2 * half) {
            let (upper, lower) = lines.split_at_mut(half);
            for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
                let differing = (*upper >> half ^ *lower) & mask;
                *upper ^= differing << half;
                *lower ^= differing;
            }
        }
    }
}
