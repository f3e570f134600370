//! Turns rows into a design: free cells filled, rows in order, and everything checked.

use rand_pcg::Pcg64Mcg;

use super::draft::{Draft, Sketch};
use super::job::Job;
use super::{Design, fill, size};
use crate::bits::Block;
use crate::budget::{Budget, Closing};
use crate::coverage::{self, Walk};
use crate::error::{Error, Result};
use crate::model::{BLANK, Rows};

/// Beyond this many row visits, only the cells that the construction left blank count as free.
const MAX_WALK: f64 = 2e8;

/// Tells the budget about how long `design` will take.
pub(crate) fn leave_time(job: Job, budget: &mut Budget) {
    let rows = size::expected_total(job.model, job.requirement);
    let (walk, cells) = (Walk::cost(job.requirement, 1), job.model.factor_count() as f64);
    let blocks = job.model.cells().count().div_ceil(Block::BITS) as f64;
    let counting = walk * (1.5 + blocks / 4.0);
    // Freeing and ordering each stop at a fixed amount of work.
    let polishing =
        (walk * 200.0).min(4e8 / rows) + if walk * rows <= MAX_WALK { 3.0 * counting } else { 0.0 };
    let filling = cells * if job.model.has_constraints() { 150.0 } else { 30.0 };
    // Each cell is propagated, to tell the infeasible tuples from the missing ones.
    let fixed = 1.5 * job.model.cells().count() as f64 * (job.model.constraint_count() as f64).min(1e5);
    budget.leave_time_for(Closing {
        fixed,
        per_row: counting + polishing + filling,
        expected_rows: rows as usize,
    });
}

pub(super) fn design(job: Job, sketch: Sketch, lower_bound: usize, rng: &mut Pcg64Mcg) -> Result<Design> {
    let (rows, needed) = filled(job, sketch, rng)?;
    let order =
        coverage::by_rising_coverage(job.model, job.requirement, &rows, job.included.len(), rng, job.monitor);
    let free = order.iter().flat_map(|&row| needed[row].iter().map(|&level| level == BLANK)).collect();
    counted(job, rows.select(order), free, lower_bound)
}

/// The rows with their free cells filled evenly, and with those cells blank.
pub(crate) fn filled(job: Job, sketch: Sketch, rng: &mut Pcg64Mcg) -> Result<(Rows, Rows)> {
    let Job { model, requirement, included, monitor } = job;
    monitor.check()?;
    let Sketch { stated: mut needed, full } = sketch;
    if Walk::cost(requirement, full.len()) <= MAX_WALK {
        needed = coverage::needed_cells(model, requirement, &full, included, monitor);
    }
    monitor.check()?;
    let rows = match needed.flat().contains(&BLANK) {
        true => {
            fill::evenly(Draft::new(model, Sketch { stated: needed.clone(), full }, monitor), rng, monitor)
        }
        false => full,
    };
    monitor.check().and(Ok((rows, needed)))
}

pub(crate) fn counted(job: Job, rows: Rows, free: Vec<bool>, lower_bound: usize) -> Result<Design> {
    let (gains, total) = coverage::count(job.model, &job.requirement.reported(), &rows, job.monitor);
    job.monitor.check().and(Ok(Design { rows, free, lower_bound, covered: gains.iter().sum(), total }))
}

/// The design's counts come from its rows alone, and validity from the constraints as they were given.
pub(crate) fn verify(job: Job, design: &Design, is_complete: bool) -> Result<()> {
    let Design { rows, covered, total, lower_bound, .. } = design;
    let is_kept =
        job.included.flat().iter().zip(rows.flat()).all(|(&given, &got)| given == BLANK || given == got);
    let lacks = |requirement| {
        let (gains, total) = coverage::count(job.model, &requirement, rows, job.monitor);
        gains.iter().sum::<u64>() != total
    };
    let fault = if !is_kept || rows.len() < job.included.len() {
        "an included row changed"
    } else if rows.flat().contains(&BLANK) || !rows.iter().all(|row| job.model.allows(row)) {
        "a row breaks a constraint"
    } else if is_complete && (covered != total || job.requirement.unreported().is_some_and(lacks)) {
        "the design misses a tuple"
    } else if is_complete && rows.len() < *lower_bound {
        "the design is smaller than its lower bound"
    } else {
        return Ok(());
    };
    job.monitor.check().and(Err(Error::Internal(fault.into())))
}
