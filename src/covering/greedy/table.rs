//! A bit for each tuple that ends in the new factor, set while it is open.
//!
//! Tuples that differ only in their first cell and their last form a *run*: for each word of earlier cells, a
//! word for each level of the new factor. Runs lie in the order of their middle cells, latest first. Those
//! that differ only in their earliest middle cell form a *page*, and a row reads the same places of every page.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::bits::{self, Block};
use crate::model::{BLANK, Cells, Level};

/// A row that reads more words than this shares its pages among threads.
const PARALLEL_WORDS: usize = 30_000;

#[derive(Default)]
pub(super) struct OpenTuples {
    words: Vec<u64>,
    /// Of the new factor.
    levels: usize,
    /// `sizes[m][p]` counts the words of all runs with `m` middle cells before position `p`.
    sizes: Vec<Vec<usize>>,
    /// For each position, the number of cells before it.
    limits: Vec<usize>,
    /// What the row in view reads: places within a page, each with the first cells that the row holds there.
    places: Vec<(usize, u64)>,
    /// For each position, the places of the runs before it.
    places_before: Vec<usize>,
    pages: Vec<Page>,
}

#[derive(Clone, Copy)]
struct Page {
    start: usize,
    places: usize,
    /// The places of all earlier pages.
    before: usize,
}

impl OpenTuples {
    /// The last of the factors is the new one.
    pub fn reset(&mut self, cells: &Cells, factors: &[usize], strength: usize) {
        let levels = |position: usize| cells.levels()[factors[position]];
        self.levels = levels(factors.len() - 1);
        self.limits = factors.iter().map(|&factor| cells.span(factor).start).collect();
        self.limits[0] = 0;
        self.sizes = vec![self.limits.iter().map(|limit| limit.div_ceil(64) * self.levels).collect()];
        for middle in 0..strength - 2 {
            // Positions too late to leave room for the other cells would count tuples that never occur.
            let mut sizes = vec![0; factors.len() + middle + 3 - strength];
            for position in 1..sizes.len() {
                sizes[position] =
                    sizes[position - 1] + levels(position - 1) * self.sizes[middle][position - 1];
            }
            self.sizes.push(sizes);
        }
        self.words.clear();
        self.words.resize(self.sizes[strength - 2][factors.len() - 1], u64::MAX);
    }

    /// Where the runs start that have this cell and `middle - 1` earlier ones, among those with the same later cells.
    pub fn offset(&self, middle: usize, position: usize, level: Level) -> usize {
        self.sizes[middle][position] + usize::from(level) * self.sizes[middle - 1][position]
    }

    /// Whether any level has an open tuple in one run. The tuples lie before the position `before`.
    pub fn is_open(&self, start: usize, before: usize) -> bool {
        let limit = self.limits[before];
        (0..limit.div_ceil(64)).any(|word| {
            let words = &self.words[start + word * self.levels..][..self.levels];
            words.iter().any(|open| open & bits::below(limit, word) != 0)
        })
    }

    /// Writes the first cells of the open tuples of one run and level. They lie before the position `before`.
    pub fn read_run(&self, start: usize, before: usize, level: Level, firsts: &mut [Block]) {
        let limit = self.limits[before];
        firsts.fill(Block::EMPTY);
        for word in 0..limit.div_ceil(64) {
            let open = self.words[start + word * self.levels + usize::from(level)];
            firsts[word / 4].0[word % 4] = open & bits::below(limit, word);
        }
    }

    /// Turns to a row that holds these cells of the earlier factors, and returns the work of reading it.
    pub fn view(&mut self, row: &[Level], held: &[u64], earlier: &[usize]) -> u64 {
        let middle = self.sizes.len() - 1;
        self.places.clear();
        self.places_before.clear();
        self.pages.clear();
        if middle == 0 {
            self.add_run(0, earlier.len(), held);
        } else {
            for (position, &factor) in earlier[..earlier.len() + 1 - middle].iter().enumerate() {
                self.places_before.push(self.places.len());
                if row[factor] != BLANK {
                    self.add_run(self.offset(1, position, row[factor]), position, held);
                }
            }
        }
        self.places_before.push(self.places.len());
        self.add_pages(row, earlier, middle, 0);
        (40 + 3 * self.places.len() + 8 * self.pages.len() + reading(&self.pages) * (3 + self.levels / 2))
            as u64
    }

