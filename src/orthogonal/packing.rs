//! Searches for subspaces, one for each factor, of which any `strength` are independent.
//!
//! The first try takes the least vectors that fit, as in a lexicode. Later ones start at random or, for
//! single vectors, with the powers of x modulo a random polynomial, which finds the cyclic codes.

use itertools::{Itertools, iproduct};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::algebra::{Field, Vector};
use crate::budget::Monitor;
use crate::model::Level;

/// A vector is a number, whose digits in the base of the field's order are its coordinates.
pub(super) struct Search<'a> {
    field: &'a Field,
    dimension: usize,
    size: usize,
    monitor: &'a Monitor,
    /// For each vector, the fewest chosen subspaces that span it. One that needs `strength` or more is open.
    depth: Vec<u8>,
    /// The vectors that have had each depth below `strength` - 1.
    layers: Vec<Vec<u32>>,
    chosen: Vec<Vec<usize>>,
    pub work: usize,
}

const OPEN: u8 = u8::MAX;

impl<'a> Search<'a> {
    pub fn new(field: &'a Field, dimension: usize, strength: usize, monitor: &'a Monitor) -> Self {
        let (size, layers) = (field.order().pow(dimension as u32), vec![Vec::new(); strength - 1]);
        Self { field, dimension, size, monitor, depth: Vec::new(), layers, chosen: Vec::new(), work: 0 }
    }

    /// `ranks` has the dimension of each subspace, in falling order. The first try is made whatever is `allowed`.
    pub fn run(&mut self, ranks: &[usize], allowed: usize) -> Option<Vec<Vec<Vector>>> {
        let rng = &mut Pcg64Mcg::seed_from_u64(0);
        // A small space has few different tries.
        for attempt in 0..4 * self.size {
            self.clear();
            if attempt > 0 && ranks[0] == 1 {
                self.choose_powers(rng.random_range(0..self.size), ranks.len());
            }
            let mut cursor = 0;
            let is_complete = ranks[self.chosen.len()..].iter().all(|&rank| {
                if attempt > 0 && rank > 1 {
                    cursor = rng.random_range(0..self.size);
                }
                self.choose_from(&mut cursor, rank).is_some() && !self.monitor.is_cancelled()
            });
            if is_complete {
                let vectors = |basis: &Vec<usize>| basis.iter().map(|&v| self.digits(v).collect()).collect();
                return Some(self.chosen.iter().map(vectors).collect());
            } else if self.work >= allowed || self.monitor.is_cancelled() {
                break;
            }
        }
        None
    }

    fn clear(&mut self) {
        self.depth.clear();
        self.depth.resize(self.size, OPEN);
        self.depth[0] = 0;
        self.layers.iter_mut().for_each(Vec::clear);
        self.layers[0].push(0);
        self.chosen.clear();
        self.work += self.size;
    }

    /// Up to `count` powers of x, where x to the power of the dimension is `rest`.
    fn choose_powers(&mut self, rest: usize, count: usize) {
        let (mut power, order) = (1, self.field.order());
        while self.chosen.len() < count && self.depth[power] == OPEN && !self.monitor.is_cancelled() {
            self.choose(vec![power], &self.extend(&[0], power));
            power =
                self.add(power * order % self.size, self.scale(rest, (power * order / self.size) as Level));
        }
    }

    /// The first subspace that fits, going round from the cursor.
    fn choose_from(&mut self, cursor: &mut usize, rank: usize) -> Option<()> {
        let (mut basis, mut span) = (Vec::new(), vec![0]);
        for _ in 0..rank {
            let is_open = |vector: usize| self.depth[vector] == OPEN;
            let fits = |&v: &usize| is_open(v) && span.iter().all(|&other| is_open(self.add(v, other)));
            *cursor = (*cursor..self.size).chain(0..*cursor).find(fits)?;
            basis.push(*cursor);
            span = self.extend(&span, *cursor);
        }
        self.choose(basis, &span);
        Some(())
    }

    fn choose(&mut self, basis: Vec<usize>, span: &[usize]) {
        let cost = if self.field.prime() == 2 { 3 } else { 6 * self.dimension };
        for layer in (0..self.layers.len()).rev() {
            self.work += 300 + cost * span.len() * self.layers[layer].len();
            for (index, &step) in iproduct!(0..self.layers[layer].len(), &span[1..]) {
                let sum = self.add(self.layers[layer][index] as usize, step);
                if usize::from(self.depth[sum]) > layer + 1 {
                    self.depth[sum] = layer as u8 + 1;
                    self.layers.get_mut(layer + 1).into_iter().for_each(|next| next.push(sum as u32));
                }
            }
        }
        self.chosen.push(basis);
    }

    /// The span with one more vector. Zero stays first.
    fn extend(&self, span: &[usize], vector: usize) -> Vec<usize> {
        let multiples = self.field.elements().map(|scalar| self.scale(vector, scalar));
        iproduct!(multiples, span).map(|(multiple, &other)| self.add(multiple, other)).collect_vec()
    }

    fn digits(&self, vector: usize) -> impl Iterator<Item = Level> + use<> {
        let order = self.field.order() as u32;
        let quotients = std::iter::successors(Some(vector as u32), move |rest| Some(rest / order));
        quotients.take(self.dimension).map(move |rest| (rest % order) as Level)
    }

    fn number(&self, digits: impl Iterator<Item = Level>) -> usize {
        let add = |(sum, unit), digit| (sum + unit * usize::from(digit), unit * self.field.order());
        digits.fold((0, 1), add).0
    }

    #[inline(always)]
    fn add(&self, a: usize, b: usize) -> usize {
        if self.field.prime() == 2 {
            return a ^ b;
        }
        self.number(self.digits(a).zip(self.digits(b)).map(|(a, b)| self.field.add(a, b)))
    }

    fn scale(&self, vector: usize, scalar: Level) -> usize {
        self.number(self.digits(vector).map(|digit| self.field.mul(digit, scalar)))
    }
}
