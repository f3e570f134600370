//! The readers, with their results as plain data and their errors as `ValueError`.

use pyo3::create_exception;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::formula::Writer;
use crate::format::constraint::{self, Dialect, Scope, Value};
use crate::format::{
    self, Constraint, Factor, FormatError, Kind, ModelFile, Source, acts, casa, dimacs, pict,
};
use crate::model::Level;

create_exception!(tway._core, BadConstraint, PyValueError);

/// A name for messages, and the text.
type NamedText = (String, String);
/// Its text unless it is absent, whether it is a string, and whether it is negative.
type PlainValue = (Option<String>, bool, bool);

struct PlainConstraints(Vec<Constraint>);

#[derive(IntoPyObject)]
struct PlainFile {
    factors: Vec<PlainFactor>,
    constraints: PlainConstraints,
    strength: Option<usize>,
    groups: Vec<(Vec<usize>, usize)>,
    sub_models: Vec<(Vec<usize>, Option<usize>)>,
    rows: Vec<Vec<Option<Level>>>,
    warnings: Vec<(String, bool)>,
}

#[derive(IntoPyObject)]
struct PlainFactor {
    name: String,
    kind: &'static str,
    levels: Vec<(String, Vec<String>, bool, u32)>,
    order: Option<usize>,
    is_result: bool,
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(read_pict, module)?)?;
    module.add("BadConstraint", module.py().get_type::<BadConstraint>())?;
    module.add_function(wrap_pyfunction!(read_acts, module)?)?;
    module.add_function(wrap_pyfunction!(read_dimacs, module)?)?;
    module.add_function(wrap_pyfunction!(read_casa, module)?)?;
    module.add_function(wrap_pyfunction!(read_constraints, module)?)?;
    module.add_function(wrap_pyfunction!(nearest, module)?)?;
    module.add_function(wrap_pyfunction!(suggestion, module)?)
}

#[pyfunction]
#[pyo3(signature = (file, separator=',', alias='|', negative='~', case_counts=false, lenient=false))]
fn read_pict(
    py: Python<'_>,
    file: NamedText,
    separator: char,
    alias: char,
    negative: char,
    case_counts: bool,
    lenient: bool,
) -> PyResult<PlainFile> {
    let options = pict::Options { separator, alias, negative, case_counts, lenient };
    Ok(plain_file(py.detach(|| pict::read(&source(file), &options))?))
}

#[pyfunction]
fn read_acts(py: Python<'_>, file: NamedText) -> PyResult<PlainFile> {
    Ok(plain_file(py.detach(|| acts::read(&source(file)))?))
}

#[pyfunction]
fn read_dimacs(py: Python<'_>, file: NamedText) -> PyResult<PlainFile> {
    Ok(plain_file(py.detach(|| dimacs::read(&source(file)))?))
}

#[pyfunction]
fn read_casa(py: Python<'_>, model: NamedText, constraints: Option<NamedText>) -> PyResult<PlainFile> {
    Ok(plain_file(py.detach(|| casa::read(&source(model), constraints.map(source).as_ref()))?))
}

#[pyfunction]
fn read_constraints(
    py: Python<'_>,
    texts: Vec<NamedText>,
    factors: Vec<(String, Vec<PlainValue>)>,
) -> PyResult<Vec<PlainConstraints>> {
    let value = |(text, is_string, is_negative): PlainValue| {
        text.map_or_else(Value::absent, if is_string { Value::string } else { Value::bare })
            .negative_if(is_negative)
    };
    let factors = factors.into_iter().map(|(name, levels)| (name, levels.into_iter().map(value).collect()));
    let mut scope = Scope::new(factors, Dialect::Python);
    let read = |text| constraint::read(&source(text), 0, &mut scope).map(PlainConstraints);
    Ok(py.detach(|| texts.into_iter().map(read).collect::<Result<_, _>>())?)
}

#[pyfunction]
fn nearest(word: &str, candidates: Vec<String>) -> Option<String> {
    format::nearest(word, candidates.iter().map(String::as_str)).map(String::from)
}

#[pyfunction]
fn suggestion(word: &str, candidates: Vec<String>) -> String {
    format::suggestion(word, &candidates.iter().map(String::as_str).collect::<Vec<_>>())
}

fn source((name, text): NamedText) -> Source {
    Source::new(&name, &text)
}

fn plain_file(file: ModelFile) -> PlainFile {
    PlainFile {
        factors: file.factors.into_iter().map(plain_factor).collect(),
        constraints: PlainConstraints(file.constraints),
        strength: file.strength,
        groups: file.groups,
        sub_models: file.sub_models,
        rows: file.rows,
        warnings: file.warnings.iter().map(|warning| (warning.to_string(), warning.in_constraint)).collect(),
    }
}

fn plain_factor(Factor { name, kind, levels, order, is_result }: Factor) -> PlainFactor {
    let kind = match kind {
        Kind::Text => "text",
        Kind::Integer => "integer",
        Kind::Boolean => "boolean",
    };
    let levels = levels.into_iter().map(|level| (level.text, level.aliases, level.is_negative, level.weight));
    PlainFactor { name, kind, levels: levels.collect(), order, is_result }
}

impl<'py> IntoPyObject<'py> for PlainConstraints {
    type Target = PyList;
    type Output = Bound<'py, PyList>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let (list, mut writer) = (PyList::empty(py), Writer::default());
        for Constraint { formula, text, line } in self.0 {
            list.append((writer.write(py, formula)?, text, line))?;
        }
        Ok(list)
    }
}

impl From<FormatError> for PyErr {
    fn from(error: FormatError) -> Self {
        let message = error.to_string();
        if error.in_constraint { BadConstraint::new_err(message) } else { PyValueError::new_err(message) }
    }
}
