//! The fewest rows of a table that hold all that it covers: a shortest cover of its tuples by its rows.
//!
//! Where that matrix would be too large, the rarest tuples are covered first, since they have few holders and
//! their rows bring most of the common ones along.

use std::time::Instant;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::census::{Part, Sink, census};
use super::{Scope, coverage};
use crate::bits::{Bits, Block};
use crate::budget::{Monitor, Search};
use crate::coverage::Stem;
use crate::error::Result;
use crate::memory;
use crate::model::Rows;
use crate::set_cover::{self, Lists, Matrix, Method, Request};

/// The most ones in the matrix of a round.
const MAX_ONES: u64 = 20_000_000;

/// Rising indices of rows, and a number of rows that no such subset is under.
pub fn smallest_subset(
    scope: Scope,
    rows: &Rows,
    search: &Search,
    monitor: &Monitor,
) -> Result<(Vec<usize>, usize)> {
    within_ones(MAX_ONES, scope, rows, search, monitor)
}

pub(super) fn within_ones(
    ones: u64,
    scope: Scope,
    rows: &Rows,
    search: &Search,
    monitor: &Monitor,
) -> Result<(Vec<usize>, usize)> {
    let listed = (super::sets::set_count(scope) * rows.len() as f64).min(2.0 * ones as f64);
    memory::check("The table", 16.0 * listed + (2 * rows.flat().len() + 48 * rows.len()) as f64)?;
    let mut seen = FxHashSet::default();
    let distinct = (0..rows.len()).filter(|&row| seen.insert(&rows[row])).collect_vec();
    let job = Job { ones, scope, rows, search, started: Instant::now(), monitor };
    let (chosen, bound, is_whole) = job.choose(&distinct)?;
    // Later rounds may have made earlier rows needless.
    Ok((if is_whole { chosen } else { job.choose(&chosen)?.0 }, bound))
}

struct Job<'a> {
    ones: u64,
    scope: Scope<'a>,
    rows: &'a Rows,
    search: &'a Search,
    started: Instant,
    monitor: &'a Monitor,
}

impl Job<'_> {
    /// Some of the candidates, a lower bound, and whether one matrix held the whole problem.
    fn choose(&self, candidates: &[usize]) -> Result<(Vec<usize>, usize, bool)> {
        let (mut chosen, mut bound) = (Vec::new(), 0);
        loop {
            let table = self.rows.select(chosen.iter().chain(candidates).copied());
            let open: u64 = coverage(self.scope, &table, self.monitor)?.gains[chosen.len()..].iter().sum();
            if open == 0 {
                chosen.sort_unstable();
                return Ok((chosen, bound, false));
            }
            let most = self.most_holders(open, candidates.len());
            let sinks = census(self.scope, &table, self.monitor, || Holders::new(chosen.len(), most))?;
            let rare: u64 = sinks.iter().map(|sink| sink.rare).sum();
            // Without rare tuples to go by, each tuple is left to its first holders.
            let is_cut = rare == 0 || rare < open / 1000;
            let lists =
                sinks.into_iter().flat_map(|sink| sink.lists).filter(|list| is_cut || list.len() <= most);
            let is_whole = chosen.is_empty() && rare == open;
            let cover = self.cover(lists.sorted_unstable().dedup(), candidates.len(), is_whole)?;
            if chosen.is_empty() && !is_cut {
                bound = cover.lower_bound.round() as usize;
            }
            chosen.extend(cover.columns.iter().map(|&column| candidates[column as usize]));
            if is_whole {
                return Ok((chosen, bound, true));
            }
        }
    }

    /// How many holders a tuple may list. A row holds at most one tuple of each set of factors.
    fn most_holders(&self, open: u64, candidates: usize) -> usize {
        let fits = super::sets::set_count(self.scope) * candidates as f64 <= self.ones as f64;
        if fits { candidates } else { (self.ones / open).max(1) as usize }
    }

    fn cover(
        &self,
        holders: impl Iterator<Item = Vec<u32>>,
        candidates: usize,
        is_whole: bool,
    ) -> Result<set_cover::Solution> {
        let mut lists = Lists::default();
        holders.for_each(|list| lists.push(list));
        let share = if is_whole { 1.0 } else { 0.25 };
        let left = |limit: f64| (limit - self.started.elapsed().as_secs_f64()).max(0.0) * share;
        let search = Search {
            effort: self.search.bounded_effort().map(|effort| effort * share),
            time_limit: self.search.time_limit.map(left),
            ..*self.search
        };
        let request = Request { keep: Vec::new(), method: Method::Auto, spare_rows: 0 };
        set_cover::shortest_cover(
            &Matrix::new(lists, vec![1.0; candidates])?,
            &request,
            &search,
            self.monitor,
        )
    }
}

/// Lists the holders of each tuple that the chosen rows lack, and stops at one more than `most`.
struct Holders {
    /// This many chosen rows lead the table.
    chosen: usize,
    most: usize,
    lists: FxHashSet<Vec<u32>>,
    /// The tuples whose lists are complete.
    rare: u64,
    by_end: Vec<Vec<u32>>,
}

impl Holders {
    fn new(chosen: usize, most: usize) -> Self {
        Self { chosen, most, lists: FxHashSet::default(), rare: 0, by_end: vec![Vec::new(); Block::BITS] }
    }
}

impl Sink for Holders {
    #[inline(always)]
    fn take(&mut self, part: &Part, mut stem: Stem) {
        let (chosen, others) =
            stem.rows.split_at(stem.rows.partition_point(|&row| part.row(row as usize) < self.chosen));
        stem.rows = chosen;
        stem.cover(|_, _, _| {});
        for (block, &ends) in stem.ends.iter().enumerate() {
            let mut wanted = [ends];
            for &row in others {
                if !wanted.any() {
                    break;
                }
                (wanted[0] & stem.by_row.block(row as usize, block)).each_one(|bit| {
                    self.by_end[bit].push((part.row(row as usize) - self.chosen) as u32);
                    if self.by_end[bit].len() > self.most {
                        wanted.unset(bit);
                    }
                });
            }
            for bit in ends.ones() {
                let list = &mut self.by_end[bit];
                self.rare += u64::from((1..=self.most).contains(&list.len()));
                if !list.is_empty() && !self.lists.contains(list) {
                    self.lists.insert(list.clone());
                }
                list.clear();
            }
        }
    }
}
