//! What a table of existing rows covers: in all, for each set of factors, and for each tuple.

mod census;
mod frequencies;
mod sets;
mod subset;
#[cfg(test)]
mod tests;

pub use frequencies::{Frequencies, frequencies};
pub use sets::{FactorSet, sets};
pub use subset::smallest_subset;

use crate::bits::Bits;
use crate::budget::Monitor;
use crate::coverage::{Coverage, Group, MAX_LISTED_CELLS, Stem};
use crate::error::{Result, ensure};
use crate::memory;
use crate::model::{BLANK, Cell, Model, Rows};
use crate::negative;
use census::{Part, Sink, census};

/// The tuples that count.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub model: &'a Model,
    pub strength: usize,
    pub groups: &'a [Group],
    /// If given, only the tuples of these rows count, where otherwise all feasible ones do.
    pub against: Option<&'a Rows>,
}

pub fn coverage(scope: Scope, rows: &Rows, monitor: &Monitor) -> Result<Coverage> {
    let count = |rows| negative::grouped_coverage(scope.model, rows, scope.strength, scope.groups, monitor);
    let mut report = count(rows)?;
    if let Some(against) = scope.against {
        report.total = count(against)?.covered();
        // No other row can be the first to hold anything.
        let firsts: Vec<usize> = (0..rows.len()).filter(|&row| report.gains[row] > 0).collect();
        report.gains.fill(0);
        for gains in
            census(scope, &rows.select(firsts.iter().copied()), monitor, || Gains(vec![0; firsts.len()]))?
        {
            firsts.iter().zip(gains.0).for_each(|(&row, gain)| report.gains[row] += gain);
        }
    }
    Ok(report)
}

struct Gains(Vec<u64>);

impl Sink for Gains {
    #[inline(always)]
    fn take(&mut self, part: &Part, mut stem: Stem) {
        stem.cover(|row, _, fresh| self.0[part.row(row)] += u64::from(fresh.count()));
    }
}

/// The tuples that no valid row holds, one in each row, with blanks for the other factors.
pub fn missing(scope: Scope, rows: &Rows, limit: Option<usize>, monitor: &Monitor) -> Result<Rows> {
    let most = memory::affordable(MAX_LISTED_CELLS / rows.width(), 12 * rows.width());
    let mut gaps = Gaps { tuples: Rows::new(rows.width()), limit: limit.unwrap_or(usize::MAX).min(most + 1) };
    census::in_order(scope, rows, monitor, &mut gaps)?;
    ensure!(
        gaps.tuples.len() <= most,
        "More than {most} tuples are missing, too many to list. Give a lower limit."
    );
    Ok(gaps.tuples)
}

struct Gaps {
    tuples: Rows,
    limit: usize,
}

impl Sink for Gaps {
    fn take(&mut self, part: &Part, mut stem: Stem) {
        stem.cover(|_, _, _| {});
        for end in stem.ends.ones().take(self.limit - self.tuples.len()) {
            let mut tuple = vec![BLANK; self.tuples.width()];
            for cells in [stem.cells, &[Cell::new(end)], part.model.anchor().as_slice()] {
                part.model.cells().write(cells, &mut tuple);
            }
            self.tuples.push(&tuple);
        }
    }

    fn is_done(&self) -> bool {
        self.tuples.len() == self.limit
    }
}
