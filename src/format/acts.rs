//! ACTS text files: parameters, relations, constraints and a test set, each under its heading.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constraint::{self, Dialect, Scope, Value};
use super::near::{suggestion, unknown_factor, unknown_level};
use super::source::trim;
use super::{Entry, Factor, FormatError, Kind, MAX_LEVELS_IN_FILE, ModelFile, Source};
use crate::model::Level;

const HEADINGS: [&str; 5] = ["System", "Parameter", "Relation", "Constraint", "Test Set"];

pub fn read(source: &Source) -> Result<ModelFile, FormatError> {
    let [_, parameters, relations, constraints, tests] = sections(source)?;
    let mut reader = Reader { source, factors: Vec::new(), by_name: FxHashMap::default(), levels: 0 };
    parameters.iter().try_for_each(|line| reader.factor(line))?;
    if reader.factors.is_empty() {
        return Err(source.error_at(source.text(), "expected factors under a [Parameter] heading"));
    }
    let typed = reader.factors.iter().map(|factor| {
        let value = if factor.kind == Kind::Text { Value::string } else { Value::bare };
        (factor.name.clone(), Value::all(&factor.levels, value))
    });
    let mut scope = Scope::new(typed, Dialect::Acts);
    Ok(ModelFile {
        groups: relations.iter().map(|line| reader.relation(line)).try_collect()?,
        constraints: constraints
            .iter()
            .map(|line| constraint::acts::read(source, line, &mut scope))
            .try_collect()?,
        rows: reader.rows(&tests)?,
        factors: reader.factors,
        ..ModelFile::default()
    })
}

/// The lines under each of `HEADINGS`.
fn sections(source: &Source) -> Result<[Vec<&str>; 5], FormatError> {
    let (mut sections, mut current) = (<[Vec<&str>; 5]>::default(), None);
    for line in source.lines().filter(|line| !line.starts_with("--")) {
        if let Some(heading) = bracketed(line).filter(|heading| !heading.contains(',')) {
            current = HEADINGS.iter().position(|known| known.eq_ignore_ascii_case(heading));
            if current.is_none() {
                let message = format!("unknown heading {heading:?}. {}", suggestion(heading, &HEADINGS));
                return Err(source.error_at(line, message));
            }
        } else {
            let section =
                current.ok_or_else(|| source.error_at(line, "expected a heading, such as [Parameter]"))?;
            sections[section].push(line);
        }
    }
    Ok(sections)
}

fn bracketed(text: &str) -> Option<&str> {
    text.strip_prefix('[')?.strip_suffix(']').map(trim)
}

/// The one spelling of a level, if it is of this kind.
fn spelling(text: &str, kind: Kind) -> Option<String> {
    match kind {
        Kind::Text => {
            Some(text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text).into())
        }
        Kind::Integer => text.parse::<i64>().ok().map(|number| number.to_string()),
        Kind::Boolean => text.to_lowercase().parse::<bool>().ok().map(|truth| truth.to_string()),
    }
}

struct Reader<'a> {
    source: &'a Source,
    factors: Vec<Factor>,
    by_name: FxHashMap<&'a str, usize>,
    levels: usize,
}

