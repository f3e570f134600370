//! DIMACS CNF, with the names that feature models give their variables in comments.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::source::{is_blank, trim};
use super::{Constraint, Entry, Factor, FormatError, Kind, ModelFile, Source};
use crate::model::{Formula, Level, MAX_FACTORS};

/// Every declared variable is a factor, with the levels false and true.
pub fn read(source: &Source) -> Result<ModelFile, FormatError> {
    // The files of SATLIB end with a line of % and a stray 0.
    let lines = source.lines().take_while(|&line| line != "%");
    let (comments, lines): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('c'));
    let header = lines.first().copied().unwrap_or(source.text());
    let (variables, declared) = counts(source, header)?;
    let (mut constraints, mut clause) = (Vec::new(), Vec::new());
    let mut close = |clause: &mut Vec<(&str, i64)>, end: &str| {
        let is = |&(_, literal): &(_, i64)| {
            Formula::is(literal.unsigned_abs() as usize - 1, [Level::from(literal > 0)])
        };
        constraints.push(Constraint {
            formula: Formula::Any(clause.iter().map(is).collect()),
            line: source.line_at(source.offset_of(clause.first().map_or(end, |first| first.0))),
            text: clause.drain(..).map(|(word, _)| word).chain(["0"]).join(" "),
        });
    };
    for word in lines.iter().skip(1).flat_map(|line| words(line)) {
        match word.parse::<i64>() {
            Ok(0) => close(&mut clause, word),
            Ok(literal) if literal.unsigned_abs() <= variables as u64 => clause.push((word, literal)),
            _ => {
                return Err(
                    source.error_at(word, format!("expected a number from -{variables} to {variables}"))
                );
            }
        }
    }
    if let Some(&(last, _)) = clause.last() {
        return Err(source.error_at(last, "the last clause does not end with 0. Is the file cut short?"));
    }
    if constraints.len() != declared {
        let message = format!("{declared} clauses are declared, but the file has {}", constraints.len());
        return Err(source.error_at(header, message));
    }
    let factor = |name| Factor::new(name, Kind::Boolean, vec![Entry::new("false"), Entry::new("true")]);
    let factors = names(&comments, variables).into_iter().map(factor).collect();
    Ok(ModelFile { factors, constraints, ..ModelFile::default() })
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_blank).filter(|word| !word.is_empty())
}

fn counts(source: &Source, header: &str) -> Result<(usize, usize), FormatError> {
    let Some(("p", "cnf", variables, clauses)) = words(header).collect_tuple() else {
        return Err(source.error_at(header, "expected \"p cnf VARIABLES CLAUSES\""));
    };
    let count = variables.parse().ok().filter(|count| (1..=MAX_FACTORS).contains(count));
    Ok((
        count.ok_or_else(|| {
            source.error_at(variables, format!("expected from 1 to {MAX_FACTORS} variables"))
        })?,
        clauses.parse().map_err(|_| source.error_at(clauses, "expected the number of clauses"))?,
    ))
}

/// A distinct name for each variable.
fn names(comments: &[&str], variables: usize) -> Vec<String> {
    let mut given = vec![None; variables];
    for (variable, name) in comments.iter().filter_map(|comment| naming(comment)) {
        if let Some(slot) = given.get_mut(variable) {
            // The last wins, since a heading such as "c 3 features" comes before the names.
            *slot = Some(name);
        }
    }
    let mut taken = FxHashSet::default();
    let distinct = |(name, number): (Option<String>, usize)| {
        let mut name = name.unwrap_or_else(|| format!("x{number}"));
        while !taken.insert(name.clone()) {
            name = format!("{name} #{number}");
        }
        name
    };
    given.into_iter().zip(1..).map(distinct).collect()
}

/// The variable, counted from 0, and its name, without the type and default that Kconfig exports add.
fn naming(comment: &str) -> Option<(usize, String)> {
    const TYPES: [&str; 5] = ["bool", "nonbool", "choice_bool", "hidden_bool", "tristate"];
    let mut words = words(trim(&comment[1..]));
    // A $ marks a variable that the export made up.
    let variable = words.next()?.trim_end_matches('$').parse::<usize>().ok()?.checked_sub(1)?;
    let first = words.next()?;
    Some((variable, std::iter::once(first).chain(words.take_while(|word| !TYPES.contains(word))).join(" ")))
}
