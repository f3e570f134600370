//! How much likelier each suspect is, given that every failing row holds a cause.
//!
//! Suspects are causes independently of each other, so those in the same failing rows act as one. Rows
//! that hold no suspect are left out.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::budget::Monitor;

/// The exact sum has a term for each set of failing rows and each subset of all.
const EXACT_TERMS: f64 = 1e8;
const MAX_EXACT_ROWS: usize = 22;
const SAMPLING_WORK: usize = 40_000_000;
const MAX_SAMPLES: usize = 5000;

/// For each set of rows, which holds a cause with the given chance: the posterior over the prior.
pub(super) fn lifts(sets: &[Vec<u32>], chances: &[f64], monitor: &Monitor) -> Vec<f64> {
    let mut holders = vec![Vec::new(); sets.iter().flatten().max().map_or(0, |&last| last as usize + 1)];
    for set in (0..sets.len()).sorted_by_key(|&set| !sets[set].len()) {
        sets[set].iter().for_each(|&row| holders[row as usize].push(set));
    }
    // Rows in the same sets stand or fall together.
    let holders =
        holders.into_iter().filter(|sets| !sets.is_empty()).sorted_by_key(Vec::len).unique().collect_vec();
    let mut members = vec![Vec::new(); sets.len()];
    holders.iter().enumerate().for_each(|(row, sets)| sets.iter().for_each(|&set| members[set].push(row)));
    if holders.len() <= MAX_EXACT_ROWS && (sets.len() as f64) * f64::from(1 << holders.len()) <= EXACT_TERMS {
        exact(&members, holders.len(), chances)
    } else {
        Sampler { members, holders, chances, work: 0 }.lifts(monitor)
    }
}

fn exact(members: &[Vec<usize>], rows: usize, chances: &[f64]) -> Vec<f64> {
    let masks = members.iter().map(|rows| rows.iter().map(|row| 1 << row).sum::<usize>()).collect_vec();
    // First the chance that exactly these rows hold a cause, and then that at least they do.
    let mut reach = vec![0.0; 1 << rows];
    reach[0] = 1.0;
    for (mask, chance) in masks.iter().zip(chances) {
        for from in (0..reach.len()).filter(|from| from & mask != *mask) {
            let moved = reach[from] * chance;
            reach[from] -= moved;
            reach[from | mask] += moved;
        }
    }
    for (bit, subset) in
        (0..rows).cartesian_product(0..reach.len()).filter(|(bit, subset)| subset >> bit & 1 == 0)
    {
        reach[subset] += reach[subset | 1 << bit];
    }
    let all = reach.len() - 1;
    masks.iter().map(|mask| reach[all ^ mask] / reach[all].max(f64::MIN_POSITIVE)).collect()
}

/// Draws explanations: for the first row that lacks a cause, its first set that has one. Different ones
/// exclude each other, so each that is found counts once, with its exact chance.
struct Sampler<'a> {
    /// The rows of each set.
    members: Vec<Vec<usize>>,
    /// The sets of each row, the largest first.
    holders: Vec<Vec<usize>>,
    chances: &'a [f64],
    work: usize,
}

