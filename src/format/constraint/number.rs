//! Numbers in constraints. Tests often use integers at the ends of 64 bits, which floats cannot tell apart.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub real: f64,
    /// If it is written as one, and fits.
    pub integer: Option<i128>,
}

impl Number {
    pub const ZERO: Self = Self { real: 0.0, integer: Some(0) };
    pub const NAN: Self = Self { real: f64::NAN, integer: None };

    /// Reads a number as PICT does, hexadecimal included.
    pub fn read(text: &str) -> Option<Self> {
        let (sign, digits) =
            text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
        let Some(hex) = digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) else {
            return Some(Self { real: text.parse().ok()?, integer: text.parse().ok() });
        };
        let size = u128::from_str_radix(hex, 16).ok()?;
        Some(Self {
            real: sign as f64 * size as f64,
            integer: i128::try_from(size).ok().map(|size| sign * size),
        })
    }

    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self.integer, other.integer) {
            (Some(a), Some(b)) => Some(a.cmp(&b)),
            _ => self.real.partial_cmp(&other.real),
        }
    }
}
