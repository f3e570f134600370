//! Arrays from vectors: any t independent vectors give t columns that hold every tuple equally often.

use super::Field;
use crate::model::{Level, Rows};

pub type Vector = Vec<Level>;

/// A row for each vector of the space, in counting order, with its dot product with each column.
pub fn span(field: &Field, columns: &[Vector]) -> Rows {
    let mut flat = vec![0; columns.len()];
    for coordinate in (0..columns[0].len()).rev() {
        let earlier = flat.len();
        for scale in field.elements().skip(1) {
            let step: Vector = columns.iter().map(|column| field.mul(scale, column[coordinate])).collect();
            flat.extend_from_within(..earlier);
            let fresh = flat.iter_mut().skip(usize::from(scale) * earlier);
            fresh.zip(step.iter().cycle()).for_each(|(level, &step)| *level = field.add(*level, step));
        }
    }
    Rows::from_flat(columns.len(), flat)
}

/// The vectors whose first coordinate other than 0 is 1. Those that start with 1 come first.
pub fn projective_points(field: &Field, dimension: usize) -> impl Iterator<Item = Vector> + use<> {
    let order = field.order();
    (0..dimension).flat_map(move |lead| {
        (0..order.pow((dimension - 1 - lead) as u32)).map(move |mut number| {
            let mut point = vec![0; dimension];
            point[lead] = 1;
            for coordinate in point[lead + 1..].iter_mut().rev() {
                (*coordinate, number) = ((number % order) as Level, number / order);
            }
            point
        })
    })
}

/// Vectors of `dimension` coordinates of which any `dimension` are independent, as many as are known.
/// Their span is Bush's orthogonal array of that strength, with each tuple once.
pub fn arc(field: &Field, dimension: usize) -> Vec<Vector> {
    let unit = |at: usize| (0..dimension).map(|coordinate| Level::from(coordinate == at)).collect();
    if field.order() <= dimension {
        return (0..dimension).map(unit).chain([vec![1; dimension]]).collect();
    }
    let powers =
        |x| std::iter::successors(Some(1), |&power| Some(field.mul(power, x))).take(dimension).collect();
    let mut vectors: Vec<Vector> = field.elements().map(powers).chain([unit(dimension - 1)]).collect();
    if dimension == 3 && field.prime() == 2 {
        vectors.push(unit(1));
    }
    vectors
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::tuples;

    #[test]
    fn an_arc_spans_every_tuple_once() {
        for (order, strength, columns, sets) in [(5, 2, 6, 15), (4, 3, 6, 20), (3, 4, 5, 5), (9, 3, 10, 120)]
        {
            let field = Field::new(order).unwrap();
            let rows = span(&field, &arc(&field, strength));
            assert_eq!((rows.len(), rows.width()), (order.pow(strength as u32), columns));
            assert_eq!(tuples(rows.iter(), strength).len(), rows.len() * sets);
        }
        assert_eq!(projective_points(&Field::new(4).unwrap(), 3).count(), 21);
    }
}
