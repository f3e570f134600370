use proptest::prelude::*;

use super::*;
use crate::testing::{config, solvable, tuples};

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
    fn tiny_designs_are_optimal((sample, strength) in solvable(4, 3)) {
        prop_assume!(sample.valid_rows().len() <= 24);
        let design = design(&sample.model(), strength, 1.0);
        prop_assert!(design.lower_bound <= design.rows.len());
        prop_assert!(!sample.can_cover(strength, design.rows.len() - 1));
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
