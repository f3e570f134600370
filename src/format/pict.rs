//! PICT model files: a line for each parameter, then constraints.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::constraint::{self, Dialect, Scope, Value};
use super::near::fold;
use super::source::is_blank;
use super::{Factor, FormatError, MAX_LEVELS_IN_FILE, ModelFile, Source};
use crate::model::{MAX_FACTORS, MAX_LEVELS};

pub fn read(source: &Source) -> Result<ModelFile, FormatError> {
    let mut parameters = Parameters { source, factors: Vec::new(), by_name: FxHashMap::default(), values: 0 };
    let mut constraints_start = source.text().len();
    for line in source.text().lines().map(trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if starts_constraints(line) {
            constraints_start = source.offset_of(line);
            break;
        }
        parameters.add(line)?;
    }
    let factors = parameters.factors;
    if factors.is_empty() {
        let message = "expected a factor, such as \"Size: small, large\"";
        return Err(source.error_at(&source.text()[constraints_start..], message));
    }
    let scope = factors.iter().map(|factor| (factor.name.clone(), Value::typed_as_in_pict(&factor.levels)));
    let constraints = constraint::read(source, constraints_start, &mut Scope::new(scope, Dialect::File))?;
    Ok(ModelFile { factors, constraints })
}

fn trim(text: &str) -> &str {
    text.trim_matches(is_blank)
}

/// A constraint with a slip in it must count too, or it would silently become a factor.
fn starts_constraints(line: &str) -> bool {
    let line = line.to_uppercase();
    let mut rest = line.as_str();
    while let Some(after) = ["IF", "NOT", "("].iter().find_map(|opening| rest.strip_prefix(opening)) {
        rest = after.trim_start();
    }
    let calls =
        |name| rest.strip_prefix(name).is_some_and(|after| after.is_empty() || trim(after).starts_with('('));
    let opens_well = rest.is_empty() || rest.starts_with('[') || calls("ISNEGATIVE") || calls("ISPOSITIVE");
    let before_colon = line.split(':').next().unwrap_or_default();
    let is_rule = line.starts_with("IF ") && before_colon.contains(['=', '[', '"']);
    opens_well || is_rule || (line.ends_with(';') && (!line.contains(':') || before_colon.contains('"')))
}

struct Parameters<'a> {
    source: &'a Source,
    factors: Vec<Factor>,
    /// Keys are folded.
    by_name: FxHashMap<String, usize>,
    /// How many have been read, repeats included.
    values: usize,
}

