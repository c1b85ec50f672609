//! The limits of the fit that edited bins don't meet. They are reported, and never enforced.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::binning::{Action, multiple_from};
use crate::wording::{counted, some_of};
use crate::{Binning, DEFAULT_CUTOFF, Kind, Trend, Value};

/// What rounding may take from a figure that meets its limit exactly.
const SLACK: f64 = 1.0 - 1e-12;

impl Binning {
    fn number(&self, parameter: &str) -> Option<f64> {
        self.options().params.get(parameter)?.as_f64()
    }

    pub(super) fn values(&self, parameter: &str) -> Option<Vec<Value>> {
        self.options().params.get(parameter)?.as_array()?.iter().map(Value::from_json).collect()
    }

    /// Whether the order of the bins means something.
    pub(crate) fn is_ordered(&self) -> bool {
        let order = self.options().params.get("level_order");
        self.kind() == Kind::Numerical || order.is_some_and(|order| !order.is_null())
    }

    /// The regular bins that have rows: in their order if that means something, else by WoE.
    pub(crate) fn in_order(&self, output: usize) -> Vec<usize> {
        let bins = self.regular_bins();
        let has_rows = |bin: &usize| bins[*bin].counts.weight(self.target()) > 0.0;
        let mut order: Vec<_> = (0..bins.len()).filter(has_rows).collect();
        if !self.is_ordered() {
            order.sort_by(|a, b| bins[*a].woe[output].total_cmp(&bins[*b].woe[output]));
        }
        order
    }

    /// The shape that was asked for, or else the one that the bins had before any edit.
    pub(super) fn trend_to_keep(&self) -> Option<Trend> {
        let first = self.record().edits.iter().find(|edit| edit.action != Action::Given);
        let trend = match self.options().monotonic_trend {
            Trend::Auto => first.map_or(Some(self.trend()), |edit| edit.trend)?,
            asked => asked,
        };
        (trend != Trend::None && self.is_ordered()).then_some(trend)
    }

    /// If cuts are restricted to round values, what gives the first of them from a value on.
    pub(super) fn round_cuts(&self) -> Option<impl Fn(&Value) -> Option<Value>> {
        let (step, mut listed) = (self.number("cut_step"), self.values("allowed_cuts"));
        listed.iter_mut().for_each(|cuts| cuts.sort());
        (step.is_some() || listed.is_some()).then_some(move |from: &Value| match &listed {
            Some(cuts) => cuts.get(cuts.partition_point(|cut| cut < from)).cloned(),
            None => multiple_from(from.as_f64()?, step?).map(Value::Float),
        })
    }
}

/// A sentence for each limit that is broken.
pub(super) fn of(binning: &Binning, trend: Option<Trend>) -> Vec<String> {
    let mut breaks = Breaks { binning, found: Vec::new() };
    breaks.of_sizes();
    breaks.of_neighbours(trend.unwrap_or(binning.options().monotonic_trend));
    breaks.of_places();
    breaks.found
}

struct Breaks<'b> {
    binning: &'b Binning,
    found: Vec<String>,
}

impl Breaks<'_> {
    fn note(&mut self, limit: &str, faults: impl IntoIterator<Item = String>) {
        let faults = some_of(faults);
        self.found.extend((!faults.is_empty()).then(|| format!("{limit} is broken: {faults}")));
    }

    /// Notes the items for which `fault` has words, if the parameter is set.
    fn check<T>(
        &mut self,
        name: &str,
        items: impl Iterator<Item = T>,
        fault: impl Fn(T, f64) -> Option<String>,
    ) {
        if let Some(limit) = self.binning.number(name) {
            self.note(&format!("{name}={limit}"), items.filter_map(|item| fault(item, limit)));
        }
    }

    fn of_sizes(&mut self) {
        let (options, bins) = (self.binning.options(), self.binning.regular_bins().len());
        let number = || counted(bins, "bin");
        self.note(
            &format!("max_bins={}", options.max_bins),
            (bins > options.max_bins).then(number),
        );
        self.note(
            &format!("min_bins={}", options.min_bins),
            (1..options.min_bins).contains(&bins).then(number),
        );

        let (measure, lanes) = self.binning.effective();
        let share = |bin: usize| measure.rows(&lanes[bin]) / measure.rows(measure.totals());
        let its_share = |bin: usize| format!("bin {bin} has {:.2}%", 100.0 * share(bin));
        let cutoff = options.bin_cutoff.unwrap_or(DEFAULT_CUTOFF);
        let small = (0..bins).filter(|bin| bins > 1 && share(*bin) < cutoff * SLACK);
        self.note(&format!("bin_cutoff={cutoff}"), small.map(its_share));
        self.check("max_bin_share", 0..bins, |bin, most| {
            (share(bin) * SLACK > most).then(|| its_share(bin))
        });
        for (name, side) in [("min_events", 0), ("min_non_events", 1)] {
            self.check(name, 0..bins, |bin, least| {
                let rows = |output| <[f64; 2]>::from(measure.sides(&lanes[bin], output))[side];
                let fewest = (0..measure.outputs()).map(rows).fold(f64::INFINITY, f64::min);
                (fewest < least * SLACK)
                    .then(|| format!("bin {bin} has {}", (fewest * 10.0).round() / 10.0))
            });
        }
    }

    fn of_neighbours(&mut self, trend: Trend) {
        let (binning, last) = (self.binning, self.binning.target().outputs() - 1);
        let (order, lanes) = (binning.in_order(last), binning.effective().1);
        let woe = |bin: usize| binning.bins()[bin].woe[last];
        if binning.is_ordered()
            && !trend.holds(&order.iter().map(|bin| woe(*bin)).collect::<Vec<_>>())
        {
            self.found.push(format!("the {trend} trend is broken"));
        }
        self.check("min_woe_gap", order.array_windows(), |&[a, b], least| {
            let gap = (woe(a) - woe(b)).abs();
            (gap < least * SLACK).then(|| format!("bins {a} and {b} differ by {gap:.3}"))
        });
        self.check("max_p_value", order.array_windows(), |&[a, b], most| {
            let z = |output| {
                binning.target().z_score(|at| lanes[a][at], |at| lanes[b][at], output).abs()
            };
            let p = 2.0 * Normal::standard().sf((0..=last).map(z).fold(0.0, f64::max));
            (p * SLACK > most).then(|| format!("bins {a} and {b} have p = {p:.3}"))
        });
    }

    fn of_places(&mut self) {
        let (binning, cuts) = (self.binning, self.binning.cuts());
        let kept = binning.values("keep_cuts").unwrap_or_default();
        let lost = kept.iter().filter(|cut| !cuts.contains(cut));
        self.note("keep_cuts", lost.map(|cut| format!("no cut at {cut}")));
        if let Some(round) = binning.round_cuts() {
            let name = binning
                .number("cut_step")
                .map_or("allowed_cuts".to_owned(), |step| format!("cut_step={step}"));
            let odd =
                cuts.iter().filter(|cut| !kept.contains(cut) && round(cut).as_ref() != Some(cut));
            self.note(&name, odd.map(|cut| format!("a cut at {cut}")));
        }
        let order = binning.values("level_order").unwrap_or_default();
        let placed = order.iter().map(|level| (level, binning.slot_of_level(level) as usize));
        let placed: Vec<_> =
            placed.filter(|(_, bin)| *bin < binning.regular_bins().len()).collect();
        let backwards = placed.array_windows().filter(|[a, b]| a.1 > b.1);
        self.note(
            "level_order",
            backwards.map(|[a, b]| format!("{} comes after {}", a.0.quoted(), b.0.quoted())),
        );
    }
}
