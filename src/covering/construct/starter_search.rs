//! Local search for a few rows whose images under a group cover every tuple. It covers orbits of tuples.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::gibbs;
use super::starter::Symmetry;
use crate::model::Level;

/// The preference for a symbol that leaves one orbit fewer missing.
const ODDS: u32 = 20;

pub(super) struct StarterSearch {
    pub symmetry: Symmetry,
    pub starters: Vec<Vec<Level>>,
    pub missing: usize,
    /// The fewest orbits that were ever missing.
    pub fewest: usize,
    /// How far each other cell of a tuple lies to the right of one cell, for every tuple through that cell.
    offsets: Vec<usize>,
    /// For each of those and each choice of symbols, with that one cell's changing fastest.
    orbits: Vec<u32>,
    counts: Vec<u32>,
    rng: Pcg64Mcg,
}

impl StarterSearch {
    pub fn new(symmetry: Symmetry, seed: u64) -> Self {
        let Symmetry { shape, starters, .. } = symmetry;
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let row = |_| (0..shape.factors).map(|_| rng.random_range(0..shape.levels as Level)).collect_vec();
        let starters = (0..starters).map(row).collect_vec();
        let offsets = (1..shape.factors).combinations(shape.strength - 1).collect_vec();
        let (orbits, mut counts) = label_orbits(symmetry, &offsets);
        let tuples = shape.least_rows() as usize;
        for (row, first) in starters.iter().cartesian_product(0..shape.factors) {
            let inside =
                offsets.iter().enumerate().filter(|(_, set)| first + set[set.len() - 1] < shape.factors);
            for (index, set) in inside {
                let symbols = set.iter().map(|offset| row[first + offset]).chain([row[first]]);
                counts[orbits[index * tuples + number(symbols, shape.levels)] as usize] += 1;
            }
        }
        let missing = counts.iter().filter(|&&count| count == 0).count();
        Self { symmetry, starters, missing, fewest: missing, offsets: offsets.concat(), orbits, counts, rng }
    }

    /// Draws one cell after another anew, the fewer orbits left missing the likelier. Returns the work done.
    pub fn run(&mut self, work: u64) -> u64 {
        let shape = self.symmetry.shape;
        let (tuples, sets) = (shape.least_rows() as usize, self.offsets.len() / (shape.strength - 1));
        let step_work = (30 + sets * (4 + shape.strength + shape.levels) / 2) as u64;
        let (mut starts, mut costs) = (vec![0; sets], vec![0; shape.levels]);
        let mut done = 0;
        while done < work && self.missing > 0 {
            done += step_work;
            let cell = self.rng.random_range(0..(self.starters.len() * shape.factors) as u32) as usize;
            let (row, column) = (&mut self.starters[cell / shape.factors], cell % shape.factors);
            let at = |&offset: &usize| {
                row[if column + offset < row.len() { column + offset } else { column + offset - row.len() }]
            };
            for (index, set) in self.offsets.chunks_exact(shape.strength - 1).enumerate() {
                starts[index] = index * tuples + shape.levels * number(set.iter().map(at), shape.levels);
                let count = &mut self.counts[self.orbits[starts[index] + usize::from(row[column])] as usize];
                *count -= 1;
                self.missing += usize::from(*count == 0);
            }
            costs.fill(0);
            for &start in &starts {
                for (cost, &orbit) in costs.iter_mut().zip(&self.orbits[start..]) {
                    *cost -= i16::from(self.counts[orbit as usize] == 0);
                }
            }
            row[column] = gibbs::choose(&costs, ODDS, &mut self.rng) as Level;
            for &start in &starts {
                let count = &mut self.counts[self.orbits[start + usize::from(row[column])] as usize];
                self.missing -= usize::from(*count == 0);
                *count += 1;
            }
            self.fewest = self.fewest.min(self.missing);
        }
        done
    }
}

#[inline(always)]
fn number(symbols: impl Iterator<Item = Level>, base: usize) -> usize {
    symbols.fold(0, |number, symbol| number * base + usize::from(symbol))
}

/// The orbit of each entry, and for each orbit 1 if the extra rows cover it and otherwise 0.
fn label_orbits(symmetry: Symmetry, offsets: &[Vec<usize>]) -> (Vec<u32>, Vec<u32>) {
    let shape = symmetry.shape;
    let choices =
        (0..shape.strength).map(|_| 0..shape.levels as Level).multi_cartesian_product().collect_vec();
    let (mut orbits, mut counts) = (vec![u32::MAX; offsets.len() * choices.len()], Vec::new());
    for (index, set) in offsets.iter().enumerate() {
        // The same cells, as seen from each of them.
        let columns = set.iter().copied().chain([0]).collect_vec();
        let view = |&origin: &usize| {
            let distance = |at: &usize| (columns[*at] + shape.factors - origin - 1) % shape.factors + 1;
            let order = (0..shape.strength).sorted_by_key(distance).collect_vec();
            let set = order[..shape.strength - 1].iter().map(distance).collect_vec();
            (offsets.binary_search(&set).expect("all sets are listed"), order)
        };
        let views = columns.iter().map(view).collect_vec();
        for (choice, symbols) in choices.iter().enumerate() {
            if orbits[index * choices.len() + choice] == u32::MAX {
                for ((index, order), turn) in views.iter().cartesian_product(0..symmetry.cycle) {
                    let turned = order.iter().map(|&at| symmetry.turn(symbols[at], turn));
                    orbits[index * choices.len() + number(turned, shape.levels)] = counts.len() as u32;
                }
                counts.push(symmetry.is_in_extra_rows(symbols).into());
            }
        }
    }
    (orbits, counts)
}
