//! Lists the tuples that no row holds.

use super::{Requirement, Stem, Visitor, Walk, valid_rows};
use crate::bits::Bits;
use crate::budget::Monitor;
use crate::error::{Result, ensure};
use crate::memory;
use crate::model::{BLANK, Cell, Cells, Model, Oracle, Rows};

/// The most cells that a list of tuples may have: 2 GB in NumPy.
pub(crate) const MAX_LISTED_CELLS: usize = 1 << 28;

/// A tuple in each row, with blanks for the other factors.
pub(crate) struct Missing {
    tuples: Rows,
    limit: usize,
    /// With more, the list is refused.
    most: usize,
}

impl Missing {
    pub fn new(width: usize, limit: Option<usize>) -> Self {
        let limit = limit.unwrap_or(usize::MAX);
        let most = memory::affordable(limit.min(MAX_LISTED_CELLS / width), 12 * width);
        Self { tuples: Rows::new(width), limit: limit.min(most + 1), most }
    }

    /// Adds a tuple for each of the stem's ends, up to the limit.
    pub fn add(&mut self, cells: &Cells, stem: &Stem, anchor: Option<Cell>) {
        for end in stem.ends.ones().take(self.limit - self.tuples.len()) {
            let mut tuple = vec![BLANK; self.tuples.width()];
            for part in [stem.cells, &[Cell::new(end)], anchor.as_slice()] {
                cells.write(part, &mut tuple);
            }
            self.tuples.push(&tuple);
        }
    }

    pub fn is_full(&self) -> bool {
        self.tuples.len() == self.limit
    }

    pub fn into_rows(self) -> Result<Rows> {
        let most = self.most;
        ensure!(
            self.tuples.len() <= most,
            "More than {most} tuples are missing, too many to list. Give a lower limit."
        );
        Ok(self.tuples)
    }
}

/// The feasible tuples that no valid row holds, without the model's anchor.
pub fn missing(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    limit: Option<usize>,
    monitor: &Monitor,
) -> Result<Rows> {
    let (rows, _) = valid_rows(model, requirement, rows, monitor)?;
    let mut lister =
        Lister { model, oracle: Oracle::new(model, monitor), list: Missing::new(rows.width(), limit) };
    let walk = Walk::new(model, &rows, monitor);
    requirement.layers.iter().for_each(|layer| walk.run(layer, &mut lister));
    monitor.check().and(lister.list.into_rows())
}

struct Lister<'a> {
    model: &'a Model,
    oracle: Oracle<'a>,
    list: Missing,
}

impl Visitor for Lister<'_> {
    fn visit(&mut self, mut stem: Stem) {
        stem.cover(|_, _, _| {});
        self.oracle.keep_feasible(stem.cells, stem.ends);
        self.list.add(self.model.cells(), &stem, None);
    }

    fn enters_uncovered(&mut self, cells: &[Cell]) -> bool {
        self.oracle.is_feasible(cells)
    }

    fn is_done(&self) -> bool {
        self.list.is_full()
    }
}
