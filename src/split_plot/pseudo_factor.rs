//! The method of Fisher, Lekivetz and Morgan: one more factor, with a level for each setting of the hard
//! factors, is covered together with the easy ones.

use itertools::Itertools;
use rand_pcg::Pcg64Mcg;

use super::{Layout, Request};
use crate::budget::Budget;
use crate::covering::plots::{Aim, Plots};
use crate::covering::{Job, Pipeline, bound, finish, size};
use crate::error::{Result, ensure};
use crate::model::{BLANK, Formula, Level, Model, Rows};

/// `complete` is a complete design, whose settings of the hard factors are taken over.
pub(super) fn layout(
    job: Job,
    request: &Request,
    complete: &Rows,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Result<Layout> {
    let (hard, pseudo, monitor) = (&request.hard, job.model.factor_count(), job.monitor);
    let plots = Plots::group(complete, hard, Aim::Rows).members;
    let settings = complete.select(plots.iter().map(|rows| rows[0]));
    let model = &with_pseudo_factor(job, hard, &settings)?;
    let requirement = &job.requirement.merging(model, hard, pseudo);
    let included = &included_rows(job, request, &plots)?;
    let job = Job { model, requirement, included, monitor };
    size::check(model, requirement, included.len(), None)?;

    let base = job.base()?;
    let lower_bound = bound::first_bound(model, requirement, included, monitor);
    let sketch = budget.within(1.0, |part| Pipeline::new(job, part, rng, lower_bound).smallest(&base));
    let (extended, needed) = finish::filled(job, sketch, rng)?;
    if let Some(size) = request.rows_per_plot {
        let more = extended.len().div_ceil(plots.len());
        ensure!(
            extended.len() == included.len(),
            "rows_per_plot={size} is too few for the pseudo-factor method, in which each whole plot meets \
             every easy level: it took {} rows in {} plots. Try {more} or more, or the direct method.",
            extended.len(),
            plots.len()
        );
    }
    let mut rows = Rows::from_rows(pseudo, extended.iter().map(|row| &row[..pseudo]));
    for (row, levels) in extended.iter().enumerate() {
        hard.iter().for_each(|&factor| rows[row][factor] = settings[usize::from(levels[pseudo])][factor]);
    }
    let plots = Plots::group(&extended, &[pseudo], Aim::Rows);
    let is_easy = (0..pseudo).map(|factor| !hard.contains(&factor)).collect_vec();
    let free = needed
        .iter()
        .flat_map(|row| row.iter().zip(&is_easy).map(|(&level, &is_easy)| is_easy && level == BLANK));
    Ok(Layout { rows, free: free.collect(), plots: plots.members })
}

/// Only the hard factors that constraints involve are tied to the new one. The others are written in afterwards.
fn with_pseudo_factor(job: Job, hard: &[usize], settings: &Rows) -> Result<Model> {
    let (cells, pseudo) = (job.model.cells(), job.model.factor_count());
    let mut constraints = Vec::new();
    for &factor in hard.iter().filter(|&&factor| job.model.is_constrained(factor)) {
        for level in 0..cells.levels()[factor] as Level {
            let elsewhere = settings.iter().positions(|row| row[factor] != level).map(|plot| plot as Level);
            constraints
                .push(Formula::Any(vec![Formula::is(pseudo, elsewhere), Formula::is(factor, [level])]));
        }
    }
    job.model.derive(&[settings.len()], constraints, job.monitor)
}

/// The included rows in their plots, and then blank ones that bring each plot to its size.
fn included_rows(job: Job, request: &Request, plots: &[Vec<usize>]) -> Result<Rows> {
    let width = job.model.factor_count();
    let mut rows = Rows::from_rows(width + 1, job.included.iter().map(|row| [row, &[BLANK]].concat()));
    for (plot, members) in (0..).zip(plots) {
        let given = members
            .iter()
            .filter(|&&row| row < job.included.len())
            .inspect(|&&row| rows[row][width] = plot)
            .count();
        let size = request.rows_per_plot.unwrap_or(given);
        ensure!(given <= size, "rows_per_plot={size} is too few: {given} included rows share a whole plot.");
        (given..size).for_each(|_| rows.push(&[vec![BLANK; width], vec![plot]].concat()));
    }
    Ok(rows)
}
