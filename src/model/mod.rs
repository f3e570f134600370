mod formula;

pub use formula::{Formula, LevelSet, Table};

/// The index of one of a factor's values.
pub type Level = u16;
/// Stands for "no level stated".
pub const BLANK: Level = Level::MAX;
pub const MAX_LEVELS: usize = BLANK as usize;
pub const MAX_FACTORS: usize = 100_000;
