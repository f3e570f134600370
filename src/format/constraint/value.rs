//! Levels and literals as constraints see them.

use std::cmp::Ordering;

use super::Number;
use crate::format::Entry;
use crate::format::near::fold;

#[derive(Clone, Debug)]
pub struct Value {
    pub(super) text: String,
    /// The text as it compares when letter case does not count.
    pub(super) folded: String,
    /// What the text reads as. A string may have one too.
    pub(super) number: Option<Number>,
    pub(super) is_string: bool,
    pub(super) is_negative: bool,
    pub(super) is_absent: bool,
}

impl Value {
    /// A value that is written in quotes.
    pub fn string(text: String) -> Self {
        Self { is_string: true, ..Self::bare(text) }
    }

    /// A number, a truth value or any other object, known by its text.
    pub fn bare(text: String) -> Self {
        Self {
            folded: fold(&text),
            number: Number::read(&text),
            is_string: false,
            is_negative: false,
            is_absent: false,
            text,
        }
    }

    /// The level of a factor that does not apply. It stands in no relation to anything.
    pub fn absent() -> Self {
        Self { is_absent: true, ..Self::bare(String::new()) }
    }

    pub fn negative_if(self, is_negative: bool) -> Self {
        Self { is_negative, ..self }
    }

    /// In a PICT file a factor's levels are all numbers, or else all strings.
    pub(in crate::format) fn typed_as_in_pict(levels: &[Entry]) -> Vec<Self> {
        let is_numeric = levels.iter().all(|level| Number::read(&level.text).is_some());
        Self::all(levels, if is_numeric { Self::bare } else { Self::string })
    }

    pub(in crate::format) fn all(levels: &[Entry], typed: fn(String) -> Self) -> Vec<Self> {
        levels.iter().map(|level| typed(level.text.clone()).negative_if(level.is_negative)).collect()
    }

    pub(super) fn is_number(&self) -> bool {
        !self.is_string && self.number.is_some()
    }

    /// A number has no order against a word, so `"auto"` is neither above nor below 4.
    pub(super) fn compare(&self, other: &Self, by: Comparison) -> Option<Ordering> {
        match by {
            _ if self.is_absent || other.is_absent => None,
            _ if self.is_number() || other.is_number() => self.number?.compare(&other.number?),
            Comparison::Numbers => self.number?.compare(&other.number?),
            Comparison::Text => Some(self.text.cmp(&other.text)),
            Comparison::FoldedText => Some(self.folded.cmp(&other.folded)),
        }
    }
}

/// How to compare two values when neither is a number.
#[derive(Clone, Copy)]
pub(super) enum Comparison {
    /// By the numbers that they spell.
    Numbers,
    Text,
    FoldedText,
}
