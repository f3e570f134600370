//! Roux's doubling at strength 3, for any number of levels as Chateauneuf and Kreher gave it.

use itertools::Itertools;
use rand_pcg::Pcg64Mcg;

use super::{Ingredient, Pattern, Shape};
use crate::budget::Budget;
use crate::model::{Level, Rows};

/// Two copies of a strength-3 array side by side, then a pairwise array beside each of its shifts.
pub(super) fn pattern(
    shape: Shape,
    ceiling: usize,
    ingredient: Ingredient,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Option<Pattern> {
    let half = Shape { factors: shape.factors.div_ceil(2), ..shape };
    let (shifts, least) = (shape.levels - 1, shape.least_rows() as usize);
    if shape.strength != 3 || half.factors < 3 || 2 * least - least / shape.levels >= ceiling {
        return None;
    }
    let pairs = budget.within(0.05, |part| ingredient(Shape { strength: 2, ..half }, part, rng))?;
    // Halving the factors saves fewer rows than this.
    if shifts * pairs.len() + least.max(ceiling / 2) >= ceiling {
        return None;
    }
    let triples = budget.within(0.3, |part| ingredient(half, part, rng))?;
    let beside = |row: &[Level], shift: usize| {
        let shifted = row.iter().map(|&level| ((usize::from(level) + shift) % shape.levels) as Level);
        row.iter().copied().chain(shifted).take(shape.factors).collect_vec()
    };
    let shifted = (1..=shifts).flat_map(|shift| pairs.iter().map(move |row| beside(row, shift)));
    Some(Pattern::complete(Rows::from_rows(
        shape.factors,
        triples.iter().map(|row| beside(row, 0)).chain(shifted),
    )))
}
