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
pub mod model;
pub mod orthogonal;
pub mod set_cover;
mod simd;
pub mod split_plot;
#[cfg(test)]
mod testing;

pub use error::{Error, Result};
macro_rules! knobs { ($($n:literal)*) => { #[inline(always)] pub fn knob(name: &str, default: f64) -> f64 { match name { $($n => { static V: std::sync::LazyLock<Option<f64>> = std::sync::LazyLock::new(|| std::env::var($n).ok().map(|s| s.parse().unwrap())); V.unwrap_or(default) })* _ => panic!() } } } }
knobs!("SO" "SL" "CM" "A" "B" "C" "D" "V" "K1" "K2" "W");
