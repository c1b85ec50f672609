//! Whether a feature's bins still rank as they did.

use super::{CAUSE, Note, Review, Severity};
use crate::scorecard::validation::Characteristic;
use crate::stats::upper_tail;

/// The IVs from which a feature counts at all, and from which a card leans on it.
const IVS: [f64; 2] = [0.02, 0.1];
/// The factors by which two bins' odds are the wrong way round, for medium and for low severity.
const REVERSED_ODDS: [f64; 2] = [1.5, 1.2];
/// The parameters that a bin counts as in an IV. The features that look best have had most luck.
const SEARCHED: f64 = 2.5;
/// The chance at which a feature that has surely faded is said to have reversed.
const SIGN_CHANCE: f64 = 0.1;

impl Review<'_> {
    /// The IV that new rows should show: that of the base, less what its own noise added.
    fn fair_iv(&self, before: &Characteristic) -> Option<f64> {
        let bins = before.bins.iter().filter(|bin| bin.rates.count > 0.0).count();
        Some(before.iv? - SEARCHED * bins.saturating_sub(1) as f64 * self.base?.noise())
    }

    /// Whether it has reversed, or has faded more than the others.
    pub(super) fn lost_power(&self, now: &Characteristic, before: &Characteristic) -> Option<Note> {
        let (base, fair, iv) = (self.base?, self.fair_iv(before)?, now.iv?);
        // A few rows can by luck all lie in one bin, and so seem to have no error.
        let error = now.iv_error?.max((before.iv? * self.sample.noise()).sqrt());
        let chance = self.chance / self.sample.features.len() as f64;
        let change =
            format!("its IV on the WoE of {} went from {:.2} to {iv:.2}", base.name, before.iv?);
        let others = self
            .sample
            .features
            .iter()
            .zip(&base.features)
            .filter(|(it, _)| it.feature != now.feature);
        let others: Vec<_> =
            others.filter_map(|(now, before)| Some((now.iv?, self.fair_iv(before)?))).collect();
        // Where all features fail together, the fault lies with the outcomes and with none of them.
        let counting = others.iter().filter(|(_, had)| *had >= IVS[0]);
        let have_failed = counting.clone().all(|(kept, had)| *kept < had / 2.0)
            || counting.clone().map(|(kept, had)| had / 4.0 - kept.abs()).sum::<f64>() > 0.0;
        if counting.count() > 1 && have_failed {
            return None;
        }
        let (kept, had) = others.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let due = if had > 0.0 { fair * (kept / had).clamp(0.0, 1.0) } else { 0.0 };
        let has_fallen = upper_tail((due - iv) / error.hypot(before.iv_error?)) < chance / 3.0;
        // Once the fall is beyond doubt, the sign only decides what to call it.
        let has_turned = has_fallen && iv < -due / 3.0 && upper_tail(-iv / error) < SIGN_CHANCE;
        if iv <= -IVS[0] / 2.0 && (has_turned || upper_tail(-iv / error) < chance) {
            let was_sure = fair >= IVS[0] && before.iv? > 3.0 * before.iv_error?;
            // Within a segment, a feature can rank otherwise than in the whole with no fault at all.
            let is_grave = was_sure && !self.is_segment();
            let severity = if is_grave { Severity::High } else { Severity::Medium };
            let text = format!(
                "Its bins rank the other way round: {change}. Check whether its coding has changed."
            );
            return Some(
                Note::new("power", severity, &now.feature, text)
                    .weighing(CAUSE + 0.5 + fair.clamp(0.0, 0.49)),
            );
        }
        if !(has_fallen && due >= IVS[0] && iv < due / 2.0) || self.is_segment() {
            return None;
        }
        let is_grave = due >= IVS[1] && iv < due / 4.0;
        let severity = if is_grave { Severity::High } else { Severity::Medium };
        let text = format!(
            "It has lost most of its power, far more than the other features: {change}. Check its \
             feed, and whether its bins were fitted to noise."
        );
        Some(Note::new("power", severity, &now.feature, text).weighing(CAUSE + due.min(0.99)))
    }

    /// Of the bins that were next to each other in risk, the two that have most surely swapped.
    pub(super) fn reversed_bins(
        &self,
        now: &Characteristic,
        before: &Characteristic,
    ) -> Option<Note> {
        let rate = |slot: usize| before.bins[slot].rates.event_rate;
        let mut order: Vec<_> =
            (0..now.bins.len()).filter_map(|it| Some((it, rate(it)?))).collect();
        order.sort_by(|a, b| a.1.total_cmp(&b.1));
        let swap = |[(safer, _), (riskier, _)]: &[(usize, f64); 2]| {
            let bins = [&now.bins[*safer], &now.bins[*riskier]];
            let [a, b] = [bins[0].rates.event_rate?, bins[1].rates.event_rate?];
            let log_ratio = (a * (1.0 - b) / (b * (1.0 - a))).ln();
            let variance: f64 =
                bins.iter().flat_map(|bin| bin.rates.trials).map(|rows| 1.0 / rows).sum();
            let z = log_ratio / variance.sqrt();
            (log_ratio >= REVERSED_ODDS[1].ln() && z.is_finite()).then_some((
                z,
                bins,
                [a, b],
                log_ratio,
            ))
        };
        let (z, bins, rates, log_ratio) =
            order.array_windows().filter_map(swap).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let text = format!(
            "Two bins have changed places: {} was the safer in {}, but has an event rate of \
             {:.1}% against {:.1}% in {}.",
            bins[0].label,
            self.base?.name,
            100.0 * rates[0],
            100.0 * rates[1],
            bins[1].label
        );
        let is_real =
            upper_tail(z) < self.chance / (order.len() * self.sample.features.len()) as f64;
        let severity =
            if log_ratio >= REVERSED_ODDS[0].ln() { Severity::Medium } else { Severity::Low };
        is_real.then(|| Note::new("bins", severity, &now.feature, text).weighing(0.5))
    }
}
