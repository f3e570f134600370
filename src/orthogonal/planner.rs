//! Finds a plan by asking, for each number of rows from the lower bound up, whether some rule reaches it.
//!
//! A rule takes some factors for itself and asks the same question about the rest, in fewer rows. Bounds
//! refuse most questions at once, answers are remembered, and a count of questions ends a hopeless search.

use std::rc::Rc;

use itertools::Itertools;
use num_integer::gcd;
use rustc_hash::FxHashMap;

use super::levels::Levels;
use super::plan::{Host, Plan, Step};
use super::seeds::SEEDS;
use crate::algebra::{Differences, Field, divisors, prime_power, prime_power_factors};
use crate::budget::Monitor;

#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// Questions about one number of rows. The scan over all of them gets ten times as many.
    pub questions: usize,
    /// Work on one search for a linear code. All of them together get five times as much.
    pub code_work: usize,
}

impl Effort {
    pub const FULL: Self = Self { questions: 20_000, code_work: 20_000_000 };
    pub const QUICK: Self = Self { questions: 500, code_work: 50_000 };
}

pub(super) struct Planner<'a> {
    pub differences: Differences,
    pub monitor: &'a Monitor,
    pub effort: Effort,
    pub code_work: usize,
    pub questions: usize,
    last_question: usize,
    answers: FxHashMap<(usize, usize, Levels), Option<Rc<Plan>>>,
}

impl<'a> Planner<'a> {
    pub fn new(effort: Effort, monitor: &'a Monitor) -> Self {
        let (differences, answers) = Default::default();
        Self { differences, monitor, effort, code_work: 0, questions: 0, last_question: 0, answers }
    }

    /// The plan with the fewest rows, if there is one with at most `most`.
    pub fn smallest(&mut self, levels: &Levels, strength: usize, most: usize) -> Option<Rc<Plan>> {
        let least = Some(levels.lower_bound(strength)).filter(|&least| least <= most)?;
        if let Some(plan) = self.exactly(least, levels, strength) {
            return Some(plan);
        }
        let fallback = self.prime_by_prime(levels, strength, most);
        let most = fallback.as_ref().map_or(most, |plan| plan.rows - 1);
        let (divisor, enough) = (levels.divisor(strength), self.questions + 10 * self.effort.questions);
        for rows in (least..=most).step_by(divisor).skip(1) {
            // Once questions run short, only sizes with no new prime are worth any.
            let is_likely = || prime_power_factors(rows).iter().all(|&power| gcd(power, 2 * divisor) > 1);
            if self.questions > enough + 10 * self.effort.questions || self.monitor.is_cancelled() {
                break;
            } else if self.questions > enough && !is_likely() {
                self.questions += 1;
            } else if let Some(plan) = self.exactly(rows, levels, strength) {
                return Some(plan);
            }
        }
        fallback
    }

    /// The product of an array for each prime, which is never larger than the full factorial.
    fn prime_by_prime(&mut self, levels: &Levels, strength: usize, most: usize) -> Option<Rc<Plan>> {
        let Some(&prime) = primes(levels).last() else { return self.exactly(1, levels, strength) };
        let (own, rest) = split(levels, prime);
        let sizes = std::iter::successors(Some(own.divisor(strength)), |rows| rows.checked_mul(prime));
        let mut sizes = sizes.take_while(|&rows| rows <= most / rest.lower_bound(strength));
        let first = sizes.find_map(|rows| self.exactly(rows, &own, strength))?;
        let second = self.prime_by_prime(&rest, strength, most / first.rows)?;
        Some(product(levels, prime, [first, second]))
    }

    /// A plan whose rows divide `rows`, with a fresh allowance of questions.
    pub fn exactly(&mut self, rows: usize, levels: &Levels, strength: usize) -> Option<Rc<Plan>> {
        self.last_question = self.questions + self.effort.questions;
        self.fit(rows, levels, strength)
    }

    pub fn is_spent(&self) -> bool {
        self.questions > self.last_question || self.monitor.is_cancelled()
    }

    pub fn fit(&mut self, rows: usize, levels: &Levels, strength: usize) -> Option<Rc<Plan>> {
        self.questions += 1;
        if !levels.may_fit(rows, strength) {
            return None;
        } else if let Some(plan) = self.direct(rows, levels, strength) {
            return Some(plan);
        }
        let question = (rows, strength, levels.clone());
        if let Some(answer) = self.answers.get(&question) {
            return answer.clone();
        } else if self.is_spent() {
            return None;
        }
        let answer = match strength {
            2 => self.kronecker_sum(rows, levels),
            _ => self.foldover(rows, levels, strength).or_else(|| self.linear(rows, levels, strength)),
        };
        let answer = answer.or_else(|| self.seed(rows, levels, strength));
        let answer = answer.or_else(|| self.product(rows, levels, strength));
        if answer.is_some() || !self.is_spent() {
            self.answers.insert(question, answer.clone());
        }
        answer
    }

