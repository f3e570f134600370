//! The SAT solver, for the questions that propagation leaves open.

use batsat::{Callbacks, Lit, SolverInterface, SolverOpts, Var, lbool};

use super::clauses::{Clauses, Literal};
use super::{Cells, Level};
use crate::budget::Monitor;

struct StopOnCancel<'a>(&'a Monitor);

impl Callbacks for StopOnCancel<'_> {
    fn stop(&self) -> bool {
        self.0.is_cancelled()
    }
}

pub(super) struct Solver<'a>(batsat::Solver<StopOnCancel<'a>>);

fn convert(literal: Literal) -> Lit {
    Lit::new(Var::unsafe_from_idx(literal.variable()), literal.is_positive())
}

impl<'a> Solver<'a> {
    pub fn new(clauses: &Clauses, monitor: &'a Monitor) -> Self {
        let mut solver = batsat::Solver::new(SolverOpts::default(), StopOnCancel(monitor));
        for _ in 0..clauses.literal_count() / 2 {
            solver.new_var_default();
        }
        for clause in clauses.iter().take_while(|_| !monitor.is_cancelled()) {
            solver.add_clause_reuse(&mut clause.iter().copied().map(convert).collect());
        }
        Self(solver)
    }

    pub fn solve(&mut self, assumptions: impl IntoIterator<Item = Literal>) -> bool {
        self.0.solve_limited(&assumptions.into_iter().map(convert).collect::<Vec<_>>()) == lbool::TRUE
    }

    /// A factor's level in the last solution.
    pub fn level(&self, cells: &Cells, clauses: &Clauses, factor: usize) -> Level {
        let chosen = |cell| self.0.value_lit(convert(clauses.literal(cell))) == lbool::TRUE;
        cells.of(factor).position(chosen).unwrap_or(0) as Level
    }

    /// Whether the last refusal rests on this assumption.
    pub fn blames(&self, assumption: Literal) -> bool {
        self.0.unsat_core_contains_var(convert(assumption).var())
    }

    pub fn work(&self) -> u64 {
        30 * self.0.num_propagations() + 1000 * self.0.num_conflicts()
    }
}
