//! Measures the balance of rows. It shares nothing with the constructions, so it is also their check.

use itertools::Itertools;

use super::levels::Levels;
use crate::algebra::binomial;
use crate::budget::Monitor;
use crate::error::{Result, ensure};
use crate::model::{BLANK, Level, Rows};

/// About a minute, in the units of `work`.
pub(super) const MAX_WORK: f64 = 1e11;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Balance {
    /// Within any so many factors, all tuples appear equally often.
    pub strength: usize,
    /// One more factor than that, whose tuples do not. It is empty at full strength.
    pub uneven: Vec<usize>,
    /// How often the rarest and the commonest tuple of those factors appear.
    pub counts: (usize, usize),
}

/// Levels must be in range. A blank is no level, so its factor is not balanced.
pub fn balance(rows: &Rows, levels: &[usize], monitor: &Monitor) -> Result<Balance> {
    crate::model::check_levels(levels)?;
    ensure!(!rows.is_empty(), "There are no rows to measure.");
    let in_range = |(&level, &count): (&Level, &usize)| level == BLANK || usize::from(level) < count;
    ensure!(rows.iter().all(|row| row.iter().zip(levels).all(in_range)), "A level is out of range.");
    // A full factorial takes one count, where climbing to its strength would take one for every set of factors.
    let all = Levels::of(levels.iter().copied());
    let is_full = rows.len().is_multiple_of(all.product())
        && first_uneven(rows, levels, levels.len(), monitor).is_none();
    monitor.check()?;
    for strength in 1..=if is_full { 0 } else { all.factors().max(1) } {
        let uneven = first_uneven(rows, levels, strength, monitor);
        monitor.check()?;
        if let Some(uneven) = uneven {
            let tuples = rows.iter().map(|row| uneven.iter().map(|&factor| row[factor]).collect_vec());
            let seen = tuples.filter(|tuple| !tuple.contains(&BLANK)).counts();
            let (least, most) = seen.values().copied().minmax().into_option().unwrap_or((0, 0));
            let is_complete = seen.len() == Levels::of(uneven.iter().map(|&factor| levels[factor])).product();
            return Ok(Balance {
                strength: strength - 1,
                uneven,
                counts: (if is_complete { least } else { 0 }, most),
            });
        }
    }
    Ok(Balance { strength: levels.len(), uneven: Vec::new(), counts: (0, 0) })
}

/// The cost of `first_uneven` by counting and by bitsets, in about half nanoseconds.
fn costs(rows: usize, levels: &Levels, strength: usize) -> (f64, f64) {
    let strength = strength.min(levels.factors());
    let sets = binomial(levels.factors(), strength).round();
    let words = (rows.div_ceil(64) + 4) as f64;
    (3.0 * sets * (rows + 16) as f64, levels.freedom(strength) as f64 * words)
}

pub(super) fn work(rows: usize, levels: &Levels, strength: usize) -> f64 {
    let (counting, bitsets) = costs(rows, levels, strength);
    counting.min(bitsets)
}

/// Up to `strength` factors whose tuples do not all appear equally often.
pub(super) fn first_uneven(
    rows: &Rows,
    levels: &[usize],
    strength: usize,
    monitor: &Monitor,
) -> Option<Vec<usize>> {
    let factors = (0..levels.len())
        .filter(|&factor| levels[factor] > 1 || rows.iter().any(|row| row[factor] == BLANK))
        .collect_vec();
    let column = |&factor: &usize| (levels[factor], rows.iter().map(|row| row[factor]).collect_vec());
    let columns = factors.iter().map(column).collect_vec();
    if let Some(at) =
        columns.iter().position(|(count, column)| column.iter().any(|&l| usize::from(l) >= *count))
    {
        return Some(vec![factors[at]]);
    }
    let (strength, height) = (strength.min(factors.len()), rows.len());
    let (counting, bitsets) = costs(height, &Levels::of(levels.iter().copied()), strength);
    let uneven = if strength == 0 {
        None
    } else if counting <= bitsets {
        by_counting(&columns, &vec![0; height], 1, strength, monitor)
    } else {
        let sets = columns.iter().map(|(count, column)| (*count, level_sets(column, *count))).collect_vec();
        by_bitsets(&sets, &vec![u64::MAX; height.div_ceil(64)], height, strength, monitor)
    };
    // Both ways count columns from the end, which stays put as they recurse.
    uneven.map(|found| found.iter().rev().map(|from_end| factors[factors.len() - from_end]).collect())
}

/// `codes` numbers each row's tuple among the `tuples` of the columns chosen so far.
fn by_counting(
    columns: &[(usize, Vec<Level>)],
    codes: &[usize],
    tuples: usize,
    more: usize,
    monitor: &Monitor,
) -> Option<Vec<usize>> {
    let mut counts = Vec::new();
    (0..=columns.len() - more).take_while(|_| !monitor.is_cancelled()).find_map(|at| {
        let (count, column) = &columns[at];
        let (longer, tuples) =
            (codes.iter().zip(column).map(|(code, &l)| code * count + usize::from(l)), tuples * count);
        let found = if !codes.len().is_multiple_of(tuples) {
            Vec::new()
        } else if more > 1 {
            by_counting(&columns[at + 1..], &longer.collect_vec(), tuples, more - 1, monitor)?
        } else {
            counts.clear();
            counts.resize(tuples, (codes.len() / tuples) as u32);
            longer.for_each(|code| counts[code] = counts[code].wrapping_sub(1));
            (counts.iter().fold(0, |any, count| any | count) != 0).then(Vec::new)?
        };
        Some([found, vec![columns.len() - at]].concat())
    })
}

/// The rows of each level but 0, one bitset after the other.
fn level_sets(column: &[Level], count: usize) -> Vec<u64> {
    let words = column.len().div_ceil(64);
    let mut sets = vec![0; count * words];
    for (row, &level) in column.iter().enumerate() {
        sets[usize::from(level) * words + row / 64] |= 1 << (row % 64);
    }
    sets.split_off(words)
}

/// `within` has the `size` rows of the tuple so far. The counts of tuples with a level 0 follow from those of
/// the others and of shorter ones, so they are not taken.
fn by_bitsets(
    columns: &[(usize, Vec<u64>)],
    within: &[u64],
    size: usize,
    more: usize,
    monitor: &Monitor,
) -> Option<Vec<usize>> {
    let mut both = Vec::new();
    for (at, (count, sets)) in columns.iter().enumerate() {
        for set in sets.chunks_exact(within.len()) {
            let common = within.iter().zip(set).map(|(a, b)| a & b);
            if common.clone().map(|word| word.count_ones() as usize).sum::<usize>() * count != size {
                return Some(vec![columns.len() - at]);
            } else if more > 1 && !monitor.is_cancelled() {
                both.clear();
                both.extend(common);
                if let Some(found) = by_bitsets(&columns[at + 1..], &both, size / count, more - 1, monitor) {
                    return Some([found, vec![columns.len() - at]].concat());
                }
            }
        }
    }
    None
}
