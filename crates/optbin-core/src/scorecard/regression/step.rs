//! The job that sums the slope and curvature of the log-likelihood over the rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::additive::Codes;
use crate::bins::{TermMaps, UnseenRows};
use crate::count::{Clusters, Job};
use crate::data::Column;
use crate::stats::logistic::RowFit;
use crate::target::Target;
use crate::util::simd::vectorised;
use crate::util::{Result, threads};

/// Rows whose WoE is written out at a time, few enough to stay in the cache.
const BLOCK_ROWS: usize = 256;
/// Columns whose products with all before them are one call to the matrix library.
const STRIP: usize = 32;
/// Sums that run side by side, so that the compiler can vectorise them.
const LANES: usize = 16;

/// The job that sums the derivatives of the log-likelihood at some coefficients.
#[derive(Serialize, Deserialize)]
pub(crate) struct NewtonStep {
    pub(super) maps: TermMaps,
    /// The WoE of each slot of each term.
    pub(super) woe: Vec<Vec<f64>>,
    /// The intercept, and then a coefficient per term.
    pub(super) coefficients: Vec<f64>,
    /// What the weights of the non-events and of the events are multiplied by.
    pub(super) class_scales: [f64; 2],
    pub(super) products: Products,
}

/// Which matrix a step sums.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Products {
    None,
    /// The negated second derivatives.
    Information,
    /// The products of each row's own gradient, which are the filling of a sandwich estimate.
    Gradients,
}

/// Weighted sums over some rows.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sums {
    pub log_likelihood: f64,
    pub variance: f64,
    /// The weight of the rows whose own class is not the more likely one.
    pub misplaced: f64,
    pub class_weights: [f64; 2],
    pub class_squares: [f64; 2],
    pub gradient: Vec<f64>,
    /// The matrix row after row, of which only the lower triangle counts.
    pub products: Vec<f64>,
    pub unseen: UnseenRows,
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.log_likelihood += other.log_likelihood;
        self.variance += other.variance;
        self.misplaced += other.misplaced;
        let pairs = [
            (&mut self.class_weights[..], &other.class_weights[..]),
            (&mut self.class_squares, &other.class_squares),
            (&mut self.gradient, &other.gradient),
            (&mut self.products, &other.products),
        ];
        pairs
            .into_iter()
            .for_each(|(own, more)| own.iter_mut().zip(more).for_each(|(a, b)| *a += b));
        self.unseen.add(other.unseen);
    }
}

impl Job for NewtonStep {
    const NAME: &str = "newton step";
    type State<'j> = Sums;
    type Output = Sums;

    fn features(&self) -> &[String] {
        self.maps.features()
    }

    fn start(&self) -> Sums {
        let size = self.coefficients.len();
        let products = vec![0.0; if self.products == Products::None { 0 } else { size * size }];
        Sums { gradient: vec![0.0; size], products, ..Sums::default() }
    }

    fn add(&self, all: &mut Sums, columns: &[Column], target: &Target) -> Result<()> {
        let (codes, unseen) = Codes::new(&self.maps, columns, target)?;
        let terms: Vec<usize> = (0..self.woe.len()).collect();
        all.add(Sums { unseen, ..self.over(&codes, &terms, target) });
        Ok(())
    }

    fn finish(&self, sums: Sums) -> Result<Sums> {
        Ok(sums)
    }

    fn merge(&self, mut a: Sums, b: Sums) -> Result<Sums> {
        a.add(b);
        Ok(a)
    }
}

impl NewtonStep {
    /// The sums over coded rows, among whose terms this step's are at the positions `terms`.
    pub(super) fn over(&self, codes: &Codes, terms: &[usize], target: &Target) -> Sums {
        let size = self.coefficients.len();
        // The parts don't depend on the number of threads, so neither does the rounding.
        let parts = if self.products == Products::None {
            32
        } else {
            ((1 << 21) / (size * size)).clamp(4, 32)
        };
        let part = target.len().div_ceil(parts).max((1 << 16) / size).next_multiple_of(BLOCK_ROWS);
        let of_part = |rows: Range<usize>| {
            let (mut sums, mut block) = (self.start(), vec![[0.0; BLOCK_ROWS]; size]);
            for start in rows.clone().step_by(BLOCK_ROWS) {
                let rows = start..rows.end.min(start + BLOCK_ROWS);
                for ((term, woe), column) in terms.iter().zip(&self.woe).zip(&mut block[1..]) {
                    codes.look_up(*term, rows.clone(), woe, column);
                }
                add_block(
                    self,
                    &mut block,
                    &Outcomes::new(target, rows, self.class_scales),
                    &mut sums,
                );
                if self.products != Products::None {
                    add_products(&block, &mut sums.products);
                }
            }
            sums
        };
        let mut all = self.start();
        threads::map(threads::runs(target.len(), part), of_part)
            .into_iter()
            .for_each(|sums| all.add(sums));
        all
    }

