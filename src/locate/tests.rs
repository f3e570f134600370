use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::budget::{Monitor, Search};
use crate::covering::{Request, covering_array};
use crate::model::{BLANK, Level, Rows};
use crate::testing::{completes, config, partial_rows, solvable, tuples};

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

    #[test]
    fn the_posterior_is_the_sum_over_all_explanations(drawn in prop::collection::vec((1..32u32, 0.001..0.9), 1..8)) {
        let (masks, chances): (Vec<u32>, Vec<f64>) = drawn.into_iter().unzip();
        let sets = masks.iter().map(|mask| (0..5).filter(|row| mask >> row & 1 == 1).collect()).collect_vec();
        let union = |chosen: &Vec<usize>| chosen.iter().fold(0, |rows, &set| rows | masks[set]);
        let all = (0..masks.len()).collect_vec();
        let explanations = all.iter().copied().powerset().filter(|chosen| union(chosen) == union(&all)).collect_vec();
        let weight = |chosen: &Vec<usize>| -> f64 {
            all.iter().map(|set| if chosen.contains(set) { chances[*set] } else { 1.0 - chances[*set] }).product()
        };
        let total: f64 = explanations.iter().map(weight).sum();
        for (set, lift) in posterior::lifts(&sets, &chances, &Monitor::default()).into_iter().enumerate() {
            let share = explanations.iter().filter(|chosen| chosen.contains(&set)).map(weight).sum::<f64>() / total;
            prop_assert!((lift * chances[set] - share).abs() < 1e-9);
        }
    }

    #[test]
    fn settled_causes_make_just_the_rows_fail_that_two_faults_do(
        (sample, strength) in solvable(5, 3), picks in prop::collection::vec(any::<(u16, u8)>(), 1..3)
    ) {
        let (model, valid, monitor) = (&sample.model(), sample.valid_rows(), &Monitor::default());
        let (faults, strength) = (partial_rows(&valid, &picks), strength.min(3));
        let fails = |row: &[Level]| faults.iter().any(|fault| completes(row, fault));
        prop_assume!(faults.iter().all(|fault| fault.iter().filter(|&&level| level != BLANK).count() <= strength));
        prop_assume!(!valid.iter().all(|row| fails(row)));

        let search = Search { effort: Some(0.0), ..Search::default() };
        let mut rows = covering_array(model, &Request::new(model, strength), &search, monitor).unwrap().rows;
        let found = loop {
            let failed = rows.iter().map(|row| Some(fails(row))).collect_vec();
            let found = causes(model, &rows, &failed, Inquiry { strength, hard: &[], rows: 4, is_live: false }, monitor).unwrap();
            if found.next.is_empty() {
                break found;
            }
            for row in found.next.iter() {
                prop_assert!(valid.iter().any(|other| other == row) && !rows.iter().contains(&row));
                rows.push(row);
            }
        };
        prop_assert!(found.is_settled);
        for row in &valid {
            let is_blamed = found.causes.iter().any(|cause| cause.levels.iter().all(|&(factor, level)| row[factor] == level));
            prop_assert_eq!(is_blamed, fails(row), "{:?} by {:?}, not {:?}", row, found.causes, faults);
        }
    }
}
