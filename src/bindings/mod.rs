//! The Python extension: it converts, releases the GIL and maps errors, and does nothing else.

mod arrays;
mod coverage;
mod format;
mod formula;
mod job;
mod locate;
mod model;
mod orthogonal;
mod set_cover;
mod table;

use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::Error;
use crate::model::{MAX_FACTORS, MAX_LEVELS};

pyo3::create_exception!(tway._core, Conflict, PyValueError);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(message) => PyValueError::new_err(message),
            Error::Conflict { constraints, row } => Conflict::new_err((constraints, row)),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
            Error::Internal(_) => PyRuntimeError::new_err(error.to_string()),
        }
    }
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<set_cover::PyMatrix>()?;
    module.add_class::<set_cover::PySymptoms>()?;
    module.add("MAX_FACTORS", MAX_FACTORS)?;
    module.add("MAX_LEVELS", MAX_LEVELS)?;
    module.add("MAX_LISTED_CELLS", crate::coverage::MAX_LISTED_CELLS)?;
    module.add("Conflict", module.py().get_type::<Conflict>())?;
    module.add_class::<model::PyModel>()?;
    module.add_class::<table::PyTable>()?;
    coverage::register(module)?;
    locate::register(module)?;
    orthogonal::register(module)?;
    format::register(module)
}
