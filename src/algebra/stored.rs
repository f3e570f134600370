//! Matrices that `benchmarks/search` found: on each line a number, then a word of digits for each column.

use super::Vector;
use crate::model::Level;

pub struct Stored {
    pub label: usize,
    pub columns: Vec<Vector>,
}

impl Stored {
    pub fn read_all(text: &str) -> Vec<Self> {
        let level = |digit: char| digit.to_digit(36).expect("a digit") as Level;
        let read = |(label, words): (&str, &str)| Self {
            label: label.parse().expect("a number"),
            columns: words.split(' ').map(|word| word.chars().map(level).collect()).collect(),
        };
        text.lines().filter_map(|line| line.split_once(' ')).map(read).collect()
    }

    pub fn rows(&self) -> usize {
        self.columns[0].len()
    }
}
