//! Sets of suspects that account for every failing row, and how likely each set is.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::evidence::{Combination, Evidence};
use crate::bits::{Bits, Block};
use crate::budget::Monitor;
use crate::model::Cell;

/// Cells tried in the search for suspects up to the strength, and for larger ones.
const LISTING_WORK: usize = 100_000_000;
const DEEPENING_WORK: usize = 200_000;
/// The beam is as wide as this allows, for each row of each group.
const BEAM_WORK: usize = 5_000_000;
const MIN_BEAM: usize = 32;
const MAX_BEAM: usize = 512;
/// An explanation this much less likely than the best is dropped.
const NEGLIGIBLE: f64 = 1e-4;

/// Suspects that are in the same failing rows, the likeliest first.
struct Group {
    rows: Vec<usize>,
    members: Vec<(Combination, f64)>,
    prior: f64,
}

/// Priors are multiplied, and never put through `ln`, whose last digit differs between machines. This keeps
/// the products in range: every row divides them by about its share of the likeliest suspect in it.
#[derive(Clone)]
struct Cover {
    groups: Vec<usize>,
    /// The rows that are yet to be explained, the one with the fewest groups first.
    open: Vec<usize>,
    weight: f64,
    /// Its weight, with that of the covers that it stands for.
    mass: f64,
}

pub(super) struct Explanations {
    groups: Vec<Group>,
    /// The likeliest first.
    covers: Vec<Cover>,
    /// Whether every smallest suspect up to the strength is among them.
    pub is_complete: bool,
}

impl Explanations {
    pub fn new(evidence: &Evidence, strength: usize, rng: &mut Pcg64Mcg, monitor: &Monitor) -> Self {
        let (suspects, is_complete) = candidates(evidence, strength, rng, monitor);
        let mut by_rows: BTreeMap<Vec<usize>, Vec<(Combination, f64)>> = BTreeMap::new();
        for suspect in suspects {
            let prior = prior(evidence, &suspect, strength);
            by_rows.entry(evidence.failures(&suspect)).or_default().push((suspect, prior));
        }
        let group = |(rows, mut members): (_, Vec<(Combination, f64)>)| {
            members.sort_by(|a, b| b.1.total_cmp(&a.1));
            Group { rows, prior: members.iter().map(|member| member.1).sum(), members }
        };
        let groups = by_rows.into_iter().map(group).collect_vec();
        Self { covers: covers(&groups, evidence.failing.len(), rng, monitor), groups, is_complete }
    }

    pub fn suspects(&self) -> impl Iterator<Item = &Combination> {
        self.groups.iter().flat_map(|group| &group.members).map(|member| &member.0)
    }

    pub fn likeliest(&self) -> Vec<Combination> {
        let groups = self.covers.first().into_iter().flat_map(|cover| &cover.groups);
        groups.map(|&group| self.groups[group].members[0].0.clone()).collect()
    }

    /// A block's worth of equally likely *guesses* at the causes: each suspect with the guesses that blame it.
    pub fn guesses(&self, rng: &mut Pcg64Mcg) -> BTreeMap<Combination, Block> {
        let mut blamed: BTreeMap<Combination, Block> = BTreeMap::new();
        let drawn = spread(self.covers.iter().map(|cover| cover.mass), Block::BITS);
        let uses = drawn
            .iter()
            .enumerate()
            .flat_map(|(guess, &cover)| self.covers[cover].groups.iter().map(move |&group| (group, guess)));
        for (group, mut guesses) in uses.into_group_map().into_iter().sorted() {
            let members = &self.groups[group].members;
            guesses.shuffle(rng);
            let picks = spread(members.iter().map(|member| member.1), guesses.len());
            for (guess, member) in guesses.into_iter().zip(picks) {
                std::slice::from_mut(blamed.entry(members[member].0.clone()).or_default()).set(guess);
            }
        }
        blamed
    }
}

