//! The rule for strength 2: Wang and Wu's Kronecker sum, with merged columns.
//!
//! Cross a tower of s-level columns with any array of r rows. Adding the columns of D(r, c, s) turns each
//! column of the tower into c. Or it is fused with an m-level column of the other array into one of sm levels,
//! and still gives a column for each one of a difference matrix that is balanced within those m slices.

use std::rc::Rc;

use itertools::Itertools;

use super::levels::Levels;
use super::plan::{Plan, Step, Sum};
use super::planner::Planner;
use crate::algebra::{Field, divisors, prime_power};

#[derive(Clone, Copy)]
struct Shape {
    order: usize,
    tower_rows: usize,
    tower_width: usize,
    /// The rows of the difference matrix, and of the array beside it.
    height: usize,
    /// With fewer fused columns, shorter towers do as well.
    least_fused: usize,
}

impl Planner<'_> {
    pub(super) fn kronecker_sum(&mut self, rows: usize, levels: &Levels) -> Option<Rc<Plan>> {
        let sizes = divisors(rows);
        let serves = |order: usize| {
            levels.terms().iter().any(|term| term.0.is_multiple_of(order) || order.is_multiple_of(term.0))
        };
        let has_matrices = |order| order == 6 || order <= Field::MAX_ORDER && prime_power(order).is_some();
        let mut orders = sizes.iter().copied().filter(|&s| serves(s) && has_matrices(s)).collect_vec();
        // Columns that are wanted as they are come first, the largest of them leading.
        orders.sort_by_key(|&order| (levels.count(order) == 0, usize::MAX - order));
        for (&rank, &order) in sizes.iter().cartesian_product(&orders) {
            let tower_rows = rank * order;
            if tower_rows >= rows || !rows.is_multiple_of(tower_rows) {
                continue;
            }
            let tower_width = self.differences.tower_width(tower_rows, order);
            let is_power = order.pow(tower_rows.ilog(order)) == tower_rows;
            if tower_width < 2 && rank > 1 || self.is_spent() {
                continue;
            }
            let least_fused = if is_power && rank > 1 { 2 } else { 0 };
            let shape = Shape { order, tower_rows, tower_width, height: rows / tower_rows, least_fused };
            if let Some(plan) = self.choose_fused(shape, levels, levels.terms(), &Levels::default()) {
                return Some(plan);
            }
        }
        None
    }

    /// Tries each number of fused factors for each of the `undecided` terms, the most first.
    fn choose_fused(
        &mut self,
        shape: Shape,
        levels: &Levels,
        undecided: &[(usize, usize)],
        fused: &Levels,
    ) -> Option<Rc<Plan>> {
        let Shape { order, height, .. } = shape;
        let Some((&(level, count), undecided)) = undecided.split_first() else {
            return self.sum(shape, levels, fused);
        };
        let can_fuse = level > order && level.is_multiple_of(order) && height.is_multiple_of(level / order);
        let most = if can_fuse { count.min(shape.tower_width - fused.factors()) } else { 0 };
        let can_stay = height.is_multiple_of(level) || order.is_multiple_of(level);
        let least = if can_stay { 0 } else { count };
        (least..=most).rev().find_map(|count| {
            (!self.is_spent())
                .then(|| self.choose_fused(shape, levels, undecided, &fused.with(level / order, count)))?
        })
    }

    fn sum(&mut self, shape: Shape, levels: &Levels, fused: &Levels) -> Option<Rc<Plan>> {
        let Shape { order, tower_rows, height, .. } = shape;
        if fused.factors() < shape.least_fused {
            return None;
        }
        let (mut rest, mut hosts) = (levels.clone(), Vec::new());
        let mut width = (shape.tower_width - fused.factors()) * self.differences.width(height, order);
        for &(slices, count) in fused.terms() {
            rest.remove(slices * order, count);
            width += count * self.differences.sliced_width(height, slices, order);
        }
        let count = self.lodge(&mut rest, (order, width), 2, &mut hosts);
        fused.terms().iter().for_each(|&(slices, count)| rest.add(slices, count));
        let beside = self.fit(height, &rest, 2)?;
        if count == 0 && fused.factors() == 0 {
            return Some(beside);
        }
        let sum = Sum { order, tower_rows, beside, fused: fused.clone(), count };
        Some(Plan::new(tower_rows * height, Step::Sum(sum)).replacing(hosts))
    }
}
