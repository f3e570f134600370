//! The one notion of which tuples are required, shared by bound, build, shrink and coverage.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::bits::{Bits, Block};
use crate::error::{Result, ensure};
use crate::model::{Cell, Model};

/// Counting more tuples than this takes hours.
const MAX_TUPLES: f64 = 1e13;
/// Tuples are walked by recursion, one call for each factor.
const MAX_STRENGTH: usize = 1000;

/// Factors that need a higher strength among themselves.
#[derive(Clone, Debug)]
pub struct Group {
    pub factors: Vec<usize>,
    pub strength: usize,
}

/// Every feasible tuple of one size over some cells.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub strength: usize,
    /// In the order of their cells, so the largest come first.
    pub factors: Vec<usize>,
    /// The required levels of those factors.
    pub cells: Vec<Block>,
    /// The cells of earlier layers of the same strength, which own the tuples that they share.
    shadows: Vec<Vec<Block>>,
}

impl Layer {
    pub fn new(model: &Model, factors: impl IntoIterator<Item = usize>, strength: usize) -> Self {
        let factors = factors.into_iter().sorted_by_key(|&factor| model.cells().at(factor, 0)).collect_vec();
        let cells = model.cells().set_of(factors.iter().flat_map(|&factor| model.required(factor)));
        Self { strength, factors, cells, shadows: Vec::new() }
    }

    /// In one block, the cells from `from` on that make a tuple of this layer with `stem`.
    #[inline(always)]
    pub fn ends(&self, stem: &[Cell], from: usize, block: usize) -> Block {
        let mut ends = self.cells[block] & Block::starting_at(from.saturating_sub(block * Block::BITS));
        for shadow in &self.shadows {
            if stem.iter().all(|cell| shadow.has(cell.index())) {
                ends &= !shadow[block];
            }
        }
        ends
    }

    /// How many tuples of `size` cells there would be if possible levels never excluded each other.
    pub fn combinations(&self, model: &Model, size: usize) -> f64 {
        let mut counts = vec![0.0; size + 1];
        counts[0] = 1.0;
        for &factor in &self.factors {
            let levels = model.required(factor).count() as f64;
            (0..size).rev().for_each(|shorter| counts[shorter + 1] += counts[shorter] * levels);
        }
        counts[size]
    }
}

#[derive(Clone, Debug)]
pub struct Requirement {
    /// The strongest first.
    pub(crate) layers: Vec<Layer>,
    /// How many of them make the tuples that users are told of.
    reported: usize,
}

impl Requirement {
    pub fn new(model: &Model, strength: usize, groups: &[Group]) -> Result<Self> {
        let count = model.factor_count();
        check_strength(strength, count, "the model")?;
        for (index, Group { factors, strength }) in groups.iter().enumerate() {
            let distinct = factors.iter().all(|&factor| factor < count) && factors.iter().all_unique();
            ensure!(distinct, "groups[{index}] must list distinct factors of the model, not {factors:?}.");
            check_strength(*strength, factors.len(), &format!("groups[{index}]"))?;
        }
        let higher = groups.iter().filter(|group| group.strength > strength);
        let scopes = higher
            .map(|group| (group.factors.clone(), group.strength))
            .chain([((0..count).collect(), strength)]);
        let layer = |(mut factors, mut strength): (Vec<usize>, usize)| {
            // Every tuple of a negative part holds its anchor, so the layer is of the other cells.
            if let Some(anchor) = model.anchor().map(|cell| model.cells().factor(cell)) {
                let at = factors.iter().position(|&factor| factor == anchor)?;
                if strength == 1 {
                    factors = vec![anchor];
                } else {
                    factors.remove(at);
                    strength -= 1;
                }
            }
            Some(Layer::new(model, factors, strength))
        };
        Ok(Self::of(scopes.filter_map(layer)))
    }

    /// A level whose partners are all absent is in no tuple, but a design still has to test it.
    pub fn of_design(model: &Model, strength: usize, groups: &[Group]) -> Result<Self> {
        let mut this = Self::new(model, strength, groups)?;
        if model.has_absent_levels() && strength > 1 {
            let anchor = model.anchor().map(|cell| model.cells().factor(cell));
            let factors =
                (0..model.factor_count()).filter(|&factor| anchor.is_none_or(|anchor| anchor == factor));
            this.layers.push(Layer::new(model, factors, 1));
        }
        Ok(this)
    }

