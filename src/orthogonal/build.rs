//! Follows a plan. Any column of an orthogonal array does as well as another with the same levels, so
//! each step takes what it needs from a pool.

use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;

use super::plan::{Plan, Step, Sum};
use super::seeds::level_count;
use crate::algebra::{Differences, Field, Group, Vector, span};
use crate::budget::Monitor;
use crate::error::Result;
use crate::model::{Level, Rows};

/// Columns by their number of levels.
#[derive(Default)]
struct Pool(BTreeMap<usize, VecDeque<Vector>>);

impl Pool {
    fn put(&mut self, level: usize, column: Vector) {
        self.0.entry(level).or_default().push_back(column);
    }

    fn take(&mut self, level: usize) -> Vector {
        self.0.get_mut(&level).and_then(VecDeque::pop_front).expect("the plan has the column")
    }

    fn columns(&self) -> impl Iterator<Item = (usize, &Vector)> {
        self.0.iter().flat_map(|(&level, columns)| columns.iter().map(move |column| (level, column)))
    }

    fn put_all(&mut self, other: &Self, change: impl Fn(&[Level]) -> Vector) {
        other.columns().for_each(|(level, column)| self.put(level, change(column)));
    }
}

/// The rows in lexicographic order, with a column for each of `levels`.
pub(super) fn build(
    plan: &Plan,
    rows: usize,
    levels: &[usize],
    differences: &mut Differences,
    monitor: &Monitor,
) -> Result<Rows> {
    let mut pool = Builder { differences, monitor }.pool(plan, rows)?;
    let mut flat = vec![0; rows * levels.len()];
    for (factor, &level) in levels.iter().enumerate().filter(|factor| *factor.1 > 1) {
        monitor.check()?;
        flat[factor..]
            .iter_mut()
            .step_by(levels.len())
            .zip(pool.take(level))
            .for_each(|(cell, level)| *cell = level);
    }
    Ok(Rows::from_rows(levels.len(), flat.chunks_exact(levels.len()).sorted_unstable()))
}

struct Builder<'a> {
    differences: &'a mut Differences,
    monitor: &'a Monitor,
}

