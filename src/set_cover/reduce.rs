//! Shrinks a matrix by rules that keep some shortest cover. Real coverage matrices almost vanish.

use itertools::Itertools;

use super::matrix::{Lists, Matrix};
use crate::budget::Monitor;

/// Comparing rows or columns stops after about this much work, and a little for each 1.
const WORK: u64 = 300_000_000;

/// What is left to cover, and the names of the columns taken, the `kept` ones included.
pub(super) fn kernel(matrix: &Matrix, kept: &[u32], monitor: &Monitor) -> (Matrix, Vec<u32>) {
    let mut work_left = WORK + 8 * matrix.ones() as u64;
    let free = matrix.column_indices().filter(|&column| matrix.cost(column) == 0.0);
    let mut taken =
        kept.iter().copied().chain(free).chain(forced(matrix)).sorted_unstable().dedup().collect_vec();
    let mut rest = without(matrix, &taken);
    taken = matrix.named(&taken);
    while !monitor.is_cancelled()
        && let Some(left) = work_left.checked_sub(20 * rest.ones() as u64 + 1)
    {
        work_left = left;
        let forced = forced(&rest).sorted_unstable().dedup().collect_vec();
        if !forced.is_empty() {
            taken.extend(rest.named(&forced));
            rest = without(&rest, &forced);
            continue;
        }
        let (rows, columns) = (rest.rows.len(), rest.columns.len());
        let (mut is_implied, mut is_outdone) = (vec![false; rows], vec![false; columns]);
        let mut allowance = work_left / 2;
        each_inclusion(&rest.rows, &rest.columns, &mut allowance, monitor, |part, whole, is_equal| {
            is_implied[whole as usize] |= !is_equal || part < whole;
            !is_implied[part as usize]
        });
        work_left = work_left / 2 + allowance;
        each_inclusion(&rest.columns, &rest.rows, &mut work_left, monitor, |part, whole, is_equal| {
            let (own, other) = (rest.cost(part), rest.cost(whole));
            is_outdone[part as usize] = other < own || (other == own && (!is_equal || whole < part));
            !is_outdone[part as usize]
        });
        if !is_implied.contains(&true) && !is_outdone.contains(&true) {
            break;
        }
        rest = rest.part(rest.row_indices().filter(|&row| !is_implied[row as usize]), |column| {
            !is_outdone[column as usize]
        });
    }
    (rest, taken)
}

/// The columns that some row cannot do without.
pub(super) fn forced(matrix: &Matrix) -> impl Iterator<Item = u32> {
    matrix.rows.iter().filter(|columns| columns.len() == 1).map(|columns| columns[0])
}

fn without(matrix: &Matrix, taken: &[u32]) -> Matrix {
    let counts = matrix.counts(taken);
    matrix.part(matrix.row_indices().filter(|&row| counts[row as usize] == 0), |_| true)
}

/// Visits each list with each other that holds it, and whether they are equal, while `visit` asks for more.
fn each_inclusion(
    lists: &Lists,
    holders: &Lists,
    work_left: &mut u64,
    monitor: &Monitor,
    mut visit: impl FnMut(u32, u32, bool) -> bool,
) {
    let signatures =
        lists.iter().map(|list| list.iter().fold(0u128, |bits, item| bits | 1 << (item % 128))).collect_vec();
    // Short lists first, since they lie in the most others.
    for part in (0..lists.len() as u32).sorted_by_key(|&list| lists[list].len()) {
        let (list, signature) = (&lists[part], signatures[part as usize]);
        if *work_left == 0 || monitor.is_cancelled() {
            return;
        }
        let Some(rarest) = list.iter().map(|&item| &holders[item]).min_by_key(|others| others.len()) else {
            continue;
        };
        let mut work = list.len();
        for &whole in rarest.iter().filter(|&&whole| whole != part) {
            work += 1;
            if signature & !signatures[whole as usize] == 0 && lists[whole].len() >= list.len() {
                let (other, is_equal) = (&lists[whole], lists[whole].len() == list.len());
                if list.iter().inspect(|_| work += 12).all(|item| other.binary_search(item).is_ok())
                    && !visit(part, whole, is_equal)
                {
                    break;
                }
            }
        }
        *work_left = work_left.saturating_sub(work as u64);
    }
}