/// So many indices, each as often as its share of the weights says.
fn spread(weights: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
    let sums = weights.scan(0.0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    let sums = sums.collect_vec();
    let Some((total, earlier)) = sums.split_last() else { return Vec::new() };
    (0..count)
        .map(|at| earlier.partition_point(|&sum| sum < total * (at as f64 + 0.5) / count as f64))
        .collect()
}

/// The smallest suspects up to the strength, and some larger ones where failing rows share no small one.
fn candidates(
    evidence: &Evidence,
    strength: usize,
    rng: &mut Pcg64Mcg,
    monitor: &Monitor,
) -> (BTreeSet<Combination>, bool) {
    let (mut found, mut is_complete) = (BTreeSet::new(), true);
    let rows = (0..evidence.failing.len()).take_while(|_| !monitor.is_cancelled());
    for row in rows.clone() {
        let mut work = LISTING_WORK / evidence.failing.len().max(10);
        found.extend(evidence.smallest_within(
            &evidence.cells_of(evidence.failing[row]),
            strength,
            &mut work,
        ));
        is_complete &= work > 0;
    }
    for shared in rows.map(|row| evidence.shared_with(row)).unique() {
        let mut work = DEEPENING_WORK;
        let mut sizes = (1..=shared.len()).map(|size| evidence.smallest_within(&shared, size, &mut work));
        let smallest = sizes.find(|smallest| !smallest.is_empty()).unwrap_or_default();
        if work == 0 || smallest.is_empty() {
            found.extend((0..16).map(|_| evidence.shrunk(&shared, rng)));
        }
        found.extend(smallest);
    }
    (found, is_complete)
}

/// About half a cause is expected of each size up to the strength, and ever fewer beyond it.
pub(super) fn prior(evidence: &Evidence, suspect: &[Cell], strength: usize) -> f64 {
    let (model, cells) = (evidence.model, evidence.model.cells());
    let mean_levels = cells.count() as f64 / model.factor_count() as f64;
    let step = |(at, &cell): (usize, &Cell)| {
        let choices = ((model.factor_count() - at) as f64 * mean_levels / (at + 1) as f64).max(2.0);
        // Of two ways to say the same, the one that names a present level reads better.
        let is_absent = !model.required(cells.factor(cell)).contains(&cell);
        (if at < strength { 1.0 } else { 0.25 }) * (if is_absent { 0.01 } else { 1.0 }) / choices
    };
    (0.5 * suspect.iter().enumerate().map(step).product::<f64>()).max(1e-100)
}

/// Faults come in company: each cause makes a further one likelier, up to a point.
pub(super) fn company(others: usize) -> f64 {
    (others + 1).min(4) as f64
}

/// A beam search that explains the open row with the fewest groups next. The beam is a weighted sample, since
/// the likeliest covers alone are so alike that they would make a guess look certain.
fn covers(groups: &[Group], rows: usize, rng: &mut Pcg64Mcg, monitor: &Monitor) -> Vec<Cover> {
    let (mut holders, mut shares) = (vec![Vec::new(); rows], vec![0.0f64; rows]);
    for (index, group) in groups.iter().enumerate() {
        let share = root(group.prior.min(0.5), group.rows.len());
        for &row in &group.rows {
            holders[row].push(index);
            shares[row] = shares[row].max(share);
        }
    }
    let lifts = shares.iter().map(|share| 1.0 / share).collect_vec();
    let order = (0..rows).sorted_by_key(|&row| holders[row].len()).collect_vec();
    let size = groups.iter().map(|group| group.rows.len()).sum::<usize>();
    let width = (BEAM_WORK / size.max(1)).clamp(MIN_BEAM, MAX_BEAM);
    let mut beam = vec![Cover { groups: Vec::new(), open: order, weight: 1.0, mass: 1.0 }];
    let (mut done, mut best) = (beam.extract_if(.., |cover| cover.open.is_empty()).collect_vec(), 0.0f64);
    while !beam.is_empty() && !monitor.is_cancelled() {
        let (mut last_steps, mut steps) = (Vec::new(), Vec::new());
        for cover in &beam {
            let mut open = vec![(1.0, 0); rows];
            cover.open.iter().for_each(|&row| open[row] = (lifts[row], 1));
            for &group in &holders[cover.open[0]] {
                let start = (company(cover.groups.len()) * groups[group].prior.min(0.5), 0);
                let (gain, closed) = (groups[group].rows.iter())
                    .fold(start, |(gain, closed), &row| (gain * open[row].0, closed + open[row].1));
                let step = Step { cover, group, weight: cover.weight * gain, mass: cover.mass * gain };
                if closed == cover.open.len() {
                    best = best.max(step.weight);
                    last_steps.push(step);
                } else if step.mass >= best * NEGLIGIBLE {
                    steps.push(step);
                }
            }
        }
        let mut taken = |steps| {
            let covers = sample(steps, width, rng).into_iter().map(|step| step.taken(groups));
            covers.unique_by(|cover| cover.groups.clone()).collect_vec()
        };
        done.extend(taken(last_steps));
        beam = taken(steps);
    }
    done.iter_mut().for_each(|cover| drop_needless(cover, groups));
    done.sort_by(|a, b| a.groups.cmp(&b.groups));
    let merged = done.chunk_by(|a, b| a.groups == b.groups);
    let merged =
        merged.map(|same| Cover { mass: same.iter().map(|cover| cover.mass).sum(), ..same[0].clone() });
    merged.sorted_by(|a, b| b.weight.total_cmp(&a.weight)).collect()
}

#[derive(Clone, Copy)]
struct Step<'a> {
    cover: &'a Cover,
    group: usize,
    weight: f64,
    mass: f64,
}

impl Step<'_> {
    fn taken(self, groups: &[Group]) -> Cover {
        let Self { cover, group, weight, mass } = self;
        let open = cover.open.iter().copied().filter(|row| groups[group].rows.binary_search(row).is_err());
        let groups = cover.groups.iter().copied().chain([group]).sorted().collect();
        Cover { groups, open: open.collect(), weight, mass }
    }
}

/// Priority sampling: the heavy steps all stay, and each light one that is drawn stands for those that are not.
fn sample<'a>(steps: Vec<Step<'a>>, count: usize, rng: &mut Pcg64Mcg) -> Vec<Step<'a>> {
    let ranked = steps.into_iter().map(|step| (step.mass / (1.0 - rng.random::<f64>()), step));
    let mut kept = ranked.k_largest_relaxed_by(count + 1, |a, b| a.0.total_cmp(&b.0)).collect_vec();
    let least = kept.get(count).map_or(0.0, |first_dropped| first_dropped.0);
    kept.truncate(count);
    kept.into_iter().map(|(_, step)| Step { mass: step.mass.max(least), ..step }).collect()
}

fn drop_needless(cover: &mut Cover, groups: &[Group]) {
    let mut counts = cover.groups.iter().flat_map(|&group| &groups[group].rows).counts();
    let mut left = cover.groups.len();
    cover.groups.retain(|&group| {
        let Group { rows, prior, .. } = &groups[group];
        let is_needed = rows.iter().any(|row| counts[row] == 1);
        if !is_needed {
            rows.iter().for_each(|row| *counts.entry(row).or_default() -= 1);
            left -= 1;
            cover.weight /= company(left) * prior.min(0.5);
        }
        is_needed
    });
}

/// Roughly the root of this degree, by dividing the exponent.
fn root(number: f64, degree: usize) -> f64 {
    let one = 1f64.to_bits();
    f64::from_bits(one - (one - number.to_bits()) / degree as u64)
}
