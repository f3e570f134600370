//! Joins bound, build and shrink into the search for the smallest complete design.
//!
//! In most mixed models a few large factors set the size. The search works on that *core* alone, where
//! steps are several times cheaper, and then fits the small factors into the rows that it has reached.

use rand_pcg::Pcg64Mcg;

use super::draft::Draft;
use super::job::Job;
use super::shrink::Shrinker;
use super::{clique, greedy};
use crate::budget::Budget;
use crate::model::{BLANK, Rows};

/// The share of the budget after which the core's first result is tried on the whole model.
const FIRST_TRIAL: f64 = 0.1;
/// Cliques are sought once the search has run for this long, with as much work again.
const CLIQUE_WORK: u64 = 20_000_000;

pub(super) struct Pipeline<'p, 'a> {
    pub job: Job<'a>,
    pub budget: &'p mut Budget<'a>,
    pub rng: &'p mut Pcg64Mcg,
    pub lower_bound: usize,
    pub wants_clique: bool,
}

impl Pipeline<'_, '_> {
    /// `start` holds the included rows with their blanks filled.
    pub fn smallest(&mut self, start: Rows) -> Rows {
        // The first design is owed whatever the budget, so it is not charged.
        let (mut best, _) = self.build(self.job.included.clone(), start);
        self.budget.improve(best.len());
        if let Some(core) = self.core_size()
            && self.can_improve(&best)
        {
            best = self.shrink_by_core(best, core);
        }
        self.shrink(best, 0)
    }

    fn can_improve(&self, rows: &Rows) -> bool {
        rows.len() > self.lower_bound && self.budget.remains()
    }

    fn build(&mut self, stated: Rows, full: Rows) -> (Rows, u64) {
        let mut draft = Draft::new(self.job.model, stated, full, self.job.monitor);
        let work = greedy::complete(&mut draft, self.job.requirement, self.job.monitor);
        (draft.full, work)
    }

    fn shrink(&mut self, rows: Rows, goal: usize) -> Rows {
        if rows.len() <= goal || !self.can_improve(&rows) {
            return rows;
        }
        let mut shrinker = Shrinker::new(self.job, &rows, self.budget, self.rng);
        while shrinker.best().len() > goal && self.can_improve(shrinker.best()) && !self.budget.has_stalled()
        {
            self.advance(&mut shrinker, goal, 1.0);
            self.budget.improve(shrinker.best().len());
        }
        shrinker.best().clone()
    }

    fn advance(&mut self, shrinker: &mut Shrinker, goal: usize, share: f64) {
        shrinker.advance(goal.max(self.lower_bound), share, self.budget);
        let (rows, work) = (shrinker.best(), CLIQUE_WORK.min(self.budget.allowed() / 10));
        if self.wants_clique && self.budget.spent() >= work && self.can_improve(rows) {
            self.wants_clique = false;
            self.lower_bound = self.lower_bound.max(clique::bound(self.job, rows.len(), work, self.rng));
            self.budget.spend(work);
        }
    }

    /// The factors with over half the levels of the t-th largest, unless they are most of the model.
    fn core_size(&self) -> Option<usize> {
        let (cells, layers) = (self.job.model.cells(), &self.job.requirement.layers);
        let [layer] = &layers[..] else { return None };
        let pivot = cells.levels()[cells.order()[layer.strength - 1]];
        let count = cells.levels().iter().filter(|&&levels| 2 * levels > pivot).count();
        (layer.strength > 1 && 2 * count <= cells.levels().len()).then_some(count)
    }

    fn shrink_by_core(&mut self, mut best: Rows, size: usize) -> Rows {
        let requirement = &self.job.requirement.among_largest(self.job.model, size);
        let mut core = Shrinker::new(Job { requirement, ..self.job }, &best, self.budget, self.rng);
        let mut trial = FIRST_TRIAL;
        while self.can_improve(&best) && self.budget.share() < trial {
            while self.can_improve(core.best()) && self.budget.share() < trial {
                self.advance(&mut core, 0, trial);
            }
            if core.best().len() >= best.len() {
                break;
            }
            let before = self.budget.share();
            let widened = self.widen(core.best(), size);
            best = std::cmp::min_by_key(best, self.shrink(widened, core.best().len()), Rows::len);
            // A smaller core is harder to widen, so keep back twice what this one took.
            trial = 1.0 - (2.0 * (self.budget.share() - before)).max(0.05);
        }
        best
    }

    /// Covers all tuples, keeping the first `size` factors of the rows as they are.
    fn widen(&mut self, core: &Rows, size: usize) -> Rows {
        let mut stated = core.clone();
        for row in 0..core.len() {
            for &factor in &self.job.model.cells().order()[size..] {
                stated[row][factor] = self.job.pinned(row).get(factor).copied().unwrap_or(BLANK);
            }
        }
        let (rows, work) = self.build(stated, core.clone());
        self.budget.spend(work);
        rows
    }
}
