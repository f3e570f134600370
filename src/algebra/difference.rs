//! Difference matrices. D(r, c, s) has r rows and c columns over a group of order s, and the difference of
//! any two columns holds each element equally often. Over two elements it is part of a Hadamard matrix.

use std::sync::LazyLock;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use super::{Field, Stored, Vector, divisors, hadamard, prime_power};
use crate::model::Level;

static FOUND: LazyLock<Vec<Stored>> = LazyLock::new(|| Stored::read_all(include_str!("differences.txt")));

/// Stacking tries every split of the rows, and taller matrices gain little from it.
const TALLEST_STACK: usize = 200;

/// The additive group of the field of its order or, with no such field, the cyclic group.
pub struct Group {
    order: usize,
    field: Option<Field>,
}

impl Group {
    pub fn new(order: usize) -> Self {
        Self { order, field: Field::new(order) }
    }

    #[inline(always)]
    pub fn add(&self, a: Level, b: Level) -> Level {
        match &self.field {
            Some(field) => field.add(a, b),
            None => ((usize::from(a) + usize::from(b)) % self.order) as Level,
        }
    }

    pub fn sub(&self, a: Level, b: Level) -> Level {
        self.add(a, self.field.as_ref().map_or(self.order as Level - b, |field| field.neg(b)))
    }

    /// The Kronecker sum of two columns. The second changes fastest.
    pub fn sum(&self, slow: &[Level], fast: &[Level]) -> Vector {
        let mut sum = Vec::with_capacity(slow.len() * fast.len());
        slow.iter().for_each(|&a| sum.extend(fast.iter().map(|&b| self.add(a, b))));
        sum
    }
}

#[derive(Clone, Copy)]
enum Recipe {
    /// A column of zeros and, if the order divides the rows, a balanced one.
    Trivial,
    /// The multiplication table of the field with an element for each row, cut down to the group.
    Table,
    Paley,
    AddelmanKempthorne,
    Found(&'static Stored),
    /// These two hold the rows of the first part.
    Kronecker(usize),
    Stack(usize),
}

/// Remembers the widest matrix that it can make for each number of rows and order.
#[derive(Default)]
pub struct Differences(FxHashMap<(usize, usize), (usize, Recipe)>);

impl Differences {
    pub fn width(&mut self, rows: usize, order: usize) -> usize {
        self.widest(rows, order).0
    }

    /// The most columns of a *tower*: a difference matrix on all its rows but one factor of `order`, with a
    /// shorter tower beside that.
    pub fn tower_width(&mut self, rows: usize, order: usize) -> usize {
        if order == 2 {
            self.width(rows, 2) - 1
        } else if rows.is_multiple_of(order) {
            self.width(rows / order, order) + self.tower_width(rows / order, order)
        } else {
            0
        }
    }

    fn widest(&mut self, rows: usize, order: usize) -> (usize, Recipe) {
        if !rows.is_multiple_of(order) {
            return (1, Recipe::Trivial);
        }
        if let Some(&known) = self.0.get(&(rows, order)) {
            return known;
        }
        let mut options = vec![(2, Recipe::Trivial)];
        for part in divisors(rows).into_iter().filter(|&part| 1 < part && part <= rows / part) {
            options.push((self.width(part, order) * self.width(rows / part, order), Recipe::Kronecker(part)));
        }
        options.extend(square(rows, order).map(|recipe| (rows, recipe)));
        let found = FOUND.iter().filter(|found| (found.rows(), found.label) == (rows, order));
        options.extend(found.map(|found| (found.columns.len(), Recipe::Found(found))));
        // Over two elements, a product is as wide as a stack or wider.
        if rows <= TALLEST_STACK && order > 2 {
            for part in (order..=rows / 2).step_by(order) {
                options
                    .push((self.width(part, order).min(self.width(rows - part, order)), Recipe::Stack(part)));
            }
        }
        let best = options.into_iter().rev().max_by_key(|option| option.0).expect("the trivial one");
        self.0.insert((rows, order), best);
        best
    }

    /// Up to `width` columns. The first is zero, so the others are balanced.
    pub fn build(&mut self, rows: usize, group: &Group, count: usize) -> Vec<Vector> {
        let order = group.order;
        let tabulate = |entry: &dyn Fn(usize, usize) -> usize| {
            (0..count).map(|column| (0..rows).map(|row| entry(row, column) as Level).collect()).collect_vec()
        };
        let columns = match if count <= 2 { Recipe::Trivial } else { self.widest(rows, order).1 } {
            Recipe::Trivial => tabulate(&|row, column| row * column % order),
            Recipe::Table => {
                let field = Field::new(rows).expect("a prime power");
                tabulate(&|row, column| usize::from(field.mul(row as Level, column as Level)) % order)
            }
            Recipe::Paley => hadamard::paley(rows, count),
            Recipe::AddelmanKempthorne => {
                let field = group.field.as_ref().expect("a prime power");
                tabulate(&|row, column| addelman_kempthorne(field, row, column).into())
            }
            Recipe::Found(found) => found.columns[..count].to_vec(),
            Recipe::Kronecker(part) => {
                let few = count.min(self.width(rows / part, order));
                let (fast, slow) =
                    (self.build(part, group, count.div_ceil(few)), self.build(rows / part, group, few));
                iproduct!(&fast, &slow).take(count).map(|(fast, slow)| group.sum(slow, fast)).collect()
            }
            Recipe::Stack(part) => {
                let (top, bottom) = (self.build(part, group, count), self.build(rows - part, group, count));
                top.into_iter().zip(bottom).map(|(top, bottom)| [top, bottom].concat()).collect()
            }
        };
        let from_first =
            |column: &Vector| column.iter().zip(&columns[0]).map(|(&a, &b)| group.sub(a, b)).collect();
        columns.iter().map(from_first).collect()
    }

