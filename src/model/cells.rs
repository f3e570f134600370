//! One number for each level of each factor, so that a row or a tuple is a set of bits.
//!
//! Factors with more levels come first. Everything that extends a tuple does so with later cells only,
//! so the commonest levels are tried last, where a few rows are enough to see them all.

use std::cmp::Reverse;
use std::ops::Range;

use super::{BLANK, Level};
use crate::bits::{self, Bits, Block};

/// A factor at one of its levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(u32);

impl Cell {
    #[inline(always)]
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Cells {
    levels: Vec<usize>,
    order: Vec<usize>,
    first: Vec<u32>,
    meaning: Vec<(u32, Level)>,
}

impl Cells {
    pub(super) fn new(levels: Vec<usize>) -> Self {
        let mut order: Vec<usize> = (0..levels.len()).collect();
        order.sort_by_key(|&factor| Reverse(levels[factor]));
        let (mut first, mut meaning) = (vec![0; levels.len()], Vec::new());
        for &factor in &order {
            first[factor] = meaning.len() as u32;
            meaning.extend((0..levels[factor]).map(|level| (factor as u32, level as Level)));
        }
        Self { levels, order, first, meaning }
    }

    pub fn count(&self) -> usize {
        self.meaning.len()
    }

    /// The number of levels of each factor.
    pub fn levels(&self) -> &[usize] {
        &self.levels
    }

    /// The factors, in the order of their cells.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    #[inline(always)]
    pub fn at(&self, factor: usize, level: Level) -> Cell {
        Cell(self.first[factor] + u32::from(level))
    }

    #[inline(always)]
    pub fn factor(&self, cell: Cell) -> usize {
        self.meaning[cell.index()].0 as usize
    }

    #[inline(always)]
    pub fn split(&self, cell: Cell) -> (usize, Level) {
        let (factor, level) = self.meaning[cell.index()];
        (factor as usize, level)
    }

    #[inline(always)]
    pub fn span(&self, factor: usize) -> Range<usize> {
        let first = self.first[factor] as usize;
        first..first + self.levels[factor]
    }

    pub fn of(&self, factor: usize) -> impl Iterator<Item = Cell> + Clone + use<> {
        self.span(factor).map(Cell::new)
    }

    /// The cells that a row states.
    pub fn in_row<'a>(&'a self, row: &'a [Level]) -> impl Iterator<Item = Cell> + 'a {
        let stated = row.iter().enumerate().filter(|&(_, &level)| level != BLANK);
        stated.map(|(factor, &level)| self.at(factor, level))
    }

    /// Sets these cells in a row.
    pub fn write(&self, cells: &[Cell], row: &mut [Level]) {
        for &cell in cells {
            let (factor, level) = self.split(cell);
            row[factor] = level;
        }
    }

    pub(crate) fn set_of(&self, cells: impl IntoIterator<Item = Cell>) -> Vec<Block> {
        let mut set = bits::empty(self.count());
        cells.into_iter().for_each(|cell| set.set(cell.index()));
        set
    }
}
