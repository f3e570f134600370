//! Finds the ingredients of orthogonal arrays that no formula gives, and prints each as a line to store.
//!
//! ```text
//! cargo run --release --example search -- SECONDS array ROWS STRENGTH 6^2 3^4 2^9   # src/orthogonal/seeds.txt
//! cargo run --release --example search -- SECONDS difference ROWS 3^12              # src/algebra/differences.txt
//! cargo run --release --example search -- SECONDS quadratic 5                       # the same file
//! ```
//!
//! The last count is an aim: the widest find within the time is printed.

mod quadratic;
mod symmetry;
mod tabu;

use std::time::{Duration, Instant};

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tway::algebra::Field;

use symmetry::Orbits;

type Columns = Vec<Vec<u8>>;

#[derive(Clone)]
struct Target {
    rows: usize,
    strength: usize,
    levels: Vec<usize>,
    /// For a difference matrix, the table of its group's subtraction.
    minus: Option<Vec<Vec<u8>>>,
}

fn main() {
    let arguments = std::env::args().skip(1).collect_vec();
    let words = arguments.iter().map(String::as_str).collect_vec();
    let deadline = || Instant::now() + Duration::from_secs(number(words[0]) as u64);
    let (label, found) = match words[..] {
        [_, "array", rows, strength, ref terms @ ..] => {
            let (rows, strength) = (number(rows), number(strength));
            (strength, widest(&Target { rows, strength, levels: levels(terms), minus: None }, deadline()))
        }
        [_, "difference", rows, term] => {
            let levels = levels(&[term]);
            let (order, minus) = (levels[0], Some(subtraction(levels[0])));
            (order, widest(&Target { rows: number(rows), strength: 2, levels, minus }, deadline()))
        }
        [_, "quadratic", prime] => (number(prime), quadratic::search(number(prime), deadline())),
        _ => return eprintln!("The top of benchmarks/search/main.rs lists the arguments."),
    };
    let digit = |&level: &u8| char::from_digit(level.into(), 36).expect("few levels");
    match found {
        Some(columns) => {
            println!("{label} {}", columns.iter().map(|c| c.iter().map(digit).join("")).join(" "))
        }
        None => eprintln!("Nothing found for {}.", words[1..].join(" ")),
    }
}

fn number(word: &str) -> usize {
    word.parse().expect("a number")
}

fn levels(terms: &[&str]) -> Vec<usize> {
    let terms = terms.iter().map(|term| term.split_once('^').expect("levels^factors"));
    terms.flat_map(|(level, count)| vec![number(level); number(count)]).collect()
}

/// In the field of that order or, with no such field, in the cyclic group.
fn subtraction(order: usize) -> Vec<Vec<u8>> {
    let field = Field::new(order);
    let minus = |a, b| field.as_ref().map_or((a + order as u16 - b) % order as u16, |field| field.sub(a, b));
    (0..order as u16).map(|a| (0..order as u16).map(|b| minus(a, b) as u8).collect()).collect()
}

/// Tries random widths and symmetries, and comes back to those that came nearest.
fn widest(aim: &Target, deadline: Instant) -> Option<Columns> {
    let rng = &mut Pcg64Mcg::seed_from_u64(0);
    let most = aim.levels.len();
    let mut least = 1 + aim.levels.iter().position(|level| Some(level) == aim.levels.last())?;
    let mut promising: Vec<(i64, Target, Orbits)> = Vec::new();
    let mut best = None;
    while least <= most && Instant::now() < deadline {
        let (target, orbits, steps) = if promising.len() >= 8 && rng.random_ratio(1, 12) {
            let (_, target, orbits) = promising.remove(0);
            (target, orbits, 4000)
        } else {
            let width = if rng.random() { least } else { rng.random_range(least..=most) };
            let target = Target { levels: aim.levels[..width.max(aim.strength)].to_vec(), ..aim.clone() };
            let Some(orbits) = symmetry::random_orbits(&target, rng) else { continue };
            (target, orbits, 100)
        };
        match tabu::search(&target, &orbits, steps, rng) {
            Ok(columns) => {
                least = columns.len() + 1;
                promising.retain(|entry| entry.1.levels.len() >= least);
                best = Some(columns);
            }
            Err(error) => {
                // Each long run that fails sends a symmetry further back.
                promising.push((if steps > 100 { 3 * error } else { error }, target, orbits));
                promising.sort_by_key(|entry| entry.0);
                promising.truncate(32);
            }
        }
    }
    best
}
