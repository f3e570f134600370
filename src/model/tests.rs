use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::bits::Bits;
use crate::testing::{Sample, config, features, sample, solvable};

/// Level 1 of the first factor implies that of the third, which only a search shows to be impossible.
#[test]
fn a_failed_attempt_proves_no_level_possible() {
    let mut constraints = vec![Formula::forbid([(0, 1), (2, 0)])];
    constraints
        .extend(itertools::iproduct!(0..2, 0..2).map(|(a, b)| Formula::forbid([(2, 1), (3, a), (4, b)])));
    let model = Model::new(vec![2; 5], constraints, &Monitor::default()).unwrap();
    assert_eq!((0..5).map(|factor| model.possible(factor).count()).collect_vec(), [1, 2, 1, 2, 2]);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn possible_levels_and_conflicts_are_exact(sample in sample(5, 4)) {
        let valid = sample.valid_rows();
        match Model::new(sample.levels.clone(), sample.constraints.clone(), &Monitor::default()) {
            Ok(model) => {
                for cell in (0..model.cells.count()).map(Cell::new) {
                    let (factor, level) = model.cells.split(cell);
                    prop_assert_eq!(model.is_possible(cell), valid.iter().any(|row| row[factor] == level));
                }
            }
            Err(Error::Conflict { constraints: blamed, .. }) => {
                let conflict = |indices: &[usize]| {
                    let constraints = indices.iter().map(|&index| sample.constraints[index].clone()).collect();
                    Sample { constraints, ..sample.clone() }.valid_rows().is_empty()
                };
                prop_assert!(conflict(&blamed));
                let mut smaller = (0..sample.constraints.len()).combinations(blamed.len() - 1);
                prop_assert!(!smaller.any(|indices| conflict(&indices)));
            }
            Err(other) => prop_assert!(false, "{other}"),
        }
    }

    #[test]
    fn no_valid_row_holds_cells_that_exclude_each_other((sample, _) in prop_oneof![solvable(5, 4), features(7)]) {
        let model = sample.model();
        for row in sample.valid_rows() {
            let held = model.cells.in_row(&row).collect_vec();
            let excluded = held.iter().flat_map(|&cell| model.exclusions(cell).ones());
            prop_assert!(!excluded.map(Cell::new).any(|cell| held.contains(&cell)));
        }
    }

    #[test]
    fn a_reduced_model_has_the_same_rows((sample, _) in prop_oneof![solvable(5, 4), features(7)]) {
        if let Some(reduction) = Reduction::of(&sample.model(), &Monitor::default()) {
            let Model { cells, constraints, .. } = &reduction.model;
            let reduced = Sample { levels: cells.levels().to_vec(), constraints: constraints.clone() };
            let reduced = Rows::from_rows(cells.levels().len(), reduced.valid_rows());
            let whole = reduction.expand(&reduced);
            prop_assert_eq!(whole.iter().sorted().collect_vec(), sample.valid_rows());
            prop_assert_eq!(reduction.project(&whole), reduced);
        }
    }

    #[test]
    fn a_fit_fails_only_when_no_row_exists((sample, _) in solvable(6, 4), picks: Vec<(u16, u16, u8)>) {
        let (model, valid, monitor) = (sample.model(), sample.valid_rows(), Monitor::default());
        let mut oracle = Oracle::new(&model, &monitor);
        let mut row = model.witness().to_vec();
        for (first, second, mask) in picks {
            let cells = [first, second].map(|pick| Cell::new(usize::from(pick) % model.cells.count()));
            let wanted = cells.into_iter().unique_by(|&cell| model.cells.factor(cell)).collect_vec();
            let pinned = (0..row.len()).map(|f| if mask >> f & 3 == 0 { row[f] } else { BLANK }).collect_vec();
            let asked = model.cells.in_row(&pinned).chain(wanted.iter().copied()).collect_vec();
            let agrees = |row: &[Level]| asked.iter().all(|cell| model.cells.in_row(row).contains(cell));
            let before = row.clone();
            if oracle.fit(&mut row, &wanted, &pinned) {
                prop_assert!(agrees(&row) && valid.contains(&row));
            } else {
                prop_assert!(row == before && oracle.changes().is_empty() && !valid.iter().any(|row| agrees(row)));
            }
        }
    }
}
