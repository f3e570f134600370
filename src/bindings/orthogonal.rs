//! Orthogonal arrays, and the balance of rows.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use super::arrays::{Array, read_rows, write_rows};
use super::job::run;
use crate::orthogonal;

type Built<'py> = (Array<'py, i64>, String, String, bool, usize);

fn write(py: Python<'_>, array: orthogonal::Array) -> PyResult<Built<'_>> {
    Ok((
        write_rows(py, &array.rows)?,
        array.notation,
        array.construction,
        array.is_balanced,
        array.lower_bound,
    ))
}

#[pyfunction]
fn orthogonal_array(
    py: Python<'_>,
    levels: Vec<usize>,
    strength: usize,
    collapse: bool,
    merge: bool,
) -> PyResult<Built<'_>> {
    let array = match collapse {
        true => run(py, None, None, |monitor| orthogonal::collapsed(&levels, strength, merge, monitor)),
        false => run(py, Some(1), None, |monitor| orthogonal::orthogonal_array(&levels, strength, monitor)),
    };
    write(py, array?)
}

#[pyfunction]
fn array_with_rows(
    py: Python<'_>,
    rows: usize,
    levels: Vec<usize>,
    strength: usize,
) -> PyResult<Array<'_, i64>> {
    let array = run(py, Some(1), None, |monitor| orthogonal::with_rows(rows, &levels, strength, monitor))?;
    write_rows(py, &array.rows)
}

#[pyfunction]
fn list_arrays(py: Python<'_>, max_rows: usize, strength: usize) -> PyResult<Vec<(usize, String)>> {
    let arrays = run(py, Some(1), None, |monitor| orthogonal::listing(max_rows, strength, monitor))?;
    Ok(arrays.into_iter().map(|(rows, levels)| (rows, levels.to_string())).collect())
}

#[pyfunction]
fn balance(
    rows: PyReadonlyArray2<'_, i64>,
    levels: Vec<usize>,
) -> PyResult<(usize, Vec<usize>, (usize, usize))> {
    crate::model::check_levels(&levels)?;
    let (py, rows) = (rows.py(), read_rows(rows, levels.len())?);
    let report = run(py, Some(1), None, |monitor| orthogonal::balance(&rows, &levels, monitor))?;
    Ok((report.strength, report.uneven, report.counts))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(orthogonal_array, module)?)?;
    module.add_function(wrap_pyfunction!(array_with_rows, module)?)?;
    module.add_function(wrap_pyfunction!(list_arrays, module)?)?;
    module.add_function(wrap_pyfunction!(balance, module)?)
}
