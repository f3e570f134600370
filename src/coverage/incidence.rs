//! Rows as sets of cells and cells as sets of rows, and the tuples of one row read off both.

use fearless_simd::{prelude::*, u64x4};

use super::Layer;
use crate::bits::{self, BitMatrix, Bits, Block};
use crate::model::{Cell, Model, Rows};

/// Folding rows gives way to counting cells after this much work on top of a first look at every word.
const FOLD_WORK: u64 = 60;

#[derive(Clone)]
pub(crate) struct Incidence {
    /// It has an empty line after the last row.
    pub by_row: BitMatrix,
    pub by_cell: BitMatrix,
    pub row_count: usize,
    cell_count: usize,
}

impl Incidence {
    pub fn new(model: &Model, rows: &Rows) -> Self {
        let (row_count, cell_count) = (rows.len(), model.cells().count());
        let (by_row, by_cell) =
            (BitMatrix::new(row_count + 1, cell_count), BitMatrix::new(cell_count, row_count));
        let mut this = Self { by_row, by_cell, row_count, cell_count };
        for (index, row) in rows.iter().enumerate() {
            model.cells().in_row(row).for_each(|cell| this.insert(index, cell));
        }
        this
    }

    pub fn push_blank_row(&mut self) {
        self.row_count += 1;
        self.by_row.reserve(self.row_count + 1, self.cell_count);
        self.by_cell.reserve(self.cell_count, self.row_count);
    }

    #[inline(always)]
    pub fn insert(&mut self, row: usize, cell: Cell) {
        self.by_row[row].set(cell.index());
        self.by_cell[cell.index()].set(row);
    }

    #[inline(always)]
    pub fn remove(&mut self, row: usize, cell: Cell) {
        self.by_row[row].unset(cell.index());
        self.by_cell[cell.index()].unset(row);
    }

    /// Words in a set of rows.
    #[inline(always)]
    pub fn words(&self) -> usize {
        self.row_count.div_ceil(64)
    }

    /// Among 64 rows, those that hold all these cells but the one left out.
    #[inline(always)]
    pub fn holders(&self, cells: &[Cell], left_out: usize, word: usize) -> u64 {
        let mut rows = bits::below(self.row_count, word);
        for (index, cell) in cells.iter().enumerate() {
            if index != left_out {
                rows &= self.by_cell.block(cell.index(), word / 4).0[word % 4];
            }
        }
        rows
    }
}

/// The rows that hold a stem, as two sets that are intersected only as far as they are read.
#[derive(Clone, Copy)]
pub(crate) struct Peers<'a> {
    sets: [&'a [Block]; 2],
    words: usize,
}

impl Peers<'_> {
    #[inline(always)]
    pub fn word(&self, word: usize) -> u64 {
        self.sets[0][word / 4].0[word % 4] & self.sets[1][word / 4].0[word % 4]
    }

    /// Of the `wanted` cells of a block, those that no peer holds and those that at most one holds.
    #[inline(always)]
    pub fn rare<S: Simd>(
        &self,
        simd: S,
        index: &Incidence,
        block: usize,
        wanted: Block,
        work: &mut u64,
    ) -> (Block, Block) {
        let mut unseen = u64x4::from_slice(simd, &wanted.0);
        let mut rare = unseen;
        let patience = *work + FOLD_WORK + 3 * self.words as u64;
        for word in 0..self.words {
            let mut peers = self.word(word);
            loop {
                // Four at a time, padded with the empty line, since a loop over single peers mispredicts.
                for _ in 0..4 {
                    let peer = word * 64 + peers.trailing_zeros() as usize;
                    let peer = std::hint::select_unpredictable(peers == 0, index.row_count, peer);
                    let lacked = !u64x4::from_slice(simd, &index.by_row.block(peer, block).0);
                    rare &= unseen | lacked;
                    unseen &= lacked;
                    peers &= peers.wrapping_sub(1);
                }
                *work += 3;
                if rare.simd_eq(0).all_true() {
                    return (Block::EMPTY, Block::EMPTY);
                }
                if peers == 0 {
                    break;
                }
            }
            if *work > patience {
                return self.rare_by_cell(index, block, Block(rare.into()), work);
            }
        }
        (Block(unseen.into()), Block(rare.into()))
    }

    /// The same, by counting the peers of each cell, which is quicker for a few cells among many peers.
    #[inline(always)]
    fn rare_by_cell(&self, index: &Incidence, block: usize, wanted: Block, work: &mut u64) -> (Block, Block) {
        let (mut unseen, mut rare) = (Block::EMPTY, Block::EMPTY);
        wanted.each_one(
            #[inline(always)]
            |bit| {
                let mut count = 0;
                let holders = &index.by_cell[block * Block::BITS + bit][..self.words.div_ceil(4)];
                for (at, &holders) in holders.iter().enumerate() {
                    count += (holders & self.sets[0][at] & self.sets[1][at]).count();
                    *work += 2;
                    if count > 1 {
                        return;
                    }
                }
                rare.0[bit / 64] |= 1 << (bit % 64);
                unseen.0[bit / 64] |= u64::from(count == 0) << (bit % 64);
            },
        );
        (unseen, rare)
    }

    /// The one peer that holds a cell.
    #[inline(always)]
    pub fn holder(&self, index: &Incidence, cell: Cell) -> usize {
        let mut holder = 0;
        for (block, &holders) in index.by_cell[cell.index()].iter().enumerate().take(self.words.div_ceil(4)) {
            let rows = (holders & self.sets[0][block] & self.sets[1][block]).0;
            let word =
                usize::from(rows[1] != 0) + 2 * usize::from(rows[2] != 0) + 3 * usize::from(rows[3] != 0);
            let bits = rows[0] | rows[1] | rows[2] | rows[3];
            let row = block * Block::BITS + word * 64 + bits.trailing_zeros() as usize;
            holder = std::hint::select_unpredictable(bits == 0, holder, row);
        }
        holder
    }
}

