use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;

use super::frequencies::Frequencies;
use super::sets::FactorSet;
use super::*;
use crate::budget::Search;
use crate::model::BLANK;
use crate::testing::{Tuple, completes, config, fewest, grouped_tuples, groups, holders, solvable, tuples};

proptest! {
    #![proptest_config(config())]

    /// So few ones force the rounds that only large tables need otherwise.
    #[test]
    fn a_subset_found_in_rounds_keeps_every_tuple(
        (sample, strength) in solvable(5, 4), picks: [u16; 20], ones in 1..400u64
    ) {
        let (model, valid, monitor) = (sample.model(), sample.valid_rows(), Monitor::default());
        let rows = Rows::from_rows(sample.levels.len(), picks.map(|pick| &valid[usize::from(pick) % valid.len()]));
        let scope = Scope { model: &model, strength, groups: &[], against: None };
        let search = Search { seed: 0, effort: Some(0.01), time_limit: None };
        let (chosen, bound) = subset::within_ones(ones, scope, &rows, &search, &monitor).unwrap();
        let held: BTreeSet<_> = tuples(rows.iter(), strength);
        prop_assert_eq!(tuples(chosen.iter().map(|&row| &rows[row]), strength), held);
        prop_assert!(chosen.iter().tuple_windows().all(|(a, b)| a < b));
        let least = fewest(&holders(rows.iter().map(|row| tuples([row], strength))));
        prop_assert!(bound <= least && smallest_subset(scope, &rows, &search, &monitor).unwrap().1 <= least);
    }

    /// The rows have blanks, and some break a constraint.
    #[test]
    fn every_measure_equals_a_recount(
        (sample, strength) in solvable(5, 3),
        [cells, others] in prop::array::uniform2(prop::collection::vec(any::<[u8; 5]>(), 0..8)),
        mask: u8,
        is_limited: bool,
    ) {
        let (model, valid, monitor) = (&sample.model(), sample.valid_rows(), &Monitor::default());
        let level = |(&count, &pick): (&usize, &u8)| if pick < 30 { BLANK } else { u16::from(pick) % count as u16 };
        let [rows, others] = [cells, others].map(|table| {
            let rows = table.iter().map(|picks| sample.levels.iter().zip(picks).map(level).collect_vec());
            Rows::from_rows(sample.levels.len(), rows)
        });
        let groups = &groups(&sample, strength, mask);
        let is_valid = |given: &[u16]| valid.iter().any(|row| completes(row, given));
        let earned = |row: &[u16]| if is_valid(row) { grouped_tuples(row, strength, groups) } else { BTreeSet::new() };
        let wanted: BTreeSet<Tuple> =
            if is_limited { others.iter().flat_map(earned).collect() } else { valid.iter().flat_map(|row| earned(row)).collect() };
        let scope = Scope { model, strength, groups, against: is_limited.then_some(&others) };

        let (report, mut open) = (coverage(scope, &rows, monitor).unwrap(), wanted.clone());
        let gains = rows.iter().map(|row| earned(row).iter().filter(|tuple| open.remove(*tuple)).count() as u64).collect_vec();
        prop_assert_eq!((report.total, report.gains), (wanted.len() as u64, gains));
        prop_assert_eq!(report.invalid_rows, rows.iter().positions(|row| !is_valid(row)).collect_vec());

        let stated = |row: &[u16]| row.iter().copied().enumerate().filter(|cell| cell.1 != BLANK).collect_vec();
        let listed = missing(scope, &rows, None, monitor).unwrap().iter().map(stated).sorted().collect_vec();
        prop_assert_eq!(listed, open.iter().cloned().collect_vec());

        let by_set = wanted.iter().into_group_map_by(|tuple| tuple.iter().map(|cell| cell.0 as u32).collect_vec());
        let expected = by_set.into_iter().sorted().map(|(factors, tuples)| FactorSet {
            factors: factors.into(),
            covered: tuples.iter().filter(|tuple| !open.contains(**tuple)).count() as u64,
            total: tuples.len() as u64,
        });
        prop_assert_eq!(sets(scope, &rows, monitor).unwrap(), expected.collect_vec());

        let (held, mut counted) = (rows.iter().flat_map(earned).counts(), Vec::new());
        for Frequencies { stem, ends } in frequencies(scope, &rows, &(0..rows.width()).collect_vec(), monitor).unwrap() {
            let tuple = |end| stem.iter().copied().chain([end]).map(|cell| model.cells().split(cell)).sorted().collect_vec();
            counted.extend(ends.iter().map(|&(end, count)| (tuple(end), count as usize)));
        }
        let expected = wanted.iter().map(|tuple| (tuple.clone(), held.get(tuple).copied().unwrap_or(0)));
        prop_assert_eq!(counted.into_iter().sorted().collect_vec(), expected.collect_vec());
    }
}
