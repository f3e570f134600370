//! Primes, divisors, multiples and counts of subsets.

use itertools::{Itertools, iproduct};
use num_integer::gcd;

/// The prime and the exponent, if the number is a power of one prime.
pub fn prime_power(number: usize) -> Option<(usize, u32)> {
    let prime = smallest_prime_factor(number)?;
    let exponent = number.ilog(prime);
    (prime.pow(exponent) == number).then_some((prime, exponent))
}

/// The coprime prime powers whose product is the number: 4 and 3 for 12.
pub fn prime_power_factors(mut number: usize) -> Vec<usize> {
    let mut factors = Vec::new();
    while let Some(prime) = smallest_prime_factor(number) {
        let before = number;
        while number.is_multiple_of(prime) {
            number /= prime;
        }
        factors.push(before / number);
    }
    factors
}

fn smallest_prime_factor(number: usize) -> Option<usize> {
    (number > 1).then(|| (2..=number.isqrt()).find(|&d| number.is_multiple_of(d)).unwrap_or(number))
}

/// In rising order.
pub fn divisors(number: usize) -> Vec<usize> {
    let mut all = vec![1];
    for (prime, exponent) in prime_power_factors(number).into_iter().filter_map(prime_power) {
        all = iproduct!(&all, 0..=exponent).map(|(divisor, power)| divisor * prime.pow(power)).collect_vec();
    }
    all.sort_unstable();
    all
}

/// It saturates.
pub fn lcm(a: usize, b: usize) -> usize {
    (a / gcd(a, b)).saturating_mul(b)
}

/// As a float, since it may be huge. The last digits may be off.
pub fn binomial(count: usize, size: usize) -> f64 {
    (0..size).map(|index| count.saturating_sub(index) as f64 / (index + 1) as f64).product()
}
