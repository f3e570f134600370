//! Bitsets in blocks of 256, which the compiler keeps in vector registers.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Index, IndexMut, Not};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
pub struct Block(pub [u64; 4]);

impl Block {
    pub const BITS: usize = 256;
    pub const EMPTY: Self = Self([0; 4]);

    /// The bits from `first` on.
    #[inline(always)]
    pub fn starting_at(first: usize) -> Self {
        static SUFFIXES: [Block; Block::BITS + 1] = {
            let mut blocks = [Block::EMPTY; Block::BITS + 1];
            let mut bit = Block::BITS;
            while bit > 0 {
                bit -= 1;
                blocks[bit] = blocks[bit + 1];
                blocks[bit].0[bit / 64] |= 1 << (bit % 64);
            }
            blocks
        };
        SUFFIXES[first.min(Self::BITS)]
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0[0] | self.0[1] | self.0[2] | self.0[3] == 0
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0[0].count_ones() + self.0[1].count_ones() + self.0[2].count_ones() + self.0[3].count_ones()
    }

    #[inline(always)]
    pub fn ones(self) -> impl Iterator<Item = usize> {
        (0..4).flat_map(move |word| word_ones(self.0[word]).map(move |bit| word * 64 + bit))
    }

    /// Like `ones`, for hot loops: it is always inlined and has one branch for each bit.
    #[inline(always)]
    pub fn each_one(mut self, mut visit: impl FnMut(usize)) {
        let mut words = (0..4).fold(0u32, |words, word| words | u32::from(self.0[word] != 0) << word);
        while words != 0 {
            let word = words.trailing_zeros() as usize % 4;
            let bits = self.0[word];
            self.0[word] = bits & (bits - 1);
            words ^= u32::from(bits & (bits - 1) == 0) << word;
            visit(word * 64 + bits.trailing_zeros() as usize);
        }
    }
}

macro_rules! bitwise {
    ($trait:ident $name:ident, $assign_trait:ident $assign:ident, $op:tt) => {
        impl $trait for Block {
            type Output = Self;

            #[inline(always)]
            fn $name(self, Self(b): Self) -> Self {
                let a = self.0;
                Self([a[0] $op b[0], a[1] $op b[1], a[2] $op b[2], a[3] $op b[3]])
            }
        }

        impl $assign_trait for Block {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$name(other);
            }
        }
    };
}
bitwise!(BitAnd bitand, BitAndAssign bitand_assign, &);
bitwise!(BitOr bitor, BitOrAssign bitor_assign, |);

impl Not for Block {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self([!self.0[0], !self.0[1], !self.0[2], !self.0[3]])
    }
}

#[inline(always)]
pub fn word_ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
            word &= word - 1;
            Some(bit)
        },
    )
}

/// One word of the set of all bits below `limit`. The word must hold at least one.
#[inline(always)]
pub fn below(limit: usize, word: usize) -> u64 {
    u64::MAX >> (64 * (word + 1)).saturating_sub(limit)
}

pub fn empty(bits: usize) -> Vec<Block> {
    vec![Block::EMPTY; bits.div_ceil(Block::BITS)]
}

/// A slice of blocks as one set.
pub trait Bits {
    fn has(&self, bit: usize) -> bool;
    fn set(&mut self, bit: usize);
    fn unset(&mut self, bit: usize);
    fn any(&self) -> bool;
    fn count(&self) -> u64;
    fn ones(&self) -> impl Iterator<Item = usize>;
    fn intersect(&mut self, other: &Self);
    fn unite(&mut self, other: &Self);
    fn subtract(&mut self, other: &Self);
}

impl Bits for [Block] {
    #[inline(always)]
    fn has(&self, bit: usize) -> bool {
        self[bit / 256].0[bit / 64 % 4] >> (bit % 64) & 1 != 0
    }

    #[inline(always)]
    fn set(&mut self, bit: usize) {
        self[bit / 256].0[bit / 64 % 4] |= 1 << (bit % 64);
    }

    #[inline(always)]
    fn unset(&mut self, bit: usize) {
        self[bit / 256].0[bit / 64 % 4] &= !(1 << (bit % 64));
    }

    #[inline(always)]
    fn any(&self) -> bool {
        self.iter().any(|block| !block.is_empty())
    }

    #[inline(always)]
    fn count(&self) -> u64 {
        self.iter().map(|block| u64::from(block.count())).sum()
    }

    #[inline(always)]
    fn ones(&self) -> impl Iterator<Item = usize> {
        let words = self.iter().flat_map(|block| &block.0).enumerate();
        words.flat_map(|(index, &word)| word_ones(word).map(move |bit| index * 64 + bit))
    }

    #[inline(always)]
    fn intersect(&mut self, other: &Self) {
        self.iter_mut().zip(other).for_each(|(a, &b)| *a &= b);
    }

    #[inline(always)]
    fn unite(&mut self, other: &Self) {
        self.iter_mut().zip(other).for_each(|(a, &b)| *a |= b);
    }

    #[inline(always)]
    fn subtract(&mut self, other: &Self) {
        self.iter_mut().zip(other).for_each(|(a, &b)| *a &= !b);
    }
}

/// Bitsets of equal width, indexed by line.
#[derive(Clone, Debug)]
pub struct BitMatrix {
    width: usize,
    blocks: Vec<Block>,
}

impl BitMatrix {
    pub fn new(lines: usize, bits: usize) -> Self {
        let width = bits.div_ceil(Block::BITS).max(1);
        Self { width, blocks: vec![Block::EMPTY; lines * width] }
    }

    #[inline(always)]
    pub fn block(&self, line: usize, block: usize) -> Block {
        self.blocks[line * self.width + block]
    }

    /// Makes room for at least this many lines and bits, at amortised constant cost.
    pub fn reserve(&mut self, lines: usize, bits: usize) {
        if bits > self.width * Block::BITS {
            let mut wider = Self::new(self.blocks.len() / self.width, bits + bits / 4);
            for (line, old) in self.blocks.chunks(self.width).enumerate() {
                wider[line].unite(old);
            }
            *self = wider;
        }
        self.blocks.resize(self.blocks.len().max(lines * self.width), Block::EMPTY);
    }

    pub fn unite(&mut self, other: &Self) {
        self.blocks.unite(&other.blocks);
    }
}

impl Index<usize> for BitMatrix {
    type Output = [Block];

    #[inline(always)]
    fn index(&self, line: usize) -> &[Block] {
        &self.blocks[line * self.width..][..self.width]
    }
}

impl IndexMut<usize> for BitMatrix {
    #[inline(always)]
    fn index_mut(&mut self, line: usize) -> &mut [Block] {
        &mut self.blocks[line * self.width..][..self.width]
    }
}