    /// The columns of the widest matrix in which each column is balanced within each of some equal slices.
    pub fn sliced_width(&mut self, rows: usize, slices: usize, order: usize) -> usize {
        self.slicing(rows, slices, order).0
    }

    /// The matrix is a Kronecker sum, whose second part gives up its zero column. Over two elements that part
    /// can also halve the slices, by giving up another. The answer is the width, and the columns given up.
    fn slicing(&mut self, rows: usize, slices: usize, order: usize) -> (usize, usize) {
        let ways = if order == 2 && slices.is_multiple_of(2) { 1..=2 } else { 1..=1 };
        let width = |spent: usize| {
            let outer = slices / spent;
            (self.width(outer, order) * (self.width(rows / outer, order) - spent), spent)
        };
        ways.map(width).max().expect("one way at least")
    }

    /// Up to `sliced_width` columns, for rows that `slice_of` puts in the slices.
    pub fn build_sliced(
        &mut self,
        slice_of: &[Level],
        slices: usize,
        group: &Group,
        count: usize,
    ) -> Vec<Vector> {
        if count == 0 {
            return Vec::new();
        }
        let (rows, spent) = (slice_of.len(), self.slicing(slice_of.len(), slices, group.order).1);
        let (outer, height) = (slices / spent, rows * spent / slices);
        let few = count.min(self.width(outer, group.order));
        let (slow, fast) =
            (self.build(outer, group, few), self.build(height, group, spent + count.div_ceil(few)));
        let own_order = (0..rows).sorted_by_key(|&row| (row / height, fast[spent - 1][row % height]));
        let mut source = vec![0; rows];
        (0..rows).sorted_by_key(|&row| slice_of[row]).zip(own_order).for_each(|(row, own)| source[row] = own);
        let sums = iproduct!(&fast[spent..], &slow).take(count).map(|(fast, slow)| group.sum(slow, fast));
        sums.map(|sum| source.iter().map(|&row| sum[row]).collect()).collect()
    }
}

/// A formula for as many columns as rows, which the order divides.
fn square(rows: usize, order: usize) -> Option<Recipe> {
    let (prime, _) = prime_power(order).filter(|_| order <= Field::MAX_ORDER)?;
    if rows <= Field::MAX_ORDER && prime_power(rows).is_some() {
        Some(Recipe::Table)
    } else if order == 2 {
        hadamard::paley_field(rows).map(|_| Recipe::Paley)
    } else {
        (rows == 2 * order && prime > 2).then_some(Recipe::AddelmanKempthorne)
    }
}

/// An entry of D(2q, 2q, q) for odd q. Between its left and right halves, the top rows differ by a square
/// and the bottom rows by a non-square, about the same vertex.
fn addelman_kempthorne(field: &Field, row: usize, column: usize) -> Level {
    let order = field.order();
    let (x, y) = ((row % order) as Level, (column % order) as Level);
    let half_x = field.mul(x, field.inverse(field.add(1, 1)));
    let scale = if column < order { 1 } else { field.exp(1) };
    if row < order {
        field.add(field.mul(x, y), field.mul(scale, field.mul(half_x, half_x)))
    } else {
        let root = field.sub(y, half_x);
        field.neg(field.mul(field.inverse(scale), field.mul(root, root)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_differences(columns: &[Vector], group: &Group) {
        for [a, b] in columns.iter().array_combinations() {
            let counts = a.iter().zip(b).map(|(&a, &b)| group.sub(a, b)).counts();
            assert!(counts.values().all(|&count| count * group.order == a.len()), "{} rows", a.len());
        }
    }

    #[test]
    fn stored_matrices_are_difference_matrices() {
        FOUND.iter().for_each(|found| assert_differences(&found.columns, &Group::new(found.label)));
    }

    #[test]
    fn every_recipe_gives_a_difference_matrix() {
        let mut known = Differences::default();
        for (order, rows) in iproduct!([2, 3, 4, 5, 6, 7, 8, 9, 25], 1..=108) {
            let (group, width) = (Group::new(order), known.width(rows, order));
            let columns = known.build(rows, &group, width);
            assert_eq!(columns.len(), width);
            assert_differences(&columns, &group);
        }
        assert_eq!([(12, 2), (36, 2), (18, 9), (12, 4)].map(|(r, s)| known.width(r, s)), [12, 36, 18, 12]);
    }
}