impl Parameters<'_> {
    fn add(&mut self, line: &str) -> Result<(), FormatError> {
        if line.starts_with('{') && line.contains('}') {
            return Err(self.source.error_at(line, "sub-models ({ ... }) are not supported"));
        }
        let Some((name, values)) = line.split_once(':').or_else(|| line.split_once(',')) else {
            let message = "expected a factor and its levels on one line, such as \"Size: small, large\"";
            return Err(self.source.error_at(line, message));
        };
        let name = trim(name);
        self.check_name(name).map_err(|message| self.source.error_at(name, message))?;
        if trim(values).is_empty() {
            return Err(self.source.error_at(values, format!("factor {name:?} has no levels")));
        }
        let levels = self.levels(values)?;
        if levels.len() > MAX_LEVELS {
            return Err(self.source.error_at(name, format!("factor {name:?} has over {MAX_LEVELS} levels")));
        }
        self.by_name.insert(fold(name), self.factors.len());
        self.factors.push(Factor { name: name.to_owned(), levels });
        Ok(())
    }

    fn check_name(&self, name: &str) -> Result<(), String> {
        if name.starts_with('$') {
            Err("result parameters ($name) are not supported".into())
        } else if name.split_once('@').is_some_and(|(_, order)| constraint::number(trim(order)).is_some()) {
            Err("per-parameter orders (name @ N) are not supported".into())
        } else if self.by_name.contains_key(&fold(name)) {
            Err(format!("factor {name:?} is defined twice (letter case does not count)"))
        } else if self.factors.len() == MAX_FACTORS {
            Err(format!("the file has over {MAX_FACTORS} factors"))
        } else {
            Ok(())
        }
    }

    fn levels(&mut self, values: &str) -> Result<Vec<String>, FormatError> {
        let mut levels: Vec<&str> = Vec::new();
        let mut spellings = FxHashMap::default();
        for value in values.split(',').map(trim) {
            let reused = value.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
            if let Some(&factor) = reused.and_then(|name| self.by_name.get(&fold(name))) {
                levels.extend(self.factors[factor].levels.iter().map(String::as_str));
            } else if value.starts_with('~') {
                return Err(self.source.error_at(value, "negative values (~value) are not supported"));
            } else {
                let level = first_alias(without_weight(value));
                if let Some(other) = spellings.insert(level, value).filter(|&other| other != value) {
                    let message = format!(
                        "{other:?} and {value:?} are both the level {level:?}, since a number in brackets is \
                         a weight and a bar starts an alias. Rename one of them."
                    );
                    return Err(self.source.error_at(value, message));
                }
                levels.push(level);
            }
            if self.values + levels.len() > MAX_LEVELS_IN_FILE {
                let message = format!("the file has over {MAX_LEVELS_IN_FILE} levels in all");
                return Err(self.source.error_at(value, message));
            }
        }
        self.values += levels.len();
        Ok(levels.into_iter().unique().map(str::to_owned).collect())
    }
}

fn without_weight(value: &str) -> &str {
    match value.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some((name, weight)) if constraint::number(trim(weight)).is_some_and(|weight| weight >= 1.0) => name,
        _ => value,
    }
}

fn first_alias(value: &str) -> &str {
    trim(value.split_once('|').map_or(value, |(first, _)| first))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read_text(text: &str) -> Result<ModelFile, FormatError> {
        read(&Source::new("m.pict", text))
    }

    #[test]
    fn reads_every_form_of_value() {
        let file = read_text("# note\rA: 007, x | y (3), g(0), 007\r\nIface, <a>, <b>, c[0],\n").unwrap();
        assert_eq!(file.factors[0].levels, ["007", "x", "g(0)"]);
        assert_eq!(file.factors[1].name, "Iface");
        assert_eq!(file.factors[1].levels, ["007", "x", "g(0)", "<b>", "c[0]", ""]);
    }

    #[test]
    fn a_first_constraint_never_becomes_a_factor() {
        assert_eq!(read_text("A: 1, 2, 3\nNOT [A] IN {1, 2};").unwrap().constraints.len(), 1);
        for slip in ["IF A = 1 THEN [A] IN {1, 2};", "A IN {1, 2};", "A = \"x:y\";"] {
            assert!(read_text(&format!("A: 1, 2\n{slip}")).is_err(), "{slip}");
        }
    }

    #[test]
    fn points_at_the_fault() {
        let error = read_text("Size: 1, 2\n\nIF [Size] = 1\n# why\nTHEN [Sise] = 2;").unwrap_err();
        let expected = "m.pict, line 5: unknown factor \"Sise\". Did you mean \"Size\"?\n    THEN [Sise] = 2;\n         ^";
        assert_eq!(error.to_string(), expected);
    }

    proptest! {
        #[test]
        fn any_text_gives_a_model_or_an_error(
            tail in r#"(IF|THEN|ELSE|NOT|AND|OR|IN|LIKE|\[A\]|\[É\]|"ß"|[-\[\]{}()<>=;:,"\\#|~é1 \n]){0,20}"#
        ) {
            match read_text(&format!("A: 1, 2\né: ß, b\n{tail}")) {
                Ok(file) => prop_assert!(file.factors.len() >= 2),
                Err(error) => prop_assert!(error.to_string().starts_with("m.pict, line ")),
            }
        }
    }
}