impl Builder<'_> {
    fn pool(&mut self, plan: &Plan, rows: usize) -> Result<Pool> {
        self.monitor.check()?;
        let mut pool = Pool::default();
        if rows > plan.rows {
            pool.put_all(&self.pool(plan, plan.rows)?, |column| column.repeat(rows / plan.rows));
            return Ok(pool);
        }
        match &plan.step {
            Step::Factorial(levels) => pool = factorial(levels.each(), rows),
            Step::Cycles(levels) => {
                levels
                    .each()
                    .for_each(|level| pool.put(level, (0..level as Level).cycle().take(rows).collect()));
            }
            Step::Parity(levels) => {
                let last = levels.each().last().expect("a factor");
                pool = factorial(levels.each().take(levels.factors() - 1), rows);
                let sum =
                    |row: usize| pool.columns().map(|(_, column)| usize::from(column[row])).sum::<usize>();
                pool.put(last, (0..rows).map(|row| (sum(row) % last) as Level).collect());
            }
            &Step::Tower { order, count } => {
                self.tower(rows, order, &Group::new(order), count)
                    .into_iter()
                    .for_each(|c| pool.put(order, c));
            }
            Step::Linear { order, factors } => {
                let field = Field::new(*order).expect("a prime power");
                for vectors in factors {
                    self.monitor.check()?;
                    let level =
                        |row: &[Level]| row.iter().fold(0, |level, digit| level * *order as Level + digit);
                    pool.put(
                        order.pow(vectors.len() as u32),
                        span(&field, vectors).iter().map(level).collect(),
                    );
                }
            }
            Step::Seed(seed) => seed.columns.iter().for_each(|c| pool.put(level_count(c), c.clone())),
            Step::Sum(sum) => pool = self.sum(sum, rows)?,
            Step::Product { parts: [a, b], fused } => {
                let (mut slow, mut fast) = (self.pool(a, a.rows)?, self.pool(b, b.rows)?);
                for &(first, second) in fused {
                    pool.put(first * second, fuse(&slow.take(first), &fast.take(second), second));
                }
                pool.put_all(&slow, |column| stretch(column, b.rows));
                pool.put_all(&fast, |column| column.repeat(a.rows));
            }
            Step::Foldover { base, folded } => {
                let (group, signs) = (Group::new(2), [0, 1].repeat(rows / folded.rows / 2));
                pool.put_all(&self.pool(base, signs.len())?, |column| stretch(column, folded.rows));
                pool.put_all(&self.pool(folded, folded.rows)?, |column| group.sum(&signs, column));
            }
            Step::Replace { outer, hosts } => {
                pool = self.pool(outer, rows)?;
                for host in hosts {
                    let guests = self.pool(&host.plan, host.level)?;
                    for _ in 0..host.count {
                        let column = pool.take(host.level);
                        pool.put_all(&guests, |guest| {
                            column.iter().map(|&row| guest[usize::from(row)]).collect()
                        });
                    }
                }
            }
        }
        Ok(pool)
    }

    fn tower(&mut self, rows: usize, order: usize, group: &Group, count: usize) -> Vec<Vector> {
        if count == 0 {
            return Vec::new();
        } else if order == 2 {
            return self.differences.build(rows, group, count + 1).split_off(1);
        }
        let below = count.min(self.differences.tower_width(rows / order, order));
        let elements = (0..order as Level).collect_vec();
        let shorter = self.tower(rows / order, order, group, below).into_iter().map(|c| stretch(&c, order));
        let matrix = self.differences.build(rows / order, group, count - below);
        shorter.chain(matrix.iter().map(|column| group.sum(column, &elements))).collect()
    }

    fn sum(&mut self, sum: &Sum, rows: usize) -> Result<Pool> {
        let &Sum { order, tower_rows, ref fused, mut count, .. } = sum;
        let (group, height) = (Group::new(order), rows / tower_rows);
        let width = count.min(self.differences.width(height, order));
        let most = self.differences.tower_width(tower_rows, order);
        let tower =
            self.tower(tower_rows, order, &group, most.min(fused.factors() + count.div_ceil(width.max(1))));
        let (mut beside, mut pool) = (self.pool(&sum.beside, height)?, Pool::default());
        let (whole, mut partners) = (self.differences.build(height, &group, width), fused.each());
        for column in tower {
            self.monitor.check()?;
            let sliced = partners.next().map(|slices| {
                let partner = beside.take(slices);
                pool.put(slices * order, fuse(&partner, &column, order));
                let width = count.min(self.differences.sliced_width(height, slices, order));
                self.differences.build_sliced(&partner, slices, &group, width)
            });
            for shift in sliced.as_ref().unwrap_or(&whole).iter().take(count) {
                pool.put(order, group.sum(shift, &column));
                count -= 1;
            }
        }
        pool.put_all(&beside, |column| stretch(column, tower_rows));
        Ok(pool)
    }
}

fn factorial(levels: impl Iterator<Item = usize>, rows: usize) -> Pool {
    let (mut pool, mut run) = (Pool::default(), rows);
    for level in levels {
        run /= level;
        pool.put(level, stretch(&(0..level as Level).collect_vec(), run).repeat(rows / run / level));
    }
    pool
}

fn stretch(column: &[Level], times: usize) -> Vector {
    column.iter().flat_map(|&level| std::iter::repeat_n(level, times)).collect()
}

/// A level for each pair of levels, in the product of two columns.
fn fuse(slow: &[Level], fast: &[Level], fast_levels: usize) -> Vector {
    slow.iter().flat_map(|&a| fast.iter().map(move |&b| a * fast_levels as Level + b)).collect()
}
