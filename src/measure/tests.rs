use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::budget::Search;
use crate::testing::{config, solvable, tuples};

proptest! {
    #![proptest_config(config())]

    /// So few ones force the rounds that only large tables need otherwise.
    #[test]
    fn a_subset_found_in_rounds_keeps_every_tuple(
        (sample, strength) in solvable(5, 4), picks: [u16; 30], ones in 1..400u64
    ) {
        let (model, valid, monitor) = (sample.model(), sample.valid_rows(), Monitor::default());
        let rows = Rows::from_rows(sample.levels.len(), picks.map(|pick| &valid[usize::from(pick) % valid.len()]));
        let scope = Scope { model: &model, strength, groups: &[], against: None };
        let search = Search { seed: 0, effort: Some(0.01), time_limit: None };
        let (chosen, bound) = subset::within_ones(ones, scope, &rows, &search, &monitor).unwrap();
        let held: BTreeSet<_> = tuples(rows.iter(), strength);
        prop_assert_eq!(tuples(chosen.iter().map(|&row| &rows[row]), strength), held);
        prop_assert!(chosen.iter().tuple_windows().all(|(a, b)| a < b));
        prop_assert!(bound <= smallest_subset(scope, &rows, &search, &monitor).unwrap().0.len());
    }
}
