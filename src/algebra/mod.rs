//! Finite fields and the combinatorial objects that are built over them.

mod field;
mod linear;

pub use field::{Field, prime_power, prime_power_factors};
pub use linear::{Vector, arc, projective_points, span};
