//! Local search for a covering perfect hash family: in some row, any t columns hold independent points.
//!
//! It keeps the hyperplane that each t - 1 columns span in each row. One pass over those then prices every
//! point for every cell of a column, since a set is covered in the rows where its last point is off that plane.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use smallvec::SmallVec;

use super::geometry::{Geometry, Point};
use super::gibbs;
use crate::algebra::binomial;
use crate::model::Level;

type Columns = SmallVec<[u16; 8]>;

#[derive(Clone)]
pub(super) struct HashSearch<'a> {
    geometry: &'a Geometry,
    /// For each row, a point for each column.
    pub family: Vec<Vec<Point>>,
    /// Cells take only so many of the first points.
    choices: usize,
    /// Each set of t - 1 columns, in colexicographic order.
    members: Vec<u16>,
    /// `ranks[size][column]` is what a set's `size`-th smallest column adds to its index.
    ranks: Vec<Vec<usize>>,
    /// For each row and set.
    normals: Vec<Vec<Point>>,
    pub uncovered: Vec<Columns>,
    pub work: u64,
    rng: Pcg64Mcg,
    // Room for one step. For each set, how many rows cover it with the column, and the last that does.
    covers: Vec<u16>,
    critical: Vec<usize>,
    costs: Vec<i16>,
}

impl<'a> HashSearch<'a> {
    pub fn new(geometry: &'a Geometry, family: Vec<Vec<Point>>, choices: usize, seed: u64) -> Self {
        let (columns, size) = (family[0].len(), geometry.dimension - 1);
        let ranks = (1..=size).map(|size| (0..columns).map(|c| binomial(c, size).round() as usize).collect());
        let falling = (0..columns as u16).rev().combinations(size).flatten().collect_vec();
        let sets = falling.len() / size;
        let mut this = Self {
            geometry,
            choices,
            members: falling.into_iter().rev().collect(),
            ranks: ranks.collect(),
            normals: vec![vec![0; sets]; family.len()],
            uncovered: Vec::new(),
            work: 0,
            rng: Pcg64Mcg::seed_from_u64(seed),
            covers: vec![0; sets],
            critical: Vec::new(),
            costs: vec![0; family.len() * choices],
            family,
        };
        (0..this.family.len()).for_each(|row| this.renew_normals(row, None));
        for column in size..columns {
            // The sets of earlier columns come first.
            this.find_critical(column, this.ranks[size - 1][column]);
            this.list_uncovered(column, |_, _| false);
        }
        this
    }

    fn members(&self, set: usize) -> &[u16] {
        let size = self.geometry.dimension - 1;
        &self.members[set * size..][..size]
    }

    /// Of the sets through a column, or of all.
    fn renew_normals(&mut self, row: usize, through: Option<usize>) {
        let dimension = self.geometry.dimension;
        let mut bases = vec![0; dimension.pow(3)];
        (0..dimension).for_each(|at| bases[at * dimension + at] = 1);
        if let Some(column) = through {
            let identity = bases[..dimension.pow(2)].to_vec();
            let narrowed = &mut bases[..dimension * (dimension - 1)];
            self.geometry.narrow(&identity, self.family[row][column], narrowed);
        }
        self.extend_set(row, through, dimension - usize::from(through.is_some()), &mut bases, (0, 0), 0);
    }

    /// `bases` starts with `vectors` that are orthogonal to the columns chosen so far. Those before `from`
    /// number `place.0` and add `place.1` to the index.
    fn extend_set(
        &mut self,
        row: usize,
        through: Option<usize>,
        vectors: usize,
        bases: &mut [Level],
        place: (usize, usize),
        from: usize,
    ) {
        let (basis, deeper) = bases.split_at_mut(vectors * self.geometry.dimension);
        let pass = |ranks: &[Vec<usize>], (size, index): (usize, usize), column: usize| {
            (size + 1, index + ranks[size][column])
        };
        if vectors == 1 {
            let place = through
                .filter(|&column| column >= from)
                .map_or(place, |column| pass(&self.ranks, place, column));
            self.normals[row][place.1] = self.geometry.point(basis);
            self.work += 8 * self.geometry.dimension as u64;
            return;
        }
        let mut place = place;
        for column in from..self.family[row].len() {
            if through == Some(column) {
                place = pass(&self.ranks, place, column);
                continue;
            }
            let narrowed = &mut deeper[..(vectors - 1) * self.geometry.dimension];
            self.geometry.narrow(basis, self.family[row][column], narrowed);
            self.extend_set(row, through, vectors - 1, deeper, pass(&self.ranks, place, column), column + 1);
        }
    }

