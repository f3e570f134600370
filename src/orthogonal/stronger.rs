//! The rules for strength 3 and above: foldover, and linear codes by formula or by search.

use std::rc::Rc;

use itertools::Itertools;

use super::levels::Levels;
use super::packing;
use super::plan::{Plan, Step};
use super::planner::{Planner, power_in, primes};
use crate::algebra::{Field, Vector, divisors, independent_vectors};

impl Planner<'_> {
    pub(super) fn foldover(&mut self, rows: usize, levels: &Levels, strength: usize) -> Option<Rc<Plan>> {
        let twos = Some(levels.count(2)).filter(|&twos| twos > 0 && strength % 2 == 1)?;
        // A base with no factor of even levels needs two halves anyway, and they are one more factor.
        (0..=1).cartesian_product(divisors(rows)).find_map(|(kept, height)| {
            let (mut rest, folded) = (levels.clone(), Levels::default().with(2, twos - kept));
            rest.remove(2, twos - kept);
            let suits = height % 2 == 0 && twos > kept && folded.may_fit(rows / height, strength - 1);
            let base = suits.then(|| self.fit(height, &rest, strength))??;
            let folded = self.fit(rows / height, &folded, strength - 1)?;
            Some(Plan::new(height * folded.rows, Step::Foldover { base, folded }))
        })
    }

    /// For levels that are powers of one prime. Either each factor is a subspace over the prime's field, or
    /// all are lodged in columns over the field of the largest.
    pub(super) fn linear(&mut self, rows: usize, levels: &Levels, strength: usize) -> Option<Rc<Plan>> {
        let prime = primes(levels).into_iter().exactly_one().ok()?;
        if power_in(rows, prime) < rows {
            return self.fit(power_in(rows, prime), levels, strength);
        }
        let (largest, mut hosts) = (levels.terms()[0].0, Vec::new());
        let count = self.lodge(&mut levels.clone(), (largest, usize::MAX), strength, &mut hosts);
        let uniform = self.code(rows, largest, &vec![1; count], strength).map(|plan| plan.replacing(hosts));
        let ranks = levels.each().map(|level| level.ilog(prime) as usize).collect_vec();
        uniform.or_else(|| (largest > prime).then(|| self.code(rows, prime, &ranks, strength))?)
    }

    /// A factor of rank e has `order` to the power e levels.
    fn code(&mut self, rows: usize, order: usize, ranks: &[usize], strength: usize) -> Option<Rc<Plan>> {
        let dimension = Some(rows.ilog(order) as usize).filter(|&dimension| dimension >= strength)?;
        let field = Field::new(order)?;
        let formula = (ranks[0] == 1).then(|| independent_vectors(&field, dimension, strength, ranks.len()));
        let factors: Vec<Vec<Vector>> = match formula.flatten() {
            Some(vectors) => vectors.into_iter().map(|vector| vec![vector]).collect(),
            None => {
                let allowed =
                    self.effort.code_work.min((5 * self.effort.code_work).saturating_sub(self.code_work));
                let mut search = packing::Search::new(&field, dimension, strength, self.monitor);
                let found = search.run(ranks, allowed);
                self.code_work += search.work;
                found?
            }
        };
        Some(Plan::new(order.pow(factors[0][0].len() as u32), Step::Linear { order, factors }))
    }
}
