//! Rows to and from NumPy, where a blank is -1.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::memory;
use crate::model::{BLANK, Level, Rows};

pub type Array<'py, T> = Bound<'py, PyArray2<T>>;
pub type Indices<'py> = Bound<'py, PyArray1<i64>>;

pub fn read_rows(array: PyReadonlyArray2<'_, i64>, width: usize) -> PyResult<Rows> {
    let array = array.as_array();
    if array.ncols() != width {
        let columns = array.ncols();
        return Err(PyValueError::new_err(format!(
            "The rows have {columns} columns, but there are {width} factors."
        )));
    }
    if let Some(level) = array.iter().find(|&level| !(-1..i64::from(BLANK)).contains(level)) {
        return Err(PyValueError::new_err(format!("{level} is not a level index.")));
    }
    memory::check("The table", 4.0 * array.len() as f64)?;
    Ok(Rows::from_flat(width, array.iter().map(|&level| level as Level).collect()))
}

pub fn write_rows<'py>(py: Python<'py>, rows: &Rows) -> PyResult<Array<'py, i64>> {
    memory::check("The result", 8.0 * rows.flat().len() as f64)?;
    let levels = rows.flat().iter().map(|&level| if level == BLANK { -1 } else { i64::from(level) });
    PyArray1::from_iter(py, levels).reshape([rows.len(), rows.width()])
}

pub fn write_indices<'py>(py: Python<'py>, indices: &[usize]) -> Indices<'py> {
    PyArray1::from_iter(py, indices.iter().map(|&index| index as i64))
}

pub fn write_mask(py: Python<'_>, mask: Vec<bool>, width: usize) -> PyResult<Array<'_, bool>> {
    let shape = [mask.len() / width, width];
    PyArray1::from_vec(py, mask).reshape(shape)
}
