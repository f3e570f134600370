//! Factors, levels and constraints, and exact answers on what the constraints allow.

mod cells;
mod clauses;
mod conflict;
mod exclusions;
mod formula;
mod oracle;
mod propagator;
mod reduction;
mod roles;
mod rows;
mod sat;
#[cfg(test)]
mod tests;

use itertools::Itertools;

pub use cells::{Cell, Cells};
pub use formula::{Formula, LevelSet, Table};
pub use oracle::Oracle;
pub(crate) use reduction::Reduction;
pub use roles::Roles;
pub use rows::Rows;

use crate::bits::{Bits, Block};
use crate::budget::Monitor;
use crate::error::{Error, Result, ensure};
use clauses::{Clauses, Literal};
use propagator::Propagator;
use sat::Solver;

/// The index of one of a factor's values.
pub type Level = u16;
/// Stands for "no level stated".
pub const BLANK: Level = Level::MAX;
pub const MAX_LEVELS: usize = BLANK as usize;
pub const MAX_FACTORS: usize = 100_000;
const MAX_CELLS: usize = 2_000_000;

/// A model that admits at least one row.
#[derive(Debug)]
pub struct Model {
    cells: Cells,
    constraints: Vec<Formula>,
    /// For each constraint, the factors that can break it.
    scopes: Vec<Vec<usize>>,
    /// For each cell, the constraints that a valid row can break by taking it.
    threats: Vec<Vec<u32>>,
    /// Equal for factors that constraints link, and `None` for those that can take any level.
    component: Vec<Option<usize>>,
    clauses: Clauses,
    propagator: Propagator,
    exclusions: Vec<Vec<Block>>,
    /// The cells that some valid row holds.
    possible: Vec<Block>,
    /// Those of them that are not absent.
    required: Vec<Block>,
    witness: Vec<Level>,
    /// How many of the constraints are the caller's.
    given: usize,
    parts: Vec<Model>,
    anchor: Option<Cell>,
}

impl Model {
    pub fn new(levels: Vec<usize>, constraints: Vec<Formula>, monitor: &Monitor) -> Result<Self> {
        check_levels(&levels)?;
        constraints.iter().try_for_each(|constraint| constraint.check(&levels))?;
        let cells = Cells::new(levels);
        let mut clauses = Clauses::new(&cells);
        for constraint in &constraints {
            monitor.check()?;
            clauses.require(&cells, Literal::TRUE, constraint, true);
        }
        let Some(witness) = first_row(&cells, &constraints, &clauses, monitor) else {
            let constraints = conflict::smallest(&cells, &constraints, &[], monitor);
            return monitor.check().and(Err(Error::Conflict { constraints, row: None }));
        };
        let (scopes, threats) = index_threats(&cells, &constraints);
        let mut model = Self {
            component: components(cells.levels().len(), &scopes),
            propagator: Propagator::new(&clauses),
            possible: cells.set_of((0..cells.count()).map(Cell::new)),
            exclusions: Vec::new(),
            required: Vec::new(),
            given: constraints.len(),
            parts: Vec::new(),
            anchor: None,
            cells,
            constraints,
            scopes,
            threats,
            clauses,
            witness,
        };
        model.remove_impossible_levels(monitor);
        model.exclusions = model.find_exclusions(monitor)?;
        model.required.clone_from(&model.possible);
        monitor.check().and(Ok(model))
    }

    fn remove_impossible_levels(&mut self, monitor: &Monitor) {
        let mut oracle = Oracle::new(self, monitor);
        let mut seen = self.cells.set_of(self.cells.in_row(&self.witness));
        let mut row = self.witness.clone();
        let mut impossible = Vec::new();
        for cell in (0..self.cells.count()).map(Cell::new).take_while(|_| !monitor.is_cancelled()) {
            if seen.has(cell.index()) || oracle.fit(&mut row, &[cell], &[]) {
                oracle.changes().iter().for_each(|changed| seen.set(changed.index()));
                seen.set(cell.index());
            } else {
                impossible.push(cell);
            }
        }
        for cell in impossible {
            self.possible.unset(cell.index());
            self.propagator.learn(!self.clauses.literal(cell));
            self.clauses.add([!self.clauses.literal(cell)]);
        }
    }

    pub fn cells(&self) -> &Cells {
        &self.cells
    }

    pub fn factor_count(&self) -> usize {
        self.cells.levels().len()
    }

    /// Some valid row.
    pub fn witness(&self) -> &[Level] {
        &self.witness
    }

    /// Whether a constraint can stop this factor from taking a level.
    pub fn is_constrained(&self, factor: usize) -> bool {
        self.component[factor].is_some()
    }

