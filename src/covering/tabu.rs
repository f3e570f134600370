//! Tabu search that closes the gaps of a table with a fixed number of rows.
//!
//! A step picks a gap at random and writes it into the row where that does most good. Constraints may
//! change further cells of that row. Gaps that stay open gain weight, which pushes the search elsewhere.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::job::Job;
use crate::bits::{self, Bits, Block, word_ones};
use crate::coverage::{Tally, Tuple};
use crate::model::{BLANK, Cell, Level, Oracle, Rows};

#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    /// Steps for which a changed cell stays as it is.
    pub tenure: u64,
    /// Steps between weight increases.
    pub weight_period: u64,
    /// One step in this many forces its gap into a row that may be far from it.
    pub jump_period: u32,
}

/// Rows tried for a jump.
const JUMP_ROWS: usize = 8;

/// A row that lacks just one cell of the chosen gap.
struct Move {
    row: usize,
    cell: Cell,
    /// The weight gained less the weight lost, then the age of the cell. Repairs can only lower it.
    score: (i64, u64),
    /// Where in `repairs` its changes lie, once the oracle has been asked.
    changes: Option<(usize, usize)>,
}

pub(super) struct Tabu<'a> {
    job: Job<'a>,
    pub tally: Tally<'a>,
    oracle: Oracle<'a>,
    pub style: Style,
    rng: Pcg64Mcg,
    step: u64,
    /// For each cell of the table, the step of its last change.
    changed_at: Vec<u64>,
    /// The rows that changed since `save`.
    unsaved: Vec<Block>,
    work: u64,
    // Room for one step.
    moves: Vec<Move>,
    repairs: Vec<Cell>,
    near: Vec<u64>,
    gains: Vec<i64>,
    row: Vec<Level>,
}

impl<'a> Tabu<'a> {
    pub fn new(job: Job<'a>, tally: Tally<'a>, style: Style, seed: u64) -> Self {
        let rows = tally.rows();
        Self {
            job,
            oracle: Oracle::new(job.model, job.monitor),
            style,
            rng: Pcg64Mcg::seed_from_u64(seed),
            step: 1000,
            changed_at: vec![0; rows.flat().len()],
            unsaved: bits::empty(rows.len()),
            work: 0,
            moves: Vec::new(),
            repairs: Vec::new(),
            near: Vec::new(),
            gains: vec![0; rows.len()],
            row: vec![BLANK; rows.width()],
            tally,
        }
    }

    pub fn work(&self) -> u64 {
        self.work + self.tally.work + self.oracle.work()
    }

    pub fn steps(&self) -> u64 {
        self.step
    }

    /// Brings up to date a copy of the rows as they were at the last save, or at the start.
    pub fn save(&mut self, copy: &mut Rows) {
        let rows = self.tally.rows();
        copy.truncate(rows.len());
        self.unsaved
            .ones()
            .filter(|&row| row < rows.len())
            .for_each(|row| copy[row].copy_from_slice(&rows[row]));
        self.unsaved.fill(Block::EMPTY);
    }

    /// There must be a row that is not included.
    pub fn drop_cheapest_row(&mut self) {
        let (count, width) = (self.tally.rows().len(), self.row.len());
        let droppable = (self.job.included.len()..count).rev();
        let row = droppable.min_by_key(|&row| self.tally.row_loss(row)).expect("a row can go");
        self.work += 2 * count as u64;
        self.tally.swap_remove(row);
        self.changed_at.copy_within((count - 1) * width..count * width, row * width);
        self.unsaved.set(row);
    }

    /// There must be a gap.
    pub fn close_a_gap(&mut self) {
        self.step += 1;
        let gaps = self.tally.gaps();
        let gap = gaps[self.rng.random_range(0..gaps.len() as u32) as usize].cells.clone();
        self.list_moves(&gap);
        let jumps = self.rng.random_range(0..self.style.jump_period) == 0;
        if let Some((row, (start, end))) =
            (!jumps).then(|| self.best_move()).flatten().or_else(|| self.jump(&gap))
        {
            self.tally.change(row, &self.repairs[start..end]);
            for &cell in &self.repairs[start..end] {
                self.changed_at[row * self.row.len() + self.job.model.cells().factor(cell)] = self.step;
            }
            self.unsaved.set(row);
        }
        if self.step.is_multiple_of(self.style.weight_period) {
            self.tally.raise_weights();
        }
    }

