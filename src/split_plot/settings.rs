//! The first stage of both methods: as few settings of the hard factors as any complete design needs.

use itertools::Itertools;
use rand_pcg::Pcg64Mcg;

use super::{count_plots, pins};
use crate::budget::Budget;
use crate::covering::plots::{Aim, Plots};
use crate::covering::{Job, Pipeline, Shrinker, Sketch, bound, start};
use crate::error::Result;
use crate::model::{BLANK, Oracle, Rows};

/// A complete design with few whole plots and rows to spare, and a lower bound on the plots.
/// `sketch` holds the included rows.
pub(super) fn fewest(
    job: Job,
    hard: &[usize],
    mut sketch: Sketch,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Result<(Rows, usize)> {
    if hard.is_empty() {
        return Ok((start::complete(job, sketch).0.full, 1));
    }
    let (settings, bound) = cover_hard_factors(job, hard, budget, rng)?;
    let mut oracle = Oracle::new(job.model, job.monitor);
    let mut is_used = vec![false; settings.len()];
    for row in 0..sketch.len() {
        let setting = |plot: usize| {
            hard.iter().map(|&factor| job.model.cells().at(factor, settings[plot][factor])).collect_vec()
        };
        let plot = (0..settings.len())
            .find(|&plot| oracle.fit(&mut sketch.full[row], &setting(plot), job.pinned(row)));
        plot.into_iter().for_each(|plot| is_used[plot] = true);
    }
    is_used.iter().positions(|&is_used| !is_used).for_each(|plot| sketch.full.push(&settings[plot]));
    sketch.stated = pins(job, &sketch.full, hard);
    let mut rows = start::complete_in_plots(job, sketch, hard).full;
    job.monitor.check()?;
    // Constraints between hard and easy factors can call for settings that the hard factors alone do not.
    if count_plots(&rows, hard) > settings.len() {
        let plots = Plots::group(&rows, hard, Aim::Plots);
        rows = budget.within(0.4, |part| {
            Shrinker::in_plots(job, &rows, Some(plots), part, rng).finish(settings.len().max(1), part).0
        });
    }
    // A setting needs no plot if so many easy factors are absent under it that it is in no tuple.
    let is_present = |factor: usize| job.model.required(factor).count() == job.model.possible(factor).count();
    let is_proved = job.requirement.layers.iter().all(|layer| {
        let sure = layer.factors.iter().filter(|&&factor| hard.contains(&factor) || is_present(factor));
        sure.count() >= layer.strength || !layer.factors.iter().any(|factor| hard.contains(factor))
    });
    Ok((rows, if is_proved { bound.max(1) } else { 1 }))
}

fn cover_hard_factors(
    job: Job,
    hard: &[usize],
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Result<(Rows, usize)> {
    let Job { model, monitor, .. } = job;
    let requirement = &job.requirement.among(model, hard);
    if requirement.layers.is_empty() {
        return Ok((Rows::from_rows(model.factor_count(), [model.witness()]), 1));
    }
    let only_hard = Plots::of(Vec::new(), model.factor_count(), hard, Aim::Rows);
    let given = job.included.iter().map(|row| only_hard.setting(row)).unique();
    let given = Rows::from_rows(
        model.factor_count(),
        given.filter(|row| hard.iter().all(|&factor| row[factor] != BLANK)),
    );
    let job = Job { requirement, included: &given, ..job };
    let base = job.base()?;
    // Arrays of very few rows settle at once, and larger ones get up to half of the budget.
    let lower_bound = bound::first_bound(model, requirement, &given, monitor);
    let share = if lower_bound <= 8 && requirement.highest_strength() <= 2 {
        8e6 / budget.usual() as f64
    } else {
        0.5
    };
    let result = budget.within(share.min(0.5), |part| {
        let mut pipeline = Pipeline::new(job, part, rng, lower_bound);
        (pipeline.smallest(&base).full, pipeline.lower_bound)
    });
    monitor.check().and(Ok(result))
}
