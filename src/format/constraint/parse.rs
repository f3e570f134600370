//! The grammar. Every token parser also takes the blanks after its token.

use std::ops::Range;

use winnow::ascii::{Caseless, digit0, digit1, hex_digit1};
use winnow::combinator::{
    alt, cut_err, delimited, eof, fail, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::error::{ContextError, ErrMode};
use winnow::prelude::*;
use winnow::stream::{LocatingSlice, Location};
use winnow::token::{none_of, one_of, take_while};

use super::syntax::{Amount, Expression, Literal, Name, Operand, Relation};
use super::{Dialect, Number, Value};
use crate::format::source::{Fault, is_blank};
use crate::model::Formula;

/// Of brackets and `NOT` together.
pub const MAX_NESTING: usize = 100;
pub const TOO_DEEP: &str = "brackets and negations are nested over 100 deep";
// A bracket can add an OR and an AND to the formula; IF, ELSE and a negated term add a few more.
const _: () = assert!(2 * MAX_NESTING + 8 <= Formula::MAX_DEPTH);

type Input<'a> = LocatingSlice<&'a str>;
/// The context is the whole message.
type Error = ErrMode<ContextError<&'static str>>;
type Parsed<T> = Result<T, Error>;

/// Each constraint from the offset `start` on, with the bytes that it spans.
pub fn statements(
    text: &str,
    start: usize,
    dialect: Dialect,
) -> Result<Vec<(Expression, Range<usize>)>, Fault> {
    let mut input = Input::new(text);
    input.next_slice(text.len() - text[start..].trim_start_matches(is_blank).len());
    let mut statements = Vec::new();
    while !input.is_empty() {
        let parsed = (|input: &mut Input| statement(input, dialect)).with_span().parse_next(&mut input);
        statements.push(parsed.map_err(|error| {
            let message = error.into_inner().ok().and_then(|error| error.context().next().copied());
            Fault::new(input.current_token_start(), message.unwrap_or("expected a constraint"))
        })?);
    }
    Ok(statements)
}

fn statement(input: &mut Input, dialect: Dialect) -> Parsed<Expression> {
    let clause = |input: &mut Input| disjunction(input, 0);
    let then = preceded(expect(word("THEN"), "expected AND, OR or THEN"), clause);
    let rule = (word("IF"), clause, then, opt(preceded(word("ELSE"), clause))).map(
        |((), condition, then, otherwise)| Expression::If {
            condition: Box::new(condition),
            then: Box::new(then),
            otherwise: otherwise.map(Box::new),
        },
    );
    let end = alt((word(";"), eof.void().verify(|()| dialect == Dialect::Python)));
    terminated(alt((rule, clause)), expect(end, "expected AND, OR or ;")).parse_next(input)
}

fn disjunction(input: &mut Input, depth: usize) -> Parsed<Expression> {
    let parts =
        separated(1.., |input: &mut Input| conjunction(input, depth), word("OR")).parse_next(input)?;
    Ok(Expression::joined(parts, Expression::Or))
}

fn conjunction(input: &mut Input, depth: usize) -> Parsed<Expression> {
    let parts = separated(1.., |input: &mut Input| unary(input, depth), word("AND")).parse_next(input)?;
    Ok(Expression::joined(parts, Expression::And))
}

fn unary(input: &mut Input, depth: usize) -> Parsed<Expression> {
    if depth > MAX_NESTING {
        return refuse(TOO_DEEP).parse_next(input);
    }
    let bracketed = |input: &mut Input| disjunction(input, depth + 1);
    alt((
        preceded(word("NOT"), |input: &mut Input| unary(input, depth + 1)).map(Expression::negated),
        |input: &mut Input| calculation(input, depth),
        delimited(word("("), bracketed, expect(word(")"), "expected AND, OR or )")),
        term,
        function,
        refuse("expected a factor in square brackets, such as [Size]"),
    ))
    .parse_next(input)
}

fn function(input: &mut Input) -> Parsed<Expression> {
    let is_negative =
        alt((word("IsNegative").value(true), word("IsPositive").value(false))).parse_next(input)?;
    let offset = input.current_token_start() + 1;
    let opening = (word("("), enclosed_text(')'), take_while(0.., is_blank), expect(word(")"), "expected )"));
    let argument = opening.map(|(_, text, ..)| text);
    let text = expect(argument, "expected (").parse_next(input)?.trim().to_owned();
    let test = Expression::Negative((!text.is_empty()).then_some(Name { text, offset }));
    Ok(if is_negative { test } else { test.negated() })
}

/// A comparison with arithmetic on at least one side. Any other is left to `term`.
fn calculation(input: &mut Input, depth: usize) -> Parsed<Expression> {
    let left = sum(input, depth)?;
    let offset = input.current_token_start();
    let (is_negated, relation) = operator(input)?;
    let Some(relation) = relation.filter(|&relation| relation != Relation::Like) else {
        return fail(input);
    };
    let right = sum(input, depth)?;
    if !matches!(left, Amount::Chain(..)) && !matches!(right, Amount::Chain(..)) {
        return fail(input);
    }
    let comparison = Expression::Compare(left, relation, right, offset);
    Ok(if is_negated { comparison.negated() } else { comparison })
}

fn sum(input: &mut Input, depth: usize) -> Parsed<Amount> {
    chain(input, depth, &['+', '-'], |input, depth| chain(input, depth, &['*', '/', '%'], amount))
}

fn chain(
    input: &mut Input,
    depth: usize,
    signs: &'static [char],
    part: fn(&mut Input, usize) -> Parsed<Amount>,
) -> Parsed<Amount> {
    let first = part(input, depth)?;
    let next =
        expect(|input: &mut Input| part(input, depth), "expected a number or a factor in square brackets");
    Ok(Amount::chain(first, repeat(0.., (token(one_of(signs)), next)).parse_next(input)?))
}

fn amount(input: &mut Input, depth: usize) -> Parsed<Amount> {
    if depth > MAX_NESTING {
        return refuse(TOO_DEEP).parse_next(input);
    }
    alt((
        name.map(Amount::Factor),
        token(number).verify_map(Number::read).map(Amount::Number),
        preceded(word("-"), |input: &mut Input| amount(input, depth + 1)).map(Amount::opposite),
        delimited(word("("), |input: &mut Input| sum(input, depth + 1), word(")")),
    ))
    .parse_next(input)
}

fn term(input: &mut Input) -> Parsed<Expression> {
    let factor = name(input)?;
    let (is_negated, relation) =
        expect(operator, "expected =, <>, <, <=, >, >=, IN or LIKE").parse_next(input)?;
    let term = match relation {
        Some(relation) => {
            let operand =
                alt((name.map(Operand::Factor), literal.map(Operand::Literal))).parse_next(input)?;
            Expression::Term(factor, relation, operand)
        }
        None => Expression::In(factor, set(input)?),
    };
    Ok(if is_negated { term.negated() } else { term })
}

/// Whether the term is negated, and its relation; `IN` has none.
fn operator(input: &mut Input) -> Parsed<(bool, Option<Relation>)> {
    let comparison = alt((
        word("<=").value(Relation::LessOrEqual),
        word(">=").value(Relation::GreaterOrEqual),
        word("<").value(Relation::Less),
        word(">").value(Relation::Greater),
        preceded(peek("=="), refuse("write = for equality, not ==")),
        word("=").value(Relation::Equal),
    ));
    alt((
        word("<>").value((true, Some(Relation::Equal))),
        comparison.map(|relation| (false, Some(relation))),
        (
            opt(word("NOT")).map(|not| not.is_some()),
            alt((word("LIKE").value(Some(Relation::Like)), word("IN").value(None))),
        ),
    ))
    .parse_next(input)
}

fn set(input: &mut Input) -> Parsed<Vec<Literal>> {
    let members = separated(1.., literal, word(","));
    delimited(expect(word("{"), "expected {"), members, expect(word("}"), "expected , or }"))
        .parse_next(input)
}

fn name(input: &mut Input) -> Parsed<Name> {
    let offset = input.current_token_start();
    let text = token(enclosed('[', ']', "expected a closing ]")).parse_next(input)?;
    Ok(Name { text, offset })
}

fn literal(input: &mut Input) -> Parsed<Literal> {
    let offset = input.current_token_start();
    let string = enclosed('"', '"', "expected a closing \"").map(Value::string);
    let constant = alt((Caseless("true"), Caseless("false"), Caseless("none")));
    let bare = alt((number, constant)).map(|text: &str| Value::bare(text.into()));
    let message = "expected a number, a level in double quotes or a factor in square brackets";
    let value = expect(token(alt((string, bare))), message).parse_next(input)?;
    Ok(Literal { value, offset })
}

/// The longest prefix that is a number, so that `1ELSE` ends after the 1.
fn number<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    let sign = || opt(one_of(['+', '-']));
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let decimal = (digits, opt((one_of(['e', 'E']), sign(), digit1))).void();
    let named = alt((Caseless("infinity"), Caseless("inf"), Caseless("nan"))).void();
    (sign(), alt(((Caseless("0x"), hex_digit1).void(), decimal, named))).take().parse_next(input)
}

fn enclosed<'a>(open: char, close: char, unclosed: &'static str) -> impl Parser<Input<'a>, String, Error> {
    delimited(open, enclosed_text(close), expect(close, unclosed))
}

fn enclosed_text<'a>(close: char) -> impl Parser<Input<'a>, String, Error> {
    let escaped = expect(one_of(['\\', '"', ']']), r#"a backslash escapes only \, " or ]; write \\ for one"#);
    repeat(0.., alt((preceded('\\', escaped), none_of([close, '\n']))))
}

fn word<'a>(text: &'static str) -> impl Parser<Input<'a>, (), Error> {
    token(Caseless(text).void())
}

fn token<'a, T>(parser: impl Parser<Input<'a>, T, Error>) -> impl Parser<Input<'a>, T, Error> {
    terminated(parser, take_while(0.., is_blank))
}

fn expect<'a, T>(
    parser: impl Parser<Input<'a>, T, Error>,
    message: &'static str,
) -> impl Parser<Input<'a>, T, Error> {
    alt((parser, refuse(message)))
}

fn refuse<'a, T>(message: &'static str) -> impl Parser<Input<'a>, T, Error> {
    cut_err(fail.context(message))
}
