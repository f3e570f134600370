//! The core of tway: level indices in, rows out. `docs/architecture.md` is the map.

// The bindings are the only caller, so modules are private, and the compiler finds what nothing uses.
#![cfg_attr(not(feature = "python"), allow(dead_code, unused_imports))]

pub mod algebra;
#[cfg(feature = "python")]
mod bindings;
mod bits;
mod budget;
mod coverage;
mod covering;
mod diagnostic;
mod error;
mod format;
mod locate;
mod measure;
mod memory;
mod model;
mod negative;
mod orthogonal;
mod set_cover;
mod simd;
mod split_plot;
#[cfg(test)]
mod testing;

pub use error::{Error, Result};
