use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::budget::Monitor;
use crate::model::{Level, Model, Rows};
use crate::testing::{config, solvable, tuples};

fn assert_matches_recount(model: &Model, tally: &Tally, strength: usize, start: &Rows) {
    let rows = tally.rows();
    let holders = rows.iter().flat_map(|row| tuples([row], strength)).counts();
    for (index, row) in rows.iter().enumerate() {
        let alone = tuples([row], strength).into_iter().filter(|tuple| holders[tuple] == 1).collect_vec();
        assert_eq!(tally.row_loss(index), alone.len() as i64);
        for factor in 0..row.len() {
            let through = alone.iter().filter(|tuple| tuple.iter().any(|cell| cell.0 == factor));
            assert_eq!(tally.loss(index, factor), through.count() as i64);
        }
    }
    let gaps = tally.gaps().iter().map(|gap| gap.cells.iter().map(|&cell| model.cells().split(cell)));
    let gaps: BTreeSet<_> = gaps.map(|cells| cells.sorted().collect_vec()).collect();
    assert_eq!(gaps.len(), tally.gaps().len());
    assert!(gaps.iter().all(|gap| !holders.contains_key(gap)));
    assert!(tuples(start.iter(), strength).iter().all(|old| holders.contains_key(old) || gaps.contains(old)));
}

/// Sizes on both sides of the 64 and 256 bits of a word and a block.
#[test]
fn the_tally_equals_a_recount_after_random_changes() {
    let (monitor, mut rng) = (Monitor::default(), Pcg64Mcg::seed_from_u64(0));
    for (factors, levels, strength, count) in
        [(4, 9, 1, 12), (7, 3, 2, 9), (30, 10, 2, 70), (6, 6, 3, 300), (7, 2, 4, 20), (6, 2, 6, 40)]
    {
        let model = Model::new(vec![usize::from(levels); factors], Vec::new(), &monitor).unwrap();
        let requirement = Requirement::new(&model, strength, &[]).unwrap();
        let cells: Vec<Level> = (0..count * factors).map(|_| rng.random_range(0..levels)).collect();
        let start = Rows::from_flat(factors, cells);
        let mut tally = Tally::new(&model, &requirement, start.clone(), &monitor);
        for step in 0..400 {
            let row = rng.random_range(0..tally.rows().len());
            let cell = model.cells().at(rng.random_range(0..factors), rng.random_range(0..levels));
            if step % 100 == 0 { tally.swap_remove(row) } else { tally.change(row, &[cell]) }
        }
        assert_matches_recount(&model, &tally, strength, &start);
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn counts_and_lists_are_exact((sample, strength) in solvable(5, 4), picks: [u16; 5]) {
        let (model, valid, monitor) = (sample.model(), sample.valid_rows(), Monitor::default());
        let requirement = Requirement::new(&model, strength, &[]).unwrap();
        let rows = Rows::from_rows(sample.levels.len(), picks.map(|pick| &valid[usize::from(pick) % valid.len()]));
        let (feasible, held) = (tuples(&valid, strength), tuples(rows.iter(), strength));
        let report = coverage(&model, &requirement, &rows, &monitor).unwrap();
        prop_assert_eq!((report.covered(), report.total), (held.len() as u64, feasible.len() as u64));
        let listed = missing(&model, &requirement, &rows, None, &monitor).unwrap();
        prop_assert_eq!(listed.len(), feasible.len() - held.len());
        prop_assert_eq!(tuples(listed.iter(), strength), &feasible - &held);
    }
}