    fn list_moves(&mut self, gap: &Tuple) {
        let (index, cells) = (self.tally.index(), self.job.model.cells());
        let words = index.words();
        self.near.clear();
        for lacking in 0..gap.len() {
            self.near.extend((0..words).map(|word| index.holders(gap, lacking, word)));
        }
        self.work += 40 + (self.near.len() * gap.len() + 3 * self.tally.gaps().len()) as u64;
        for other in self.tally.gaps() {
            for (at, cell) in other.cells.iter().enumerate() {
                let Some(lacking) = gap.iter().position(|own| own == cell) else { continue };
                self.work += 10 + 2 * words as u64;
                for word in 0..words {
                    let rows = self.near[lacking * words + word] & index.holders(&other.cells, at, word);
                    word_ones(rows).for_each(|row| self.gains[word * 64 + row] += other.weight);
                }
            }
        }
        self.moves.clear();
        self.repairs.clear();
        for (&cell, near) in gap.iter().zip(self.near.chunks(words)) {
            let factor = cells.factor(cell);
            for (word, &rows) in near.iter().enumerate() {
                for row in word_ones(rows).map(|row| word * 64 + row) {
                    let gain = std::mem::take(&mut self.gains[row]);
                    let age = self.step - self.changed_at[row * self.row.len() + factor];
                    if age > self.style.tenure && self.job.pinned(row).get(factor).is_none_or(|&l| l == BLANK)
                    {
                        let score = (gain - self.tally.loss(row, factor), age);
                        self.moves.push(Move { row, cell, score, changes: None });
                    }
                }
            }
        }
        self.work += 6 * self.moves.len() as u64;
    }

    /// Asks the oracle only about moves that could still be the best.
    fn best_move(&mut self) -> Option<(usize, (usize, usize))> {
        loop {
            let best = (0..self.moves.len()).max_by_key(|&at| self.moves[at].score)?;
            let Move { row, cell, changes, .. } = self.moves[best];
            if let Some(changes) = changes {
                return Some((row, changes));
            }
            self.work += 2 * self.moves.len() as u64;
            match self.price(row, &[cell], false) {
                Some((changes, _)) if changes.1 - changes.0 == 1 => return Some((row, changes)),
                Some((changes, loss)) => {
                    self.moves[best].score.0 -=
                        loss - self.tally.loss(row, self.job.model.cells().factor(cell));
                    self.moves[best].changes = Some(changes);
                }
                None => drop(self.moves.swap_remove(best)),
            }
        }
    }

    fn jump(&mut self, gap: &Tuple) -> Option<(usize, (usize, usize))> {
        let tries = (0..JUMP_ROWS).filter_map(|attempt| {
            let row = self.rng.random_range(0..self.tally.rows().len() as u32) as usize;
            let (changes, loss) = self.price(row, gap, attempt == 0)?;
            Some((loss + (changes.1 - changes.0) as i64, row, changes))
        });
        tries.min().map(|(_, row, changes)| (row, changes))
    }

    /// Notes the changes that give a row these cells, and adds up their losses.
    fn price(&mut self, row: usize, wanted: &[Cell], insist: bool) -> Option<((usize, usize), i64)> {
        let (model, start) = (self.job.model, self.repairs.len());
        self.work += 15 + self.row.len() as u64 / 16;
        self.row.copy_from_slice(&self.tally.rows()[row]);
        let fit = if insist { Oracle::fit } else { Oracle::try_fit };
        fit(&mut self.oracle, &mut self.row, wanted, self.job.pinned(row)).then(|| {
            self.repairs.extend_from_slice(self.oracle.changes());
            let loss =
                self.oracle.changes().iter().map(|&cell| self.tally.loss(row, model.cells().factor(cell)));
            ((start, self.repairs.len()), loss.sum())
        })
    }
}
impl Tabu<'_> {
    pub fn with_all_unsaved(mut self) -> Self {
        self.unsaved.fill(!Block::EMPTY);
        self.tally.forget_weights(self.job.monitor);
        self
    }
}
