//! Orthogonal arrays: a planner picks the smallest that its rules reach, and the rows are checked.

mod balance;
mod build;
mod collapse;
mod levels;
mod listing;
mod packing;
mod pairwise;
mod plan;
mod planner;
mod seeds;
mod stronger;
#[cfg(test)]
mod tests;

pub use balance::balance;
pub use listing::listing;

use crate::budget::Monitor;
use crate::coverage::{self, Requirement};
use crate::error::{Error, Result, ensure};
use crate::memory;
use crate::model::{Model, Rows, check_levels};
use levels::Levels;
use plan::Plan;
use planner::{Effort, Planner};

/// As NumPy's integers, these take 2 GB.
const MAX_CELLS: usize = 250_000_000;
const MAX_ROWS: usize = 1 << 25;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    /// Blanks are surplus levels of a collapsed array.
    pub rows: Rows,
    /// The rows and levels of the orthogonal array, before any collapse.
    pub notation: String,
    pub construction: String,
    pub is_balanced: bool,
    /// No orthogonal array of the levels that were asked for has fewer rows.
    pub lower_bound: usize,
}

/// The exactly balanced array with the fewest rows that the rules reach.
pub fn orthogonal_array(levels: &[usize], strength: usize, monitor: &Monitor) -> Result<Array> {
    let (wanted, planner) = (&checked(levels, strength)?, &mut Planner::new(Effort::FULL, monitor));
    let plan = planner.smallest(wanted, strength, most_rows(levels));
    monitor.check()?;
    let plan = plan.ok_or_else(|| too_large(levels, wanted.lower_bound(strength), "collapse=True, "))?;
    realize(planner, &plan, plan.rows, levels, strength)
}

/// An array of exactly so many rows.
pub fn with_rows(rows: usize, levels: &[usize], strength: usize, monitor: &Monitor) -> Result<Array> {
    let (wanted, planner) = (&checked(levels, strength)?, &mut Planner::new(Effort::FULL, monitor));
    let (least, divisor) = (wanted.lower_bound(strength), wanted.divisor(strength));
    if rows.max(least) > most_rows(levels) {
        return Err(too_large(levels, rows.max(least), ""));
    }
    let name = format!("L{rows}({wanted}) of strength {strength}");
    ensure!(
        rows >= least && rows.is_multiple_of(divisor),
        "{name} cannot exist: its rows must be a multiple of {divisor}, and at least {least}."
    );
    let sizes = crate::algebra::divisors(rows);
    let plan = sizes.into_iter().rev().find_map(|size| planner.exactly(size, wanted, strength));
    monitor.check()?;
    let advice = "Use orthogonal_array for the smallest that tway can build.";
    let plan =
        plan.ok_or_else(|| Error::Invalid(format!("tway knows no construction of {name}. {advice}")))?;
    realize(planner, &plan, rows, levels, strength)
}

/// Rows that hold every tuple, cut from an orthogonal array that may have more levels.
pub fn collapsed(levels: &[usize], strength: usize, merge: bool, monitor: &Monitor) -> Result<Array> {
    let (wanted, planner) = (&checked(levels, strength)?, &mut Planner::new(Effort::FULL, monitor));
    let tuples = wanted.each().take(strength).fold(1, usize::saturating_mul);
    let mut best: Option<Array> = None;
    let candidates = (tuples <= most_rows(levels))
        .then(|| collapse::candidates(planner, levels, strength, most_rows(levels)));
    for (plan, raised) in candidates.into_iter().flatten() {
        if best.is_some() && (!merge || plan.rows * levels.len() > 100_000) {
            break;
        }
        let mut array = realize(planner, &plan, plan.rows, &raised, strength)?;
        array.rows = collapse::collapse(&array.rows, (&raised, levels), strength, merge, monitor);
        (array.is_balanced, array.lower_bound) = (raised == levels, wanted.lower_bound(strength));
        let cost = |array: &Array| (array.rows.len(), !array.is_balanced);
        best = best.into_iter().chain([array]).min_by_key(cost);
    }
    monitor.check()?;
    let array = best.ok_or_else(|| too_large(levels, tuples, ""))?;
    if !array.is_balanced {
        let model = Model::new(levels.to_vec(), Vec::new(), monitor)?;
        let report =
            coverage::coverage(&model, &Requirement::new(&model, strength, &[])?, &array.rows, monitor)?;
        if report.covered() != report.total {
            return Err(Error::Internal("the collapsed array misses a tuple".into()));
        }
    }
    Ok(array)
}

/// The smallest exact array within `max_rows` that a brief look finds, for a search to start from.
pub fn smallest_within(
    levels: &[usize],
    strength: usize,
    max_rows: usize,
    monitor: &Monitor,
) -> Option<Rows> {
    let (wanted, planner) = (&checked(levels, strength).ok()?, &mut Planner::new(Effort::QUICK, monitor));
    let plan = planner.smallest(wanted, strength, max_rows.min(most_rows(levels)))?;
    realize(planner, &plan, plan.rows, levels, strength).ok().map(|array| array.rows)
}

fn checked(levels: &[usize], strength: usize) -> Result<Levels> {
    check_levels(levels)?;
    let factors = levels.len();
    ensure!(
        (1..=factors).contains(&strength),
        "strength={strength} must be from 1 to the {factors} factors."
    );
    Ok(Levels::of(levels.iter().copied()))
}

fn most_rows(levels: &[usize]) -> usize {
    MAX_ROWS.min(MAX_CELLS / levels.len())
}

fn too_large(levels: &[usize], least: usize, remedy: &str) -> Error {
    let (factors, most) = (levels.len(), most_rows(levels));
    let need = match least {
        usize::MAX => "it needs over 1e19 rows".into(),
        _ if least > most => format!("it needs at least {least} rows"),
        _ => "every construction known to tway has more rows than that".into(),
    };
    Error::Invalid(format!(
        "This orthogonal array is too large: the limit for {factors} factors is {most} rows, and {need}. \
         Use {remedy}a lower strength, fewer levels, or covering_array."
    ))
}

/// Builds the rows and verifies them.
fn realize(
    planner: &mut Planner,
    plan: &Plan,
    rows: usize,
    levels: &[usize],
    strength: usize,
) -> Result<Array> {
    let (wanted, monitor) = (Levels::of(levels.iter().copied()), planner.monitor);
    let constant = levels.len() - wanted.factors();
    let constant = if constant > 0 { format!("1^{constant} ") } else { String::new() };
    let notation = format!("L{rows}({})", format!("{constant}{wanted}").trim_end());
    let bytes = rows * (14 * levels.len() + 24);
    ensure!(
        memory::is_granted(bytes as f64),
        "{notation} is too large: it needs about {:.1} GB of memory. Use a lower strength, or covering_array.",
        bytes as f64 / 1e9
    );
    ensure!(
        balance::work(rows, &wanted, strength) <= balance::MAX_WORK,
        "{notation} is too large to verify at strength {strength}. Use a lower strength, or fewer factors."
    );
    let rows = build::build(plan, rows, levels, &mut planner.differences, monitor)?;
    let uneven = balance::first_uneven(&rows, levels, strength, monitor);
    monitor.check()?;
    if let Some(factors) = uneven {
        return Err(Error::Internal(format!("factors {factors:?} of {notation} are not balanced")));
    }
    let (construction, lower_bound) = (plan.describe(), wanted.lower_bound(strength));
    Ok(Array { rows, notation, construction, is_balanced: true, lower_bound })
}
