//! A constraint as it was written, before any name is looked up.

use std::cmp::Ordering;

use super::{Number, Value};

pub enum Expression {
    If {
        condition: Box<Expression>,
        then: Box<Expression>,
        otherwise: Option<Box<Expression>>,
    },
    Or(Vec<Expression>),
    And(Vec<Expression>),
    Not(Box<Expression>),
    Term(Name, Relation, Operand),
    In(Name, Vec<Literal>),
    /// The offset is the relation's.
    Compare(Amount, Relation, Amount, usize),
    /// The factor, or without one any factor, has a negative level.
    Negative(Option<Name>),
}

impl Expression {
    pub fn joined(mut parts: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { join(parts) }
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

pub enum Amount {
    Number(Number),
    Factor(Name),
    /// Operators of one precedence, applied from the left. It is flat, so a long sum needs no deep stack.
    Chain(Box<Amount>, Vec<(char, Amount)>),
}

impl Amount {
    pub fn chain(first: Self, rest: Vec<(char, Self)>) -> Self {
        if rest.is_empty() { first } else { Self::Chain(Box::new(first), rest) }
    }

    pub fn opposite(self) -> Self {
        Self::chain(Self::Number(Number::ZERO), vec![('-', self)])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Like,
}

impl Relation {
    /// Whether two values in this order stand in the relation.
    pub fn admits(self, order: Ordering) -> bool {
        match self {
            Self::Equal | Self::Like => order.is_eq(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }
}

pub enum Operand {
    Factor(Name),
    Literal(Literal),
}

pub struct Name {
    pub text: String,
    pub offset: usize,
}

pub struct Literal {
    pub value: Value,
    pub offset: usize,
}
