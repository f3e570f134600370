//! Joins bound, build and shrink into the search for the smallest complete design.
//!
//! In most mixed models a few large factors set the size. The search works on that *core* alone, where
//! steps are several times cheaper, and then fits the small factors into the rows that it has reached.

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::construct::{self, Pattern, Shape};
use super::draft::Sketch;
use super::job::Job;
use super::shrink::Shrinker;
use super::start::{self, Site};
use super::{bound, clique};
use crate::budget::Budget;
use crate::coverage::{Requirement, Tally};
use crate::model::{BLANK, Model, Reduction, Rows};

/// With more tuples than this, no greedy design is built where a construction should be smaller.
const CHEAP_TUPLES: f64 = 3e6;
/// Patterns with gaps are completed only up to this many tuples.
const AFFORDABLE_TUPLES: f64 = 3e8;
/// Up to here a constrained search is restarted.
const TINY_TUPLES: f64 = 1500.0;
const TINY_ROWS: usize = 120;
/// The share of the budget after which the core's first result is tried on the whole model.
const FIRST_TRIAL: f64 = 0.1;
/// Cliques are first sought once the search has run for this long, with as much work again.
const CLIQUE_WORK: u64 = 20_000_000;

pub(crate) struct Pipeline<'p, 'a, 'm> {
    job: Job<'a>,
    budget: &'p mut Budget<'m>,
    rng: &'p mut Pcg64Mcg,
    pub lower_bound: usize,
    /// The work after which cliques are next sought.
    clique_due: u64,
    /// Until a complete design exists, the clock stops nothing.
    has_design: bool,
    /// Where constraints set the size, many gaps are usual, and no sign that a search is futile.
    may_drift: bool,
}

pub(super) fn ingredient(shape: Shape, budget: &mut Budget, rng: &mut Pcg64Mcg) -> Option<Rows> {
    let (monitor, included) = (budget.monitor(), &Rows::new(shape.factors));
    let model = &Model::new(vec![shape.levels; shape.factors], Vec::new(), monitor).ok()?;
    let requirement = &Requirement::new(model, shape.strength, &[]).ok()?;
    let lower_bound = bound::first_bound(model, requirement, included, monitor);
    let job = Job { model, requirement, included, monitor };
    Some(Pipeline::new(job, budget, rng, lower_bound).smallest(&included.clone().into()).full)
}

impl<'p, 'a, 'm> Pipeline<'p, 'a, 'm> {
    pub fn new(job: Job<'a>, budget: &'p mut Budget<'m>, rng: &'p mut Pcg64Mcg, lower_bound: usize) -> Self {
        let clique_due = if job.model.has_constraints() { Self::first_clique_work(budget) } else { u64::MAX };
        Self { job, budget, rng, lower_bound, clique_due, has_design: false, may_drift: true }
    }

    fn first_clique_work(budget: &Budget) -> u64 {
        CLIQUE_WORK.min(budget.allowed() / 10)
    }

    /// `base` holds the included rows.
    pub fn smallest(&mut self, base: &Sketch) -> Sketch {
        let Job { model, requirement, included, monitor } = self.job;
        let Some(reduction) = Reduction::of(model, monitor) else { return self.search(base) };
        let (model, included) = (&reduction.model, &reduction.project(included));
        let requirement = &requirement.mapped(model, |factor| reduction.stand_in(factor));
        if requirement.layers.is_empty() {
            return self.search(base);
        }
        let lower_bound = self.lower_bound.max(bound::first_bound(model, requirement, included, monitor));
        let job = Job { model, requirement, included, monitor };
        let mut reduced = Pipeline::new(job, self.budget, self.rng, lower_bound);
        let best = reduced.search(&base.map(|rows| reduction.project(rows)));
        self.lower_bound = reduced.lower_bound;
        best.map(|rows| reduction.expand(rows))
    }

