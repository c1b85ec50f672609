//! How well one feature ranks the rows, and how sure each WoE is.

use crate::model::Binning;
use crate::stats::{Counts, Measure, critical_z};
use crate::target::TargetKind;
use crate::util::Result;
use crate::util::error::fail;

/// One bin, for one class of a multiclass target. Cumulative figures run from the highest WoE
/// down to this bin; those of events are `None` for a continuous target.
#[derive(Clone, Debug, PartialEq)]
pub struct Gain<'b> {
    /// The feature.
    pub feature: &'b str,
    /// The position of the class; 0 unless the target is multiclass.
    pub class: usize,
    /// The bin's id.
    pub bin_id: usize,
    /// Its label.
    pub bin: &'b str,
    /// The weight of its rows.
    pub count: f64,
    /// Their event rate or mean.
    pub rate: f64,
    /// The share of all rows so far.
    pub cum_share: f64,
    /// The share of all events so far.
    pub cum_share_pos: Option<f64>,
    /// The share of all non-events so far.
    pub cum_share_neg: Option<f64>,
    /// The gap between those two.
    pub ks: Option<f64>,
    /// The bin's rate over that of all rows; none unless that is positive.
    pub lift: Option<f64>,
    /// The same for the rows so far.
    pub cum_lift: Option<f64>,
    /// Its WoE.
    pub woe: f64,
    /// The lower end of the WoE's confidence interval; none if a policy set the WoE.
    pub woe_low: Option<f64>,
    /// The upper end.
    pub woe_high: Option<f64>,
}

impl Binning {
    /// The bins from the highest WoE down, class after class, with intervals at `confidence`.
    ///
    /// # Errors
    /// If `confidence` is not between 0 and 1.
    pub fn gains(&self, confidence: f64) -> Result<Vec<Gain<'_>>> {
        if !(confidence > 0.0 && confidence < 1.0) {
            fail!(Option, "`confidence` ({confidence}) must lie between 0 and 1; 95% is 0.95");
        }
        let z = critical_z(1.0 - confidence);
        let (target, bins, (measure, lanes)) = (self.target(), self.bins(), self.effective());
        let (prior, mut gains) = (self.options().prior(&measure), Vec::new());
        for class in 0..target.outputs() {
            let mut order: Vec<usize> = (0..bins.len()).collect();
            order.sort_by(|a, b| bins[*b].woe[class].total_cmp(&bins[*a].woe[class]));
            let (overall, mut so_far) = (self.rate(self.total(), class), Counts::zero(target));
            let lift =
                |counts: &Counts| (overall > 0.0).then(|| self.rate(counts, class) / overall);
            for bin_id in order {
                let (counts, woe) = (&bins[bin_id].counts, bins[bin_id].woe[class]);
                so_far.add(counts);
                let shares = (target.kind != TargetKind::Continuous).then(|| {
                    let (own, all) = (
                        measure.sides(&so_far.lanes, class),
                        measure.sides(&self.total().lanes, class),
                    );
                    (own.0 / all.0, own.1 / all.1)
                });
                let interval = self.is_measured(bin_id).then(|| match &prior {
                    Some(prior) => prior.posterior(&lanes[bin_id]).interval(confidence),
                    None => {
                        let reach = z * self.standard_error(&measure, &lanes[bin_id], class);
                        [woe - reach, woe + reach]
                    }
                });
                gains.push(Gain {
                    feature: self.feature(),
                    class,
                    bin_id,
                    bin: &self.labels()[bin_id],
                    count: counts.weight(target),
                    rate: self.rate(counts, class),
                    cum_share: so_far.weight(target) / self.total().weight(target),
                    cum_share_pos: shares.map(|(events, _)| events),
                    cum_share_neg: shares.map(|(_, non_events)| non_events),
                    ks: shares.map(|(events, non_events)| (events - non_events).abs()),
                    lift: lift(counts),
                    cum_lift: lift(&so_far),
                    woe,
                    woe_low: interval.map(|ends| ends[0]),
                    woe_high: interval.map(|ends| ends[1]),
                });
            }
        }
        Ok(gains)
    }

    /// For the bins of `orbe`: each WoE's standard error, and the ends of its credible interval.
    pub fn credible_intervals(&self) -> Option<Vec<Option<[f64; 3]>>> {
        let (measure, lanes) = self.effective();
        let prior = self.options().prior(&measure)?;
        let level = self.options().params.get("credible_level")?.as_f64()?;
        let of_bin = |(bin, lanes): (usize, &Vec<f64>)| {
            let belief = self.is_measured(bin).then(|| prior.posterior(lanes))?;
            let [low, high] = belief.interval(level);
            Some([belief.std_error(), low, high])
        };
        Some(lanes.iter().enumerate().map(of_bin).collect())
    }

    /// The standard error of a WoE: that of the log of a ratio of two shares (Katz), or of a bin's
    /// mean less the overall mean.
    fn standard_error(&self, measure: &Measure, lanes: &[f64], class: usize) -> f64 {
        let totals = measure.totals();
        if self.target().kind == TargetKind::Continuous {
            let rest: Vec<f64> = totals.iter().zip(lanes).map(|(all, own)| all - own).collect();
            let of_mean = |lanes: &[f64]| {
                (lanes[2] / lanes[0] - (lanes[1] / lanes[0]).powi(2)) / (lanes[0] - 1.0)
            };
            return rest[0] / totals[0] * (of_mean(lanes) + of_mean(&rest)).sqrt();
        }
        let [own, all] = [lanes, totals].map(|lanes| measure.real_sides(|at| lanes[at], class));
        let term = |count: f64, total: f64| {
            let count = count + measure.smoothing();
            (1.0 / if count > 0.0 { count } else { 0.5 } - 1.0 / total).max(0.0)
        };
        (term(own.0, all.0) + term(own.1, all.1)).sqrt()
    }
}
