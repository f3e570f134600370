//! What the rows that ran say about a tuple, and the smallest tuples that no passing row clears.
//!
//! A row with a negative level may end before its other levels matter, so its pass clears only the tuples
//! through that level, its *anchor*.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use crate::bits::{self, BitMatrix, Bits, Block};
use crate::model::{Cell, Level, Model, Rows};

/// Cells in order.
pub(super) type Combination = Vec<Cell>;

pub(super) struct Evidence<'a> {
    pub model: &'a Model,
    /// The distinct rows that always failed.
    pub failing: Vec<&'a [Level]>,
    pub passing: Vec<&'a [Level]>,
    /// The first index of each row that both passed and failed. It counts as neither.
    pub flaky: Vec<usize>,
    /// Failing rows that state nothing but what a passing row states.
    pub unexplained: Vec<usize>,
    pub negative: Vec<Cell>,
    /// For each cell, the rows that hold it.
    passes: BitMatrix,
    failures: BitMatrix,
    /// The passing rows with no negative level.
    plain: Vec<Block>,
}

impl<'a> Evidence<'a> {
    /// `failed` is `None` for a row that counts for nothing.
    pub fn new(model: &'a Model, rows: &'a Rows, failed: &[Option<bool>]) -> Self {
        let mut tallies: FxHashMap<&[Level], (usize, [usize; 2])> = FxHashMap::default();
        for (index, (row, failed)) in rows.iter().zip(failed).enumerate() {
            if let Some(failed) = *failed {
                tallies.entry(row).or_insert((index, [0, 0])).1[usize::from(failed)] += 1;
            }
        }
        let tallies = tallies.into_values().sorted().collect_vec();
        let passing = tallies.iter().filter(|t| t.1[1] == 0).map(|t| &rows[t.0]).collect_vec();
        let negative = model.parts().iter().filter_map(Model::anchor).collect_vec();
        let mut evidence = Self {
            model,
            failing: Vec::new(),
            flaky: tallies.iter().filter(|t| !t.1.contains(&0)).map(|t| t.0).collect(),
            unexplained: Vec::new(),
            passes: holders(model, &passing),
            failures: holders(model, &[]),
            plain: bits::empty(passing.len().max(1)),
            passing,
            negative,
        };
        for index in 0..evidence.passing.len() {
            if evidence.anchor(&evidence.cells_of(evidence.passing[index])).is_none() {
                evidence.plain.set(index);
            }
        }
        for &(index, _) in tallies.iter().filter(|t| t.1[0] == 0) {
            if evidence.is_cleared(&evidence.cells_of(&rows[index])) {
                evidence.unexplained.push(index);
            } else {
                evidence.failing.push(&rows[index]);
            }
        }
        evidence.failures = holders(model, &evidence.failing);
        evidence
    }

    pub fn cells_of(&self, row: &[Level]) -> Combination {
        self.model.cells().in_row(row).sorted_unstable().collect()
    }

    pub fn holds(&self, row: &[Level], cells: &[Cell]) -> bool {
        cells.iter().map(|&cell| self.model.cells().split(cell)).all(|(factor, level)| row[factor] == level)
    }

    pub fn anchor(&self, cells: &[Cell]) -> Option<Cell> {
        cells.iter().copied().find(|cell| self.negative.contains(cell))
    }

    /// The failing rows that hold these cells.
    pub fn failures(&self, cells: &[Cell]) -> Vec<usize> {
        let Some((first, others)) = cells.split_first() else { return (0..self.failing.len()).collect() };
        let mut rows = self.failures[first.index()].to_vec();
        others.iter().for_each(|cell| rows.intersect(&self.failures[cell.index()]));
        rows.ones().collect()
    }

    fn clearing(&self, cells: &[Cell]) -> Vec<Block> {
        let mut rows = self.anchor(cells).map_or(&self.plain[..], |cell| &self.passes[cell.index()]).to_vec();
        cells.iter().for_each(|cell| rows.intersect(&self.passes[cell.index()]));
        rows
    }

    pub fn is_cleared(&self, cells: &[Cell]) -> bool {
        self.clearing(cells).any()
    }

    fn can_spare(&self, cells: &[Cell], spared: Cell) -> bool {
        !self.negative.contains(&spared)
            && !self.is_cleared(&cells.iter().copied().filter(|&cell| cell != spared).collect_vec())
    }

    /// Drops cells in a random order, for as long as no passing row holds the rest.
    pub fn shrunk(&self, cells: &[Cell], rng: &mut Pcg64Mcg) -> Combination {
        let (mut kept, mut order) = (cells.to_vec(), cells.to_vec());
        order.shuffle(rng);
        for cell in order {
            if self.can_spare(&kept, cell) {
                kept.retain(|&other| other != cell);
            }
        }
        kept
    }

    /// The parts of `cells`, of up to `size`, that are not cleared though all their own parts are. It stops
    /// early when `work` runs out.
    pub fn smallest_within(&self, cells: &[Cell], size: usize, work: &mut usize) -> Vec<Combination> {
        let (anchor, mut found) = (self.anchor(cells), Vec::new());
        let others = cells.iter().copied().filter(|&cell| Some(cell) != anchor).collect_vec();
        for mut stem in [Vec::new()].into_iter().chain(anchor.map(|cell| vec![cell])) {
            match self.clearing(&stem) {
                open if open.any() => self.extend(&mut stem, &open, others.clone(), size, work, &mut found),
                _ => found.push(stem),
            }
        }
        found
    }

    /// A suspect must differ from every passing row, so it branches on the differences from one of `open`.
    fn extend(
        &self,
        stem: &mut Combination,
        open: &[Block],
        mut rest: Vec<Cell>,
        size: usize,
        work: &mut usize,
        found: &mut Vec<Combination>,
    ) {
        let Some(row) = open.ones().last().filter(|_| stem.len() < size) else { return };
        let differing = rest.extract_if(.., |cell| !self.passes[cell.index()].has(row)).collect_vec();
        for cell in differing {
            if *work == 0 {
                return;
            }
            *work -= 1;
            let holders = &self.passes[cell.index()];
            stem.push(cell);
            if open.iter().zip(holders).all(|(&a, &b)| (a & b).is_empty()) {
                *work = work.saturating_sub(50);
                if !stem.iter().any(|&cell| self.can_spare(stem, cell)) {
                    found.push(stem.iter().copied().sorted_unstable().collect());
                }
            } else if stem.len() < size {
                let open = open.iter().zip(holders).map(|(&a, &b)| a & b).collect_vec();
                self.extend(stem, &open, rest.clone(), size, work, found);
            }
            stem.pop();
            rest.push(cell);
        }
    }

    /// What a failing row shares with as many others as it can, the most alike first, and stay uncleared.
    pub fn shared_with(&self, row: usize) -> Combination {
        let mut shared = self.cells_of(self.failing[row]);
        let distance =
            |other: &&&[Level]| other.iter().zip(self.failing[row]).filter(|(a, b)| a != b).count();
        for other in self.failing.iter().sorted_by_cached_key(distance) {
            let fewer = shared.iter().copied().filter(|&cell| self.holds(other, &[cell])).collect_vec();
            if !self.is_cleared(&fewer) {
                shared = fewer;
            }
        }
        shared
    }
}

fn holders(model: &Model, rows: &[&[Level]]) -> BitMatrix {
    let mut holders = BitMatrix::new(model.cells().count(), rows.len().max(1));
    for (index, row) in rows.iter().enumerate() {
        model.cells().in_row(row).for_each(|cell| holders[cell.index()].set(index));
    }
    holders
}
