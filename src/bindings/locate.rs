//! Suspects and causes.

use itertools::Itertools;
use numpy::{PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;

use super::arrays::{Array, Indices, read_rows, write_indices, write_rows};
use super::job::run;
use super::model::PyModel;
use crate::locate::{self, Inquiry, Levels};

type Ranking<'py> =
    (Bound<'py, PyArray3<i64>>, Bound<'py, PyArray1<f64>>, Indices<'py>, Vec<bool>, Vec<usize>);

#[pyfunction]
fn suspects<'py>(
    py: Python<'py>,
    model: &PyModel,
    rows: PyReadonlyArray2<'py, i64>,
    failed: Vec<bool>,
    max_strength: usize,
) -> PyResult<Ranking<'py>> {
    let (model, rows) = (&model.0, read_rows(rows, model.0.factor_count())?);
    let found =
        run(py, Some(1), None, |monitor| locate::suspects(model, &rows, &failed, max_strength, monitor))?;
    let (suspects, size) = (found.suspects.iter(), max_strength.min(model.factor_count()));
    let cells = suspects.clone().flat_map(|suspect| {
        suspect
            .levels(model)
            .flat_map(|(factor, level)| [factor as i64, level.into()])
            .pad_using(2 * size, |_| -1)
    });
    let mut is_explained = vec![false; rows.len()];
    found.failures.iter().flatten().for_each(|&row| is_explained[row as usize] = true);
    Ok((
        PyArray1::from_iter(py, cells).reshape([found.suspects.len(), size, 2])?,
        PyArray1::from_iter(py, suspects.clone().map(|suspect| suspect.probability)),
        write_indices(py, &suspects.map(|suspect| found.failures[suspect.failure].len()).collect_vec()),
        is_explained,
        found.invalid_rows,
    ))
}

type Finding<'py> = (Array<'py, i64>, Vec<(Levels, bool, Vec<Levels>)>, bool, [Vec<usize>; 3]);

#[pyfunction]
fn causes<'py>(
    py: Python<'py>,
    model: &PyModel,
    rows: PyReadonlyArray2<'py, i64>,
    failed: Vec<Option<bool>>,
    inquiry: (usize, Vec<usize>, usize, bool),
) -> PyResult<Finding<'py>> {
    let (model, rows) = (&model.0, read_rows(rows, model.0.factor_count())?);
    let inquiry = Inquiry { strength: inquiry.0, hard: &inquiry.1, rows: inquiry.2, is_live: inquiry.3 };
    let found = run(py, Some(1), None, |monitor| locate::causes(model, &rows, &failed, inquiry, monitor))?;
    Ok((
        write_rows(py, &found.next)?,
        found.causes.into_iter().map(|cause| (cause.levels, cause.is_confirmed, cause.rivals)).collect(),
        found.is_settled,
        [found.flaky_rows, found.unexplained_rows, found.invalid_rows],
    ))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(causes, module)?)?;
    module.add_function(wrap_pyfunction!(suspects, module)?)
}
