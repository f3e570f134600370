//! The tuples that are in a failing row and that no passing row clears, the likeliest cause first.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::posterior;
use crate::bits::{Bits, Block};
use crate::budget::Monitor;
use crate::coverage::{self, Layer, Requirement, Stem, Tuple, Visitor, Walk};
use crate::error::{Result, ensure};
use crate::memory;
use crate::model::{Cell, Level, Model, Rows};

/// About 2 GB of them.
const MAX_SUSPECTS: usize = 10_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Suspect {
    cells: Tuple,
    /// That it is a cause, given that every failing row has one.
    pub probability: f64,
    /// The failing rows that hold it, as an index into `Ranking::failures`.
    pub failure: usize,
}

impl Suspect {
    pub fn levels(&self, model: &Model) -> impl Iterator<Item = (usize, Level)> {
        self.cells.iter().map(|&cell| model.cells().split(cell)).sorted_unstable()
    }
}

#[derive(Clone, Debug)]
pub struct Ranking {
    /// The likeliest first, and of equally likely ones the smallest.
    pub suspects: Vec<Suspect>,
    /// Each set of failing rows that some suspect is in.
    pub failures: Vec<Vec<u32>>,
    /// They break a constraint, and count for nothing.
    pub invalid_rows: Vec<usize>,
}

pub fn suspects(
    model: &Model,
    rows: &Rows,
    failed: &[bool],
    max_strength: usize,
    monitor: &Monitor,
) -> Result<Ranking> {
    ensure!(failed.len() == rows.len(), "There are {} outcomes for {} rows.", failed.len(), rows.len());
    let max_strength = max_strength.min(model.factor_count());
    let (rows, invalid_rows) =
        coverage::blank_invalid(model, &Requirement::new(model, max_strength, &[])?, rows, monitor)?;
    coverage::check_walkable(model, &rows)?;
    let most = memory::affordable(MAX_SUSPECTS, 200);
    let negative = model.parts().iter().filter_map(Model::anchor).collect_vec();
    let holds = |row: &[Level], cell| row[model.cells().factor(cell)] == model.cells().split(cell).1;
    let anchors = rows.iter().map(|row| negative.iter().copied().find(|&cell| holds(row, cell))).collect();
    let mut finder = Finder {
        failed,
        most,
        anchors,
        failing: Vec::new(),
        suspects: Vec::new(),
        failures: FxHashMap::default(),
    };
    let (walk, mut priors) = (Walk::new(model, &rows, monitor), vec![1.0]);
    for size in 1..=max_strength {
        let layer = Layer::new(model, 0..model.factor_count(), size);
        walk.run(&layer, &mut finder);
        ensure!(
            !finder.is_done(),
            "Over {most} tuples are suspects, since too few rows passed. Use a lower max_strength."
        );
        // Half a cause of one level is expected, a quarter of two levels, and so on.
        priors.push((0.5f64.powi(size as i32) / layer.combinations(model, size)).min(priors[size - 1] / 2.0));
    }
    let Finder { mut suspects, failures, .. } = finder;
    let failures = failures
        .into_iter()
        .sorted_unstable_by_key(|failure| failure.1)
        .map(|failure| failure.0)
        .collect_vec();
    let mut chances = vec![0.0; failures.len()];
    for suspect in &suspects {
        let chance = &mut chances[suspect.failure];
        *chance += (1.0 - *chance) * priors[suspect.cells.len()];
    }
    let lifts = posterior::lifts(&failures, &chances, monitor);
    suspects
        .iter_mut()
        .for_each(|s| s.probability = rounded(priors[s.cells.len()] * lifts[s.failure]).min(1.0));
    suspects.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    monitor.check().and(Ok(Ranking { suspects, failures, invalid_rows }))
}

/// To about nine digits, so that sums taken in another order still tie.
fn rounded(number: f64) -> f64 {
    f64::from_bits((number.to_bits() + (1 << 21)) >> 22 << 22)
}

struct Finder<'a> {
    failed: &'a [bool],
    most: usize,
    /// Each row's negative level. Its pass clears only the tuples through that, since it may end the test early.
    anchors: Vec<Option<Cell>>,
    /// The failing rows of the present stem.
    failing: Vec<u32>,
    suspects: Vec<Suspect>,
    failures: FxHashMap<Vec<u32>, usize>,
}

impl Visitor for Finder<'_> {
    #[inline(always)]
    fn visit(&mut self, stem: Stem) {
        self.failing.clear();
        self.failing.extend(stem.rows.iter().filter(|&&row| self.failed[row as usize]));
        for (block, &ends) in stem.ends.iter().enumerate() {
            let held = |row: u32| stem.by_row.block(row as usize, block);
            let mut open = ends & self.failing.iter().fold(Block::EMPTY, |cells, &row| cells | held(row));
            for &row in stem.rows.iter().filter(|&&row| !self.failed[row as usize]) {
                if open.is_empty() {
                    break;
                }
                match self.anchors[row as usize].filter(|anchor| !stem.cells.contains(anchor)) {
                    None => open &= !held(row),
                    Some(anchor) if anchor.index() / Block::BITS == block => {
                        std::slice::from_mut(&mut open).unset(anchor.index() % Block::BITS)
                    }
                    Some(_) => {}
                }
            }
            for end in open.ones().map(|bit| block * Block::BITS + bit) {
                let rows =
                    self.failing.iter().copied().filter(|&row| stem.by_row[row as usize].has(end)).collect();
                let next = self.failures.len();
                let cells = stem.cells.iter().copied().chain([Cell::new(end)]).collect();
                self.suspects.push(Suspect {
                    cells,
                    probability: 0.0,
                    failure: *self.failures.entry(rows).or_insert(next),
                });
            }
        }
    }

    fn is_done(&self) -> bool {
        self.suspects.len() > self.most
    }
}
