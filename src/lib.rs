//! The core of tway: level indices in, rows out. `docs/architecture.md` is the map.

pub mod model;