    /// The families that ask no further question. The bounds must allow `rows`.
    fn direct(&mut self, rows: usize, levels: &Levels, strength: usize) -> Option<Rc<Plan>> {
        if rows.is_multiple_of(levels.product()) {
            return Some(Plan::new(levels.product(), Step::Factorial(levels.clone())));
        }
        if strength == 1 {
            return Some(Plan::new(levels.divisor(1), Step::Cycles(levels.clone())));
        }
        let &(smallest, count) = levels.terms().last()?;
        let is_uniform = strength == 2 && count == levels.factors() && smallest <= Field::MAX_ORDER;
        if is_uniform && count <= self.differences.tower_width(rows, smallest) {
            return Some(Plan::new(rows, Step::Tower { order: smallest, count }));
        }
        let is_parity = levels.factors() == strength + 1 && levels.each().all(|level| level % smallest == 0);
        is_parity.then(|| Plan::new(levels.each().take(strength).product(), Step::Parity(levels.clone())))
    }

    fn seed(&mut self, rows: usize, levels: &Levels, strength: usize) -> Option<Rc<Plan>> {
        let suits =
            SEEDS.iter().filter(|(seed, _)| seed.label >= strength && rows.is_multiple_of(seed.rows()));
        suits.filter(|(seed, _)| levels.may_fit(seed.rows(), strength)).find_map(|(seed, columns)| {
            let (mut rest, mut hosts) = (levels.clone(), Vec::new());
            for &(level, count) in columns.terms().iter().rev() {
                self.lodge(&mut rest, (level, count), strength, &mut hosts);
            }
            (rest.factors() == 0).then(|| Plan::new(seed.rows(), Step::Seed(seed)).replacing(hosts))
        })
    }

    /// MacNeish's product, of an array for the powers of one prime and an array for what is left of the levels.
    fn product(&mut self, rows: usize, levels: &Levels, strength: usize) -> Option<Rc<Plan>> {
        let primes = Some(primes(levels)).filter(|primes| primes.len() > 1)?;
        let sizes = divisors(rows);
        primes.into_iter().rev().find_map(|prime| {
            let (own, rest) = split(levels, prime);
            sizes.iter().filter(|&&size| own.may_fit(size, strength)).find_map(|&size| {
                rest.may_fit(rows / size, strength).then_some(())?;
                let parts = [self.fit(size, &own, strength)?, self.fit(rows / size, &rest, strength)?];
                Some(product(levels, prime, parts))
            })
        })
    }

    /// Expansive replacement: moves factors out of `rest` into up to `count` columns of `level` levels, the
    /// largest first. It returns the columns used, and adds those that are to be replaced to `hosts`.
    pub fn lodge(
        &mut self,
        rest: &mut Levels,
        (level, count): (usize, usize),
        strength: usize,
        hosts: &mut Vec<Host>,
    ) -> usize {
        let mut used = rest.remove(level, count);
        while used < count {
            let (mut guests, mut plan) = (Levels::default(), None);
            for &(guest, waiting) in rest.terms().iter().filter(|term| level.is_multiple_of(term.0)) {
                let taken = most(waiting.min(level / (guest - 1)), |count| {
                    self.fit(level, &guests.with(guest, count), strength)
                        .map(|found| plan = Some(found))
                        .is_some()
                });
                guests.add(guest, taken);
            }
            let Some(plan) = plan else { break };
            let times =
                guests.terms().iter().map(|term| rest.count(term.0) / term.1).fold(count - used, usize::min);
            guests.terms().iter().for_each(|term| _ = rest.remove(term.0, term.1 * times));
            hosts.push(Host { level, count: times, guests, plan });
            used += times;
        }
        used
    }
}

/// The largest count up to `limit` that fits, by bisection. The last count to be accepted is the answer.
pub(super) fn most(limit: usize, mut fits: impl FnMut(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, limit);
    while low < high {
        let middle = (low + high).div_ceil(2);
        (low, high) = if fits(middle) { (middle, high) } else { (low, middle - 1) };
    }
    low
}

/// Those that divide some level count, in rising order.
pub(super) fn primes(levels: &Levels) -> Vec<usize> {
    let powers = levels.terms().iter().flat_map(|term| prime_power_factors(term.0));
    powers.filter_map(prime_power).map(|power| power.0).sorted_unstable().dedup().collect()
}

/// The highest power of the prime that divides the number.
pub(super) fn power_in(number: usize, prime: usize) -> usize {
    gcd(number, prime.pow(number.ilog(prime)))
}

fn split(levels: &Levels, prime: usize) -> (Levels, Levels) {
    (levels.map(|level| power_in(level, prime)), levels.map(|level| level / power_in(level, prime)))
}

fn product(levels: &Levels, prime: usize, parts: [Rc<Plan>; 2]) -> Rc<Plan> {
    if parts[1].rows == 1 {
        return parts[0].clone();
    }
    let pairs = levels.each().map(|level| (power_in(level, prime), level / power_in(level, prime)));
    let fused = pairs.filter(|pair| pair.0 > 1 && pair.1 > 1).collect();
    Plan::new(parts[0].rows * parts[1].rows, Step::Product { parts, fused })
}