    /// Lists those of the first sets that, with this column, at most one row covers.
    #[inline(always)]
    fn find_critical(&mut self, column: usize, sets: usize) {
        self.covers[..sets].fill(0);
        for (row, (points, normals)) in self.family.iter().zip(&self.normals).enumerate() {
            let (orthogonal, cover) = (self.geometry.orthogonal(points[column]), 1 << 8 | row as u16);
            for (covers, &normal) in self.covers[..sets].iter_mut().zip(normals) {
                *covers = covers.wrapping_add(cover * u16::from(1 - orthogonal[usize::from(normal)]));
            }
        }
        self.critical.resize(sets + 1, 0);
        let mut count = 0;
        for (set, &covers) in self.covers[..sets].iter().enumerate() {
            self.critical[count] = set;
            count += usize::from(covers < 2 << 8);
        }
        self.critical.truncate(count);
        self.work += (sets * (2 + self.family.len()) / 2 + 6 * count) as u64;
    }

    /// Adds the critical sets that no row covers, given whether a change `is_saved` or lost each.
    fn list_uncovered(&mut self, column: usize, is_changed: impl Fn(&Self, usize) -> bool) {
        for &set in &self.critical {
            if (self.covers[set] == 0) != is_changed(self, set)
                && !self.members(set).contains(&(column as u16))
            {
                self.uncovered.push(self.members(set).iter().copied().chain([column as u16]).collect());
            }
        }
    }

    /// Gives one cell in a column of an uncovered set a new point, the fewer sets left uncovered the likelier.
    pub fn step(&mut self, odds: u32) {
        let Some(columns) = self.uncovered.choose(&mut self.rng) else { return };
        let column = usize::from(*columns.choose(&mut self.rng).expect("a set has columns"));
        let choice = dispatch!(crate::simd::level(), simd => choose_point(simd, self, column, odds));
        let (row, point) = (choice / self.choices, (choice % self.choices) as Point);
        if self.family[row][column] == point {
            return;
        }
        self.uncovered.retain(|columns| !columns.contains(&(column as u16)));
        self.work += 3 * self.uncovered.len() as u64;
        let orthogonal = self.geometry.orthogonal(point);
        self.list_uncovered(column, |this, set| {
            let misses = orthogonal[usize::from(this.normals[row][set])] == 1;
            if this.covers[set] == 0 { !misses } else { misses && usize::from(this.covers[set] as u8) == row }
        });
        self.family[row][column] = point;
        self.renew_normals(row, Some(column));
    }
}

/// Returns a row times `choices`, plus a point.
#[simd]
fn choose_point<S: Simd>(_: S, search: &mut HashSearch<'_>, column: usize, odds: u32) -> usize {
    search.find_critical(column, search.covers.len());
    search.costs.fill(0);
    for &set in &search.critical {
        let sole = usize::from(search.covers[set] as u8);
        let rows = match search.covers[set] {
            0 if search.members(set).contains(&(column as u16)) => continue,
            0 => 0..search.family.len(),
            _ => sole..sole + 1,
        };
        for row in rows {
            let costs = &mut search.costs[row * search.choices..][..search.choices];
            let on_plane = search.geometry.orthogonal(search.normals[row][set]);
            costs.iter_mut().zip(on_plane).for_each(|(cost, &on)| *cost = cost.saturating_add(on.into()));
            search.work += 4 + search.choices as u64 / 24;
        }
    }
    for (costs, points) in search.costs.chunks_mut(search.choices).zip(&search.family) {
        let present = costs[usize::from(points[column])];
        costs.iter_mut().for_each(|cost| *cost -= present);
    }
    search.work += 2 * search.costs.len() as u64;
    gibbs::choose(&search.costs, odds, &mut search.rng)
}
