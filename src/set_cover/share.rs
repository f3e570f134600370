//! The cheapest columns that cover a given number of the rows.

use std::collections::BinaryHeap;
use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::grain::Grain;
use super::matrix::{Lists, Matrix};
use super::relaxation::{Patience, first_prices, relax};
use super::selection::Selection;
use crate::budget::Budget;

/// The columns, `kept` included, and a lower bound. At most `spare` rows stay open.
pub(super) fn cover(
    matrix: &Matrix,
    kept: &[u32],
    spare: usize,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> (Vec<u32>, f64) {
    let (grain, mut selection) = (Grain::of(&matrix.costs), Selection::new(Arc::new(matrix.clone()), kept));
    let rate = |selection: &Selection, column: u32| match selection.scores[column as usize] {
        0 => 0.0,
        score => score as f64 / matrix.cost(column),
    };
    let others = || matrix.column_indices().filter(|column| kept.binary_search(column).is_err());
    // Rates only fall, so an entry that is still right is the best. Floats that are not negative sort by their bits.
    let mut queue: BinaryHeap<_> =
        others().map(|column| (rate(&selection, column).to_bits(), column)).collect();
    let (mut bound, mut last_rate) = (0.0f64, f64::INFINITY);
    while selection.open.items.len() > spare
        && !budget.is_cancelled()
        && let Some((old, column)) = queue.pop()
    {
        let now = rate(&selection, column);
        if now.to_bits() != old {
            queue.push((now.to_bits(), column));
            continue;
        }
        // Whatever else is taken covers these open rows at no better rate.
        bound = bound.max((selection.open.items.len() - spare) as f64 / now);
        selection.add(column);
        last_rate = now;
    }
    // The fine that fits best is near what the last rows cost.
    for scale in [1.0, 0.7, 1.4, 0.5].into_iter().filter(|_| last_rate.is_finite()) {
        let fined = budget.within(0.15, |part| {
            bound_with_fine(matrix, kept, (scale / last_rate, spare), selection.cost, part)
        });
        bound = bound.max(fined);
    }
    let bound = grain.round_up(matrix.total(kept) + bound);

    let (mut best, mut last) = (selection.chosen.items.clone(), None);
    let mut limit = grain.below(selection.cost);
    while budget.remains() && bound <= limit {
        let before = selection.work;
        let mut removed = None;
        while selection.cost > limit {
            let choices =
                selection.chosen.items.iter().copied().filter(|column| kept.binary_search(column).is_err());
            let noisy = |column| {
                (
                    Some(column) == last,
                    (rate(&selection, column) * rng.random_range(1.0..1.5)).to_bits(),
                    column,
                )
            };
            removed = choices.map(noisy).min().map(|choice| choice.2);
            selection.work += 6 * selection.chosen.items.len() as u64;
            let Some(column) = removed else { return (best, bound) };
            selection.remove(column);
        }
        if selection.open.items.len() <= spare {
            best.clone_from(&selection.chosen.items);
            limit = grain.below(selection.cost);
        } else {
            let rows = selection.open.items.sample(rng, 3).map(|&row| &matrix.rows[row]).collect_vec();
            let choices = rows.into_iter().flatten().copied().filter(|&column| Some(column) != removed);
            last = choices.max_by_key(|&column| rate(&selection, column).to_bits());
            last.into_iter().for_each(|column| selection.add(column));
        }
        budget.spend(300 + selection.work - before);
    }
    (best, bound)
}

/// If any row may stay open for a fine, and `spare` fines are refunded, no answer costs more than it did.
/// The result leaves out the cost of `kept`.
fn bound_with_fine(
    matrix: &Matrix,
    kept: &[u32],
    (fine, spare): (f64, usize),
    best: f64,
    budget: &mut Budget,
) -> f64 {
    if budget.left() < 20 * matrix.ones() as u64 || budget.must_stop() {
        return 0.0;
    }
    let (counts, mut rows, mut costs) = (matrix.counts(kept), Lists::default(), matrix.costs.clone());
    for row in matrix.row_indices().filter(|&row| counts[row as usize] == 0) {
        rows.push(matrix.rows[row].iter().copied().chain([costs.len() as u32]));
        costs.push(fine);
    }
    let (Ok(fined), refund) = (Matrix::new(rows, costs), fine * spare as f64) else { return 0.0 };
    let (room, patience) = ((best + refund, best + refund), Patience { steps: 1000, misses: 8 });
    let relaxation = relax(&fined, first_prices(&fined), room, patience, |work| {
        work < budget.left() && !budget.must_stop()
    });
    budget.spend(relaxation.work);
    relaxation.bound * (1.0 - 1e-9) - refund
}
