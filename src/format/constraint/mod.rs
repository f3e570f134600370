//! Constraint text. `parse` (PICT's language) and `acts` build a `syntax` tree, which a `Scope` resolves.

pub(super) mod acts;
mod arithmetic;
mod number;
mod parse;
mod resolve;
mod syntax;
mod value;

use itertools::Itertools;

pub(super) use number::Number;
pub use resolve::Scope;
pub use value::Value;

use super::source::is_blank;
use super::{Constraint, FormatError, Source};
use crate::model::Formula;

/// Where the text comes from, which decides how strictly it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// PICT's rules: numbers and strings do not mix.
    File,
    /// The levels are Python objects of any types. The closest match wins, and the last `;` may be left out.
    Python,
    /// As `Python`, but an integer that is no level is no slip, and division truncates.
    Acts,
}

/// Reads the constraints from the byte offset `start` to the end.
pub fn read(source: &Source, start: usize, scope: &mut Scope) -> Result<Vec<Constraint>, FormatError> {
    let text = blank_comments(source.text());
    let locate = |fault| {
        let mut error = source.locate(fault);
        error.in_constraint = true;
        error
    };
    let statements = parse::statements(&text, start, scope.dialect()).map_err(locate)?;
    statements
        .into_iter()
        .map(|(expression, span)| {
            Ok(Constraint {
                formula: scope.resolve(&expression).map_err(locate)?,
                line: source.line_at(span.start),
                text: text[span].lines().map(str::trim).filter(|line| !line.is_empty()).join(" "),
            })
        })
        .collect()
}

fn depth(formula: &Formula) -> usize {
    match formula {
        Formula::Not(inner) => 1 + depth(inner),
        Formula::All(parts) | Formula::Any(parts) => 1 + parts.iter().map(depth).max().unwrap_or(0),
        _ => 1,
    }
}

/// Overwrites comment lines with spaces, which keeps every offset.
fn blank_comments(text: &str) -> String {
    let is_comment = |line: &str| line.trim_start_matches(is_blank).starts_with('#');
    text.split('\n')
        .map(|line| if is_comment(line) { " ".repeat(line.len()) } else { line.into() })
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Entry;

    fn formula(text: &str) -> Result<Formula, String> {
        let factors = [("N", ["1", "2.0", "0x10"]), ("M", ["2", "3", "16"]), ("S", ["ab", "AB", "c\"]"])];
        let typed =
            factors.map(|(name, levels)| (name.into(), Value::typed_as_in_pict(&levels.map(Entry::new))));
        let constraints = read(&Source::new("c", text), 0, &mut Scope::new(typed, Dialect::File));
        Ok(constraints.map_err(|error| error.to_string())?.remove(0).formula)
    }

    #[test]
    fn means_what_pict_means() {
        type Meaning = fn(u16, u16, u16) -> bool;
        let cases: [(&str, Meaning); 12] = [
            ("[n] = 2;", |n, _, _| n == 1),
            ("[N] >= 2e0 or not [M]<>3 AND [S] = \"Ab\";", |n, m, s| n >= 1 || (m == 1 && s < 2)),
            ("IF[N]=1THEN[M]=2ELSE[M]=16;", |n, m, _| if n == 0 { m == 0 } else { m == 2 }),
            ("[N] NOT IN {1, 16};", |n, _, _| n == 1),
            ("[S] LIKE \"?b**\";", |_, _, s| s < 2),
            (r#"[S] = "c\"\]";"#, |_, _, s| s == 2),
            ("[N] = [M];", |n, m, _| (n, m) == (1, 0) || (n, m) == (2, 2)),
            ("[M] <= [N];", |n, m, _| n == 2 || (n, m) == (1, 0)),
            ("[N] + [M] * 2 <= 7;", |n, m, _| m == 0 && n < 2 || (n, m) == (0, 1)),
            ("(([N] + 1) * 2 = [M] * 2);", |n, m, _| n == m && n < 2),
            ("-[N] % 2 <> 0 OR 1 > [M]-2;", |n, m, _| n == 0 || m == 0),
            ("[N] / 10 + 0.2 = 0.3;", |n, _, _| n == 0),
        ];
        for (text, meaning) in cases {
            let formula = formula(text).unwrap();
            for (n, m, s) in itertools::iproduct!(0..3, 0..3, 0..3) {
                assert_eq!(formula.holds(&[n, m, s]), meaning(n, m, s), "{text} at {n} {m} {s}");
            }
        }
    }

    #[test]
    fn names_each_kind_of_fault() {
        for (text, message) in [
            ("[N] = 1", "expected AND, OR or ;"),
            ("[N] != 1;", "expected =, <>"),
            ("[S] = ab;", "in double quotes"),
            ("[S] = \"ab;", "closing \""),
            ("[N] = 1 ELSE [M] = 2;", "expected AND, OR or ;"),
            ("[N] = 5;", "has no level"),
            ("[S] LIKE \"z*\";", "no level of \"S\" fits"),
            ("[N] = \"1\";", "numbers"),
            ("[N] = [S];", "numbers"),
            ("[N] = [n];", "with itself"),
            ("IsNegative(\nQ\n);", "unknown factor"),
            ("[N] + [S] > 1;", "arithmetic needs numbers"),
            ("[N] = 2020-01-01;", "never equal"),
            ("[N] + > 1;", "expected a number or a factor"),
        ] {
            let error = formula(text).unwrap_err();
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn formulas_stay_shallow() {
        let nested = |n| format!("{}[N]<>1{}", "[N]=1 OR [M]=2 AND (".repeat(n), ")".repeat(n));
        let deepest = formula(&format!("IF {0} THEN {0} ELSE {0};", nested(parse::MAX_NESTING))).unwrap();
        assert!(depth(&deepest) <= Formula::MAX_DEPTH);
        assert!(formula(&nested(100_000)).unwrap_err().contains("nested"));
        assert!(formula(&"NOT ".repeat(100_000)).unwrap_err().contains("nested"));
        assert_eq!(depth(&formula(&format!("{}[N]=1;", "[M]=2 OR ".repeat(10_000))).unwrap()), 2);
    }
}
