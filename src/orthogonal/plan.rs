//! A recipe for an array, and its description in words.

use std::rc::Rc;

use itertools::Itertools;

use super::levels::Levels;
use crate::algebra::{Stored, Vector};

pub(super) struct Plan {
    /// Where more rows are wanted, the array is repeated.
    pub rows: usize,
    pub step: Step,
}

pub(super) enum Step {
    Factorial(Levels),
    /// Each factor goes round its levels, which is enough for strength 1.
    Cycles(Levels),
    /// The smallest factor, whose levels divide those of the others, is their sum.
    Parity(Levels),
    /// Columns of strength 2 from a tower of difference matrices.
    Tower {
        order: usize,
        count: usize,
    },
    /// Each factor has some vectors over the field, and a digit of its level for each.
    Linear {
        order: usize,
        factors: Vec<Vec<Vector>>,
    },
    Seed(&'static Stored),
    Sum(Sum),
    /// Every row of one array with every row of the other. A column of each is fused for each pair of levels.
    Product {
        parts: [Rc<Plan>; 2],
        fused: Vec<(usize, usize)>,
    },
    /// The two-level columns of `folded`, complemented in half of the rows of `base`: an odd strength from the
    /// even one below.
    Foldover {
        base: Rc<Plan>,
        folded: Rc<Plan>,
    },
    Replace {
        outer: Rc<Plan>,
        hosts: Vec<Host>,
    },
}

/// The Kronecker sum of a tower and a difference matrix, beside an array on the rows of that matrix.
pub(super) struct Sum {
    pub order: usize,
    pub tower_rows: usize,
    pub beside: Rc<Plan>,
    /// These columns of `beside` are each fused with one of the tower's.
    pub fused: Levels,
    /// How many columns of `order` levels are wanted.
    pub count: usize,
}

/// Columns whose levels stand for the rows of a smaller array.
pub(super) struct Host {
    pub level: usize,
    pub count: usize,
    pub guests: Levels,
    pub plan: Rc<Plan>,
}

impl Plan {
    pub fn new(rows: usize, step: Step) -> Rc<Self> {
        Rc::new(Self { rows, step })
    }

    pub fn replacing(self: Rc<Self>, hosts: Vec<Host>) -> Rc<Self> {
        if hosts.is_empty() { self } else { Self::new(self.rows, Step::Replace { outer: self, hosts }) }
    }

    pub fn describe(&self) -> String {
        let rows = self.rows;
        match &self.step {
            Step::Factorial(_) if rows == 1 => "a single row".into(),
            Step::Factorial(levels) => format!("full factorial {levels}"),
            Step::Cycles(_) => "each factor's levels in turn".into(),
            Step::Parity(levels) => format!("{levels} with one factor the sum of the others"),
            &Step::Tower { order, .. } if order.pow(rows.ilog(order)) == rows => {
                format!("Rao-Hamming array of {rows} rows over GF({order})")
            }
            Step::Tower { order: 2, .. } if rows.is_multiple_of(4) => {
                format!("Hadamard array of {rows} rows")
            }
            Step::Tower { order, .. } => format!("{rows} rows from difference matrices of {order} levels"),
            Step::Linear { order, .. } => format!("linear code of {rows} rows over GF({order})"),
            Step::Seed(seed) => format!("stored array L{rows}({})", super::seeds::levels(seed)),
            Step::Sum(Sum { order, tower_rows, beside, fused, .. }) => {
                let merged = fused.map(|level| level * order);
                let merged =
                    if fused.factors() > 0 { format!(", merged into {merged}") } else { String::new() };
                let (height, beside) = (rows / tower_rows, beside.describe());
                let tower = format!("L{tower_rows} of {order} levels");
                if height.is_multiple_of(*order) {
                    format!(
                        "Kronecker sum of {tower} and a difference matrix of {height} rows, beside ({beside}){merged}"
                    )
                } else {
                    format!("product of {tower} and ({beside}){merged}")
                }
            }
            Step::Product { parts: [a, b], .. } => {
                format!("product of ({}) and ({})", a.describe(), b.describe())
            }
            Step::Foldover { base, folded } => {
                format!("foldover of ({}) on ({})", folded.describe(), base.describe())
            }
            Step::Replace { outer, hosts } => {
                let mut changes =
                    hosts.iter().map(|host| format!("{} levels as {}", host.level, host.guests));
                format!("{}, with {}", outer.describe(), changes.join(" and "))
            }
        }
    }
}
