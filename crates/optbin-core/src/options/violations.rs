//! The one check of which limits some bins break. A fit refuses such bins, and an edit reports them.

use super::constraints::SLACK;
use super::{Bound, DEFAULT_CUTOFF, Options, PeriodRules, Trend};
use crate::data::Value;
use crate::stats::{Measure, two_sided_p};
use crate::util::Limit;
use crate::util::messages::{counted, some_of};

/// A limit that some bins break.
pub(crate) struct Violation {
    pub limit: Limit,
    /// A sentence that says where, and by how much.
    pub note: String,
}

/// The regular bins of one feature, as the check needs them.
pub(crate) struct MeasuredBins<'a> {
    pub measure: &'a Measure,
    /// The observed lanes of each bin, followed by those of each period.
    pub lanes: &'a [Vec<f64>],
    /// What the periods demand, and their labels.
    pub periods: Option<(&'a PeriodRules, &'a [Value])>,
    /// The lanes that its WoE is measured on.
    pub evidence: &'a [Vec<f64>],
    /// The WoE of each bin; with several classes, that of the last.
    pub woe: &'a [f64],
    /// The bins that have rows, with neighbours side by side.
    pub order: &'a [usize],
    /// The shape that the WoE must have in that order.
    pub trend: Trend,
    pub cuts: &'a [Value],
    /// The regular bin of a level, if it has one.
    pub bin_of: &'a dyn Fn(&Value) -> Option<usize>,
}

impl MeasuredBins<'_> {
    pub fn violations(&self, options: &Options) -> Vec<Violation> {
        let mut found = Violations(Vec::new());
        self.check_sizes(options, &mut found);
        let level = |bin: &usize| match self.trend.is_curved() {
            true => self.measure.rate(&self.evidence[*bin]),
            false => self.woe[*bin],
        };
        if !self.trend.holds(&self.order.iter().map(level).collect::<Vec<_>>()) {
            let note = format!("the {} trend is broken", self.trend);
            found.0.push(Violation { limit: Limit::Trend, note });
        }
        options.constraints.bounds().for_each(|bound| self.check_bound(bound, &mut found));
        self.check_periods(&mut found);
        self.check_places(options, &mut found);
        found.0
    }

    fn check_sizes(&self, options: &Options, found: &mut Violations) {
        let (bins, Options { min_bins, max_bins, .. }) = (self.lanes.len(), options);
        let number = || counted(bins, "bin");
        found.add(
            Limit::MaxBins,
            format_args!("max_bins={max_bins}"),
            (bins > *max_bins).then(number),
        );
        let too_few = (1..*min_bins).contains(&bins);
        found.add(Limit::MinBins, format_args!("min_bins={min_bins}"), too_few.then(number));

        let all_rows = self.measure.rows(self.measure.totals());
        let share = |bin: usize| self.measure.rows(&self.lanes[bin]) / all_rows;
        let small = (0..bins).filter(|bin| bins > 1 && share(*bin) < options.rare_share() * SLACK);
        let cutoff = options.bin_cutoff.unwrap_or(DEFAULT_CUTOFF);
        let faults = small.map(|bin| has_share(bin, share(bin)));
        found.add(Limit::BinCutoff, format_args!("bin_cutoff={cutoff}"), faults);
    }

    fn check_bound(&self, bound: Bound, found: &mut Violations) {
        let of_bin = |(bin, lanes): (usize, &Vec<f64>)| {
            let figure = bound.broken_by_bin(self.measure, |lane| lanes[lane])?;
            Some(match bound {
                Bound::MaxBinShare(_) => has_share(bin, figure),
                _ => format!("bin {bin} has {}", (figure * 10.0).round() / 10.0),
            })
        };
        let of_pair = |&[a, b]: &[usize; 2]| {
            let largest =
                || self.measure.largest_z(|at| self.evidence[a][at], |at| self.evidence[b][at]);
            let figure = bound.broken_by_neighbours(|| self.woe[a] - self.woe[b], largest)?;
            Some(match bound {
                Bound::MinWoeGap(_) => format!("bins {a} and {b} differ by {figure:.3}"),
                _ => format!("bins {a} and {b} have p = {:.3}", two_sided_p(figure)),
            })
        };
        let bins = self.lanes.iter().enumerate().filter_map(of_bin);
        found.add(bound.limit(), bound, bins.chain(self.order.array_windows().filter_map(of_pair)));
    }

    fn check_periods(&self, found: &mut Violations) {
        let Some((rules, labels)) = self.periods else { return };
        let lanes = |bin: usize| {
            move |at: usize| *self.evidence[bin].get(at).unwrap_or(&self.lanes[bin][at])
        };
        let of_bin = |bin: &usize| {
            let period =
                rules.wrong_size(self.measure, lanes(*bin)).filter(|_| self.order.len() > 1)?;
            Some(format!("bin {bin} breaks a size limit in {}", labels[period]))
        };
        let of_pair = |&[a, b]: &[usize; 2]| {
            let period = rules.reversal(self.measure, lanes(a), lanes(b), 0)?;
            Some(format!("bins {a} and {b} are reversed in {}", labels[period]))
        };
        let faults = self
            .order
            .array_windows()
            .filter_map(of_pair)
            .chain(self.order.iter().filter_map(of_bin));
        found.add(Limit::StableBy, Limit::StableBy, faults);
    }

    fn check_places(&self, options: &Options, found: &mut Violations) {
        let constraints = &options.constraints;
        let kept = constraints.keep_cuts.as_deref().unwrap_or_default();
        let lost = kept.iter().filter(|cut| !self.cuts.contains(cut));
        found.add(Limit::KeepCuts, Limit::KeepCuts, lost.map(|cut| format!("no cut at {cut}")));
        if let Some(round) = constraints.round_cuts() {
            let is_odd = |cut: &&Value| !kept.contains(cut) && round(cut).as_ref() != Some(cut);
            let faults = self.cuts.iter().filter(is_odd).map(|cut| format!("a cut at {cut}"));
            match constraints.cut_step {
                Some(step) => found.add(Limit::CutStep, format_args!("cut_step={step}"), faults),
                None => found.add(Limit::AllowedCuts, Limit::AllowedCuts, faults),
            }
        }
        let levels = constraints.level_order.iter().flatten();
        let placed: Vec<_> = levels.filter_map(|it| Some((it, (self.bin_of)(it)?))).collect();
        let backwards = placed.array_windows().filter(|[a, b]| a.1 > b.1);
        let faults =
            backwards.map(|[a, b]| format!("{} comes after {}", a.0.quoted(), b.0.quoted()));
        found.add(Limit::LevelOrder, Limit::LevelOrder, faults);
    }
}

fn has_share(bin: usize, share: f64) -> String {
    format!("bin {bin} has {:.2}%", 100.0 * share)
}

struct Violations(Vec<Violation>);

impl Violations {
    /// Notes a violation of the limit, which the user wrote as `shown`, if there are any faults.
    fn add(
        &mut self,
        limit: Limit,
        shown: impl std::fmt::Display,
        faults: impl IntoIterator<Item = String>,
    ) {
        let faults = some_of(faults);
        if !faults.is_empty() {
            self.0.push(Violation { limit, note: format!("{shown} is broken: {faults}") });
        }
    }
}
