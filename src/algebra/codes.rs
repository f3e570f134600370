//! Formulas for many vectors of which any few are independent: caps, and the checks of BCH codes.

use itertools::{Itertools, iproduct};

use super::{Field, Vector, arc};
use crate::model::Level;

/// `count` vectors of at most `dimension` coordinates, any `strength` of them independent.
pub fn independent_vectors(
    field: &Field,
    dimension: usize,
    strength: usize,
    count: usize,
) -> Option<Vec<Vector>> {
    let enough = |vectors: &Vec<Vector>| vectors.len() >= count;
    let mut vectors = (dimension >= strength).then(|| arc(field, strength))?;
    if !enough(&vectors) {
        vectors = match strength {
            3 => (4..=dimension).map(|dimension| cap(field, dimension)).find(enough)?,
            _ => bch(field, dimension, strength, count)?,
        };
    }
    vectors.truncate(count);
    Some(vectors)
}

/// Vectors of which any three are independent. A cap times an affine cap is a cap.
fn cap(field: &Field, dimension: usize) -> Vec<Vector> {
    let times = |affine: Vec<Vector>| {
        let smaller = cap(field, dimension - affine[0].len());
        iproduct!(&smaller, &affine).map(|(a, b)| [&a[..], &b[..]].concat()).collect_vec()
    };
    match dimension {
        1 => vec![vec![1]],
        3 => arc(field, 3),
        4 if field.order() > 2 => [times(paraboloid(field)), vec![vec![0, 0, 0, 1]]].concat(),
        _ if dimension < 6 || field.order() == 2 => times(vec![vec![0], vec![1]]),
        _ => times(paraboloid(field)),
    }
}

/// The points (x, y, x² + xy + cy²), for a form with no zero but the origin: the affine part of an ovoid.
fn paraboloid(field: &Field) -> Vec<Vector> {
    let form = |x, y, c| field.add(field.mul(x, field.add(x, y)), field.mul(c, field.mul(y, y)));
    let c = field
        .elements()
        .find(|&c| field.elements().all(|x| form(x, 1, c) != 0))
        .expect("x² + x misses a value");
    iproduct!(field.elements(), field.elements()).map(|(x, y)| vec![x, y, form(x, y, c)]).collect()
}

/// The powers of each element of a larger field, in coordinates over a prime field. A p-th power adds nothing.
fn bch(field: &Field, dimension: usize, strength: usize, count: usize) -> Option<Vec<Vector>> {
    let prime = Some(field.prime()).filter(|&prime| prime == field.order())?;
    // Where the last power comes free, the powers can start at 1, at the price of the element 0.
    let first = usize::from(strength.is_multiple_of(prime));
    let exponents = (1..strength).filter(|exponent| exponent % prime != 0).collect_vec();
    let degree = (count + first - 1).ilog(prime) + 1;
    let fits = 1 - first + exponents.len() * degree as usize <= dimension;
    let large = fits.then(|| Field::new(prime.pow(degree)))??;
    let vector = |x: Level| {
        let powers =
            exponents.iter().map(|e| if x == 0 { 0 } else { usize::from(large.exp(e * large.log(x))) });
        let digits = iproduct!(powers, 0..degree).map(|(power, at)| (power / prime.pow(at) % prime) as Level);
        std::iter::repeat_n(1, 1 - first).chain(digits).collect()
    };
    Some(large.elements().skip(first).map(vector).collect())
}
