//! PICT model files: a line for each parameter, then sub-models, then constraints.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::constraint::{self, Dialect, Number, Scope, Value};
use super::near::{fold, unknown_factor};
use super::source::trim;
use super::{Entry, Factor, FormatError, Kind, ModelFile, Source};
use crate::model::MAX_LEVELS;

/// Each warning costs a pass over its line, and nobody reads more.
const MAX_WARNINGS: usize = 100;

/// What PICT's flags say about a file.
pub struct Options {
    pub separator: char,
    pub alias: char,
    pub negative: char,
    pub case_counts: bool,
    /// Go on where PICT does, with a warning, as long as no constraint is lost.
    pub lenient: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { separator: ',', alias: '|', negative: '~', case_counts: false, lenient: false }
    }
}

pub fn read(source: &Source, options: &Options) -> Result<ModelFile, FormatError> {
    let mut reader =
        Reader { source, options, file: ModelFile::default(), by_name: FxHashMap::default(), levels: 0 };
    let mut constraints_start = source.text().len();
    let mut in_sub_models = false;
    for line in source.text().lines() {
        let text = trim(line);
        if text.is_empty() || text.starts_with('#') {
            continue;
        } else if text.starts_with('{') && text.contains('}') {
            in_sub_models = true;
            reader.sub_model(text)?;
        } else if starts_constraints(text) {
            constraints_start = source.offset_of(text);
            break;
        } else if in_sub_models {
            return Err(source.error_at(text, "expected a sub-model or a constraint; factors come first"));
        } else {
            reader.factor(line)?;
        }
    }
    let mut file = reader.file;
    if file.factors.iter().all(|factor| factor.is_result) {
        let message = "expected a factor, such as \"Size: small, large\"";
        return Err(source.error_at(&source.text()[constraints_start..], message));
    }
    let typed =
        file.factors.iter().map(|factor| (factor.name.clone(), Value::typed_as_in_pict(&factor.levels)));
    let mut scope = Scope::new(typed, Dialect::File);
    if options.case_counts {
        scope.respect_case();
    }
    if options.lenient {
        scope.allow_slips();
    }
    file.constraints = constraint::read(source, constraints_start, &mut scope)?;
    for slip in scope.into_slips().into_iter().take(MAX_WARNINGS) {
        let mut warning = source.locate(slip);
        warning.in_constraint = true;
        file.warnings.push(warning);
    }
    Ok(file)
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

fn number(text: &str) -> Option<f64> {
    Number::read(text).map(|number| number.real)
}

struct Reader<'a> {
    source: &'a Source,
    options: &'a Options,
    file: ModelFile,
    by_name: FxHashMap<String, usize>,
    /// How many have been read, repeats included.
    levels: usize,
}

