//! A cyclic symmetry, imposed on an array so that few of its cells are left to choose.

use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use crate::Target;

/// (row, column, level) for each cell of an orbit.
pub type Filling = Vec<(usize, usize, u8)>;
/// For each orbit of cells, the fillings that the symmetry allows.
pub type Orbits = Vec<Vec<Filling>>;

/// `None` if the symmetry drawn allows no array.
pub fn random_orbits(target: &Target, rng: &mut Pcg64Mcg) -> Option<Orbits> {
    let order = *[1, 2, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 11, 12, 13].choose(rng)?;
    let next_row = permutation(target.rows, order, 0.15, rng);
    let mut next_column = Vec::new();
    for (count, _) in target.levels.iter().dedup_with_count() {
        let (start, shorter) = (next_column.len(), *[0.0, 0.3, 1.0].choose(rng)?);
        next_column.extend(permutation(count, order, shorter, rng).iter().map(|column| start + column));
    }
    let next_level = level_maps(target, &next_column, order, rng);
    let step = |&(row, column, level): &(usize, usize, u8)| {
        (next_row[row], next_column[column], next_level[column][usize::from(level)] as u8)
    };

    let mut seen = vec![vec![false; next_column.len()]; target.rows];
    let mut orbits = Vec::new();
    for (row, column) in iproduct!(0..target.rows, 0..next_column.len()) {
        if seen[row][column] {
            continue;
        }
        let filling = |level| {
            let elsewhere = |cell: &(usize, usize, u8)| (cell.0, cell.1) != (row, column);
            let cells =
                std::iter::successors(Some((row, column, level)), |c| Some(step(c)).filter(elsewhere));
            Some(cells.collect_vec()).filter(|cells| step(&cells[cells.len() - 1]).2 == level)
        };
        let fillings = (0..target.levels[column] as u8).filter_map(filling).collect_vec();
        fillings.first()?.iter().for_each(|cell| seen[cell.0][cell.1] = true);
        orbits.push(fillings);
    }
    Some(orbits)
}

/// Its cycles have lengths that divide `order`, and are as long as fit but for a share that is `shorter`.
fn permutation(count: usize, order: usize, shorter: f64, rng: &mut Pcg64Mcg) -> Vec<usize> {
    let mut next = Vec::new();
    while next.len() < count {
        let start = next.len();
        let lengths = (1..=count - start).filter(|&length| order.is_multiple_of(length)).collect_vec();
        let choices = &lengths[..lengths.len().max(2) - 1];
        let length = if rng.random_bool(shorter) { choices.choose(rng) } else { lengths.last() };
        next.extend((start + 1..start + length.expect("1 divides the order")).chain([start]));
    }
    next
}

/// How levels change from a column to the next. In a difference matrix the change must respect the group.
fn level_maps(target: &Target, next_column: &[usize], order: usize, rng: &mut Pcg64Mcg) -> Vec<Vec<usize>> {
    let automorphism = target.minus.as_ref().map(|minus| {
        let respects = |map: &Vec<usize>| {
            let mut pairs = iproduct!(0..map.len(), 0..map.len());
            pairs.all(|(a, b)| map[usize::from(minus[a][b])] == usize::from(minus[map[a]][map[b]]))
        };
        let all = (0..minus.len()).permutations(minus.len()).filter(respects).collect_vec();
        all[if rng.random() { 0 } else { rng.random_range(0..all.len()) }].clone()
    });
    let moving = *[0.0, 0.5, 1.0].choose(rng).expect("there are three");
    let map = |(column, &levels): (usize, &usize)| {
        let moves = next_column[column] <= column && rng.random_bool(moving);
        if let Some((minus, automorphism)) = target.minus.as_ref().zip(automorphism.as_ref()) {
            let shift = if moves { rng.random_range(0..levels) } else { 0 };
            return automorphism.iter().map(|&level| minus[level][shift].into()).collect();
        }
        let length = column + 1 - next_column[column].min(column);
        permutation(levels, if moves { order / length } else { 1 }, 0.2, rng)
    };
    target.levels.iter().enumerate().map(map).collect()
}
