//! Refuses a job that cannot fit in memory, before any of it is done.

use itertools::Itertools;

use crate::coverage::{Layer, Requirement};
use crate::error::{Result, ensure};
use crate::memory;
use crate::model::Model;

const MAX_BYTES: f64 = 16e9;

/// About as many rows as a greedy design of this layer has: for equal levels, the tuples of one set of
/// factors times half the logarithm of the number of sets.
pub(super) fn expected_rows(model: &Model, layer: &Layer) -> f64 {
    let sizes = layer.factors.iter().map(|&factor| model.required(factor).count() as f64);
    let sizes = sizes.sorted_by(|a, b| b.total_cmp(a)).collect_vec();
    let mut sets = 1.0;
    let among_first = sizes.windows(layer.strength).enumerate().map(|(more, smallest)| {
        sets *= if more == 0 { 1.0 } else { (layer.strength + more) as f64 / more as f64 };
        // Only whole bits, which every machine agrees on.
        smallest.iter().product::<f64>() * (0.7 + 0.3 * f64::from((sets as u128).ilog2())).max(1.0)
    });
    among_first.fold(0.0, f64::max)
}

pub(crate) fn expected_total(model: &Model, requirement: &Requirement) -> f64 {
    requirement.layers.iter().map(|layer| expected_rows(model, layer)).fold(0.0, f64::max)
}

pub(crate) fn check(
    model: &Model,
    requirement: &Requirement,
    included: usize,
    max_rows: Option<usize>,
) -> Result<()> {
    let needed = expected_total(model, requirement);
    let rows = (needed + included as f64).min(max_rows.map_or(f64::INFINITY, |rows| 10.0 * rows as f64));
    // Up to four tallies live at once, each with two bits for every cell and 14 bytes for every factor.
    let row_bytes = 4.0 * (model.cells().count() as f64 / 4.0 + 14.0 * model.factor_count() as f64 + 64.0);
    let table = |layer: &Layer| layer.combinations(model, layer.strength - 1);
    let bytes = rows * row_bytes + requirement.layers.iter().map(table).fold(0.0, f64::max);
    ensure!(
        bytes <= MAX_BYTES && memory::is_granted(bytes),
        "This design is too large: about {needed:.1e} rows to cover {:.1e} tuples at strength {}, in about {} GB \
         of memory. Use a lower strength, fewer levels, or groups for the factors that matter most.",
        requirement.combinations(model),
        requirement.highest_strength(),
        if bytes < 1e15 { format!("{:.1}", bytes / 1e9) } else { format!("{:.1e}", bytes / 1e9) },
    );
    requirement.check_countable(model)
}
