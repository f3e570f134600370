//! The projective space whose points are the columns of a linear array. A hyperplane is named by its normal.

use itertools::Itertools;
use rayon::prelude::*;

use crate::algebra::{self, Field, Vector};
use crate::model::Level;

/// The index of a point, in the order of `projective_points`.
pub(super) type Point = u16;

pub(super) struct Geometry {
    pub field: Field,
    pub dimension: usize,
    pub points: Vec<Vector>,
    /// For each point and one more, a 1 for each that is orthogonal to it. That last one is to all.
    orthogonal: Vec<u8>,
}

impl Geometry {
    /// The table has a byte for every two points.
    pub const MAX_POINTS: usize = 8000;

    pub fn size(order: usize, dimension: usize) -> f64 {
        (0..dimension).map(|power| (order as f64).powi(power as i32)).sum()
    }

    pub fn new(field: Field, dimension: usize) -> Self {
        let points = algebra::projective_points(&field, dimension).collect_vec();
        let mut orthogonal = vec![1; (points.len() + 1).pow(2)];
        orthogonal.par_chunks_mut(points.len() + 1).zip(&points).for_each(|(line, point)| {
            // Products with the points that start at one coordinate, from the last coordinate back.
            let (mut tails, mut end) = (vec![0], points.len());
            for (lead, &coordinate) in point.iter().enumerate().rev() {
                let (start, zero) = (end - tails.len(), field.neg(coordinate));
                line[start..end]
                    .iter_mut()
                    .zip(&tails)
                    .for_each(|(byte, &tail)| *byte = u8::from(tail == zero));
                let steps = field.elements().filter(|_| lead > 0).map(|scale| field.mul(scale, coordinate));
                tails = steps.cartesian_product(&tails).map(|(step, &tail)| field.add(step, tail)).collect();
                end = start;
            }
        });
        Self { field, dimension, points, orthogonal }
    }

    /// How many points start with 1. They come first.
    pub fn affine(&self) -> usize {
        self.field.order().pow(self.dimension as u32 - 1)
    }

    /// Stands for the normal of points that span less than a hyperplane.
    pub fn degenerate(&self) -> Point {
        self.points.len() as Point
    }

    #[inline(always)]
    pub fn orthogonal(&self, point: Point) -> &[u8] {
        let stride = self.points.len() + 1;
        &self.orthogonal[usize::from(point) * stride..][..stride]
    }

    pub fn point(&self, vector: &[Level]) -> Point {
        let Some(lead) = vector.iter().position(|&coordinate| coordinate != 0) else {
            return self.degenerate();
        };
        let (order, scale) = (self.field.order(), self.field.inverse(vector[lead]));
        let (mut number, mut from_here) = (0, 1);
        for &coordinate in &vector[lead + 1..] {
            number = number * order + usize::from(self.field.mul(coordinate, scale));
            from_here = from_here * order + 1;
        }
        (self.points.len() - from_here + number) as Point
    }

    /// From a basis of the vectors orthogonal to some points, writes one that also is to `point`, a vector
    /// shorter. It is all zeros if `point` depends on the others.
    pub fn narrow(&self, basis: &[Level], point: Point, narrowed: &mut [Level]) {
        let (field, point) = (&self.field, &self.points[usize::from(point)]);
        let products = basis.chunks(self.dimension).map(|vector| (vector, field.dot(vector, point)));
        let mut pivot: Option<(&[Level], Level)> = None;
        let mut outputs = narrowed.chunks_mut(self.dimension);
        for (vector, product) in products {
            if pivot.is_none() && product != 0 {
                pivot = Some((vector, field.neg(field.inverse(product))));
            } else if let Some(output) = outputs.next() {
                let (pivot, scale) =
                    pivot.map_or((vector, 0), |(pivot, scale)| (pivot, field.mul(scale, product)));
                for ((output, &own), &other) in output.iter_mut().zip(vector).zip(pivot) {
                    *output = field.add(own, field.mul(scale, other));
                }
            }
        }
        if pivot.is_none() {
            narrowed.fill(0);
        }
    }

    /// All points in the order in which one linear map visits them: the states of a shift register.
    pub fn singer_cycle(&self) -> Vec<Point> {
        let taps = (0..self.dimension).map(|_| self.field.elements()).multi_cartesian_product();
        let orbit = |taps: Vector| {
            let next = |state: &Vector| Some([&state[1..], &[self.field.dot(state, &taps)]].concat());
            let states = std::iter::successors(next(&self.points[0]), next).map(|state| self.point(&state));
            std::iter::once(0).chain(states.take_while(|&point| point != 0)).collect_vec()
        };
        let mut orbits = taps.filter(|taps| taps[0] != 0).map(orbit);
        orbits.find(|orbit| orbit.len() == self.points.len()).expect("a primitive polynomial exists")
    }
}
