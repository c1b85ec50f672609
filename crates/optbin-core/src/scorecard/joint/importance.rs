//! What a card loses on its own rows when one feature's points give way to their mean.

use super::additive::Additive;
use crate::additive::{PART, rounded};
use crate::stats::Discrimination;
use crate::stats::logistic::RowFit;
use crate::util::simd::vectorised;
use crate::util::{Result, threads};

/// Scores are ranked on a grid of so many cells.
const CELLS: usize = 1 << 12;
const BLOCK: usize = 512;
/// A row's loss is summed in parts of this many nats, and is taken as no more.
const MOST_LOSS: f64 = 64.0;

/// The log-likelihood and the Gini that are lost without each of the features `among`.
pub(super) fn losses(model: &Additive, among: &[usize]) -> Result<Vec<[f64; 2]>> {
    let rows = &model.rows;
    let mut log_odds = vec![model.intercept; rows.target.len()];
    threads::map(log_odds.chunks_mut(PART).enumerate(), |(part, sums)| {
        let (own, mut values) = (part * PART..part * PART + sums.len(), vec![0.0; sums.len()]);
        for at in among {
            rows.codes.look_up(*at, own.clone(), &model.values[*at], &mut values);
            sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += value);
        }
    });
    let [least, most] =
        [f64::min, f64::max].map(|pick| log_odds.iter().copied().fold(model.intercept, pick));
    let without = |at: Option<usize>| {
        model.watch.check()?;
        let reach =
            at.map_or(0.0, |at| model.values[at].iter().fold(0.0, |most, x| x.abs().max(most)));
        let grid = [least - reach, (CELLS - 1) as f64 / (most - least + 2.0 * reach).max(1e-9)];
        let (mut ties, mut loss) = (vec![[0; 2]; CELLS], 0);
        let ([mut values, mut weights], mut cells) = ([[0.0; BLOCK]; 2], [0; BLOCK]);
        for own in threads::runs(log_odds.len(), BLOCK) {
            at.inspect(|at| rows.codes.look_up(*at, own.clone(), &model.values[*at], &mut values));
            rows.write_weights(own.clone(), &mut weights);
            let classes = &rows.target.classes[own.clone()];
            loss += add_block(&log_odds[own], &values, classes, &weights, grid, &mut cells);
            for ((cell, class), weight) in cells.iter().zip(classes).zip(&weights) {
                ties[*cell as usize % CELLS][usize::from(*class & 1)] += rounded(*weight);
            }
        }
        let ranking = Discrimination::of(ties.iter().rev().map(|tie| tie.map(|sum| sum as f64)));
        Ok([-rows.weight_of(loss) * MOST_LOSS, ranking.map_or(0.0, |it| it.gini)])
    };
    let features: Vec<_> = among.iter().copied().map(Some).chain([None]).collect();
    let mut found: Vec<[f64; 2]> =
        threads::map(features.into_iter(), without).into_iter().collect::<Result<_>>()?;
    let whole = found.pop().unwrap_or_default();
    Ok(found.into_iter().map(|part| [whole[0] - part[0], whole[1] - part[1]]).collect())
}

vectorised! {
    /// Gives the summed loss of rows whose log-odds lack `values`, and writes each one's cell.
    fn add_block(log_odds: &[f64], values: &[f64], classes: &[u16], weights: &[f64], [least, per_unit]: [f64; 2], cells: &mut [u64]) -> u64 {
        let (count, mut loss) = (log_odds.len(), 0u64);
        let (values, classes, weights, cells) = (&values[..count], &classes[..count], &weights[..count], &mut cells[..count]);
        for row in 0..count {
            let rest = log_odds[row] - values[row];
            let own = -RowFit::new(rest, classes[row] == 1).log_likelihood / MOST_LOSS;
            loss = loss.wrapping_add(rounded(weights[row] * if own < 1.0 { own } else { 1.0 }));
            cells[row] = rounded((rest - least) * per_unit + 1e-6);
        }
        loss
    }
}