impl<'a> Reader<'a> {
    fn factor(&mut self, line: &'a str) -> Result<(), FormatError> {
        let parts = line.split_once(':').and_then(|(head, values)| {
            let (name, kind) = trim(head).strip_suffix(')')?.rsplit_once('(')?;
            Some((trim(name), trim(kind), values)).filter(|(name, ..)| !name.is_empty())
        });
        let Some((name, kind, values)) = parts else {
            return Err(self.source.error_at(line, "expected a factor, such as \"size (int) : 1, 2\""));
        };
        let (kind, wanted) = match kind.to_lowercase().as_str() {
            "enum" => (Kind::Text, "a level"),
            "int" | "integer" => (Kind::Integer, "an integer"),
            "boolean" | "bool" => (Kind::Boolean, "true or false"),
            _ => return Err(self.source.error_at(kind, "expected enum, int or boolean")),
        };
        let (valid, invalid) = values.split_once(';').unwrap_or((values, ""));
        let invalid = invalid.split(',').filter(|value| !trim(value).is_empty()).map(|value| (value, true));
        let (mut levels, mut seen) = (Vec::new(), FxHashSet::default());
        for (value, is_negative) in valid.split(',').map(|value| (value, false)).chain(invalid) {
            // Brackets mark a base choice, which covering arrays do not use.
            let value = bracketed(trim(value)).unwrap_or(trim(value));
            let text = spelling(value, kind).filter(|_| !value.is_empty());
            let text = text.ok_or_else(|| self.source.error_at(value, format!("expected {wanted}")))?;
            if !seen.insert(text.clone()) {
                return Err(self
                    .source
                    .error_at(value, format!("factor {name:?} has the level {text:?} twice")));
            }
            levels.push(Entry { is_negative, ..Entry::new(text) });
        }
        let factor = Factor::new(name, kind, levels);
        factor
            .check(self.factors.len(), self.levels)
            .map_err(|message| self.source.error_at(name, message))?;
        if self.by_name.insert(name, self.factors.len()).is_some() {
            return Err(self.source.error_at(name, format!("factor {name:?} is defined twice")));
        }
        self.levels += factor.levels.len();
        self.factors.push(factor);
        Ok(())
    }

    fn positions(&self, names: &[&str]) -> Result<Vec<usize>, FormatError> {
        let mut seen = FxHashSet::default();
        let position = |&name: &&str| match self.by_name.get(name) {
            Some(&factor) if seen.insert(factor) => Ok(factor),
            Some(_) => Err(self.source.error_at(name, format!("factor {name:?} is named twice"))),
            None => {
                let known = self.factors.iter().map(|factor| factor.name.as_str());
                Err(self.source.error_at(name, unknown_factor(name, known)))
            }
        };
        names.iter().map(position).collect()
    }

    fn relation(&self, line: &str) -> Result<(Vec<usize>, usize), FormatError> {
        let parts = line.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')')?.rsplit_once(','));
        let Some((names, strength)) = parts else {
            return Err(self.source.error_at(line, "expected a relation, such as \"R1 : (a, b, c, 3)\""));
        };
        let mut factors = self.positions(&names.split(',').map(trim).collect_vec())?;
        factors.sort_unstable();
        let (text, most) = (trim(strength), factors.len());
        match text.parse() {
            Ok(strength) if (1..=most).contains(&strength) => Ok((factors, strength)),
            _ => Err(self.source.error_at(text, format!("expected a strength from 1 to {most}"))),
        }
    }

    fn rows(&self, lines: &[&str]) -> Result<Vec<Vec<Option<Level>>>, FormatError> {
        let Some(first) = lines.first() else { return Ok(Vec::new()) };
        if lines.len().saturating_mul(self.factors.len()) > MAX_LEVELS_IN_FILE {
            return Err(self
                .source
                .error_at(first, format!("the test set has over {MAX_LEVELS_IN_FILE} cells")));
        }
        let header = first.split(',').map(trim).collect_vec();
        let all = (0..self.factors.len()).collect_vec();
        // A line that names some factor and is no row is a header, perhaps with a slip in it.
        let named = header.iter().filter(|name| self.by_name.contains_key(*name)).count();
        let is_header = named == header.len() || (named > 0 && self.row(first, &all).is_err());
        let columns = if is_header { self.positions(&header)? } else { all };
        lines[usize::from(is_header)..].iter().map(|line| self.row(line, &columns)).collect()
    }

    fn row(&self, line: &str, columns: &[usize]) -> Result<Vec<Option<Level>>, FormatError> {
        let cells = line.split(',').map(trim).collect_vec();
        if cells.len() != columns.len() {
            return Err(self
                .source
                .error_at(line, format!("expected {} cells, not {}", columns.len(), cells.len())));
        }
        let mut row = vec![None; self.factors.len()];
        for (cell, &at) in cells.into_iter().zip(columns).filter(|&(cell, _)| cell != "*") {
            let Factor { name, kind, levels, .. } = &self.factors[at];
            let texts = || levels.iter().map(|level| level.text.as_str());
            let level = spelling(cell, *kind).and_then(|wanted| texts().position(|text| text == wanted));
            row[at] =
                Some(level.ok_or_else(|| self.source.error_at(cell, unknown_level(name, cell, texts())))?
                    as Level);
        }
        Ok(row)
    }
}
