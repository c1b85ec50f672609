//! Correlations of WoE columns, from one block of rows at a time.

use crate::bins::{Cursor, Sweep, TermMaps, Tile};
use crate::data::Column;
use crate::model::{Binning, Output, pick_columns};
use crate::util::error::fail;
use crate::util::limits::MAX_CORRELATED;
use crate::util::{Result, Watch, threads};

/// Values in one block: 8 MB.
const BLOCK_VALUES: usize = 1 << 21;
/// Single precision keeps about six digits over this many rows.
const MOST_ROWS: usize = 1 << 14;
/// Columns whose products with all before them are one piece of work.
const STRIP: usize = 64;

/// The weighted correlations of some features' WoE. With several classes, the covariances of each class's WoE are added up.
pub struct Correlations {
    features: Vec<String>,
    covariances: Vec<f64>,
    size: usize,
}

impl Correlations {
    pub(super) fn new(
        columns: &[(&Binning, &[Column])],
        weights: Option<&[i64]>,
        watch: &Watch,
    ) -> Result<Self> {
        if columns.len() > MAX_CORRELATED {
            fail!(
                Limit,
                "{} features are left to correlate, past the limit of {MAX_CORRELATED}; raise \
                 min_iv, or pass max_correlation=None",
                columns.len()
            );
        }
        // A first column of ones gives each column's sum as one more product.
        let size = columns.len() + 1;
        let mut covariances = vec![0.0; size * size];
        let outputs = columns.get(1).map_or(0, |(binning, _)| binning.target().outputs());
        for output in 0..outputs {
            let products = products(columns, output, weights, watch)?;
            for (a, row) in covariances.chunks_mut(size).enumerate() {
                for (b, to) in row[..=a].iter_mut().enumerate() {
                    *to += products[a * size + b]
                        - products[a * size] * products[b * size] / products[0];
                }
            }
        }
        let features = columns.iter().map(|(binning, _)| binning.feature().to_owned()).collect();
        Ok(Self { features, covariances, size })
    }

    /// The features, by whose positions [`Correlations::get`] goes.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// The correlation of two columns; 0 if one is constant.
    pub fn get(&self, a: usize, b: usize) -> f64 {
        let of = |a: usize, b: usize| self.covariances[(a.max(b) + 1) * self.size + a.min(b) + 1];
        Some(of(a, b) / (of(a, a) * of(b, b)).sqrt())
            .filter(|r| r.is_finite())
            .map_or(0.0, |r| r.clamp(-1.0, 1.0))
    }
}

/// The lower triangle of the sums of products of a column of ones and each WoE column.
fn products(
    columns: &[(&Binning, &[Column])],
    output: usize,
    weights: Option<&[i64]>,
    watch: &Watch,
) -> Result<Vec<f64>> {
    let (size, len) = (columns.len() + 1, columns[0].1[0].len());
    let table = |(binning, _): &(&Binning, &[Column])| -> Vec<f32> {
        // One scale for all of a feature's classes keeps any target within single precision.
        let woe = binning.bins().iter().flat_map(|bin| &bin.woe);
        let scale = woe.fold(f64::MIN_POSITIVE, |most, woe| woe.abs().max(most));
        binning
            .slot_values(Output::Woe, output)
            .into_iter()
            .map(|woe| (woe / scale) as f32)
            .collect()
    };
    let tables: Vec<_> = columns.iter().map(table).collect();
    let maps: TermMaps = columns.iter().map(|(binning, _)| binning.term_map()).collect();
    let named =
        columns.iter().flat_map(|(binning, own)| binning.columns().zip(own.iter().cloned()));
    let named: Vec<_> = named.collect();
    let read = pick_columns(&named, maps.features())?;
    let sweep = Sweep::new(&maps, &read)?;
    let step = (BLOCK_VALUES / size).min(MOST_ROWS).min(len);
    let (mut block, mut sums) = (vec![0f32; size * step], vec![0.0; size * size]);
    for rows in threads::runs(len, step) {
        watch.check()?;
        let (ones, rest) = block[..size * rows.len()].split_at_mut(rows.len());
        match weights {
            Some(weights) => ones
                .iter_mut()
                .zip(&weights[rows.clone()])
                .for_each(|(to, weight)| *to = (*weight as f32).sqrt()),
            None => ones.fill(1.0),
        }
        let fill = |(): &mut (), cursor: &mut Cursor, tile: Tile, values: &mut [f32]| {
            cursor.write(tile.terms.start, tile.rows, &tables[tile.terms.start], values);
            values.iter_mut().zip(&*ones).for_each(|(value, root)| *value *= root);
        };
        let tile = |(at, values)| (Tile { terms: at..at + 1, rows: rows.clone() }, values);
        sweep.fold(rest.chunks_mut(rows.len()).enumerate().map(tile), || (), fill);
        // The longest strips go first, so that the threads finish together.
        threads::map(sums.chunks_mut(STRIP * size).enumerate().rev(), |(strip, sums)| {
            let upto = strip * STRIP + sums.len() / size;
            let before = &block[..upto * rows.len()];
            let found = dot_products(&before[strip * STRIP * rows.len()..], before, rows.len());
            for (to, row) in sums.chunks_mut(size).zip(found.chunks(upto)) {
                to.iter_mut().zip(row).for_each(|(to, product)| *to += f64::from(*product));
            }
        });
    }
    Ok(sums)
}

/// The product of each run of `len` values in `a` with each in `b`.
fn dot_products(a: &[f32], b: &[f32], len: usize) -> Vec<f32> {
    let (m, n, stride) = (a.len() / len, b.len() / len, len as isize);
    let mut products = vec![0.0; m * n];
    // SAFETY: the strides describe `a` as m × len, `b` as len × n and `products` as m × n.
    unsafe {
        let (a, b, c) = (a.as_ptr(), b.as_ptr(), products.as_mut_ptr());
        matrixmultiply::sgemm(m, len, n, 1.0, a, stride, 1, b, 1, stride, 0.0, c, n as isize, 1);
    }
    products
}
