//! CASA's pair of files: level counts in `NAME.model`, clauses in `NAME.constraints`.

use itertools::Itertools;

use super::source::is_blank;
use super::{Constraint, Entry, Factor, FormatError, Kind, MAX_LEVELS_IN_FILE, ModelFile, Source};
use crate::model::{Formula, Level, MAX_FACTORS, MAX_LEVELS};

/// The format has no names, so factors are `p0`, `p1`, ... and each one's levels count from 0.
pub fn read(model: &Source, constraints: Option<&Source>) -> Result<ModelFile, FormatError> {
    let (strength, counts) = level_counts(model)?;
    let constraints = constraints.map_or(Ok(Vec::new()), |source| clauses(source, &counts))?;
    let factor = |(index, &count): (usize, &usize)| {
        let levels = (0..count).map(|level| Entry::new(level.to_string())).collect();
        Factor::new(format!("p{index}"), Kind::Integer, levels)
    };
    let factors = counts.iter().enumerate().map(factor).collect();
    Ok(ModelFile { factors, constraints, strength: Some(strength), ..ModelFile::default() })
}

fn level_counts(source: &Source) -> Result<(usize, Vec<usize>), FormatError> {
    let mut input = Numbers::new(source);
    let strength = input.number("the strength", 1, MAX_FACTORS)?;
    let factors = input.number("the number of factors", 1, MAX_FACTORS)?;
    let counts: Vec<_> =
        (0..factors).map(|_| input.number("a number of levels", 1, MAX_LEVELS)).try_collect()?;
    if counts.iter().sum::<usize>() > MAX_LEVELS_IN_FILE {
        return Err(input.error(format!("the file has over {MAX_LEVELS_IN_FILE} levels in all")));
    }
    input.end(&format!("{factors} factors"))?;
    Ok((strength.min(factors), counts))
}

fn clauses(source: &Source, counts: &[usize]) -> Result<Vec<Constraint>, FormatError> {
    // Values are numbered straight through all factors.
    let levels_of = |(factor, &count): (usize, &usize)| (0..count).map(move |level| (factor, level as Level));
    let values: Vec<_> = counts.iter().enumerate().flat_map(levels_of).collect();
    let mut input = Numbers::new(source);
    let count = input.number("the number of clauses", 0, u32::MAX as usize)?;
    let clauses = (0..count).map(|_| clause(&mut input, &values)).try_collect()?;
    input.end(&format!("{count} clauses"))?;
    Ok(clauses)
}

fn clause(input: &mut Numbers, values: &[(usize, Level)]) -> Result<Constraint, FormatError> {
    let length = input.number("the length of a clause", 1, u32::MAX as usize)?;
    let start = input.rest;
    let literals = (0..length).map(|_| literal(input, values)).try_collect()?;
    Ok(Constraint {
        formula: Formula::Any(literals),
        text: start[..start.len() - input.rest.len()].split_whitespace().join(" "),
        line: input.source.line_at(input.source.offset_of(start)),
    })
}

fn literal(input: &mut Numbers, values: &[(usize, Level)]) -> Result<Formula, FormatError> {
    let chosen = input.sign()?;
    let (factor, level) = values[input.number("a value", 0, values.len() - 1)?];
    let formula = Formula::is(factor, [level]);
    Ok(if chosen { formula } else { !formula })
}

/// Signs and whole numbers between blanks. `rest` never starts with a blank.
struct Numbers<'a> {
    source: &'a Source,
    rest: &'a str,
}

impl<'a> Numbers<'a> {
    fn new(source: &'a Source) -> Self {
        Self { source, rest: source.text().trim_start_matches(is_blank) }
    }

    fn number(&mut self, what: &str, least: usize, most: usize) -> Result<usize, FormatError> {
        let length = self.rest.find(is_blank).unwrap_or(self.rest.len());
        let number = self.rest[..length].parse().ok().filter(|number| (least..=most).contains(number));
        let number = number.ok_or_else(|| self.error(format!("expected {what}, from {least} to {most}")))?;
        self.skip(length);
        Ok(number)
    }

    fn sign(&mut self) -> Result<bool, FormatError> {
        if !self.rest.starts_with(['+', '-']) {
            return Err(self.error("expected + or -".into()));
        }
        let positive = self.rest.starts_with('+');
        self.skip(1);
        Ok(positive)
    }

    fn end(&self, declared: &str) -> Result<(), FormatError> {
        if self.rest.is_empty() {
            return Ok(());
        }
        Err(self.error(format!("the file goes on after the {declared} that it declares")))
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start_matches(is_blank);
    }

    fn error(&self, message: String) -> FormatError {
        self.source.error_at(self.rest, message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_texts(model: &str, constraints: &str) -> Result<ModelFile, FormatError> {
        read(&Source::new("a.model", model), Some(&Source::new("a.constraints", constraints)))
    }

    #[test]
    fn numbers_values_through_all_factors() {
        let file = read_texts("2\n2\n3 2\n", "1\n2\n- 2 + 3\n").unwrap();
        let clause = &file.constraints[0];
        assert_eq!(clause.formula, Formula::Any(vec![!Formula::is(0, [2]), Formula::is(1, [0])]));
        assert_eq!((clause.text.as_str(), clause.line), ("- 2 + 3", 3));
    }

    #[test]
    fn refuses_counts_that_do_not_match() {
        for (model, constraints, message) in [
            ("2 3 2 2", "0", "a.model, line 1: expected a number of levels"),
            ("2 2 2 2 2", "0", "after the 2 factors"),
            ("2 2 2 2", "1\n1\n- 4", "a.constraints, line 3: expected a value, from 0 to 3"),
            ("2 2 2 2", "4000000000 1 - 0", "expected the length of a clause"),
            ("2 2 2 2", "1 1 - 0 1 - 2", "after the 1 clauses"),
        ] {
            let error = read_texts(model, constraints).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
