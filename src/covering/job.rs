use super::draft::Sketch;
use crate::budget::Monitor;
use crate::coverage::Requirement;
use crate::error::Result;
use crate::model::{Level, Model, Rows};

/// What every stage of one call works on.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub model: &'a Model,
    pub requirement: &'a Requirement,
    /// The first rows of every design. Their stated cells never change.
    pub included: &'a Rows,
    pub monitor: &'a Monitor,
}

impl<'a> Job<'a> {
    /// The included rows, each backed by a valid row, or the constraints that forbid one.
    pub fn base(&self) -> Result<Sketch> {
        Ok(Sketch { stated: self.included.clone(), full: self.model.complete(self.included, self.monitor)? })
    }

    /// The cells of a row that may not change, as the oracle takes them.
    pub fn pinned(&self, row: usize) -> &'a [Level] {
        if row < self.included.len() { &self.included[row] } else { &[] }
    }
}
