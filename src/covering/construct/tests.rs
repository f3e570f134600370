use rand::SeedableRng;

use super::*;
use crate::algebra::binomial;
use crate::budget::{Monitor, Search};
use crate::covering::pipeline::ingredient;
use crate::testing::tuples;

type Construction = fn(Shape, usize, Ingredient, &mut Budget, &mut Pcg64Mcg) -> Vec<Pattern>;

/// Checks every pattern that claims to be complete, and returns the size of the smallest for all factors.
fn smallest(
    construct: Construction,
    (strength, factors, levels): (usize, usize, usize),
    ceiling: usize,
) -> usize {
    let (shape, monitor) = (Shape { strength, factors, levels }, Monitor::default());
    let mut budget = Budget::new(&Search::default(), 100_000_000, &monitor).unwrap();
    let patterns = construct(shape, ceiling, ingredient, &mut budget, &mut Pcg64Mcg::seed_from_u64(0));
    for Pattern { rows, .. } in patterns.iter().filter(|pattern| pattern.is_complete) {
        let all = binomial(rows.width(), strength).round() * shape.least_rows();
        assert_eq!(tuples(rows.iter(), strength).len() as f64, all, "{shape:?}");
    }
    lowered(ceiling, shape, &patterns)
}

#[test]
fn quick_constructions_reach_their_known_sizes() {
    for (shape, ceiling, size) in [
        ((2, 35, 2), 99, 8),
        ((2, 8, 6), 99, 48),
        ((2, 4, 12), 200, 144),
        ((2, 35, 5), 60, 45),
        ((2, 60, 4), 60, 40),
        ((3, 10, 5), 240, 225),
        ((3, 13, 5), 350, 245),
        ((3, 21, 4), 180, 127),
        ((4, 12, 3), 280, 237),
    ] {
        assert_eq!(smallest(quick, shape, ceiling), size, "{shape:?}");
    }
}

#[test]
fn starters_beat_plain_search() {
    assert!(smallest(searched, (2, 20, 10), 190) <= 175);
    assert!(smallest(searched, (2, 10, 7), 66) <= 61);
    assert!(smallest(searched, (3, 11, 2), 30) <= 24);
}
