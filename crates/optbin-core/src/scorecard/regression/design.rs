//! The candidates' WoE on a table, and all that the regression needs of its rows.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::step::{NewtonStep, Products, Sums};
use crate::additive::Codes;
use crate::bins::{TermMap, TermMaps, UnseenRows};
use crate::count::{Clusters, CodedTable};
use crate::model::{Binning, Output};
use crate::target::Target;
use crate::util::Result;
use crate::util::error::fail;

pub(super) struct Design<'d> {
    table: &'d CodedTable<'d>,
    maps: Vec<TermMap>,
    woe: Vec<Vec<f64>>,
    /// The slots of all rows and their outcomes, if they are in memory.
    coded: Option<(Codes, &'d Target)>,
    clusters: Option<Clusters>,
    /// What the weights of the non-events and of the events are multiplied by.
    pub class_scales: [f64; 2],
    /// Real rows per unit of each class's weight.
    pub rows_per_weight: [f64; 2],
    /// X'WX, where X has a first column of ones and W holds the scaled weights.
    pub gram: DMatrix<f64>,
    /// X'Wy.
    pub with_target: DVector<f64>,
    /// What is taken off each column's gradient, since these rows flatter its WoE.
    pub flattery: DVector<f64>,
    /// The columns that stay whatever their test or sign, in ascending order.
    pub kept: Vec<usize>,
}

/// The log-likelihood at some coefficients, with its derivatives along some columns.
pub(super) struct Derivatives {
    pub log_likelihood: f64,
    /// The sum of each row's variance p·(1 − p).
    pub variance: f64,
    /// Whether every row's own class is the more likely one.
    pub separates: bool,
    pub gradient: DVector<f64>,
    /// The negated second derivatives, if they were asked for.
    pub information: Option<DMatrix<f64>>,
}

impl<'d> Design<'d> {
    /// Reads the table once. Also gives a warning for each column that held unseen values.
    pub fn new(candidates: &[&Arc<Binning>], table: &'d CodedTable) -> Result<(Self, Vec<String>)> {
        let maps: TermMaps = candidates.iter().map(|binning| binning.term_map()).collect();
        let (mut coded, mut unseen) = (None, UnseenRows::default());
        if let Some((columns, target)) = table.in_memory(maps.features())? {
            let (codes, found) = Codes::new(&maps, &columns, target)?;
            (coded, unseen) = (Some((codes, target)), found);
            maps.warnings(&unseen)?;
        }
        let mut design = Self {
            table,
            maps: maps.terms().to_vec(),
            woe: candidates.iter().map(|binning| binning.slot_values(Output::Woe, 0)).collect(),
            coded,
            clusters: table.clusters()?,
            class_scales: [1.0; 2],
            rows_per_weight: [1.0; 2],
            gram: DMatrix::zeros(0, 0),
            with_target: DVector::zeros(0),
            flattery: DVector::zeros(candidates.len() + 1),
            kept: Vec::new(),
        };
        let sums = design.weigh([1.0; 2])?;
        unseen.add(sums.unseen);
        let warnings = maps.warnings(&unseen)?;
        if sums.class_weights.contains(&0.0) {
            fail!(Target, "a scorecard needs a target with rows of both classes");
        }
        if table.coding().sampling {
            design.rows_per_weight =
                [0, 1].map(|at| sums.class_weights[at] / sums.class_squares[at]);
        }
        Ok((design, warnings))
    }

    /// Multiplies each class's weights by a factor from now on.
    pub fn weigh(&mut self, class_scales: [f64; 2]) -> Result<Sums> {
        self.class_scales = class_scales;
        // Where every coefficient is 0, each row has the variance 1/4 and the residual y - 1/2.
        let all: Vec<usize> = (0..=self.maps.len()).collect();
        let sums = self.sums(&DVector::zeros(all.len()), &all, Products::Information)?;
        self.gram = symmetric(&sums.products) * 4.0;
        self.with_target = DVector::from_column_slice(&sums.gradient) + self.gram.column(0) / 2.0;
        Ok(sums)
    }

