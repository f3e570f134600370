//! From a syntax tree to a formula, by looking up its factors and levels.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::arithmetic::Calculation;
use super::syntax::{Amount, Expression, Literal, Name, Operand, Relation};
use super::value::Comparison;
use super::{Dialect, Number, Value};
use crate::format::near::{fold, unknown_factor, unknown_level};
use crate::format::source::Fault;
use crate::model::{Formula, Level, Table};

/// Comparing factors tabulates every combination of their levels. This bounds all such tables together.
const MAX_TABLE_CELLS: usize = 50_000_000;

/// The factors that constraints may name.
pub struct Scope {
    names: Vec<String>,
    levels: Vec<Vec<Value>>,
    /// Keys are folded, unless letter case counts.
    by_name: FxHashMap<String, Vec<usize>>,
    dialect: Dialect,
    table_cells: usize,
    case_counts: bool,
    /// Literals that name no level, if those are let through.
    slips: Option<Vec<Fault>>,
}

impl Scope {
    pub fn new(factors: impl IntoIterator<Item = (String, Vec<Value>)>, dialect: Dialect) -> Self {
        let (names, levels): (Vec<_>, _) = factors.into_iter().unzip();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (factor, name) in names.iter().enumerate() {
            by_name.entry(fold(name)).or_default().push(factor);
        }
        Self { names, levels, by_name, dialect, table_cells: 0, case_counts: false, slips: None }
    }

    pub(in crate::format) fn respect_case(&mut self) {
        self.case_counts = true;
        self.by_name = self.names.iter().cloned().zip(0..).into_group_map().into_iter().collect();
        self.levels.iter_mut().flatten().for_each(|level| level.folded.clone_from(&level.text));
    }

    pub(in crate::format) fn allow_slips(&mut self) {
        self.slips = Some(Vec::new());
    }

    pub(in crate::format) fn into_slips(self) -> Vec<Fault> {
        self.slips.unwrap_or_default()
    }

    fn key(&self, text: &str) -> String {
        if self.case_counts { text.to_owned() } else { fold(text) }
    }