    /// The products of each cluster's gradient, in the layout of [`Sums::products`].
    pub(super) fn over_clusters(
        &self,
        codes: &Codes,
        terms: &[usize],
        target: &Target,
        clusters: &Clusters,
    ) -> Vec<f64> {
        let size = self.coefficients.len();
        let of_part = |part: Range<usize>| {
            let (mut products, mut block) = (vec![0.0; size * size], vec![[0.0; BLOCK_ROWS]; size]);
            let mut values = vec![1.0; size];
            for first in part.clone().step_by(BLOCK_ROWS) {
                block.as_flattened_mut().fill(0.0);
                for (place, cluster) in (first..part.end).take(BLOCK_ROWS).enumerate() {
                    for &row in clusters.rows(cluster) {
                        for ((value, term), woe) in values[1..].iter_mut().zip(terms).zip(&self.woe)
                        {
                            *value = woe[codes.slot(*term, row)];
                        }
                        let log_odds =
                            values.iter().zip(&self.coefficients).map(|(x, b)| x * b).sum();
                        let class = usize::from(target.classes[row]);
                        let residual = RowFit::new(log_odds, class == 1).residual
                            * target.weight(row)
                            * self.class_scales[class];
                        block
                            .iter_mut()
                            .zip(&values)
                            .for_each(|(column, x)| column[place] += x * residual);
                    }
                }
                add_products(&block, &mut products);
            }
            products
        };
        let parts =
            threads::map(threads::runs(clusters.len(), clusters.len().div_ceil(8)), of_part);
        (0..size * size)
            .map(|at| clusters.correction() * parts.iter().map(|part| part[at]).sum::<f64>())
            .collect()
    }
}

type BlockColumn = [f64; BLOCK_ROWS];

/// The outcomes of one block. Places past its last row have no weight.
struct Outcomes {
    classes: [u16; BLOCK_ROWS],
    weights: BlockColumn,
}

impl Outcomes {
    fn new(target: &Target, rows: Range<usize>, class_scales: [f64; 2]) -> Self {
        let (mut classes, mut weights) = ([0; BLOCK_ROWS], [0.0; BLOCK_ROWS]);
        classes[..rows.len()].copy_from_slice(&target.classes[rows.clone()]);
        let unit = target.coding.units.weight;
        match &target.weights {
            Some(given) => {
                weights.iter_mut().zip(&given[rows]).for_each(|(to, x)| *to = *x as f64 * unit)
            }
            None => weights[..rows.len()].fill(1.0),
        }
        if class_scales != [1.0; 2] {
            weights
                .iter_mut()
                .zip(classes)
                .for_each(|(weight, class)| *weight *= class_scales[usize::from(class)]);
        }
        Self { classes, weights }
    }
}

#[inline(always)]
fn sum(term: impl Fn(usize) -> f64) -> f64 {
    let mut lanes = [0.0; LANES];
    for start in (0..BLOCK_ROWS).step_by(LANES) {
        for (at, lane) in lanes.iter_mut().enumerate() {
            *lane += term(start + at);
        }
    }
    let quarters: [f64; 4] =
        std::array::from_fn(|at| (lanes[at] + lanes[at + 8]) + (lanes[at + 4] + lanes[at + 12]));
    (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
}

vectorised! {
    /// Adds one block's rows to all sums but the products. For those, it multiplies each row of
    /// the block by its weighted residual, or by the root of its weighted variance.
    fn add_block(step: &NewtonStep, block: &mut [BlockColumn], outcomes: &Outcomes, sums: &mut Sums) {
        let Outcomes { classes, weights } = outcomes;
        let mut log_odds = [step.coefficients[0]; BLOCK_ROWS];
        for (column, coefficient) in block.iter().zip(&step.coefficients).skip(1).filter(|(_, b)| **b != 0.0) {
            log_odds.iter_mut().zip(column).for_each(|(sum, woe)| *sum += coefficient * woe);
        }
        let [mut residuals, mut variances, mut likelihoods] = [[0.0; BLOCK_ROWS]; 3];
        for row in 0..BLOCK_ROWS {
            let fit = RowFit::new(log_odds[row], classes[row] == 1);
            residuals[row] = weights[row] * fit.residual;
            variances[row] = weights[row] * fit.variance;
            likelihoods[row] = weights[row] * fit.log_likelihood;
        }
        sums.log_likelihood += sum(|row| likelihoods[row]);
        sums.variance += sum(|row| variances[row]);
        sums.misplaced += sum(|row| if 2.0 * residuals[row].abs() >= weights[row] { weights[row] } else { 0.0 });
        sums.class_weights[0] += sum(|row| weights[row] * f64::from(1 - classes[row]));
        sums.class_weights[1] += sum(|row| weights[row] * f64::from(classes[row]));
        sums.class_squares[0] += sum(|row| weights[row] * weights[row] * f64::from(1 - classes[row]));
        sums.class_squares[1] += sum(|row| weights[row] * weights[row] * f64::from(classes[row]));
        block[0].fill(1.0);
        for (column, gradient) in block.iter().zip(&mut sums.gradient) {
            *gradient += sum(|row| column[row] * residuals[row]);
        }
        if step.products != Products::None {
            let roots = if step.products == Products::Gradients { residuals } else { variances.map(f64::sqrt) };
            block.iter_mut().for_each(|column| column.iter_mut().zip(&roots).for_each(|(x, root)| *x *= root));
        }
    }
}

/// Adds the product of each column of the block with itself and with each one before it.
fn add_products(block: &[BlockColumn], products: &mut [f64]) {
    let (size, stride) = (block.len(), BLOCK_ROWS as isize);
    assert_eq!(products.len(), size * size);
    for first in (0..size).step_by(STRIP) {
        let end = size.min(first + STRIP);
        let (strip, before) = (block[first..end].as_flattened(), block[..end].as_flattened());
        let out = products[first * size..].as_mut_ptr();
        // SAFETY: the strides describe `strip` as its columns by the rows, `before` as the rows by
        // its columns, and `out` as that part of the square of products.
        unsafe {
            let (a, b) = (strip.as_ptr(), before.as_ptr());
            matrixmultiply::dgemm(
                end - first,
                BLOCK_ROWS,
                end,
                1.0,
                a,
                stride,
                1,
                b,
                1,
                stride,
                1.0,
                out,
                size as isize,
                1,
            );
        }
    }
}
