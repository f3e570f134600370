//! Levels that earn less than others: absent ones earn nothing, and negative ones only their own tuples.
//!
//! Rows with different negative levels share no tuple, so such a model falls into *parts* that are
//! covered one by one: the rows with no negative level, and those with each.

use itertools::Itertools;

use super::{Cell, Formula, Level, Model};
use crate::bits::Bits;
use crate::budget::Monitor;
use crate::error::{Error, Result, ensure};

/// Each part is a model of its own, so their levels add up.
const MAX_PART_CELLS: usize = 50_000_000;

/// `(factor, level)` pairs.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// At most one is in a row.
    pub negative: Vec<(usize, Level)>,
    pub absent: Vec<(usize, Level)>,
}

impl Model {
    /// A conflict names constraints by their index; the rule of one negative level is never among them.
    pub fn with_roles(
        levels: Vec<usize>,
        mut constraints: Vec<Formula>,
        roles: &Roles,
        monitor: &Monitor,
    ) -> Result<Self> {
        let is_known = |&(factor, level): &(usize, Level)| {
            levels.get(factor).is_some_and(|&count| usize::from(level) < count)
        };
        let marked = roles.negative.iter().chain(&roles.absent);
        ensure!(
            marked.clone().all(is_known) && marked.clone().all_unique(),
            "Negative and absent levels must be distinct levels of the model."
        );
        ensure!(
            roles.negative.len() * levels.iter().sum::<usize>() <= MAX_PART_CELLS,
            "{} negative levels are too many for a model of this size.",
            roles.negative.len()
        );
        let by_factor = roles.negative.iter().copied().into_group_map().into_iter().sorted();
        let negatives = by_factor.map(|(factor, levels)| (factor, Formula::is(factor, levels))).collect_vec();
        let given = constraints.len();
        if negatives.len() > 1 {
            constraints.push(at_most_one(&negatives.iter().map(|negative| negative.1.clone()).collect_vec()));
        }
        let mut whole =
            Self::new(levels, constraints, monitor).map_err(|error| without_own_rules(error, given))?;
        whole.given = given;
        roles
            .absent
            .iter()
            .for_each(|&(factor, level)| whole.required.unset(whole.cells.at(factor, level).index()));
        ensure!(whole.required.any(), "Every factor is absent from every row.");

        let anchors =
            roles.negative.iter().sorted().map(|&(factor, level)| Some(whole.cells.at(factor, level)));
        for anchor in [None].into_iter().chain(anchors.collect_vec()).filter(|_| !negatives.is_empty()) {
            let own = anchor.map(|cell| whole.cells.split(cell));
            let others = negatives.iter().filter(|negative| own.is_none_or(|own| own.0 != negative.0));
            let rules = others
                .map(|negative| !negative.1.clone())
                .chain(own.map(|(factor, level)| Formula::is(factor, [level])));
            match whole.derive(&[], rules.collect(), monitor) {
                Ok(part) if part.required.any() => whole.parts.push(Self { anchor, ..part }),
                Ok(_) | Err(Error::Conflict { .. }) => {}
                Err(other) => return Err(other),
            }
        }
        Ok(whole)
    }

    /// The same model with further factors and constraints, and no parts.
    pub(crate) fn derive(&self, factors: &[usize], rules: Vec<Formula>, monitor: &Monitor) -> Result<Self> {
        // The rule of one negative level is left out, since each part's own rules imply it.
        let mut model = Self::new(
            [self.cells.levels(), factors].concat(),
            [&self.constraints[..self.given], &rules].concat(),
            monitor,
        )?;
        let moved = |model: &Self, cell: Cell| {
            let (factor, level) = self.cells.split(cell);
            model.cells.at(factor, level)
        };
        for cell in (0..self.cells.count()).filter(|&cell| !self.required.has(cell)) {
            let cell = moved(&model, Cell::new(cell));
            model.required.unset(cell.index());
        }
        model.anchor = self.anchor.map(|cell| moved(&model, cell));
        Ok(model)
    }

    /// The possible levels of a factor that are not absent.
    pub fn required(&self, factor: usize) -> impl Iterator<Item = Cell> + Clone {
        self.cells.of(factor).filter(|cell| self.required.has(cell.index()))
    }

    pub fn has_absent_levels(&self) -> bool {
        self.required != self.possible
    }

    /// Empty unless there are negative levels.
    pub fn parts(&self) -> &[Self] {
        &self.parts
    }

    /// In a part, the negative level that all its rows and tuples hold.
    pub fn anchor(&self) -> Option<Cell> {
        self.anchor
    }
}

/// By halves, which keeps the formula shallow and far smaller than one for each pair.
fn at_most_one(conditions: &[Formula]) -> Formula {
    let (left, right) = conditions.split_at(conditions.len() / 2);
    if left.is_empty() {
        return Formula::All(Vec::new());
    }
    let both = Formula::All(vec![Formula::Any(left.to_vec()), Formula::Any(right.to_vec())]);
    Formula::All(vec![!both, at_most_one(left), at_most_one(right)])
}

/// Callers know only the constraints that they gave.
pub(super) fn without_own_rules(error: Error, given: usize) -> Error {
    let Error::Conflict { mut constraints, row } = error else { return error };
    constraints.retain(|&constraint| constraint < given);
    match row {
        Some(row) if constraints.is_empty() => {
            Error::Invalid(format!("Included row {row} (counting from 0) has more than one negative level."))
        }
        None if constraints.is_empty() => {
            Error::Invalid("Every row would have more than one negative level.".into())
        }
        _ => Error::Conflict { constraints, row },
    }
}
