//! The step by which the costs of covers can differ, which turns a near bound into a proof.

use num_integer::gcd;

/// Bounds are sums of floats, so they are trusted only to this share.
const ROUNDING: f64 = 1e-10;

/// Every cost is a multiple of it, or it is 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grain(f64);

impl Grain {
    pub fn of(costs: &[f64]) -> Self {
        let first = costs.iter().copied().find(|&cost| cost > 0.0).unwrap_or(1.0);
        if costs.iter().all(|&cost| cost == 0.0 || cost == first) {
            return Self(first);
        }
        let divisor = |scale: f64| {
            costs.iter().try_fold(0, |divisor, cost| {
                let (scaled, whole) = (cost * scale, (cost * scale).round());
                (whole < 1e12 && (scaled - whole).abs() <= 1e-14 * whole).then(|| gcd(divisor, whole as u64))
            })
        };
        let mut scales = [1.0, 10.0, 100.0, 1e3, 1e4, 1e5, 1e6].into_iter();
        Self(scales.find_map(|scale| Some(divisor(scale)? as f64 / scale)).unwrap_or(0.0))
    }

    /// The most that a cover can cost and still be cheaper than this.
    pub fn below(self, cost: f64) -> f64 {
        cost - (self.0 * (1.0 - 1e-6)).max(2.0 * ROUNDING * cost) + ROUNDING * cost
    }

    /// The least cost that a bound allows.
    pub fn round_up(self, bound: f64) -> f64 {
        let safe = bound.max(0.0) * (1.0 - ROUNDING);
        if self.0 > 0.0 { (safe / self.0).ceil() * self.0 } else { safe }
    }

    /// Whether nothing can be cheaper than this cost.
    pub fn proves(self, bound: f64, cost: f64) -> bool {
        cost <= 0.0 || bound > self.below(cost)
    }
}
