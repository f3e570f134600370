//! The tuples among which a clique is sought.
//!
//! If a design is as small as a clique, each row holds one of the clique's tuples and no other row does.
//! So those that one row holds alone come first, and the others are tried only where they are few.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::bits::{Bits, Block};
use crate::coverage::{Stem, Tuple, Visitor, Walk};
use crate::covering::Job;
use crate::model::{Cell, Rows};

/// Some rows have few candidates, so others may have this many times their share.
const MOST_SHARES: usize = 8;

/// Up to `room` tuples, in a group for each row.
pub(super) fn by_row(job: Job, rows: &Rows, room: usize, takes_all: bool) -> Vec<Vec<Tuple>> {
    let Job { model, requirement, monitor, .. } = job;
    let siblings = |cell| model.cells().levels()[model.cells().factor(cell)] as u64 - 1;
    let cells = (0..model.cells().count()).map(Cell::new);
    let mut collector = Collector {
        reach: cells.map(|cell| model.exclusions(cell).count().max(siblings(cell))).collect(),
        takes_all,
        room: if takes_all { room } else { (MOST_SHARES * room).div_ceil(rows.len()) },
        by_row: vec![BinaryHeap::new(); rows.len()],
    };
    let walk = Walk::new(model, rows, monitor);
    requirement.layers.iter().for_each(|layer| walk.run(layer, &mut collector));
    let total = |most: usize| collector.by_row.iter().map(|kept| kept.len().min(most)).sum::<usize>();
    let most = (1..=collector.room).take_while(|&most| total(most) <= room).count().max(1);
    let best =
        |kept: BinaryHeap<(_, Tuple)>| kept.into_sorted_vec().into_iter().take(most).map(|kept| kept.1);
    let held = collector.by_row.into_iter().filter(|kept| !kept.is_empty());
    held.take(room).map(|kept| best(kept).collect()).collect()
}

/// Keeps for each row the tuples that rule out most, among those that it holds first or alone.
struct Collector {
    /// For each cell, how many it rules out.
    reach: Vec<u64>,
    takes_all: bool,
    room: usize,
    by_row: Vec<BinaryHeap<(Reverse<u64>, Tuple)>>,
}

impl Visitor for Collector {
    fn visit(&mut self, mut stem: Stem) {
        let cells = stem.cells;
        if !self.takes_all {
            (0..stem.ends.len()).for_each(|block| stem.ends[block] = stem.held_once(block));
        }
        stem.cover(|row, block, ends| {
            ends.each_one(|bit| {
                let tuple = cells.iter().copied().chain([Cell::new(block * Block::BITS + bit)]);
                let rank = Reverse(tuple.clone().map(|cell| self.reach[cell.index()]).sum());
                let kept = &mut self.by_row[row];
                if kept.len() < self.room {
                    kept.push((rank, tuple.collect()));
                } else if let Some(mut worst) = kept.peek_mut().filter(|worst| rank < worst.0) {
                    *worst = (rank, tuple.collect());
                }
            });
        });
    }
}
