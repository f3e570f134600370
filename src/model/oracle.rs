//! Answers "can these cells share a valid row?" by changing a valid row as little as it can.
//!
//! It checks only the constraints that a change can break, propagates only when one is broken, and
//! asks the solver only at a dead end.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use smallvec::SmallVec;

use super::propagator::Propagator;
use super::sat::Solver;
use super::{BLANK, Cell, Level, Model};
use crate::bits::{Bits, Block};
use crate::budget::Monitor;

#[derive(PartialEq)]
enum Verdict {
    Fits,
    Impossible,
    DeadEnd,
}

/// In all methods `row` is valid before and after, and only the `BLANK` factors of `pinned` may change.
/// An empty `pinned` pins nothing.
pub struct Oracle<'a> {
    model: &'a Model,
    monitor: &'a Monitor,
    // Both are made on first use: most jobs never need the solver, and many not the propagator.
    propagator: Option<Propagator>,
    solver: Option<Solver<'a>>,
    /// The cells that the last fit set, and those that they replaced.
    changes: Vec<Cell>,
    replaced: Vec<Cell>,
    scratch: Vec<Level>,
    /// For each constraint, the factor and level that last satisfied it alone, which usually still do.
    deciders: Vec<(u32, Level)>,
    rng: Pcg64Mcg,
    work: u64,
}

fn is_pinned(pinned: &[Level], factor: usize) -> bool {
    pinned.get(factor).is_some_and(|&level| level != BLANK)
}

impl<'a> Oracle<'a> {
    pub fn new(model: &'a Model, monitor: &'a Monitor) -> Self {
        Self {
            model,
            monitor,
            propagator: None,
            solver: None,
            changes: Vec::new(),
            replaced: Vec::new(),
            scratch: model.witness.clone(),
            deciders: vec![(0, BLANK); model.constraints.len()],
            rng: Pcg64Mcg::seed_from_u64(0),
            work: 0,
        }
    }

    pub fn work(&self) -> u64 {
        self.work
            + self.propagator.as_ref().map_or(0, |p| p.work)
            + self.solver.as_ref().map_or(0, Solver::work)
    }

    /// The cells that the last fit set: none if it failed.
    pub fn changes(&self) -> &[Cell] {
        &self.changes
    }

    /// The cells that those replaced.
    pub fn replaced(&self) -> &[Cell] {
        &self.replaced
    }

    /// Takes back the last fit.
    pub fn undo(&self, row: &mut [Level]) {
        self.model.cells.write(&self.replaced, row);
    }

    /// Sets the wanted cells, and others if constraints need it. It may fail where `fit` would not.
    pub fn try_fit(&mut self, row: &mut [Level], wanted: &[Cell], pinned: &[Level]) -> bool {
        self.attempt(row, wanted, pinned) == Verdict::Fits
    }

    /// Like `try_fit`, but it fails only if no such row exists.
    pub fn fit(&mut self, row: &mut [Level], wanted: &[Cell], pinned: &[Level]) -> bool {
        match self.attempt(row, wanted, pinned) {
            Verdict::DeadEnd => self.solve(row, wanted, pinned),
            verdict => verdict == Verdict::Fits,
        }
    }

    pub fn is_feasible(&mut self, cells: &[Cell]) -> bool {
        let mut row = std::mem::take(&mut self.scratch);
        let feasible = self.fit(&mut row, cells, &[]);
        self.scratch = row;
        feasible
    }

    /// Keeps in `ends` the cells that make a feasible tuple with `stem`. They are possible levels of other factors.
    pub(crate) fn keep_feasible(&mut self, stem: &[Cell], ends: &mut [Block]) {
        let model = self.model;
        let component = |cell: Cell| model.component[model.cells.factor(cell)];
        let touched: SmallVec<[usize; 8]> = stem.iter().filter_map(|&cell| component(cell)).collect();
        if touched.is_empty() || !self.drop_excluded(stem, ends) {
            return;
        }
        if !self.is_feasible(stem) {
            return ends.fill(Block::EMPTY);
        }
        let mut tuple: SmallVec<[Cell; 8]> = stem.into();
        for block in 0..ends.len() {
            for end in ends[block].ones().map(|bit| Cell::new(block * Block::BITS + bit)) {
                if component(end).is_some_and(|component| touched.contains(&component)) {
                    tuple.push(end);
                    if !self.is_feasible(&tuple) {
                        ends.unset(end.index());
                    }
                    tuple.pop();
                }
            }
        }
    }

    /// Removes from `ends` what `stem` rules out by propagation, and tells whether any is left.
    pub(crate) fn drop_excluded(&mut self, stem: &[Cell], ends: &mut [Block]) -> bool {
        let model = self.model;
        for (at, &cell) in stem.iter().enumerate() {
            let excluded = model.exclusions(cell);
            if !excluded.is_empty() && stem[..at].iter().any(|other| excluded.has(other.index())) {
                ends.fill(Block::EMPTY);
            }
            ends.subtract(excluded);
        }
        if ends.any() && stem.iter().any(|&cell| model.is_constrained(model.cells.factor(cell))) {
            match self.excluded_by(stem) {
                Some(excluded) => excluded.for_each(|cell| ends.unset(cell.index())),
                None => ends.fill(Block::EMPTY),
            }
        }
        ends.any()
    }

