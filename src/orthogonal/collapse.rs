//! Takes an array with more levels than are wanted, blanks the surplus, and merges the rows that then agree.

use std::rc::Rc;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::levels::Levels;
use super::plan::Plan;
use super::planner::Planner;
use crate::algebra::{lcm, prime_power};
use crate::budget::Monitor;
use crate::model::{BLANK, Level, MAX_LEVELS, Rows};

/// Ways to raise the levels that are kept at each step of listing them.
const BEAM: usize = 200;
/// Arrays that are built, because one a little larger can merge into fewer rows.
const CANDIDATES: usize = 4;
/// Comparisons of rows, over all the choices of surplus levels that are tried.
const MERGE_WORK: usize = 30_000_000;
const MERGE_TRIES: usize = 100;

/// Plans with the levels that they have for each factor, the fewest rows first.
pub(super) fn candidates(
    planner: &mut Planner,
    levels: &[usize],
    strength: usize,
    mut most: usize,
) -> Vec<(Rc<Plan>, Vec<usize>)> {
    let wanted = Levels::of(levels.iter().copied());
    let (mut found, enough) = (Vec::new(), planner.questions + 20 * planner.effort.questions);
    for raised in ways_to_raise(&wanted, strength) {
        if planner.questions > enough && !found.is_empty() {
            break;
        }
        let Some(plan) = planner.smallest(&with_counts(&raised, &wanted), strength, most) else { continue };
        most = most.min(plan.rows + plan.rows / 5);
        let raise = |level: &usize| {
            wanted.terms().iter().position(|term| term.0 == *level).map_or(1, |at| raised[at])
        };
        found.push((plan, levels.iter().map(raise).collect_vec()));
    }
    found.retain(|(plan, _)| plan.rows <= most);
    found.sort_by_key(|(plan, raised)| (plan.rows, raised.iter().sum::<usize>()));
    found.truncate(CANDIDATES);
    found
}

fn with_counts(raised: &[usize], wanted: &Levels) -> Levels {
    raised.iter().zip(wanted.terms()).map(|(&level, term)| (level, term.1)).collect()
}

/// A level count for each term, by rising lower bound. Each is raised to a prime power nearby, or to a
/// divisor of the rows that the larger ones need anyway.
fn ways_to_raise(wanted: &Levels, strength: usize) -> Vec<Vec<usize>> {
    let mut ways: Vec<Vec<usize>> = vec![Vec::new()];
    for &(level, _) in wanted.terms() {
        let powers = (level..=MAX_LEVELS).filter(|&level| prime_power(level).is_some()).take(3).collect_vec();
        let longer = ways.iter().flat_map(|way| {
            let (common, largest) =
                (way.iter().copied().fold(1, lcm), way.last().copied().unwrap_or(MAX_LEVELS));
            let shared = (level..=largest).filter(move |&level| common.is_multiple_of(level)).take(2);
            let choices = powers.iter().copied().chain(shared).chain([level]).chain(way.last().copied());
            choices
                .filter(move |&level| level <= largest)
                .unique()
                .map(move |level| [&way[..], &[level]].concat())
        });
        let cost =
            |way: &Vec<usize>| (with_counts(way, wanted).lower_bound(strength), way.iter().sum::<usize>());
        ways = longer
            .sorted_by_cached_key(cost)
            .take((BEAM * 20 / wanted.terms().len()).clamp(8, BEAM))
            .collect();
    }
    ways
}

/// `rows` has `raised` levels. Which of them are surplus decides what merges, so several choices are tried.
pub(super) fn collapse(
    rows: &Rows,
    (raised, levels): (&[usize], &[usize]),
    strength: usize,
    merge: bool,
    monitor: &Monitor,
) -> Rows {
    let rng = &mut Pcg64Mcg::seed_from_u64(0);
    let name = |(&raised, &count): (&usize, &usize)| {
        (0..raised).map(|level| if level < count { level as Level } else { BLANK }).collect_vec()
    };
    let mut names = raised.iter().zip(levels).map(name).collect_vec();
    let rename = |names: &[Vec<Level>]| {
        let cells =
            rows.flat().iter().zip(names.iter().cycle()).map(|(&level, names)| names[usize::from(level)]);
        Rows::from_flat(rows.width(), cells.collect())
    };
    if !merge || raised == levels {
        return rename(&names);
    }
    let mut work = 0;
    let mut best = merged(rename(&names), strength, &mut work);
    for _ in 1..MERGE_TRIES {
        if work > MERGE_WORK / 10 || monitor.is_cancelled() {
            break;
        }
        names.iter_mut().filter(|names| names.contains(&BLANK)).for_each(|names| names.shuffle(rng));
        best = std::cmp::min_by_key(best, merged(rename(&names), strength, &mut work), Rows::len);
    }
    best
}

/// Moves each row, the emptiest first, into one that agrees with it wherever both state a level.
/// A row too empty to hold a tuple is dropped.
fn merged(mut rows: Rows, strength: usize, work: &mut usize) -> Rows {
    let stated = |row: &[Level]| (0..row.len()).filter(|&f| row[f] != BLANK).collect_vec();
    let mut kept = vec![true; rows.len()];
    *work += 4 * rows.flat().len();
    let order = (0..rows.len()).sorted_by_cached_key(|&row| stated(&rows[row]).len());
    for row in order {
        let factors = stated(&rows[row]);
        if factors.len() < strength {
            kept[row] = false;
        } else if *work < MERGE_WORK {
            *work += rows.len();
            let agrees =
                |other: usize| factors.iter().all(|&f| [BLANK, rows[row][f]].contains(&rows[other][f]));
            if let Some(other) = (0..rows.len()).find(|&other| other != row && kept[other] && agrees(other)) {
                factors.iter().for_each(|&factor| rows[other][factor] = rows[row][factor]);
                kept[row] = false;
            }
        }
    }
    rows.select(kept.iter().positions(|&is_kept| is_kept))
}
