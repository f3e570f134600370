//! Formulas cross to Python as nested tuples, which pickle.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::model::{Formula, Level, Table};

fn read(object: &Bound<'_, PyAny>, depth: usize) -> PyResult<Formula> {
    if depth > Formula::MAX_DEPTH {
        return Err(PyValueError::new_err(format!(
            "A constraint is nested over {} deep.",
            Formula::MAX_DEPTH
        )));
    }
    let first = object.get_item(1)?;
    let parts = || first.try_iter()?.map(|part| read(&part?, depth + 1)).collect::<PyResult<_>>();
    Ok(match object.get_item(0)?.extract::<&str>()? {
        "is" => Formula::is(first.extract()?, object.get_item(2)?.extract::<Vec<Level>>()?),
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

impl<'py> IntoPyObject<'py> for Formula {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            Self::Is(factor, levels) => ("is", factor, levels.iter().collect::<Vec<_>>()).into_pyobject(py),
            Self::Table(Table { axes, allowed }) => {
                let bytes: Vec<u8> = allowed.into_iter().map(u8::from).collect();
                ("table", axes, PyBytes::new(py, &bytes)).into_pyobject(py)
            }
            Self::Not(inner) => ("not", *inner).into_pyobject(py),
            Self::All(parts) => ("all", parts).into_pyobject(py),
            Self::Any(parts) => ("any", parts).into_pyobject(py),
        }
    }
}
