//! Sets aside the candidates that no card can use, for the reasons that the regression gives.

use super::candidate::Candidate;
use crate::additive::Rows;
use crate::data::Value;
use crate::scorecard::DropReason;
use crate::scorecard::outcomes::{separates, sets_apart};
use crate::stats::Counts;
use crate::util::Result;

/// For each candidate, why it is left out, if it is. `order` says which of two copies stays.
pub(super) fn unusable(
    features: &[Candidate],
    order: &[usize],
    rows: &Rows,
    allows_separation: bool,
) -> Result<Vec<Option<(DropReason, String)>>> {
    let mut reasons = vec![None; features.len()];
    let mut alike = foldhash::HashMap::<Vec<[Value; 2]>, Vec<usize>>::default();
    for &at in order {
        let (feature, name) = (&features[at], format!("`{}`", features[at].name()));
        let mut bins =
            vec![Counts::zero(feature.binning.target()); feature.binning.bins().len() + 1];
        feature.home.iter().zip(&feature.counts).for_each(|(home, counts)| bins[*home].add(counts));
        bins.retain(|bin| bin.events() + bin.non_events() > 0.0);
        let mixed = bins.iter().filter(|bin| bin.events() > 0.0 && bin.non_events() > 0.0).count();
        if (0..feature.slots()).filter(|slot| feature.weight(*slot) > 0.0).count() < 2 {
            reasons[at] = Some((DropReason::Constant, "every row is in the same bin".to_owned()));
        } else if mixed == 0 && !allows_separation {
            return Err(separates(&name));
        } else if mixed == 1
            && bins.len() > 1
            && !allows_separation
            && !feature.binning.is_flattered()
        {
            reasons[at] = Some((DropReason::Separation, sets_apart(&name)));
        } else if bins.len() > 1 {
            // Only features whose bins have the same counts can be copies.
            let mut counts: Vec<_> =
                bins.iter().map(|bin| [bin.events(), bin.non_events()].map(Value::Float)).collect();
            counts.sort();
            let earlier = alike.entry(counts).or_default();
            match earlier.iter().find(|other| same_woe(features, rows, [at, **other])) {
                Some(other) => {
                    let note =
                        format!("its WoE follows from that of `{}`", features[*other].name());
                    reasons[at] = Some((DropReason::Duplicate, note));
                }
                None => earlier.push(at),
            }
        }
    }
    Ok(reasons)
}

fn same_woe(features: &[Candidate], rows: &Rows, pair: [usize; 2]) -> bool {
    let woe = pair.map(|at| features[at].woe());
    let of = |side: usize, row| woe[side][rows.codes.slot(pair[side], row)];
    (0..rows.target.len())
        .all(|row| (of(0, row) - of(1, row)).abs() < 1e-9 || rows.target.weight(row) == 0.0)
}
