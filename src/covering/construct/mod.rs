//! Designs for equal levels from algebra, which beats search by far on many levels and at high strength.
//!
//! A construction knows nothing of the model but its `Shape`. The pipeline lays the result over the
//! largest factors, blanks what they cannot take, and completes and shrinks it like any other start.

mod cyclotomy;
mod direct;
mod doubling;
mod geometry;
mod gibbs;
mod hash_family;
mod hash_search;
mod starter;
mod starter_search;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use rand_pcg::Pcg64Mcg;

use crate::algebra::Field;
use crate::budget::Budget;
use crate::model::{BLANK, Level, Rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub strength: usize,
    pub factors: usize,
    pub levels: usize,
}

impl Shape {
    /// The tuples of one set of factors.
    fn least_rows(self) -> f64 {
        (self.levels as f64).powi(self.strength as i32)
    }

    /// The fields with at least this many elements whose index-one array is under the ceiling, smallest first.
    fn fields(self, ceiling: usize) -> impl Iterator<Item = Field> {
        let fits = move |&order: &usize| Self { levels: order, ..self }.least_rows() < ceiling as f64;
        (self.levels..=Field::MAX_ORDER).take_while(fits).filter_map(Field::new)
    }

    /// Blanks the symbols of a larger alphabet that are not levels. They are the lowest, since whole rows hold 0.
    fn fuse(self, rows: &Rows, symbols: usize) -> Rows {
        let surplus = (symbols - self.levels) as Level;
        let level = |&symbol: &Level| {
            if symbol == BLANK { BLANK } else { symbol.checked_sub(surplus).unwrap_or(BLANK) }
        };
        let is_useful =
            |row: &Vec<Level>| row.iter().filter(|&&level| level != BLANK).count() >= self.strength;
        Rows::from_rows(
            rows.width(),
            rows.iter().map(|row| row.iter().map(level).collect_vec()).filter(is_useful),
        )
    }
}

/// Rows for the first factors of a shape, or for all.
pub(super) struct Pattern {
    pub rows: Rows,
    /// Whether they hold every tuple of their own columns.
    pub is_complete: bool,
}

impl Pattern {
    fn complete(rows: Rows) -> Self {
        Self { rows, is_complete: true }
    }
}

/// Gives a small design as a part of a construction, or `None` after a cancellation.
pub(super) type Ingredient = fn(Shape, &mut Budget, &mut Pcg64Mcg) -> Option<Rows>;

/// Patterns with fewer rows than `ceiling` that cost less to find than a greedy design.
pub(super) fn quick(
    shape: Shape,
    ceiling: usize,
    ingredient: Ingredient,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Vec<Pattern> {
    let mut patterns = direct::patterns(shape, ceiling, budget.monitor());
    let ceiling = lowered(ceiling, shape, &patterns);
    patterns.extend(hash_family::patterns(shape, ceiling, budget, rng));
    let ceiling = lowered(ceiling, shape, &patterns);
    patterns.extend(doubling::pattern(shape, ceiling, ingredient, budget, rng));
    patterns
}

/// Patterns with fewer rows than `ceiling`, which should be what plain search has reached.
pub(super) fn searched(
    shape: Shape,
    ceiling: usize,
    ingredient: Ingredient,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Vec<Pattern> {
    let mut patterns = cyclotomy::patterns(shape, ceiling, budget);
    let ceiling = lowered(ceiling, shape, &patterns);
    patterns.extend(starter::pattern(shape, ceiling, ingredient, budget, rng));
    patterns
}

fn lowered(ceiling: usize, shape: Shape, patterns: &[Pattern]) -> usize {
    let whole =
        patterns.iter().filter(|pattern| pattern.is_complete && pattern.rows.width() == shape.factors);
    whole.map(|pattern| pattern.rows.len()).fold(ceiling, usize::min)
}