/// Room to enumerate the stems within one row.
#[derive(Clone, Default)]
pub(crate) struct Stems {
    choices: Vec<Cell>,
    chosen: Vec<usize>,
    stem: Vec<Cell>,
    /// For each depth, the rows that hold the stem so far.
    peers: Vec<Block>,
}

impl Stems {
    /// Visits the tuples of a layer that `cell` makes with the rest of a row, a stem and a block of last
    /// cells at a time, with the rows that hold the stem.
    #[inline(always)]
    pub fn through(
        &mut self,
        index: &Incidence,
        layer: &Layer,
        (row, cell): (usize, Cell),
        mut visit: impl FnMut(&[Cell], Peers, usize, Block),
    ) {
        self.each(
            index,
            (row, &layer.cells),
            (&[cell], &index.by_cell[cell.index()]),
            layer.strength - 1,
            #[inline(always)]
            |stem, peers, from| {
                for block in from / Block::BITS..layer.cells.len() {
                    visit(stem, peers, block, layer.ends(stem, from, block) & index.by_row.block(row, block));
                }
            },
        );
    }

    /// Extends `root` to `size` cells in every way from the cells of `row` that lie `within` a set.
    /// Visits each stem with the rows of `among` that hold its new cells, and the first cell after those.
    #[inline(always)]
    pub fn each(
        &mut self,
        index: &Incidence,
        (row, within): (usize, &[Block]),
        (root, among): (&[Cell], &[Block]),
        size: usize,
        mut visit: impl FnMut(&[Cell], Peers, usize),
    ) {
        let (words, more) = (index.words(), size - root.len());
        if more == 0 {
            return visit(root, Peers { sets: [among, among], words }, 0);
        }
        self.choices.clear();
        for (block, &held) in index.by_row[row].iter().enumerate() {
            (held & within[block]).each_one(|bit| self.choices.push(Cell::new(block * Block::BITS + bit)));
        }
        let width = words.div_ceil(4);
        self.peers.resize(more * width, Block::EMPTY);
        self.peers[..width].copy_from_slice(&among[..width]);
        self.stem.clear();
        self.stem.extend_from_slice(root);
        self.chosen.clear();
        // An explicit stack, since recursion could not be inlined into the caller's SIMD level.
        let mut next = 0;
        loop {
            let depth = self.chosen.len();
            if depth + 1 == more {
                let parent = &self.peers[depth * width..][..width];
                self.stem.push(Cell::new(0));
                for &cell in &self.choices[next..self.choices.len().saturating_sub(1).max(next)] {
                    self.stem[size - 1] = cell;
                    let peers = Peers { sets: [parent, &index.by_cell[cell.index()]], words };
                    visit(&self.stem, peers, cell.index() + 1);
                }
                self.stem.pop();
            } else if next + more - depth < self.choices.len() {
                let (parent, child) = self.peers[depth * width..].split_at_mut(width);
                child[..width].copy_from_slice(parent);
                child[..width].intersect(&index.by_cell[self.choices[next].index()]);
                self.stem.push(self.choices[next]);
                self.chosen.push(next);
                next += 1;
                continue;
            }
            let Some(last) = self.chosen.pop() else { return };
            self.stem.pop();
            next = last + 1;
        }
    }
}
