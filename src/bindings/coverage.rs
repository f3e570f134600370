//! Measures of existing rows.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use super::arrays::{Array, read_rows, write_mask};
use super::job::run;
use super::model::PyModel;
use crate::budget::Monitor;
use crate::model::{Model, Rows};
use crate::negative;

fn measure<T: Send>(
    PyModel(model): &PyModel,
    rows: PyReadonlyArray2<'_, i64>,
    measure: impl FnOnce(&Model, &Rows, &Monitor) -> crate::Result<T> + Send,
) -> PyResult<T> {
    let (py, rows) = (rows.py(), read_rows(rows, model.factor_count())?);
    run(py, None, None, |monitor| measure(model, &rows, monitor))
}

#[pyfunction]
fn coverage(
    model: &PyModel,
    rows: PyReadonlyArray2<'_, i64>,
    strength: usize,
) -> PyResult<(u64, Vec<u64>, Vec<usize>)> {
    let report =
        measure(model, rows, |model, rows, monitor| negative::coverage(model, rows, strength, monitor))?;
    Ok((report.total, report.gains, report.invalid_rows))
}

#[pyfunction]
fn free_cells<'py>(
    model: &PyModel,
    rows: PyReadonlyArray2<'py, i64>,
    strength: usize,
) -> PyResult<Array<'py, bool>> {
    let py = rows.py();
    let free =
        measure(model, rows, |model, rows, monitor| negative::free_cells(model, rows, strength, monitor))?;
    write_mask(py, free, model.0.factor_count())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(coverage, module)?)?;
    module.add_function(wrap_pyfunction!(free_cells, module)?)
}
