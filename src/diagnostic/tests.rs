use proptest::prelude::*;

use super::*;
use crate::testing::config;

const SYMPTOMS: usize = 8;

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_cheapest_test_is_found_and_proved(
        defects in prop::collection::vec((prop::array::uniform8(0..2u32), 0..4u32), 4..30),
        costs in prop::array::uniform8(0..4u8),
        has_classes: bool,
    ) {
        let classes = (0..).zip(&defects).map(|(own, defect)| if has_classes { defect.1 } else { own }).collect_vec();
        let values = defects.iter().flat_map(|defect| defect.0).collect_vec();
        let (table, costs) = (Table::new(&values, SYMPTOMS, &classes).unwrap(), costs.map(f64::from));
        let solution = diagnostic_test(&table, &costs, &Search::default(), &Monitor::default()).unwrap();

        let pairs = (0..defects.len()).array_combinations().filter(|&[a, b]| classes[a] != classes[b]);
        let (alike, pairs): (Vec<_>, Vec<_>) = pairs.partition(|&[a, b]| defects[a].0 == defects[b].0);
        let separates = |chosen: &Vec<u32>| {
            pairs.iter().all(|&[a, b]| chosen.iter().any(|&s| defects[a].0[s as usize] != defects[b].0[s as usize]))
        };
        let cost = |chosen: Vec<u32>| chosen.iter().map(|&symptom| costs[symptom as usize]).sum::<f64>();
        let least = (0..SYMPTOMS as u32).powerset().filter(separates).map(cost).fold(f64::INFINITY, f64::min);
        prop_assert!(separates(&solution.columns) && solution.is_minimal);
        prop_assert_eq!((cost(solution.columns), solution.lower_bound), (least, least));
        let unsearched = Search { effort: Some(0.0), ..Search::default() };
        let first = diagnostic_test(&table, &costs, &unsearched, &Monitor::default()).unwrap();
        prop_assert!(separates(&first.columns) && first.lower_bound <= least);
        prop_assert!(!first.is_minimal || cost(first.columns) == least);
        prop_assert_eq!(alike.is_empty(), table.inseparable().is_empty());
    }
}
