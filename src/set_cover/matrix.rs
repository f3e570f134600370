//! A sparse Boolean matrix, stored by rows and by columns.

use std::ops::Index;

use crate::error::{Result, ensure};

/// Marks an index that has no counterpart.
const NONE: u32 = u32::MAX;

/// Lists of rising indices, one after another.
#[derive(Clone, Debug)]
pub struct Lists {
    starts: Vec<usize>,
    items: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl Lists {
    /// Repeats are dropped.
    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        let start = self.items.len();
        self.items.extend(list);
        if !self.items[start..].is_sorted_by(|a, b| a < b) {
            let mut list = self.items.split_off(start);
            list.sort_unstable();
            list.dedup();
            self.items.extend(list);
        }
        self.starts.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0]..ends[1]])
    }

    fn transposed(&self, count: usize) -> Self {
        let mut starts = vec![0; count + 2];
        self.items.iter().for_each(|&item| starts[item as usize + 2] += 1);
        (2..count + 2).for_each(|index| starts[index] += starts[index - 1]);
        let mut items = vec![0; self.items.len()];
        for (index, list) in (0..).zip(self.iter()) {
            for &item in list {
                items[starts[item as usize + 1]] = index;
                starts[item as usize + 1] += 1;
            }
        }
        starts.pop();
        Self { starts, items }
    }
}

impl Index<u32> for Lists {
    type Output = [u32];

    #[inline(always)]
    fn index(&self, list: u32) -> &[u32] {
        &self.items[self.starts[list as usize]..self.starts[list as usize + 1]]
    }
}

/// A row is a requirement, and a column is a test that meets some.
#[derive(Clone, Debug)]
pub struct Matrix {
    pub(super) rows: Lists,
    pub(super) columns: Lists,
    pub(super) costs: Vec<f64>,
    /// The index of each column in the matrix that this one was cut from, however indirectly.
    pub(super) names: Vec<u32>,
}

impl Matrix {
    /// `rows` lists the columns of each row.
    pub fn new(rows: Lists, costs: Vec<f64>) -> Result<Self> {
        ensure!(
            rows.len().max(costs.len()) < NONE as usize,
            "A matrix can have at most {NONE} rows or columns."
        );
        ensure!(
            rows.items.iter().all(|&column| (column as usize) < costs.len()),
            "The matrix names a column that has no cost."
        );
        ensure!(
            costs.iter().all(|&cost| cost >= 0.0) && costs.iter().sum::<f64>() < 1e300,
            "Costs must be 0 or more, and add up to less than 1e300."
        );
        Ok(Self {
            columns: rows.transposed(costs.len()),
            rows,
            names: (0..costs.len() as u32).collect(),
            costs,
        })
    }

    pub fn ones(&self) -> usize {
        self.rows.items.len()
    }

    pub(super) fn row_indices(&self) -> std::ops::Range<u32> {
        0..self.rows.len() as u32
    }

    pub(super) fn column_indices(&self) -> std::ops::Range<u32> {
        0..self.columns.len() as u32
    }

    #[inline(always)]
    pub(super) fn cost(&self, column: u32) -> f64 {
        self.costs[column as usize]
    }

    pub fn total(&self, columns: &[u32]) -> f64 {
        columns.iter().fold(0.0, |sum, &column| sum + self.cost(column))
    }

    pub(super) fn named(&self, columns: &[u32]) -> Vec<u32> {
        columns.iter().map(|&column| self.names[column as usize]).collect()
    }

    /// The columns with these names, as far as there are any.
    pub(super) fn find(&self, names: &[u32]) -> Vec<u32> {
        names.iter().filter_map(|name| Some(self.names.binary_search(name).ok()? as u32)).collect()
    }

    /// For each row, how many of these columns cover it.
    pub(super) fn counts(&self, columns: &[u32]) -> Vec<u32> {
        let mut counts = vec![0; self.rows.len()];
        columns.iter().flat_map(|&column| &self.columns[column]).for_each(|&row| counts[row as usize] += 1);
        counts
    }

    /// These rows, in this order, with those of their columns that are wanted.
    pub(super) fn part(&self, rows: impl Iterator<Item = u32>, is_wanted: impl Fn(u32) -> bool) -> Self {
        self.part_with(rows, is_wanted, &mut vec![NONE; self.columns.len()])
    }

    /// `renamed` is all `NONE` for the columns of these rows, and is left with their new indices.
    fn part_with(
        &self,
        rows: impl Iterator<Item = u32>,
        is_wanted: impl Fn(u32) -> bool,
        renamed: &mut [u32],
    ) -> Self {
        let (mut part, mut used) = (Lists::default(), Vec::new());
        for row in rows {
            for &column in self.rows[row].iter().filter(|&&column| is_wanted(column)) {
                if std::mem::replace(&mut renamed[column as usize], 0) == NONE {
                    used.push(column);
                }
                part.items.push(column);
            }
            part.starts.push(part.items.len());
        }
        used.sort_unstable();
        (0..).zip(&used).for_each(|(new, &old)| renamed[old as usize] = new);
        part.items.iter_mut().for_each(|column| *column = renamed[*column as usize]);
        part.items.shrink_to_fit();
        let costs = used.iter().map(|&column| self.cost(column)).collect();
        Self { columns: part.transposed(used.len()), rows: part, costs, names: self.named(&used) }
    }

    /// The parts that share no column, the smallest first.
    pub(super) fn components(self) -> Vec<Self> {
        let (mut is_reached, mut is_used) = (vec![false; self.rows.len()], vec![false; self.columns.len()]);
        let (mut parts, mut renamed) = (Vec::new(), vec![NONE; self.columns.len()]);
        for root in self.row_indices() {
            if std::mem::replace(&mut is_reached[root as usize], true) {
                continue;
            }
            let (mut rows, mut next) = (vec![root], 0);
            while let Some(&row) = rows.get(next).filter(|_| rows.len() < self.rows.len()) {
                next += 1;
                for &column in
                    self.rows[row].iter().filter(|&&c| !std::mem::replace(&mut is_used[c as usize], true))
                {
                    rows.extend(
                        self.columns[column]
                            .iter()
                            .filter(|&&r| !std::mem::replace(&mut is_reached[r as usize], true)),
                    );
                }
            }
            if rows.len() == self.rows.len() {
                return vec![self];
            }
            rows.sort_unstable();
            parts.push(self.part_with(rows.into_iter(), |_| true, &mut renamed));
        }
        parts.sort_by_key(Self::ones);
        parts
    }
}
