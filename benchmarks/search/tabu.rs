//! Tabu search over the orbits of cells. The error is the sum of squared deviations of the tuple counts.

use itertools::Itertools;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use crate::symmetry::{Filling, Orbits};
use crate::{Columns, Target};

/// Up to four columns, each with its weight in the number of a tuple.
type Strides = [(usize, usize); 4];

struct State<'a> {
    target: &'a Target,
    rows: Vec<Vec<u8>>,
    /// For each column, the sets that hold it: where the set's counts start, and its columns.
    sets: Vec<Vec<(usize, Strides)>>,
    /// How far each count is above an even share.
    excess: Vec<i64>,
    error: i64,
}

impl<'a> State<'a> {
    fn of_zeros(target: &'a Target) -> Self {
        let width = target.levels.len();
        let (mut sets, mut excess) = (vec![Vec::new(); width], Vec::new());
        for columns in (0..width).combinations(target.strength) {
            let (mut strides, mut size) = ([(0, 0); 4], 1);
            for (stride, &column) in strides.iter_mut().zip(&columns) {
                *stride = (column, size);
                size *= target.levels[column];
            }
            let (start, size) = (excess.len(), target.minus.as_ref().map_or(size, Vec::len));
            columns.iter().for_each(|&column| sets[column].push((start, strides)));
            excess.resize(start + size, -((target.rows / size) as i64));
            excess[start] += target.rows as i64;
        }
        let error = excess.iter().map(|excess| excess * excess).sum();
        Self { target, rows: vec![vec![0; width]; target.rows], sets, excess, error }
    }

    fn fill(&mut self, filling: &Filling) {
        for &(row, column, level) in filling {
            for sign in [-1, 1] {
                let row = &mut self.rows[row];
                for (start, strides) in &self.sets[column] {
                    let at = |(column, _): (usize, usize)| usize::from(row[column]);
                    let tuple = match &self.target.minus {
                        Some(minus) => minus[at(strides[0])][at(strides[1])].into(),
                        None => strides.iter().map(|&stride| at(stride) * stride.1).sum::<usize>(),
                    };
                    self.error += 2 * sign * self.excess[start + tuple] + 1;
                    self.excess[start + tuple] += sign;
                }
                row[column] = level;
            }
        }
    }
}

/// The columns, or else the least error met.
pub fn search(target: &Target, orbits: &Orbits, steps: usize, rng: &mut Pcg64Mcg) -> Result<Columns, i64> {
    let mut state = State::of_zeros(target);
    let mut chosen = orbits.iter().map(|fillings| rng.random_range(0..fillings.len())).collect_vec();
    orbits.iter().zip(&chosen).for_each(|(fillings, &choice)| state.fill(&fillings[choice]));
    let (mut least, mut free_at) = (state.error, vec![0; orbits.len()]);
    for step in 0..steps {
        let mut best: Option<(i64, u32, usize, usize)> = None;
        for (orbit, fillings) in orbits.iter().enumerate().filter(|&(orbit, _)| free_at[orbit] <= step) {
            for choice in (0..fillings.len()).filter(|&choice| choice != chosen[orbit]) {
                state.fill(&fillings[choice]);
                let candidate = (state.error, rng.random(), orbit, choice);
                best = Some(best.map_or(candidate, |best| best.min(candidate)));
            }
            state.fill(&fillings[chosen[orbit]]);
        }
        let Some((error, _, orbit, choice)) = best else { break };
        state.fill(&orbits[orbit][choice]);
        (chosen[orbit], least) = (choice, least.min(error));
        free_at[orbit] = step + 2 + rng.random_range(0..4 + orbits.len() / 16);
        if error == 0 {
            return Ok((0..target.levels.len())
                .map(|c| state.rows.iter().map(|row| row[c]).collect())
                .collect());
        }
    }
    Err(least)
}