    pub(crate) fn constraint_count(&self) -> usize {
        self.constraints.len()
    }

    pub fn has_constraints(&self) -> bool {
        self.component.iter().any(Option::is_some)
    }

    pub fn is_possible(&self, cell: Cell) -> bool {
        self.possible.has(cell.index())
    }

    /// The cells of a factor that some valid row holds.
    pub fn possible(&self, factor: usize) -> impl Iterator<Item = Cell> + Clone {
        self.cells.of(factor).filter(|&cell| self.is_possible(cell))
    }

    /// Whether a row with no blanks obeys every constraint.
    pub fn allows(&self, row: &[Level]) -> bool {
        self.constraints.iter().all(|constraint| constraint.holds(row))
    }

    /// Refuses rows of another width, or with a level that the model lacks.
    pub fn check_rows(&self, rows: &Rows) -> Result<()> {
        let (width, levels) = (rows.width(), self.cells.levels());
        ensure!(
            width == levels.len(),
            "The rows have {width} columns, but there are {} factors.",
            levels.len()
        );
        for (index, row) in rows.iter().enumerate() {
            for (factor, (&level, &count)) in row.iter().zip(levels).enumerate() {
                ensure!(
                    level == BLANK || usize::from(level) < count,
                    "Row {index} has level {level} for factor {factor}, which has {count} levels."
                );
            }
        }
        Ok(())
    }

    /// Fills the blanks of each row so that it is valid, or names the constraints that forbid it.
    pub fn complete(&self, partial: &Rows, monitor: &Monitor) -> Result<Rows> {
        self.check_rows(partial)?;
        let mut oracle = Oracle::new(self, monitor);
        let mut rows = Rows::new(self.factor_count());
        for (index, stated) in partial.iter().enumerate() {
            monitor.check()?;
            let stated = self.cells.in_row(stated).collect_vec();
            rows.push(&self.witness);
            if !oracle.fit(&mut rows[index], &stated, &[]) {
                let constraints = conflict::smallest(&self.cells, &self.constraints, &stated, monitor);
                return monitor.check().and(Err(roles::without_own_rules(
                    Error::Conflict { constraints, row: Some(index) },
                    self.given,
                )));
            }
        }
        Ok(rows)
    }
}

pub(crate) fn check_levels(levels: &[usize]) -> Result<()> {
    let count = levels.len();
    ensure!((1..=MAX_FACTORS).contains(&count), "A model needs 1 to {MAX_FACTORS} factors, not {count}.");
    for (factor, count) in levels.iter().enumerate() {
        ensure!(
            (1..=MAX_LEVELS).contains(count),
            "Factor {factor} needs 1 to {MAX_LEVELS} levels, not {count}."
        );
    }
    let cells: usize = levels.iter().sum();
    ensure!(cells <= MAX_CELLS, "The factors have {cells} levels in all; the limit is {MAX_CELLS}.");
    Ok(())
}

fn first_row(
    cells: &Cells,
    constraints: &[Formula],
    clauses: &Clauses,
    monitor: &Monitor,
) -> Option<Vec<Level>> {
    let zeros = vec![0; cells.levels().len()];
    if constraints.iter().all(|constraint| constraint.holds(&zeros)) {
        return Some(zeros);
    }
    let mut solver = Solver::new(clauses, monitor);
    solver.solve([]).then(|| (0..zeros.len()).map(|factor| solver.level(cells, clauses, factor)).collect())
}

fn index_threats(cells: &Cells, constraints: &[Formula]) -> (Vec<Vec<usize>>, Vec<Vec<u32>>) {
    let mut threats = vec![Vec::new(); cells.count()];
    let mut scopes = Vec::new();
    for (index, constraint) in (0..).zip(constraints) {
        let mut scope = Vec::new();
        constraint.each_threat(true, cells.levels(), &mut |factor, level| {
            let threatened = &mut threats[cells.at(factor, level).index()];
            if threatened.last() != Some(&index) {
                threatened.push(index);
                scope.push(factor);
            }
        });
        scopes.push(scope.into_iter().sorted_unstable().dedup().collect());
    }
    (scopes, threats)
}

fn components(factors: usize, scopes: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut links = vec![Vec::new(); factors];
    for (&a, &b) in scopes.iter().flat_map(|scope| scope.iter().circular_tuple_windows()) {
        links[a].push(b);
        links[b].push(a);
    }
    let mut component = vec![None; factors];
    for root in (0..factors).filter(|&root| !links[root].is_empty()) {
        let mut reached = vec![root];
        while let Some(factor) = reached.pop() {
            if component[factor].is_none() {
                component[factor] = Some(root);
                reached.extend(&links[factor]);
            }
        }
    }
    component
}
