//! The solvers for models that may have negative levels: each part is solved alone, and the answers joined.

mod measure;
mod plots;
#[cfg(test)]
mod tests;

use std::time::Instant;

use itertools::Itertools;

pub use measure::{coverage, free_cells, lower_bound};
pub(crate) use measure::{each_part, grouped_coverage};
pub use plots::split_plot;

use crate::budget::{Monitor, Search};
use crate::covering::{self, Design, Request};
use crate::error::{Error, Result, ensure};
use crate::model::{BLANK, Level, Model, Oracle, Rows};

pub fn covering_array(
    model: &Model,
    request: &Request,
    search: &Search,
    monitor: &Monitor,
) -> Result<Design> {
    if model.parts().is_empty() {
        return covering::covering_array(model, request, search, monitor);
    }
    let (owners, included) = (owners(model, &request.include, monitor)?, request.include.len());
    let max_rows = request.max_rows.unwrap_or(usize::MAX);
    ensure!(
        max_rows >= included.max(1),
        "max_rows={max_rows} is too few: at least {} are needed.",
        included.max(1)
    );
    let pace = Pace::new(search, model.parts().len() * if request.max_rows.is_some() { 2 } else { 1 });
    let solve = |part: usize, turn: usize, max_rows| {
        let request = Request {
            include: request.include.select(owners.iter().positions(|&owner| owner == part)),
            max_rows,
            ..request.clone()
        };
        covering::covering_array(&model.parts()[part], &request, &pace.search(part, turn), monitor)
    };
    let mut designs: Vec<Design> =
        (0..model.parts().len()).map(|part| solve(part, part, request.max_rows)).try_collect()?;
    if designs.iter().map(|design| design.rows.len()).sum::<usize>() > max_rows {
        let counts = share_rows(model, request, &designs, &owners, monitor)?;
        for (part, design) in
            designs.iter_mut().enumerate().filter(|(part, design)| counts[*part] < design.rows.len())
        {
            *design = match counts[part] {
                0 => {
                    Design { rows: Rows::new(model.factor_count()), free: Vec::new(), covered: 0, ..*design }
                }
                count => solve(part, counts.len() + part, Some(count))?,
            };
        }
    }
    // Each part has its included rows first.
    let mut next = vec![0..0; designs.len()];
    next.iter_mut().zip(&designs).for_each(|(rows, design)| rows.end = design.rows.len());
    let first = owners.iter().filter_map(|&part| Some((part, next[part].next()?))).collect_vec();
    let rest = next.into_iter().enumerate().flat_map(|(part, rows)| rows.map(move |row| (part, row)));
    Ok(join(model, &designs, &first.into_iter().chain(rest).collect_vec()))
}

/// How many of `max_rows` each part gets: the included rows, and then those that add most.
fn share_rows(
    model: &Model,
    request: &Request,
    designs: &[Design],
    owners: &[usize],
    monitor: &Monitor,
) -> Result<Vec<usize>> {
    let (mut counts, mut offers) = (vec![0; designs.len()], Vec::new());
    owners.iter().for_each(|&part| counts[part] += 1);
    for (part, design) in designs.iter().enumerate() {
        let gains = coverage(&model.parts()[part], &design.rows, request.strength, monitor)?.gains;
        offers.extend(gains[counts[part]..].iter().map(|&gain| (!gain, part)));
    }
    let spare = request.max_rows.unwrap_or(usize::MAX) - owners.len();
    offers.into_iter().sorted().take(spare).for_each(|(_, part)| counts[part] += 1);
    Ok(counts)
}

/// These `(part, row)` pairs, which are all the rows of the designs.
fn join(model: &Model, designs: &[Design], order: &[(usize, usize)]) -> Design {
    let width = designs[0].rows.width();
    let mut design = Design {
        rows: Rows::from_rows(width, order.iter().map(|&(part, row)| &designs[part].rows[row])),
        free: order
            .iter()
            .flat_map(|&(part, row)| &designs[part].free[row * width..][..width])
            .copied()
            .collect(),
        lower_bound: designs.iter().map(|design| design.lower_bound).sum(),
        covered: designs.iter().map(|design| design.covered).sum(),
        total: designs.iter().map(|design| design.total).sum(),
    };
    keep_parts(model, &design.rows, &mut design.free);
    design
}

/// A change of a row's negative level, or to one, would lose all its tuples, so such factors are never free.
fn keep_parts(model: &Model, rows: &Rows, free: &mut [bool]) {
    for factor in
        model.parts().iter().filter_map(Model::anchor).map(|cell| model.cells().factor(cell)).dedup()
    {
        (0..rows.len())
            .filter(|&row| rows[row][factor] != BLANK)
            .for_each(|row| free[row * rows.width() + factor] = false);
    }
}

/// For each included row, the first part that can complete it.
fn owners(model: &Model, included: &Rows, monitor: &Monitor) -> Result<Vec<usize>> {
    model.complete(included, monitor)?;
    let mut oracles = model.parts().iter().map(|part| Oracle::new(part, monitor)).collect_vec();
    let owner = |(index, row): (usize, &[_])| {
        let cells = model.cells().in_row(row).collect_vec();
        let owner = part_of(model, row).filter(|&part| oracles[part].is_feasible(&cells));
        let owner = owner.or_else(|| oracles.iter_mut().position(|oracle| oracle.is_feasible(&cells)));
        monitor.check().and(
            owner.ok_or_else(|| Error::Invalid(format!("Every factor is absent from included row {index}."))),
        )
    };
    included.iter().enumerate().map(owner).collect()
}

/// The part of the negative level that a row states, or the one with none.
fn part_of(model: &Model, row: &[Level]) -> Option<usize> {
    let states = |cell| row[model.cells().factor(cell)] == model.cells().split(cell).1;
    model.parts().iter().rposition(|part| part.anchor().is_none_or(states))
}

/// Shares one search's time among several. The first part, which has most of the tuples, gets half.
struct Pace {
    search: Search,
    turns: usize,
    started: Instant,
}

impl Pace {
    fn new(search: &Search, turns: usize) -> Self {
        Self { search: *search, turns, started: Instant::now() }
    }

    fn search(&self, part: usize, turn: usize) -> Search {
        let share = 1.0 / (self.turns - turn).min(if part == 0 { 2 } else { usize::MAX }) as f64;
        let left = |limit: f64| {
            if turn == 0 { limit } else { (limit - self.started.elapsed().as_secs_f64()).max(0.0) }
        };
        Search {
            effort: self.search.bounded_effort().map(|effort| {
                if part == 0 { effort } else { effort * f64::min(4.0 / self.turns as f64, 1.0) }
            }),
            time_limit: self.search.time_limit.map(|limit| left(limit) * share),
            ..self.search
        }
    }
}
