//! Coverage for each set of factors.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Scope;
use super::census::{Part, Sink, census};
use crate::algebra::binomial;
use crate::bits::{Bits, Block};
use crate::budget::Monitor;
use crate::coverage::Stem;
use crate::error::{Result, ensure};
use crate::memory;
use crate::model::{Cell, Rows};

/// About 2 GB at the peak.
const MAX_SETS: f64 = 2.5e7;

type Factors = SmallVec<[u32; 4]>;

#[derive(Debug, PartialEq, Eq)]
pub struct FactorSet {
    /// In rising order.
    pub factors: Factors,
    pub covered: u64,
    pub total: u64,
}

/// An upper bound on the number of sets.
pub(super) fn set_count(scope: Scope) -> f64 {
    let grouped = scope.groups.iter().map(|group| binomial(group.factors.len(), group.strength));
    binomial(scope.model.factor_count(), scope.strength) + grouped.sum::<f64>()
}

/// The sets that have a tuple in the scope, in the order of their factors.
pub fn sets(scope: Scope, rows: &Rows, monitor: &Monitor) -> Result<Vec<FactorSet>> {
    let count = set_count(scope);
    ensure!(
        count <= MAX_SETS,
        "There are {count:.1e} sets of factors, too many to measure one by one; the limit is {MAX_SETS:.1e}. \
         Use a lower strength or fewer factors."
    );
    memory::check("The list of sets of factors", 130.0 * count)?;
    let mut sets = Vec::new();
    for (stem, counts) in census(scope, rows, monitor, Counts::default)?.into_iter().flat_map(|sink| sink.0) {
        let ends = scope.model.cells().order().iter().rev().zip(counts);
        for (&end, [covered, total]) in ends.filter(|(_, [_, total])| *total > 0) {
            let mut factors = stem.clone();
            factors.push(end as u32);
            factors.sort_unstable();
            // At strength 1, an anchor is its own end.
            factors.dedup();
            sets.push(FactorSet { factors, covered, total });
        }
    }
    sets.par_sort_unstable_by(|a, b| a.factors.cmp(&b.factors));
    sets.dedup_by(|set, same| {
        let is_same = set.factors == same.factors;
        if is_same {
            (same.covered, same.total) = (same.covered + set.covered, same.total + set.total);
        }
        is_same
    });
    Ok(sets)
}

/// By the factors of a stem, the covered and all tuples of each factor that can end it, the last one first.
#[derive(Default)]
struct Counts(FxHashMap<Factors, Vec<[u64; 2]>>);

impl Sink for Counts {
    #[inline(always)]
    fn take(&mut self, part: &Part, mut stem: Stem) {
        let cells = part.model.cells();
        let factors = stem.cells.iter().copied().chain(part.model.anchor());
        let counts = self.0.entry(factors.map(|cell| cells.factor(cell) as u32).collect()).or_default();
        let all: SmallVec<[Block; 8]> = SmallVec::from_slice(stem.ends);
        stem.cover(|_, _, _| {});
        let first = cells.span(cells.factor(Cell::new(all.ones().next().unwrap_or(0)))).start;
        let spans = cells.order().iter().rev().map(|&factor| cells.span(factor));
        for (at, span) in spans.take_while(|span| span.start >= first).enumerate() {
            if at == counts.len() {
                counts.push([0; 2]);
            }
            for word in span.start / 64..span.end.div_ceil(64) {
                let mask =
                    crate::bits::below(span.end, word) & u64::MAX << span.start.saturating_sub(64 * word);
                let required = all[word / 4].0[word % 4] & mask;
                counts[at][0] += u64::from((required & !stem.ends[word / 4].0[word % 4]).count_ones());
                counts[at][1] += u64::from(required.count_ones());
            }
        }
    }
}