    fn add_run(&mut self, start: usize, before: usize, held: &[u64]) {
        let limit = self.limits[before];
        let (words, levels) = (limit.div_ceil(64), self.levels);
        self.places
            .extend(held[..words].iter().enumerate().map(|(word, &held)| (start + word * levels, held)));
        if let Some(last) = self.places.last_mut().filter(|_| words > 0) {
            last.1 &= bits::below(limit, words - 1);
        }
    }

    fn add_pages(&mut self, row: &[Level], factors: &[usize], middle: usize, start: usize) {
        if middle <= 1 {
            let before = self.pages.last().map_or(0, |page| page.before + page.places);
            return self.pages.push(Page {
                start,
                places: self.places_before[middle * factors.len()],
                before,
            });
        }
        for (position, &factor) in factors.iter().enumerate().skip(middle) {
            if row[factor] != BLANK {
                self.add_pages(
                    row,
                    &factors[..position],
                    middle - 1,
                    start + self.offset(middle, position, row[factor]),
                );
            }
        }
    }

    /// For each level, counts the open tuples that it would make with the row in view.
    pub fn count_gains(&self, gains: &mut [u64]) {
        self.count_on(&self.pages, gains);
    }

    fn count_on(&self, pages: &[Page], gains: &mut [u64]) {
        let Some((early, late)) = halves(pages) else {
            return dispatch!(crate::simd::level(), simd => count(simd, self, pages, gains));
        };
        let mut more = gains.to_vec();
        rayon::join(|| self.count_on(early, gains), || self.count_on(late, &mut more));
        gains.iter_mut().zip(more).for_each(|(gain, more)| *gain += more);
    }

    /// Closes the tuples that a level makes with the row in view.
    pub fn close(&mut self, level: Level) {
        close(&mut self.words[usize::from(level)..], 0, &self.pages, &self.places);
    }
}

/// The places on all these pages.
fn reading(pages: &[Page]) -> usize {
    pages.last().map_or(0, |last| last.before + last.places - pages[0].before)
}

/// Two parts with about equally much to read, if that is worth two threads.
fn halves(pages: &[Page]) -> Option<(&[Page], &[Page])> {
    let total = reading(pages);
    (pages.len() > 1 && total > PARALLEL_WORDS).then(|| {
        pages.split_at(
            pages.partition_point(|page| page.before < pages[0].before + total / 2).min(pages.len() - 1),
        )
    })
}

#[simd]
fn count<S: Simd>(_: S, open: &OpenTuples, pages: &[Page], gains: &mut [u64]) {
    #[inline(always)]
    fn sums<const LEVELS: usize>(open: &OpenTuples, pages: &[Page], first: usize, gains: &mut [u64]) {
        let mut sums = [0; LEVELS];
        for page in pages {
            let words = &open.words[page.start + first..];
            for &(place, held) in &open.places[..page.places] {
                let words = &words[place..place + LEVELS];
                (0..LEVELS).for_each(|level| sums[level] += u64::from((words[level] & held).count_ones()));
            }
        }
        gains[first..first + LEVELS].copy_from_slice(&sums);
    }
    // Constant sizes keep the sums in registers. The last eight may overlap those before.
    match gains.len() {
        1 => sums::<1>(open, pages, 0, gains),
        2 => sums::<2>(open, pages, 0, gains),
        3 => sums::<3>(open, pages, 0, gains),
        levels @ 4..8 => {
            (0..levels).step_by(4).for_each(|first| sums::<4>(open, pages, first.min(levels - 4), gains))
        }
        levels => {
            (0..levels).step_by(8).for_each(|first| sums::<8>(open, pages, first.min(levels - 8), gains))
        }
    }
}

/// `words` begins at the page that starts at `origin`.
fn close(words: &mut [u64], origin: usize, pages: &[Page], places: &[(usize, u64)]) {
    if let Some((early, late)) = halves(pages) {
        let (head, tail) = words.split_at_mut(late[0].start - origin);
        rayon::join(|| close(head, origin, early, places), || close(tail, late[0].start, late, places));
        return;
    }
    for page in pages {
        let words = &mut words[page.start - origin..];
        places[..page.places].iter().for_each(|&(place, held)| words[place] &= !held);
    }
}
