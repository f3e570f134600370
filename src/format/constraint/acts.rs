//! The constraint language of ACTS, in which conditions and amounts share one grammar.

use super::parse::{MAX_NESTING, TOO_DEEP};
use super::syntax::{Amount, Expression, Literal, Name, Operand, Relation};
use super::{Scope, Value, depth};
use crate::format::source::{Fault, is_blank};
use crate::format::{Constraint, FormatError, Source};
use crate::model::Formula;

/// Reads one trimmed line of the source.
pub fn read(source: &Source, line: &str, scope: &mut Scope) -> Result<Constraint, FormatError> {
    let start = source.offset_of(line);
    let mut parser = Parser { rest: line, end: start + line.len(), scope };
    let formula = parser.line().and_then(|expression| scope.resolve(&expression));
    let formula = formula.map_err(|fault| source.locate(fault))?;
    if depth(&formula) > Formula::MAX_DEPTH {
        return Err(source.error_at(line, format!("operators are nested over {} deep", Formula::MAX_DEPTH)));
    }
    Ok(Constraint { formula, text: line.to_owned(), line: source.line_at(start) })
}

/// Part of a constraint, whose use is not known until the operator after it is.
enum Node {
    Condition(Expression),
    Amount(Amount),
    Factor(Name),
    Literal(Literal),
    /// A level without quotes, or a mistyped factor.
    Word(Name),
}

type Parsed<T = Node> = Result<T, Fault>;

/// `rest` never starts with a blank.
struct Parser<'a> {
    rest: &'a str,
    end: usize,
    scope: &'a Scope,
}

impl<'a> Parser<'a> {
    fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    fn fail<T>(&self, message: &str) -> Parsed<T> {
        Err(Fault::new(self.offset(), message))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start_matches(is_blank);
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.starts_with(token) && !self.take(token.len()).is_empty()
    }

    fn word(&mut self) -> &'a str {
        let ends = |c: char| !c.is_alphanumeric() && !"_.".contains(c);
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    fn line(&mut self) -> Parsed<Expression> {
        let whole = self.rest;
        let has_label = !self.word().is_empty() && self.eat(":");
        if !has_label {
            self.rest = whole;
        }
        let expression = self.condition(|parser| parser.implication(0))?;
        if self.rest.is_empty() {
            Ok(expression)
        } else {
            self.fail("expected &&, ||, => or the end of the line")
        }
    }

    fn condition(&mut self, part: impl FnOnce(&mut Self) -> Parsed) -> Parsed<Expression> {
        let offset = self.offset();
        part(self)?.condition(offset)
    }

    fn implication(&mut self, depth: usize) -> Parsed {
        let disjunction = |parser: &mut Self| {
            parser.list("||", Expression::Or, |parser| {
                parser.list("&&", Expression::And, |parser| parser.relation(depth))
            })
        };
        let offset = self.offset();
        let first = disjunction(self)?;
        if !self.eat("=>") {
            return Ok(first);
        }
        let parts = vec![first.condition(offset)?.negated(), self.condition(disjunction)?];
        if self.rest.starts_with("=>") {
            return self.fail("a second => needs brackets, since programs differ on which comes first");
        }
        Ok(Node::Condition(Expression::Or(parts)))
    }

    fn list(
        &mut self,
        sign: &str,
        join: fn(Vec<Expression>) -> Expression,
        part: impl Fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let offset = self.offset();
        let first = part(self)?;
        if !self.rest.starts_with(sign) {
            return Ok(first);
        }
        let mut parts = vec![first.condition(offset)?];
        while self.eat(sign) {
            parts.push(self.condition(&part)?);
        }
        Ok(Node::Condition(join(parts)))
    }

