//! First complete designs: a greedy one, and those that start from a construction.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::construct::{Pattern, Shape};
use super::draft::{Draft, Sketch};
use super::job::Job;
use super::{greedy, size};
use crate::coverage::Layer;
use crate::model::{BLANK, Level, Oracle, Rows};

/// Adds what the rows lack, and also returns the work done.
pub(crate) fn complete(job: Job, sketch: Sketch) -> (Sketch, u64) {
    let mut draft = Draft::new(job.model, sketch, job.monitor);
    let work = greedy::complete(&mut draft, job.requirement, job.monitor);
    (draft.into_sketch(), work)
}

/// Every row must state its hard cells. New rows take those of an earlier one wherever they can.
pub(crate) fn complete_in_plots(job: Job, sketch: Sketch, hard: &[usize]) -> Sketch {
    let mut draft = Draft::new(job.model, sketch, job.monitor);
    draft.keep_in_plots(hard);
    greedy::complete(&mut draft, job.requirement, job.monitor);
    draft.into_sketch()
}

/// The largest factors of the layer that sets the size, where constructions are laid.
pub(super) struct Site<'a> {
    job: Job<'a>,
    /// The included rows.
    base: &'a Sketch,
    layer: &'a Layer,
    /// For each factor of the layer, the largest first, its possible levels.
    columns: Vec<(usize, Vec<Level>)>,
}

impl<'a> Site<'a> {
    pub fn new(job: Job<'a>, base: &'a Sketch) -> Self {
        let rows = |layer: &&Layer| size::expected_rows(job.model, layer) as u64;
        let layer = job.requirement.layers.iter().max_by_key(rows).expect("there is a layer");
        let levels =
            |factor| job.model.required(factor).map(|cell| job.model.cells().split(cell).1).collect_vec();
        let columns = layer.factors.iter().map(|&factor| (factor, levels(factor)));
        let columns = columns.sorted_by_key(|(_, levels)| !levels.len()).collect();
        Self { job, base, layer, columns }
    }

    /// Constraints make it matter which symbol becomes which level.
    pub fn shuffle_levels(&mut self, rng: &mut Pcg64Mcg) {
        self.columns.iter_mut().for_each(|(_, levels)| levels.shuffle(rng));
    }

    pub fn expected_rows(&self) -> usize {
        size::expected_rows(self.job.model, self.layer) as usize + self.base.len()
    }

    /// Whether constructions may beat a design of this size. They cannot where constraints set the size.
    pub fn suits(&self, rows: usize) -> bool {
        !self.job.model.has_constraints() || rows <= self.expected_rows() * 3 / 2
    }

    /// Those with over two thirds of the levels of the t-th largest. The others usually fit in.
    pub fn large_factors(&self) -> usize {
        let pivot = self.columns[self.layer.strength - 1].1.len();
        self.columns.iter().take_while(|(_, levels)| 3 * levels.len() > 2 * pivot).count()
    }

    /// Equal levels that stand in for the large factors: as many as the largest has, or as the t-th largest.
    pub fn shapes(&self) -> impl Iterator<Item = Shape> + use<> {
        let (strength, pivot) = (self.layer.strength, self.columns[self.layer.strength - 1].1.len());
        let factors = self.large_factors();
        let levels = [self.columns[0].1.len(), pivot].into_iter().dedup();
        levels
            .map(move |levels| Shape { strength, factors, levels })
            .filter(move |_| pivot > 1 && strength > 1 && factors > strength)
    }

    /// Every combination of the t largest factors, and their sum for one more. No design has fewer rows.
    pub fn zero_sum(&self) -> Option<Pattern> {
        let (strength, width) = (self.layer.strength, self.columns.len().min(self.layer.strength + 1));
        let modulus = self.columns[strength - 1].1.len();
        let is_enough = self.large_factors() <= width;
        let row = |mut row: Vec<Level>| {
            row.push((row.iter().map(|&level| usize::from(level)).sum::<usize>() % modulus) as Level);
            row.truncate(width);
            row
        };
        let product = self.columns[..strength]
            .iter()
            .map(|(_, levels)| 0..levels.len() as Level)
            .multi_cartesian_product();
        let is_free = || !self.job.model.has_constraints() || self.columns.len() == strength + 1;
        (is_enough && self.base.len() == 0 && is_free())
            .then(|| Pattern { rows: Rows::from_rows(width, product.map(row)), is_complete: true })
    }

    /// Whether the pattern needs no completion, if it has this many levels.
    pub fn is_served_by(&self, pattern: &Pattern, levels: usize) -> bool {
        pattern.is_complete
            && pattern.rows.width() == self.columns.len()
            && self.job.requirement.layers.len() == 1
            && !self.job.model.has_constraints()
            && self.columns[0].1.len() <= levels
    }

    /// The included rows and then the pattern's, less the cells that the model lacks or its constraints refuse.
    pub fn lay(&self, pattern: &Pattern) -> Sketch {
        let Job { model, monitor, .. } = self.job;
        let (mut sketch, mut oracle) = (self.base.clone(), Oracle::new(model, monitor));
        let (mut stated, mut full) = (model.witness().to_vec(), model.witness().to_vec());
        for symbols in pattern.rows.iter().take_while(|_| !monitor.is_cancelled()) {
            stated.fill(BLANK);
            for (&symbol, &(factor, ref levels)) in symbols.iter().zip(&self.columns) {
                if let Some(&level) = levels.get(usize::from(symbol))
                    && oracle.try_fit(&mut full, &[model.cells().at(factor, level)], &stated)
                {
                    stated[factor] = level;
                }
            }
            sketch.stated.push(&stated);
            sketch.full.push(&full);
        }
        sketch
    }
}