    /// The scaled weight of all rows.
    pub fn rows(&self) -> f64 {
        self.gram[(0, 0)]
    }

    /// Whether a gradient alone costs so much less than the curvature of this many columns that it
    /// pays to take more steps. A table that is read again for each step makes both dear.
    pub fn has_cheap_gradient(&self, columns: usize) -> bool {
        let rows = self.coded.as_ref().map_or(0, |(_, target)| target.len());
        rows >= 20 * columns && rows * columns * columns > 1 << 24 && columns >= 12
    }

    /// The derivatives along `columns`, which start with the intercept and include every
    /// coefficient that is not 0.
    pub fn derivatives(
        &self,
        coefficients: &DVector<f64>,
        columns: &[usize],
        curvature: bool,
    ) -> Result<Derivatives> {
        let sums = self.sums(
            coefficients,
            columns,
            if curvature { Products::Information } else { Products::None },
        )?;
        Ok(Derivatives {
            log_likelihood: sums.log_likelihood - coefficients.dot(&self.flattery),
            variance: sums.variance,
            separates: sums.misplaced == 0.0,
            information: curvature.then(|| symmetric(&sums.products)),
            gradient: DVector::from_vec(sums.gradient) - self.flattery.select_rows(columns),
        })
    }

    /// The covariance of the gradient along all columns, where sampling weights or clusters make it
    /// differ from the information.
    pub fn gradient_covariance(&self, coefficients: &DVector<f64>) -> Result<Option<DMatrix<f64>>> {
        let all: Vec<usize> = (0..coefficients.len()).collect();
        let products = match (&self.coded, &self.clusters) {
            (Some((codes, target)), Some(clusters)) => {
                let (step, terms) = self.step(coefficients, &all, Products::Gradients);
                step.over_clusters(codes, &terms, target, clusters)
            }
            _ if self.table.coding().sampling => {
                self.sums(coefficients, &all, Products::Gradients)?.products
            }
            _ => return Ok(None),
        };
        Ok(Some(symmetric(&products)))
    }

    /// The job for some columns, and the positions of their terms.
    fn step(
        &self,
        coefficients: &DVector<f64>,
        columns: &[usize],
        products: Products,
    ) -> (NewtonStep, Vec<usize>) {
        let terms: Vec<usize> = columns[1..].iter().map(|at| at - 1).collect();
        let step = NewtonStep {
            maps: terms.iter().map(|term| self.maps[*term].clone()).collect(),
            woe: terms.iter().map(|term| self.woe[*term].clone()).collect(),
            coefficients: columns.iter().map(|at| coefficients[*at]).collect(),
            class_scales: self.class_scales,
            products,
        };
        (step, terms)
    }

    fn sums(
        &self,
        coefficients: &DVector<f64>,
        columns: &[usize],
        products: Products,
    ) -> Result<Sums> {
        let (step, terms) = self.step(coefficients, columns, products);
        match &self.coded {
            Some((codes, target)) => {
                self.table.table.watch.check().map(|()| step.over(codes, &terms, target))
            }
            None => self.table.run(&step, "regression"),
        }
    }
}

/// The information matrix of an intercept and some terms, at log-odds that are their sum. Also
/// says whether every row's own class is then the more likely one.
pub(in crate::scorecard) fn information(
    (codes, target): (&Codes, &Target),
    terms: &[usize],
    intercept: f64,
    values: Vec<Vec<f64>>,
    class_scales: [f64; 2],
) -> (DMatrix<f64>, bool) {
    let coefficients = [intercept].into_iter().chain(terms.iter().map(|_| 1.0)).collect();
    let (maps, products) = (TermMaps::from_iter([]), Products::Information);
    let sums = NewtonStep { maps, woe: values, coefficients, class_scales, products }
        .over(codes, terms, target);
    (symmetric(&sums.products), sums.misplaced == 0.0)
}

/// The whole of a square matrix whose lower triangle is given row after row.
fn symmetric(products: &[f64]) -> DMatrix<f64> {
    let size = products.len().isqrt();
    DMatrix::from_fn(size, size, |row, column| products[row.max(column) * size + row.min(column)])
}
