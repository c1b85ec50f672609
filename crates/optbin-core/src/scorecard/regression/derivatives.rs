//! The slope and curvature of the log-likelihood, which are all that the regression needs of the rows.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use crate::bins::{TermMap, TermMaps, UnseenRows};
use crate::count::{CodedTable, Job};
use crate::data::Column;
use crate::model::{Binning, Output};
use crate::scorecard::codes::Codes;
use crate::stats::logistic::RowFit;
use crate::target::Target;
use crate::util::error::fail;
use crate::util::simd::vectorised;
use crate::util::{Result, threads};

/// Rows whose WoE is written out at a time, few enough to stay in the cache.
const BLOCK_ROWS: usize = 256;
/// Columns whose products with all before them are one call to the matrix library.
const STRIP: usize = 32;
/// Sums that run side by side, so that the compiler can vectorise them.
const LANES: usize = 16;

/// The candidates' WoE on a table.
pub(super) struct Design<'d> {
    table: &'d CodedTable<'d>,
    maps: Vec<TermMap>,
    woe: Vec<Vec<f64>>,
    /// The slots of all rows and their outcomes, if they are in memory.
    coded: Option<(Codes, &'d Target)>,
    /// Effective rows per unit of weight.
    scale: f64,
    /// X'WX, where X has a first column of ones and W holds the effective rows.
    pub gram: DMatrix<f64>,
    /// X'Wy.
    pub with_target: DVector<f64>,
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
            scale: 1.0,
            gram: DMatrix::zeros(0, 0),
            with_target: DVector::zeros(0),
        };
        // Where every coefficient is 0, each row has the variance 1/4 and the residual y - 1/2.
        let all: Vec<usize> = (0..=candidates.len()).collect();
        let mut sums = design.sums(&DVector::zeros(all.len()), &all, true)?;
        unseen.add(std::mem::take(&mut sums.unseen));
        if sums.class_weights.contains(&0.0) {
            fail!(Target, "a scorecard needs a target with rows of both classes");
        }
        if table.coding().sampling {
            design.scale = (sums.class_weights[0] + sums.class_weights[1]) / sums.squares;
        }
        let Derivatives { gradient, information, .. } = design.scaled(sums);
        design.gram = information.unwrap_or_default() * 4.0;
        design.with_target = gradient + design.gram.column(0) / 2.0;
        Ok((design, maps.warnings(&unseen)?))
    }

    /// The effective number of rows.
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
        self.sums(coefficients, columns, curvature).map(|sums| self.scaled(sums))
    }

    fn sums(
        &self,
        coefficients: &DVector<f64>,
        columns: &[usize],
        curvature: bool,
    ) -> Result<Sums> {
        let terms: Vec<usize> = columns[1..].iter().map(|at| at - 1).collect();
        let step = NewtonStep {
            maps: terms.iter().map(|term| self.maps[*term].clone()).collect(),
            woe: terms.iter().map(|term| self.woe[*term].clone()).collect(),
            coefficients: columns.iter().map(|at| coefficients[*at]).collect(),
            curvature,
        };
        match &self.coded {
            Some((codes, target)) => {
                self.table.table.watch.check().map(|()| step.over(codes, &terms, target))
            }
            None => self.table.run(&step, "regression"),
        }
    }

    fn scaled(&self, sums: Sums) -> Derivatives {
        let (size, scale) = (sums.gradient.len(), self.scale);
        let symmetric = |row: usize, column: usize| {
            scale * sums.products[row.max(column) * size + row.min(column)]
        };
        Derivatives {
            log_likelihood: scale * sums.log_likelihood,
            variance: scale * sums.variance,
            separates: sums.misplaced == 0.0,
            information: (!sums.products.is_empty())
                .then(|| DMatrix::from_fn(size, size, symmetric)),
            gradient: DVector::from_vec(sums.gradient) * scale,
        }
    }
}

/// The job that sums the derivatives of the log-likelihood at some coefficients.
#[derive(Serialize, Deserialize)]
pub(crate) struct NewtonStep {
    maps: TermMaps,
    /// The WoE of each slot of each term.
    woe: Vec<Vec<f64>>,
    /// The intercept, and then a coefficient per term.
    coefficients: Vec<f64>,
    curvature: bool,
}

/// Weighted sums over some rows.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sums {
    log_likelihood: f64,
    variance: f64,
    /// The weight of the rows whose own class is not the more likely one.
    misplaced: f64,
    class_weights: [f64; 2],
    squares: f64,
    gradient: Vec<f64>,
    /// The information, row after row, of which only the lower triangle counts.
    products: Vec<f64>,
    unseen: UnseenRows,
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.log_likelihood += other.log_likelihood;
        self.variance += other.variance;
        self.misplaced += other.misplaced;
        self.squares += other.squares;
        let pairs = [
            (&mut self.class_weights[..], &other.class_weights[..]),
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
        let products = vec![0.0; if self.curvature { size * size } else { 0 }];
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
    fn over(&self, codes: &Codes, terms: &[usize], target: &Target) -> Sums {
        let size = self.coefficients.len();
        // The parts don't depend on the number of threads, so neither does the rounding.
        let parts = if self.curvature { ((1 << 21) / (size * size)).clamp(4, 32) } else { 32 };
        let part = target.len().div_ceil(parts).max((1 << 16) / size).next_multiple_of(BLOCK_ROWS);
        let of_part = |rows: Range<usize>| {
            let (mut sums, mut block) = (self.start(), vec![[0.0; BLOCK_ROWS]; size]);
            for start in rows.clone().step_by(BLOCK_ROWS) {
                let rows = start..rows.end.min(start + BLOCK_ROWS);
                for ((term, woe), column) in terms.iter().zip(&self.woe).zip(&mut block[1..]) {
                    codes.look_up(*term, rows.clone(), woe, column);
                }
                add_block(self, &mut block, &Outcomes::new(target, rows), &mut sums);
                if self.curvature {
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
}

type BlockColumn = [f64; BLOCK_ROWS];

/// The outcomes of one block. Places past its last row have no weight.
struct Outcomes {
    classes: [u16; BLOCK_ROWS],
    weights: BlockColumn,
}

impl Outcomes {
    fn new(target: &Target, rows: Range<usize>) -> Self {
        let (mut classes, mut weights) = ([0; BLOCK_ROWS], [0.0; BLOCK_ROWS]);
        classes[..rows.len()].copy_from_slice(&target.classes[rows.clone()]);
        let unit = target.coding.units.weight;
        match &target.weights {
            Some(given) => {
                weights.iter_mut().zip(&given[rows]).for_each(|(to, x)| *to = *x as f64 * unit)
            }
            None => weights[..rows.len()].fill(1.0),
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
    /// the block by the root of its weighted variance.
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
        sums.squares += sum(|row| weights[row] * weights[row]);
        block[0].fill(1.0);
        for (column, gradient) in block.iter().zip(&mut sums.gradient) {
            *gradient += sum(|row| column[row] * residuals[row]);
        }
        if step.curvature {
            let roots = variances.map(f64::sqrt);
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
