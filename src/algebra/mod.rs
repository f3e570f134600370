//! Finite fields and the combinatorial objects that are built over them.

mod codes;
mod difference;
mod field;
mod hadamard;
mod linear;
mod numbers;
mod stored;

pub use codes::independent_vectors;
pub use difference::{Differences, Group};
pub use field::Field;
pub use linear::{Vector, arc, projective_points, span};
pub use numbers::{binomial, divisors, lcm, prime_power, prime_power_factors};
pub use stored::Stored;
