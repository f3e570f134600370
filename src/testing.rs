//! Random small models, and answers about them by brute force.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::budget::Monitor;
use crate::coverage::Group;
use crate::model::{BLANK, Formula, Level, Model, Rows, Table};

pub type Tuple = Vec<(usize, Level)>;

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 4096,
        max_local_rejects: u32::MAX,
        max_global_rejects: u32::MAX,
        ..ProptestConfig::default()
    }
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
}

/// A model with so few valid rows that its optimum can be found.
pub fn tiny() -> impl Strategy<Value = (Sample, usize)> {
    prop_oneof![solvable(5, 3), features(6)]
        .prop_filter("many rows", |(sample, _)| sample.valid_rows().len() <= 24)
}

/// Valid rows, with the cells blank whose bits are set.
pub fn partial_rows(valid: &[Vec<Level>], picks: &[(u16, u8)]) -> Rows {
    let partial = |&(pick, mask): &(u16, u8)| {
        let row = valid[usize::from(pick) % valid.len()].iter().enumerate();
        row.map(|(factor, &level)| if mask >> factor & 1 == 0 { level } else { BLANK }).collect_vec()
    };
    Rows::from_rows(valid[0].len(), picks.iter().map(partial))
}

pub fn completes(row: &[Level], partial: &[Level]) -> bool {
    partial.iter().zip(row).all(|(&stated, &level)| stated == BLANK || stated == level)
}

/// For each tuple, a mask of the sets that have it.
pub fn holders(sets: impl IntoIterator<Item = BTreeSet<Tuple>>) -> Vec<u64> {
    let mut masks = BTreeMap::<Tuple, u64>::new();
    for (index, set) in sets.into_iter().enumerate() {
        set.into_iter().for_each(|tuple| *masks.entry(tuple).or_default() |= 1 << index);
    }
    masks.into_values().sorted().dedup().collect()
}

/// The fewest bits that meet every mask, by exhaustive search.
pub fn fewest(masks: &[u64]) -> usize {
    fn suffice(masks: &[u64], bits: usize) -> bool {
        let Some(&first) = masks.first() else { return true };
        let (mut union, mut disjoint) = (0, 0);
        for &mask in masks {
            if mask & union == 0 {
                (union, disjoint) = (union | mask, disjoint + 1);
            }
        }
        // Once a bit has been tried, the later branches do without it.
        let branch = |bit: u64| {
            let rest = masks.iter().filter(|&mask| mask & bit == 0).map(|mask| mask & !(first & (bit - 1)));
            suffice(&rest.sorted_by_key(|mask| mask.count_ones()).collect_vec(), bits - 1)
        };
        disjoint <= bits && (0..64).map(|at| 1 << at).filter(|bit| first & bit != 0).any(branch)
    }
    let masks = masks.iter().copied().sorted_by_key(|mask| mask.count_ones()).collect_vec();
    (0..=64).find(|&bits| suffice(&masks, bits)).expect("no mask is empty")
}

/// The fewest rows of a design that starts with `include`, and earns all that the valid rows do.
pub fn optimum(valid: &[Vec<Level>], include: &Rows, earned: impl Fn(&[Level]) -> BTreeSet<Tuple>) -> usize {
    let masks = holders(valid.iter().map(|row| earned(row)));
    let completions = include.iter().map(|given| valid.iter().positions(move |row| completes(row, given)));
    let further = |taken: Vec<usize>| {
        let is_open = |mask: &u64| taken.iter().all(|row| mask >> row & 1 == 0);
        fewest(&masks.iter().copied().filter(is_open).collect_vec())
    };
    include.len() + completions.multi_cartesian_product().map(further).min().expect("they can be completed")
}

/// As `optimum`, for the settings of the hard factors.
pub fn fewest_plots(
    valid: &[Vec<Level>],
    include: &Rows,
    hard: &[usize],
    earned: impl Fn(&[Level]) -> BTreeSet<Tuple>,
) -> usize {
    let settings = valid.iter().into_group_map_by(|row| hard.iter().map(|&f| row[f]).collect_vec());
    let plots = settings.into_values().sorted().collect_vec();
    let mut needs = holders(plots.iter().map(|rows| rows.iter().flat_map(|row| earned(row)).collect()));
    for given in include.iter() {
        let hosts = plots.iter().positions(|rows| rows.iter().any(|row| completes(row, given)));
        needs.push(hosts.map(|plot| 1 << plot).sum());
    }
    fewest(&needs)
}

/// The tuples of one row at a strength, and those of a group.
pub fn grouped_tuples(row: &[Level], strength: usize, groups: &[Group]) -> BTreeSet<Tuple> {
    let of_group = |group: &Group| {
        let inside = (0..row.len()).map(|f| if group.factors.contains(&f) { row[f] } else { BLANK });
        tuples([inside.collect_vec()], group.strength)
    };
    tuples([row], strength).into_iter().chain(groups.iter().flat_map(of_group)).collect()
}

/// The factors whose bits are set, at one strength more, if they are enough.
pub fn groups(sample: &Sample, strength: usize, mask: u8) -> Vec<Group> {
    let factors = (0..sample.levels.len()).filter(|factor| mask >> factor & 1 == 1).collect_vec();
    Vec::from_iter((factors.len() > strength).then_some(Group { factors, strength: strength + 1 }))
}

pub fn tuples(rows: impl IntoIterator<Item = impl AsRef<[Level]>>, strength: usize) -> BTreeSet<Tuple> {
    let stated = |row: &[Level]| row.iter().copied().enumerate().filter(|cell| cell.1 != BLANK).collect_vec();
    rows.into_iter().flat_map(|row| stated(row.as_ref()).into_iter().combinations(strength)).collect()
}
