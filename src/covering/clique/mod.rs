//! A lower bound for constrained models: tuples of which no two can share a row need a row each.

mod candidates;

use std::ops::Range;

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::job::Job;
use crate::bits::{self, BitMatrix, Bits, Block};
use crate::budget::Budget;
use crate::coverage::Tuple;
use crate::model::{Oracle, Rows};

/// The graph has two bits for every two tuples.
const MAX_TUPLES: usize = 20_000;
/// One offer in this many is of a random tuple.
const WHIM_PERIOD: u32 = 8;
/// Each further member that an offer would push out makes its acceptance this much rarer.
const RELUCTANCE: u32 = 4;

/// Looks for as many such tuples as there are `rows`, and returns the most that it found with about this much work.
pub(super) fn bound(job: Job, rows: &Rows, work: u64, budget: &Budget, rng: &mut Pcg64Mcg) -> usize {
    let room = MAX_TUPLES.min((2 * work.isqrt()).min(work / 500) as usize);
    let mut seek =
        |takes_all, work| largest(job, &candidates::by_row(job, rows, room, takes_all), work, budget, rng);
    if job.requirement.combinations(job.model) > room as f64 {
        return seek(false, work);
    }
    let tight = seek(false, work / 3);
    if tight == rows.len() { tight } else { tight.max(seek(true, work - work / 3)) }
}

fn largest(job: Job, groups: &[Vec<Tuple>], work: u64, budget: &Budget, rng: &mut Pcg64Mcg) -> usize {
    let tuples = &groups.concat();
    let mut oracle = Oracle::new(job.model, job.monitor);
    let Some(fits) = companions(job, tuples, &mut oracle, budget) else { return 0 };
    // Under heavy constraints the graph alone may take all the work, and would then be of no use.
    let work = work.max(oracle.work() + work / 2);
    let mut search = Search {
        tuples,
        oracle,
        fits,
        confirmed: BitMatrix::new(tuples.len(), tuples.len()),
        members: bits::empty(tuples.len()),
        clashes: vec![0; tuples.len()],
        work: 0,
    };
    let spans = groups.iter().scan(0, |end, group| Some(std::mem::replace(end, *end + group.len())..*end));
    search.run(&spans.collect_vec(), work, budget, rng)
}

/// For each tuple, those that propagation lets share a row with it. `None` if time runs out.
fn companions(job: Job, tuples: &[Tuple], oracle: &mut Oracle, budget: &Budget) -> Option<BitMatrix> {
    let cells = job.model.cells();
    let mut holders = BitMatrix::new(cells.count(), tuples.len());
    let mut excluders = holders.clone();
    let (mut fits, mut everyone) = (BitMatrix::new(tuples.len(), tuples.len()), bits::empty(tuples.len()));
    (0..tuples.len()).for_each(|index| everyone.set(index));
    for (index, tuple) in tuples.iter().enumerate() {
        if budget.must_stop() {
            return None;
        }
        fits[index].unite(&everyone);
        tuple.iter().for_each(|cell| holders[cell.index()].set(index));
        let rivals =
            tuple.iter().flat_map(|&cell| cells.of(cells.factor(cell)).filter(move |&other| other != cell));
        oracle.excluded_by(tuple)?.chain(rivals).for_each(|cell| excluders[cell.index()].set(index));
    }
    for cell in (0..cells.count()).filter(|&cell| holders[cell].any()) {
        if budget.must_stop() {
            return None;
        }
        excluders[cell].ones().for_each(|tuple| fits[tuple].subtract(&holders[cell]));
        holders[cell].ones().for_each(|tuple| fits[tuple].subtract(&excluders[cell]));
    }
    Some(fits)
}

struct Search<'a> {
    tuples: &'a [Tuple],
    oracle: Oracle<'a>,
    /// For each tuple, those that may share a row with it, and those of them that the oracle has seen do so.
    fits: BitMatrix,
    confirmed: BitMatrix,
    members: Vec<Block>,
    /// For each tuple, the weight of the members that it fits.
    clashes: Vec<i64>,
    work: u64,
}

impl Search<'_> {
    /// The tuples of a group share a row, so it has one member at most. A group with none gains weight,
    /// and offers its best tuple, which pushes out the members that it fits if it outweighs them.
    fn run(&mut self, groups: &[Range<usize>], work: u64, budget: &Budget, rng: &mut Pcg64Mcg) -> usize {
        let group_of =
            groups.iter().enumerate().flat_map(|(at, span)| span.clone().map(move |_| at)).collect_vec();
        let (mut empty, mut weights) = ((0..groups.len()).collect_vec(), vec![1; groups.len()]);
        let mut best = 0;
        for step in 0u64.. {
            if empty.is_empty()
                || self.work + self.oracle.work() > work
                || (step % 64 == 0 && budget.must_stop())
            {
                break;
            }
            let at = rng.random_range(0..empty.len() as u32) as usize;
            let (group, weight) = (empty[at], |tuple: usize, weights: &[i64]| weights[group_of[tuple]]);
            let offer = self.offer(groups[group].clone(), rng);
            let rivals = self.rivals(offer, |member| weight(member, &weights));
            weights[group] += 1;
            if self.clashes[offer] <= weights[group]
                || (1..rivals.len()).all(|_| rng.random_ratio(1, RELUCTANCE))
            {
                empty.swap_remove(at);
                for rival in rivals {
                    empty.push(group_of[rival]);
                    self.members.unset(rival);
                    self.weigh_on_companions(rival, -weight(rival, &weights));
                }
                self.members.set(offer);
                self.weigh_on_companions(offer, weights[group]);
                best = best.max(groups.len() - empty.len());
            }
        }
        best
    }

    fn offer(&mut self, group: Range<usize>, rng: &mut Pcg64Mcg) -> usize {
        self.work += 30 + 2 * group.len() as u64;
        let first = group.start + rng.random_range(0..group.len() as u32) as usize;
        let all = (first..group.end).chain(group.start..first);
        all.min_by_key(|&tuple| self.clashes[tuple])
            .filter(|_| !rng.random_ratio(1, WHIM_PERIOD))
            .unwrap_or(first)
    }

    /// The members that fit a tuple. The oracle, which sees more than propagation, is asked about the first few.
    fn rivals(&mut self, tuple: usize, weight: impl Fn(usize) -> i64) -> Vec<usize> {
        let mut fitting = self.fits[tuple].to_vec();
        fitting.intersect(&self.members);
        self.work += 30 + 3 * fitting.len() as u64;
        let mut rivals = Vec::new();
        for member in fitting.ones() {
            if rivals.len() > 2 || self.confirm(tuple, member) {
                rivals.push(member);
            } else {
                self.fits[tuple].unset(member);
                self.fits[member].unset(tuple);
                self.clashes[tuple] -= weight(member);
            }
        }
        rivals
    }

    fn confirm(&mut self, tuple: usize, member: usize) -> bool {
        if !self.confirmed[tuple].has(member) {
            let mut both = self.tuples[tuple].clone();
            both.extend(
                self.tuples[member].iter().filter(|cell| !self.tuples[tuple].contains(cell)).copied(),
            );
            if !self.oracle.is_feasible(&both) {
                return false;
            }
            self.confirmed[tuple].set(member);
            self.confirmed[member].set(tuple);
        }
        true
    }

    fn weigh_on_companions(&mut self, tuple: usize, weight: i64) {
        for (block, others) in self.fits[tuple].iter().enumerate() {
            self.work += 4 + 2 * u64::from(others.count());
            others.each_one(|bit| self.clashes[block * Block::BITS + bit] += weight);
        }
    }
}
