use proptest::prelude::*;

use super::*;
use crate::testing::config;

/// Rows as masks of 12 columns, each with two to four.
fn rows() -> impl Strategy<Value = Vec<u32>> {
    let row = prop::collection::vec(0..12u32, 2..5)
        .prop_map(|columns| columns.iter().fold(0, |mask, c| mask | 1 << c));
    prop::collection::vec(row, 0..40)
}

fn costs() -> impl Strategy<Value = Vec<f64>> {
    let each = |cost: BoxedStrategy<f64>| prop::collection::vec(cost, 12);
    prop_oneof![
        Just(vec![1.0; 12]),
        each((0..9).prop_map(|cost| f64::from(cost) / 10.0).boxed()),
        each((1.0..2.0).boxed())
    ]
}

fn members(mask: u32) -> Vec<u32> {
    (0..12).filter(|column| mask >> column & 1 == 1).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn covers_and_bounds_agree_with_brute_force(rows in rows(), costs in costs(), keep in 0..4u32, variant in 0..6) {
        let mut lists = Lists::default();
        rows.iter().for_each(|&row| lists.push(members(row)));
        let matrix = Matrix::new(lists, costs).unwrap();
        let method = if variant == 0 { Method::Minimax } else { Method::Auto };
        let request = Request { keep: members(keep), method, spare_rows: if variant == 1 { 3 } else { 0 } };
        let search = Search { effort: Some([1.0, 0.01, 0.0, 1.0, 1.0, 1.0][variant as usize]), ..Search::default() };
        let solution = shortest_cover(&matrix, &request, &search, &Monitor::default()).unwrap();

        let is_answer = |&mask: &u32| mask & keep == keep && rows.iter().filter(|&row| row & mask == 0).count() <= request.spare_rows;
        let least = (0..1 << 12).filter(is_answer).map(|mask| matrix.total(&members(mask))).fold(f64::INFINITY, f64::min);
        prop_assert!(is_answer(&solution.columns.iter().fold(0, |mask, column| mask | 1 << column)));
        prop_assert!(solution.lower_bound <= least + 1e-9);
        prop_assert!(!solution.is_minimal || matrix.total(&solution.columns) <= least + 1e-9);
        prop_assert!(solution.is_minimal || variant < 3);
    }
}
