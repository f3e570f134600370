//! Coverage as a sum over the parts, to each of which the other parts' rows are blank.

use itertools::Itertools;

use super::part_of;
use crate::budget::Monitor;
use crate::coverage::{self, Coverage, Group, Requirement};
use crate::covering;
use crate::error::Result;
use crate::model::{Model, Rows};

/// Calls `measure` with each part, or else the whole model, and the indices and levels of its rows.
pub(crate) fn each_part(
    model: &Model,
    rows: &Rows,
    strength: usize,
    groups: &[Group],
    mut measure: impl FnMut(&Model, &Requirement, &[usize], &Rows) -> Result<()>,
) -> Result<()> {
    if model.parts().is_empty() {
        return measure(
            model,
            &Requirement::new(model, strength, groups)?,
            &(0..rows.len()).collect_vec(),
            rows,
        );
    }
    model.check_rows(rows)?;
    let mut members = (0..rows.len()).into_group_map_by(|&row| part_of(model, &rows[row]));
    model.parts().iter().enumerate().try_for_each(|(index, part)| {
        let own = members.remove(&Some(index)).unwrap_or_default();
        measure(part, &Requirement::new(part, strength, groups)?, &own, &rows.select(own.iter().copied()))
    })
}

pub fn coverage(model: &Model, rows: &Rows, strength: usize, monitor: &Monitor) -> Result<Coverage> {
    grouped_coverage(model, rows, strength, &[], monitor)
}

pub(crate) fn grouped_coverage(
    model: &Model,
    rows: &Rows,
    strength: usize,
    groups: &[Group],
    monitor: &Monitor,
) -> Result<Coverage> {
    if model.parts().is_empty() {
        return coverage::coverage(model, &Requirement::new(model, strength, groups)?, rows, monitor);
    }
    let mut sum = Coverage { total: 0, gains: vec![0; rows.len()], invalid_rows: Vec::new() };
    each_part(model, rows, strength, groups, |part, requirement, indices, rows| {
        let Coverage { total, gains, .. } = coverage::coverage(part, requirement, rows, monitor)?;
        indices.iter().zip(gains).for_each(|(&row, gain)| sum.gains[row] = gain);
        sum.total += total;
        Ok(())
    })?;
    sum.invalid_rows = coverage::valid_rows(model, &Requirement::new(model, 1, &[])?, rows, monitor)?.1;
    Ok(sum)
}

pub fn free_cells(model: &Model, rows: &Rows, strength: usize, monitor: &Monitor) -> Result<Vec<bool>> {
    let (width, mut all) = (rows.width(), rows.blanks());
    each_part(model, rows, strength, &[], |part, requirement, indices, rows| {
        let free = coverage::free_cells(part, requirement, rows, monitor)?;
        indices
            .iter()
            .zip(free.chunks(width))
            .for_each(|(&row, free)| all[row * width..][..width].copy_from_slice(free));
        Ok(())
    })?;
    super::keep_parts(model, rows, &mut all);
    Ok(all)
}

pub fn lower_bound(model: &Model, strength: usize, monitor: &Monitor) -> Result<usize> {
    let parts = if model.parts().is_empty() { std::slice::from_ref(model) } else { model.parts() };
    parts.iter().map(|part| covering::lower_bound(part, strength, monitor)).sum()
}
