//! The moves that whole plots add: a plot takes a gap's hard levels, or a row moves to a plot that has them.
//!
//! Losses say nothing of a tuple that several rows of one plot share, so they only shortlist these moves.
//! Each on the list is then made, measured and taken back.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Tabu;
use crate::bits::word_ones;
use crate::coverage::Tuple;
use crate::covering::plots::{Aim, Plots};
use crate::model::Cell;

const SHORTLIST: usize = 2;
/// Rows sampled for a gap that no row is one cell away from.
const SAMPLE: usize = 6;

#[derive(Default)]
pub(super) struct PlotMove {
    changes: Vec<(usize, Vec<Cell>)>,
    /// A row whose plot the changed row joins.
    host: Option<usize>,
}

impl Tabu<'_> {
    /// The best such move for a gap, with the weight that it gains less what it loses.
    pub(super) fn best_plot_move(&mut self, plots: &Plots, gap: &Tuple) -> Option<(i64, PlotMove)> {
        let cells = self.job.model.cells();
        let (hard, easy): (Tuple, Tuple) =
            gap.iter().copied().partition(|&cell| plots.is_hard(cells.factor(cell)));
        let holds = |this: &Self, row: usize, cell: Cell| {
            this.tally.rows()[row][cells.factor(cell)] == cells.split(cell).1
        };
        let index = self.tally.index();
        let holders = |cells: &[Cell]| {
            let word =
                |word| word_ones(index.holders(cells, usize::MAX, word)).map(move |bit| word * 64 + bit);
            (0..index.words()).flat_map(word).collect_vec()
        };
        let (rows, hosts) = (holders(&easy), holders(&hard));
        let mut rows = rows.sample(&mut self.rng, 4 * SAMPLE).copied().collect_vec();
        if rows.is_empty() || hard.is_empty() {
            rows = (0..SAMPLE).map(|_| self.rng.random_range(0..index.row_count as u32) as usize).collect();
        }
        let mut shortlist = Vec::new();
        for row in rows {
            let mates = plots.mates(row);
            let lacking =
                hard.iter().filter(|&&cell| !holds(self, row, cell)).map(|&cell| cells.factor(cell));
            let is_tabu = |factor: usize| {
                self.step - self.changed_at[row * self.row.len() + factor] <= self.style.tenure
            };
            if lacking.clone().any(is_tabu) {
                continue;
            }
            let is_listed = easy.is_empty() && shortlist.iter().any(|&(_, other, _)| mates.contains(&other));
            if !self.style.keeps_settings && !is_listed {
                let loss = lacking.flat_map(|factor| mates.iter().map(move |&mate| (mate, factor)));
                shortlist.push((
                    loss.map(|(mate, factor)| self.tally.loss(mate, factor)).sum::<i64>(),
                    row,
                    None,
                ));
            }
            if plots.aim != Aim::EqualPlots
                && mates.len() > 1
                && let Some(&host) = hosts.choose(&mut self.rng).filter(|host| !mates.contains(host))
            {
                shortlist.push((self.joining_loss(plots, row, host) / 2, row, Some(host)));
            }
            self.work += 40 + 2 * plots.hard.len() as u64;
        }
        shortlist.sort_by_key(|&(loss, ..)| loss);
        let mut best: Option<(i64, PlotMove)> = None;
        for (_, row, host) in shortlist.into_iter().take(SHORTLIST) {
            if let Some(change) = self.plan(plots, row, host, gap) {
                let gain = self.measure(&change);
                best = best.into_iter().chain([(gain, change)]).max_by_key(|best| best.0);
            }
        }
        best
    }

    fn joining_loss(&self, plots: &Plots, row: usize, host: usize) -> i64 {
        let rows = self.tally.rows();
        let differing = plots.hard.iter().filter(|&&factor| rows[row][factor] != rows[host][factor]);
        differing.map(|&factor| self.tally.loss(row, factor)).sum()
    }

    /// Writes the cells into a row: in the host's plot, or else taking its own plot along.
    fn plan(&mut self, plots: &Plots, row: usize, host: Option<usize>, wanted: &[Cell]) -> Option<PlotMove> {
        let cells = self.job.model.cells();
        let mut plan = PlotMove { changes: Vec::new(), host };
        let setting =
            |levels: &[_]| plots.hard.iter().map(|&factor| cells.at(factor, levels[factor])).collect_vec();
        let mut wanted = wanted.to_vec();
        wanted.extend(host.into_iter().flat_map(|host| setting(&self.tally.rows()[host])));
        let mates = plots.mates(row).iter().copied().filter(|&mate| host.is_none() && mate != row);
        for member in [row].into_iter().chain(mates) {
            self.row.copy_from_slice(&self.tally.rows()[member]);
            self.work += 60 + 3 * plots.hard.len() as u64;
            if !self.oracle.try_fit(&mut self.row, &wanted, self.job.pinned(member)) {
                return None;
            }
            plan.changes.push((member, self.oracle.changes().to_vec()));
            wanted = setting(&self.row);
        }
        Some(plan)
    }

    fn measure(&mut self, change: &PlotMove) -> i64 {
        let cells = self.job.model.cells();
        let open = |this: &Self| this.tally.gaps().iter().map(|gap| gap.weight).sum::<i64>();
        let (before, mut undo) = (open(self), Vec::new());
        for (row, new) in &change.changes {
            let old =
                new.iter().map(|&cell| cells.factor(cell)).map(|f| cells.at(f, self.tally.rows()[*row][f]));
            undo.push((*row, old.collect::<Tuple>()));
            self.tally.change(*row, new);
        }
        let gain = before - open(self);
        undo.iter().for_each(|(row, old)| self.tally.change(*row, old));
        gain
    }

    pub(super) fn make(&mut self, plots: &mut Plots, change: &PlotMove) {
        for (row, cells) in &change.changes {
            self.write(*row, cells);
            change.host.into_iter().for_each(|host| plots.join(*row, host));
        }
    }

    /// Takes away a plot that covers little. It fails if included rows keep every plot.
    pub(super) fn drop_plot(&mut self, plots: &mut Plots) -> bool {
        let is_droppable = |rows: &&Vec<usize>| rows.iter().all(|&row| row >= self.job.included.len());
        // What a plot's own rows share shows in no loss, so one whose setting another has goes first.
        let setting = |rows: &[usize]| plots.setting(&self.tally.rows()[rows[0]]);
        let uses = plots.members.iter().counts_by(|rows| setting(rows));
        let loss = |rows: &&Vec<usize>| {
            (uses[&setting(rows)] == 1, rows.iter().map(|&row| self.tally.row_loss(row)).sum::<i64>())
        };
        self.work += (plots.len() * (100 + 4 * self.row.len())) as u64;
        let Some(rows) = plots.members.iter().filter(is_droppable).min_by_key(loss).cloned() else {
            return false;
        };
        // From the last, so that removing one leaves the others' indices as they are.
        for &row in rows.iter().sorted().rev() {
            let hosts =
                plots.members.iter().map(|mates| mates[0]).filter(|host| !plots.mates(row).contains(host));
            let host =
                hosts.min_by_key(|&host| (plots.mates(host).len(), self.joining_loss(plots, row, host)));
            match host
                .filter(|_| plots.aim == Aim::Plots)
                .and_then(|host| self.plan(plots, row, Some(host), &[]))
            {
                Some(change) => self.make(plots, &change),
                None => {
                    self.remove(row);
                    plots.swap_remove(row);
                }
            }
        }
        true
    }
}
