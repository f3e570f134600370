//! From a syntax tree to a formula, by looking up its factors and levels.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::syntax::{Expression, Literal, Name, Operand, Relation};
use super::value::Comparison;
use super::{Dialect, Value};
use crate::format::near::{fold, suggestion};
use crate::format::source::Fault;
use crate::model::{Formula, Level, Table};

/// Comparing two factors tabulates every pair of their levels. This bounds all such tables together.
const MAX_TABLE_CELLS: usize = 50_000_000;

/// The factors that constraints may name.
pub struct Scope {
    names: Vec<String>,
    levels: Vec<Vec<Value>>,
    /// Keys are folded.
    by_name: FxHashMap<String, Vec<usize>>,
    dialect: Dialect,
    table_cells: usize,
}

impl Scope {
    pub fn new(factors: impl IntoIterator<Item = (String, Vec<Value>)>, dialect: Dialect) -> Self {
        let (names, levels): (Vec<_>, _) = factors.into_iter().unzip();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (factor, name) in names.iter().enumerate() {
            by_name.entry(fold(name)).or_default().push(factor);
        }
        Self { names, levels, by_name, dialect, table_cells: 0 }
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub(super) fn resolve(&mut self, expression: &Expression) -> Result<Formula, Fault> {
        Ok(match expression {
            Expression::If { condition, then, otherwise } => {
                let condition = self.resolve(condition)?;
                let rule = Formula::Any(vec![!condition.clone(), self.resolve(then)?]);
                match otherwise {
                    Some(other) => {
                        Formula::All(vec![rule, Formula::Any(vec![condition, self.resolve(other)?])])
                    }
                    None => rule,
                }
            }
            Expression::Or(parts) => Formula::Any(parts.iter().map(|part| self.resolve(part)).try_collect()?),
            Expression::And(parts) => {
                Formula::All(parts.iter().map(|part| self.resolve(part)).try_collect()?)
            }
            Expression::Not(inner) => !self.resolve(inner)?,
            Expression::In(name, members) => {
                let factor = self.factor(name)?;
                let levels = members.iter().map(|member| self.related(factor, Relation::Equal, member));
                Formula::Is(factor, levels.flatten_ok().try_collect()?)
            }
            Expression::Term(name, relation, Operand::Literal(literal)) => {
                let factor = self.factor(name)?;
                Formula::is(factor, self.related(factor, *relation, literal)?)
            }
            Expression::Term(left, relation, Operand::Factor(right)) => {
                let (left, offset) = (self.factor(left)?, right.offset);
                let table = self.table(left, *relation, self.factor(right)?);
                Formula::Table(table.map_err(|message| Fault::new(offset, message))?)
            }
        })
    }

    fn factor(&self, name: &Name) -> Result<usize, Fault> {
        let text = &name.text;
        match self.by_name.get(&fold(text)).map_or(&[][..], Vec::as_slice) {
            &[only] => Some(only),
            alike => alike.iter().copied().find(|&factor| self.names[factor] == *text),
        }
        .ok_or_else(|| {
            let advice = suggestion(text, &self.names.iter().map(String::as_str).collect_vec());
            Fault::new(name.offset, format!("unknown factor {text:?}. {advice}"))
        })
    }

    /// The levels that stand in `relation` to a literal. Naming no level at all is taken for a slip.
    fn related(&self, factor: usize, relation: Relation, literal: &Literal) -> Result<Vec<Level>, Fault> {
        let (name, levels, value) = (&self.names[factor], &self.levels[factor], &literal.value);
        let fault = |message| Fault::new(literal.offset, message);
        self.check_types(factor, relation, std::slice::from_ref(value)).map_err(fault)?;
        let found = match relation {
            Relation::Equal if self.dialect == Dialect::Python => closest_levels(levels, value),
            Relation::Like => {
                let pattern = WildMatch::new(&value.folded);
                levels_where(levels, |level| pattern.matches(&level.folded))
            }
            _ => levels_where(levels, |level| stands(level, relation, value, Comparison::FoldedText)),
        };
        let text = &value.text;
        match relation {
            Relation::Equal if found.is_empty() => {
                let advice = suggestion(text, &levels.iter().map(|level| level.text.as_str()).collect_vec());
                Err(fault(format!("factor {name:?} has no level {text:?}. {advice}")))
            }
            Relation::Like if found.is_empty() => Err(fault(format!("no level of {name:?} fits {text:?}"))),
            _ => Ok(found),
        }
    }

    fn table(&mut self, left: usize, relation: Relation, right: usize) -> Result<Table, String> {
        if left == right {
            return Err(format!("factor {:?} is compared with itself", self.names[left]));
        }
        let (rows, columns) = (&self.levels[left], &self.levels[right]);
        self.check_types(left, relation, columns)?;
        self.table_cells += rows.len() * columns.len();
        if self.table_cells > MAX_TABLE_CELLS {
            return Err(format!("comparisons between factors span over {MAX_TABLE_CELLS} pairs of levels"));
        }
        let allowed = if relation == Relation::Like {
            let patterns = columns.iter().map(|pattern| WildMatch::new(&pattern.folded)).collect_vec();
            rows.iter().cartesian_product(&patterns).map(|(a, pattern)| pattern.matches(&a.folded)).collect()
        } else {
            let by = self.comparison(rows, relation, columns);
            rows.iter().cartesian_product(columns).map(|(a, b)| stands(a, relation, b, by)).collect()
        };
        Ok(Table { axes: vec![(left, rows.len()), (right, columns.len())], allowed })
    }

    fn comparison(&self, left: &[Value], relation: Relation, right: &[Value]) -> Comparison {
        let needs_case = |levels: &[Value]| !levels.iter().map(|level| &level.folded).all_unique();
        if self.dialect == Dialect::File {
            Comparison::FoldedText
        } else if relation != Relation::Equal && left.iter().chain(right).all(|level| level.number.is_some())
        {
            Comparison::Numbers
        } else if needs_case(left) || needs_case(right) {
            Comparison::Text
        } else {
            Comparison::FoldedText
        }
    }

    /// Refuses a comparison that would be false for every level because of the types alone.
    fn check_types(&self, factor: usize, relation: Relation, others: &[Value]) -> Result<(), String> {
        let (name, levels) = (&self.names[factor], &self.levels[factor]);
        let all_numbers = |values: &[Value]| values.iter().all(Value::is_number);
        let no_numbers = |values: &[Value]| values.iter().all(|value| value.number.is_none());
        let (numeric, other_numeric) = (all_numbers(levels), all_numbers(others));
        let clash = match self.dialect {
            Dialect::File if relation == Relation::Like && numeric => {
                return Err(format!("LIKE needs strings, but the levels of {name:?} are numbers"));
            }
            Dialect::File => numeric != other_numeric,
            Dialect::Python if relation == Relation::Like => false,
            Dialect::Python => (numeric && no_numbers(others)) || (other_numeric && no_numbers(levels)),
        };
        match (clash, numeric) {
            (false, _) => Ok(()),
            (true, true) => Err(format!("the levels of {name:?} are numbers, so compare it with a number")),
            (true, false) => Err(format!(
                "the levels of {name:?} are not all numbers, so compare it with a level in double quotes"
            )),
        }
    }
}

fn stands(a: &Value, relation: Relation, b: &Value, by: Comparison) -> bool {
    a.compare(b, by).is_some_and(|order| relation.admits(order))
}

/// The levels that `value` names, by the strictest reading that finds any.
fn closest_levels(levels: &[Value], value: &Value) -> Vec<Level> {
    let readings: [&dyn Fn(&Value) -> bool; 4] = [
        &|level| level.text == value.text && level.is_string == value.is_string,
        &|level| level.folded == value.folded && !level.is_string && !value.is_string,
        &|level| level.text == value.text || stands(level, Relation::Equal, value, Comparison::Text),
        &|level| level.folded == value.folded,
    ];
    readings
        .iter()
        .map(|reading| levels_where(levels, reading))
        .find(|found| !found.is_empty())
        .unwrap_or_default()
}

fn levels_where(levels: &[Value], test: impl Fn(&Value) -> bool) -> Vec<Level> {
    levels.iter().positions(test).map(|level| level as Level).collect()
}
