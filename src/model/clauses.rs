//! Formulas as Boolean clauses, for the propagator and the SAT solver alike.
//!
//! Each constrained factor gets a literal per level and a ladder of "this level or a later one". The
//! ladder keeps the encoding linear in the levels and makes chains of comparisons propagate at once.
//! Helper literals only imply what they stand for, which is all that satisfiability needs.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Cell, Cells, Formula, Level, LevelSet, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Literal(u32);

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn variable(self) -> u32 {
        self.0 / 2
    }

    pub fn is_positive(self) -> bool {
        self.0.is_multiple_of(2)
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Debug)]
pub(super) struct Clauses {
    /// Clauses one after another, and where each ends.
    literals: Vec<Literal>,
    ends: Vec<usize>,
    /// For each cell; `TRUE` for those of factors that no constraint mentions.
    literal_of: Vec<Literal>,
    /// For each literal.
    cell_of: Vec<Option<Cell>>,
    /// For each factor, empty until it is mentioned.
    ladders: Vec<Vec<Literal>>,
    sets: FxHashMap<(usize, LevelSet), Literal>,
}

impl Clauses {
    pub fn new(cells: &Cells) -> Self {
        Self {
            literals: vec![Literal::TRUE],
            ends: vec![1],
            literal_of: vec![Literal::TRUE; cells.count()],
            cell_of: vec![None; 2],
            ladders: vec![Vec::new(); cells.levels().len()],
            sets: FxHashMap::default(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Literal]> {
        [0].iter().chain(&self.ends).tuple_windows().map(|(&start, &end)| &self.literals[start..end])
    }

    pub fn literal_count(&self) -> usize {
        self.cell_of.len()
    }

    pub fn literal(&self, cell: Cell) -> Literal {
        self.literal_of[cell.index()]
    }

    pub fn cell(&self, literal: Literal) -> Option<Cell> {
        self.cell_of[literal.index()]
    }

    pub fn fresh(&mut self) -> Literal {
        self.cell_of.extend([None, None]);
        Literal(self.cell_of.len() as u32 - 2)
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Literal>) {
        let mut clause = clause.into_iter().filter(|&literal| literal != Literal::FALSE).collect_vec();
        clause.sort_unstable();
        clause.dedup();
        if clause.first() != Some(&Literal::TRUE) && clause.iter().tuple_windows().all(|(&a, &b)| a != !b) {
            self.literals.extend(clause);
            self.ends.push(self.literals.len());
        }
    }

    /// Adds clauses that make the formula `truth` whenever `condition` is true.
    pub fn require(&mut self, cells: &Cells, condition: Literal, formula: &Formula, truth: bool) {
        match (formula, truth) {
            (Formula::Not(inner), _) => self.require(cells, condition, inner, !truth),
            (Formula::All(parts), true) | (Formula::Any(parts), false) => {
                parts.iter().for_each(|part| self.require(cells, condition, part, truth));
            }
            _ => {
                let mut clause = vec![!condition];
                self.gather(cells, formula, truth, &mut clause);
                self.add(clause);
            }
        }
    }

    /// Extends a clause by literals of which each makes the formula `truth`.
    fn gather(&mut self, cells: &Cells, formula: &Formula, truth: bool, clause: &mut Vec<Literal>) {
        match (formula, truth) {
            (Formula::Is(factor, set), _) => {
                clause.push(self.among(cells, *factor, |level| set.contains(level) == truth));
            }
            (Formula::Table(table), _) => clause.push(self.table(cells, table, truth)),
            (Formula::Not(inner), _) => self.gather(cells, inner, !truth, clause),
            (Formula::Any(parts), true) | (Formula::All(parts), false) => {
                parts.iter().for_each(|part| self.gather(cells, part, truth, clause));
            }
            _ => {
                let helper = self.fresh();
                self.require(cells, helper, formula, truth);
                clause.push(helper);
            }
        }
    }

    fn declare(&mut self, cells: &Cells, factor: usize) {
        let count = cells.levels()[factor];
        if !self.ladders[factor].is_empty() {
            return;
        }
        let mut ladder = vec![Literal::TRUE];
        ladder.extend((1..count).map(|_| self.fresh()));
        ladder.push(Literal::FALSE);
        for (cell, (&reached, &passed)) in cells.of(factor).zip(ladder.iter().tuple_windows()) {
            let literal = match (reached, passed) {
                (Literal::TRUE, _) => !passed,
                (_, Literal::FALSE) => reached,
                _ => {
                    let exact = self.fresh();
                    self.add([!passed, reached]);
                    self.add([!exact, reached]);
                    self.add([!exact, !passed]);
                    self.add([exact, !reached, passed]);
                    exact
                }
            };
            self.literal_of[cell.index()] = literal;
            self.cell_of[literal.index()] = (count > 1).then_some(cell);
        }
        self.ladders[factor] = ladder;
    }

    /// A literal that confines a factor to the wanted levels.
    fn among(&mut self, cells: &Cells, factor: usize, wanted: impl Fn(Level) -> bool) -> Literal {
        self.declare(cells, factor);
        let count = cells.levels()[factor];
        let (inside, outside): (Vec<Level>, Vec<Level>) =
            (0..count as Level).partition(|&level| wanted(level));
        let exactly = |clauses: &Self, level| clauses.literal(cells.at(factor, level));
        match (&inside[..], &outside[..]) {
            ([], _) => Literal::FALSE,
            (_, []) => Literal::TRUE,
            (&[level], _) => exactly(self, level),
            (_, &[level]) => !exactly(self, level),
            ([.., last], [first, ..]) if last < first => !self.ladders[factor][*first as usize],
            ([first, ..], [.., last]) if last < first => self.ladders[factor][*first as usize],
            _ => {
                let key = (factor, inside.iter().copied().collect());
                if let Some(&known) = self.sets.get(&key) {
                    return known;
                }
                let helper = self.fresh();
                outside.iter().for_each(|&level| self.add([!helper, !exactly(self, level)]));
                self.add(inside.iter().map(|&level| exactly(self, level)).chain([!helper]).collect_vec());
                self.sets.insert(key, helper);
                helper
            }
        }
    }

    fn table(&mut self, cells: &Cells, table: &Table, truth: bool) -> Literal {
        table.axes.iter().for_each(|&(factor, _)| self.declare(cells, factor));
        let allowed = table.allowed.iter().map(|&allowed| allowed == truth).collect_vec();
        let forward = self.diagram(cells, &table.axes, &allowed, &mut FxHashMap::default());
        let &[first, second] = &table.axes[..] else { return forward };
        // Read both ways, a table of two factors removes every level that has lost its last partner.
        let turned =
            (0..second.1).flat_map(|at| allowed[at..].iter().step_by(second.1).copied()).collect_vec();
        let backward = self.diagram(cells, &[second, first], &turned, &mut FxHashMap::default());
        let both = self.fresh();
        self.add([!both, forward]);
        self.add([!both, backward]);
        both
    }

    /// Encodes a table as a decision diagram, in which equal parts share one literal.
    fn diagram<'t>(
        &mut self,
        cells: &Cells,
        axes: &[(usize, usize)],
        allowed: &'t [bool],
        known: &mut FxHashMap<&'t [bool], Literal>,
    ) -> Literal {
        if allowed.iter().all_equal() {
            return if allowed[0] { Literal::TRUE } else { Literal::FALSE };
        }
        if let Some(&node) = known.get(allowed) {
            return node;
        }
        let axes = &axes[axes.iter().take_while(|axis| axis.1 == 1).count()..];
        let (factor, count) = axes[0];
        let node = if allowed.len() == count {
            self.among(cells, factor, |level| allowed[level as usize])
        } else {
            let parts = allowed.chunks(allowed.len() / count);
            let children = parts.map(|part| self.diagram(cells, &axes[1..], part, known)).collect_vec();
            let node = self.fresh();
            for &child in children.iter().unique() {
                let elsewhere = self.among(cells, factor, |level| children[level as usize] != child);
                self.add([!node, elsewhere, child]);
            }
            self.add(children.into_iter().chain([!node]));
            node
        };
        known.insert(allowed, node);
        node
    }
}
