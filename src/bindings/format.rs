//! The readers, with their results as plain tuples and their errors as `ValueError`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::format::constraint::{self, Dialect, Scope, Value};
use crate::format::{self, Constraint, FormatError, ModelFile, Source, casa, pict};
use crate::model::Formula;

/// A name for messages, and the text.
type NamedText = (String, String);
type PlainConstraints = Vec<(Formula, String, usize)>;
type PlainFile = (Vec<(String, Vec<String>)>, PlainConstraints);

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(read_pict, module)?)?;
    module.add_function(wrap_pyfunction!(read_casa, module)?)?;
    module.add_function(wrap_pyfunction!(read_constraints, module)?)?;
    module.add_function(wrap_pyfunction!(nearest, module)?)?;
    module.add_function(wrap_pyfunction!(suggestion, module)?)
}

#[pyfunction]
fn read_pict(py: Python<'_>, file: NamedText) -> PyResult<PlainFile> {
    Ok(plain_file(py.detach(|| pict::read(&source(file)))?))
}

#[pyfunction]
fn read_casa(py: Python<'_>, model: NamedText, constraints: Option<NamedText>) -> PyResult<PlainFile> {
    Ok(plain_file(py.detach(|| casa::read(&source(model), constraints.map(source).as_ref()))?))
}

#[pyfunction]
fn read_constraints(
    py: Python<'_>,
    texts: Vec<NamedText>,
    factors: Vec<(String, Vec<(String, bool)>)>,
) -> PyResult<Vec<PlainConstraints>> {
    let value = |(text, is_string)| if is_string { Value::string(text) } else { Value::bare(text) };
    let factors = factors.into_iter().map(|(name, levels)| (name, levels.into_iter().map(value).collect()));
    let mut scope = Scope::new(factors, Dialect::Python);
    let read = |text| constraint::read(&source(text), 0, &mut scope).map(plain_constraints);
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
    let factors = file.factors.into_iter().map(|factor| (factor.name, factor.levels)).collect();
    (factors, plain_constraints(file.constraints))
}

fn plain_constraints(constraints: Vec<Constraint>) -> PlainConstraints {
    constraints.into_iter().map(|Constraint { formula, text, line }| (formula, text, line)).collect()
}

impl From<FormatError> for PyErr {
    fn from(error: FormatError) -> Self {
        PyValueError::new_err(error.to_string())
    }
}
