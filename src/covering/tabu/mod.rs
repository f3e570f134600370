//! Tabu search that closes the gaps of a table with a fixed number of rows.
//!
//! A step picks a gap at random and writes it into the row where that does most good. Constraints may
//! change further cells of that row. Gaps that stay open gain weight, which pushes the search elsewhere.

mod plot_moves;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::job::Job;
use super::plots::{Aim, Plots};
use crate::bits::{self, Bits, Block, word_ones};
use crate::coverage::Tally;
use crate::model::{BLANK, Cell, Level, Oracle, Rows};

#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    /// Steps for which a changed cell stays as it is.
    pub tenure: u64,
    /// Steps between weight increases.
    pub weight_period: u64,
    /// Whether whole plots keep their hard levels. A tight array of those rarely recovers from a change.
    pub keeps_settings: bool,
}

/// One step in this many forces its gap into a row that may be far from it.
const JUMP_PERIOD: u32 = 2000;
/// Rows tried for a jump.
const JUMP_ROWS: usize = 8;

/// Moves of one step that the oracle hears of.
const MOST_TRIALS: usize = 24;

/// One step in this many also weighs the dearer moves of whole plots.
const PLOT_PERIOD: u32 = 6;

/// A move's score is the weight that it gains less what it loses, above these bits for its cell's age.
const AGE_BITS: u32 = 20;
const FORBIDDEN: i64 = i64::MIN;

/// A row that lacks just one cell of the chosen gap.
#[derive(Clone, Copy)]
struct Move {
    score: i64,
    row: u32,
    cell: Cell,
    /// The loss that the score allows for.
    loss: i64,
}

impl Move {
    fn charge(&mut self, loss: i64) {
        self.score -= (loss - self.loss).max(0) << AGE_BITS;
        self.loss = self.loss.max(loss);
    }
}

/// A row, and where in `repairs` the cells to set lie.
type Change = (usize, (usize, usize));

pub(super) struct Tabu<'a> {
    job: Job<'a>,
    tally: Tally<'a>,
    pub plots: Option<Plots>,
    oracle: Oracle<'a>,
    style: Style,
    rng: Pcg64Mcg,
    step: u64,
    /// For each cell of the table, the step of its last change.
    changed_at: Vec<u64>,
    /// The rows that changed since `save`.
    unsaved: Vec<Block>,
    work: u64,
    // Room for one step.
    moves: Vec<Move>,
    priced: Vec<Change>,
    repairs: Vec<Cell>,
    near: Vec<u64>,
    gains: Vec<i64>,
    row: Vec<Level>,
    pins: Vec<Level>,
}

impl<'a> Tabu<'a> {
    pub fn new(job: Job<'a>, tally: Tally<'a>, plots: Option<Plots>, style: Style, seed: u64) -> Self {
        let rows = tally.rows();
        Self {
            job,
            plots,
            oracle: Oracle::new(job.model, job.monitor),
            style,
            rng: Pcg64Mcg::seed_from_u64(seed),
            step: 1000,
            changed_at: vec![0; rows.flat().len()],
            unsaved: bits::empty(rows.len()),
            work: 0,
            moves: Vec::new(),
            priced: Vec::new(),
            repairs: Vec::new(),
            near: Vec::new(),
            gains: vec![0; rows.len()],
            row: vec![BLANK; rows.width()],
            pins: vec![BLANK; rows.width()],
            tally,
        }
    }

    pub fn work(&self) -> u64 {
        self.work + self.tally.work + self.oracle.work()
    }

