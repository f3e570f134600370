//! Covering arrays: bound, build, shrink, and a check of the result.

mod bound;
mod draft;
mod fill;
mod greedy;
mod job;
mod partial;
mod shrink;
mod size;
mod tabu;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::budget::{Budget, Monitor, Search};
use crate::coverage::{self, Group, Requirement};
use crate::error::{Error, Result, ensure};
use crate::model::{BLANK, Model, Rows};
use draft::Draft;
use job::Job;
use shrink::{Shrinker, knob};

#[derive(Clone, Debug)]
pub struct Request {
    pub strength: usize,
    pub groups: Vec<Group>,
    /// Rows that come first, in order. Their blanks are filled.
    pub include: Rows,
    /// The only way to get an incomplete design.
    pub max_rows: Option<usize>,
}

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
    let requirement = &Requirement::new(model, request.strength, &request.groups)?;
    let job = Job { model, requirement, included: &request.include, monitor };
    let (included, max_rows) = (request.include.len(), request.max_rows.unwrap_or(usize::MAX));
    ensure!(max_rows >= 1, "max_rows must be 1 or more.");
    ensure!(max_rows >= included, "max_rows={max_rows} is fewer than the {included} rows to include.");
    size::check(model, requirement, included, request.max_rows)?;
    let mut budget = Budget::new(search, knob("WORK", usual_work(model, requirement)) as u64, monitor)?;
    let mut rng = Pcg64Mcg::seed_from_u64(search.seed);
    let t0 = std::time::Instant::now();
    let trace = |what: &str, n: usize| {
        if knob("V", 0.) > 0. {
            eprintln!("{what} {n} {:?}", t0.elapsed())
        }
    };

    let start = model.complete(job.included, monitor)?;
    let lower_bound = bound::first_bound(model, requirement, job.included, monitor).rows;
    trace("bound", lower_bound);
    let mut rows = start.clone();
    if max_rows >= lower_bound {
        let core = knob("CORE", 0.) as usize;
        let mut stated = job.included.clone();
        if core > 0 {
            let count = model.cells().levels().iter().filter(|&&l| l >= core).count();
            let part = requirement.among_largest(model, count);
            let job = Job { requirement: &part, ..job };
            let mut draft = Draft::new(model, stated, rows, monitor);
            greedy::complete(&mut draft, &part, monitor);
            trace("core greedy", draft.full.len());
            let mut shrinker = Shrinker::new(job, draft.full, &mut rng);
            while shrinker.best().len() > lower_bound && budget.spent() < budget.allowed() / 4 * 3 {
                shrinker.advance(lower_bound, &mut budget, &mut rng);
            }
            rows = shrinker.best().clone();
            trace("core", rows.len());
            trace("steps", shrinker.steps() as usize);
            stated = rows.clone();
            for r in 0..rows.len() {
                for &f in &model.cells().order()[count.max(request.strength)..] {
                    stated[r][f] = BLANK;
                }
            }
        }
        let goal = lower_bound.max(rows.len());
        let mut draft = Draft::new(model, stated, rows, monitor);
        greedy::complete(&mut draft, requirement, monitor);
        rows = draft.full;
        trace("greedy", rows.len());
        if rows.len() > goal && budget.remains() {
            let mut shrinker = Shrinker::new(job, rows, &mut rng);
            trace("load", 0);
            while shrinker.best().len() > goal && budget.remains() {
                shrinker.advance(goal, &mut budget, &mut rng);
            }
            rows = shrinker.best().clone();
            trace("steps", shrinker.steps() as usize);
        }
        trace("shrink", rows.len());
    }
    let is_complete = max_rows >= lower_bound && rows.len() <= max_rows;
    if !is_complete {
        rows = resize(job, rows, max_rows, &mut rng);
        let mut budget = Budget::new(search, knob("WORK", usual_work(model, requirement)) as u64, monitor)?;
        rows = partial::maximise(job, rows, &mut budget, &mut rng);
    }
    let design = finish(job, rows, lower_bound, &mut rng);
    trace("finish", 0);
    monitor.check()?;
    verify(job, &design, is_complete).and(Ok(design))
}

/// Keeps the rows that cover most, or adds rows of evenly spread levels.
fn resize(job: Job, mut rows: Rows, count: usize, rng: &mut Pcg64Mcg) -> Rows {
    let Job { model, requirement, included, monitor } = job;
    if rows.len() > count {
        let order = coverage::by_rising_coverage(model, requirement, &rows, included.len(), rng, monitor);
        return rows.select(order.into_iter().take(count));
    }
    let mut stated = included.clone();
    while rows.len() < count {
        rows.push(model.witness());
        stated.push(&vec![BLANK; rows.width()]);
    }
    fill::evenly(Draft::new(model, stated, rows, monitor), rng, monitor)
}

/// Fills the free cells, orders the rows and counts what they cover.
fn finish(job: Job, rows: Rows, lower_bound: usize, rng: &mut Pcg64Mcg) -> Design {
    let Job { model, requirement, included, monitor } = job;
    let needed = coverage::needed_cells(model, requirement, &rows, included, monitor);
    let rows = fill::evenly(Draft::new(model, needed.clone(), rows, monitor), rng, monitor);
    let order = coverage::by_rising_coverage(model, requirement, &rows, included.len(), rng, monitor);
    let free = order.iter().flat_map(|&row| needed[row].iter().map(|&level| level == BLANK)).collect();
    let rows = rows.select(order);
    let (gains, total) = coverage::count(model, requirement, &rows, monitor);
    Design { rows, free, lower_bound, covered: gains.iter().sum(), total }
}

fn verify(job: Job, design: &Design, is_complete: bool) -> Result<()> {
    let Design { rows, covered, total, lower_bound, .. } = design;
    let is_kept =
        job.included.flat().iter().zip(rows.flat()).all(|(&given, &got)| given == BLANK || given == got);
    let fault = if !is_kept || rows.len() < job.included.len() {
        "an included row changed"
    } else if rows.flat().contains(&BLANK) || !rows.iter().all(|row| job.model.allows(row)) {
        "a row breaks a constraint"
    } else if is_complete && covered != total {
        "the design misses a tuple"
    } else if covered == total && rows.len() < *lower_bound {
        "the design is smaller than its lower bound"
    } else {
        return Ok(());
    };
    Err(Error::Internal(fault.into()))
}

/// No complete design of this strength has fewer rows.
pub fn lower_bound(model: &Model, strength: usize, monitor: &Monitor) -> Result<usize> {
    let requirement = Requirement::new(model, strength, &[])?;
    requirement.check_countable(model)?;
    let bound = bound::first_bound(model, &requirement, &Rows::new(model.factor_count()), monitor);
    monitor.check().and(Ok(bound.rows))
}

/// The default budget. It grows with the model, from about 10 ms to a few seconds.
fn usual_work(model: &Model, requirement: &Requirement) -> f64 {
    let tuples = requirement.combinations(model);
    let size = tuples.max((model.factor_count() as f64).powi(3));
    match requirement.highest_strength() {
        ..=2 => (8e3 * size).clamp(8e6, 2.7e8).max((500.0 * tuples).min(2e9)),
        _ => (5e4 * size).clamp(5e7, 2e9),
    }
}
