//! How many rows hold each tuple.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Scope;
use super::census::{Part, Sink, within};
use crate::bits::{Bits, Block};
use crate::budget::Monitor;
use crate::coverage::{Stem, Tuple};
use crate::error::{Result, ensure};
use crate::memory;
use crate::model::{Cell, Rows};

/// The most tuples whose frequencies are listed.
const MAX_COUNTED: usize = 1 << 24;

/// The tuples of one stem.
pub struct Frequencies {
    pub stem: Tuple,
    /// Each last cell, with the number of rows that hold its tuple.
    pub ends: Vec<(Cell, u64)>,
}

/// The tuples of the scope that lie within these factors, in an order that does not depend on the rows.
pub fn frequencies(
    scope: Scope,
    rows: &Rows,
    factors: &[usize],
    monitor: &Monitor,
) -> Result<Vec<Frequencies>> {
    let (listed, most) = (&AtomicUsize::new(0), memory::affordable(MAX_COUNTED, 48 + 16 * scope.strength));
    let sinks = within(scope, rows, Some(factors), monitor, || Counts { listed, most, stems: Vec::new() })?;
    ensure!(
        listed.load(Relaxed) <= most,
        "There are more than {most} tuples, too many to list. Name fewer factors."
    );
    let mut stems: Vec<_> = sinks.into_iter().flat_map(|sink| sink.stems).collect();
    stems.sort_unstable_by(|a, b| (&a.stem, a.ends[0].0).cmp(&(&b.stem, b.ends[0].0)));
    Ok(stems)
}

struct Counts<'a> {
    listed: &'a AtomicUsize,
    most: usize,
    stems: Vec<Frequencies>,
}

impl Sink for Counts<'_> {
    #[inline(always)]
    fn take(&mut self, part: &Part, stem: Stem) {
        let cells: Tuple = stem.cells.iter().copied().chain(part.model.anchor()).collect();
        let mut ends = Vec::with_capacity(stem.ends.count() as usize);
        for (block, wanted) in stem.ends.iter().enumerate().filter(|(_, wanted)| !wanted.is_empty()) {
            let first = ends.len();
            ends.extend(wanted.ones().map(|bit| (Cell::new(block * Block::BITS + bit), 0)));
            for rows in stem.rows.chunks(usize::from(u8::MAX)) {
                // Byte `b` of `sums[s]` counts bit `8 * b + s`, so eight additions count a whole row.
                let mut sums = [[0u64; 4]; 8];
                for &row in rows {
                    let held = stem.by_row.block(row as usize, block).0;
                    for (shift, sums) in sums.iter_mut().enumerate() {
                        (0..4).for_each(|word| sums[word] += held[word] >> shift & 0x0101_0101_0101_0101);
                    }
                }
                for (end, count) in &mut ends[first..] {
                    let bit = end.index() % Block::BITS;
                    *count += sums[bit % 8][bit / 64] >> (bit % 64 / 8 * 8) & 0xff;
                }
            }
        }
        self.listed.fetch_add(ends.len(), Relaxed);
        self.stems.push(Frequencies { stem: cells, ends });
    }

    fn is_done(&self) -> bool {
        self.listed.load(Relaxed) > self.most
    }
}