    pub(super) fn has_factor(&self, name: &str) -> bool {
        self.by_name.get(&self.key(name)).is_some_and(|alike| alike.iter().any(|&at| self.names[at] == name))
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
            Expression::Compare(left, relation, right, offset) => {
                self.compare(left, *relation, right, *offset)?
            }
            Expression::Negative(Some(name)) => self.negative(self.factor(name)?),
            Expression::Negative(None) => {
                let inputs = self.names.iter().positions(|name| !name.starts_with('$'));
                Formula::Any(inputs.map(|factor| self.negative(factor)).collect())
            }
            Expression::Term(left, relation, Operand::Factor(right)) => {
                let (left, offset) = (self.factor(left)?, right.offset);
                let table = self.table(left, *relation, self.factor(right)?);
                Formula::Table(table.map_err(|message| Fault::new(offset, message))?)
            }
        })
    }

    fn negative(&self, factor: usize) -> Formula {
        Formula::is(factor, levels_where(&self.levels[factor], |level| level.is_negative))
    }

    fn compare(
        &mut self,
        left: &Amount,
        relation: Relation,
        right: &Amount,
        offset: usize,
    ) -> Result<Formula, Fault> {
        let numbers = |name: &Name| {
            let factor = self.factor(name)?;
            let levels = &self.levels[factor];
            match levels.iter().find(|level| level.number.is_none() && !level.is_absent) {
                Some(level) => {
                    let message = format!(
                        "arithmetic needs numbers, but {:?} has the level {:?}",
                        name.text, level.text
                    );
                    Err(Fault::new(name.offset, message))
                }
                None => {
                    Ok((factor, levels.iter().map(|level| level.number.unwrap_or(Number::NAN)).collect()))
                }
            }
        };
        let calculation = Calculation::new([left, right], self.dialect == Dialect::Acts, &numbers)?;
        self.spend(calculation.cost()).map_err(|message| Fault::new(offset, message))?;
        let table = calculation.table(relation);
        if relation == Relation::Equal && self.dialect != Dialect::Acts && !table.allowed.contains(&true) {
            self.slip(Fault::new(offset, "the two sides are never equal"))?;
        }
        Ok(match table.axes[..] {
            [] if table.allowed[0] => Formula::All(Vec::new()),
            [] => Formula::Any(Vec::new()),
            _ => Formula::Table(table),
        })
    }

    fn spend(&mut self, cells: usize) -> Result<(), String> {
        self.table_cells = self.table_cells.saturating_add(cells);
        if self.table_cells > MAX_TABLE_CELLS {
            return Err(format!(
                "comparisons between factors span over {MAX_TABLE_CELLS} combinations of levels"
            ));
        }
        Ok(())
    }

    fn slip(&mut self, fault: Fault) -> Result<(), Fault> {
        let Some(slips) = &mut self.slips else { return Err(fault) };
        slips.push(fault);
        Ok(())
    }

    fn factor(&self, name: &Name) -> Result<usize, Fault> {
        let text = &name.text;
        match self.by_name.get(&self.key(text)).map_or(&[][..], Vec::as_slice) {
            &[only] => Some(only),
            alike => alike.iter().copied().find(|&factor| self.names[factor] == *text),
        }
        .ok_or_else(|| Fault::new(name.offset, unknown_factor(text, self.names.iter().map(String::as_str))))
    }

    /// The levels that stand in `relation` to a literal. Naming no level at all is taken for a slip.
    fn related(&mut self, factor: usize, relation: Relation, literal: &Literal) -> Result<Vec<Level>, Fault> {
        let (name, levels) = (&self.names[factor], &self.levels[factor]);
        let value = &Value { folded: self.key(&literal.value.text), ..literal.value.clone() };
        let fault = |message| Fault::new(literal.offset, message);
        self.check_types(factor, relation, std::slice::from_ref(value)).map_err(fault)?;
        let found = match relation {
            Relation::Equal if self.dialect != Dialect::File => closest_levels(levels, value),
            Relation::Like => {
                let pattern = WildMatch::new(&value.folded);
                levels_where(levels, |level| pattern.matches(&level.folded))
            }
            _ => levels_where(levels, |level| stands(level, relation, value, Comparison::FoldedText)),
        };
        let text = &value.text;
        let message = match relation {
            _ if !found.is_empty() => return Ok(found),
            Relation::Equal if self.dialect != Dialect::Acts || !value.is_number() => {
                let present = levels.iter().filter(|level| !level.is_absent);
                unknown_level(name, text, present.map(|level| level.text.as_str()))
            }
            Relation::Like => format!("no level of {name:?} fits {text:?}"),
            _ => return Ok(found),
        };
        self.slip(fault(message)).map(|()| found)
    }

    fn table(&mut self, left: usize, relation: Relation, right: usize) -> Result<Table, String> {
        if left == right {
            return Err(format!("factor {:?} is compared with itself", self.names[left]));
        }
        self.spend(self.levels[left].len() * self.levels[right].len())?;
        let (rows, columns) = (&self.levels[left], &self.levels[right]);
        self.check_types(left, relation, columns)?;
        let allowed = if relation == Relation::Like {
            let patterns = columns.iter().map(|pattern| WildMatch::new(&pattern.folded)).collect_vec();
            let pairs = rows.iter().cartesian_product(columns.iter().zip(&patterns));
            pairs
                .map(|(a, (b, pattern))| !a.is_absent && !b.is_absent && pattern.matches(&a.folded))
                .collect()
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
        } else if relation != Relation::Equal
            && left.iter().chain(right).all(|level| level.number.is_some() || level.is_absent)
        {
            Comparison::Numbers
        } else if self.dialect == Dialect::Acts || needs_case(left) || needs_case(right) {
            Comparison::Text
        } else {
            Comparison::FoldedText
        }
    }

    /// Refuses a comparison that would be false for every level because of the types alone.
    fn check_types(&self, factor: usize, relation: Relation, others: &[Value]) -> Result<(), String> {
        let (name, levels) = (&self.names[factor], &self.levels[factor]);
        let all_numbers = |values: &[Value]| values.iter().all(|value| value.is_number() || value.is_absent);
        let no_numbers = |values: &[Value]| values.iter().all(|value| value.number.is_none());
        let (numeric, other_numeric) = (all_numbers(levels), all_numbers(others));
        let clash = match self.dialect {
            Dialect::File if relation == Relation::Like && numeric => {
                return Err(format!("LIKE needs strings, but the levels of {name:?} are numbers"));
            }
            Dialect::File => numeric != other_numeric,
            _ if relation == Relation::Like => false,
            _ => (numeric && no_numbers(others)) || (other_numeric && no_numbers(levels)),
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
    levels.iter().positions(|level| !level.is_absent && test(level)).map(|level| level as Level).collect()
}
