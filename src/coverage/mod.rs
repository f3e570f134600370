//! Which tuples are required, and which of them some rows hold.

mod count;
mod free;
mod incidence;
mod missing;
mod order;
mod requirement;
mod scan;
mod slab;
mod tally;
#[cfg(test)]
mod tests;
mod walk;

pub(crate) use count::{Counter, blank_invalid, check_walkable, count, valid_rows};
pub use count::{Coverage, coverage};
pub use free::free_cells;
pub(crate) use free::needed_cells;
pub(crate) use incidence::{Incidence, Stems};
pub use missing::missing;
pub(crate) use missing::{MAX_LISTED_CELLS, Missing};
pub(crate) use order::by_rising_coverage;
pub(crate) use requirement::Layer;
pub use requirement::{Group, Requirement};
pub(crate) use tally::{Tally, Tuple};
pub(crate) use walk::{Stem, Visitor, Walk};
