use proptest::prelude::*;

use super::*;
use crate::model::BLANK;
use crate::testing::{
    config, features, grouped_tuples, groups, optimum, partial_rows, solvable, tiny, tuples,
};

fn design(model: &Model, strength: usize, effort: f64) -> Design {
    let search = Search { effort: Some(effort), ..Search::default() };
    covering_array(model, &Request::new(model, strength), &search, &Monitor::default()).unwrap()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn designs_are_valid_and_complete((sample, strength) in solvable(6, 4), searches: bool) {
        let rows = design(&sample.model(), strength, if searches { 0.02 } else { 0.0 }).rows;
        let valid = sample.valid_rows();
        prop_assert!(rows.iter().all(|row| valid.iter().any(|other| other == row)));
        prop_assert_eq!(tuples(rows.iter(), strength), tuples(&valid, strength));
    }

    #[test]
    fn twins_keep_their_groups_and_included_cells((sample, strength) in features(8), pick: usize, mask: u8) {
        let (model, valid) = (sample.model(), sample.valid_rows());
        let given = valid[pick % valid.len()].iter().enumerate();
        let given = given.map(|(factor, &level)| if mask >> factor & 1 == 0 { level } else { BLANK });
        let request = Request {
            groups: vec![Group { factors: vec![0, 1, 2], strength: 3 }],
            include: Rows::from_flat(model.factor_count(), given.collect()),
            ..Request::new(&model, strength)
        };
        let search = Search { effort: Some(0.02), ..Search::default() };
        let rows = covering_array(&model, &request, &search, &Monitor::default()).unwrap().rows;
        prop_assert!(tuples([&request.include[0]], 1).is_subset(&tuples([&rows[0]], 1)));
        prop_assert_eq!(tuples(rows.iter(), strength), tuples(&valid, strength));
        prop_assert_eq!(tuples(rows.iter().map(|row| &row[..3]), 3), tuples(valid.iter().map(|row| &row[..3]), 3));
    }

    #[test]
    fn no_bound_exceeds_the_optimum(
        (sample, strength) in tiny(), mask: u8, picks in prop::collection::vec(any::<(u16, u8)>(), 0..3), seed: u64
    ) {
        let (model, valid) = (sample.model(), sample.valid_rows());
        let request = Request { strength, groups: groups(&sample, strength, mask), include: partial_rows(&valid, &picks), max_rows: None };
        let search = Search { seed, effort: Some(0.05), time_limit: None };
        let design = covering_array(&model, &request, &search, &Monitor::default()).unwrap();
        let least = optimum(&valid, &request.include, |row| grouped_tuples(row, strength, &request.groups));
        prop_assert!((design.lower_bound..=design.rows.len()).contains(&least), "{least} in {design:?}");
    }

    #[test]
    fn tiny_designs_are_optimal((sample, strength) in solvable(4, 3)) {
        let valid = sample.valid_rows();
        prop_assume!(valid.len() <= 24);
        let design = design(&sample.model(), strength, 1.0);
        prop_assert!(design.lower_bound <= design.rows.len());
        prop_assert_eq!(design.rows.len(), optimum(&valid, &Rows::new(valid[0].len()), |row| tuples([row], strength)));
    }
}

#[test]
fn a_cancelled_job_returns_no_rows() {
    let (monitor, model) =
        (Monitor::default(), Model::new(vec![3; 20], vec![], &Monitor::default()).unwrap());
    monitor.cancel();
    let result = covering_array(&model, &Request::new(&model, 3), &Search::default(), &monitor);
    assert_eq!(result, Err(crate::Error::Interrupted));
}
