//! The core of tway: level indices in, rows out. `docs/architecture.md` is the map.

pub mod algebra;
#[cfg(feature = "python")]
mod bindings;
mod bits;
pub mod budget;
pub mod coverage;
pub mod covering;
pub mod diagnostic;
mod error;
pub mod format;
pub mod locate;
pub mod measure;
mod memory;
pub mod model;
pub mod negative;
pub mod orthogonal;
pub mod set_cover;
mod simd;
pub mod split_plot;
#[cfg(test)]
mod testing;

pub use error::{Error, Result};
