//! The model, and the designs that are made from it.

use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{Array, Indices, read_rows, write_indices, write_mask, write_rows};
use super::job::{Keywords, run};
use crate::budget::Monitor;
use crate::coverage::Group;
use crate::covering::{self, Request};
use crate::model::{Cell, Formula, Level, Model, Roles};
use crate::negative;
use crate::split_plot::{self, Method};

#[pyclass(name = "Model", module = "tway._core", frozen)]
pub struct PyModel(pub Model);

type Design<'py> = (Array<'py, i64>, Array<'py, bool>, usize, u64, u64);

fn write_design(py: Python<'_>, design: covering::Design) -> PyResult<Design<'_>> {
    let (rows, free) = (write_rows(py, &design.rows)?, write_mask(py, design.free, design.rows.width())?);
    Ok((rows, free, design.lower_bound, design.covered, design.total))
}

pub(super) fn read_groups(groups: Vec<(Vec<usize>, usize)>) -> Vec<Group> {
    groups.into_iter().map(|(factors, strength)| Group { factors, strength }).collect()
}

#[pymethods]
impl PyModel {
    #[new]
    #[pyo3(signature = (levels, constraints, negative = Vec::new(), absent = Vec::new()))]
    fn new(
        py: Python<'_>,
        levels: Vec<usize>,
        constraints: Vec<Formula>,
        negative: Vec<(usize, Level)>,
        absent: Vec<(usize, Level)>,
    ) -> PyResult<Self> {
        let roles = &Roles { negative, absent };
        if constraints.is_empty() && roles.negative.is_empty() {
            return Ok(Self(Model::with_roles(levels, constraints, roles, &Monitor::default())?));
        }
        run(py, Some(1), None, |monitor| Model::with_roles(levels, constraints, roles, monitor)).map(Self)
    }

    #[getter]
    fn impossible(&self) -> Vec<(usize, Level)> {
        let cells = self.0.cells();
        let all = (0..self.0.factor_count()).flat_map(|factor| cells.of(factor));
        all.filter(|&cell: &Cell| !self.0.is_possible(cell)).map(|cell| cells.split(cell)).collect()
    }

    fn covering_array<'py>(
        &self,
        py: Python<'py>,
        strength: usize,
        groups: Vec<(Vec<usize>, usize)>,
        include: PyReadonlyArray2<'py, i64>,
        max_rows: Option<usize>,
        search: Keywords,
    ) -> PyResult<Design<'py>> {
        let include = read_rows(include, self.0.factor_count())?;
        let request = Request { strength, groups: read_groups(groups), include, max_rows };
        let design =
            search.run(py, |search, monitor| negative::covering_array(&self.0, &request, search, monitor))?;
        write_design(py, design)
    }

    #[expect(clippy::too_many_arguments, reason = "they are the public keywords")]
    fn split_plot<'py>(
        &self,
        py: Python<'py>,
        strength: usize,
        groups: Vec<(Vec<usize>, usize)>,
        include: PyReadonlyArray2<'py, i64>,
        hard: Vec<usize>,
        method: &str,
        reset_cost: Option<f64>,
        rows_per_plot: Option<usize>,
        search: Keywords,
    ) -> PyResult<(Design<'py>, Indices<'py>, usize)> {
        let method = match method {
            "direct" => Method::Direct,
            "pseudo_factor" => Method::PseudoFactor,
            _ => {
                return Err(PyValueError::new_err(format!(
                    "method must be \"direct\" or \"pseudo_factor\", not {method:?}"
                )));
            }
        };
        let (groups, include) = (read_groups(groups), read_rows(include, self.0.factor_count())?);
        let request =
            split_plot::Request { strength, groups, include, hard, method, reset_cost, rows_per_plot };
        let result =
            search.run(py, |search, monitor| negative::split_plot(&self.0, &request, search, monitor))?;
        Ok((write_design(py, result.design)?, write_indices(py, &result.whole_plot), result.plot_bound))
    }

    fn ordered<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray2<'py, i64>,
        free: PyReadonlyArray2<'py, bool>,
        costs: Vec<f64>,
        seed: u64,
    ) -> PyResult<(Array<'py, i64>, Indices<'py>)> {
        let (rows, free) =
            (read_rows(rows, self.0.factor_count())?, Vec::from_iter(free.as_array().iter().copied()));
        let (rows, order) = run(py, Some(1), None, |monitor| {
            split_plot::order_by_changes(&self.0, &rows, &free, &costs, seed, monitor)
        })?;
        Ok((write_rows(py, &rows)?, write_indices(py, &order)))
    }

    fn lower_bound(&self, py: Python<'_>, strength: usize) -> PyResult<usize> {
        run(py, Some(1), None, |monitor| negative::lower_bound(&self.0, strength, monitor))
    }
}
