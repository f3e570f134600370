//! Chooses the rows that tell most: they halve the guesses at the causes, and remove doubts on the way.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::doubts::Doubt;
use super::evidence::{Combination, Evidence};
use crate::bits::Block;
use crate::budget::Monitor;
use crate::model::{BLANK, Cell, Level, Model, Oracle};

/// What removing a whole doubt is worth, where halving the guesses is worth 1.
const CLEARING: f64 = 0.6;
const CONFIRMING: f64 = 0.3;
/// What is left of a row's worth in a whole plot that must be set up again, and in one that is new.
const KNOWN_PLOT: f64 = 0.4;
const NEW_PLOT: f64 = 0.05;
const STARTS: usize = 6;
/// The most doubts, and whole plots, that rows are started from.
const BREADTH: usize = 8;

pub(super) struct Prober<'a> {
    pub evidence: &'a Evidence<'a>,
    pub causes: &'a [Combination],
    pub guesses: BTreeMap<Combination, Block>,
    pub doubts: Vec<Doubt>,
    /// The guesses that the rows chosen so far do not tell apart.
    pub classes: Vec<Block>,
    /// Rows that are not to be proposed.
    pub taken: FxHashSet<Vec<Level>>,
    pub hard: &'a [usize],
    /// The hard cells of the whole plots that have run, and of those that need no further set-up.
    pub known_plots: Vec<Combination>,
    pub open_plots: Vec<Combination>,
    pub monitor: &'a Monitor,
}

impl Prober<'_> {
    /// Rows to run together. While the guesses differ, it ends once their results will tell which is right.
    pub fn rows(mut self, most: usize, rng: &mut Pcg64Mcg) -> Vec<Vec<Level>> {
        let (mut rows, mut has_split) = (Vec::new(), false);
        while rows.len() < most {
            let Some(row) = self.best_row(rng) else { break };
            let failing = Trial::new(&self, row.clone()).failing();
            let splits = self.split(failing) > 0.2;
            if has_split && !splits {
                break;
            }
            has_split |= splits;
            self.take(&row, failing);
            rows.push(row);
        }
        rows
    }

    fn take(&mut self, row: &[Level], failing: Block) {
        let halves = self.classes.iter().flat_map(|&class| [class & failing, class & !failing]);
        self.classes = halves.filter(|class| !class.is_empty()).collect();
        let held = self.causes.iter().positions(|cause| self.evidence.holds(row, cause)).collect_vec();
        for doubt in self.doubts.iter_mut().filter(|doubt| held == doubt.cause.as_slice()) {
            doubt.wanted.retain(|cells| !self.evidence.holds(row, cells));
        }
        self.doubts.retain(|doubt| !doubt.wanted.is_empty());
        self.taken.insert(row.to_vec());
        self.open_plots.push(plot_of(self.evidence.model, self.hard, row));
    }

    /// From 0 to 1, for rows that fail under half of each class.
    fn split(&self, failing: Block) -> f64 {
        let evenness = |&class: &Block| {
            let (all, failing) = (f64::from(class.count()), f64::from((class & failing).count()));
            4.0 * failing * (all - failing) / all
        };
        self.classes.iter().map(evenness).sum::<f64>() / Block::BITS as f64
    }

    fn best_row(&self, rng: &mut Pcg64Mcg) -> Option<Vec<Level>> {
        let model = self.evidence.model;
        let mut oracle = Oracle::new(model, self.monitor);
        let mut starts = Vec::new();
        for doubt in self.doubts.iter().take(BREADTH) {
            let mut oracle = Oracle::new(&doubt.model, self.monitor);
            starts.extend((0..STARTS).filter_map(|_| self.packed(doubt, &[], &mut oracle, rng)));
            let plots = self.open_plots.iter().rev().chain(&self.known_plots).filter(|plot| !plot.is_empty());
            starts.extend(plots.filter_map(|plot| self.packed(doubt, plot, &mut oracle, rng)).take(BREADTH));
        }
        for failing in self.evidence.failing.sample(rng, STARTS) {
            let mut row = model.witness().to_vec();
            if oracle.fit(&mut row, &self.evidence.cells_of(failing), &[]) {
                starts.push(row);
            }
        }
        let mut trial = Trial::new(self, model.witness().to_vec());
        let climbed = starts.into_iter().take_while(|_| !self.monitor.is_cancelled());
        let climbed = climbed.map(|row| (trial.climb(&row, &mut oracle, rng), trial.row.clone()));
        climbed.filter(|best| best.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }

    /// A random row of the doubt's kind in this whole plot, with at least one wanted tuple and as many as fit.
    fn packed(
        &self,
        doubt: &Doubt,
        plot: &[Cell],
        oracle: &mut Oracle,
        rng: &mut Pcg64Mcg,
    ) -> Option<Vec<Level>> {
        let (model, cells) = (&doubt.model, doubt.model.cells());
        let (mut row, mut pinned) = (model.witness().to_vec(), vec![BLANK; model.factor_count()]);
        oracle.fit(&mut row, plot, &[]).then(|| cells.write(plot, &mut pinned))?;
        let mut is_useful = false;
        for wanted in doubt.wanted.sample(rng, doubt.wanted.len()) {
            if oracle.try_fit(&mut row, wanted, &pinned)
                || (!is_useful && oracle.fit(&mut row, wanted, &pinned))
            {
                cells.write(wanted, &mut pinned);
                is_useful = true;
            }
        }
        for factor in 0..row.len() {
            let cell = *model.possible(factor).collect_vec().choose(rng)?;
            oracle.try_fit(&mut row, &[cell], &pinned);
        }
        is_useful.then_some(row)
    }
}

