//! Cyclotomic arrays (Colbourn): the cell of row i and column j is the class of j - i among the powers of
//! a primitive element. They cover more evenly than random rows, and some cover everything.

use itertools::Itertools;

use super::starter::Symmetry;
use super::{Pattern, Shape};
use crate::algebra::binomial;
use crate::algebra::{Field, prime_power};
use crate::budget::Budget;
use crate::model::{Level, Rows};

/// Arrays are tried only where random rows would miss at most this share of the tuples.
const MAX_MISSED: f64 = 0.13;

pub(super) fn patterns(shape: Shape, ceiling: usize, budget: &mut Budget) -> Vec<Pattern> {
    let is_prime = |&number: &usize| prime_power(number).is_some_and(|(_, exponent)| exponent == 1);
    let primes = (shape.factors - 1..ceiling.min(Field::MAX_ORDER))
        .filter(|prime| prime % shape.levels == 1)
        .filter(is_prime);
    let symmetry = |(factors, cycle)| Symmetry {
        shape: Shape { factors, ..shape },
        cycle,
        fixed: 0,
        starters: 1,
        has_constants: cycle > 1,
    };
    let is_promising = |&(prime, cycle): &(usize, usize)| {
        prime * cycle < ceiling && (1.0 - 1.0 / shape.least_rows()).powi((prime * cycle) as i32) <= MAX_MISSED
    };
    let plans = primes
        .cartesian_product([1, shape.levels])
        .filter(is_promising)
        .sorted_by_key(|(prime, cycle)| prime * cycle);
    let work = binomial(shape.factors, shape.strength) * shape.least_rows();
    let affordable = (budget.left() as f64 / 4.0 / work).min(12.0) as usize;
    let pattern = |symmetry| Pattern { rows: array(symmetry, shape.factors), is_complete: false };
    plans.map(symmetry).filter(|_| shape.strength > 2).take(affordable).map(pattern).collect()
}

fn array(symmetry: Symmetry, factors: usize) -> Rows {
    let (prime, levels) = (symmetry.shape.factors, symmetry.shape.levels);
    let field = Field::new(prime).expect("the order is prime");
    let class = |element| if element == 0 { 0 } else { (field.log(element) % levels) as Level };
    let mut rows = symmetry.develop(&[field.elements().map(class).collect()], factors);
    if factors > prime {
        // One more column tells how far the symbols were turned, as in a Hadamard matrix and its complement.
        (0..rows.len()).for_each(|row| {
            rows[row][prime] = ((row + usize::from(row < prime * symmetry.cycle)) % levels) as Level
        });
    }
    rows
}
