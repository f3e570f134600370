//! Which combinations of levels may have made some rows fail.

mod causes;
mod chance;
mod doubts;
mod evidence;
mod explain;
mod posterior;
mod probe;
mod suspects;
#[cfg(test)]
mod tests;

pub use causes::{Inquiry, Levels, causes};
pub use suspects::suspects;