    fn search(&mut self, base: &Sketch) -> Sketch {
        let site = Site::new(self.job, base);
        let first = self.first(&site, base);
        self.budget.improve(first.len());
        self.may_drift = site.suits(first.len());
        self.has_design = true;
        if !self.can_improve(&first.full) || !self.can_shrink(&first.full) {
            return first;
        }
        if let Some(core) = self.core_size() {
            let best = self.shrink_by_core(&site, first.full, core);
            return self.shrink(best, 0).into();
        }
        let mut shrinker = Shrinker::new(self.job, &first.full, self.budget, self.rng);
        self.run(&mut shrinker, 0, self.budget.share() + FIRST_TRIAL / 2.0);
        if let Some(rows) = self.search_constructions(&site, shrinker.best().len()) {
            return self.shrink(rows, 0).into();
        }
        if self.job.model.has_constraints()
            && self.tuples() <= TINY_TUPLES
            && shrinker.best().len() <= TINY_ROWS
        {
            self.run(&mut shrinker, 0, 0.25);
            return self.restart(site, base, shrinker.best().clone()).into();
        }
        self.run(&mut shrinker, 0, 1.0);
        shrinker.best().clone().into()
    }

    /// A tiny search settles at once into one of a few shapes, so many short ones beat a long one.
    fn restart(&mut self, mut site: Site, base: &Sketch, mut best: Rows) -> Rows {
        let greedy = start::complete(self.job, base.clone()).0.full;
        while self.can_improve(&best) {
            site.shuffle_levels(self.rng);
            let laid = self
                .smallest_start(&site, site.zero_sum(), 0, usize::MAX)
                .filter(|_| self.rng.random_ratio(3, 4));
            let mut shrinker = Shrinker::new(
                self.job,
                laid.as_ref().map_or(&greedy, |laid| &laid.full),
                self.budget,
                self.rng,
            );
            let end = self.budget.spent() + (self.tuples() * 5000.0) as u64;
            while self.can_improve(shrinker.best()) && self.budget.spent() < end {
                self.advance(&mut shrinker, 0, 1.0);
            }
            best = std::cmp::min_by_key(best, shrinker.best().clone(), Rows::len);
            self.budget.improve(best.len());
        }
        best
    }

    /// It follows a short plain search, whose size rules out most constructions.
    fn search_constructions(&mut self, site: &Site, ceiling: usize) -> Option<Rows> {
        let shape = site
            .shapes()
            .next()
            .filter(|_| ceiling > self.lower_bound && site.suits(ceiling) && self.budget.remains())?;
        let patterns =
            self.budget.within(0.5, |part| construct::searched(shape, ceiling, ingredient, part, self.rng));
        let start = self.smallest_start(site, patterns, shape.levels, ceiling)?;
        self.budget.improve(start.len());
        Some(start.full)
    }

    /// The first design is owed whatever the budget.
    fn first(&mut self, site: &Site, base: &Sketch) -> Sketch {
        let greedy = |job| start::complete(job, base.clone()).0;
        let mut best = self.smallest_start(site, site.zero_sum(), usize::MAX, usize::MAX);
        // Only the size of a greedy design shows whether constraints leave constructions a chance.
        let is_due = self.tuples() <= CHEAP_TUPLES || self.job.model.has_constraints();
        if is_due && best.as_ref().is_none_or(|best| best.len() > self.lower_bound) {
            best = best.into_iter().chain([greedy(self.job)]).min_by_key(Sketch::len);
            self.has_design = true;
        }
        for shape in site.shapes() {
            let ceiling = best.as_ref().map_or(site.expected_rows(), Sketch::len);
            if ceiling > self.lower_bound && site.suits(ceiling) && self.has_time_to_build(ceiling) {
                let patterns =
                    construct::quick(shape, ceiling - base.len(), ingredient, self.budget, self.rng);
                best = self.smallest_start(site, patterns, shape.levels, ceiling).or(best);
            }
        }
        best.unwrap_or_else(|| greedy(self.job))
    }

    /// The smallest complete design under the ceiling that one of these patterns leads to.
    fn smallest_start(
        &mut self,
        site: &Site,
        patterns: impl IntoIterator<Item = Pattern>,
        levels: usize,
        mut ceiling: usize,
    ) -> Option<Sketch> {
        let mut best = None;
        let is_sure = |pattern: &Pattern| site.is_served_by(pattern, levels);
        for pattern in patterns.into_iter().sorted_by_key(|pattern| (!is_sure(pattern), pattern.rows.len())) {
            let is_doubtful = !pattern.is_complete || pattern.rows.width() < site.large_factors();
            let is_late = !is_sure(&pattern) && !self.has_time_to_build(pattern.rows.len());
            if pattern.rows.len() >= ceiling || (is_doubtful && self.tuples() > AFFORDABLE_TUPLES) || is_late
            {
                continue;
            }
            let laid = site.lay(&pattern);
            let start = if is_sure(&pattern) { laid } else { start::complete(self.job, laid).0 };
            if start.len() < ceiling {
                ceiling = start.len();
                best = Some(start);
                self.has_design = true;
            }
        }
        best
    }

