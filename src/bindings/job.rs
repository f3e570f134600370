//! Runs a job without the GIL while the calling thread answers Ctrl-C and reports progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::budget::{Monitor, Search};
use crate::{Error, Result};

const POLL: Duration = Duration::from_millis(25);

/// What every search takes: the seed, effort, time limit, threads and progress callback.
#[derive(FromPyObject)]
pub struct Keywords(u64, Option<f64>, Option<f64>, Option<usize>, Option<Py<PyAny>>);

impl Keywords {
    pub fn run<T: Send>(
        self,
        py: Python<'_>,
        job: impl FnOnce(&Search, &Monitor) -> Result<T> + Send,
    ) -> PyResult<T> {
        let Self(seed, effort, time_limit, threads, progress) = self;
        run(py, threads, progress, |monitor| job(&Search { seed, effort, time_limit }, monitor))
    }
}

pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    progress: Option<Py<PyAny>>,
    job: impl FnOnce(&Monitor) -> Result<T> + Send,
) -> PyResult<T> {
    let monitor = &Monitor::default();
    let poll = |py: Python<'_>| {
        py.check_signals()?;
        progress.as_ref().map_or(Ok(()), |report| report.call1(py, monitor.progress()).map(drop))
    };
    py.detach(|| {
        // A pool for each call, because rayon's global pool hangs in a forked child.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
        let pool = pool.map_err(|error| PyRuntimeError::new_err(format!("Cannot start threads: {error}")))?;
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                let result = catch_unwind(AssertUnwindSafe(|| job(monitor)));
                // Nobody listens after an interruption.
                let _ =
                    sender.send(result.unwrap_or_else(|_| Err(Error::Internal("the core failed".into()))));
            });
            loop {
                match receiver.recv_timeout(POLL) {
                    Ok(result) => return Ok(result?),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(poll).inspect_err(|_| monitor.cancel())?
                    }
                    Err(RecvTimeoutError::Disconnected) => unreachable!("the job always answers"),
                }
            }
        })
    })
}
