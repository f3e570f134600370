//! Constructions that need no search.

use itertools::Itertools;

use super::{Pattern, Shape};
use crate::algebra::{self, Field, Vector};
use crate::budget::Monitor;
use crate::covering::bound::two_level_pairwise_rows;
use crate::model::{BLANK, Level, Rows};
use crate::orthogonal;

pub(super) fn patterns(shape: Shape, ceiling: usize, monitor: &Monitor) -> Vec<Pattern> {
    if (shape.strength, shape.levels) == (2, 2) {
        return vec![Pattern::complete(two_level_pairs(shape.factors))];
    }
    let mut patterns = Vec::new();
    if algebra::prime_power(shape.levels).is_none() && shape.least_rows() < ceiling as f64 {
        let levels = vec![shape.levels; shape.factors];
        let exact =
            orthogonal::smallest_within(&levels, shape.strength, shape.least_rows() as usize, monitor);
        patterns.extend(exact.map(Pattern::complete));
    }
    for (index, field) in shape.fields(ceiling).enumerate() {
        let columns = algebra::arc(&field, shape.strength);
        if columns.len() >= shape.factors {
            let rows = algebra::span(&field, &columns[..shape.factors]);
            patterns.push(Pattern::complete(shape.fuse(&rows, field.order())));
            break;
        }
        if shape.strength == 2 && columns.len() + field.order() - shape.levels >= shape.factors {
            patterns.push(projection(shape, &field));
        } else if index == 0 {
            // In a mixed model the remaining factors may be small enough to fit in.
            patterns.push(Pattern::complete(shape.fuse(&algebra::span(&field, &columns), field.order())));
        }
        if index == 0 && shape.strength == 2 {
            patterns.extend(product(shape, &field, ceiling));
        }
    }
    patterns
}

/// Any two columns that hold 0 in the first row and 1 in the same number of others, over half, cover all pairs.
fn two_level_pairs(factors: usize) -> Rows {
    let count = two_level_pairwise_rows(factors);
    let mut rows = Rows::from_flat(factors, vec![0; count * factors]);
    for (factor, ones) in (1..count).combinations(count.div_ceil(2)).take(factors).enumerate() {
        ones.into_iter().for_each(|row| rows[row][factor] = 1);
    }
    rows
}

/// Colbourn's projection: each surplus symbol gives a further column, which tells where that symbol stood.
fn projection(shape: Shape, field: &Field) -> Pattern {
    let array = algebra::span(field, &algebra::arc(field, 2));
    let surplus = field.order() - shape.levels;
    let widened = array.iter().map(|row| {
        let places =
            (0..).map(|symbol| row[..shape.levels].iter().positions(move |&own| own == symbol).exactly_one());
        let places = places.map(|place| place.map_or(BLANK, |column| (column + surplus) as Level));
        row.iter().copied().chain(places).take(shape.factors).collect_vec()
    });
    Pattern { rows: shape.fuse(&Rows::from_rows(shape.factors, widened), field.order()), is_complete: false }
}

/// The product of orthogonal arrays: a factor takes a column of each, and any two differ in some array.
/// The arrays share their constant rows, so a factor can take the one column that lacks them only once.
fn product(shape: Shape, field: &Field, ceiling: usize) -> Option<Pattern> {
    let (order, line) = (field.order(), algebra::arc(field, 2));
    let serves = |count: u32| order.pow(count) + if count == 2 { 2 * order } else { 0 };
    let count = (2..).find(|&count| serves(count) >= shape.factors)?;
    if count as usize * (order * order - order) + order >= ceiling + order - shape.levels {
        return None;
    }
    let affine = (0..count).map(|_| 0..order).multi_cartesian_product();
    let choices = affine.chain((0..order).flat_map(|other| [vec![other, order], vec![order, other]]));
    let choices = choices.take(shape.factors).collect_vec();
    let family =
        (0..count as usize).map(|array| choices.iter().map(|choice| line[choice[array]].clone()).collect());
    Some(Pattern::complete(shape.fuse(&stack_sharing_constants(field, family), order)))
}

/// The spans of several lists of columns, with the rows that only the first coordinate sets given once.
pub(super) fn stack_sharing_constants(field: &Field, family: impl Iterator<Item = Vec<Vector>>) -> Rows {
    let family = family.collect_vec();
    let width = family[0].len();
    let is_affine = |factor: usize| family.iter().all(|columns| columns[factor][0] == 1);
    let constant = |symbol| (0..width).map(|factor| if is_affine(factor) { symbol } else { 0 }).collect_vec();
    let mut rows = Rows::from_rows(width, field.elements().map(constant));
    for columns in &family {
        let span = algebra::span(field, columns);
        let period = span.len() / field.order();
        (0..span.len()).filter(|row| !row.is_multiple_of(period)).for_each(|row| rows.push(&span[row]));
    }
    rows
}
