//! The one type that every constraint becomes, whether it was a forbidden combination, text or a function.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Level;
use crate::error::{Result, ensure};

/// A condition on a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// The factor has one of these levels.
    Is(usize, LevelSet),
    Table(Table),
    Not(Box<Formula>),
    /// True when empty.
    All(Vec<Formula>),
    /// False when empty.
    Any(Vec<Formula>),
}

impl Formula {
    /// Formulas are walked recursively, so whatever builds one refuses deeper nesting.
    pub const MAX_DEPTH: usize = 256;

    pub fn is(factor: usize, levels: impl IntoIterator<Item = Level>) -> Self {
        Self::Is(factor, levels.into_iter().collect())
    }

    pub(super) fn always(truth: bool) -> Self {
        if truth { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    /// The truth of a formula that `always` makes.
    pub(super) fn constant(&self) -> Option<bool> {
        match self {
            Self::All(parts) | Self::Any(parts) if parts.is_empty() => Some(matches!(self, Self::All(_))),
            _ => None,
        }
    }

    /// No row holds all of these `(factor, level)` pairs.
    pub fn forbid(combination: impl IntoIterator<Item = (usize, Level)>) -> Self {
        !Self::All(combination.into_iter().map(|(factor, level)| Self::is(factor, [level])).collect())
    }

    pub fn holds(&self, row: &[Level]) -> bool {
        match self {
            Self::Is(factor, levels) => levels.contains(row[*factor]),
            Self::Table(table) => table.holds(|factor| row[factor]),
            Self::Not(inner) => !inner.holds(row),
            Self::All(parts) => parts.iter().all(|part| part.holds(row)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(row)),
        }
    }

    /// A factor whose level in this row is alone enough to make the formula `truth`, as in a clause.
    pub(super) fn decider(&self, row: &[Level], truth: bool) -> Option<usize> {
        match (self, truth) {
            (Self::Is(factor, levels), _) => (levels.contains(row[*factor]) == truth).then_some(*factor),
            (Self::Not(inner), _) => inner.decider(row, !truth),
            (Self::Any(parts), true) | (Self::All(parts), false) => {
                parts.iter().find_map(|part| part.decider(row, truth))
            }
            _ => None,
        }
    }

    /// Refuses a formula that names a factor or level that the model lacks.
    pub(super) fn check(&self, levels: &[usize]) -> Result<()> {
        match self {
            Self::Is(factor, set) => {
                let known =
                    levels.get(*factor).is_some_and(|&count| set.iter().all(|l| usize::from(l) < count));
                ensure!(known, "A constraint names a level of factor {factor} that the model lacks.");
            }
            Self::Table(Table { axes, allowed }) => {
                let fits = axes.iter().all(|(factor, count)| levels.get(*factor) == Some(count))
                    && axes.iter().map(|axis| axis.0).all_unique()
                    && axes.iter().try_fold(1, |size, axis| axis.1.checked_mul(size)) == Some(allowed.len());
                ensure!(fits, "A constraint's table does not fit the factors {axes:?}.");
            }
            Self::Not(inner) => inner.check(levels)?,
            Self::All(parts) | Self::Any(parts) => parts.iter().try_for_each(|part| part.check(levels))?,
        }
        Ok(())
    }

    /// Visits each `(factor, level)` that a row could take to make the formula stop being `truth`.
    pub(super) fn each_threat(&self, truth: bool, levels: &[usize], visit: &mut impl FnMut(usize, Level)) {
        let all = |factor: usize| (0..levels[factor]).map(|level| level as Level);
        match self {
            Self::Is(factor, set) => {
                all(*factor)
                    .filter(|&level| set.contains(level) != truth)
                    .for_each(|level| visit(*factor, level));
            }
            Self::Table(table) => {
                for &(factor, _) in &table.axes {
                    all(factor).for_each(|level| visit(factor, level));
                }
            }
            Self::Not(inner) => inner.each_threat(!truth, levels, visit),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.each_threat(truth, levels, visit));
            }
        }
    }
}

impl std::ops::Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

/// Some of one factor's levels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LevelSet(SmallVec<[u64; 1]>);

impl LevelSet {
    pub fn contains(&self, level: Level) -> bool {
        self.0.get(level as usize / 64).is_some_and(|word| word >> (level % 64) & 1 != 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Level> {
        (0..self.0.len() * 64).map(|level| level as Level).filter(|&level| self.contains(level))
    }
}

impl FromIterator<Level> for LevelSet {
    fn from_iter<I: IntoIterator<Item = Level>>(levels: I) -> Self {
        let mut words = SmallVec::new();
        for level in levels {
            let word = level as usize / 64;
            words.resize(words.len().max(word + 1), 0);
            words[word] |= 1 << (level % 64);
        }
        Self(words)
    }
}

/// A truth value for every combination of the levels of some distinct factors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// Each factor with its number of levels.
    pub axes: Vec<(usize, usize)>,
    /// The last axis changes fastest.
    pub allowed: Vec<bool>,
}

impl Table {
    pub(super) fn holds(&self, level: impl Fn(usize) -> Level) -> bool {
        self.allowed
            [self.axes.iter().fold(0, |index, &(factor, count)| index * count + level(factor) as usize)]
    }
}