impl Sampler<'_> {
    fn lifts(mut self, monitor: &Monitor) -> Vec<f64> {
        let (mut rng, mut samples) = (Pcg64Mcg::seed_from_u64(0), Vec::new());
        while samples.is_empty()
            || (samples.len() < MAX_SAMPLES && self.work < SAMPLING_WORK && !monitor.is_cancelled())
        {
            samples.push(self.draw([1000.0, 30.0, 5.0][samples.len() % 3], samples.len() % 2 == 1, &mut rng));
        }
        samples.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        samples.dedup_by(|a, b| a.0 == b.0);
        let (most, mut shares, mut total) = (samples[0].1, vec![0.0; self.members.len()], 0.0);
        self.work = 0;
        for (causes, log_weight) in samples {
            let weight = (log_weight - most).exp();
            if weight < 1e-9 || self.work > SAMPLING_WORK {
                break;
            }
            total += weight;
            self.spread(&causes, weight, &mut shares);
        }
        // A set that explains nothing keeps its prior.
        let lift = |(share, chance): (f64, &f64)| (share / total).min(1.0) * (1.0 / chance - 1.0) + 1.0;
        shares.into_iter().zip(self.chances).map(lift).collect()
    }

    /// Sets that explain every row, and the logarithm of their chance. Each further row that a set explains
    /// makes it `greed` times likelier to be drawn, though not the first set of a draw that `explores`.
    fn draw(&mut self, greed: f64, explores: bool, rng: &mut Pcg64Mcg) -> (Vec<usize>, f64) {
        let (mut is_open, mut is_off) = (vec![true; self.holders.len()], vec![false; self.members.len()]);
        let (mut causes, mut log_weight) = (Vec::new(), 0.0);
        self.work += is_open.len() + is_off.len() / 16;
        while let Some(row) = is_open.iter().position(|&is_open| is_open) {
            let sets = self.holders[row].iter().copied().filter(|&set| !is_off[set]).collect_vec();
            let gains = sets
                .iter()
                .map(|&set| self.members[set].iter().filter(|&&row| is_open[row]).count() as i32)
                .collect_vec();
            let greed = if explores && causes.is_empty() { 1.0 } else { greed };
            let Some(&most) = gains.iter().max() else { return (causes, f64::MIN) };
            let odds = sets
                .iter()
                .zip(&gains)
                .map(|(&set, gain)| self.chances[set] * greed.powi(gain - most))
                .collect_vec();
            self.work += sets.iter().map(|&set| 20 + self.members[set].len()).sum::<usize>();
            let total: f64 = odds.iter().sum();
            let mut left = rng.random::<f64>() * total;
            let at = odds
                .iter()
                .position(|odds| {
                    left -= odds;
                    left < 0.0
                })
                .unwrap_or(0);
            for &earlier in &sets[..at] {
                is_off[earlier] = true;
                log_weight += (1.0 - self.chances[earlier]).ln();
            }
            log_weight += self.chances[sets[at]].ln();
            self.members[sets[at]].iter().for_each(|&row| is_open[row] = false);
            causes.push(sets[at]);
        }
        (causes, log_weight)
    }

    /// Shares each cause's weight among all sets that could take its place, which evens out the luck of the draw.
    fn spread(&mut self, causes: &[usize], weight: f64, shares: &mut [f64]) {
        let counts = causes.iter().flat_map(|&set| &self.members[set]).counts();
        for &cause in causes {
            let own = self.members[cause].iter().filter(|row| counts[row] == 1).collect_vec();
            let Some(&&first) = own.first() else { continue };
            let explains =
                |set: &&usize| own.iter().all(|row| self.members[**set].binary_search(row).is_ok());
            let rivals = self.holders[first].iter().filter(explains).collect_vec();
            let total: f64 = rivals.iter().map(|&&set| self.chances[set]).sum();
            rivals.iter().for_each(|&&set| shares[set] += weight * self.chances[set] / total);
            self.work += 10 * (self.holders[first].len() + 3 * self.members[cause].len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> (Vec<Vec<usize>>, Vec<f64>) {
        let members =
            vec![vec![0, 1, 2], vec![2, 3, 4], vec![0, 1], vec![3, 4], vec![1, 3], vec![0], vec![2], vec![4]];
        (members, vec![0.001, 0.002, 0.004, 0.001, 0.003, 0.02, 0.03, 0.01])
    }

    #[test]
    fn the_exact_sum_equals_one_over_all_sets_of_causes() {
        let (members, chances) = example();
        let explaining = (0..members.len())
            .powerset()
            .filter(|sets| sets.iter().flat_map(|&set| &members[set]).unique().count() == 5);
        let chance = |sets: &[usize]| {
            (0..8)
                .map(|set| if sets.contains(&set) { chances[set] } else { 1.0 - chances[set] })
                .product::<f64>()
        };
        let total: f64 = explaining.clone().map(|sets| chance(&sets)).sum();
        for (set, lift) in exact(&members, 5, &chances).into_iter().enumerate() {
            let share: f64 =
                explaining.clone().filter(|sets| sets.contains(&set)).map(|sets| chance(&sets)).sum();
            assert!((lift * chances[set] - share / total).abs() < 1e-12);
        }
    }

    #[test]
    fn sampling_comes_close_to_it() {
        let (members, chances) = example();
        let holders =
            (0..5).map(|row| members.iter().positions(|rows| rows.contains(&row)).collect()).collect();
        let expected = exact(&members, 5, &chances);
        let sampled = Sampler { members, holders, chances: &chances, work: 0 }.lifts(&Monitor::default());
        assert!(
            (0..8).all(|set| (sampled[set] - expected[set]).abs() * chances[set] < 0.05),
            "{sampled:?} {expected:?}"
        );
    }
}
