//! Rows grouped into whole plots, whose hard factors can only change together.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::model::{BLANK, Level, Rows};

/// What a search takes away next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    Rows,
    /// A plot, whose rows move to others.
    Plots,
    /// A plot with its rows. No row moves, so the plots keep their size.
    EqualPlots,
}

/// The rows of a plot agree on the hard factors. Two plots may agree too.
#[derive(Clone, Debug)]
pub(crate) struct Plots {
    pub hard: Vec<usize>,
    pub aim: Aim,
    /// The rows of each plot. None is empty.
    pub members: Vec<Vec<usize>>,
    plot_of: Vec<usize>,
    is_hard: Vec<bool>,
}

impl Plots {
    /// One plot for each setting of the hard factors, in order of appearance.
    pub fn group(rows: &Rows, hard: &[usize], aim: Aim) -> Self {
        let (mut known, mut members) = (FxHashMap::default(), Vec::<Vec<usize>>::new());
        for (index, row) in rows.iter().enumerate() {
            let plot =
                *known.entry(hard.iter().map(|&factor| row[factor]).collect_vec()).or_insert(members.len());
            members.resize(members.len().max(plot + 1), Vec::new());
            members[plot].push(index);
        }
        Self::of(members, rows.width(), hard, aim)
    }

    pub fn of(members: Vec<Vec<usize>>, width: usize, hard: &[usize], aim: Aim) -> Self {
        let (mut plot_of, mut is_hard) = (vec![0; members.iter().map(Vec::len).sum()], vec![false; width]);
        members.iter().enumerate().for_each(|(plot, rows)| rows.iter().for_each(|&row| plot_of[row] = plot));
        hard.iter().for_each(|&factor| is_hard[factor] = true);
        Self { hard: hard.to_vec(), aim, members, plot_of, is_hard }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_hard(&self, factor: usize) -> bool {
        self.is_hard[factor]
    }

    /// The rows of this row's plot, itself included.
    pub fn mates(&self, row: usize) -> &[usize] {
        &self.members[self.plot_of[row]]
    }

    /// A row with only its hard cells stated.
    pub fn setting(&self, row: &[Level]) -> Vec<Level> {
        row.iter().zip(&self.is_hard).map(|(&level, &is_hard)| if is_hard { level } else { BLANK }).collect()
    }

    /// Moves a row to the plot of another.
    pub fn join(&mut self, row: usize, host: usize) {
        self.leave(row);
        self.plot_of[row] = self.plot_of[host];
        self.members[self.plot_of[host]].push(row);
    }

    /// Cuts the largest plots in two until there are this many, or all are single rows.
    pub fn split_into(&mut self, count: usize) {
        while self.len() < count.min(self.plot_of.len()) {
            let largest = self.members.iter_mut().max_by_key(|rows| rows.len()).expect("there are plots");
            let half = largest.split_off(largest.len() / 2);
            half.iter().for_each(|&row| self.plot_of[row] = self.members.len());
            self.members.push(half);
        }
    }

    /// Removes a row and gives its index to the last one.
    pub fn swap_remove(&mut self, row: usize) {
        let last = self.plot_of.len() - 1;
        if row != last {
            self.join(row, last);
        }
        self.leave(last);
        self.plot_of.pop();
    }

    fn leave(&mut self, row: usize) {
        let plot = self.plot_of[row];
        self.members[plot].retain(|&member| member != row);
        if self.members[plot].is_empty() {
            self.members.swap_remove(plot);
            self.members.get(plot).into_iter().flatten().for_each(|&moved| self.plot_of[moved] = plot);
        }
    }
}
