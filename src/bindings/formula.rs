//! Formulas cross to Python as nested tuples, which pickle.

use std::collections::hash_map::Entry;

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use rustc_hash::FxHashMap;

use crate::model::{Formula, Level, LevelSet, Table};

fn read(object: &Bound<'_, PyAny>, depth: usize) -> PyResult<Formula> {
    if depth > Formula::MAX_DEPTH {
        return Err(PyValueError::new_err(format!(
            "A constraint is nested over {} deep.",
            Formula::MAX_DEPTH
        )));
    }
    let object = object.cast::<PyTuple>()?;
    let first = object.get_borrowed_item(1)?;
    let parts = || {
        let mut parts = Vec::with_capacity(first.len()?);
        for part in first.try_iter()? {
            parts.push(read(&part?, depth + 1)?);
        }
        PyResult::Ok(parts)
    };
    Ok(match object.get_borrowed_item(0)?.extract::<&str>()? {
        "is" => {
            let levels = object.get_borrowed_item(2)?.try_iter()?.map(|level| level?.extract::<Level>());
            Formula::Is(first.extract()?, levels.collect::<PyResult<_>>()?)
        }
        "table" => {
            let allowed = object.get_item(2)?.extract::<&[u8]>()?.iter().map(|&byte| byte != 0).collect();
            Formula::Table(Table { axes: first.extract()?, allowed })
        }
        "not" => !read(&first, depth + 1)?,
        "all" => Formula::All(parts()?),
        "any" => Formula::Any(parts()?),
        other => return Err(PyValueError::new_err(format!("{other:?} is not a kind of constraint."))),
    })
}

impl<'py> FromPyObject<'_, 'py> for Formula {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        read(&object, 0)
    }
}

/// Writes formulas that share their equal leaves: a feature model has a million, but few distinct ones.
#[derive(Default)]
pub struct Writer<'py> {
    leaves: FxHashMap<(usize, LevelSet), Bound<'py, PyTuple>>,
}

impl<'py> Writer<'py> {
    pub fn write(&mut self, py: Python<'py>, formula: Formula) -> PyResult<Bound<'py, PyTuple>> {
        let mut each = |parts: Vec<Formula>| {
            let parts = parts.into_iter().map(|part| self.write(py, part));
            PyTuple::new(py, parts.collect::<PyResult<Vec<_>>>()?)
        };
        match formula {
            Formula::All(parts) => (intern!(py, "all"), each(parts)?).into_pyobject(py),
            Formula::Any(parts) => (intern!(py, "any"), each(parts)?).into_pyobject(py),
            Formula::Not(inner) => (intern!(py, "not"), self.write(py, *inner)?).into_pyobject(py),
            Formula::Table(Table { axes, allowed }) => {
                let bytes: Vec<u8> = allowed.into_iter().map(u8::from).collect();
                (intern!(py, "table"), axes, PyBytes::new(py, &bytes)).into_pyobject(py)
            }
            Formula::Is(factor, levels) => match self.leaves.entry((factor, levels)) {
                Entry::Occupied(known) => Ok(known.get().clone()),
                Entry::Vacant(new) => {
                    let levels = PyTuple::new(py, new.key().1.iter().collect::<Vec<_>>())?;
                    Ok(new.insert((intern!(py, "is"), factor, levels).into_pyobject(py)?).clone())
                }
            },
        }
    }
}
