//! The direct method: the search for covering arrays, with rows held together in whole plots.

use itertools::Itertools;
use rand_pcg::Pcg64Mcg;

use super::{Layout, Request, count_plots, pins};
use crate::budget::Budget;
use crate::coverage::{self, Requirement, Tally};
use crate::covering::plots::{Aim, Plots};
use crate::covering::{Job, Pipeline, Shrinker, climb, finish};
use crate::error::Result;
use crate::model::Rows;

/// Numbers of plots that are tried between the fewest and that of a plain array.
const TRADE_OFFS: usize = 6;

/// `rows` are complete, with the fewest plots that are known.
pub(super) fn layout(
    job: Job,
    request: &Request,
    rows: Rows,
    (plot_bound, row_bound): (usize, usize),
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Result<Layout> {
    let mut search = Search { job, hard: &request.hard, row_bound, rng };
    if let Some(size) = request.rows_per_plot {
        let (rows, plots) = search.equal_plots(rows, size, plot_bound, budget)?;
        return search.use_spare_rows(request, rows, plots, budget);
    }
    let rows = match request.reset_cost {
        _ if request.hard.is_empty() => search.plain(budget)?,
        None => search.fewest_rows(&rows, 0, budget),
        Some(cost) => search.cheapest(rows, cost, budget)?,
    };
    let (rows, needed) =
        finish::filled(Job { included: &pins(job, &rows, &request.hard), ..job }, rows.into(), rng)?;
    let plots = Plots::group(&rows, &request.hard, Aim::Rows).members;
    Ok(Layout { rows, free: needed.blanks(), plots })
}

struct Search<'s, 'a> {
    job: Job<'a>,
    hard: &'s [usize],
    row_bound: usize,
    rng: &'s mut Pcg64Mcg,
}

impl Search<'_, '_> {
    fn plain(&mut self, budget: &mut Budget) -> Result<Rows> {
        let base = self.job.base()?;
        Ok(budget
            .within(0.5, |part| Pipeline::new(self.job, part, self.rng, self.row_bound).smallest(&base).full))
    }

    /// With up to this many plots, or as many as there are.
    fn fewest_rows(&mut self, rows: &Rows, count: usize, budget: &mut Budget) -> Rows {
        if rows.len() <= self.row_bound || !budget.remains() {
            return rows.clone();
        }
        let mut plots = Plots::group(rows, self.hard, Aim::Rows);
        plots.split_into(count);
        budget.within(1.0, |part| {
            Shrinker::in_plots(self.job, rows, Some(plots), part, self.rng).finish(self.row_bound, part).0
        })
    }

    /// Gives the design more plots step by step, for as long as the rows that they save could pay for them.
    fn cheapest(&mut self, rows: Rows, reset_cost: f64, budget: &mut Budget) -> Result<Rows> {
        let hard = self.hard;
        let cost = |rows: &Rows| reset_cost * count_plots(rows, hard) as f64 + rows.len() as f64;
        let mut rows = budget.within(0.35, |part| self.fewest_rows(&rows, 0, part));
        let (fewest, spare) = (count_plots(&rows, hard), rows.len() - self.row_bound);
        if reset_cost >= spare as f64 {
            return Ok(rows);
        }
        let plain = budget.within(0.7, |part| self.plain(part))?;
        let (least_rows, mut best) = (plain.len(), rows.clone());
        // A plain array may hold together in fewer plots with no more rows.
        let plots = Plots::group(&plain, hard, Aim::Plots);
        let merged = budget.within(0.4, |part| {
            Shrinker::in_plots(self.job, &plain, Some(plots), part, self.rng).finish(fewest, part).0
        });
        let most = count_plots(&merged, hard);
        best = std::cmp::min_by(best, merged, |a, b| cost(a).total_cmp(&cost(b)));
        let pays = |count: usize, best: &Rows| reset_cost * count as f64 + (least_rows as f64) < cost(best);
        let counts = (fewest + 1..most).filter(|&count| pays(count, &best)).collect_vec();
        let counts = counts.iter().step_by(counts.len().div_ceil(TRADE_OFFS).max(1));
        for (left, &count) in (1..=counts.len()).rev().zip(counts) {
            if pays(count, &best) {
                rows = budget.within(1.0 / left as f64, |part| self.fewest_rows(&rows, count, part));
                best = std::cmp::min_by(best, rows.clone(), |a, b| cost(a).total_cmp(&cost(b)));
            }
        }
        Ok(best)
    }

    /// Cuts and pads the plots to one size, and then takes whole ones away.
    fn equal_plots(
        &mut self,
        rows: Rows,
        size: usize,
        bound: usize,
        budget: &mut Budget,
    ) -> Result<(Rows, Vec<Vec<usize>>)> {
        let fits = |rows: &Rows| {
            Plots::group(rows, self.hard, Aim::Rows).members.iter().all(|plot| plot.len() <= size)
        };
        let mut rows = match size {
            _ if fits(&rows) => rows,
            _ if size == 1 || self.hard.is_empty() => self.plain(budget)?,
            _ => budget.within(0.3, |part| self.fewest_rows(&rows, 0, part)),
        };
        let groups = Plots::group(&rows, self.hard, Aim::Rows).members;
        let mut plots = groups.iter().flat_map(|plot| plot.chunks(size)).map(<[_]>::to_vec).collect_vec();
        for plot in &mut plots {
            let copy = rows[plot[0]].to_vec();
            plot.resize_with(size, || {
                rows.push(&copy);
                rows.len() - 1
            });
        }
        if plots.len() <= bound || !budget.remains() {
            return Ok((rows, plots));
        }
        let plots = Plots::of(plots, rows.width(), self.hard, Aim::EqualPlots);
        let (rows, plots) = budget.within(0.7, |part| {
            Shrinker::in_plots(self.job, &rows, Some(plots), part, self.rng).finish(bound, part)
        });
        Ok((rows, plots.expect("the search had plots").members))
    }

    /// The cells that coverage does not need raise it at the next strength.
    fn use_spare_rows(
        &mut self,
        request: &Request,
        rows: Rows,
        plots: Vec<Vec<usize>>,
        budget: &mut Budget,
    ) -> Result<Layout> {
        let Job { model, requirement, monitor, .. } = self.job;
        let pins = &pins(self.job, &rows, self.hard);
        let (mut rows, _) = finish::filled(Job { included: pins, ..self.job }, rows.into(), self.rng)?;
        if let Ok(next) = &Requirement::new(model, request.strength + 1, &[])
            && budget.remains()
        {
            let guard = Tally::new(model, requirement, rows.clone(), monitor);
            let job = Job { requirement: next, included: pins, ..self.job };
            budget.within(1.0, |part| climb(job, &mut rows, Some(guard), part, self.rng));
        }
        let needed = coverage::needed_cells(model, requirement, &rows, pins, monitor);
        Ok(Layout { rows, free: needed.blanks(), plots })
    }
}
