//! Difference matrices D(4p, 4p, p) of four by four blocks, each a quadratic form in its row and column.

use std::time::Instant;

use itertools::{Itertools, iproduct};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::Columns;

/// A column of blocks: for each, the coefficients of x², xy and y².
type Strip = [[usize; 3]; 4];

fn column(strip: &Strip, y: usize, prime: usize) -> impl Iterator<Item = usize> {
    iproduct!(strip, 0..prime).map(move |([a, b, c], x)| (a * x * x + b * x * y + c * y * y) % prime)
}

fn fit(first: &Strip, second: &Strip, prime: usize) -> bool {
    iproduct!(0..prime, 0..prime).all(|(y, z)| {
        let mut counts = [0; 36];
        column(first, y, prime).zip(column(second, z, prime)).all(|(a, b)| {
            let count = &mut counts[(a + prime - b) % prime];
            *count += 1;
            *count <= 4
        })
    })
}

pub fn search(prime: usize, deadline: Instant) -> Option<Columns> {
    let rng = &mut Pcg64Mcg::seed_from_u64(0);
    let firsts =
        (0..prime).combinations_with_replacement(3).map(|c| [0, c[0], c[1], c[2]].map(|c| [0, 1, c]));
    let firsts = firsts.sorted_by_cached_key(|_| rng.random::<u32>());
    let strips = firsts.take_while(|_| Instant::now() < deadline).find_map(|first| complete(first, prime))?;
    let columns = iproduct!(&strips, 0..prime);
    Some(columns.map(|(strip, y)| column(strip, y, prime).map(|level| level as u8).collect()).collect())
}

/// Scaling and shifting rows and columns fixes the other coefficients of the first strip and the first blocks.
fn complete(first: Strip, prime: usize) -> Option<[Strip; 4]> {
    let forms = iproduct!(1..prime, 1..prime, 0..prime).map(|(a, b, c)| [a, b, c]).collect_vec();
    let all = iproduct!(1..prime, &forms, &forms, &forms).map(|(a, &f, &g, &h)| [[a, 1, 0], f, g, h]);
    let strips = all.filter(|strip| fit(&first, strip, prime)).collect_vec();
    let mut pairs = strips.iter().array_combinations().filter(|[a, b]| fit(a, b, prime));
    pairs.find_map(|[a, b]| {
        Some([first, *a, *b, *strips.iter().find(|c| fit(a, c, prime) && fit(b, c, prime))?])
    })
}
