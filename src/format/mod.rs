//! Model files and constraint text, read into factors and formulas.
//!
//! The readers take text; opening and decoding files is the caller's job.

pub mod acts;
pub mod casa;
pub mod constraint;
pub mod dimacs;
mod near;
pub mod pict;
mod source;

pub use near::{nearest, suggestion};
pub use source::{FormatError, Source};

use crate::model::{Formula, Level, MAX_FACTORS, MAX_LEVELS};

/// A few bytes can declare many levels, so readers stop at this many in one file.
const MAX_LEVELS_IN_FILE: usize = 10_000_000;

/// What a model file declares.
#[derive(Debug, Default)]
pub struct ModelFile {
    pub factors: Vec<Factor>,
    pub constraints: Vec<Constraint>,
    pub strength: Option<usize>,
    /// Factors with a strength of their own.
    pub groups: Vec<(Vec<usize>, usize)>,
    /// Factors that get an array of their own, whose rows are then combined like levels.
    pub sub_models: Vec<(Vec<usize>, Option<usize>)>,
    /// Rows to start from.
    pub rows: Vec<Vec<Option<Level>>>,
    pub warnings: Vec<FormatError>,
}

#[derive(Debug, Default)]
pub struct Factor {
    pub name: String,
    pub kind: Kind,
    pub levels: Vec<Entry>,
    /// The most factors in a required tuple that holds this one.
    pub order: Option<usize>,
    /// The constraints give it its level, as the expected result of a row.
    pub is_result: bool,
}

/// What the texts of a factor's levels stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Text,
    Integer,
    Boolean,
}

/// A level as it is declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub text: String,
    pub aliases: Vec<String>,
    pub is_negative: bool,
    pub weight: u32,
}

impl Entry {
    fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), aliases: Vec::new(), is_negative: false, weight: 1 }
    }
}

impl Factor {
    fn new(name: impl Into<String>, kind: Kind, levels: Vec<Entry>) -> Self {
        Self { name: name.into(), kind, levels, ..Self::default() }
    }

    /// Whether a file may go on with this factor, after so many factors and levels.
    fn check(&self, factors: usize, levels: usize) -> Result<(), String> {
        let name = &self.name;
        if self.levels.iter().all(|level| level.is_negative) {
            Err(format!("factor {name:?} needs a level that is not negative"))
        } else if self.levels.len() > MAX_LEVELS {
            Err(format!("factor {name:?} has over {MAX_LEVELS} levels"))
        } else if factors == MAX_FACTORS {
            Err(format!("the file has over {MAX_FACTORS} factors"))
        } else if levels + self.levels.len() > MAX_LEVELS_IN_FILE {
            Err(format!("the file has over {MAX_LEVELS_IN_FILE} levels in all"))
        } else {
            Ok(())
        }
    }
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

#[cfg(test)]
mod tests;
