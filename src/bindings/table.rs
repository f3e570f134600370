//! A private, compact copy of existing rows, and its measures.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use numpy::ndarray::{ArrayView2, Axis};
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::prelude::*;

use super::arrays::{Array, Indices, write_indices, write_rows};
use super::job::{Keywords, run};
use super::model::{PyModel, read_groups};
use crate::budget::Monitor;
use crate::measure::{self, Scope};
use crate::memory;
use crate::model::{BLANK, Level, Rows};

/// Rows converted together: few enough to stay in the cache when they come column by column.
const TILE: usize = 512;

#[pyclass(name = "Table", module = "tway._core", frozen)]
pub struct PyTable(Rows);

#[derive(FromPyObject)]
enum Integers<'py> {
    I64(PyReadonlyArray2<'py, i64>),
    I32(PyReadonlyArray2<'py, i32>),
    I16(PyReadonlyArray2<'py, i16>),
    I8(PyReadonlyArray2<'py, i8>),
    U8(PyReadonlyArray2<'py, u8>),
}

/// The model, strength, groups and `against`.
#[derive(FromPyObject)]
struct PyScope(Py<PyModel>, usize, Vec<(Vec<usize>, usize)>, Option<Py<PyTable>>);

impl PyScope {
    fn with<T>(&self, measure: impl FnOnce(Scope) -> T) -> T {
        let groups = &read_groups(self.2.clone());
        let against = self.3.as_ref().map(|table| &table.get().0);
        measure(Scope { model: &self.0.get().0, strength: self.1, groups, against })
    }

    fn run<T: Send>(
        &self,
        py: Python<'_>,
        measure: impl FnOnce(Scope, &Monitor) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        self.with(|scope| run(py, None, None, |monitor| measure(scope, monitor)))
    }
}

#[pymethods]
impl PyTable {
    #[new]
    fn new(rows: Integers<'_>, counts: Vec<Level>) -> PyResult<Self> {
        match rows {
            Integers::I64(rows) => pack(rows, &counts),
            Integers::I32(rows) => pack(rows, &counts),
            Integers::I16(rows) => pack(rows, &counts),
            Integers::I8(rows) => pack(rows, &counts),
            Integers::U8(rows) => pack(rows, &counts),
        }
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn array<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i32>> {
        let levels = self.0.flat().iter().map(|&level| if level == BLANK { -1 } else { i32::from(level) });
        PyArray1::from_iter(py, levels).reshape([self.0.len(), self.0.width()])
    }

    fn select(&self, mask: PyReadonlyArray1<'_, bool>) -> Self {
        let mask = mask.as_array();
        let kept = self.0.iter().zip(mask).filter_map(|(row, &is_kept)| is_kept.then_some(row));
        Self(Rows::from_rows(self.0.width(), kept))
    }

    fn coverage<'py>(
        &self,
        py: Python<'py>,
        scope: PyScope,
    ) -> PyResult<(u64, Bound<'py, PyArray1<u64>>, Indices<'py>)> {
        let report = scope.run(py, |scope, monitor| measure::coverage(scope, &self.0, monitor))?;
        Ok((report.total, PyArray1::from_vec(py, report.gains), write_indices(py, &report.invalid_rows)))
    }

    fn missing<'py>(
        &self,
        py: Python<'py>,
        scope: PyScope,
        limit: Option<usize>,
    ) -> PyResult<Array<'py, i64>> {
        write_rows(py, &scope.run(py, |scope, monitor| measure::missing(scope, &self.0, limit, monitor))?)
    }

    fn sets<'py>(&self, py: Python<'py>, scope: PyScope) -> PyResult<(Array<'py, i32>, Array<'py, i64>)> {
        let sets = scope.run(py, |scope, monitor| measure::sets(scope, &self.0, monitor))?;
        let width = sets.iter().map(|set| set.factors.len()).max().unwrap_or(1);
        let factors = sets.iter().flat_map(|set| padded(set.factors.iter().map(|&at| at as i32), width));
        let counts = sets.iter().flat_map(|set| [set.covered as i64, set.total as i64]);
        Ok((
            PyArray1::from_iter(py, factors).reshape([sets.len(), width])?,
            PyArray1::from_iter(py, counts).reshape([sets.len(), 2])?,
        ))
    }

    fn frequencies<'py>(
        &self,
        py: Python<'py>,
        scope: PyScope,
        factors: Vec<usize>,
    ) -> PyResult<(Array<'py, i32>, Array<'py, i32>, Indices<'py>)> {
        let stems =
            scope.run(py, |scope, monitor| measure::frequencies(scope, &self.0, &factors, monitor))?;
        let width = stems.iter().map(|each| each.stem.len() + 1).max().unwrap_or(1);
        let (mut factors, mut levels, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for each in &stems {
            for &(end, count) in &each.ends {
                let cells =
                    each.stem.iter().copied().chain([end]).map(|cell| scope.0.get().0.cells().split(cell));
                factors.extend(padded(cells.clone().map(|cell| cell.0 as i32), width));
                levels.extend(padded(cells.map(|cell| i32::from(cell.1)), width));
                counts.push(count as i64);
            }
        }
        let table = |values| PyArray1::from_vec(py, values).reshape([counts.len(), width]);
        Ok((table(factors)?, table(levels)?, PyArray1::from_vec(py, counts)))
    }

    fn smallest_subset<'py>(
        &self,
        py: Python<'py>,
        scope: PyScope,
        search: Keywords,
    ) -> PyResult<(Indices<'py>, usize)> {
        let (rows, bound) = scope.with(|scope| {
            search.run(py, |search, monitor| measure::smallest_subset(scope, &self.0, search, monitor))
        })?;
        Ok((write_indices(py, &rows), bound))
    }
}

