//! From the results so far to the likeliest causes, and the rows that would settle them.
//!
//! It keeps no state, so a loop and a person who comes back with more results get the same answers.

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::chance::Chance;
use super::doubts::Examiner;
use super::evidence::{Combination, Evidence};
use super::explain::Explanations;
use super::probe::{Prober, plot_of};
use crate::bits::Block;
use crate::budget::Monitor;
use crate::coverage::{self, Requirement};
use crate::error::{Result, ensure};
use crate::model::{Level, Model, Oracle, Rows};

/// With this many rows that both passed and failed, no further result can be trusted.
const MAX_FLAKY_ROWS: usize = 3;
/// With no new row between them.
const MAX_REPEATS: usize = 20;
/// The search for one passing row ends when this many have failed.
const HOPELESS_ROWS: usize = 32;

/// `(factor, level)` pairs in order.
pub type Levels = Vec<(usize, Level)>;

#[derive(Clone, Copy, Debug)]
pub struct Inquiry<'a> {
    /// No cause of up to this many levels may stay hidden in a failing row.
    pub strength: usize,
    pub hard: &'a [usize],
    /// The most rows to propose.
    pub rows: usize,
    /// Whether a loop asks: the last row's whole plot is still set up, and a row may be repeated.
    pub is_live: bool,
}

#[derive(Clone, Debug)]
pub struct Cause {
    pub levels: Levels,
    /// Whether it has failed by itself while the other factors varied.
    pub is_confirmed: bool,
    /// Others that no valid row can tell from it.
    pub rivals: Vec<Levels>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// The likeliest explanation, the smallest cause first. It is empty if no row passed.
    pub causes: Vec<Cause>,
    /// Whether no doubt is left of it.
    pub is_settled: bool,
    pub next: Rows,
    pub flaky_rows: Vec<usize>,
    pub unexplained_rows: Vec<usize>,
    pub invalid_rows: Vec<usize>,
}

