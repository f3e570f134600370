//! Unit propagation with watched literals. It finds most implied levels and dead ends at a fraction of
//! the solver's price, and unlike the solver it lets the caller choose each level.

use super::clauses::{Clauses, Literal};

#[derive(Clone, Copy, Debug)]
struct Watch {
    /// While this literal is true the clause need not be read. A clause of two has nothing else.
    other: Literal,
    start: u32,
    end: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Propagator {
    /// The first two literals of each clause are watched.
    literals: Vec<Literal>,
    /// For each literal, the clauses to read when it becomes false.
    watches: Vec<Vec<Watch>>,
    is_true: Vec<bool>,
    trail: Vec<Literal>,
    /// The length of the trail without assumptions.
    facts: usize,
    pub work: u64,
}

impl Propagator {
    /// The clauses must be satisfiable.
    pub fn new(clauses: &Clauses) -> Self {
        let mut this = Self {
            literals: Vec::new(),
            watches: vec![Vec::new(); clauses.literal_count()],
            is_true: vec![false; clauses.literal_count()],
            trail: Vec::new(),
            facts: 0,
            work: 0,
        };
        for clause in clauses.iter().filter(|clause| clause.len() > 1) {
            let start = this.literals.len() as u32;
            if clause.len() > 2 {
                this.literals.extend(clause);
            }
            let end = this.literals.len() as u32;
            this.watches[clause[0].index()].push(Watch { other: clause[1], start, end });
            this.watches[clause[1].index()].push(Watch { other: clause[0], start, end });
        }
        clauses.iter().filter(|clause| clause.len() == 1).for_each(|unit| this.learn(unit[0]));
        this
    }

    /// Adds a literal that the clauses imply.
    pub fn learn(&mut self, fact: Literal) {
        self.reset();
        self.assume(fact);
        self.facts = self.trail.len();
    }

    pub fn is_true(&self, literal: Literal) -> bool {
        self.is_true[literal.index()]
    }

    /// The assumptions and their consequences, in order.
    pub fn implied(&self) -> &[Literal] {
        &self.trail[self.facts..]
    }

    pub fn reset(&mut self) {
        self.retract(0);
    }

    /// Goes back to when `implied` had this length.
    pub fn retract(&mut self, length: usize) {
        for literal in self.trail.drain(self.facts + length..) {
            self.is_true[literal.index()] = false;
        }
    }

    /// Makes a literal true with all its consequences. On a conflict, changes nothing and returns false.
    pub fn assume(&mut self, literal: Literal) -> bool {
        let before = self.trail.len();
        let mut consistent = self.assign(literal);
        let mut next = before;
        while consistent && next < self.trail.len() {
            consistent = self.visit_watches(!self.trail[next]);
            next += 1;
        }
        if !consistent {
            self.retract(before - self.facts);
        }
        consistent
    }

    fn assign(&mut self, literal: Literal) -> bool {
        let consistent = !self.is_true(!literal);
        if consistent && !self.is_true(literal) {
            self.is_true[literal.index()] = true;
            self.trail.push(literal);
        }
        consistent
    }

    fn visit_watches(&mut self, falsified: Literal) -> bool {
        let mut watches = std::mem::take(&mut self.watches[falsified.index()]);
        self.work += 8 + 3 * watches.len() as u64;
        let mut consistent = true;
        watches.retain_mut(|watch| {
            if !consistent || self.is_true(watch.other) {
                return true;
            }
            if let [first, second, rest @ ..] = &mut self.literals[watch.start as usize..watch.end as usize] {
                if *first == falsified {
                    std::mem::swap(first, second);
                }
                watch.other = *first;
                if !self.is_true[first.index()]
                    && let Some(open) = rest.iter_mut().find(|literal| !self.is_true[(!**literal).index()])
                {
                    std::mem::swap(second, open);
                    self.watches[second.index()].push(*watch);
                    return false;
                }
            }
            consistent = self.assign(watch.other);
            true
        });
        self.watches[falsified.index()] = watches;
        consistent
    }
}