    pub(crate) fn reported(&self) -> Self {
        Self { layers: self.layers[..self.reported].to_vec(), ..*self }
    }

    pub(crate) fn unreported(&self) -> Option<Self> {
        (self.reported < self.layers.len()).then(|| Self::of(self.layers[self.reported..].iter().cloned()))
    }

    fn of(layers: impl Iterator<Item = Layer>) -> Self {
        let mut layers = layers.sorted_by_key(|layer| Reverse(layer.strength)).collect_vec();
        for index in 1..layers.len() {
            let (earlier, later) = layers.split_at_mut(index);
            let Layer { strength, cells, shadows, .. } = &mut later[0];
            let overlaps =
                |other: &&Layer| other.cells.iter().zip(&*cells).any(|(&a, &b)| !(a & b).is_empty());
            let rivals = earlier.iter().filter(|other| other.strength == *strength).filter(overlaps);
            *shadows = rivals.map(|other| other.cells.clone()).collect();
        }
        Self { reported: layers.len(), layers }
    }

    /// Only the tuples among the first `count` factors of each layer.
    pub(crate) fn among_largest(&self, model: &Model, count: usize) -> Self {
        Self::of(self.layers.iter().map(|layer| {
            Layer::new(model, layer.factors.iter().copied().take(count.max(layer.strength)), layer.strength)
        }))
    }

    /// What the requirement asks of these factors alone. It may have no layer.
    pub(crate) fn among(&self, model: &Model, factors: &[usize]) -> Self {
        self.mapped(model, |factor| factors.contains(&factor).then_some(factor))
    }

    /// The requirement of a model in which one factor stands for these.
    pub(crate) fn merging(&self, model: &Model, factors: &[usize], merged: usize) -> Self {
        let this = self.mapped(model, |factor| Some(if factors.contains(&factor) { merged } else { factor }));
        if !model.has_absent_levels() {
            return this;
        }
        // A tuple with several of them becomes a shorter one, which no longer one holds if the rest are absent.
        Self::of(this.layers.iter().flat_map(|layer| {
            (1..=layer.strength).map(|strength| Layer::new(model, layer.factors.iter().copied(), strength))
        }))
    }

    /// The requirement of a model in which each factor has the stand-in that `map` gives, or none.
    pub(crate) fn mapped(&self, model: &Model, map: impl Fn(usize) -> Option<usize>) -> Self {
        Self::of(self.layers.iter().filter_map(|layer| {
            let factors = layer.factors.iter().filter_map(|&factor| map(factor)).unique().collect_vec();
            let strength = layer.strength.min(factors.len());
            (strength > 0).then(|| Layer::new(model, factors, strength))
        }))
    }

    /// The whole requirement, and then its parts among fewer and fewer of the largest factors.
    pub(crate) fn ever_smaller(&self, model: &Model) -> impl Iterator<Item = Self> {
        let counts =
            std::iter::successors(Some(model.factor_count()), |&count| (count > 1).then_some(count * 7 / 8));
        counts.map(|count| self.among_largest(model, count))
    }

    pub(crate) fn highest_strength(&self) -> usize {
        self.layers[0].strength
    }

    /// An upper bound on the required tuples, exact without constraints and groups.
    pub(crate) fn combinations(&self, model: &Model) -> f64 {
        self.layers.iter().map(|layer| layer.combinations(model, layer.strength)).sum()
    }

    /// Refuses a requirement whose tuples cannot be counted in reasonable time.
    pub(crate) fn check_countable(&self, model: &Model) -> Result<()> {
        let (tuples, strength) = (self.combinations(model), self.highest_strength());
        ensure!(
            tuples <= MAX_TUPLES,
            "Strength {strength} is too large a job here: about {tuples:.1e} tuples, and the limit is \
             {MAX_TUPLES:.0e}. Use a lower strength or fewer factors."
        );
        Ok(())
    }
}

fn check_strength(strength: usize, factors: usize, owner: &str) -> Result<()> {
    ensure!(
        strength <= factors,
        "strength={strength} needs at least {strength} factors, but {owner} has {factors}. \
         Use strength={factors} for every combination."
    );
    ensure!(
        (1..=MAX_STRENGTH).contains(&strength),
        "The strength of {owner} must be 1 to {MAX_STRENGTH}, not {strength}."
    );
    Ok(())
}
