//! Tabu search that closes the gaps of a table with a fixed number of rows.
//!
//! A step picks a gap at random and writes it into the row where that does most good. Constraints may
//! change further cells of that row. Gaps that stay open gain weight, which pushes the search elsewhere.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::job::Job;
use crate::bits::{self, Bits, Block, word_ones};
use crate::coverage::Tally;
use crate::model::{BLANK, Cell, Level, Oracle, Rows};

#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    /// Steps for which a changed cell stays as it is.
    pub tenure: u64,
    /// Steps between weight increases.
    pub weight_period: u64,
}

/// One step in this many forces its gap into a row that may be far from it.
const JUMP_PERIOD: u32 = 2000;
/// Rows tried for a jump.
const JUMP_ROWS: usize = 8;

/// A move's score is the weight that it gains less what it loses, above these bits for its cell's age.
const AGE_BITS: u32 = 20;
const FORBIDDEN: i64 = i64::MIN;

/// A row that lacks just one cell of the chosen gap.
#[derive(Clone, Copy)]
struct Move {
    score: i64,
    row: u32,
    cell: Cell,
}

/// A row, and where in `repairs` the cells to set lie.
type Change = (usize, (usize, usize));

pub(super) struct Tabu<'a> {
    job: Job<'a>,
    tally: Tally<'a>,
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
            priced: Vec::new(),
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
        if let Some((row, (start, end))) =
            (!jumps).then(|| self.best_move()).flatten().or_else(|| self.jump(gap))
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
            for word in 0..words {
                for row in word_ones(self.near[lacking * words + word]).map(|row| word * 64 + row) {
                    let gain = std::mem::take(&mut self.gains[row]) - self.tally.loss(row, factor);
                    let age = self.step - self.changed_at[row * self.row.len() + factor];
                    let score = gain << AGE_BITS | age.min((1 << AGE_BITS) - 1) as i64;
                    let score = std::hint::select_unpredictable(age > self.style.tenure, score, FORBIDDEN);
                    self.moves.push(Move { score, row: row as u32, cell });
                }
            }
        }
        self.work += (work + 5 * self.moves.len()) as u64;
    }

    /// Repairs can only lower a score, so the oracle hears only of moves that could still be the best.
    fn best_move(&mut self) -> Option<Change> {
        self.priced.clear();
        loop {
            let mut best = (FORBIDDEN, 0);
            for (at, candidate) in self.moves.iter().enumerate() {
                best = std::hint::select_unpredictable(candidate.score > best.0, (candidate.score, at), best);
            }
            if best.0 == FORBIDDEN {
                return None;
            }
            self.work += self.moves.len() as u64;
            let (row, cell) = (self.moves[best.1].row as usize, self.moves[best.1].cell);
            if let Some(&change) = self.priced.iter().find(|change| change.0 == row) {
                return Some(change);
            }
            match self.price(row, &[cell], false) {
                Some((cells, _)) if cells.1 - cells.0 == 1 => return Some((row, cells)),
                Some((cells, loss)) => {
                    let further = loss - self.tally.loss(row, self.job.model.cells().factor(cell));
                    self.moves[best.1].score -= further << AGE_BITS;
                    self.priced.push((row, cells));
                }
                None => self.moves[best.1].score = FORBIDDEN,
            }
        }
    }

    fn jump(&mut self, gap: usize) -> Option<Change> {
        let gap = &self.tally.gaps()[gap].cells.clone();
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
