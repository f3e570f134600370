use std::ops::{Index, IndexMut};

use super::{BLANK, Level};

/// A table with a level, or `BLANK`, for every factor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rows {
    width: usize,
    levels: Vec<Level>,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self::from_flat(width, Vec::new())
    }

    pub fn from_flat(width: usize, levels: Vec<Level>) -> Self {
        assert!(width > 0 && levels.len().is_multiple_of(width));
        Self { width, levels }
    }

    pub fn from_rows<R: AsRef<[Level]>>(width: usize, rows: impl IntoIterator<Item = R>) -> Self {
        let mut all = Self::new(width);
        rows.into_iter().for_each(|row| all.push(row.as_ref()));
        all
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.levels.len() / self.width
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    pub fn flat(&self) -> &[Level] {
        &self.levels
    }

    /// For each cell, row by row, whether it is blank.
    pub fn blanks(&self) -> Vec<bool> {
        self.levels.iter().map(|&level| level == BLANK).collect()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Level]> + Clone {
        self.levels.chunks_exact(self.width)
    }

    pub fn push(&mut self, row: &[Level]) {
        assert_eq!(row.len(), self.width);
        self.levels.extend_from_slice(row);
    }

    pub fn truncate(&mut self, len: usize) {
        self.levels.truncate(len.saturating_mul(self.width));
    }

    /// The rows at these indices, in that order.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        Self::from_rows(self.width, indices.into_iter().map(|index| &self[index]))
    }
}

impl Index<usize> for Rows {
    type Output = [Level];

    #[inline(always)]
    fn index(&self, row: usize) -> &[Level] {
        &self.levels[row * self.width..][..self.width]
    }
}

impl IndexMut<usize> for Rows {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [Level] {
        &mut self.levels[row * self.width..][..self.width]
    }
}
