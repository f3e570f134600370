//! Fills the cells that coverage does not need, so that each factor's levels are used evenly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::draft::Draft;
use crate::bits::Bits;
use crate::budget::Monitor;
use crate::model::{BLANK, Rows};

pub(super) fn evenly(mut draft: Draft, rng: &mut Pcg64Mcg, monitor: &Monitor) -> Rows {
    let model = draft.model;
    let mut refused = Vec::new();
    for &factor in model.cells().order().iter().take_while(|_| !monitor.is_cancelled()) {
        let uses =
            model.possible(factor).map(|cell| Reverse((draft.index.by_cell[cell.index()].count(), cell)));
        let mut rarest: BinaryHeap<_> = uses.collect();
        let mut rows: Vec<usize> =
            (0..draft.stated.len()).filter(|&row| draft.stated[row][factor] == BLANK).collect();
        // In one order for all factors, their levels would move in step and cover little else.
        rows.shuffle(rng);
        for row in rows.into_iter().take_while(|_| !monitor.is_cancelled()) {
            while let Some(Reverse((uses, cell))) = rarest.pop() {
                if draft.try_state(row, &[cell]) {
                    rarest.push(Reverse((uses + 1, cell)));
                    break;
                }
                refused.push(Reverse((uses, cell)));
            }
            rarest.extend(refused.drain(..));
        }
    }
    draft.full
}
