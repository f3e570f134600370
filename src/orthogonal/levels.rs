//! Level counts in no order, and what they prove about the rows of an orthogonal array.

use std::fmt;

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use crate::algebra::lcm;

/// (levels, factors with that many), in falling order of levels. A factor of one level is left out.
///
/// Counts of rows saturate at `usize::MAX`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Levels(SmallVec<[(usize, usize); 5]>);

impl Levels {
    pub fn of(levels: impl IntoIterator<Item = usize>) -> Self {
        levels.into_iter().map(|level| (level, 1)).collect()
    }

    pub fn terms(&self) -> &[(usize, usize)] {
        &self.0
    }

    /// The levels of each factor.
    pub fn each(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|&(level, count)| std::iter::repeat_n(level, count))
    }

    pub fn factors(&self) -> usize {
        self.0.iter().map(|term| term.1).sum()
    }

    pub fn count(&self, level: usize) -> usize {
        self.0.iter().find(|term| term.0 == level).map_or(0, |term| term.1)
    }

    pub fn add(&mut self, level: usize, count: usize) {
        match self.0.binary_search_by(|term| level.cmp(&term.0)) {
            Ok(at) => self.0[at].1 += count,
            Err(at) if level > 1 && count > 0 => self.0.insert(at, (level, count)),
            Err(_) => {}
        }
    }

    pub fn with(&self, level: usize, count: usize) -> Self {
        let mut more = self.clone();
        more.add(level, count);
        more
    }

    /// Takes up to so many factors, and says how many there were.
    pub fn remove(&mut self, level: usize, count: usize) -> usize {
        let Some(at) = self.0.iter().position(|term| term.0 == level) else { return 0 };
        let taken = count.min(self.0[at].1);
        self.0[at].1 -= taken;
        if self.0[at].1 == 0 {
            self.0.remove(at);
        }
        taken
    }

    pub fn map(&self, change: impl Fn(usize) -> usize) -> Self {
        self.0.iter().map(|&(level, count)| (change(level), count)).collect()
    }

    pub fn product(&self) -> usize {
        self.0.iter().fold(1, |all, &(level, count)| all.saturating_mul(level.saturating_pow(count as u32)))
    }

    /// The rows are a multiple of the tuples of any `strength` factors, and so of this.
    pub fn divisor(&self, strength: usize) -> usize {
        let strength = strength.min(self.factors());
        if strength >= usize::BITS as usize {
            return usize::MAX;
        }
        let mut by_size: SmallVec<[usize; 8]> = smallvec![1; strength + 1];
        for level in self.0.iter().flat_map(|term| std::iter::repeat_n(term.0, term.1.min(strength))) {
            for size in (1..=strength).rev() {
                by_size[size] = lcm(by_size[size], by_size[size - 1].saturating_mul(level));
            }
        }
        by_size[strength]
    }

    /// The degrees of freedom of the mean and of all interactions of up to `order` factors.
    pub fn freedom(&self, order: usize) -> usize {
        let mut by_order: SmallVec<[usize; 8]> = smallvec![0; order + 1];
        by_order[0] = 1;
        for &(level, count) in &self.0 {
            for order in (1..=order).rev() {
                let mut ways = 1_usize;
                for taken in 1..=order.min(count) {
                    ways = (ways.saturating_mul(count + 1 - taken) / taken).saturating_mul(level - 1);
                    by_order[order] =
                        by_order[order].saturating_add(ways.saturating_mul(by_order[order - taken]));
                }
            }
        }
        by_order.into_iter().fold(0, usize::saturating_add)
    }

    /// Rao's bound. At an odd strength, the rows of each level of one factor have the strength below.
    fn rao(&self, strength: usize) -> usize {
        match self.0.first() {
            Some(&(largest, _)) if strength % 2 == 1 => {
                let mut rest = self.clone();
                rest.remove(largest, 1);
                largest.saturating_mul(rest.freedom(strength / 2))
            }
            _ => self.freedom(strength / 2),
        }
    }

    /// No orthogonal array has fewer rows.
    pub fn lower_bound(&self, strength: usize) -> usize {
        match self.divisor(strength) {
            usize::MAX => usize::MAX,
            divisor => self.rao(strength.min(self.factors())).div_ceil(divisor).saturating_mul(divisor),
        }
    }

    /// Whether the bounds leave room for an array of exactly so many rows.
    pub fn may_fit(&self, rows: usize, strength: usize) -> bool {
        self.0.iter().all(|term| rows.is_multiple_of(term.0))
            && rows.is_multiple_of(self.divisor(strength))
            && rows >= self.rao(strength.min(self.factors()))
    }
}

impl FromIterator<(usize, usize)> for Levels {
    fn from_iter<I: IntoIterator<Item = (usize, usize)>>(terms: I) -> Self {
        let mut all = Self::default();
        terms.into_iter().for_each(|(level, count)| all.add(level, count));
        all
    }
}

impl fmt::Display for Levels {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0.iter().rev().map(|(level, count)| format!("{level}^{count}")).join(" "))
    }
}
