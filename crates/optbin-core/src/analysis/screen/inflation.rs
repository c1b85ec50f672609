//! By how much clusters inflate a feature's evidence.

use crate::count::{Clusters, CodedTable};
use crate::data::Column;
use crate::model::{Binning, Output};
use crate::target::{Target, TargetKind};
use crate::util::Result;

/// The variance of the covariance of WoE and outcome between clusters, as a multiple of what it
/// would be for independent rows. It is at least 1 (Rao and Scott).
pub(super) fn inflation(
    binning: &Binning,
    columns: &[Column],
    target: &Target,
    clusters: &Clusters,
) -> Result<f64> {
    let (coding, rows) =
        (target.coding(), || (0..clusters.len()).flat_map(|at| clusters.rows(at)).copied());
    let weight = |row: usize| {
        target.weight(row) * binning.total().rows_per_class_weight(target.classes[row].into())
    };
    let total: f64 = rows().map(weight).sum();
    let (mut woe, mut between, mut within) = (vec![0.0; target.len()], 0.0, 0.0);
    for output in 0..coding.info.outputs() {
        let table = binning.slot_values(Output::Woe, output);
        binning.fill(columns, &table, &mut woe)?;
        let outcome = |row: usize| match (&target.sums, coding.info.kind) {
            (Some([sums, _]), _) => sums[row] as f64 * coding.units.sum / target.weight(row),
            (_, TargetKind::Multiclass) => f64::from(usize::from(target.classes[row]) == output),
            _ => f64::from(target.classes[row]),
        };
        let mean_woe = rows().map(|row| weight(row) * woe[row]).sum::<f64>() / total;
        let mean_outcome = rows().map(|row| weight(row) * outcome(row)).sum::<f64>() / total;
        let product = |row: usize| (woe[row] - mean_woe) * (outcome(row) - mean_outcome);
        let mean = rows().map(|row| weight(row) * product(row)).sum::<f64>() / total;
        for cluster in 0..clusters.len() {
            let mut sum = 0.0;
            for &row in clusters.rows(cluster) {
                let (weight, own) = (weight(row), product(row) - mean);
                sum += weight * own;
                within += own * own * if coding.sampling { weight * weight } else { weight };
            }
            between += sum * sum * clusters.correction();
        }
    }
    Ok((between / within).max(1.0))
}

/// The [`inflation`] of a feature of a table, which is 1 without clusters.
pub(crate) fn inflation_in(
    binning: &Binning,
    table: &CodedTable,
    clusters: Option<&Clusters>,
) -> Result<f64> {
    let Some(clusters) = clusters else { return Ok(1.0) };
    let (columns, target) = table.require_memory(&binning.columns().collect::<Vec<_>>())?;
    inflation(binning, &columns, target, clusters)
}
