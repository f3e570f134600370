//! Covering perfect hash families (Sherwood, Martirosyan and Colbourn): each row of one spans a linear array,
//! and together those cover every set of columns. They hold most records from strength 3 on.

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::direct::stack_sharing_constants;
use super::geometry::{Geometry, Point};
use super::hash_search::HashSearch;
use super::{Pattern, Shape};
use crate::algebra;
use crate::algebra::binomial;
use crate::budget::Budget;
use crate::model::Rows;

/// Up to this `load` a search ends within a few sweeps, and beyond the second it has never been seen to.
const EASY_LOAD: f64 = 0.13;
const HOPELESS_LOAD: f64 = 0.9;
/// The search stores a number for each row and set of t - 1 columns.
const MAX_SETS: f64 = 2e6;
/// Row numbers must add up within a byte's pairs.
const MAX_ROWS: usize = 22;
/// Each lane's preference for a move that leaves one set fewer uncovered.
const ODDS: [u32; 2] = [25, 80];

#[derive(Clone, Copy)]
struct Plan {
    rows: usize,
    /// Points that all start with 1 make the arrays share their constant rows.
    is_affine: bool,
}

impl Plan {
    fn size(self, shape: Shape) -> f64 {
        let shared = if self.is_affine { shape.levels as f64 } else { 1.0 };
        self.rows as f64 * (shape.least_rows() - shared) + shared
    }

    /// The sets that random points would leave uncovered, against the bits of freedom in choosing the points.
    fn load(self, shape: Shape) -> f64 {
        let order = shape.levels as f64;
        let share_of_flat = |rank: usize| match self.is_affine {
            true => order.powi(rank as i32 - shape.strength as i32),
            false => Geometry::size(shape.levels, rank) / Geometry::size(shape.levels, shape.strength),
        };
        let dependent = 1.0 - (1..shape.strength).map(|rank| 1.0 - share_of_flat(rank)).product::<f64>();
        let bits =
            (shape.least_rows() as u128).ilog2() as usize * (shape.strength - 1) * self.rows * shape.factors;
        binomial(shape.factors, shape.strength) * dependent.powi(self.rows as i32) * shape.strength as f64
            / bits as f64
    }
}

