//! Shows every tuple of a scope, with the rows that hold its stem, to whatever keeps a count of them.

use std::borrow::Cow;

use super::Scope;
use crate::bits::{Bits, Block};
use crate::budget::Monitor;
use crate::coverage::{self, Requirement, Stem, Visitor, Walk};
use crate::error::Result;
use crate::model::{Cell, Model, Oracle, Rows};
use crate::negative;

pub(super) trait Sink: Send {
    /// The stem has only the ends that count, and none of the rows of `against`. Its tuples also hold the
    /// part's anchor.
    fn take(&mut self, part: &Part, stem: Stem);

    fn is_done(&self) -> bool {
        false
    }
}

/// The whole model, or its rows with one negative level or none.
pub(super) struct Part<'a> {
    pub model: &'a Model,
    /// The place of each of its rows in `against` followed by the table.
    places: &'a [usize],
    /// The number of rows in `against`.
    leading: Option<usize>,
}

impl Part<'_> {
    /// The table's index for one of a stem's rows.
    #[inline(always)]
    pub fn row(&self, row: usize) -> usize {
        self.places[row] - self.leading.unwrap_or(0)
    }
}

/// Shares the stems among sinks in no fixed way.
pub(super) fn census<S: Sink>(
    scope: Scope,
    rows: &Rows,
    monitor: &Monitor,
    sink: impl Fn() -> S + Sync,
) -> Result<Vec<S>> {
    within(scope, rows, None, monitor, sink)
}

/// A census of the tuples within some factors, or all.
pub(super) fn within<S: Sink>(
    scope: Scope,
    rows: &Rows,
    factors: Option<&[usize]>,
    monitor: &Monitor,
    sink: impl Fn() -> S + Sync,
) -> Result<Vec<S>> {
    let mut sinks = Vec::new();
    each_walk(scope, rows, monitor, |part, requirement, walk| {
        let mut requirement = requirement.clone();
        if let Some(factors) = factors {
            let has_anchor =
                part.model.anchor().is_none_or(|cell| factors.contains(&part.model.cells().factor(cell)));
            // `among` would lower the strength of a layer with too few factors left.
            requirement.layers.retain(|layer| {
                has_anchor
                    && layer.factors.iter().filter(|factor| factors.contains(factor)).count()
                        >= layer.strength
            });
            requirement = requirement.among(part.model, factors);
        }
        let takers = walk.run_parallel(&requirement, || Taker::new(part, sink(), monitor));
        sinks.extend(takers.into_iter().map(|taker| taker.sink));
    })?;
    Ok(sinks)
}

pub(super) fn in_order(scope: Scope, rows: &Rows, monitor: &Monitor, sink: &mut impl Sink) -> Result<()> {
    each_walk(scope, rows, monitor, |part, requirement, walk| {
        let mut taker = Taker::new(part, &mut *sink, monitor);
        requirement.layers.iter().for_each(|layer| walk.run(layer, &mut taker));
    })
}

impl<S: Sink> Sink for &mut S {
    fn take(&mut self, part: &Part, stem: Stem) {
        S::take(self, part, stem);
    }

    fn is_done(&self) -> bool {
        S::is_done(self)
    }
}

fn each_walk(
    scope: Scope,
    rows: &Rows,
    monitor: &Monitor,
    mut run: impl FnMut(&Part, &Requirement, &Walk),
) -> Result<()> {
    let joined = scope.against.map_or(Cow::Borrowed(rows), |against| {
        Cow::Owned(Rows::from_flat(rows.width(), [against.flat(), rows.flat()].concat()))
    });
    negative::each_part(
        scope.model,
        &joined,
        scope.strength,
        scope.groups,
        |model, requirement, places, rows| {
            let (rows, _) = coverage::valid_rows(model, requirement, rows, monitor)?;
            coverage::check_walkable(model, &rows)?;
            let part = Part { model, places, leading: scope.against.map(Rows::len) };
            run(&part, requirement, &Walk::new(model, &rows, monitor));
            monitor.check()
        },
    )
}

struct Taker<'a, S> {
    part: &'a Part<'a>,
    sink: S,
    oracle: Oracle<'a>,
    unseen: Vec<Block>,
}

impl<'a, S> Taker<'a, S> {
    fn new(part: &'a Part, sink: S, monitor: &'a Monitor) -> Self {
        Self { part, sink, oracle: Oracle::new(part.model, monitor), unseen: Vec::new() }
    }

    /// Notes the ends that none of these rows holds.
    #[inline(always)]
    fn find_unseen(&mut self, stem: &Stem, rows: &[u32]) {
        self.unseen.clear();
        self.unseen.extend_from_slice(stem.ends);
        Stem { cells: stem.cells, rows, ends: &mut self.unseen, by_row: stem.by_row }.cover(|_, _, _| {});
    }
}

impl<S: Sink> Visitor for Taker<'_, S> {
    #[inline(always)]
    fn visit(&mut self, mut stem: Stem) {
        if let Some(leading) = self.part.leading {
            let split = stem.rows.partition_point(|&row| self.part.places[row as usize] < leading);
            self.find_unseen(&stem, &stem.rows[..split]);
            stem.ends.iter_mut().zip(&self.unseen).for_each(|(ends, &unseen)| *ends &= !unseen);
            stem.rows = &stem.rows[split..];
        } else if self.part.model.has_constraints() {
            // What a valid row holds is feasible without asking.
            self.find_unseen(&stem, stem.rows);
            stem.ends.iter_mut().zip(&self.unseen).for_each(|(ends, &unseen)| *ends &= !unseen);
            self.oracle.keep_feasible(stem.cells, &mut self.unseen);
            stem.ends.unite(&self.unseen);
        }
        if stem.ends.any() {
            self.sink.take(self.part, stem);
        }
    }

    fn enters_uncovered(&mut self, cells: &[Cell]) -> bool {
        self.part.leading.is_none() && self.oracle.is_feasible(cells)
    }

    fn is_done(&self) -> bool {
        self.sink.is_done()
    }
}
