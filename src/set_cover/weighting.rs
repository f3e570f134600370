//! Local search that stays just under the cost of the best cover, while rows that stay open gain weight.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Cover;
use super::grain::Grain;
use super::matrix::Matrix;
use super::selection::Selection;
use crate::budget::Budget;

/// Work between looks at the clock.
const POLL: u64 = 200_000;

#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The columns of least reduced cost in each row that the search may use.
    pub per_row: usize,
    /// Columns that are tried as the first half of an exchange, which picks an addition and a removal as a
    /// pair and needs equal costs. With 0, a step adds the best column and then removes the worst.
    pub shortlist: usize,
    /// Whether an exchange that gains nothing raises the weight of every open row, or of one.
    pub raises_all: bool,
    /// Columns that are compared for a removal. In a larger selection they are a sample.
    pub sample: usize,
}

pub(super) struct Weighting {
    selection: Selection,
    style: Style,
    /// For each column, 1 over its cost, and the step of its last change.
    yields: Vec<f64>,
    changed_at: Vec<u64>,
    step: u64,
    rng: Pcg64Mcg,
    pub found: Option<Cover>,
    // Room for one exchange.
    shortlist: Vec<(i64, u64, u32)>,
    saved: Vec<i64>,
    owners: Vec<u32>,
}

impl Weighting {
    pub fn new(matrix: Arc<Matrix>, start: &[u32], style: Style, seed: u64) -> Self {
        Self {
            style,
            yields: matrix.costs.iter().map(|cost| cost.recip()).collect(),
            changed_at: vec![0; matrix.columns.len()],
            step: 100,
            rng: Pcg64Mcg::seed_from_u64(seed),
            found: None,
            shortlist: Vec::new(),
            saved: vec![0; matrix.columns.len()],
            owners: Vec::new(),
            selection: Selection::new(matrix, start),
        }
    }

    /// Looks for ever cheaper covers under `cutoff`, until one costs no more than `enough`. Returns the work done.
    pub fn run(&mut self, mut cutoff: f64, enough: f64, grain: Grain, work: u64, budget: &Budget) -> u64 {
        let (start, mut next_poll) = (self.selection.work, 0);
        self.selection.cost = self.selection.matrix.total(&self.selection.chosen.items);
        while self.selection.work < start + work && cutoff > enough {
            if self.selection.work >= next_poll {
                if budget.must_stop() {
                    break;
                }
                next_poll = self.selection.work + POLL;
            }
            self.step += 1;
            while self.selection.cost > grain.below(cutoff)
                && let Some(column) = self.worst(1)
            {
                self.remove(column);
            }
            if self.selection.open.items.is_empty() {
                while let Some(column) =
                    self.worst(0).filter(|&column| self.selection.scores[column as usize] == 0)
                {
                    self.remove(column);
                }
                let cover = Cover::default().with(&self.selection.matrix, &self.selection.chosen.items);
                self.selection.work += 2 * cover.columns.len() as u64;
                (cutoff, self.selection.cost) = (cover.cost, cover.cost);
                self.found = Some(cover);
            } else if self.style.shortlist > 0
                && self.selection.cost + 1.0 / self.yields[0] > grain.below(cutoff)
            {
                self.exchange();
            } else {
                self.add_for_a_row();
            }
        }
        self.selection.work - start
    }

    fn random(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count as u32) as usize
    }

    fn open_row(&mut self) -> u32 {
        let at = self.random(self.selection.open.items.len());
        self.selection.open.items[at]
    }

    fn add(&mut self, column: u32) {
        self.selection.add(column);
        self.changed_at[column as usize] = self.step;
    }

    fn remove(&mut self, column: u32) {
        self.selection.remove(column);
        self.changed_at[column as usize] = self.step;
    }

    /// Of these columns, the one with the most score times `sign` for its cost, and of those the oldest.
    /// One that changed within `tenure` steps comes last.
    #[inline(always)]
    fn best(&self, columns: &[u32], sign: f64, tenure: u64) -> Option<u32> {
        let mut best = (f64::NEG_INFINITY, u64::MAX, *columns.first()?);
        for &column in columns {
            let worth = sign * self.selection.scores[column as usize] as f64 * self.yields[column as usize];
            if worth >= best.0 {
                let changed_at = self.changed_at[column as usize];
                if changed_at + tenure < self.step && (worth > best.0 || changed_at < best.1) {
                    best = (worth, changed_at, column);
                }
            }
        }
        Some(best.2)
    }

    /// The chosen column that is missed least.
    fn worst(&mut self, tenure: u64) -> Option<u32> {
        let count = self.selection.chosen.items.len();
        let size = count.min(self.style.sample);
        self.selection.work += 30 + size as u64;
        // A random window serves as a sample, since removals keep stirring the list.
        let start =
            if count > size { self.random(count + size).saturating_sub(size).min(count - size) } else { 0 };
        self.best(&self.selection.chosen.items[start..start + size], -1.0, tenure)
    }

    fn raise_all_weights(&mut self) {
        for at in 0..self.selection.open.items.len() {
            self.selection.raise_weight(self.selection.open.items[at]);
        }
    }

    fn add_for_a_row(&mut self) {
        self.raise_all_weights();
        let (row, tenure) = (self.open_row(), 1 + self.random(2) as u64);
        let columns = &self.selection.matrix.rows[row];
        self.selection.work += 40 + columns.len() as u64;
        let column = self.best(columns, 1.0, tenure).expect("every row has a column");
        self.add(column);
    }

    fn exchange(&mut self) {
        let (row, tenure) = (self.open_row(), 1 + self.random(2) as u64);
        let Some(fallback) = self.worst(tenure) else { return self.add_for_a_row() };
        let Self {
            selection: Selection { matrix, rows, scores, work, .. },
            shortlist,
            changed_at,
            saved,
            owners,
            step,
            ..
        } = self;
        let is_free = |column: u32| changed_at[column as usize] + tenure < *step;
        shortlist.clear();
        shortlist.extend(
            matrix.rows[row]
                .iter()
                .filter(|&&c| is_free(c))
                .map(|&c| (-scores[c as usize], changed_at[c as usize], c)),
        );
        *work += 60 + 3 * matrix.rows[row].len() as u64;
        if shortlist.len() > self.style.shortlist {
            shortlist.select_nth_unstable(self.style.shortlist);
            shortlist.truncate(self.style.shortlist);
        }
        // The change in open weight, the ages, and the pair.
        let mut best = (i64::MAX, 0, matrix.rows[row][0], fallback);
        for &(loss, age, added) in shortlist.iter() {
            owners.clear();
            owners.push(fallback);
            for row in
                matrix.columns[added].iter().map(|&row| &rows[row as usize]).filter(|row| row.count == 1)
            {
                if saved[row.owner as usize] == 0 {
                    owners.push(row.owner);
                }
                saved[row.owner as usize] += row.weight;
            }
            *work += 10 + 2 * matrix.columns[added].len() as u64 + 4 * owners.len() as u64;
            for &removed in owners.iter() {
                let change = loss + scores[removed as usize] - std::mem::take(&mut saved[removed as usize]);
                if change <= best.0 && is_free(removed) {
                    best = best.min((change, age + changed_at[removed as usize], added, removed));
                }
            }
        }
        self.add(best.2);
        self.remove(best.3);
        if best.0 >= 0 && !self.selection.open.items.is_empty() {
            if self.style.raises_all {
                self.raise_all_weights();
            } else {
                let row = self.open_row();
                self.selection.raise_weight(row);
            }
        }
    }
}