pub(super) fn plot_of(model: &Model, hard: &[usize], row: &[Level]) -> Combination {
    hard.iter()
        .filter(|&&factor| row[factor] != BLANK)
        .map(|&factor| model.cells().at(factor, row[factor]))
        .collect()
}

/// A row, with counts that follow its changes. Tuples are numbered: the guesses' suspects, the causes, and
/// then what each doubt wants.
struct Trial<'a> {
    prober: &'a Prober<'a>,
    row: Vec<Level>,
    blamed: Vec<Block>,
    /// For each cell, the tuples that hold it.
    tuples_of: Vec<Vec<usize>>,
    /// For each tuple, how many of its cells the row lacks, and the doubt that wants it.
    lacking: Vec<usize>,
    doubt_of: Vec<Option<usize>>,
    /// For each doubt, its tuples that the row holds.
    met: Vec<usize>,
}

impl<'a> Trial<'a> {
    fn new(prober: &'a Prober, row: Vec<Level>) -> Self {
        let (cells, doubts) = (prober.evidence.model.cells(), prober.doubts.iter().enumerate());
        let wanted =
            doubts.flat_map(|(index, doubt)| doubt.wanted.iter().map(move |tuple| (tuple, Some(index))));
        let tuples = prober.guesses.keys().chain(prober.causes).map(|tuple| (tuple, None)).chain(wanted);
        let (mut tuples_of, mut lacking, mut doubt_of) = (vec![Vec::new(); cells.count()], vec![], vec![]);
        for (index, (tuple, doubt)) in tuples.enumerate() {
            tuple.iter().for_each(|cell| tuples_of[cell.index()].push(index));
            lacking.push(tuple.len());
            doubt_of.push(doubt);
        }
        let (blamed, met) = (prober.guesses.values().copied().collect(), vec![0; prober.doubts.len()]);
        let mut trial = Self { prober, row: row.clone(), blamed, tuples_of, lacking, doubt_of, met };
        trial.exchange(&[], &cells.in_row(&row).collect_vec());
        trial
    }

    fn exchange(&mut self, old: &[Cell], new: &[Cell]) {
        for &tuple in old.iter().flat_map(|cell| &self.tuples_of[cell.index()]) {
            if let (0, Some(doubt)) = (self.lacking[tuple], self.doubt_of[tuple]) {
                self.met[doubt] -= 1;
            }
            self.lacking[tuple] += 1;
        }
        for &tuple in new.iter().flat_map(|cell| &self.tuples_of[cell.index()]) {
            self.lacking[tuple] -= 1;
            if let (0, Some(doubt)) = (self.lacking[tuple], self.doubt_of[tuple]) {
                self.met[doubt] += 1;
            }
        }
    }

    /// The guesses by which the row fails.
    fn failing(&self) -> Block {
        let held = self.blamed.iter().zip(&self.lacking).filter(|tuple| *tuple.1 == 0);
        held.fold(Block::EMPTY, |all, tuple| all | *tuple.0)
    }

    fn worth(&self, anchor: Option<Cell>) -> f64 {
        let (prober, failing) = (self.prober, self.failing());
        let fails = (f64::from(failing.count()) + 0.5) / (Block::BITS + 1) as f64;
        let mut held = self.lacking[self.blamed.len()..][..prober.causes.len()].iter().positions(|&n| n == 0);
        let held = (held.next(), held.next());
        let mut worth = prober.split(failing);
        for (doubt, &met) in prober.doubts.iter().zip(&self.met).filter(|doubt| doubt.0.anchor == anchor) {
            let share = met as f64 / doubt.wanted.len() as f64;
            match doubt.cause {
                None if held.0.is_none() || !(!failing).is_empty() => {
                    worth += CLEARING * share * (1.0 - fails)
                }
                Some(cause) if held == (Some(cause), None) => worth += CONFIRMING * share * fails,
                _ => {}
            }
        }
        let is_in = |plots: &[Combination]| plots.iter().any(|plot| prober.evidence.holds(&self.row, plot));
        match (is_in(&prober.open_plots), is_in(&prober.known_plots)) {
            (true, _) => worth,
            (_, true) => worth * KNOWN_PLOT,
            _ => worth * NEW_PLOT,
        }
    }

    /// Changes one level at a time while that gains, but no negative one. It gives the worth that it reached.
    fn climb(&mut self, start: &[Level], oracle: &mut Oracle, rng: &mut Pcg64Mcg) -> f64 {
        let (evidence, taken) = (self.prober.evidence, &self.prober.taken);
        let start_cells = evidence.cells_of(start);
        self.exchange(&evidence.cells_of(&self.row), &start_cells);
        self.row.copy_from_slice(start);
        let (model, anchor) = (evidence.model, evidence.anchor(&start_cells));
        let mut best = if taken.contains(start) { 0.0 } else { self.worth(anchor) };
        let mut moves = (0..model.factor_count()).flat_map(|factor| model.possible(factor)).collect_vec();
        for _ in 0..4 {
            let before = best;
            moves.shuffle(rng);
            for &cell in &moves {
                if evidence.holds(&self.row, &[cell]) || !oracle.try_fit(&mut self.row, &[cell], &[]) {
                    continue;
                }
                let (old, new) = (oracle.replaced(), oracle.changes());
                self.exchange(old, new);
                let worth = self.worth(anchor);
                if worth > best
                    && evidence.anchor(old).or(evidence.anchor(new)).is_none()
                    && !taken.contains(&self.row)
                {
                    best = worth;
                } else {
                    self.exchange(new, old);
                    oracle.undo(&mut self.row);
                }
            }
            if best == before {
                break;
            }
        }
        best
    }
}
