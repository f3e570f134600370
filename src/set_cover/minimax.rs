//! The classic heuristic: cover the row with the fewest columns by the one that covers most for its cost.

use itertools::Itertools;

use super::matrix::Matrix;
use crate::budget::Monitor;

/// Extends `chosen` to a cover. Ties go to the first row and the first column.
pub(super) fn cover(matrix: &Matrix, mut chosen: Vec<u32>, monitor: &Monitor) -> Vec<u32> {
    let mut counts = matrix.counts(&chosen);
    let open = matrix
        .row_indices()
        .filter(|&row| counts[row as usize] == 0)
        .sorted_by_key(|&row| matrix.rows[row].len())
        .collect_vec();
    let mut gains = vec![0u32; matrix.columns.len()];
    open.iter().flat_map(|&row| &matrix.rows[row]).for_each(|&column| gains[column as usize] += 1);
    for row in open.into_iter().take_while(|_| !monitor.is_cancelled()) {
        let price = |&column: &u32| matrix.cost(column) / f64::from(gains[column as usize]);
        if counts[row as usize] == 0
            && let Some(column) =
                matrix.rows[row].iter().copied().min_by(|a, b| price(a).total_cmp(&price(b)))
        {
            chosen.push(column);
            for &covered in matrix.columns[column]
                .iter()
                .filter(|&&row| std::mem::replace(&mut counts[row as usize], 1) == 0)
            {
                matrix.rows[covered].iter().for_each(|&other| gains[other as usize] -= 1);
            }
        }
    }
    chosen
}

/// Drops columns that the others make needless, the dearest and then the smallest first, but none of `kept`.
pub(super) fn prune(matrix: &Matrix, mut chosen: Vec<u32>, kept: &[u32]) -> Vec<u32> {
    let mut counts = matrix.counts(&chosen);
    chosen.sort_by(|&a, &b| {
        matrix.cost(b).total_cmp(&matrix.cost(a)).then(matrix.columns[a].len().cmp(&matrix.columns[b].len()))
    });
    chosen.retain(|column| {
        let rows = &matrix.columns[*column];
        let is_needed =
            kept.binary_search(column).is_ok() || rows.iter().any(|&row| counts[row as usize] == 1);
        rows.iter().filter(|_| !is_needed).for_each(|&row| counts[row as usize] -= 1);
        is_needed
    });
    chosen.sort_unstable();
    chosen
}
