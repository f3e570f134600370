//! A lower bound for constrained models: tuples of which no two can share a row need a row each.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::job::Job;
use crate::bits::{self, BitMatrix, Bits, Block};
use crate::coverage::{self, Requirement};
use crate::model::{Cell, Oracle, Rows};

/// The graph has a bit for every two tuples, so larger models use their largest factors only.
const MAX_TUPLES: f64 = 8000.0;

/// Looks for `goal` such tuples, and returns the most that it found with about this much work.
pub(super) fn bound(job: Job, goal: usize, work: u64, rng: &mut Pcg64Mcg) -> usize {
    let mut parts = job.requirement.ever_smaller(job.model);
    let part = parts.find(|part| part.combinations(job.model) <= MAX_TUPLES.min(work as f64 / 500.0));
    part.and_then(|part| exclusions(job, &part))
        .map_or(0, |(graph, size)| search(&graph, size, goal, work, rng))
}

/// For each required tuple, those that cannot share a row with it; and the number of tuples.
fn exclusions(job: Job, part: &Requirement) -> Option<(BitMatrix, usize)> {
    let cells = job.model.cells();
    let tuples =
        coverage::missing(job.model, part, &Rows::new(job.model.factor_count()), None, job.monitor).ok()?;
    let tuples: Vec<Vec<Cell>> = tuples.iter().map(|tuple| cells.in_row(tuple).collect()).collect();
    let used = cells.set_of(tuples.iter().flatten().copied());
    let mut holders = BitMatrix::new(cells.count(), tuples.len());
    let mut excluders = holders.clone();
    let mut oracle = Oracle::new(job.model, job.monitor);
    for (index, tuple) in tuples.iter().enumerate() {
        tuple.iter().for_each(|cell| holders[cell.index()].set(index));
        let rivals =
            tuple.iter().flat_map(|&cell| cells.of(cells.factor(cell)).filter(move |&other| other != cell));
        oracle.excluded_by(tuple)?.chain(rivals).for_each(|cell| excluders[cell.index()].set(index));
    }
    let mut graph = BitMatrix::new(tuples.len(), tuples.len());
    for cell in used.ones().take_while(|_| !job.monitor.is_cancelled()) {
        excluders[cell].ones().for_each(|tuple| graph[tuple].unite(&holders[cell]));
        holders[cell].ones().for_each(|tuple| graph[tuple].unite(&excluders[cell]));
    }
    Some((graph, tuples.len()))
}

/// Adds a vertex that fits, else swaps in one that almost fits, else forces in a random one.
fn search(graph: &BitMatrix, size: usize, goal: usize, work: u64, rng: &mut Pcg64Mcg) -> usize {
    let mut everyone = bits::empty(size);
    (0..size).for_each(|vertex| everyone.set(vertex));
    let (mut clique, mut choices) = (Vec::<usize>::new(), Vec::new());
    // Vertices that fit all of the clique, all but one at most, and that have not left it lately.
    let (mut fits, mut almost, mut fresh) = (everyone.clone(), everyone.clone(), everyone.clone());
    let admit = |vertex: usize, fits: &mut [Block], almost: &mut [Block]| {
        for ((fits, almost), &joined) in fits.iter_mut().zip(almost.iter_mut()).zip(&graph[vertex]) {
            *almost &= *fits | joined;
            *fits &= joined;
        }
        almost.unset(vertex);
    };
    let (mut best, mut spent) = (0, 0);
    while best < goal && spent < work {
        choices.clear();
        choices.extend(fits.ones());
        if choices.is_empty() {
            almost.intersect(&fresh);
            choices.extend(almost.ones());
        }
        // Of a few choices, the one with the most neighbours is likeliest to lead on.
        let sample = (0..4).filter_map(|_| choices.choose(rng).copied());
        let vertex = sample.max_by_key(|&vertex| graph[vertex].count()).unwrap_or_else(|| {
            fresh.clone_from(&everyone);
            rng.random_range(0..size as u32) as usize
        });
        spent += (100 + 2 * choices.len() + 40 * everyone.len()) as u64;
        if !fits.has(vertex) {
            clique
                .extract_if(.., |&mut member| !graph[vertex].has(member))
                .for_each(|member| fresh.unset(member));
            fits.clone_from(&everyone);
            almost.clone_from(&everyone);
            clique.iter().for_each(|&member| admit(member, &mut fits, &mut almost));
            spent += (clique.len() * (4 + 2 * everyone.len())) as u64;
        }
        admit(vertex, &mut fits, &mut almost);
        clique.push(vertex);
        best = best.max(clique.len());
    }
    best
}
