//! Random small models, and answers about them by brute force.

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::budget::Monitor;
use crate::model::{BLANK, Formula, Level, Model, Table};

pub type Tuple = Vec<(usize, Level)>;

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub levels: Vec<usize>,
    pub constraints: Vec<Formula>,
}

fn formula(levels: Vec<usize>) -> impl Strategy<Value = Formula> {
    let axes = proptest::sample::subsequence(levels.into_iter().enumerate().collect_vec(), 1..=2);
    let leaf = (axes, any::<u64>()).prop_map(|(axes, bits)| match axes[..] {
        [(factor, count)] => Formula::is(factor, (0..count as Level).filter(|level| bits >> level & 1 != 0)),
        _ => {
            let allowed = (0..axes[0].1 * axes[1].1).map(|index| bits >> (2 * index) & 3 != 0).collect();
            Formula::Table(Table { axes, allowed })
        }
    });
    leaf.prop_recursive(2, 6, 3, |inner| {
        let parts = || prop::collection::vec(inner.clone(), 2..=3);
        prop_oneof![parts().prop_map(Formula::Any), parts().prop_map(|parts| !Formula::All(parts))]
    })
}

/// It may admit no row.
pub fn sample(factors: usize, levels: usize) -> impl Strategy<Value = Sample> {
    prop::collection::vec(1..=levels, 2..=factors).prop_flat_map(|levels| {
        let constraints = prop::collection::vec(formula(levels.clone()), 0..5);
        constraints.prop_map(move |constraints| Sample { levels: levels.clone(), constraints })
    })
}

/// A sample that admits a row, with a strength.
pub fn solvable(factors: usize, levels: usize) -> impl Strategy<Value = (Sample, usize)> {
    sample(factors, levels).prop_filter("no row", |sample| !sample.valid_rows().is_empty()).prop_flat_map(
        |sample| {
            let strengths = 1..=sample.levels.len();
            (Just(sample), strengths)
        },
    )
}

/// Like a feature model: two levels, short clauses, and often fixed factors and twins.
pub fn features(factors: usize) -> impl Strategy<Value = (Sample, usize)> {
    let clause = |cells: Vec<(usize, Level)>| {
        Formula::Any(cells.into_iter().map(|(f, l)| Formula::is(f, [l])).collect())
    };
    let sized = (3..=factors).prop_flat_map(move |count| {
        let cells = |size| prop::collection::vec((0..count, 0..2 as Level), size);
        let twins = cells(2..=2).prop_map(move |pair| {
            vec![clause(pair.iter().map(|&(factor, level)| (factor, 1 - level)).collect()), clause(pair)]
        });
        let single = prop_oneof![4 => cells(1..=3).prop_map(clause), 1 => formula(vec![2; count])];
        let parts =
            prop::collection::vec(prop_oneof![3 => single.prop_map(|one| vec![one]), 1 => twins], 1..6);
        (
            parts.prop_map(move |parts| Sample { levels: vec![2; count], constraints: parts.concat() }),
            1..=3usize,
        )
    });
    sized.prop_filter("no row", |(sample, _)| !sample.valid_rows().is_empty())
}

impl Sample {
    pub fn model(&self) -> Model {
        Model::new(self.levels.clone(), self.constraints.clone(), &Monitor::default()).unwrap()
    }

    pub fn valid_rows(&self) -> Vec<Vec<Level>> {
        let rows = self.levels.iter().map(|&count| 0..count as Level).multi_cartesian_product();
        rows.filter(|row| self.constraints.iter().all(|constraint| constraint.holds(row))).collect()
    }

    /// Whether so few valid rows can hold all feasible tuples.
    pub fn can_cover(&self, strength: usize, rows: usize) -> bool {
        fn search(left: &BTreeSet<Tuple>, covers: &[BTreeSet<Tuple>], rows: usize) -> bool {
            let Some(first) = left.first() else { return true };
            let by_factors = left.iter().counts_by(|tuple| tuple.iter().map(|cell| cell.0).collect_vec());
            by_factors.values().all(|&count| count <= rows)
                && covers
                    .iter()
                    .any(|cover| cover.contains(first) && search(&(left - cover), covers, rows - 1))
        }
        let valid = self.valid_rows();
        let covers = valid.iter().map(|row| tuples([row], strength)).collect_vec();
        search(&tuples(&valid, strength), &covers, rows)
    }
}

pub fn tuples(rows: impl IntoIterator<Item = impl AsRef<[Level]>>, strength: usize) -> BTreeSet<Tuple> {
    let stated = |row: &[Level]| row.iter().copied().enumerate().filter(|cell| cell.1 != BLANK).collect_vec();
    rows.into_iter().flat_map(|row| stated(row.as_ref()).into_iter().combinations(strength)).collect()
}
