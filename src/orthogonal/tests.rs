use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::model::Level;
use crate::testing::{config, tuples};

fn is_balanced(rows: &Rows, levels: &[usize], strength: usize) -> bool {
    (0..levels.len()).combinations(strength).all(|factors| {
        let counts = rows.iter().map(|row| factors.iter().map(|&f| row[f]).collect_vec()).counts();
        counts.len() == factors.iter().map(|&f| levels[f]).product::<usize>() && counts.values().all_equal()
    })
}

fn request(factors: usize, levels: usize) -> impl Strategy<Value = (Vec<usize>, usize)> {
    prop::collection::vec(1..=levels, 1..=factors).prop_flat_map(|levels| {
        let strengths = 1..=levels.len();
        (Just(levels), strengths)
    })
}

/// Whether any array of so many rows is balanced, by exhaustive search.
fn exists(levels: &[usize], strength: usize, rows: usize) -> bool {
    /// `room` has how often each tuple must still appear. Rows that hold the first such tuple come in order.
    fn fill(room: &mut [usize], candidates: &[Vec<usize>], last: (usize, usize)) -> bool {
        let Some(tuple) = room.iter().position(|&left| left > 0) else { return true };
        (if tuple == last.0 { last.1 } else { 0 }..candidates.len()).any(|row| {
            let held = &candidates[row];
            held.contains(&tuple) && held.iter().all(|&at| room[at] > 0) && {
                held.iter().for_each(|&at| room[at] -= 1);
                let is_filled = fill(room, candidates, (tuple, row));
                held.iter().for_each(|&at| room[at] += 1);
                is_filled
            }
        })
    }
    let all = levels.iter().map(|&count| 0..count as Level).multi_cartesian_product().collect_vec();
    let listed = tuples(&all, strength).into_iter().collect_vec();
    let alike = listed.iter().map(|tuple| tuple.iter().map(|cell| levels[cell.0]).product::<usize>());
    let held =
        |row| tuples([row], strength).iter().map(|tuple| listed.binary_search(tuple).unwrap()).collect();
    alike.clone().all(|count| rows.is_multiple_of(count))
        && fill(
            &mut alike.map(|count| rows / count).collect_vec(),
            &all.iter().map(held).collect_vec(),
            (0, 0),
        )
}

#[test]
fn no_array_has_fewer_rows_than_its_bound() {
    assert!(exists(&[2; 3], 2, 4) && exists(&[3; 4], 2, 9) && exists(&[2; 4], 3, 8));
    for levels in (1..=6).flat_map(|factors| (2..=3).combinations_with_replacement(factors)) {
        for strength in 1..=levels.len() {
            let bound = levels.iter().map(|&count| (count, 1)).collect::<Levels>().lower_bound(strength);
            assert!(
                !(1..bound.min(10)).any(|rows| exists(&levels, strength, rows)),
                "{levels:?}, {strength}"
            );
        }
    }
}

#[test]
fn stored_arrays_have_their_strength() {
    for (seed, _) in seeds::SEEDS.iter() {
        let levels = seed.columns.iter().map(|column| seeds::level_count(column)).collect_vec();
        let row = |row: usize| seed.columns.iter().map(|column| column[row]).collect_vec();
        let rows = Rows::from_rows(levels.len(), (0..seed.rows()).map(row));
        assert!(is_balanced(&rows, &levels, seed.label), "{levels:?}");
    }
}

#[test]
fn every_listed_array_is_built() {
    let monitor = &Monitor::default();
    for (max_rows, strength) in [(144, 2), (96, 3), (128, 4)] {
        for (rows, levels) in listing(max_rows, strength, monitor).unwrap() {
            let levels = levels.each().collect_vec();
            let array = with_rows(rows, &levels, strength, monitor).unwrap();
            assert_eq!(array.rows.len(), rows);
            assert!(rows > 48 || is_balanced(&array.rows, &levels, strength), "{}", array.notation);
        }
    }
}

#[test]
fn a_brief_look_respects_its_limit() {
    let rows =
        |levels: &[usize], most| smallest_within(levels, 2, most, &Monitor::default()).map(|r| r.len());
    assert_eq!([rows(&[5; 6], 25), rows(&[5; 6], 24), rows(&[6; 4], 71)], [Some(25), None, None]);
}

#[test]
fn a_cancelled_call_says_so() {
    let monitor = Monitor::default();
    monitor.cancel();
    assert_eq!(orthogonal_array(&[6; 9], 3, &monitor), Err(Error::Interrupted));
    assert_eq!(collapsed(&[6; 9], 2, true, &monitor), Err(Error::Interrupted));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn arrays_are_balanced_and_within_their_bounds((levels, strength) in request(6, 6)) {
        let array = orthogonal_array(&levels, strength, &Monitor::default()).unwrap();
        prop_assert!(is_balanced(&array.rows, &levels, strength));
        prop_assert!((array.lower_bound..=levels.iter().product()).contains(&array.rows.len()));
    }

    #[test]
    fn collapsed_arrays_hold_every_tuple((levels, strength) in request(5, 5), merge: bool) {
        let monitor = &Monitor::default();
        let rows = collapsed(&levels, strength, merge, monitor).unwrap().rows;
        let all = levels.iter().map(|&count| 0..count as Level).multi_cartesian_product();
        prop_assert_eq!(tuples(rows.iter(), strength), tuples(all, strength));
        prop_assert!(rows.len() <= orthogonal_array(&levels, strength, monitor).unwrap().rows.len());
    }

    #[test]
    fn balance_agrees_with_counting((levels, strength) in request(6, 4), swap: (usize, usize, usize)) {
        let monitor = &Monitor::default();
        let mut rows = orthogonal_array(&levels, strength, monitor).unwrap().rows;
        let (a, b, factor) = (swap.0 % rows.len(), swap.1 % rows.len(), swap.2 % levels.len());
        (rows[a][factor], rows[b][factor]) = (rows[b][factor], rows[a][factor]);
        let expected = (1..=levels.len()).take_while(|&t| is_balanced(&rows, &levels, t)).count();
        let report = balance(&rows, &levels, monitor).unwrap();
        prop_assert_eq!(report.strength, expected);
        prop_assert!(expected == levels.len() || report.uneven.len() == expected + 1 && report.counts.0 < report.counts.1);
    }
}