    fn tuples(&self) -> f64 {
        self.job.requirement.combinations(self.job.model)
    }

    fn can_improve(&self, rows: &Rows) -> bool {
        rows.len() > self.lower_bound && self.budget.remains()
    }

    /// Whether the budget goes beyond setting the search up.
    fn can_shrink(&self, rows: &Rows) -> bool {
        Tally::setup_work(self.job.requirement, rows.len()) < self.budget.left() as f64
            && self.has_time_to_build(rows.len())
    }

    /// For a greedy pass or the setting up of a search, which cannot stop halfway.
    fn has_time_to_build(&self, rows: usize) -> bool {
        !self.has_design || self.budget.has_time_for(Tally::setup_work(self.job.requirement, rows) / 2.0)
    }

    fn shrink(&mut self, rows: Rows, goal: usize) -> Rows {
        if rows.len() <= goal || !self.can_improve(&rows) || !self.has_time_to_build(rows.len()) {
            return rows;
        }
        let mut shrinker = Shrinker::new(self.job, &rows, self.budget, self.rng);
        self.run(&mut shrinker, goal, 1.0);
        shrinker.best().clone()
    }

    /// Until a design has `goal` rows, this share of the budget is used, or more work looks futile.
    fn run(&mut self, shrinker: &mut Shrinker, goal: usize, share: f64) {
        while shrinker.best().len() > goal && self.can_improve(shrinker.best()) && self.budget.share() < share
        {
            self.advance(shrinker, goal, share);
            self.budget.improve(shrinker.best().len());
            if self.budget.has_stalled()
                || (self.may_drift && shrinker.is_adrift() && self.budget.has_idled(0.04))
            {
                break;
            }
        }
    }

    fn advance(&mut self, shrinker: &mut Shrinker, goal: usize, share: f64) {
        shrinker.advance(goal.max(self.lower_bound), share, self.budget);
        if self.budget.spent() >= self.clique_due && self.can_improve(shrinker.best()) {
            self.seek_clique(shrinker.best());
        }
    }

    /// Smaller designs show larger cliques, so it is tried again ever more rarely, while a proof looks within reach.
    fn seek_clique(&mut self, rows: &Rows) {
        let work = Self::first_clique_work(self.budget).max(self.budget.spent() / 8);
        let walk = Tally::setup_work(self.job.requirement, rows.len()) as u64;
        if walk <= work && self.budget.has_time_for(walk as f64) {
            self.lower_bound =
                self.lower_bound.max(clique::bound(self.job, rows, work, self.budget, self.rng));
            self.budget.spend(work + walk);
        }
        let is_near = walk > work || 4 * self.lower_bound >= 3 * rows.len();
        self.clique_due = self.budget.spent().saturating_mul(if is_near { 2 } else { 8 });
    }

    /// The factors with over half the levels of the t-th largest, unless they are most of the model.
    fn core_size(&self) -> Option<usize> {
        let [layer] = &self.job.requirement.layers[..] else { return None };
        let levels = |&factor: &usize| self.job.model.cells().levels()[factor];
        let pivot = levels(&layer.factors[layer.strength - 1]);
        let count = layer.factors.iter().filter(|factor| 2 * levels(factor) > pivot).count();
        (layer.strength > 1 && 2 * count <= layer.factors.len()).then_some(count)
    }

    fn shrink_by_core(&mut self, site: &Site, mut best: Rows, size: usize) -> Rows {
        let requirement = &self.job.requirement.among_largest(self.job.model, size);
        let mut core = Shrinker::new(Job { requirement, ..self.job }, &best, self.budget, self.rng);
        let first_trial = self.budget.share() + FIRST_TRIAL;
        let mut trial = first_trial;
        while self.can_improve(&best) && self.budget.share() < trial {
            while self.can_improve(core.best()) && self.budget.share() < trial {
                self.advance(&mut core, 0, trial);
            }
            if trial == first_trial
                && let Some(rows) = self.search_constructions(site, core.best().len())
            {
                return rows;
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
            for &factor in &self.job.requirement.layers[0].factors[size..] {
                stated[row][factor] = self.job.pinned(row).get(factor).copied().unwrap_or(BLANK);
            }
        }
        let (sketch, work) = start::complete(self.job, Sketch { stated, full: core.clone() });
        self.budget.spend(work);
        sketch.full
    }
}
