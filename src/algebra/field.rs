//! The finite field GF(p^n), by tables.

use super::prime_power;
use crate::model::Level;

/// An element is a polynomial over GF(p), written as a number in base p. So 0 and 1 are themselves, and
/// taking the remainder by a power of p respects addition.
#[derive(Clone, Debug)]
pub struct Field {
    order: usize,
    prime: usize,
    sums: Vec<Level>,
    /// The powers of a primitive element, twice over, so that logarithms add with no remainder.
    powers: Vec<Level>,
    logarithms: Vec<Level>,
}

impl Field {
    /// The table of sums has the square of the order in entries, as has the smallest array over the field.
    pub const MAX_ORDER: usize = 4096;

    /// `None` unless the order is a prime power up to `MAX_ORDER`.
    pub fn new(order: usize) -> Option<Self> {
        let (prime, _) = prime_power(order).filter(|_| order <= Self::MAX_ORDER)?;
        let mut sums = vec![0; order * order];
        for (a, b) in itertools::iproduct!(0..order, 0..order) {
            let higher = usize::from(sums[a / prime * order + b / prime]);
            sums[a * order + b] = (higher * prime + (a + b) % prime) as Level;
        }
        let mut field = Self { order, prime, sums, powers: Vec::new(), logarithms: vec![0; order] };
        let powers = (1..order as Level).find_map(|rest| field.powers_of_x(rest))?;
        (0..).zip(&powers).for_each(|(exponent, &power)| field.logarithms[usize::from(power)] = exponent);
        field.powers = powers.repeat(2);
        Some(field)
    }

    /// The powers of x where x^n equals `rest`, if they are all the elements but 0.
    fn powers_of_x(&self, rest: Level) -> Option<Vec<Level>> {
        let multiples: Vec<Level> =
            std::iter::successors(Some(0), |&sum| Some(self.add(sum, rest))).take(self.prime).collect();
        let times_x = |element: Level| {
            let shifted = usize::from(element) * self.prime;
            self.add((shifted % self.order) as Level, multiples[shifted / self.order])
        };
        let until_one =
            std::iter::successors(Some(1), |&power| Some(times_x(power)).filter(|&next| next != 1));
        Some(until_one.take(self.order).collect::<Vec<_>>()).filter(|powers| powers.len() == self.order - 1)
    }

    pub fn order(&self) -> usize {
        self.order
    }

    pub fn prime(&self) -> usize {
        self.prime
    }

    pub fn elements(&self) -> std::ops::Range<Level> {
        0..self.order as Level
    }

    #[inline(always)]
    pub fn add(&self, a: Level, b: Level) -> Level {
        self.sums[usize::from(a) * self.order + usize::from(b)]
    }

    #[inline(always)]
    pub fn neg(&self, a: Level) -> Level {
        self.mul(a, self.prime as Level - 1)
    }

    #[inline(always)]
    pub fn sub(&self, a: Level, b: Level) -> Level {
        self.add(a, self.neg(b))
    }

    #[inline(always)]
    pub fn mul(&self, a: Level, b: Level) -> Level {
        if a == 0 || b == 0 { 0 } else { self.powers[self.log(a) + self.log(b)] }
    }

    /// `a` must not be 0.
    #[inline(always)]
    pub fn inverse(&self, a: Level) -> Level {
        self.powers[self.order - 1 - self.log(a)]
    }

    /// A power of the primitive element.
    pub fn exp(&self, exponent: usize) -> Level {
        self.powers[exponent % (self.order - 1)]
    }

    /// `a` must not be 0.
    #[inline(always)]
    pub fn log(&self, a: Level) -> usize {
        self.logarithms[usize::from(a)].into()
    }

    #[inline(always)]
    pub fn dot(&self, a: &[Level], b: &[Level]) -> Level {
        a.iter().zip(b).fold(0, |sum, (&a, &b)| self.add(sum, self.mul(a, b)))
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn fields_exist_for_prime_powers_and_obey_the_axioms() {
        let orders: Vec<_> = (0..33).filter_map(Field::new).map(|field| field.order()).collect();
        assert_eq!(orders, [2, 3, 4, 5, 7, 8, 9, 11, 13, 16, 17, 19, 23, 25, 27, 29, 31, 32]);
        for f in orders.into_iter().filter_map(Field::new) {
            for (a, b, c) in iproduct!(f.elements(), f.elements(), f.elements()) {
                assert_eq!(f.mul(a, f.add(b, c)), f.add(f.mul(a, b), f.mul(a, c)));
                assert_eq!(f.add(f.sub(a, b), b), a);
                assert!(a == 0 || f.mul(f.inverse(a), f.mul(a, b)) == b);
            }
        }
        assert_eq!(crate::algebra::prime_power_factors(360), [8, 9, 5]);
    }
}
