//! Which tuples are required, and which of them some rows hold.

mod count;
mod free;
mod incidence;
mod order;
mod requirement;
mod scan;
mod slab;
mod tally;
#[cfg(test)]
mod tests;
mod walk;

pub(crate) use count::{Counter, MAX_LISTED_CELLS, blank_invalid, check_walkable, count, valid_rows};
pub use count::{Coverage, coverage, missing};
pub use free::free_cells;
pub(crate) use free::needed_cells;
pub(crate) use incidence::{Incidence, Stems};
pub(crate) use order::by_rising_coverage;
pub(crate) use requirement::Layer;
pub use requirement::{Group, Requirement};
pub(crate) use tally::{Tally, Tuple};
pub(crate) use walk::{Stem, Visitor, Walk};
