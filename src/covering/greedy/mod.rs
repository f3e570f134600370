//! Completes a draft one factor at a time (in-parameter-order growth, after Lei and others).
//!
//! For each factor, every row first takes the level that covers the most open tuples. The tuples left
//! over then go into blank cells, or into new rows.

mod column;
mod table;

use super::draft::Draft;
use crate::budget::Monitor;
use crate::coverage::Requirement;
use column::Column;
use table::OpenTuples;

/// Returns the work done.
pub(super) fn complete(draft: &mut Draft, requirement: &Requirement, monitor: &Monitor) -> u64 {
    let (mut work, mut open) = (0, OpenTuples::default());
    for layer in &requirement.layers {
        for position in (layer.strength - 1..layer.factors.len()).take_while(|_| !monitor.is_cancelled()) {
            work += Column::new(draft, layer, position, monitor).cover(&mut open);
        }
    }
    work + draft.oracle.work()
}
