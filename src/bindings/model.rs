use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use super::arrays::{Array, read_rows, write_mask, write_rows};
use super::job::run;
use crate::budget::{Monitor, Search};
use crate::coverage::{self, Group, Requirement};
use crate::covering::{self, Request};
use crate::model::{Cell, Formula, Level, Model, Rows};

#[pyclass(name = "Model", module = "tway._core", frozen)]
pub struct PyModel(Model);

type Design<'py> = (Array<'py, i64>, Array<'py, bool>, usize, u64, u64);

impl PyModel {
    fn measure<T: Send>(
        &self,
        rows: PyReadonlyArray2<'_, i64>,
        strength: usize,
        measure: impl FnOnce(&Model, &Requirement, &Rows, &Monitor) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        let (py, model) = (rows.py(), &self.0);
        let rows = read_rows(rows, model.factor_count())?;
        run(py, None, None, |monitor| {
            measure(model, &Requirement::new(model, strength, &[])?, &rows, monitor)
        })
    }
}

#[pymethods]
impl PyModel {
    #[new]
    fn new(py: Python<'_>, levels: Vec<usize>, constraints: Vec<Formula>) -> PyResult<Self> {
        if constraints.is_empty() {
            return Ok(Self(Model::new(levels, constraints, &Monitor::default())?));
        }
        run(py, Some(1), None, |monitor| Model::new(levels, constraints, monitor)).map(Self)
    }

    #[getter]
    fn impossible(&self) -> Vec<(usize, Level)> {
        let cells = self.0.cells();
        let all = (0..self.0.factor_count()).flat_map(|factor| cells.of(factor));
        all.filter(|&cell: &Cell| !self.0.is_possible(cell)).map(|cell| cells.split(cell)).collect()
    }

    #[expect(clippy::too_many_arguments, reason = "they are the public keywords")]
    fn covering_array<'py>(
        &self,
        py: Python<'py>,
        strength: usize,
        groups: Vec<(Vec<usize>, usize)>,
        include: PyReadonlyArray2<'py, i64>,
        max_rows: Option<usize>,
        seed: u64,
        effort: Option<f64>,
        time_limit: Option<f64>,
        threads: Option<usize>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Design<'py>> {
        let width = self.0.factor_count();
        let groups = groups.into_iter().map(|(factors, strength)| Group { factors, strength }).collect();
        let request = Request { strength, groups, include: read_rows(include, width)?, max_rows };
        let search = Search { seed, effort, time_limit };
        let design = run(py, threads, progress, |monitor| {
            covering::covering_array(&self.0, &request, &search, monitor)
        })?;
        let (rows, free) = (write_rows(py, &design.rows)?, write_mask(py, design.free, width)?);
        Ok((rows, free, design.lower_bound, design.covered, design.total))
    }

    fn lower_bound(&self, py: Python<'_>, strength: usize) -> PyResult<usize> {
        run(py, Some(1), None, |monitor| covering::lower_bound(&self.0, strength, monitor))
    }

    fn coverage(
        &self,
        rows: PyReadonlyArray2<'_, i64>,
        strength: usize,
    ) -> PyResult<(u64, Vec<u64>, Vec<usize>)> {
        let report = self.measure(rows, strength, coverage::coverage)?;
        Ok((report.total, report.gains, report.invalid_rows))
    }

    fn missing<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray2<'py, i64>,
        strength: usize,
        limit: Option<usize>,
    ) -> PyResult<Array<'py, i64>> {
        let tuples = self.measure(rows, strength, |model, requirement, rows, monitor| {
            coverage::missing(model, requirement, rows, limit, monitor)
        })?;
        write_rows(py, &tuples)
    }

    fn free_cells<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray2<'py, i64>,
        strength: usize,
    ) -> PyResult<Array<'py, bool>> {
        write_mask(py, self.measure(rows, strength, coverage::free_cells)?, self.0.factor_count())
    }
}
