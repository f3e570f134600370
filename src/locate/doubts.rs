//! What must still be seen before an explanation is settled.
//!
//! Every other suspect up to the strength must pass in a row without the causes, and each cause must fail
//! by itself while the other factors vary. What the constraints rule out is not asked for.

use itertools::Itertools;

use super::evidence::{Combination, Evidence};
use crate::budget::Monitor;
use crate::error::{Error, Result};
use crate::model::{Cell, Formula, Model, Oracle};

/// Enough to fill a row with; the others come up once these are seen.
const MAX_WANTED: usize = 3000;
/// Beside a cause as large as the strength, each other factor takes this many levels.
const VARIED_LEVELS: usize = 3;

/// Tuples that are wanted in rows of one kind.
pub(super) struct Doubt {
    /// The cause that these rows hold alone, and should fail by. With none, they should pass.
    pub cause: Option<usize>,
    pub anchor: Option<Cell>,
    /// Admits just such rows.
    pub model: Model,
    pub wanted: Vec<Combination>,
}

pub(super) struct Examiner<'a> {
    pub evidence: &'a Evidence<'a>,
    pub causes: &'a [Combination],
    pub strength: usize,
    pub monitor: &'a Monitor,
}

impl Examiner<'_> {
    pub fn doubts<'s>(&self, suspects: impl Iterator<Item = &'s Combination>) -> Result<Vec<Doubt>> {
        let mut doubts = Vec::new();
        let small = suspects.filter(|cells| cells.len() <= self.strength && !self.causes.contains(cells));
        for (anchor, suspects) in
            small.into_group_map_by(|cells| self.evidence.anchor(cells)).into_iter().sorted()
        {
            if let Some(model) = self.restricted(&[], anchor, self.causes.iter())? {
                doubts.extend(self.doubt(None, anchor, model, suspects.into_iter().cloned()));
            }
        }
        for (index, cause) in self.causes.iter().enumerate() {
            let anchor = self.evidence.anchor(cause);
            if let Some(model) = self.restricted(cause, anchor, self.others(index))? {
                doubts.extend(self.doubt(Some(index), anchor, model, self.unseen_beside(index).into_iter()));
            }
        }
        Ok(doubts)
    }

    fn doubt(
        &self,
        cause: Option<usize>,
        anchor: Option<Cell>,
        model: Model,
        tuples: impl Iterator<Item = Combination>,
    ) -> Option<Doubt> {
        let mut oracle = Oracle::new(&model, self.monitor);
        let wanted =
            tuples.filter(|cells| is_feasible(&model, &mut oracle, cells)).take(MAX_WANTED).collect_vec();
        drop(oracle);
        (!wanted.is_empty()).then_some(Doubt { cause, anchor, model, wanted })
    }

    fn others(&self, cause: usize) -> impl Iterator<Item = &Combination> {
        self.causes[..cause].iter().chain(&self.causes[cause + 1..])
    }

    /// The failing rows that no other cause explains.
    pub fn own_rows(&self, cause: usize) -> Vec<usize> {
        let mut rows = self.evidence.failures(&self.causes[cause]);
        rows.retain(|&row| {
            !self.others(cause).any(|other| self.evidence.holds(self.evidence.failing[row], other))
        });
        rows
    }

    /// The levels with which a cause has yet to fail. One below the strength may stand for two larger ones, as
    /// `a` does for `a and b` with `a and c`, so no two levels may account for all its rows between them.
    fn unseen_beside(&self, index: usize) -> Vec<Combination> {
        let (evidence, cause, cells) = (self.evidence, &self.causes[index], self.evidence.model.cells());
        let mut rows = self.own_rows(index).into_iter().map(|row| evidence.failing[row]).collect_vec();
        rows.retain(|row| evidence.anchor(&evidence.cells_of(row)) == evidence.anchor(cause));
        let is_unseen = |tuple: &[Cell]| !rows.iter().any(|row| evidence.holds(row, tuple));
        let is_small = cause.len() < self.strength;
        let (mut unseen, mut partial) = (Vec::new(), Vec::new());
        for factor in (0..cells.levels().len()).filter(|&f| cause.iter().all(|&cell| cells.factor(cell) != f))
        {
            let levels = evidence.model.possible(factor).filter(|cell| !evidence.negative.contains(cell));
            let (new, seen): (Vec<_>, Vec<_>) = levels.partition(|&cell| is_unseen(&[cell]));
            for &cell in seen.iter().filter(|_| is_small) {
                let lacking = rows.iter().positions(|row| !evidence.holds(row, &[cell])).collect_vec();
                let others = seen.iter().copied().filter(|&other| other != cell).collect_vec();
                partial.extend((!others.is_empty()).then_some((cell, lacking, others)));
            }
            if is_small || seen.len() < VARIED_LEVELS {
                unseen.extend(new.into_iter().map(|cell| vec![cell]));
            }
        }
        for (at, (first, lacking, others)) in
            partial.iter().enumerate().take_while(|_| !self.monitor.is_cancelled())
        {
            let partners = partial[..at].iter().filter(|(cell, ..)| {
                cells.factor(*cell) != cells.factor(*first)
                    && lacking.iter().all(|&row| evidence.holds(rows[row], &[*cell]))
            });
            let escapes = partners.flat_map(|partner| others.iter().cartesian_product(&partner.2));
            unseen.extend(escapes.map(|(&a, &b)| vec![a, b]));
            if unseen.len() > 100 * MAX_WANTED {
                break;
            }
        }
        unseen
    }

    /// The suspects that could take the place of a cause, and make just the same valid rows fail.
    pub fn rivals<'s>(
        &self,
        index: usize,
        suspects: impl Iterator<Item = &'s Combination>,
    ) -> Result<Vec<Combination>> {
        let (evidence, cause, own) = (self.evidence, &self.causes[index], self.own_rows(index));
        let mut rivals = Vec::new();
        for rival in suspects.filter(|&suspect| suspect != cause) {
            if own.iter().all(|&row| evidence.holds(evidence.failing[row], rival))
                && self.restricted(rival, evidence.anchor(rival), self.causes.iter())?.is_none()
                && self
                    .restricted(cause, evidence.anchor(cause), self.others(index).chain([rival]))?
                    .is_none()
            {
                rivals.push(rival.clone());
            }
        }
        Ok(rivals)
    }

    /// The rows that hold `held`, no negative level but `anchor` and none of `avoided`, if there are any.
    fn restricted<'c>(
        &self,
        held: &[Cell],
        anchor: Option<Cell>,
        avoided: impl Iterator<Item = &'c Combination>,
    ) -> Result<Option<Model>> {
        let model = self.evidence.model;
        let forbid = |cells: &[Cell]| Formula::forbid(cells.iter().map(|&cell| model.cells().split(cell)));
        let negative = self.evidence.negative.iter().filter(|&&cell| Some(cell) != anchor);
        let rules = (held.iter().chain(&anchor).map(|&cell| !forbid(&[cell])))
            .chain(negative.map(|&cell| forbid(&[cell])))
            .chain(avoided.map(|cells| forbid(cells)));
        match model.derive(&[], rules.collect(), self.monitor) {
            Err(Error::Conflict { .. }) => Ok(None),
            other => other.map(Some),
        }
    }
}

fn is_feasible(model: &Model, oracle: &mut Oracle, cells: &[Cell]) -> bool {
    cells.iter().all(|&cell| model.is_possible(cell)) && oracle.is_feasible(cells)
}
