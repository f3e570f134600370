//! Whether flaky results would explain some failures better than their causes do.
//!
//! Any outcomes have some set of causes, so a flaky test ends in an unlikely one. Each rival here says that the
//! rows with one tuple, which may be empty, fail at an unknown rate.

use itertools::Itertools;

use super::doubts::Examiner;
use super::evidence::Combination;
use super::explain::{company, prior};
use crate::model::Level;

/// The most tuples that are tried for each cause.
const BREADTH: usize = 100;
/// The odds up to which a rival is dismissed: as a rule, against a cause beyond the strength, which is what
/// flaky results mostly look like, and once a row has been flaky.
const SLIGHT: f64 = 0.2;
const SLIGHT_IF_LARGE: f64 = 0.03;
const SLIGHT_IF_FLAKY: f64 = 0.002;
/// The odds from which it is tried first: as a rule, and against a large cause of one or two failures. They
/// are high because an explanation that is still being sought looks unlikely too.
const URGENT: f64 = 1e5;
const URGENT_IF_LONE: f64 = 30.0;

pub(super) struct Chance<'a> {
    pub cells: Combination,
    /// The causes that it would replace.
    pub causes: Vec<usize>,
    /// For it and against them, if a flaky test is as likely as a steady one.
    pub odds: f64,
    /// Whether to try it before the causes are narrowed down any further.
    pub is_urgent: bool,
    /// The rows that would have passed, and failed, by chance: once for each run.
    runs: [Vec<&'a [Level]>; 2],
}

impl<'a> Chance<'a> {
    /// Those that cannot be dismissed, the likeliest first.
    pub fn rivals(examiner: &Examiner, runs: &[(&'a [Level], bool)]) -> Vec<Self> {
        let evidence = examiner.evidence;
        let shared = (0..examiner.causes.len()).map(|cause| {
            let (own, first) = (examiner.own_rows(cause), &examiner.causes[cause]);
            let mut cells = own.first().map_or(Vec::new(), |&row| evidence.cells_of(evidence.failing[row]));
            cells.retain(|&cell| own.iter().all(|&row| evidence.holds(evidence.failing[row], &[cell])));
            cells.sort_by_key(|cell| !first.contains(cell));
            cells
        });
        let shared = shared.collect_vec();
        let parts = shared.iter().flat_map(|cells| {
            (0..=examiner.strength).flat_map(|size| cells.iter().copied().combinations(size).take(BREADTH))
        });
        let parts = parts.map(|cells| cells.into_iter().sorted().collect_vec()).unique();
        let held = |row| examiner.causes.iter().positions(|cause| evidence.holds(row, cause)).collect_vec();
        let runs = runs.iter().map(|&(row, failed)| (row, usize::from(failed), held(row))).collect_vec();
        // Failures outside every cause are flaky on either view.
        let elsewhere = |skipped: Option<&Combination>| {
            let mut counts = [0, 0];
            let outside = runs.iter().filter(|run| run.2.is_empty());
            let outside = outside.filter(|run| !skipped.is_some_and(|cells| evidence.holds(run.0, cells)));
            outside.for_each(|run| counts[run.1] += 1);
            if counts[1] == 0 { 1.0 } else { at_any_rate(counts[0], counts[1]) }
        };
        let background = elsewhere(None);
        let rivals = parts.take_while(|_| !examiner.monitor.is_cancelled()).filter_map(|cells| {
            let causes = shared.iter().positions(|all| cells.iter().all(|c| all.contains(c))).collect_vec();
            let mut own = [Vec::new(), Vec::new()];
            for &(row, failed, ref held) in runs.iter().filter(|run| evidence.holds(run.0, &cells)) {
                let is_masked = |&cell| evidence.holds(row, &[cell]) && !cells.contains(&cell);
                if held.iter().all(|cause| causes.contains(cause))
                    && (failed == 1 || !evidence.negative.iter().any(is_masked))
                {
                    own[failed].push(row);
                }
            }
            let prior = |cells| prior(evidence, cells, examiner.strength);
            let steady = causes.iter().enumerate().map(|(at, &c)| company(at) * prior(&examiner.causes[c]));
            let against = steady.product::<f64>() * background;
            let flaky = prior(&cells) * at_any_rate(own[0].len(), own[1].len()) * elsewhere(Some(&cells));
            let odds = flaky / against.max(f64::MIN_POSITIVE);
            let is_large = causes.iter().any(|&cause| examiner.causes[cause].len() > examiner.strength);
            let (slight, urgent) = match (evidence.flaky.is_empty(), is_large) {
                (false, _) => (SLIGHT_IF_FLAKY, 1.0),
                (_, true) => (SLIGHT_IF_LARGE, if own[1].len() <= 2 { URGENT_IF_LONE } else { URGENT }),
                _ => (SLIGHT, URGENT),
            };
            let is_open = odds > slight && !own[0].is_empty();
            is_open.then_some(Self { cells, causes, odds, is_urgent: odds > urgent, runs: own })
        });
        rivals.sorted_by(|a, b| b.odds.total_cmp(&a.odds)).collect()
    }

    /// The row least likely to end the same way again by chance: one of the rarer outcome, and seldom run.
    pub fn row_to_repeat(&self, is_set_up: impl Fn(&[Level]) -> bool) -> Option<&'a [Level]> {
        let rarer = self.runs.iter().min_by_key(|runs| runs.len())?;
        let counts = rarer.iter().counts();
        rarer.iter().min_by_key(|row| (counts[row], !is_set_up(row))).copied()
    }
}

/// The chance of one sequence of outcomes, when every rate of failure is equally likely.
fn at_any_rate(passes: usize, failures: usize) -> f64 {
    (1..=failures).map(|at| at as f64 / (passes + at) as f64).product::<f64>()
        / (passes + failures + 1) as f64
}
