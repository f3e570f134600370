//! Explains why no valid row exists, by a smallest set of constraints that is enough to rule all out.

use itertools::Itertools;

use super::clauses::{Clauses, Literal};
use super::sat::Solver;
use super::{Cell, Cells, Formula};
use crate::budget::Monitor;

/// The search for the very smallest set stops here, and leaves one from which nothing can be removed.
const WORK: u64 = 300_000_000;

struct Explainer<'a> {
    cells: &'a Cells,
    constraints: &'a [Formula],
    stated: &'a [Cell],
    clauses: Clauses,
    switches: Vec<Literal>,
    solver: Solver<'a>,
    work: u64,
}

/// The indices of constraints that together admit no row with the `stated` cells.
pub(super) fn smallest(
    cells: &Cells,
    constraints: &[Formula],
    stated: &[Cell],
    monitor: &Monitor,
) -> Vec<usize> {
    let mut clauses = Clauses::new(cells);
    let switches = constraints.iter().map(|_| clauses.fresh()).collect_vec();
    for (&switch, constraint) in switches.iter().zip(constraints) {
        clauses.require(cells, switch, constraint, true);
    }
    stated.iter().for_each(|&cell| clauses.add([clauses.literal(cell)]));
    let solver = Solver::new(&clauses, monitor);
    let mut explainer = Explainer { cells, constraints, stated, clauses, switches, solver, work: 0 };

    let irreducible = explainer.irreducible();
    let smaller = (1..irreducible.len()).find_map(|size| explainer.complete(&mut Vec::new(), size));
    smaller.unwrap_or(irreducible).into_iter().sorted().collect()
}

impl Explainer<'_> {
    fn admit_a_row(&mut self, chosen: &[usize]) -> bool {
        self.solver.solve(chosen.iter().map(|&constraint| self.switches[constraint]))
    }

    fn irreducible(&mut self) -> Vec<usize> {
        let mut untried = (0..self.constraints.len()).collect_vec();
        let mut needed = Vec::new();
        let mut dropped = None;
        loop {
            if self.admit_a_row(&[&needed[..], &untried[..]].concat()) {
                needed.extend(dropped);
            } else {
                untried.retain(|&constraint| self.solver.blames(self.switches[constraint]));
            }
            dropped = untried.pop();
            if dropped.is_none() {
                return needed;
            }
        }
    }

    /// Any conflicting set must hold one of the constraints that a row breaks, so branch on those.
    fn complete(&mut self, chosen: &mut Vec<usize>, size: usize) -> Option<Vec<usize>> {
        self.work += 200 + 30 * (self.constraints.len() + self.cells.count()) as u64;
        if self.work + self.solver.work() > WORK {
            return None;
        }
        if !self.admit_a_row(chosen) {
            return Some(chosen.clone());
        }
        if chosen.len() == size {
            return None;
        }
        let factors = 0..self.cells.levels().len();
        let mut row =
            factors.map(|factor| self.solver.level(self.cells, &self.clauses, factor)).collect_vec();
        self.cells.write(self.stated, &mut row);
        self.constraints.iter().positions(|constraint| !constraint.holds(&row)).find_map(|broken| {
            chosen.push(broken);
            let found = self.complete(chosen, size);
            chosen.pop();
            found
        })
    }
}
