//! Asks for memory before a large step takes it, since a failed allocation ends the whole process.

use std::hint::black_box;

use crate::error::{Result, ensure};

/// Less is granted without asking.
const TRIFLE: f64 = 3.5e7;

/// The reservation is never touched; it only asks whether the process may have that much.
pub fn is_granted(bytes: f64) -> bool {
    bytes < TRIFLE || black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes as usize).is_ok()
}

pub fn check(subject: &str, bytes: f64) -> Result<()> {
    ensure!(
        is_granted(bytes),
        "{subject} is too large: it needs about {:.0} MB more memory, which this process cannot get.",
        bytes / 1e6
    );
    Ok(())
}

/// For a list whose length is not known beforehand: `most`, halved until so many items fit.
pub fn affordable(mut most: usize, item_bytes: usize) -> usize {
    while !is_granted(most as f64 * item_bytes as f64) {
        most /= 2;
    }
    most
}
