//! What a table of existing rows covers: in all, for each set of factors, and for each tuple.

mod census;
mod frequencies;
mod sets;
mod subset;
#[cfg(test)]
mod tests;

pub use frequencies::frequencies;
pub use sets::sets;
pub use subset::smallest_subset;

use crate::budget::Monitor;
use crate::coverage::{Coverage, Group, Missing, Stem};
use crate::error::Result;
use crate::model::{Model, Rows};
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
    let mut list = Missing::new(rows.width(), limit);
    census::in_order(scope, rows, monitor, &mut list)?;
    list.into_rows()
}

impl Sink for Missing {
    fn take(&mut self, part: &Part, mut stem: Stem) {
        stem.cover(|_, _, _| {});
        self.add(part.model.cells(), &stem, part.model.anchor());
    }

    fn is_done(&self) -> bool {
        self.is_full()
    }
}
