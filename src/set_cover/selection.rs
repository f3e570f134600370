//! Some columns of a matrix with weighted rows, and what each column is worth to them.
//!
//! A chosen column's *score* is the weight of the rows that it alone covers. Any other's is the weight of
//! the open rows that it would cover.

use super::matrix::Matrix;

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub weight: i64,
    pub count: u32,
    /// The exclusive or of the chosen columns that cover it: the column itself, if there is one.
    pub owner: u32,
}

/// A set with removal and a random choice in constant time.
pub(super) struct Pool {
    pub items: Vec<u32>,
    places: Vec<u32>,
}

impl Pool {
    #[inline(always)]
    fn insert(&mut self, item: u32) {
        self.places[item as usize] = self.items.len() as u32;
        self.items.push(item);
    }

    #[inline(always)]
    fn remove(&mut self, item: u32) {
        let place = self.places[item as usize];
        self.places[self.items[self.items.len() - 1] as usize] = place;
        self.items.swap_remove(place as usize);
    }
}

pub(super) struct Selection {
    pub matrix: std::sync::Arc<Matrix>,
    pub rows: Vec<Row>,
    pub scores: Vec<i64>,
    pub chosen: Pool,
    pub open: Pool,
    pub cost: f64,
    pub work: u64,
}

impl Selection {
    pub fn new(matrix: std::sync::Arc<Matrix>, columns: &[u32]) -> Self {
        let mut this = Self {
            rows: matrix.row_indices().map(|_| Row { weight: 1, count: 0, owner: 0 }).collect(),
            scores: matrix.columns.iter().map(|rows| rows.len() as i64).collect(),
            chosen: Pool { items: Vec::new(), places: vec![0; matrix.columns.len()] },
            open: Pool { items: matrix.row_indices().collect(), places: matrix.row_indices().collect() },
            cost: 0.0,
            work: 0,
            matrix,
        };
        columns.iter().for_each(|&column| this.add(column));
        this
    }

    pub fn add(&mut self, column: u32) {
        let (matrix, score) = (&*self.matrix, self.scores[column as usize]);
        let mut work = 10 + 2 * matrix.columns[column].len();
        for &index in &matrix.columns[column] {
            let row = &mut self.rows[index as usize];
            if row.count == 0 {
                self.open.remove(index);
                matrix.rows[index].iter().for_each(|&other| self.scores[other as usize] -= row.weight);
                work += 10 + matrix.rows[index].len() / 2;
            } else {
                // With no branch, which would be taken about as often as not.
                let (owner, weight) =
                    std::hint::select_unpredictable(row.count == 1, (row.owner, row.weight), (column, 0));
                self.scores[owner as usize] -= weight;
            }
            (row.count, row.owner) = (row.count + 1, row.owner ^ column);
        }
        self.scores[column as usize] = score;
        self.chosen.insert(column);
        self.cost += matrix.cost(column);
        self.work += work as u64;
    }

    pub fn remove(&mut self, column: u32) {
        let (matrix, score) = (&*self.matrix, self.scores[column as usize]);
        let mut work = 10 + 2 * matrix.columns[column].len();
        for &index in &matrix.columns[column] {
            let row = &mut self.rows[index as usize];
            (row.count, row.owner) = (row.count - 1, row.owner ^ column);
            if row.count == 0 {
                self.open.insert(index);
                matrix.rows[index].iter().for_each(|&other| self.scores[other as usize] += row.weight);
                work += 10 + matrix.rows[index].len() / 2;
            } else {
                let (owner, weight) =
                    std::hint::select_unpredictable(row.count == 1, (row.owner, row.weight), (column, 0));
                self.scores[owner as usize] += weight;
            }
        }
        self.scores[column as usize] = score;
        self.chosen.remove(column);
        self.cost -= matrix.cost(column);
        self.work += work as u64;
    }

    /// The row must be open.
    #[inline(always)]
    pub fn raise_weight(&mut self, row: u32) {
        self.rows[row as usize].weight += 1;
        self.matrix.rows[row].iter().for_each(|&column| self.scores[column as usize] += 1);
        self.work += 3 + self.matrix.rows[row].len() as u64 / 2;
    }
}
