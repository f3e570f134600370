//! Small arrays that no rule gives. The number on each line of `seeds.txt` is the array's strength.

use std::sync::LazyLock;

use super::levels::Levels;
use crate::algebra::Stored;
use crate::model::Level;

pub(super) static SEEDS: LazyLock<Vec<(Stored, Levels)>> = LazyLock::new(|| {
    let with_levels = |seed| {
        let levels = levels(&seed);
        (seed, levels)
    };
    Stored::read_all(include_str!("seeds.txt")).into_iter().map(with_levels).collect()
});

pub(super) fn levels(seed: &Stored) -> Levels {
    Levels::of(seed.columns.iter().map(|column| level_count(column)))
}

pub(super) fn level_count(column: &[Level]) -> usize {
    column.iter().max().map_or(1, |&level| usize::from(level) + 1)
}