pub(super) fn patterns(
    shape: Shape,
    ceiling: usize,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> Vec<Pattern> {
    let Some(field) = shape.fields(ceiling / 2 + shape.levels).next() else { return Vec::new() };
    let over_field = Shape { levels: field.order(), ..shape };
    if shape.strength < 3
        || Geometry::size(field.order(), shape.strength) > Geometry::MAX_POINTS as f64
        || binomial(shape.factors, shape.strength - 1) > MAX_SETS
    {
        return Vec::new();
    }
    let plans = (2..=MAX_ROWS).flat_map(|rows| [true, false].map(|is_affine| Plan { rows, is_affine }));
    let mut plans = plans.filter(|plan| plan.size(over_field) < ceiling as f64).collect_vec();
    plans.truncate(
        plans.iter().position(|plan| plan.load(over_field) <= EASY_LOAD).map_or(usize::MAX, |at| at + 1),
    );
    // Shift registers give two rows that no search would find, for as many columns as there are points at most.
    let may_shift = shape.factors as f64 <= Geometry::size(field.order(), shape.strength);
    plans.retain(|plan| {
        plan.load(over_field) <= HOPELESS_LOAD || (may_shift && (plan.rows, plan.is_affine) == (2, false))
    });
    if plans.is_empty() {
        return Vec::new();
    }
    let geometry = &Geometry::new(field, shape.strength);
    let (mut whole, mut partial) = (None, None);
    for &plan in plans.iter().rev() {
        let search = attempt(geometry, over_field, plan, budget, rng);
        if search.uncovered.is_empty() {
            whole = Some((plan, search));
        } else {
            partial = Some((plan, search)).filter(|(_, search)| search.uncovered.len() <= shape.factors);
            break;
        }
    }
    let pattern = |(plan, search): (Plan, HashSearch)| Pattern {
        rows: shape.fuse(&expand(geometry, plan, &search.family), over_field.levels),
        is_complete: search.uncovered.is_empty(),
    };
    whole.into_iter().chain(partial).map(pattern).collect()
}

/// The search that left the fewest sets uncovered.
fn attempt<'a>(
    geometry: &'a Geometry,
    shape: Shape,
    plan: Plan,
    budget: &mut Budget,
    rng: &mut Pcg64Mcg,
) -> HashSearch<'a> {
    let choices = if plan.is_affine { geometry.affine() } else { geometry.points.len() };
    let random = |rng: &mut Pcg64Mcg| {
        let family = (0..plan.rows)
            .map(|_| (0..shape.factors).map(|_| rng.random_range(0..choices as Point)).collect());
        HashSearch::new(geometry, family.collect(), choices, rng.random())
    };
    let first = (plan.rows == 2 && !plan.is_affine).then(|| from_shift_registers(geometry, shape)).flatten();
    let mut lanes = [first.unwrap_or_else(|| random(rng)), random(rng)];
    let load = plan.load(shape);
    // A few sweeps are construction, which needs no budget.
    let free_steps = if load <= EASY_LOAD { 50 * plan.rows * shape.factors } else { 0 };
    let mut best = lanes[0].clone();
    budget.within(0.4, |budget| {
        let (mut steps, mut round) = (0, 8);
        while !best.uncovered.is_empty()
            && load <= HOPELESS_LOAD
            && (budget.remains() || (steps < free_steps && !budget.is_cancelled()))
        {
            let run = |(lane, odds): (&mut HashSearch<'a>, u32)| {
                let (before, mut found) = (lane.work, None::<HashSearch>);
                for _ in 0..round {
                    lane.step(odds);
                    let fewest = found.as_ref().unwrap_or(&best).uncovered.len();
                    if lane.uncovered.len() < fewest.min(shape.factors + 1) {
                        found = Some(lane.clone());
                    }
                }
                (lane.work - before, found)
            };
            let results: Vec<_> = lanes.par_iter_mut().zip(ODDS).map(run).collect();
            let work = results.iter().map(|result| result.0).max().unwrap_or(0);
            budget.spend(work);
            steps += round;
            round = if work < 2_000_000 { 2 * round } else { round };
            if let Some(found) =
                results.into_iter().filter_map(|result| result.1).min_by_key(|s| s.uncovered.len())
            {
                best = found;
            }
        }
    });
    best
}

/// Two rows that step through a Singer cycle at different paces. With opposite paces they cover all triples
/// (Raaphorst, Moura and Stevens), and on a subgroup of the cycle they sometimes cover larger sets.
fn from_shift_registers(geometry: &Geometry, shape: Shape) -> Option<HashSearch<'_>> {
    let (cycle, count) = (geometry.singer_cycle(), geometry.points.len());
    let periods = (shape.factors..=count).filter(|&period| count.is_multiple_of(period));
    let paces = match shape.strength {
        3 => periods.map(|period| (period, period - 1)).next_back().into_iter().collect_vec(),
        _ => periods
            .take_while(|&period| period <= 2 * shape.factors)
            .flat_map(|p| (2..p).map(move |c| (p, c)))
            .collect(),
    };
    let affordable = (2e7 / binomial(shape.factors, shape.strength)) as usize + 1;
    let search = |(period, pace): (usize, usize)| {
        let row = |pace: usize| {
            (0..shape.factors).map(|column| cycle[column * pace % period * (count / period)]).collect()
        };
        HashSearch::new(geometry, vec![row(1), row(pace)], count, 0)
    };
    paces.into_iter().take(affordable).map(search).min_by_key(|search| search.uncovered.len())
}

fn expand(geometry: &Geometry, plan: Plan, family: &[Vec<Point>]) -> Rows {
    let vectors = |points: &Vec<Point>| {
        points.iter().map(|&point| geometry.points[usize::from(point)].clone()).collect_vec()
    };
    if plan.is_affine {
        return stack_sharing_constants(&geometry.field, family.iter().map(vectors));
    }
    let mut rows = algebra::span(&geometry.field, &vectors(&family[0]));
    for points in &family[1..] {
        algebra::span(&geometry.field, &vectors(points)).iter().skip(1).for_each(|row| rows.push(row));
    }
    rows
}