    fn relation(&mut self, depth: usize) -> Parsed {
        use Relation::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
        // Each sign with its relation, and the one that holds when the sides are swapped.
        const SIGNS: [(&str, Relation, Relation); 7] = [
            ("==", Equal, Equal),
            ("!=", Equal, Equal),
            ("<=", LessOrEqual, GreaterOrEqual),
            (">=", GreaterOrEqual, LessOrEqual),
            ("=", Equal, Equal),
            ("<", Less, Greater),
            (">", Greater, Less),
        ];
        let sum = |parser: &mut Self| {
            parser.chain("+-", |parser| parser.chain("*/%", |parser| parser.unary(depth)))
        };
        let left = sum(self)?;
        let offset = self.offset();
        if self.rest.starts_with("=>") {
            return Ok(left);
        }
        let Some((sign, relation, swapped)) = SIGNS.into_iter().find(|(sign, ..)| self.eat(sign)) else {
            return Ok(left);
        };
        let term = |name, relation, literal| Expression::Term(name, relation, Operand::Literal(literal));
        let level = |Name { text, offset }| Literal { value: Value::string(text), offset };
        let comparison = match (left, sum(self)?) {
            (Node::Factor(a), Node::Factor(b)) => Expression::Term(a, relation, Operand::Factor(b)),
            (Node::Factor(name) | Node::Word(name), Node::Literal(literal)) => term(name, relation, literal),
            (Node::Literal(literal), Node::Factor(name) | Node::Word(name)) => term(name, swapped, literal),
            (Node::Factor(name) | Node::Word(name), Node::Word(word)) => term(name, relation, level(word)),
            (Node::Word(word), Node::Factor(name)) => term(name, swapped, level(word)),
            (a, b) => Expression::Compare(a.amount(offset)?, relation, b.amount(offset)?, offset),
        };
        Ok(Node::Condition(if sign == "!=" { comparison.negated() } else { comparison }))
    }

    fn chain(&mut self, signs: &str, part: impl Fn(&mut Self) -> Parsed) -> Parsed {
        let first = part(self)?;
        let (start, mut rest) = (self.offset(), Vec::new());
        while let Some(sign) = signs.chars().find(|&sign| self.rest.starts_with(sign)) {
            let offset = self.offset();
            self.take(1);
            rest.push((sign, part(self)?.amount(offset)?));
        }
        Ok(if rest.is_empty() { first } else { Node::Amount(Amount::chain(first.amount(start)?, rest)) })
    }

    fn unary(&mut self, depth: usize) -> Parsed {
        let offset = self.offset();
        let literal = |value| Ok(Node::Literal(Literal { value, offset }));
        if depth > MAX_NESTING {
            self.fail(TOO_DEEP)
        } else if self.eat("!") || self.eat("~") {
            Ok(Node::Condition(self.condition(|parser| parser.unary(depth + 1))?.negated()))
        } else if self.eat("(") {
            let inner = self.implication(depth + 1)?;
            if self.eat(")") { Ok(inner) } else { self.fail("expected an operator or )") }
        } else if self.eat("-") {
            match self.unary(depth + 1)? {
                Node::Literal(Literal { value, .. }) if value.is_number() && !value.text.starts_with('-') => {
                    literal(Value::bare(format!("-{}", value.text)))
                }
                other => Ok(Node::Amount(other.amount(offset)?.opposite())),
            }
        } else if let Some(after) = self.rest.strip_prefix('"') {
            let Some((text, _)) = after.split_once('"') else {
                return self.fail("this quote is never closed");
            };
            self.take(text.len() + 2);
            literal(Value::string(text.to_owned()))
        } else {
            let text = self.word().to_owned();
            let value = Value::bare(text.clone());
            match value.folded.as_str() {
                "" => self.fail("expected a factor, a level or ("),
                _ if self.scope.has_factor(&text) => Ok(Node::Factor(Name { text, offset })),
                "TRUE" | "FALSE" => literal(value),
                _ if value.number.is_some_and(|number| number.real.is_finite()) => literal(value),
                _ => Ok(Node::Word(Name { text, offset })),
            }
        }
    }
}

impl Node {
    fn condition(self, offset: usize) -> Parsed<Expression> {
        match self {
            Self::Condition(expression) => Ok(expression),
            Self::Factor(name) | Self::Word(name) => {
                let truth = Literal { value: Value::bare("true".into()), offset };
                Ok(Expression::Term(name, Relation::Equal, Operand::Literal(truth)))
            }
            Self::Literal(Literal { value, .. }) if value.folded == "TRUE" => Ok(Expression::And(Vec::new())),
            Self::Literal(Literal { value, .. }) if value.folded == "FALSE" => Ok(Expression::Or(Vec::new())),
            _ => Err(Fault::new(offset, "expected a condition, such as size > 1")),
        }
    }

    fn amount(self, offset: usize) -> Parsed<Amount> {
        match self {
            Self::Amount(amount) => Ok(amount),
            Self::Factor(name) | Self::Word(name) => Ok(Amount::Factor(name)),
            Self::Literal(Literal { value: Value { number: Some(number), .. }, .. }) => {
                Ok(Amount::Number(number))
            }
            Self::Literal(_) => {
                Err(Fault::new(offset, "expected numbers on both sides, or a factor and a level"))
            }
            Self::Condition(_) => {
                Err(Fault::new(offset, "a condition is no value; to negate a comparison, write !(a = b)"))
            }
        }
    }
}
