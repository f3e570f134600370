use itertools::{Itertools, iproduct};

use super::{prime_power, prime_power_factors};

/// In rising order.
pub fn divisors(number: usize) -> Vec<usize> {
    let mut all = vec![1];
    for (prime, exponent) in prime_power_factors(number).into_iter().filter_map(prime_power) {
        all = iproduct!(&all, 0..=exponent).map(|(divisor, power)| divisor * prime.pow(power)).collect_vec();
    }
    all.sort_unstable();
    all
}

pub fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// It saturates.
pub fn lcm(a: usize, b: usize) -> usize {
    (a / gcd(a, b)).saturating_mul(b)
}
