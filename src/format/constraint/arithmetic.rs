//! A comparison of two amounts, worked out for every combination of the levels of its factors.

use std::cmp::Ordering;

use super::Number;
use super::syntax::{Amount, Name, Relation};
use crate::format::source::Fault;
use crate::model::Table;

/// From here on, not every integer is a float.
const INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// A factor, and the number that each of its levels stands for.
type Axis = (usize, Vec<Number>);
type LookUp<'a> = &'a dyn Fn(&Name) -> Result<Axis, Fault>;

/// In postfix order.
enum Step {
    Number(Number),
    Axis(usize),
    Apply(char),
}

pub struct Calculation {
    axes: Vec<Axis>,
    steps: Vec<Step>,
    truncates: bool,
}

impl Calculation {
    pub fn new(sides: [&Amount; 2], truncates: bool, look_up: LookUp) -> Result<Self, Fault> {
        let mut calculation = Self { axes: Vec::new(), steps: Vec::new(), truncates };
        sides.into_iter().try_for_each(|side| calculation.push(side, look_up))?;
        Ok(calculation)
    }

    fn push(&mut self, amount: &Amount, look_up: LookUp) -> Result<(), Fault> {
        match amount {
            Amount::Number(number) => self.steps.push(Step::Number(*number)),
            Amount::Factor(name) => {
                let axis = look_up(name)?;
                let known = self.axes.iter().position(|other| other.0 == axis.0);
                self.steps.push(Step::Axis(known.unwrap_or(self.axes.len())));
                self.axes.extend(known.is_none().then_some(axis));
            }
            Amount::Chain(first, rest) => {
                self.push(first, look_up)?;
                for (sign, next) in rest {
                    self.push(next, look_up)?;
                    self.steps.push(Step::Apply(*sign));
                }
            }
        }
        Ok(())
    }

    fn cells(&self) -> usize {
        self.axes.iter().fold(1, |cells, axis| axis.1.len().saturating_mul(cells))
    }

    /// The cells of the table, counted several times if each takes long to work out.
    pub fn cost(&self) -> usize {
        const STEPS_PER_CELL: usize = 16;
        self.cells().saturating_mul(self.steps.len().div_ceil(STEPS_PER_CELL))
    }

    pub fn table(&self, relation: Relation) -> Table {
        let (mut levels, mut reals, mut integers) = (vec![0; self.axes.len()], Vec::new(), Vec::new());
        let mut holds = |levels: &[usize]| {
            let mut is_large = false;
            let apply = |a: f64, sign, b: f64| {
                is_large |= a.abs() >= INEXACT || b.abs() >= INEXACT;
                self.apply(a, sign, b)
            };
            let [a, b] = self.sides(levels, &mut reals, |number| number.real, apply);
            if (is_large || a.abs() >= INEXACT || b.abs() >= INEXACT)
                && let [Some(a), Some(b)] = self.sides(
                    levels,
                    &mut integers,
                    |number| number.integer,
                    |a, sign, b| self.apply_exactly(a?, sign, b?),
                )
            {
                return relation.admits(a.cmp(&b));
            }
            order(a, b).is_some_and(|order| relation.admits(order))
        };
        let mut allowed = Vec::with_capacity(self.cells());
        for _ in 0..self.cells() {
            allowed.push(holds(&levels));
            for (level, (_, numbers)) in levels.iter_mut().zip(&self.axes).rev() {
                *level += 1;
                if *level < numbers.len() {
                    break;
                }
                *level = 0;
            }
        }
        Table { axes: self.axes.iter().map(|(factor, levels)| (*factor, levels.len())).collect(), allowed }
    }

    fn sides<T: Copy>(
        &self,
        levels: &[usize],
        stack: &mut Vec<T>,
        read: impl Fn(&Number) -> T,
        mut apply: impl FnMut(T, char, T) -> T,
    ) -> [T; 2] {
        stack.clear();
        for step in &self.steps {
            match *step {
                Step::Number(ref number) => stack.push(read(number)),
                Step::Axis(axis) => stack.push(read(&self.axes[axis].1[levels[axis]])),
                Step::Apply(sign) => {
                    let left = stack.len() - 2;
                    stack[left] = apply(stack[left], sign, stack[left + 1]);
                    stack.pop();
                }
            }
        }
        [stack[0], stack[1]]
    }

    /// `None` unless the result is an integer that fits.
    fn apply_exactly(&self, a: i128, sign: char, b: i128) -> Option<i128> {
        match sign {
            '+' => a.checked_add(b),
            '-' => a.checked_sub(b),
            '*' => a.checked_mul(b),
            '%' => a.checked_rem(b),
            _ => a.checked_div(b).filter(|quotient| self.truncates || quotient * b == a),
        }
    }

    fn apply(&self, a: f64, sign: char, b: f64) -> f64 {
        match sign {
            '+' if order(a, -b) == Some(Ordering::Equal) => 0.0,
            '-' if order(a, b) == Some(Ordering::Equal) => 0.0,
            '+' => a + b,
            '-' => a - b,
            '*' => a * b,
            '%' if b.fract() != 0.0 && order(a, (a / b).round() * b) == Some(Ordering::Equal) => 0.0,
            '%' => a % b,
            // Not an error, so that `b <> 0 AND a / b > 1` can be written.
            _ if b == 0.0 => f64::NAN,
            _ if self.truncates => (a / b).trunc(),
            _ => a / b,
        }
    }
}

/// Forgives the rounding of fractions, so that 0.1 + 0.2 equals 0.3.
fn order(a: f64, b: f64) -> Option<Ordering> {
    const ROUNDING: f64 = 1e-14;
    let is_rounded = (a.fract() != 0.0 || b.fract() != 0.0) && (a - b).abs() < ROUNDING * a.abs();
    if is_rounded { Some(Ordering::Equal) } else { a.partial_cmp(&b) }
}
