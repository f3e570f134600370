//! Finite fields and the combinatorial objects that are built over them.

mod codes;
mod difference;
mod divisors;
mod field;
mod hadamard;
mod linear;
mod stored;

pub use codes::independent_vectors;
pub use difference::{Differences, Group};
pub use divisors::{divisors, gcd, lcm};
pub use field::{Field, prime_power, prime_power_factors};
pub use linear::{Vector, arc, projective_points, span};
pub use stored::Stored;
