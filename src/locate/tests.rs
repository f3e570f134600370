use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::testing::{config, solvable, tuples};

proptest! {
    #![proptest_config(config())]

    #[test]
    fn suspects_are_exact((sample, strength) in solvable(5, 3), picks in prop::collection::vec(any::<(u16, bool)>(), 0..12)) {
        let (model, valid) = (sample.model(), sample.valid_rows());
        let rows = Rows::from_rows(sample.levels.len(), picks.iter().map(|pick| &valid[usize::from(pick.0) % valid.len()]));
        let failed = picks.iter().map(|pick| pick.1).collect_vec();
        let found = suspects(&model, &rows, &failed, strength, &Monitor::default()).unwrap().suspects;
        let held = |outcome: bool| -> BTreeSet<_> {
            (1..=strength).flat_map(|size| tuples(rows.iter().zip(&failed).filter(|row| *row.1 == outcome).map(|row| row.0), size)).collect()
        };
        let listed = found.iter().map(|suspect| suspect.levels(&model).collect_vec()).sorted().collect_vec();
        prop_assert_eq!(listed, Vec::from_iter(&held(true) - &held(false)));
        prop_assert!(found.iter().all(|suspect| suspect.probability > 0.0 && suspect.probability <= 1.0));
    }
}
