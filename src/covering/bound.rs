//! Proved lower bounds on the rows of a complete design.

use itertools::Itertools;

use crate::budget::Monitor;
use crate::coverage::{Counter, Layer, Requirement, Walk};
use crate::model::{BLANK, Level, Model, Oracle, Rows};

/// How many tuples may be examined in the search for the fullest set of factors.
const TUPLES: f64 = 30_000.0;

/// A row holds one tuple of any set of factors, so each that the `included` rows cannot take needs a row.
pub(crate) fn first_bound(
    model: &Model,
    requirement: &Requirement,
    included: &Rows,
    monitor: &Monitor,
) -> usize {
    let oracle = Some(Oracle::new(model, monitor));
    let mut search = FullestSet {
        model,
        included,
        walk: Walk::new(model, included, monitor),
        counter: Counter { gains: vec![0; included.len()], missing: 0, oracle },
        best: 0,
        tuples_left: 0.0,
    };
    for layer in &requirement.layers {
        let mut factors: Vec<_> =
            layer.factors.iter().map(|&f| (model.required(f).count() as f64, f)).collect();
        factors.sort_by(|a, b| b.0.total_cmp(&a.0));
        search.tuples_left = TUPLES;
        search.extend(&mut Vec::new(), 1.0, &factors, layer.strength);
    }
    let theorems = requirement.layers.iter().map(|layer| from_two_level_pairs(model, layer));
    theorems.fold(search.best, usize::max)
}

struct FullestSet<'a> {
    model: &'a Model,
    included: &'a Rows,
    walk: Walk<'a>,
    counter: Counter<'a>,
    best: usize,
    tuples_left: f64,
}

impl FullestSet<'_> {
    /// `rest` has the level count of each factor, in falling order.
    fn extend(&mut self, chosen: &mut Vec<usize>, product: f64, rest: &[(f64, usize)], more: usize) {
        if more == 0 {
            return self.examine(chosen, product);
        }
        for (index, window) in rest.windows(more).enumerate() {
            let most = product * window.iter().map(|factor| factor.0).product::<f64>();
            if most + self.included.len() as f64 <= self.best as f64 || self.tuples_left <= 0.0 {
                return;
            }
            chosen.push(window[0].1);
            self.extend(chosen, product * window[0].0, &rest[index + 1..], more - 1);
            chosen.pop();
        }
    }

    fn examine(&mut self, factors: &[usize], product: f64) {
        self.tuples_left -= 10.0 + product + self.included.len() as f64;
        let missing = if self.included.is_empty() && !factors.iter().any(|&f| self.model.is_constrained(f)) {
            product as usize
        } else {
            self.counter.missing = 0;
            self.walk.run(&Layer::new(self.model, factors.iter().copied(), factors.len()), &mut self.counter);
            self.counter.missing as usize
        };
        // Included rows that state the same cells here can take no more tuples than extend those cells.
        let patterns = self.included.iter().counts_by(|row| factors.iter().map(|&f| row[f]).collect_vec());
        let room = |(pattern, rows): (Vec<Level>, usize)| {
            let blanks = factors.iter().zip(pattern).filter(|cell| cell.1 == BLANK);
            let counts = blanks.map(|(&factor, _)| self.model.possible(factor).count());
            counts.reduce(usize::saturating_mul).map_or(0, |tuples| tuples.min(rows))
        };
        let open = patterns.into_iter().map(room).sum();
        self.best = self.best.max(self.included.len() + missing.saturating_sub(open));
    }
}

/// The rows of each tuple of the t - 2 largest free factors must cover all pairs of the other free ones.
fn from_two_level_pairs(model: &Model, layer: &Layer) -> usize {
    let free = layer.factors.iter().filter(|&&factor| !model.is_constrained(factor));
    let sizes: Vec<usize> =
        free.map(|&factor| model.required(factor).count()).filter(|&size| size > 1).collect();
    if layer.strength < 2 || sizes.len() < layer.strength {
        return 0;
    }
    let (largest, rest) = sizes.split_at(layer.strength - 2);
    largest.iter().fold(two_level_pairwise_rows(rest.len()), |rows, &size| rows.saturating_mul(size))
}

/// The fewest rows that cover all pairs of two-level factors: by the theorem of Katona, Kleitman and
/// Spencer, n rows serve C(n - 1, ceil(n / 2)) factors and no more.
pub(super) fn two_level_pairwise_rows(factors: usize) -> usize {
    let serves =
        |rows: usize| (0..rows.div_ceil(2)).fold(1, |count, index| count * (rows - 1 - index) / (index + 1));
    (4..).find(|&rows| serves(rows) >= factors).expect("the count grows without limit")
}
