//! Least squares in which columns enter and leave one at a time, by the sweep operator.
//!
//! Once some columns of a symmetric matrix are pivoted in, their block holds its negated inverse.
//! Every other column holds its coefficients on them, and on the diagonal what they leave of it.

use nalgebra::DMatrix;

pub(super) struct Pivoted {
    pub matrix: DMatrix<f64>,
    pub inside: Vec<bool>,
}

impl Pivoted {
    pub fn new(matrix: DMatrix<f64>) -> Self {
        Self { inside: vec![false; matrix.nrows()], matrix }
    }

    /// Brings a column in, or takes it out if it is in.
    pub fn toggle(&mut self, at: usize) {
        let (pivot, column) = (self.matrix[(at, at)], self.matrix.column(at).into_owned());
        self.matrix.ger(-1.0 / pivot, &column, &column, 1.0);
        let scaled = column / if self.inside[at] { -pivot } else { pivot };
        self.matrix.set_column(at, &scaled);
        self.matrix.set_row(at, &scaled.transpose());
        self.matrix[(at, at)] = -1.0 / pivot;
        self.inside[at] = !self.inside[at];
    }

    /// The columns that are in, apart from the intercept's.
    pub fn active(&self) -> Vec<usize> {
        (1..self.inside.len()).filter(|at| self.inside[*at]).collect()
    }
}
