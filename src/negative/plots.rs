//! Split plots in which the negative rows join the whole plots of the others wherever they can.

use itertools::Itertools;

use super::{Pace, coverage, join, owners};
use crate::budget::{Monitor, Search};
use crate::error::{Error, Result};
use crate::model::{Formula, Level, Model, Rows};
use crate::split_plot::{self, Request, SplitPlot};

pub fn split_plot(model: &Model, request: &Request, search: &Search, monitor: &Monitor) -> Result<SplitPlot> {
    if model.parts().is_empty() {
        return split_plot::split_plot(model, request, search, monitor);
    }
    let (owners, pace) = (owners(model, &request.include, monitor)?, Pace::new(search, model.parts().len()));
    let (mut designs, mut plot_bound) = (Vec::new(), 0);
    // Each plot's hard levels, and its `(part, row)` pairs.
    let mut plots: Vec<(Vec<Level>, Vec<_>)> = Vec::new();
    for (index, part) in model.parts().iter().enumerate() {
        let request = &Request {
            include: request.include.select(owners.iter().positions(|&owner| owner == index)),
            ..request.clone()
        };
        let is_hard = part.anchor().is_none_or(|cell| request.hard.contains(&part.cells().factor(cell)));
        let confined = match is_hard || plots.is_empty() || request.rows_per_plot.is_some() {
            true => None,
            false => confine(part, request, plots.iter().map(|plot| &plot.0), monitor)?,
        };
        let mut result = split_plot::split_plot(
            confined.as_ref().unwrap_or(part),
            request,
            &pace.search(index, index),
            monitor,
        )?;
        if confined.is_some() {
            // What it proved holds only within those plots.
            result.design.lower_bound = super::lower_bound(part, request.strength, monitor)?;
        }
        // Only a negative level of a hard factor, or none, is sure to need plots of its own.
        plot_bound += if is_hard { result.plot_bound } else { 0 };
        for (_, rows) in &(0..result.whole_plot.len()).chunk_by(|&row| result.whole_plot[row]) {
            let rows = rows.map(|row| (index, row)).collect_vec();
            let setting =
                request.hard.iter().map(|&factor| result.design.rows[rows[0].1][factor]).collect_vec();
            match plots.iter_mut().find(|plot| request.rows_per_plot.is_none() && plot.0 == setting) {
                Some(plot) => plot.1.extend(rows),
                None => plots.push((setting, rows)),
            }
        }
        designs.push(result.design);
    }
    let whole_plot = plots.iter().enumerate().flat_map(|(number, plot)| vec![number; plot.1.len()]).collect();
    let order = plots.into_iter().flat_map(|plot| plot.1).collect_vec();
    Ok(SplitPlot { design: join(model, &designs, &order), whole_plot, plot_bound: plot_bound.max(1) })
}

/// The part with only these settings of the hard factors, if that loses no tuple and no included row.
fn confine<'s>(
    part: &Model,
    request: &Request,
    settings: impl Iterator<Item = &'s Vec<Level>>,
    monitor: &Monitor,
) -> Result<Option<Model>> {
    let is = |setting: &Vec<Level>| {
        Formula::All(
            request.hard.iter().zip(setting).map(|(&factor, &level)| Formula::is(factor, [level])).collect(),
        )
    };
    let confined = match part.derive(&[], vec![Formula::Any(settings.map(is).collect())], monitor) {
        Err(Error::Conflict { .. }) => return Ok(None),
        result => result?,
    };
    let none = &Rows::new(part.factor_count());
    let strengths = request.groups.iter().map(|group| group.strength).chain([request.strength]).unique();
    for strength in strengths {
        if coverage(&confined, none, strength, monitor)?.total
            != coverage(part, none, strength, monitor)?.total
        {
            return Ok(None);
        }
    }
    let keeps_levels = (0..part.factor_count())
        .all(|factor| confined.required(factor).count() == part.required(factor).count());
    Ok((keeps_levels && confined.complete(&request.include, monitor).is_ok()).then_some(confined))
}
