//! Why each column of a cover is there, and why each other is not needed.

use rayon::prelude::*;

use super::matrix::Matrix;
use super::minimax;
use crate::budget::Monitor;
use crate::error::Result;

/// For each row, the one chosen column that covers it, if there is just one.
pub fn sole_columns(matrix: &Matrix, chosen: &[u32]) -> Result<Vec<Option<u32>>> {
    let chosen = &super::checked(matrix, chosen)?;
    let (counts, mut sole) = (matrix.counts(chosen), vec![None; matrix.rows.len()]);
    for &column in chosen {
        matrix.columns[column]
            .iter()
            .filter(|&&row| counts[row as usize] == 1)
            .for_each(|&row| sole[row as usize] = Some(column));
    }
    Ok(sole)
}

/// For each of `dropped`, a few chosen columns that cover all of its rows that any do.
pub fn stand_ins(
    matrix: &Matrix,
    chosen: &[u32],
    dropped: &[u32],
    monitor: &Monitor,
) -> Result<Vec<Vec<u32>>> {
    super::checked(matrix, dropped)?;
    let mut is_chosen = vec![false; matrix.columns.len()];
    super::checked(matrix, chosen)?.iter().for_each(|&column| is_chosen[column as usize] = true);
    let mut cover = matrix.part(matrix.row_indices(), |column| is_chosen[column as usize]);
    cover.costs.fill(1.0);
    let stand_ins = |&column: &u32| {
        let own = cover
            .part(matrix.columns[column].iter().copied().take_while(|_| !monitor.is_cancelled()), |_| true);
        own.named(&minimax::prune(&own, minimax::cover(&own, Vec::new(), monitor), &[]))
    };
    let lists = dropped.par_iter().map(stand_ins).collect();
    monitor.check().and(Ok(lists))
}
