//! The cheapest symptoms that tell defects apart: a shortest cover with a row for each pair of defects.
//!
//! Those rows are never all built. A cover of some pairs bounds the answer from below, and the pairs that
//! it leaves together are added, until a cover of the few is one of all.

mod table;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

pub use table::Table;

use crate::budget::{Budget, Monitor, Search};
use crate::error::{Error, Result, ensure};
use crate::set_cover::{self, Grain, Lists, Matrix, Solution};

/// Pairs that are looked at after each cover, and the most alike of them, which are added.
const SAMPLED_PAIRS: usize = 4000;
const ADDED_PAIRS: usize = 150;

/// Defects with the same symptoms are not told apart; `Table::inseparable` lists them.
pub fn diagnostic_test(table: &Table, costs: &[f64], search: &Search, monitor: &Monitor) -> Result<Solution> {
    ensure!(
        costs.len() == table.symptoms(),
        "There are {} costs for {} symptoms.",
        costs.len(),
        table.symptoms()
    );
    Matrix::new(Lists::default(), costs.to_vec())?;
    let (budget, rng) =
        (&mut Budget::new(search, 1_000_000_000, monitor)?, &mut Pcg64Mcg::seed_from_u64(search.seed));
    let mut best = complete(table, costs, Vec::new(), budget);
    let (mut pairs, mut bound, grain) = (Lists::default(), counting_bound(table, costs), Grain::of(costs));
    for left_out in 0..best.len() {
        let others = [&best[..left_out], &best[left_out + 1..]].concat();
        add_pairs(table, &others, &mut pairs, budget, rng);
    }
    loop {
        let matrix = Matrix::new(pairs.clone(), costs.to_vec())?;
        if grain.proves(bound, matrix.total(&best)) {
            break;
        }
        budget.spend(40 * matrix.ones() as u64);
        let (cover, least) = set_cover::cheaper_than(matrix.total(&best), &matrix, &[], budget, rng);
        bound = least.max(bound);
        if grain.proves(bound, matrix.total(&best)) || !budget.remains() {
            break;
        }
        add_pairs(table, &cover, &mut pairs, budget, rng);
        let completed = complete(table, costs, cover, budget);
        if matrix.total(&completed) < matrix.total(&best) {
            best = completed;
        }
    }
    monitor.check()?;
    if !table.confused(&best).is_empty() {
        return Err(Error::Internal("two defects are not told apart".into()));
    }
    Ok(Solution::new(best, costs, bound))
}

/// The chosen symptoms must have as many combinations of values as there are classes.
fn counting_bound(table: &Table, costs: &[f64]) -> f64 {
    let bits =
        table.value_counts().map(|count| (count as f64).log2()).zip(costs).filter(|&(bits, _)| bits > 0.0);
    let mut needed = (table.class_count().max(1) as f64).log2() * (1.0 - 1e-9);
    let pay = |(bits, cost): (f64, &f64)| {
        let share = (needed / bits).clamp(0.0, 1.0);
        needed -= bits;
        share * cost
    };
    bits.sorted_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0))).map(pay).sum()
}

/// Adds the symptom that separates most pairs for its cost until none is left, and drops the needless.
fn complete(table: &Table, costs: &[f64], mut chosen: Vec<u32>, budget: &mut Budget) -> Vec<u32> {
    let mut groups = table.confused(&chosen);
    while !groups.is_empty() && !budget.is_cancelled() {
        let rate = |counts: &mut Vec<u32>, symptom: usize| match table.separated(&groups, symptom, counts) {
            0 => (0, symptom),
            pairs => ((pairs as f64 / costs[symptom]).to_bits(), symptom),
        };
        let symptoms = (0..costs.len()).into_par_iter().filter(|_| !budget.is_cancelled());
        let Some((1.., symptom)) =
            symptoms.map_init(|| table.counts(), rate).max_by_key(|&(rate, at)| (rate, !at))
        else {
            break;
        };
        budget.spend((3 * costs.len() * groups.iter().map(Vec::len).sum::<usize>()) as u64);
        chosen.push(symptom as u32);
        groups = table.split(groups, symptom);
    }
    chosen.sort_by(|&a, &b| costs[b as usize].total_cmp(&costs[a as usize]));
    budget.spend((60 * table.defects() * (chosen.len() + 1)) as u64);
    table.prune(&mut chosen, budget.monitor());
    chosen.sort_unstable();
    chosen
}

/// For some pairs that these symptoms leave together, adds the list of those that would separate them.
fn add_pairs(table: &Table, chosen: &[u32], pairs: &mut Lists, budget: &mut Budget, rng: &mut Pcg64Mcg) {
    if budget.is_cancelled() {
        return;
    }
    let groups = table.confused(chosen);
    let members =
        groups.iter().flat_map(|group| group.iter().map(move |&defect| (defect, group))).collect_vec();
    let sample = (0..SAMPLED_PAIRS.min(8 * members.len())).filter_map(|_| {
        let &(defect, group) = members.choose(rng)?;
        table.differences(defect, *group.choose(rng)?)
    });
    // The ends of a group are of different classes, so at least one pair is added.
    let ends = groups.first().and_then(|group| table.differences(group[0], group[group.len() - 1]));
    let lists = sample.chain(ends).sorted_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).dedup();
    lists.take(ADDED_PAIRS).for_each(|list| pairs.push(list));
    budget.spend(
        (60 * table.defects() + members.len().min(SAMPLED_PAIRS) * (200 + 2 * table.symptoms())) as u64,
    );
}
