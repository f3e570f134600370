//! A model without the factors that add nothing: those with one possible level, and twins that follow another.
//!
//! Its valid rows match those of the whole model one to one, and so do its complete designs.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{BLANK, Cell, Formula, Level, Model, Rows, Table};
use crate::bits::Bits;
use crate::budget::Monitor;

/// A second model pays when at least one factor in this many goes.
const WORTHWHILE: usize = 8;

/// What gives a factor its level.
#[derive(Clone, Copy)]
enum Source {
    Fixed(Level),
    Same(usize),
    /// The other level of two.
    Opposite(usize),
}

impl Source {
    fn factor(self) -> Option<usize> {
        match self {
            Self::Fixed(_) => None,
            Self::Same(factor) | Self::Opposite(factor) => Some(factor),
        }
    }

    /// From the level of the source's factor. It is its own inverse.
    fn translate(self, level: Level) -> Level {
        match self {
            Self::Fixed(fixed) => fixed,
            Self::Opposite(_) if level != BLANK => 1 - level,
            _ => level,
        }
    }

    fn level_in(self, row: &[Level]) -> Level {
        self.translate(self.factor().map_or(BLANK, |factor| row[factor]))
    }
}

pub(crate) struct Reduction {
    /// The factors that rule out most come first, since they set the size of a design as large factors do.
    pub model: Model,
    sources: Vec<Source>,
}

impl Reduction {
    pub fn of(whole: &Model, monitor: &Monitor) -> Option<Self> {
        if !whole.has_constraints() || whole.has_absent_levels() {
            return None;
        }
        let mut sources = sources(whole);
        let mut kept = sources.iter().filter_map(|source| source.factor()).sorted().dedup().collect_vec();
        if kept.is_empty() || WORTHWHILE * (sources.len() - kept.len()) < sources.len() {
            return None;
        }
        let reach = |&factor: &usize| whole.possible(factor).map(|cell| whole.exclusions(cell).count()).max();
        kept.sort_by_cached_key(|factor| Reverse(reach(factor)));
        let mut position = vec![0; sources.len()];
        kept.iter().enumerate().for_each(|(at, &factor)| position[factor] = at);
        for source in &mut sources {
            if let Source::Same(factor) | Source::Opposite(factor) = source {
                *factor = position[*factor];
            }
        }
        let levels = kept.iter().map(|&factor| whole.cells.levels()[factor]).collect_vec();
        let rewritten = whole.constraints.iter().map(|constraint| rewrite(constraint, &sources, &levels));
        let constraints = rewritten.filter(|constraint| constraint.constant().is_none()).unique().collect();
        Some(Self { model: Model::new(levels, constraints, monitor).ok()?, sources })
    }

    /// The factor of the reduced model that stands for one of the whole.
    pub fn stand_in(&self, factor: usize) -> Option<usize> {
        self.sources[factor].factor()
    }

    /// The rows may have blanks, and must be parts of valid rows.
    pub fn project(&self, rows: &Rows) -> Rows {
        let project = |row: &[Level]| {
            let mut reduced = vec![BLANK; self.model.factor_count()];
            for (source, &level) in self.sources.iter().zip(row).filter(|cell| *cell.1 != BLANK) {
                source.factor().into_iter().for_each(|factor| reduced[factor] = source.translate(level));
            }
            reduced
        };
        Rows::from_rows(self.model.factor_count(), rows.iter().map(project))
    }

    pub fn expand(&self, rows: &Rows) -> Rows {
        let levels = rows.iter().flat_map(|row| self.sources.iter().map(|source| source.level_in(row)));
        Rows::from_flat(self.sources.len(), levels.collect())
    }
}

fn sources(model: &Model) -> Vec<Source> {
    let cells = &model.cells;
    let fixed =
        |factor| model.possible(factor).exactly_one().ok().map(|cell| Source::Fixed(cells.split(cell).1));
    let mut sources = (0..model.factor_count()).map(fixed).collect_vec();
    for factor in 0..sources.len() {
        if sources[factor].is_some() {
            continue;
        }
        sources[factor] = Some(Source::Same(factor));
        let Some((low, high)) = cells.of(factor).collect_tuple() else { continue };
        for (other, level) in model.exclusions(low).ones().map(|cell| cells.split(Cell::new(cell))) {
            if cells.levels()[other] == 2 && model.exclusions(high).has(cells.at(other, 1 - level).index()) {
                sources[other].get_or_insert(if level == 1 {
                    Source::Same(factor)
                } else {
                    Source::Opposite(factor)
                });
            }
        }
    }
    sources.into_iter().flatten().collect()
}

/// The same condition on a row of the reduced model, which has these `levels`.
fn rewrite(formula: &Formula, sources: &[Source], levels: &[usize]) -> Formula {
    let each = |parts: &[Formula]| parts.iter().map(|part| rewrite(part, sources, levels)).collect_vec();
    match formula {
        Formula::Is(factor, set) => match sources[*factor] {
            Source::Fixed(level) => Formula::always(set.contains(level)),
            Source::Same(factor) => Formula::Is(factor, set.clone()),
            source @ Source::Opposite(factor) => {
                Formula::is(factor, set.iter().map(|level| source.translate(level)))
            }
        },
        Formula::Table(table) => {
            let factors = table.axes.iter().filter_map(|axis| sources[axis.0].factor()).unique();
            let axes = factors.map(|factor| (factor, levels[factor])).collect_vec();
            let mut row = vec![0; levels.len()];
            let holds = |chosen: Vec<usize>| {
                axes.iter().zip(chosen).for_each(|(axis, level)| row[axis.0] = level as Level);
                table.holds(|factor| sources[factor].level_in(&row))
            };
            let allowed =
                axes.iter().map(|axis| 0..axis.1).multi_cartesian_product().map(holds).collect_vec();
            if allowed.iter().all_equal() {
                Formula::always(allowed[0])
            } else {
                Formula::Table(Table { axes, allowed })
            }
        }
        Formula::Not(inner) => {
            let inner = rewrite(inner, sources, levels);
            inner.constant().map_or(!inner, |truth| Formula::always(!truth))
        }
        Formula::All(parts) => join(each(parts), true, levels),
        Formula::Any(parts) => join(each(parts), false, levels),
    }
}

/// All of the parts, or any, with constants folded away.
fn join(mut parts: Vec<Formula>, all: bool, levels: &[usize]) -> Formula {
    // Twins turn the clauses that linked them into "a or not a".
    let settles = |(a, b): (&Formula, &Formula)| match (a, b) {
        (Formula::Is(factor, a), Formula::Is(other, b)) if factor == other => {
            (0..levels[*factor] as Level).all(|level| a.contains(level) != all || b.contains(level) != all)
        }
        _ => false,
    };
    if parts.iter().any(|part| part.constant() == Some(!all)) || parts.iter().tuple_windows().any(settles) {
        return Formula::always(!all);
    }
    parts.retain(|part| part.constant().is_none());
    if all { Formula::All(parts) } else { Formula::Any(parts) }
}