/// `failed` is `None` for a row that was not run. Such a row is not proposed again.
pub fn causes(
    model: &Model,
    rows: &Rows,
    failed: &[Option<bool>],
    inquiry: Inquiry,
    monitor: &Monitor,
) -> Result<Finding> {
    let (width, Inquiry { strength, hard, .. }) = (model.factor_count(), inquiry);
    ensure!(failed.len() == rows.len(), "There are {} outcomes for {} rows.", failed.len(), rows.len());
    ensure!(hard.iter().all(|&factor| factor < width), "A hard factor is not in the model.");
    let (_, invalid_rows) = coverage::blank_invalid(model, &Requirement::new(model, 1, &[])?, rows, monitor)?;
    let mut failed = failed.to_vec();
    invalid_rows.iter().for_each(|&row| failed[row] = None);

    let rng = &mut Pcg64Mcg::seed_from_u64(rows.len() as u64);
    let evidence = &Evidence::new(model, rows, &failed);
    let explanations = Explanations::new(evidence, strength, rng, monitor);
    let mut causes = explanations.likeliest();
    let all_fail = causes.iter().any(Vec::is_empty);
    causes.retain(|_| !all_fail);
    let examiner = Examiner { evidence, causes: &causes, strength, monitor };
    let doubts = if all_fail { Vec::new() } else { examiner.doubts(explanations.suspects())? };
    let runs = rows.iter().zip(&failed).filter_map(|(row, &failed)| Some((row, failed?))).collect_vec();
    let is_flaky = !evidence.flaky.is_empty();
    let chances = if is_flaky || inquiry.is_live { Chance::rivals(&examiner, &runs) } else { Vec::new() };
    let is_confirmed = (0..causes.len()).map(|at| {
        doubts.iter().all(|doubt| doubt.cause != Some(at))
            && !evidence.flaky.iter().any(|&row| evidence.holds(&rows[row], &causes[at]))
            && !(is_flaky && chances.iter().any(|chance| chance.causes.contains(&at)))
    });
    let is_confirmed = is_confirmed.collect_vec();
    let is_settled = doubts.is_empty() && !all_fail && explanations.is_complete;

    let plots = runs.iter().map(|run| plot_of(model, hard, run.0));
    let open_plot = plots.clone().next_back().filter(|_| inquiry.is_live);
    let may_repeat = inquiry.is_live && repeats(&runs) < MAX_REPEATS;
    let repeat =
        (chances.first()).filter(|chance| may_repeat && (doubts.is_empty() || chance.is_urgent)).and_then(
            |chance| chance.row_to_repeat(|row| open_plot.iter().any(|plot| evidence.holds(row, plot))),
        );
    let prober = Prober {
        evidence,
        causes: &causes,
        guesses: explanations.guesses(rng),
        doubts,
        classes: vec![!Block::EMPTY],
        taken: rows.iter().map(<[Level]>::to_vec).collect(),
        hard,
        open_plots: open_plot.into_iter().collect(),
        known_plots: plots.unique().collect(),
        monitor,
    };
    let next = match repeat {
        _ if evidence.flaky.len() >= MAX_FLAKY_ROWS => Vec::new(),
        _ if all_fail => unlike_any(prober, inquiry.rows, rng),
        Some(row) => vec![row.to_vec()],
        None if prober.doubts.is_empty() => Vec::new(),
        None => prober.rows(inquiry.rows, rng),
    };

    let levels =
        |cells: &Combination| cells.iter().map(|&cell| model.cells().split(cell)).sorted().collect_vec();
    let mut found = Vec::new();
    let by_chance = chances.first().filter(|chance| is_flaky && chance.odds > 1.0);
    if let Some(chance) = by_chance.filter(|chance| !chance.cells.is_empty()) {
        found.push(Cause { levels: levels(&chance.cells), is_confirmed: false, rivals: Vec::new() });
    }
    for (index, (cause, is_confirmed)) in causes.iter().zip(is_confirmed).enumerate() {
        if by_chance.is_some_and(|chance| chance.causes.contains(&index)) {
            continue;
        }
        let is_final = is_confirmed && next.is_empty();
        let rivals = if is_final { examiner.rivals(index, explanations.suspects())? } else { Vec::new() };
        found.push(Cause {
            levels: levels(cause),
            is_confirmed,
            rivals: rivals.iter().map(levels).collect(),
        });
    }
    found.sort_by_key(|cause| (cause.levels.len(), cause.levels.clone()));
    monitor.check().and(Ok(Finding {
        causes: found,
        is_settled: is_settled && next.is_empty(),
        next: Rows::from_rows(width, next),
        flaky_rows: evidence.flaky.clone(),
        unexplained_rows: evidence.unexplained.clone(),
        invalid_rows,
    }))
}

/// How many of the last runs in a row were repeats.
fn repeats(runs: &[(&[Level], bool)]) -> usize {
    let is_new = |&at: &usize| runs[..at].iter().all(|earlier| earlier.0 != runs[at].0);
    (0..runs.len()).rev().take(MAX_REPEATS).take_while(|at| !is_new(at)).count()
}

/// While no row has passed: new rows, with the levels that have failed least.
fn unlike_any(mut prober: Prober, most: usize, rng: &mut Pcg64Mcg) -> Vec<Vec<Level>> {
    let (evidence, model) = (prober.evidence, prober.evidence.model);
    let plain = model.parts().iter().find(|part| part.anchor().is_none()).unwrap_or(model);
    let (mut oracle, mut row) = (Oracle::new(plain, prober.monitor), plain.witness().to_vec());
    let most = most.min(HOPELESS_ROWS.saturating_sub(evidence.failing.len()));
    let mut rows = Vec::new();
    for attempt in 0..20 * HOPELESS_ROWS {
        if rows.len() == most {
            break;
        }
        for factor in 0..row.len() {
            let levels = plain.possible(factor).collect_vec();
            let drawn = levels.sample(rng, if attempt < most { 2 } else { 1 });
            let rarest = drawn.min_by_key(|&&cell| evidence.failures(&[cell]).len());
            oracle.fit(&mut row, rarest.copied().as_slice(), &[]);
        }
        if let Some(plot) = prober.open_plots.iter().chain(&prober.known_plots).nth(attempt) {
            // One whole plot may be what fails, so the set-up ones get only the first tries.
            let is_early = evidence.failing.len() < HOPELESS_ROWS / 2;
            oracle.fit(&mut row, if is_early { plot } else { &[] }, &[]);
        }
        if prober.taken.insert(row.clone()) {
            rows.push(row.clone());
        }
    }
    rows
}
