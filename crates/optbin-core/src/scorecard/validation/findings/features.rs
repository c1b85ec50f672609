//! Each feature on one sample: its feed, its drift, and whether its bins still rank.

use super::{Note, Review, Severity, percent};
use crate::bins::BinKind;
use crate::scorecard::validation::rates::upper_tail;
use crate::scorecard::validation::{BinRates, Characteristic};

/// The shares of unseen values that are of high and of medium severity.
const UNSEEN: [f64; 2] = [0.05, 0.01];
/// The IVs from which a feature counts at all, and from which a card leans on it.
const IVS: [f64; 2] = [0.02, 0.1];
/// The factors by which two bins' odds are the wrong way round, for medium and for low severity.
const REVERSED_ODDS: [f64; 2] = [1.5, 1.2];
/// The parameters that a bin counts as in an IV. The features that look best have had most luck.
const SEARCHED: f64 = 2.5;

/// The note on values that training never saw. `rows` is the number of real rows.
pub(super) fn unseen(feature: &str, share: f64, rows: f64) -> Option<Note> {
    let at_least = share - 2.0 * (share * (1.0 - share) / rows).sqrt();
    let (severity, advice) = match UNSEEN.map(|limit| at_least >= limit) {
        [true, _] => (Severity::High, " Check the feed of this column."),
        [_, true] => (Severity::Medium, ""),
        _ => (Severity::Low, ""),
    };
    let text =
        format!("{} of the rows have a value that training never saw.{advice}", percent(share));
    (share > 0.0).then(|| {
        Note::new("unseen", severity, feature, text).weighing(if advice.is_empty() {
            share
        } else {
            4.0 + share
        })
    })
}

impl Review<'_> {
    pub(super) fn features(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        for (at, now) in self.sample.features.iter().enumerate() {
            let share = now.bins.last().and_then(|bin| bin.share).unwrap_or(0.0);
            let unseen = unseen(&now.feature, share, self.sample.summary.rates.real_rows);
            // A broken feed explains whatever else the feature shows.
            let is_explained =
                |note: &Option<Note>| note.as_ref().is_some_and(|it| it.gravity > 3.0);
            if let Some(before) =
                self.base.map(|base| &base.features[at]).filter(|_| !is_explained(&unseen))
            {
                let drift = self.feature_drift(now);
                if !is_explained(&drift) {
                    notes.extend(
                        self.lost_power(now, before).or_else(|| self.reversed_bins(now, before)),
                    );
                }
                notes.extend(drift);
            }
            notes.extend(unseen);
        }
        notes
    }

    fn feature_drift(&self, now: &Characteristic) -> Option<Note> {
        let (drift, base, rows) = (now.drift?, self.base?, self.sample.summary.rates.real_rows);
        let among = self.sample.features.len();
        let gain = |bin: &&BinRates| bin.share.unwrap_or(0.0) - bin.base_share.unwrap_or(0.0);
        let top = now.bins.iter().max_by(|a, b| gain(a).total_cmp(&gain(b)))?;
        let (share, before) = (top.share?, top.base_share?);
        let moved = format!(
            "{} of the rows are in bin {}, against {} in {}",
            percent(share),
            top.label,
            percent(before),
            base.name
        );
        // A rare flag that is never set any more hardly moves the PSI.
        let is_stuck = top.rates.count == self.sample.summary.rates.count
            && before.powf(rows.min(base.summary.rates.real_rows))
                < self.chance / (100 * among) as f64
            && !self.is_segment();
        let severity = if is_stuck { Severity::High } else { self.drift_severity(&drift, among)? };
        let is_broken = severity == Severity::High
            && (share > 0.9 || (top.kind != BinKind::Regular && share > 2.0 * before));
        let (text, tier) = match is_broken {
            true => (format!("Its feed may be broken: {moved} (PSI {:.2}).", drift.psi), 4.0),
            false => {
                let (shift, psi, points) = (drift.shift, drift.psi, now.points_shift?);
                let effect = format!("That moves the mean score by {points:+.1} points.");
                (format!("It shows a {shift} shift (PSI {psi:.2}): {moved}. {effect}"), 2.0)
            }
        };
        let gravity = tier + drift.psi / (1.0 + drift.psi) / 2.0;
        Some(Note::new("drift", severity, &now.feature, text).weighing(gravity))
    }

    /// The IV that new rows should show: that of the base, less what its own noise added.
    fn fair_iv(&self, before: &Characteristic) -> Option<f64> {
        let bins = before.bins.iter().filter(|bin| bin.rates.count > 0.0).count();
        Some(before.iv? - SEARCHED * bins.saturating_sub(1) as f64 * self.base?.noise())
    }

    fn lost_power(&self, now: &Characteristic, before: &Characteristic) -> Option<Note> {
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
        if counting.clone().count() > 1 && counting.clone().all(|(kept, had)| *kept < had / 2.0) {
            return None;
        }
        if iv <= -IVS[0] / 2.0 && upper_tail(-iv / error) < chance {
            let was_sure = fair >= IVS[0] && before.iv? > 3.0 * before.iv_error?;
            let severity = if was_sure { Severity::High } else { Severity::Medium };
            let text = format!(
                "Its bins rank the other way round: {change}. Check whether its coding has changed."
            );
            return Some(
                Note::new("power", severity, &now.feature, text)
                    .weighing(2.5 + fair.clamp(0.0, 0.49)),
            );
        }
        let (kept, had) = others.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let due = fair * (kept / had).clamp(0.0, 1.0);
        let p_value = upper_tail((due - iv) / error.hypot(before.iv_error?));
        if !(had > 0.0 && due >= IVS[0] && iv < due / 2.0 && p_value < chance / 3.0)
            || self.is_segment()
        {
            return None;
        }
        let is_grave = due >= IVS[1] && iv < due / 4.0;
        let severity = if is_grave { Severity::High } else { Severity::Medium };
        let text =
            format!("It has lost most of its power, far more than the other features: {change}.");
        Some(Note::new("power", severity, &now.feature, text).weighing(2.0 + due.min(0.99)))
    }

    /// Of the bins that were next to each other in risk, the two that have most surely swapped.
    fn reversed_bins(&self, now: &Characteristic, before: &Characteristic) -> Option<Note> {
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
            "Two bins have changed places: {} was the safer in {}, but has an event rate of {:.1}% against {:.1}% in {}.",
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
