use proptest::prelude::*;

use super::*;
use crate::testing::{
    completes, config, fewest_plots, grouped_tuples, groups, optimum, partial_rows, solvable, tiny, tuples,
};

proptest! {
    #![proptest_config(config())]

    #[test]
    fn designs_are_complete_and_in_whole_plots(
        (sample, strength) in solvable(5, 3),
        mask: u8,
        picks in prop::collection::vec(any::<(u16, u8)>(), 0..3),
        variant in 0..6,
    ) {
        let (model, valid, width) = (sample.model(), sample.valid_rows(), sample.levels.len());
        let request = Request {
            strength,
            groups: Vec::new(),
            include: partial_rows(&valid, &picks),
            hard: (0..width).filter(|factor| mask >> factor & 1 == 1).collect(),
            method: if variant < 4 { Method::Direct } else { Method::PseudoFactor },
            reset_cost: (variant == 1).then_some(0.5),
            rows_per_plot: [None, None, Some(1), Some(2), None, Some(3)][variant as usize],
        };
        let search = Search { effort: Some(0.02), ..Search::default() };
        let SplitPlot { design, whole_plot, plot_bound } = match split_plot(&model, &request, &search, &Monitor::default()) {
            Err(Error::Invalid(message)) if message.starts_with("rows_per_plot") => return Ok(()),
            result => result.unwrap(),
        };
        let rows = &design.rows;
        prop_assert!(rows.iter().all(|row| valid.iter().any(|other| other == row)));
        let needed = rows.flat().iter().zip(&design.free).map(|(&level, &free)| if free { BLANK } else { level });
        prop_assert_eq!(tuples(Rows::from_flat(width, needed.collect()).iter(), strength), tuples(&valid, strength));
        for given in request.include.iter() {
            prop_assert!(rows.iter().any(|row| completes(row, given)));
        }
        for row in 1..rows.len() {
            let is_reset = request.hard.iter().any(|&factor| rows[row][factor] != rows[row - 1][factor]);
            let step = whole_plot[row] - whole_plot[row - 1];
            prop_assert!(step == usize::from(is_reset) || (step == 1 && request.rows_per_plot.is_some()));
        }
        prop_assert!(plot_bound <= whole_plot[rows.len() - 1] + 1);
    }

    #[test]
    fn no_bound_exceeds_the_fewest_plots_or_rows(
        (sample, strength) in tiny(),
        hard: u8,
        group: u8,
        picks in prop::collection::vec(any::<(u16, u8)>(), 0..2),
        method in prop_oneof![Just(Method::Direct), Just(Method::PseudoFactor)],
    ) {
        let (model, valid) = (sample.model(), sample.valid_rows());
        let hard = (0..sample.levels.len()).filter(|factor| hard >> factor & 1 == 1).collect_vec();
        let (groups, include) = (groups(&sample, strength, group), partial_rows(&valid, &picks));
        let request = Request { strength, groups, include, hard, method, reset_cost: None, rows_per_plot: None };
        let search = Search { effort: Some(0.02), ..Search::default() };
        let found = split_plot(&model, &request, &search, &Monitor::default()).unwrap();

        let earned = |row: &[u16]| grouped_tuples(row, strength, &request.groups);
        let plots = fewest_plots(&valid, &request.include, &request.hard, earned);
        prop_assert!((found.plot_bound..=found.whole_plot[found.whole_plot.len() - 1] + 1).contains(&plots));
        prop_assert!((found.design.lower_bound..=found.design.rows.len()).contains(&optimum(&valid, &request.include, earned)));
    }

    #[test]
    fn small_tables_get_the_cheapest_order(cells in prop::collection::vec(0..3u16, 18), costs: [u8; 3]) {
        let (rows, costs, monitor) = (Rows::from_flat(3, cells), costs.map(f64::from), Monitor::default());
        let model = Model::new(vec![3; 3], Vec::new(), &monitor).unwrap();
        let cost = |rows: &Rows| -> f64 {
            let change = |(a, b): (&[u16], &[u16])| (0..3).filter(|&f| a[f] != b[f]).map(|f| costs[f]).sum::<f64>();
            rows.iter().tuple_windows().map(change).sum()
        };
        let (ordered, order) = order_by_changes(&model, &rows, &[false; 18], &costs, 0, &monitor).unwrap();
        let least = (0..6).permutations(6).map(|order| cost(&rows.select(order))).fold(f64::INFINITY, f64::min);
        prop_assert_eq!((cost(&ordered), &ordered), (least, &rows.select(order)));
    }
}
