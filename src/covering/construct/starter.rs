//! Cyclic starters (Meagher and Stevens; Lobb, Colbourn and others): rows that are rotated through the
//! columns and through the symbols. A search for so few cells reaches sizes that one for all cannot.

use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::starter_search::StarterSearch;
use super::{Ingredient, Pattern, Shape};
use crate::algebra::binomial;
use crate::budget::Budget;
use crate::model::{Level, Rows};

/// A search has a table with an entry for each tuple through one column.
const MAX_TABLE: f64 = 1e6;
const HOPELESS_LOAD: f64 = 0.6;
const MAX_FIXED: usize = 5;
const MAX_STARTERS: usize = 8;
/// Symmetries that are tried at once.
const FIELD: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Symmetry {
    /// It may have more factors than are needed.
    pub shape: Shape,
    /// The symbols turn in cycles of this length, but for the last `fixed`, which get a design of their own.
    pub cycle: usize,
    pub fixed: usize,
    pub starters: usize,
    /// Whether each turning symbol also gets a constant row.
    pub has_constants: bool,
}

impl Symmetry {
    fn turning(self) -> usize {
        self.shape.levels - self.fixed
    }

    pub fn turn(self, symbol: Level, turn: usize) -> Level {
        let at = usize::from(symbol);
        if at < self.turning() { (at - at % self.cycle + (at + turn) % self.cycle) as Level } else { symbol }
    }

    pub fn is_in_extra_rows(self, symbols: &[Level]) -> bool {
        symbols.iter().all(|&symbol| usize::from(symbol) >= self.turning())
            || (self.has_constants && symbols.iter().all_equal())
    }

    /// Without the rows of the fixed symbols.
    fn size(self) -> usize {
        self.starters * self.shape.factors * self.cycle + usize::from(self.has_constants) * self.turning()
    }

    /// The orbits that random starters would miss, against the bits of freedom in choosing them.
    fn load(self) -> f64 {
        let Shape { strength, factors, levels } = self.shape;
        let extra = self.fixed.pow(strength as u32) + usize::from(self.has_constants) * self.turning();
        let (orbits, cells) =
            ((self.shape.least_rows() - extra as f64) / self.cycle as f64, self.starters * factors);
        let missed = (1.0 - self.cycle as f64 / self.shape.least_rows()).powi(cells as i32);
        let bits = (cells * levels.pow(4).ilog2() as usize) as f64 / 4.0;
        let load = binomial(factors, strength) / factors as f64 * orbits * missed / bits;
        // Small spaces are searched through quickly, and hold lucky solutions far beyond the usual load.
        if orbits >= cells as f64 {
            f64::INFINITY
        } else if bits <= 40.0 {
            load / 4.0
        } else {
            load
        }
    }

    /// Every image of the starters, cut to the first factors.
    pub fn develop(self, starters: &[Vec<Level>], factors: usize) -> Rows {
        let period = self.shape.factors;
        let image = |(starter, shift, turn): (&Vec<Level>, usize, usize)| {
            (0..factors).map(|column| self.turn(starter[(column + shift) % period], turn)).collect_vec()
        };
        let constants =
            (0..self.turning() as Level).filter(|_| self.has_constants).map(|symbol| vec![symbol; factors]);
        Rows::from_rows(factors, iproduct!(starters, 0..period, 0..self.cycle).map(image).chain(constants))
    }
}

pub(super) fn pattern(
    shape: Shape,
    ceiling: usize,
    ingredient: Ingredient,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Option<Pattern> {
    let mut symmetries = plausible(shape, ceiling);
    let most_fixed = symmetries.iter().map(|symmetry| symmetry.fixed).max()?;
    let rest = |levels| match levels {
        0 | 1 => Some(Rows::from_flat(shape.factors, vec![0; levels * shape.factors])),
        _ => budget.within(0.03, |part| ingredient(Shape { levels, ..shape }, part, rng)),
    };
    let rests: Vec<Rows> = (0..=most_fixed).map(rest).collect::<Option<_>>()?;
    let size = |symmetry: &Symmetry| symmetry.size() + rests[symmetry.fixed].len();
    let (mut ceiling, mut best) = (ceiling, None);
    // Each heat takes the easiest symmetries that would still save rows.
    while budget.remains() {
        symmetries.retain(|symmetry| size(symmetry) < ceiling);
        let entrants = symmetries.iter().take(FIELD).map(|&symmetry| (symmetry, rng.random())).collect_vec();
        let Some(winner) = race(entrants, size, budget) else { break };
        ceiling = size(&winner.symmetry);
        best = Some(winner);
    }
    let StarterSearch { symmetry, starters, .. } = best?;
    let mut rows = symmetry.develop(&starters, shape.factors);
    for row in rests[symmetry.fixed].iter() {
        rows.push(&row.iter().map(|level| level + symmetry.turning() as Level).collect_vec());
    }
    Some(Pattern::complete(rows))
}

/// The easiest first.
fn plausible(shape: Shape, ceiling: usize) -> Vec<Symmetry> {
    let most_fixed = if shape.strength == 2 { MAX_FIXED } else { 1 }.min(shape.levels - 2);
    let periods = (shape.factors..shape.factors + 4).map(|factors| Shape { factors, ..shape });
    let periods =
        periods.filter(|shape| binomial(shape.factors, shape.strength - 1) * shape.least_rows() <= MAX_TABLE);
    iproduct!(periods, 1..=shape.levels, 0..=most_fixed, 1..=MAX_STARTERS, [true, false])
        .map(|(shape, cycle, fixed, starters, has_constants)| Symmetry {
            shape,
            cycle,
            fixed,
            starters,
            has_constants,
        })
        .filter(|s| s.turning().is_multiple_of(s.cycle) && (s.cycle > 1 || s.fixed == 0))
        .filter(|s| s.size() + s.fixed.pow(shape.strength as u32) < ceiling && s.load() <= HOPELESS_LOAD)
        .sorted_by(|a, b| a.load().total_cmp(&b.load()))
        .collect()
}

/// Runs searches in ever longer rounds, dropping the furthest from success, until one succeeds.
fn race(
    entrants: Vec<(Symmetry, u64)>,
    size: impl Fn(&Symmetry) -> usize,
    budget: &mut Budget,
) -> Option<StarterSearch> {
    let mut searches: Vec<_> =
        entrants.into_par_iter().map(|(symmetry, seed)| StarterSearch::new(symmetry, seed)).collect();
    let mut round = 50_000;
    while !searches.is_empty() && budget.remains() {
        let work: u64 = searches.par_iter_mut().map(|search| search.run(round)).sum();
        budget.spend(work / searches.len().min(2) as u64);
        searches.sort_by_key(|search| (search.fewest, size(&search.symmetry)));
        if searches[0].missing == 0 {
            return Some(searches.swap_remove(0));
        }
        round = (2 * round).min(10_000_000);
        if round > 1_000_000 {
            searches.truncate((searches.len() - 1).max(2));
        }
    }
    None
}
