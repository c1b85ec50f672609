//! Each feature on one sample: its feed and its drift.

use super::{BROKEN, CAUSE, Note, Review, Severity, percent};
use crate::bins::BinKind;
use crate::scorecard::validation::{BinRates, Characteristic};

/// The shares of unseen values that are of high and of medium severity.
const UNSEEN: [f64; 2] = [0.05, 0.01];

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
    let tier = if severity == Severity::High { BROKEN } else { 0.0 };
    (share > 0.0).then(|| Note::new("unseen", severity, feature, text).weighing(tier + share))
}

impl Review<'_> {
    pub(super) fn features(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        for (at, now) in self.sample.features.iter().enumerate() {
            let share = now.bins.last().and_then(|bin| bin.share).unwrap_or(0.0);
            let unseen = unseen(&now.feature, share, self.sample.summary.rates.real_rows);
            // A broken feed explains whatever else the feature shows.
            let is_explained =
                |note: &Option<Note>| note.as_ref().is_some_and(|it| it.gravity >= BROKEN);
            if let Some(before) =
                self.base.map(|base| &base.features[at]).filter(|_| !is_explained(&unseen))
            {
                let drift = self.feature_drift(now, before);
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

    fn feature_drift(&self, now: &Characteristic, before: &Characteristic) -> Option<Note> {
        let (drift, base, rows) = (now.drift?, self.base?, self.sample.summary.rates.real_rows);
        let among = self.sample.features.len();
        let gain = |bin: &&BinRates| bin.share.unwrap_or(0.0) - bin.base_share.unwrap_or(0.0);
        let filled = now.bins.iter().filter(|bin| bin.rates.count > 0.0);
        let top = filled.clone().max_by(|a, b| gain(a).total_cmp(&gain(b)))?;
        let (share, base_share) = (top.share?, top.base_share?);
        let moved = format!(
            "{} of the rows are in bin {}, against {} in {}",
            percent(share),
            top.label,
            percent(base_share),
            base.name
        );
        // A rare flag that is never set any more hardly moves the PSI.
        let is_stuck = filled.count() == 1
            && base_share.powf(rows.min(base.summary.rates.real_rows))
                < self.chance / (100 * among) as f64
            && !self.is_segment();
        let severity = if is_stuck { Severity::High } else { self.drift_severity(&drift, among)? };
        let is_broken = severity == Severity::High
            && (share > 0.9 || (top.kind != BinKind::Regular && share > 2.0 * base_share));
        let note = |text, tier: f64| {
            let gravity = tier + drift.psi / (1.0 + drift.psi) / 3.0;
            Note::new("drift", severity, &now.feature, text).weighing(gravity)
        };
        let (shift, psi, points) = (drift.shift, drift.psi, now.points_shift?);
        if is_broken {
            return Some(note(format!("Its feed may be broken: {moved} (PSI {psi:.2})."), BROKEN));
        }
        let text = format!(
            "It shows a {shift} shift (PSI {psi:.2}): {moved}. That moves the mean score by \
             {points:+.1} points."
        );
        let bins = now.bins.iter().zip(&before.bins).map(|(now, before)| [now.rates, before.rates]);
        Some(self.allowing_for_sampling(note(text, CAUSE), bins))
    }
}