    pub fn gaps(&self) -> usize {
        self.tally.gaps().len()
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

    /// Takes away the row or the plot that covers least. It fails if included rows leave none to take.
    pub fn take_away(&mut self) -> bool {
        if let Some(mut plots) = self.plots.take_if(|plots| plots.aim != Aim::Rows) {
            let is_dropped = self.drop_plot(&mut plots);
            self.plots = Some(plots);
            return is_dropped;
        }
        let droppable = (self.job.included.len()..self.tally.rows().len()).rev();
        self.work += 2 * droppable.len() as u64;
        // A plot's last row holds a setting that the first stage found necessary, so it goes last.
        let is_alone = |row| self.plots.as_ref().is_some_and(|plots| plots.mates(row).len() == 1);
        let Some(row) = droppable.min_by_key(|&row| (is_alone(row), self.tally.row_loss(row))) else {
            return false;
        };
        self.remove(row);
        self.plots.iter_mut().for_each(|plots| plots.swap_remove(row));
        true
    }

    fn remove(&mut self, row: usize) {
        let (count, width) = (self.tally.rows().len(), self.row.len());
        self.tally.swap_remove(row);
        self.changed_at.copy_within((count - 1) * width..count * width, row * width);
        self.unsaved.set(row);
    }

    #[inline(always)]
    fn write(&mut self, row: usize, cells: &[Cell]) {
        self.tally.change(row, cells);
        for &cell in cells {
            self.changed_at[row * self.row.len() + self.job.model.cells().factor(cell)] = self.step;
        }
        self.unsaved.set(row);
    }

    /// There must be a gap.
    pub fn close_a_gap(&mut self) {
        self.step += 1;
        let gap = self.rng.random_range(0..self.tally.gaps().len() as u32) as usize;
        self.repairs.clear();
        // Constant sizes let the compiler unroll the loops of the commonest searches.
        match (self.tally.gaps()[gap].cells.len(), self.tally.index().words()) {
            (2, 1) => self.list_moves(gap, 2, 1),
            (2, words) => self.list_moves(gap, 2, words),
            (3, words) => self.list_moves(gap, 3, words),
            (size, words) => self.list_moves(gap, size, words),
        }
        let jumps = self.rng.random_range(0..JUMP_PERIOD) == 0;
        let best = (!jumps).then(|| self.best_move(gap)).flatten();
        if !(self.plots.is_some() && self.moves_a_plot(gap, best.map(|best| best.0)))
            && let Some((row, (start, end))) = best.map(|best| best.1).or_else(|| self.jump(gap))
        {
            let repairs = std::mem::take(&mut self.repairs);
            self.write(row, &repairs[start..end]);
            self.repairs = repairs;
        }
        if self.step.is_multiple_of(self.style.weight_period) {
            self.tally.raise_weights();
        }
    }

    /// Makes a move of plots if one beats the score of the best move within a row.
    fn moves_a_plot(&mut self, gap: usize, score: Option<i64>) -> bool {
        if score.is_some_and(|score| score >= 0 || !self.rng.random_ratio(1, PLOT_PERIOD)) {
            return false;
        }
        let (gap, mut plots) = (self.tally.gaps()[gap].clone(), self.plots.take().expect("there are plots"));
        let rival = score.map(|score| (score >> AGE_BITS) + gap.weight);
        let best = self.best_plot_move(&plots, &gap.cells).filter(|best| Some(best.0) >= rival);
        best.iter().for_each(|best| self.make(&mut plots, &best.1));
        self.plots = Some(plots);
        best.is_some()
    }

    #[inline(always)]
    fn list_moves(&mut self, chosen: usize, size: usize, words: usize) {
        let (index, gaps, cells) = (self.tally.index(), self.tally.gaps(), self.job.model.cells());
        let (gap, signature) = (&gaps[chosen].cells[..size], gaps[chosen].signature);
        self.near.resize(size * words, 0);
        for lacking in 0..size {
            (0..words).for_each(|word| self.near[lacking * words + word] = index.holders(gap, lacking, word));
        }
        let mut work = 40 + size * size * words + gaps.len();
        // Every move gains the chosen gap, so only the others tell moves apart.
        for (_, other) in
            gaps.iter().enumerate().filter(|(at, other)| other.signature & signature != 0 && *at != chosen)
        {
            for (at, cell) in other.cells.iter().enumerate() {
                let Some(lacking) = gap.iter().position(|own| own == cell) else { continue };
                work += 15 + 4 * words;
                for word in 0..words {
                    let rows = self.near[lacking * words + word] & index.holders(&other.cells, at, word);
                    word_ones(rows).for_each(|row| self.gains[word * 64 + row] += other.weight);
                }
            }
        }
        self.moves.clear();
        for (lacking, &cell) in gap.iter().enumerate() {
            let factor = cells.factor(cell);
            let plots = self.plots.as_ref().filter(|plots| plots.is_hard(factor));
            for word in 0..words {
                for row in word_ones(self.near[lacking * words + word]).map(|row| word * 64 + row) {
                    let loss = self.tally.loss(row, factor);
                    let gain = std::mem::take(&mut self.gains[row]) - loss;
                    let age = self.step - self.changed_at[row * self.row.len() + factor];
                    let score = gain << AGE_BITS | age.min((1 << AGE_BITS) - 1) as i64;
                    let score = std::hint::select_unpredictable(age > self.style.tenure, score, FORBIDDEN);
                    if plots.is_none_or(|plots| !self.style.keeps_settings && plots.mates(row).len() == 1) {
                        self.moves.push(Move { score, row: row as u32, cell, loss });
                    }
                }
            }
        }
        self.work += (work + 5 * self.moves.len()) as u64;
    }

    /// Repairs can only lower a score, so the oracle hears only of moves that could still be the best.
    fn best_move(&mut self, gap: usize) -> Option<(i64, Change)> {
        self.priced.clear();
        let mut trials = 0;
        loop {
            let mut best = (FORBIDDEN, 0);
            for (at, candidate) in self.moves.iter().enumerate() {
                best = std::hint::select_unpredictable(candidate.score > best.0, (candidate.score, at), best);
            }
            if best.0 == FORBIDDEN {
                return None;
            }
            self.work += self.moves.len() as u64;
            let row = self.moves[best.1].row as usize;
            if let Some(&change) = self.priced.iter().find(|change| change.0 == row) {
                return Some((best.0, change));
            }
            let wanted = self.tally.gaps()[gap].cells.clone();
            match self.price(row, &wanted, false) {
                Some((cells, _)) if cells.1 - cells.0 == 1 => return Some((best.0, (row, cells))),
                Some((cells, loss)) => {
                    self.moves[best.1].charge(loss);
                    self.priced.push((row, cells));
                }
                None => self.moves[best.1].score = FORBIDDEN,
            }
            trials += 1;
            if trials == 1 {
                self.charge_exclusions();
            } else if trials == MOST_TRIALS {
                self.moves.retain(|tried| self.priced.iter().any(|change| change.0 == tried.row as usize));
            }
        }
    }

    /// Charges each move for the cells of its row that its own cell rules out, which needs no oracle.
    fn charge_exclusions(&mut self) {
        let model = self.job.model;
        for candidate in self.moves.iter_mut().filter(|candidate| candidate.score != FORBIDDEN) {
            let (row, mut loss) = (candidate.row as usize, 0);
            let pairs = model.exclusions(candidate.cell).iter().zip(&self.tally.index().by_row[row]);
            for (block, (&excluded, &held)) in pairs.enumerate() {
                self.work += 3;
                (excluded & held).each_one(|bit| {
                    loss += self.tally.loss(row, model.cells().factor(Cell::new(block * Block::BITS + bit)));
                    self.work += 4;
                });
            }
            candidate.charge(loss);
        }
    }

    fn jump(&mut self, gap: usize) -> Option<Change> {
        // Trial moves of plots may have closed and reopened gaps, which changes their order.
        let gap = &self.tally.gaps().get(gap)?.cells.clone();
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
        let mut pinned = self.job.pinned(row);
        if let Some(plots) =
            self.plots.as_ref().filter(|plots| self.style.keeps_settings || plots.mates(row).len() > 1)
        {
            self.pins.fill(BLANK);
            self.pins[..pinned.len()].copy_from_slice(pinned);
            plots.hard.iter().for_each(|&factor| self.pins[factor] = self.row[factor]);
            pinned = &self.pins;
        }
        fit(&mut self.oracle, &mut self.row, wanted, pinned).then(|| {
            self.repairs.extend_from_slice(self.oracle.changes());
            let loss =
                self.oracle.changes().iter().map(|&cell| self.tally.loss(row, model.cells().factor(cell)));
            ((start, self.repairs.len()), loss.sum())
        })
    }
}