fn padded(values: impl Iterator<Item = i32>, width: usize) -> impl Iterator<Item = i32> {
    values.chain(std::iter::repeat(-1)).take(width)
}

fn pack<T: Element + Copy + Into<i64>>(rows: PyReadonlyArray2<'_, T>, counts: &[Level]) -> PyResult<PyTable> {
    let (py, rows, width) = (rows.py(), rows.as_array(), counts.len());
    if rows.ncols() != width || width == 0 {
        return Err(PyValueError::new_err("The rows need a column for each factor."));
    }
    memory::check("The table", 2.0 * rows.len() as f64 + 16.0 * rows.nrows() as f64)?;
    let mut levels = vec![0; rows.len()];
    let limits = &counts.repeat(TILE.min(rows.nrows()));
    let fill = |(tile, levels): (usize, &mut [Level])| {
        let given = rows.slice_axis(Axis(0), (tile * TILE..tile * TILE + levels.len() / width).into());
        dispatch!(crate::simd::level(), simd => pack_tile(simd, given, limits, levels))
    };
    let fits = match rows.nrows() <= TILE {
        true => fill((0, &mut levels)),
        false => run(py, None, None, |_| Ok(levels.par_chunks_mut(TILE * width).enumerate().all(fill)))?,
    };
    fits.then(|| PyTable(Rows::from_flat(width, levels)))
        .ok_or_else(|| PyValueError::new_err("A cell is not a level index of its factor."))
}

/// Whether all cells are -1 or under their limits. The loops have no branch, so that they become vector code.
#[simd]
fn pack_tile<S: Simd, T: Copy + Into<i64>>(
    simd: S,
    given: ArrayView2<'_, T>,
    limits: &[Level],
    levels: &mut [Level],
) -> bool {
    let mut high_bits = 0;
    let mut convert = |(level, &cell): (&mut Level, &T)| {
        high_bits |= cell.into().wrapping_add(1) >> Level::BITS;
        *level = cell.into() as Level;
    };
    if let Some(cells) = given.as_slice() {
        levels.iter_mut().zip(cells).for_each(convert);
    } else {
        for (factor, column) in given.columns().into_iter().enumerate() {
            let places = levels.chunks_exact_mut(given.ncols()).map(|row| &mut row[factor]);
            match column.as_slice() {
                Some(cells) => places.zip(cells).for_each(&mut convert),
                None => places.zip(column).for_each(&mut convert),
            }
        }
    }
    high_bits == 0
        && levels
            .iter()
            .zip(limits)
            .fold(true, |fits, (level, &limit)| fits & (level.wrapping_add(1) <= limit))
}
