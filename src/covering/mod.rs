//! Covering arrays: bound, build, shrink, and a check of the result.

pub(crate) mod bound;
mod climb;
mod clique;
mod construct;
mod draft;
mod fill;
pub(crate) mod finish;
mod greedy;
mod job;
mod partial;
mod pipeline;
pub(crate) mod plots;
mod shrink;
pub(crate) mod size;
pub(crate) mod start;
mod tabu;
#[cfg(test)]
mod tests;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::budget::{Budget, Monitor, Search};
use crate::coverage::{Group, Requirement};
use crate::error::{Result, ensure};
use crate::model::{Model, Rows};
pub(crate) use climb::climb;
pub(crate) use draft::Sketch;
pub(crate) use job::Job;
pub(crate) use pipeline::Pipeline;
pub(crate) use shrink::Shrinker;

#[derive(Clone, Debug)]
pub struct Request {
    pub strength: usize,
    pub groups: Vec<Group>,
    /// Rows that come first, in order. Their blanks are filled.
    pub include: Rows,
    /// The only way to get an incomplete design.
    pub max_rows: Option<usize>,
}

#[cfg(test)]
impl Request {
    pub fn new(model: &Model, strength: usize) -> Self {
        Self { strength, groups: Vec::new(), include: Rows::new(model.factor_count()), max_rows: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Design {
    pub rows: Rows,
    /// For each cell, row by row, whether coverage does not need it.
    pub free: Vec<bool>,
    /// No complete design has fewer rows.
    pub lower_bound: usize,
    pub covered: u64,
    pub total: u64,
}

pub fn covering_array(
    model: &Model,
    request: &Request,
    search: &Search,
    monitor: &Monitor,
) -> Result<Design> {
    let requirement = &Requirement::of_design(model, request.strength, &request.groups)?;
    let job = Job { model, requirement, included: &request.include, monitor };
    let (included, max_rows) = (request.include.len(), request.max_rows.unwrap_or(usize::MAX));
    ensure!(max_rows >= 1, "max_rows must be 1 or more.");
    ensure!(max_rows >= included, "max_rows={max_rows} is fewer than the {included} rows to include.");
    size::check(model, requirement, included, request.max_rows)?;
    // Under `max_rows` a second search may follow the first, and the two share the time.
    let time_limit =
        search.time_limit.map(|seconds| if request.max_rows.is_some() { seconds / 2.0 } else { seconds });
    let new_budget =
        || Budget::new(&Search { time_limit, ..*search }, usual_work(model, requirement), monitor);
    let (budget, rng) = (&mut new_budget()?, &mut Pcg64Mcg::seed_from_u64(search.seed));

    finish::leave_time(job, budget);

    let mut rows = job.base()?;
    let mut lower_bound = bound::first_bound(model, requirement, job.included, monitor);
    let can_complete = max_rows >= lower_bound;
    if can_complete {
        let mut pipeline = Pipeline::new(job, budget, rng, lower_bound);
        rows = pipeline.smallest(&rows);
        lower_bound = pipeline.lower_bound;
    }
    let is_complete = can_complete && rows.len() <= max_rows;
    if !is_complete {
        rows = partial::best_coverage(job, rows.full, max_rows, &mut new_budget()?, rng).into();
    }
    let design = finish::design(job, rows, lower_bound, rng)?;
    finish::verify(job, &design, is_complete).and(Ok(design))
}

/// No complete design of this strength has fewer rows.
pub fn lower_bound(model: &Model, strength: usize, monitor: &Monitor) -> Result<usize> {
    let requirement = Requirement::new(model, strength, &[])?;
    requirement.check_countable(model)?;
    let bound = bound::first_bound(model, &requirement, &Rows::new(model.factor_count()), monitor);
    monitor.check().and(Ok(bound))
}

/// The default budget. It grows with the model, from about 10 ms to a few seconds.
pub(crate) fn usual_work(model: &Model, requirement: &Requirement) -> u64 {
    let tuples = requirement.combinations(model);
    let size = tuples.max((model.factor_count() as f64).powi(6) / 1000.0);
    // Under constraints, algebra seldom helps with many levels, and many rows take long to settle.
    let rows = if model.has_constraints() { size::expected_total(model, requirement) } else { 0.0 };
    match requirement.highest_strength() {
        ..=2 => (8e3 * size.max(rows * rows / 4.0)).clamp(8e6, 1.6e8).max((500.0 * tuples).min(2e9)) as u64,
        _ if model.has_constraints() => (5e4 * size).clamp(2e8, 1.1e9) as u64,
        _ => (5e4 * size).clamp(5e7, 1.5e9) as u64,
    }
}