impl Reader<'_> {
    fn key(&self, name: &str) -> String {
        if self.options.case_counts { name.to_owned() } else { fold(name) }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(&self.key(name)).copied()
    }

    /// An error, or a warning where PICT goes on.
    fn doubt(&mut self, part: &str, message: String) -> Result<(), FormatError> {
        if !self.options.lenient {
            return Err(self.source.error_at(part, message));
        }
        if self.file.warnings.len() < MAX_WARNINGS {
            self.file.warnings.push(self.source.error_at(part, message));
        }
        Ok(())
    }

    fn factor(&mut self, line: &str) -> Result<(), FormatError> {
        let Some((head, values)) = line.split_once(':').or_else(|| line.split_once(self.options.separator))
        else {
            let message = "expected a factor and its levels on one line, such as \"Size: small, large\"";
            return Err(self.source.error_at(trim(line), message));
        };
        let ordered = head.split_once('@').and_then(|(name, order)| Some((name, number(trim(order))?)));
        let name = trim(ordered.map_or(head, |(name, _)| name));
        if self.position(name).is_some() {
            let note = if self.options.case_counts { "" } else { " (letter case does not count)" };
            return Err(self.source.error_at(name, format!("factor {name:?} is defined twice{note}")));
        }
        if trim(values).is_empty() {
            self.doubt(values, format!("factor {name:?} has no levels"))?;
        }
        let factor = Factor {
            order: ordered.map(|(_, order)| order as usize).filter(|&order| order > 0),
            is_result: name.starts_with('$'),
            ..Factor::new(name, Kind::Text, self.entries(values)?)
        };
        factor
            .check(self.file.factors.len(), self.levels)
            .map_err(|message| self.source.error_at(name, message))?;
        self.levels += factor.levels.len();
        self.by_name.insert(self.key(name), self.file.factors.len());
        self.file.factors.push(factor);
        Ok(())
    }

    fn entries(&mut self, values: &str) -> Result<Vec<Entry>, FormatError> {
        let mut levels: Vec<Entry> = Vec::new();
        let mut first_called = FxHashMap::<String, (usize, &str)>::default();
        let mut count = 0;
        for value in values.split(self.options.separator).map(trim) {
            let reused = value.strip_prefix('<').and_then(|rest| self.position(rest.strip_suffix('>')?));
            let entries =
                reused.map_or_else(|| vec![self.entry(value)], |at| self.file.factors[at].levels.clone());
            count += entries.len();
            if count > MAX_LEVELS {
                return Err(self.source.error_at(value, format!("a factor has over {MAX_LEVELS} levels")));
            }
            for entry in entries {
                let (at, other) = *first_called.entry(entry.text.clone()).or_insert((levels.len(), value));
                match levels.get(at) {
                    Some(first) if *first == entry => continue,
                    Some(_) => {
                        let message = format!(
                            "{other:?} and {value:?} are both the level {:?}, without a weight in brackets, \
                             aliases or a negative mark. Rename one of them.",
                            entry.text
                        );
                        self.doubt(value, message)?;
                    }
                    None => {}
                }
                levels.push(entry);
            }
        }
        // Repeats are merged, but took time to read.
        self.levels += count - levels.len();
        Ok(levels)
    }

    fn entry(&self, value: &str) -> Entry {
        let weighted =
            value.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).and_then(|(names, weight)| {
                Some((names, number(trim(weight)).filter(|&weight| weight >= 1.0)? as u32))
            });
        let (names, weight) = weighted.unwrap_or((value, 1));
        let mut names = names.split(self.options.alias).map(trim);
        let first = names.next().unwrap_or_default();
        let negative = first.strip_prefix(self.options.negative).map(trim);
        Entry {
            text: negative.unwrap_or(first).to_owned(),
            aliases: names.map(str::to_owned).collect(),
            is_negative: negative.is_some(),
            weight,
        }
    }

    fn sub_model(&mut self, line: &str) -> Result<(), FormatError> {
        let (list, tail) = line[1..].split_once('}').unwrap_or_default();
        let (list, tail) = (trim(list), trim(tail));
        if list.is_empty() {
            return Err(self
                .source
                .error_at(list, "expected the factors of a sub-model, such as { A, B } @ 2"));
        }
        let order = tail.strip_prefix('@').and_then(|order| number(trim(order)));
        let order = order.filter(|&order| order >= 1.0).map(|order| order as usize);
        if order.is_none() && !tail.is_empty() {
            return Err(self.source.error_at(tail, "expected @ and an order of at least 1"));
        }
        let members = |separator| -> Result<Vec<usize>, &str> {
            list.split(separator).map(trim).map(|name| self.position(name).ok_or(name)).collect()
        };
        let members = match members(',').or_else(|_| members(self.options.separator)) {
            Ok(members) => members.into_iter().sorted().dedup().collect_vec(),
            Err(name) => {
                let names = self.file.factors.iter().map(|factor| factor.name.as_str());
                let skipped = if self.options.lenient { "the sub-model is skipped: " } else { "" };
                return self.doubt(name, format!("{skipped}{}", unknown_factor(name, names)));
            }
        };
        if order.is_some_and(|order| order > members.len()) {
            let message = format!("the order is above the sub-model's number of factors, {}", members.len());
            return Err(self.source.error_at(tail, message));
        }
        self.file.sub_models.push((members, order));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read_text(text: &str) -> Result<ModelFile, FormatError> {
        read(&Source::new("m.pict", text), &Options::default())
    }

    fn texts(factor: &Factor) -> Vec<&str> {
        factor.levels.iter().map(|level| level.text.as_str()).collect()
    }

    #[test]
    fn reads_every_form_of_value() {
        let file = read_text("# note\rA: 007, x | y (3), g(0), 007\r\nIface, <a>, <b>, c[0],\n").unwrap();
        assert_eq!(texts(&file.factors[0]), ["007", "x", "g(0)"]);
        assert_eq!(file.factors[1].name, "Iface");
        assert_eq!(texts(&file.factors[1]), ["007", "x", "g(0)", "<b>", "c[0]", ""]);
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
