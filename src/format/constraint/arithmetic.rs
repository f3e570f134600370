//! A comparison of two amounts, worked out for every combination of the levels of its factors.

use std::cmp::Ordering;

use super::syntax::{Amount, Name, Relation};
use crate::format::source::Fault;
use crate::model::Table;

/// A factor, and the number that each of its levels stands for.
type Axis = (usize, Vec<f64>);
type LookUp<'a> = &'a dyn Fn(&Name) -> Result<Axis, Fault>;

/// In postfix order.
enum Step {
    Number(f64),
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
        let (mut numbers, mut stack) = (vec![0.0; self.axes.len()], Vec::new());
        let holds = |mut cell: usize| {
            for (number, (_, levels)) in numbers.iter_mut().zip(&self.axes).rev() {
                *number = levels[cell % levels.len()];
                cell /= levels.len();
            }
            self.evaluate(&numbers, &mut stack);
            order(stack[0], stack[1]).is_some_and(|order| relation.admits(order))
        };
        let allowed = (0..self.cells()).map(holds).collect();
        Table { axes: self.axes.iter().map(|(factor, levels)| (*factor, levels.len())).collect(), allowed }
    }

    /// Leaves the two sides on the stack.
    fn evaluate(&self, numbers: &[f64], stack: &mut Vec<f64>) {
        stack.clear();
        for step in &self.steps {
            match *step {
                Step::Number(number) => stack.push(number),
                Step::Axis(axis) => stack.push(numbers[axis]),
                Step::Apply(sign) => {
                    let left = stack.len() - 2;
                    stack[left] = self.apply(stack[left], sign, stack[left + 1]);
                    stack.pop();
                }
            }
        }
    }

    fn apply(&self, a: f64, sign: char, b: f64) -> f64 {
        match sign {
            '+' if order(a, -b) == Some(Ordering::Equal) => 0.0,
            '-' if order(a, b) == Some(Ordering::Equal) => 0.0,
            '+' => a + b,
            '-' => a - b,
            '*' => a * b,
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
