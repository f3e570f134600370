//! Orders rows so that each adds as many new tuples as any later one could.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::{Incidence, Requirement, Stems, Walk};
use crate::bits::{self, Bits, Block, word_ones};
use crate::budget::Monitor;
use crate::model::{Model, Rows};

/// A design that would need more work is ordered by its largest factors, which hold the rarest tuples.
const WORK: f64 = 2e8;

/// The indices of full rows in their new order. The first `kept` stay where they are.
pub(crate) fn by_rising_coverage(
    model: &Model,
    requirement: &Requirement,
    rows: &Rows,
    kept: usize,
    rng: &mut Pcg64Mcg,
    monitor: &Monitor,
) -> Vec<usize> {
    // Ties go to the earlier row, and rows that were built one after another are often alike.
    let mut shuffled: Vec<usize> = (0..rows.len()).collect();
    shuffled[kept..].shuffle(rng);
    let cost = |part: &Requirement| Walk::cost(part, rows.len()) * (60 + rows.len() / 16) as f64;
    let Some(part) = requirement.ever_smaller(model).find(|part| cost(part) <= WORK) else {
        return shuffled;
    };

    let index = Incidence::new(model, &rows.select(shuffled.iter().copied()));
    let mut state = Ordering {
        taken: bits::empty(rows.len()),
        waiting: bits::empty(rows.len()),
        repeats: vec![0; rows.len()],
        stems: Stems::default(),
    };
    (0..rows.len()).for_each(|row| state.waiting.set(row));
    let mut queue: BinaryHeap<_> = (kept..rows.len()).map(|row| Reverse((0, row))).collect();
    let mut order = Vec::new();
    while order.len() < rows.len() && !monitor.is_cancelled() {
        let row = if order.len() < kept { order.len() } else { state.pop_best(&mut queue) };
        dispatch!(crate::simd::level(), simd => take(simd, &mut state, &index, &part, row));
        order.push(shuffled[row]);
    }
    if monitor.is_cancelled() { shuffled } else { order }
}

struct Ordering {
    taken: Vec<Block>,
    waiting: Vec<Block>,
    /// For each waiting row, its tuples that a taken row holds. All rows have equally many tuples.
    repeats: Vec<u64>,
    stems: Stems,
}

impl Ordering {
    /// Repeats only grow, so an entry that is still right is the best.
    fn pop_best(&self, queue: &mut BinaryHeap<Reverse<(u64, usize)>>) -> usize {
        loop {
            let Reverse((repeats, row)) = queue.pop().expect("a row is waiting");
            if repeats == self.repeats[row] {
                return row;
            }
            queue.push(Reverse((self.repeats[row], row)));
        }
    }
}

#[simd]
fn take<S: Simd>(_: S, state: &mut Ordering, index: &Incidence, requirement: &Requirement, row: usize) {
    let Ordering { taken, waiting, repeats, stems } = state;
    let everyone: Vec<Block> = vec![!Block::EMPTY; taken.len()];
    waiting.unset(row);
    for layer in &requirement.layers {
        stems.each(
            index,
            (row, &layer.cells),
            (&[], &everyone),
            layer.strength - 1,
            #[inline(always)]
            |stem, peers, from| {
                let among =
                    |set: &[Block], word: usize| word_ones(peers.word(word) & set[word / 4].0[word % 4]);
                for block in from / Block::BITS..layer.cells.len() {
                    let mut fresh = layer.ends(stem, from, block) & index.by_row.block(row, block);
                    for word in 0..index.words() {
                        if fresh.is_empty() {
                            break;
                        }
                        among(taken, word)
                            .for_each(|peer| fresh &= !index.by_row.block(word * 64 + peer, block));
                    }
                    if fresh.is_empty() {
                        continue;
                    }
                    for word in 0..index.words() {
                        for peer in among(waiting, word).map(|peer| word * 64 + peer) {
                            repeats[peer] += u64::from((fresh & index.by_row.block(peer, block)).count());
                        }
                    }
                }
            },
        );
    }
    taken.set(row);
}
