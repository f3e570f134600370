//! A random choice that prefers low costs, in integers so that every machine makes the same one.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;

/// An index, where each unit of cost makes it `odds` times less likely. Costs far above the least never win.
#[inline(always)]
pub(super) fn choose(costs: &[i16], odds: u32, rng: &mut Pcg64Mcg) -> usize {
    let least = costs.iter().copied().min().unwrap_or(0);
    let weights = [odds.pow(3), odds.pow(2), odds, 1, 0].map(u64::from);
    let weight = |&cost: &i16| weights[usize::from(cost.abs_diff(least)).min(4)];
    let mut left = rng.random_range(0..costs.iter().map(weight).sum::<u64>());
    costs
        .iter()
        .position(|cost| left.checked_sub(weight(cost)).map(|rest| left = rest).is_none())
        .unwrap_or(0)
}
