//! A constraint as it was written, before any name is looked up.

use std::cmp::Ordering;

use super::Value;

pub enum Expression {
    If { condition: Box<Expression>, then: Box<Expression>, otherwise: Option<Box<Expression>> },
    Or(Vec<Expression>),
    And(Vec<Expression>),
    Not(Box<Expression>),
    Term(Name, Relation, Operand),
    In(Name, Vec<Literal>),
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
