use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::model::Roles;
use crate::split_plot::{self, Method};
use crate::testing::{Tuple, config, optimum, solvable, tuples};

fn earned<'r>(roles: &Roles, rows: impl Iterator<Item = &'r [Level]>, strength: usize) -> BTreeSet<Tuple> {
    let of_row = |row: &[Level]| {
        let negative = roles.negative.iter().find(|&&(factor, level)| row[factor] == level);
        let counts = |tuple: &Tuple| {
            negative.is_none_or(|cell| tuple.contains(cell))
                && !tuple.iter().any(|cell| roles.absent.contains(cell))
        };
        tuples([row], strength).into_iter().filter(counts).collect_vec()
    };
    rows.flat_map(of_row).collect()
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
        let marked = |kinds: &[i32]| (0..width).filter(|&f| sample.levels[f] > 1 && kinds.contains(&marks[f])).map(|f| (f, 1)).collect();
        let roles = &Roles { negative: marked(&[0, 1]), absent: marked(&[2]) };
        let mut valid = sample.valid_rows();
        valid.retain(|row| roles.negative.iter().filter(|&&(factor, level)| row[factor] == level).count() <= 1);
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
            if valid.len() <= 24 {
                let due = |row: &[Level]| &earned(roles, [row].into_iter(), strength) | &earned(roles, [row].into_iter(), 1);
                prop_assert!(design.lower_bound <= optimum(&valid, &include, due));
            }
        }
        let some = &rows.select(0..rows.len() / 2);
        let (report, lacking) = (coverage(model, some, strength, monitor).unwrap(), &feasible - &earned(roles, some.iter(), strength));
        prop_assert_eq!((report.total - report.covered(), report.total), (lacking.len() as u64, design.total));
        let scope = crate::measure::Scope { model, strength, groups: &[], against: None };
        prop_assert_eq!(tuples(crate::measure::missing(scope, some, None, monitor).unwrap().iter(), strength), lacking);
    }
}
