//! Branch and bound: each node takes or bans a column, and reduced costs settle many others.

use std::sync::Arc;

use itertools::Itertools;

use super::grain::Grain;
use super::matrix::Matrix;
use super::relaxation::{Patience, Relaxation, relax};
use super::{Cover, minimax, reduce};
use crate::budget::Budget;

const PATIENCE: Patience = Patience { steps: 60, misses: 5 };

/// A matrix that is left to cover after some columns were taken.
struct Rest {
    matrix: Matrix,
    relaxation: Relaxation,
    taken: Cover,
}

#[derive(Clone)]
struct Node {
    parent: Arc<Rest>,
    /// A column of the parent, and whether it is taken.
    decision: Option<(u32, bool)>,
    /// Its share of the tree, if all branches were alike.
    share: f64,
}

#[derive(Default)]
pub(super) struct Prover {
    stack: Vec<Node>,
    pub found: Option<Cover>,
    /// The share of the tree that it has closed.
    pub done: f64,
}

impl Prover {
    pub fn new(matrix: Matrix, relaxation: Relaxation) -> Self {
        let parent = Arc::new(Rest { matrix, relaxation, taken: Cover::default() });
        Self { stack: vec![Node { parent, decision: None, share: 1.0 }], ..Self::default() }
    }

    pub fn is_idle(&self) -> bool {
        self.stack.is_empty()
    }

    /// The least bound of the open nodes.
    pub fn bound(&self) -> f64 {
        self.stack
            .iter()
            .map(|node| node.parent.taken.cost + node.parent.relaxation.bound)
            .fold(f64::INFINITY, f64::min)
    }

    /// Hands every other node to a prover that has none.
    pub fn share_with(&mut self, other: &mut Self) {
        if other.is_idle() {
            let mut index = 0;
            other.stack.extend(self.stack.extract_if(.., |_| {
                index += 1;
                index % 2 == 0
            }));
        }
    }

    /// Looks for covers cheaper than `cutoff`, and returns the work done.
    pub fn run(&mut self, mut cutoff: f64, grain: Grain, work: u64, budget: &Budget) -> u64 {
        let mut done = 0;
        while done < work
            && !budget.must_stop()
            && let Some(node) = self.stack.pop()
        {
            done += 8 * node.parent.matrix.ones() as u64 + 500;
            let Some((matrix, prices, taken)) = descend(&node, grain.below(cutoff)) else {
                self.done += node.share;
                continue;
            };
            let room = (grain.below(cutoff) - taken.cost, cutoff * 1.005 - taken.cost);
            let relaxation = relax(&matrix, prices, room, PATIENCE, |_| !budget.is_cancelled());
            done += relaxation.work;
            if relaxation.bound <= room.0 {
                let likely =
                    matrix.column_indices().filter(|&column| relaxation.usage[column as usize] > 0.5);
                let rounded =
                    minimax::prune(&matrix, minimax::cover(&matrix, likely.collect(), budget.monitor()), &[]);
                let cover = taken.with(&matrix, &rounded);
                if cover.cost <= grain.below(cutoff) {
                    cutoff = cover.cost;
                    self.found = Some(cover);
                }
            }
            let is_open = taken.cost + relaxation.bound <= grain.below(cutoff);
            match branching_column(&matrix, &relaxation).filter(|_| is_open) {
                Some(column) => {
                    let parent = Arc::new(Rest { matrix, relaxation, taken });
                    let child = |takes| Node {
                        parent: parent.clone(),
                        decision: Some((column, takes)),
                        share: node.share / 2.0,
                    };
                    self.stack.extend([false, true].map(child));
                }
                None => self.done += node.share,
            }
        }
        done
    }
}

/// What a node leaves to cover, its prices and what it has taken; `None` if all its covers cost over `limit`.
fn descend(node: &Node, limit: f64) -> Option<(Matrix, Vec<f64>, Cover)> {
    let Rest { matrix, relaxation: Relaxation { prices, bound, reduced_costs, .. }, taken } = &*node.parent;
    // Going against the sign of a reduced cost raises the bound by its size.
    let penalty =
        |column: u32, takes: bool| (reduced_costs[column as usize] * if takes { 1.0 } else { -1.0 }).max(0.0);
    let room =
        limit - taken.cost - bound - node.decision.map_or(0.0, |(column, takes)| penalty(column, takes));
    if room < 0.0 {
        return None;
    }
    let is_settled = |column: u32, takes: bool| match node.decision {
        Some((decided, decision)) if decided == column => decision == takes,
        _ => penalty(column, !takes) > room,
    };
    let columns = matrix.column_indices().filter(|&column| is_settled(column, true)).collect_vec();
    let is_allowed = matrix.column_indices().map(|column| !is_settled(column, false)).collect_vec();
    let (mut rest, mut prices) = after(matrix, prices, &columns, |column| is_allowed[column as usize]);
    let mut taken = taken.with(matrix, &columns);
    if rest.rows.iter().any(<[_]>::is_empty) {
        return None;
    }
    let forced = reduce::forced(&rest).sorted_unstable().dedup().collect_vec();
    if !forced.is_empty() {
        taken = taken.with(&rest, &forced);
        (rest, prices) = after(&rest, &prices, &forced, |_| true);
    }
    Some((rest, prices, taken))
}

fn after(
    matrix: &Matrix,
    prices: &[f64],
    taken: &[u32],
    is_allowed: impl Fn(u32) -> bool,
) -> (Matrix, Vec<f64>) {
    let counts = matrix.counts(taken);
    let open = matrix.row_indices().filter(|&row| counts[row as usize] == 0);
    (matrix.part(open.clone(), is_allowed), open.map(|row| prices[row as usize]).collect())
}

/// A dear column that the relaxation uses only in part moves the bound in both branches.
fn branching_column(matrix: &Matrix, relaxation: &Relaxation) -> Option<u32> {
    let merit = |&column: &u32| {
        let usage = f64::from(relaxation.usage[column as usize]);
        (usage * (1.0 - usage) + 1e-6) * matrix.cost(column)
    };
    matrix.column_indices().max_by(|a, b| merit(a).total_cmp(&merit(b)))
}
