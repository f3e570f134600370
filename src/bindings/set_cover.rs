//! Shortest covers and diagnostic tests.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::Indices;
use super::job::{Keywords, run};
use crate::diagnostic::{self, Table};
use crate::memory;
use crate::set_cover::{self, Lists, Matrix, Method, Request, Solution};

type Answer<'py> = (Indices<'py>, f64, bool);

fn write(py: Python<'_>, solution: Solution) -> Answer<'_> {
    (
        PyArray1::from_iter(py, solution.columns.into_iter().map(i64::from)),
        solution.lower_bound,
        solution.is_minimal,
    )
}

#[pyclass(name = "Matrix", module = "tway._core", frozen)]
pub struct PyMatrix(Matrix);

#[pymethods]
impl PyMatrix {
    #[new]
    fn new(
        py: Python<'_>,
        starts: PyReadonlyArray1<'_, i64>,
        columns: PyReadonlyArray1<'_, u32>,
        costs: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<Self> {
        let (mut rows, columns, costs) = (Lists::default(), columns.as_slice()?, costs.as_array().to_vec());
        memory::check(
            "The matrix",
            (12 * columns.len() + 16 * (starts.as_slice()?.len() + costs.len())) as f64,
        )?;
        for ends in starts.as_slice()?.windows(2) {
            let row = columns.get(ends[0] as usize..ends[1] as usize);
            rows.push(
                row.ok_or_else(|| PyValueError::new_err("The sparse matrix has broken row pointers."))?
                    .iter()
                    .copied(),
            );
        }
        Ok(Self(py.detach(|| Matrix::new(rows, costs))?))
    }

    fn shortest_cover<'py>(
        &self,
        py: Python<'py>,
        keep: Vec<u32>,
        method: &str,
        spare_rows: usize,
        search: Keywords,
    ) -> PyResult<Answer<'py>> {
        let method = match method {
            "auto" => Method::Auto,
            "minimax" => Method::Minimax,
            _ => {
                return Err(PyValueError::new_err(format!(
                    "method must be \"auto\" or \"minimax\", not {method:?}"
                )));
            }
        };
        let request = Request { keep, method, spare_rows };
        Ok(write(
            py,
            search
                .run(py, |search, monitor| set_cover::shortest_cover(&self.0, &request, search, monitor))?,
        ))
    }

    fn sole_columns<'py>(&self, py: Python<'py>, chosen: Vec<u32>) -> PyResult<Indices<'py>> {
        let sole = set_cover::sole_columns(&self.0, &chosen)?;
        Ok(PyArray1::from_iter(py, sole.into_iter().map(|column| column.map_or(-1, i64::from))))
    }

    fn stand_ins(&self, py: Python<'_>, chosen: Vec<u32>, dropped: Vec<u32>) -> PyResult<Vec<Vec<u32>>> {
        run(py, None, None, |monitor| set_cover::stand_ins(&self.0, &chosen, &dropped, monitor))
    }
}

#[pyclass(name = "Symptoms", module = "tway._core", frozen)]
pub struct PySymptoms(Table);

#[pymethods]
impl PySymptoms {
    #[new]
    fn new(values: PyReadonlyArray2<'_, u32>, classes: PyReadonlyArray1<'_, u32>) -> PyResult<Self> {
        let values = values.as_array();
        let ordered = values.as_standard_layout();
        Ok(Self(Table::new(
            ordered.as_slice().expect("the layout is standard"),
            values.ncols(),
            classes.as_slice()?,
        )?))
    }

    #[getter]
    fn inseparable(&self) -> Vec<Vec<usize>> {
        self.0.inseparable().to_vec()
    }

    fn diagnostic_test<'py>(
        &self,
        py: Python<'py>,
        costs: Vec<f64>,
        search: Keywords,
    ) -> PyResult<Answer<'py>> {
        Ok(write(
            py,
            search
                .run(py, |search, monitor| diagnostic::diagnostic_test(&self.0, &costs, search, monitor))?,
        ))
    }
}
