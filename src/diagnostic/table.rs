//! Defects by symptoms, and the groups of defects that some symptoms leave together.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::budget::Monitor;
use crate::error::{Result, ensure};
use crate::memory;

/// Defects of more than one class, in the order of their classes.
type Group = Vec<u32>;

/// Defects with the same symptoms are kept once. If their classes differ, they form a class of their own.
pub struct Table {
    /// For each symptom, its value in each defect.
    columns: Vec<Vec<u32>>,
    /// In rising order.
    classes: Vec<u32>,
    values: usize,
    inseparable: Vec<Vec<usize>>,
}

impl Table {
    /// `values` has the symptoms of one defect after another. Values and classes count from 0.
    pub fn new(values: &[u32], symptoms: usize, classes: &[u32]) -> Result<Self> {
        let count = classes.len();
        let is_code = |&code: &u32| (code as usize) < count.max(2);
        ensure!(values.len() == count * symptoms, "There are {count} classes for another number of defects.");
        ensure!(
            count < 1 << 30 && values.iter().chain(classes).all(is_code),
            "Values and classes must be numbered from 0."
        );
        memory::check("The table", (4 * values.len() + 300 * count) as f64)?;
        let (mut known, mut alike) = (FxHashMap::default(), Vec::<Vec<usize>>::new());
        for defect in 0..count {
            let at = *known.entry(&values[defect * symptoms..][..symptoms]).or_insert(alike.len());
            alike.resize(alike.len().max(at + 1), Vec::new());
            alike[at].push(defect);
        }
        let is_mixed = |defects: &Vec<usize>| !defects.iter().map(|&defect| classes[defect]).all_equal();
        let class = |defects: &Vec<usize>| {
            if is_mixed(defects) { (count + defects[0]) as u32 } else { classes[defects[0]] }
        };
        let kept = alike.iter().map(|defects| (class(defects), defects[0])).sorted_unstable().collect_vec();
        let mut columns = vec![Vec::with_capacity(kept.len()); symptoms];
        for &(_, defect) in &kept {
            columns
                .iter_mut()
                .zip(&values[defect * symptoms..])
                .for_each(|(column, &value)| column.push(value));
        }
        Ok(Self {
            columns,
            classes: kept.iter().map(|defect| defect.0).collect(),
            values: values.iter().max().map_or(0, |&most| most as usize + 1),
            inseparable: alike.into_iter().filter(is_mixed).collect(),
        })
    }

    /// The sets of defects, as they were given, that have the same symptoms but not the same class.
    pub fn inseparable(&self) -> &[Vec<usize>] {
        &self.inseparable
    }

    pub fn symptoms(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn defects(&self) -> usize {
        self.classes.len()
    }

    pub(super) fn class_count(&self) -> usize {
        self.classes.iter().dedup().count()
    }

    /// For each symptom, at least as many as it has values.
    pub(super) fn value_counts(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().map(|column| column.iter().max().map_or(0, |&most| most as usize + 1))
    }

    fn class(&self, defect: u32) -> u32 {
        self.classes[defect as usize]
    }

    fn is_mixed(&self, defects: &[u32]) -> bool {
        defects
            .first()
            .zip(defects.last())
            .is_some_and(|(&first, &last)| self.class(first) != self.class(last))
    }

    pub(super) fn confused(&self, symptoms: &[u32]) -> Vec<Group> {
        let all = Some((0..self.defects() as u32).collect_vec()).filter(|all| self.is_mixed(all));
        symptoms.iter().fold(Vec::from_iter(all), |groups, &symptom| self.split(groups, symptom as usize))
    }

    pub(super) fn split(&self, groups: Vec<Group>, symptom: usize) -> Vec<Group> {
        let value = |&defect: &u32| self.columns[symptom][defect as usize];
        let mut parts = Vec::new();
        for mut group in groups {
            group.sort_by_key(value);
            parts.extend(
                group
                    .chunk_by(|a, b| value(a) == value(b))
                    .filter(|part| self.is_mixed(part))
                    .map(<[_]>::to_vec),
            );
        }
        parts
    }

    /// Room for `separated`.
    pub(super) fn counts(&self) -> Vec<u32> {
        vec![0; self.values]
    }

    /// The pairs of different classes within the groups that a symptom tells apart.
    pub(super) fn separated(&self, groups: &[Group], symptom: usize, counts: &mut [u32]) -> u64 {
        let (column, mut pairs) = (&self.columns[symptom], 0);
        for group in groups {
            // `counts` has, for each value, the defects of earlier classes that show it.
            let (mut class_start, mut earlier) = (0, 0);
            for (place, &defect) in (0..).zip(group) {
                if self.class(defect) != self.class(group[class_start]) {
                    group[class_start..place]
                        .iter()
                        .for_each(|&other| counts[column[other as usize] as usize] += 1);
                    (class_start, earlier) = (place, place as u64);
                }
                pairs += earlier - u64::from(counts[column[defect as usize] as usize]);
            }
            group[..class_start].iter().for_each(|&defect| counts[column[defect as usize] as usize] = 0);
        }
        pairs
    }

    /// The symptoms in which two defects differ, if their classes do.
    pub(super) fn differences(&self, a: u32, b: u32) -> Option<Vec<u32>> {
        let differing = self.columns.iter().positions(|column| column[a as usize] != column[b as usize]);
        (self.class(a) != self.class(b)).then(|| differing.map(|symptom| symptom as u32).collect())
    }

    /// Drops, from the first on, each symptom that the rest can do without.
    /// Defects are compared by a sum of hashes, in which a collision can only keep a symptom.
    pub(super) fn prune(&self, chosen: &mut Vec<u32>, monitor: &Monitor) {
        let hashes = |symptom: u32| {
            let mix =
                move |value: &u32| FxBuildHasher.hash_one(FxBuildHasher.hash_one((symptom, value)) >> 16);
            self.columns[symptom as usize].iter().map(mix)
        };
        let mut sums = vec![0u64; self.defects()];
        chosen.iter().for_each(|&symptom| {
            sums.iter_mut().zip(hashes(symptom)).for_each(|(sum, hash)| *sum = sum.wrapping_add(hash))
        });
        let mut classes = FxHashMap::default();
        chosen.retain(|&symptom| {
            let rest =
                sums.iter().zip(hashes(symptom)).map(|(sum, hash)| sum.wrapping_sub(hash)).collect_vec();
            classes.clear();
            let is_needed = monitor.is_cancelled()
                || rest
                    .iter()
                    .zip(&self.classes)
                    .any(|(&sum, &class)| *classes.entry(sum).or_insert(class) != class);
            if !is_needed {
                sums = rest;
            }
            is_needed
        });
    }
}
