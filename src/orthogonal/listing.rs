//! The arrays that the planner reaches and to which it can add no factor.

use super::levels::Levels;
use super::planner::{Effort, Planner, most};
use crate::algebra::divisors;
use crate::budget::Monitor;
use crate::error::{Result, ensure};

/// Beyond this the mixtures of levels are too many to read, or to list in seconds.
const MAX_ROWS: usize = 256;

/// Each with its rows, in rising order. Full factorials are left out.
pub fn listing(max_rows: usize, strength: usize, monitor: &Monitor) -> Result<Vec<(usize, Levels)>> {
    ensure!(
        strength >= 2,
        "strength={strength} must be 2 or more: at strength 1 any number of factors fits."
    );
    ensure!(
        max_rows <= MAX_ROWS,
        "max_rows={max_rows} is over the {MAX_ROWS} that can be listed. Ask orthogonal_array for your levels."
    );
    let mut all = Vec::new();
    for rows in 4..=max_rows {
        let planner = Planner::new(Effort { code_work: Effort::QUICK.code_work, ..Effort::FULL }, monitor);
        let mut lister =
            Lister { planner, rows, strength, sizes: divisors(rows).split_off(1), found: Vec::new() };
        lister.extend(&Levels::default(), lister.sizes.len());
        all.extend(lister.found.into_iter().map(|levels| (rows, levels)));
    }
    monitor.check().and(Ok(all))
}

struct Lister<'a> {
    planner: Planner<'a>,
    rows: usize,
    strength: usize,
    /// The level counts that divide the rows, in rising order.
    sizes: Vec<usize>,
    found: Vec<Levels>,
}

impl Lister<'_> {
    fn fits(&mut self, levels: &Levels) -> bool {
        self.planner.exactly(self.rows, levels, self.strength).is_some()
    }

    /// Tries every count of factors for each of the first `left` sizes.
    fn extend(&mut self, levels: &Levels, left: usize) {
        if left == 0 {
            let is_fraction = levels.factors() > self.strength && levels.product() > self.rows;
            if is_fraction && !self.sizes.clone().into_iter().any(|size| self.fits(&levels.with(size, 1))) {
                self.found.push(levels.clone());
            }
        } else if !self.planner.monitor.is_cancelled() {
            let size = self.sizes[left - 1];
            let widest = most(self.rows / (size - 1), |count| self.fits(&levels.with(size, count)));
            for count in if left == 1 { widest } else { 0 }..=widest {
                self.extend(&levels.with(size, count), left - 1);
            }
        }
    }
}
