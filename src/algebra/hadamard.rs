//! Paley's Hadamard matrices, with 0 for +1 and 1 for -1. Their products are among the difference matrices.

use super::{Field, Vector, prime_power};
use crate::model::Level;

/// The order of the field that gives a matrix of this order: one less, or else one less than half.
pub(super) fn paley_field(order: usize) -> Option<usize> {
    let suits = |field: usize, remainder| {
        field % 4 == remainder && field <= Field::MAX_ORDER && prime_power(field).is_some()
    };
    let options = order.is_multiple_of(4).then(|| [(order - 1, 3), (order / 2 - 1, 1)])?;
    options.into_iter().find(|&(field, remainder)| suits(field, remainder)).map(|option| option.0)
}

/// The first columns of the matrix. `paley_field` must know the order.
pub(super) fn paley(order: usize, columns: usize) -> Vec<Vector> {
    let field = paley_field(order).and_then(Field::new).expect("a known order");
    let is_skew = field.order() == order - 1;
    // The conference matrix, off its diagonal: a border, and the quadratic character of the differences.
    let is_negative = |row: usize, column: usize| match (row, column) {
        (0, _) => false,
        (_, 0) => is_skew,
        _ => field.log(field.sub(row as Level - 1, column as Level - 1)) % 2 == 1,
    };
    let entry = |row: usize, column: usize| match (row % 2, column % 2) {
        _ if is_skew => row != column && is_negative(row, column),
        (i, j) if row / 2 == column / 2 => i + j > 0,
        (i, j) => is_negative(row / 2, column / 2) != (i + j == 2),
    };
    (0..columns).map(|column| (0..order).map(|row| entry(row, column).into()).collect()).collect()
}
