//! Model files and constraint text, read into factors and formulas.
//!
//! The readers take text; opening and decoding files is the caller's job.

pub mod casa;
pub mod constraint;
mod near;
pub mod pict;
mod source;

pub use near::{nearest, suggestion};
pub use source::{FormatError, Source};

use crate::model::Formula;

/// A few bytes can declare many levels, so readers stop at this many in one file.
const MAX_LEVELS_IN_FILE: usize = 10_000_000;

/// What a model file declares.
#[derive(Debug)]
pub struct ModelFile {
    pub factors: Vec<Factor>,
    pub constraints: Vec<Constraint>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Factor {
    pub name: String,
    pub levels: Vec<String>,
}

/// A formula, with what a message needs to point at it.
#[derive(Debug)]
pub struct Constraint {
    pub formula: Formula,
    /// As it was written, on one line.
    pub text: String,
    /// Where it starts, counted from 1.
    pub line: usize,
}
