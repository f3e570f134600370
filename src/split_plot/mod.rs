//! Covering arrays in which hard-to-change factors are seldom reset.

mod direct;
mod ordering;
mod pseudo_factor;
mod settings;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

pub use ordering::order_by_changes;

use crate::budget::{Budget, Monitor, Search};
use crate::coverage::{self, Group, Requirement};
use crate::covering::plots::{Aim, Plots};
use crate::covering::{self, Design, Job, bound, finish, size};
use crate::error::{Error, Result, ensure};
use crate::model::{BLANK, Model, Rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Direct,
    PseudoFactor,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub strength: usize,
    pub groups: Vec<Group>,
    /// Rows that must appear, each inside a whole plot.
    pub include: Rows,
    pub hard: Vec<usize>,
    pub method: Method,
    /// In rows. Without it, the fewest plots come before the fewest rows.
    pub reset_cost: Option<f64>,
    pub rows_per_plot: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct SplitPlot {
    pub design: Design,
    /// For each row, counting from 0.
    pub whole_plot: Vec<usize>,
    /// No complete design has fewer whole plots.
    pub plot_bound: usize,
}

/// Complete rows, the included ones first, and their plots.
struct Layout {
    rows: Rows,
    free: Vec<bool>,
    plots: Vec<Vec<usize>>,
}

pub fn split_plot(model: &Model, request: &Request, search: &Search, monitor: &Monitor) -> Result<SplitPlot> {
    let requirement = &Requirement::of_design(model, request.strength, &request.groups)?;
    let job = Job { model, requirement, included: &request.include, monitor };
    check(job, request)?;
    let budget = &mut Budget::new(search, covering::usual_work(model, requirement) * 5 / 4, monitor)?;
    let rng = &mut Pcg64Mcg::seed_from_u64(search.seed);
    let included = job.base()?;
    finish::leave_time(job, budget);

    let mut row_bound = bound::first_bound(model, requirement, job.included, monitor);
    let (rows, mut plot_bound) = settings::fewest(job, &request.hard, included, budget, rng)?;
    if let Some(size) = request.rows_per_plot {
        plot_bound = plot_bound.max(row_bound.div_ceil(size));
    }
    row_bound = row_bound.max(plot_bound * request.rows_per_plot.unwrap_or(1));
    let layout = match request.method {
        Method::Direct => direct::layout(job, request, rows, (plot_bound, row_bound), budget, rng)?,
        Method::PseudoFactor => pseudo_factor::layout(job, request, &rows, budget, rng)?,
    };
    let Layout { rows, free, plots } = layout;
    let design = finish::counted(job, rows, free, row_bound)?;
    finish::verify(job, &design, true)?;
    let agree = |plot: &Vec<usize>| {
        request.hard.iter().all(|&f| plot.iter().map(|&row| design.rows[row][f]).all_equal())
    };
    let is_sized = |plot: &Vec<usize>| request.rows_per_plot.is_none_or(|size| plot.len() == size);
    if plots.len() < plot_bound || !plots.iter().all(|plot| agree(plot) && is_sized(plot)) {
        return Err(Error::Internal("a whole plot is broken".into()));
    }
    let result = arrange(job, design, plots, plot_bound, rng);
    monitor.check().and(Ok(result))
}

fn check(job: Job, request: &Request) -> Result<()> {
    let (hard, count) = (&request.hard, job.model.factor_count());
    let distinct = hard.iter().all(|&factor| factor < count) && hard.iter().all_unique();
    ensure!(distinct, "hard must list distinct factors of the model, not {hard:?}.");
    let cost = request.reset_cost.unwrap_or(0.0);
    ensure!(cost.is_finite() && cost >= 0.0, "reset_cost={cost} must be a finite number, 0 or more.");
    ensure!(
        request.reset_cost.is_none() || request.method == Method::Direct,
        "reset_cost cannot change a pseudo-factor design. Leave it out, or use the direct method."
    );
    let size = request.rows_per_plot.unwrap_or(1);
    let easy = (0..count).filter(|factor| !hard.contains(factor));
    let distinct_rows = easy.map(|factor| job.model.possible(factor).count()).fold(1, usize::saturating_mul);
    ensure!(size >= 1, "rows_per_plot must be 1 or more.");
    ensure!(
        size <= distinct_rows,
        "rows_per_plot={size} would repeat rows: the easy factors allow only {distinct_rows}."
    );
    let most_plots = size::expected_total(job.model, job.requirement) as usize;
    size::check(
        job.model,
        job.requirement,
        job.included.len().saturating_add((size - 1).saturating_mul(most_plots)),
        None,
    )
}

/// The rows with only their hard cells, and the stated cells of included rows.
fn pins(job: Job, rows: &Rows, hard: &[usize]) -> Rows {
    let mut pins = Rows::from_flat(rows.width(), vec![BLANK; rows.flat().len()]);
    for row in 0..rows.len() {
        pins[row][..job.pinned(row).len()].copy_from_slice(job.pinned(row));
        hard.iter().for_each(|&factor| pins[row][factor] = rows[row][factor]);
    }
    pins
}

/// Puts each plot's rows together, in the order in which they would raise coverage.
fn arrange(
    job: Job,
    design: Design,
    mut plots: Vec<Vec<usize>>,
    plot_bound: usize,
    rng: &mut Pcg64Mcg,
) -> SplitPlot {
    let Design { rows, free, .. } = &design;
    let order =
        coverage::by_rising_coverage(job.model, job.requirement, rows, job.included.len(), rng, job.monitor);
    let rank = (0..order.len()).sorted_by_key(|&rank| order[rank]).collect_vec();
    plots.iter_mut().for_each(|plot| plot.sort_by_key(|&row| rank[row]));
    plots.sort_by_key(|plot| rank[plot[0]]);
    let whole_plot = plots.iter().enumerate().flat_map(|(plot, rows)| vec![plot; rows.len()]).collect();
    let order = plots.concat();
    let free = order.iter().flat_map(|&row| &free[row * rows.width()..][..rows.width()]).copied().collect();
    SplitPlot { design: Design { rows: rows.select(order), free, ..design }, whole_plot, plot_bound }
}

fn count_plots(rows: &Rows, hard: &[usize]) -> usize {
    Plots::group(rows, hard, Aim::Rows).len()
}
