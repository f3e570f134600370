use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::model::Roles;
use crate::split_plot::{self, Method};
use crate::testing::{
    Sample, Tuple, config, fewest_plots, grouped_tuples, groups, optimum, solvable, tiny, tuples,
};

/// Those of a row's tuples that count.
fn due(roles: &Roles, row: &[Level], mut held: BTreeSet<Tuple>) -> BTreeSet<Tuple> {
    let negative = roles.negative.iter().find(|&&(factor, level)| row[factor] == level);
    held.retain(|tuple| {
        negative.is_none_or(|cell| tuple.contains(cell))
            && !tuple.iter().any(|cell| roles.absent.contains(cell))
    });
    held
}

fn earned<'r>(roles: &Roles, rows: impl Iterator<Item = &'r [Level]>, strength: usize) -> BTreeSet<Tuple> {
    rows.flat_map(|row| due(roles, row, tuples([row], strength))).collect()
}

/// Level 1 of a factor is negative if its mark is 0 or 1, and absent if it is 2. The rows are those left valid.
fn with_marks(sample: &Sample, marks: &[i32]) -> (Roles, Vec<Vec<Level>>) {
    let marked = |kinds: &[i32]| {
        let factors = (0..sample.levels.len()).filter(|&f| sample.levels[f] > 1 && kinds.contains(&marks[f]));
        factors.map(|factor| (factor, 1)).collect()
    };
    let (roles, mut valid) = (Roles { negative: marked(&[0, 1]), absent: marked(&[2]) }, sample.valid_rows());
    valid.retain(|row| roles.negative.iter().filter(|&&(factor, level)| row[factor] == level).count() <= 1);
    (roles, valid)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn negative_and_absent_levels_earn_only_their_due(
        (sample, strength) in solvable(5, 3),
        marks in prop::array::uniform5(0..5),
        mask: u8,
        pick: u16,
        variant in 0..5,
    ) {
        let (width, monitor) = (sample.levels.len(), &Monitor::default());
        let (roles, valid) = &with_marks(&sample, &marks);
        let feasible = earned(roles, valid.iter().map(Vec::as_slice), strength);
        prop_assume!(!feasible.is_empty());
        let model = &Model::with_roles(sample.levels.clone(), sample.constraints.clone(), roles, monitor).unwrap();
        let given = &valid[usize::from(pick) % valid.len()];
        let include = Rows::from_rows(width, (pick % 2 == 0 && !earned(roles, [&given[..]].into_iter(), 1).is_empty()).then_some(given));
        let search = &Search { effort: Some(0.01), ..Search::default() };
        let max_rows = (variant == 1).then_some(3);
        let design = match variant {
            0 | 1 => covering_array(model, &Request { include: include.clone(), max_rows, ..Request::new(model, strength) }, search, monitor),
            _ => {
                let hard = (0..width).filter(|factor| mask >> factor & 1 == 1).collect();
                let method = if variant == 2 { Method::PseudoFactor } else { Method::Direct };
                let rows_per_plot = (variant == 3).then_some(1);
                let request = split_plot::Request { strength, groups: vec![], include: include.clone(), hard, method, reset_cost: None, rows_per_plot };
                split_plot(model, &request, search, monitor).map(|result| result.design)
            }
        }.unwrap();

        let (rows, held) = (&design.rows, earned(roles, design.rows.iter(), strength));
        prop_assert!(rows.iter().all(|row| valid.iter().any(|other| other == row)));
        prop_assert!(include.iter().all(|row| rows.iter().contains(&row)));
        prop_assert_eq!((design.covered, design.total), (held.len() as u64, feasible.len() as u64));
        if let Some(most) = max_rows {
            prop_assert!(rows.len() <= most);
        } else {
            let needed = rows.flat().iter().zip(&design.free).map(|(&level, &free)| if free { BLANK } else { level });
            prop_assert_eq!(&earned(roles, Rows::from_flat(width, needed.collect()).iter(), strength), &feasible);
            prop_assert_eq!(earned(roles, rows.iter(), 1), earned(roles, valid.iter().map(Vec::as_slice), 1));
            prop_assert!(design.lower_bound <= rows.len());
        }
        let some = &rows.select(0..rows.len() / 2);
        let (report, lacking) = (coverage(model, some, strength, monitor).unwrap(), &feasible - &earned(roles, some.iter(), strength));
        prop_assert_eq!((report.total - report.covered(), report.total), (lacking.len() as u64, design.total));
        let scope = crate::measure::Scope { model, strength, groups: &[], against: None };
        prop_assert_eq!(tuples(crate::measure::missing(scope, some, None, monitor).unwrap().iter(), strength), lacking);
    }

    #[test]
    fn no_bound_exceeds_the_optimum(
        (sample, strength) in tiny(), marks in prop::array::uniform6(1..4), hard: u8, group: u8, pick: u16
    ) {
        let ((roles, valid), monitor) = (&with_marks(&sample, &marks), &Monitor::default());
        let (width, groups) = (sample.levels.len(), groups(&sample, strength, group));
        let owed = |row: &[Level]| due(roles, row, &grouped_tuples(row, strength, &groups) | &tuples([row], 1));
        prop_assume!(valid.iter().any(|row| !owed(row).is_empty()));
        let model = &Model::with_roles(sample.levels.clone(), sample.constraints.clone(), roles, monitor).unwrap();
        let given = &valid[usize::from(pick) % valid.len()];
        let include = Rows::from_rows(width, (pick < u16::MAX / 2 && !owed(given).is_empty()).then_some(given));
        let hard = (0..width).filter(|factor| hard >> factor & 1 == 1).collect_vec();
        let (rows, plots) = (optimum(valid, &include, owed), fewest_plots(valid, &include, &hard, owed));

        let search = &Search { effort: Some(0.005), ..Search::default() };
        let request = Request { strength, groups: groups.clone(), include: include.clone(), max_rows: None };
        let design = covering_array(model, &request, search, monitor).unwrap();
        prop_assert!((design.lower_bound..=design.rows.len()).contains(&rows));
        let method = if group < 128 { Method::Direct } else { Method::PseudoFactor };
        let request = split_plot::Request {
            strength, groups: groups.clone(), include, hard, method, reset_cost: None, rows_per_plot: None
        };
        let found = split_plot(model, &request, search, monitor).unwrap();
        prop_assert!(found.design.lower_bound <= rows && found.plot_bound <= plots);
        prop_assert_eq!(found.design.rows.iter().flat_map(owed).collect::<BTreeSet<_>>(), valid.iter().flat_map(|row| owed(row)).collect());
    }
}