    /// Possible levels that these cells rule out by propagation alone, or `None` if they rule out each other.
    pub fn excluded_by(&mut self, cells: &[Cell]) -> Option<impl Iterator<Item = Cell>> {
        let clauses = &self.model.clauses;
        let propagator = self.propagator.get_or_insert_with(|| self.model.propagator.clone());
        propagator.reset();
        let consistent = cells.iter().all(|&cell| propagator.assume(clauses.literal(cell)));
        consistent.then(|| propagator.implied().iter().filter_map(|&literal| clauses.cell(!literal)))
    }

    fn attempt(&mut self, row: &mut [Level], wanted: &[Cell], pinned: &[Level]) -> Verdict {
        self.changes.clear();
        self.replaced.clear();
        let verdict = match wanted.iter().all(|&cell| self.change(row, cell, pinned)) {
            true => self.repair(row, wanted, pinned),
            false => Verdict::Impossible,
        };
        if verdict != Verdict::Fits {
            self.undo(row);
            self.changes.clear();
            self.replaced.clear();
        }
        verdict
    }

    fn change(&mut self, row: &mut [Level], cell: Cell, pinned: &[Level]) -> bool {
        let (factor, level) = self.model.cells.split(cell);
        if row[factor] != level {
            if is_pinned(pinned, factor) {
                return false;
            }
            self.changes.push(cell);
            self.replaced.push(self.model.cells.at(factor, row[factor]));
            row[factor] = level;
        }
        true
    }

    /// Mends each constraint that a change broke. A factor changes at most once, as it is settled after.
    fn repair(&mut self, row: &mut [Level], wanted: &[Cell], pinned: &[Level]) -> Verdict {
        let model = self.model;
        let (mut propagating, mut guessed) = (false, false);
        let mut next = 0;
        while let Some(&changed) = self.changes.get(next) {
            next += 1;
            self.work += 5;
            for &constraint in &model.threats[changed.index()] {
                while !self.holds(constraint as usize, row) {
                    let progressed = if propagating {
                        self.settle_one(row, &model.scopes[constraint as usize], pinned, &mut guessed)
                    } else {
                        propagating = true;
                        self.excluded_by(wanted).is_some() && self.adopt_implied(row, 0, pinned)
                    };
                    if !progressed {
                        return if guessed { Verdict::DeadEnd } else { Verdict::Impossible };
                    }
                }
            }
        }
        Verdict::Fits
    }

    #[inline(always)]
    fn holds(&mut self, constraint: usize, row: &[Level]) -> bool {
        let (factor, level) = self.deciders[constraint];
        self.work += 2;
        if row[factor as usize] == level {
            return true;
        }
        let formula = &self.model.constraints[constraint];
        self.work += 12 + self.model.scopes[constraint].len() as u64;
        let Some(factor) = formula.decider(row, true) else { return formula.holds(row) };
        self.deciders[constraint] = (factor as u32, row[factor]);
        true
    }

    /// Settles an open factor of a broken constraint, at its present level if propagation allows.
    fn settle_one(
        &mut self,
        row: &mut [Level],
        scope: &[usize],
        pinned: &[Level],
        guessed: &mut bool,
    ) -> bool {
        let Model { cells, clauses, .. } = self.model;
        let Some(propagator) = &mut self.propagator else { return false };
        self.work += 40 + 4 * scope.len() as u64;
        let (head, tail) = scope.split_at(self.rng.random_range(0..scope.len() as u32) as usize);
        let is_open = |&&factor: &&usize| !propagator.is_true(clauses.literal(cells.at(factor, row[factor])));
        let mut open = tail.iter().chain(head).filter(is_open);
        let Some(&factor) = open.clone().find(|&&factor| is_pinned(pinned, factor)).or(open.next()) else {
            return false;
        };
        let before = propagator.implied().len();
        let mut assume = |level| propagator.assume(clauses.literal(cells.at(factor, level)));
        let settled = if is_pinned(pinned, factor) {
            assume(row[factor])
        } else {
            *guessed = true;
            let count = cells.levels()[factor] as Level;
            assume(row[factor]) || {
                let first = self.rng.random_range(0..count);
                (first..count).chain(0..first).any(assume)
            }
        };
        settled && self.adopt_implied(row, before, pinned)
    }

    fn adopt_implied(&mut self, row: &mut [Level], mut next: usize, pinned: &[Level]) -> bool {
        while let Some(&literal) = self.propagator.as_ref().and_then(|p| p.implied().get(next)) {
            if self.model.clauses.cell(literal).is_some_and(|cell| !self.change(row, cell, pinned)) {
                return false;
            }
            next += 1;
        }
        true
    }

    fn solve(&mut self, row: &mut [Level], wanted: &[Cell], pinned: &[Level]) -> bool {
        let Model { cells, clauses, component, .. } = self.model;
        let touched: Vec<usize> = wanted.iter().filter_map(|&cell| component[cells.factor(cell)]).collect();
        let involved =
            |&factor: &usize| component[factor].is_some_and(|component| touched.contains(&component));
        let kept = cells.in_row(pinned).filter(|&cell| involved(&cells.factor(cell)));
        let solver = self.solver.get_or_insert_with(|| Solver::new(clauses, self.monitor));
        self.work += 300 + 10 * row.len() as u64;
        if !solver.solve(wanted.iter().copied().chain(kept).map(|cell| clauses.literal(cell))) {
            return false;
        }
        let solution = (0..row.len()).filter(involved).map(|f| cells.at(f, solver.level(cells, clauses, f)));
        let solution: Vec<Cell> = solution.collect();
        wanted.iter().chain(&solution).all(|&cell| self.change(row, cell, pinned))
    }
}
