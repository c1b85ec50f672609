//! Which features to model with, and why not the others.

mod chance;
mod correlation;
mod id_detection;
mod inflation;
mod leaks;

use std::sync::Arc;

pub use correlation::Correlations;
use id_detection::Structure;
pub(crate) use inflation::inflation_in;

use crate::analysis::Shift;
use crate::bins::BinKind;
use crate::count::{CodedTable, Table};
use crate::data::{Column, Value};
use crate::model::{Binning, Feature, Model, Skipped};
use crate::stats::Counts;
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::messages::counted;
use crate::util::{Finding, Result, Screened, Status, Watch, threads};

/// How much noise a screening may let through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoiseLimit {
    /// The chance that any column of pure noise is kept.
    AnyColumn(f64),
    /// The expected share of pure noise among the columns that are kept.
    ShareOfKept(f64),
}

/// What a feature must meet. `None` turns a rule off.
#[derive(Clone, Debug, PartialEq)]
pub struct Criteria {
    /// The least IV: per class of a multiclass target, and in standard deviations of a continuous one.
    pub min_iv: Option<f64>,
    /// The largest share of missing rows.
    pub max_missing: Option<f64>,
    /// The largest correlation of the WoE with that of a stronger feature that is kept.
    pub max_correlation: Option<f64>,
    /// The largest PSI on recent rows.
    pub max_psi: Option<f64>,
    /// How much noise may get through.
    pub noise: Option<NoiseLimit>,
    /// Features that stay, whatever the rules say.
    pub keep: Vec<String>,
}

impl Default for Criteria {
    fn default() -> Self {
        Self {
            min_iv: Some(0.02),
            max_missing: Some(0.95),
            max_correlation: Some(0.7),
            max_psi: Some(0.25),
            noise: Some(NoiseLimit::ShareOfKept(0.25)),
            keep: Vec::new(),
        }
    }
}

impl Criteria {
    fn check(&self, model: &Model) -> Result<()> {
        let ranges = [
            ("min_iv", self.min_iv, f64::INFINITY),
            ("max_missing", self.max_missing, 1.0),
            ("max_correlation", self.max_correlation, 1.0),
            ("max_psi", self.max_psi, f64::INFINITY),
            (
                "alpha",
                self.noise.map(|(NoiseLimit::AnyColumn(it) | NoiseLimit::ShareOfKept(it))| it),
                1.0,
            ),
        ];
        for (name, value, most) in ranges {
            if let Some(value) = value.filter(|value| !(0.0..=most).contains(value)) {
                fail!(
                    Option,
                    "`{name}` ({value}) must be from 0 to {most}, or None to turn it off"
                );
            }
        }
        self.keep.iter().try_for_each(|name| model.binning(name).map(drop))
    }
}

/// What was measured of one feature, and what became of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// The feature.
    pub feature: String,
    /// Whether it stays.
    pub kept: bool,
    /// The first rule that it fails: "id", "constant", "missing", "noise", "low_iv", "psi" or
    /// "correlation"; or the status of a column that has no bins.
    pub reason: Option<String>,
    /// Whether it is likely to leak the target, which is no reason to drop it.
    pub leak: bool,
    /// Its IV.
    pub iv: Option<f64>,
    /// A bound on the chance that noise, binned like this, shows as much.
    pub p_value: Option<f64>,
    /// The share of the fit's rows that are missing.
    pub missing_share: Option<f64>,
    /// Its PSI on the recent rows.
    pub psi: Option<f64>,
    /// The largest correlation of its WoE with that of a stronger feature that is kept.
    pub correlation: Option<f64>,
    /// That feature.
    pub correlated_with: Option<String>,
    /// The reason and the leak in words.
    pub note: String,
}

/// A feature on its way to a verdict.
struct Case<'m, 'c> {
    binning: &'m Binning,
    columns: Vec<Column<'c>>,
    verdict: Verdict,
    forced: bool,
    structure: Structure,
    /// The rule that it fails, and how.
    fault: Option<(Screened, String)>,
    leak: Option<String>,
}

impl Model {
    /// Screens the features. `table` holds the rows of the fit, in memory; their target matters
    /// only with clusters. `recent` is the [PSI](Model::psi) of later rows, if any.
    ///
    /// In the model that it gives, a dropped feature is skipped, with the reason as its note. The
    /// correlations are those of the features that passed the other rules, if it compared them.
    ///
    /// # Errors
    /// If a criterion is out of range, or the rows don't suit the model.
    pub fn select(
        &self,
        table: &Table,
        recent: &[Shift],
        criteria: &Criteria,
    ) -> Result<(Self, Vec<Verdict>, Option<Correlations>)> {
        criteria.check(self)?;
        let (coded, watch) = (CodedTable::like(table, self, self.origin())?, table.watch);
        let (columns, target) = coded.require_memory(self.columns())?;
        let columns: foldhash::HashMap<_, _> =
            self.columns().iter().map(String::as_str).zip(columns).collect();
        let read = |binning: &Binning| {
            binning.columns().map(|name| columns[name].clone()).collect::<Vec<_>>()
        };
        let psi: foldhash::HashMap<_, _> = recent.iter().map(|it| (&*it.feature, it.psi)).collect();
        let pairs: Vec<_> = self.binnings().map(|it| (it, read(it))).collect();
        // Features that an earlier screening dropped had their chance too.
        let was_dropped = |feature: &&Feature| matches!(feature, Feature::Skipped(it) if matches!(it.finding.status, Status::Dropped(_)));
        let tried = pairs.len() + self.features().iter().filter(was_dropped).count();
        let clusters = coded.clusters()?;
        if clusters.is_some() && table.target().is_none() {
            fail!(Target, "clusters matter through their outcomes; add the target to the table");
        }
        let cases = threads::map(pairs.into_iter(), |(binning, columns)| {
            watch.check()?;
            let map = binning.term_map();
            map.axes()
                .iter()
                .zip(&columns)
                .try_for_each(|(axis, it)| axis.check_readable(it.dtype()))?;
            let inflation = clusters
                .as_ref()
                .map_or(Ok(1.0), |it| inflation::inflation(binning, &columns, target, it))?;
            Ok(Case::new(
                binning,
                columns,
                psi.get(binning.feature()).copied(),
                inflation,
                criteria,
            ))
        });
        let mut cases = cases.into_iter().collect::<Result<Vec<_>>>()?;
        let passing = match criteria.noise {
            None | Some(NoiseLimit::AnyColumn(1.0)) => 1.0,
            Some(NoiseLimit::AnyColumn(alpha)) => alpha / tried as f64,
            Some(NoiseLimit::ShareOfKept(share)) => chance::passing_p_value(
                cases.iter().filter_map(|case| case.verdict.p_value).collect(),
                tried,
                share,
            ),
        };
        let cluster = table.clusters.as_ref().map(|(name, _)| name.as_str());
        cases
            .iter_mut()
            .for_each(|case| case.fault = case.first_fault(criteria, passing, tried, cluster));
        leaks::flag(&mut cases);
        let compare = |limit| drop_correlated(&mut cases, limit, target.weights.as_deref(), watch);
        let correlations = criteria.max_correlation.map(compare).transpose()?;
        let mut cases = cases.into_iter();
        let close = |feature: &Feature| match feature {
            Feature::Binned(binning) => cases.next().expect("a case per binning").close(binning),
            Feature::Skipped(Skipped { feature: name, finding, .. }) => {
                let (reason, note) = (Some(finding.status.to_string()), finding.note.clone());
                Ok((
                    feature.clone(),
                    Verdict { feature: name.clone(), reason, note, ..Verdict::default() },
                ))
            }
        };
        let (features, verdicts) = self.features().iter().map(close).collect::<Result<_>>()?;
        Ok((Self::new(self.origin().clone(), features)?, verdicts, correlations))
    }
}

impl<'m, 'c> Case<'m, 'c> {
    fn new(
        binning: &'m Binning,
        columns: Vec<Column<'c>>,
        psi: Option<f64>,
        inflation: f64,
        criteria: &Criteria,
    ) -> Self {
        let (target, structure) = (binning.target(), Structure::of(binning, &columns));
        let missing = binning.record().reserved.iter().find(|entry| entry.special.is_none());
        let of_pair =
            binning.bins().iter().filter(|bin| bin.kind == BinKind::Missing).map(|bin| &bin.counts);
        let missing = missing
            .map_or_else(|| Counts::sum(target, of_pair), |entry| entry.counts.clone())
            .weight(target);
        let verdict = Verdict {
            feature: binning.feature().to_owned(),
            iv: Some(binning.iv()),
            p_value: Some(chance::p_value(binning, structure.distinct, inflation)),
            missing_share: Some(missing / binning.total().weight(target)),
            psi,
            ..Verdict::default()
        };
        let forced = criteria.keep.contains(&verdict.feature);
        Self { binning, columns, verdict, forced, structure, fault: None, leak: None }
    }

    /// The first rule that it fails. `passing` is the largest p-value that counts among the `tried` columns.
    fn first_fault(
        &self,
        criteria: &Criteria,
        passing: f64,
        tried: usize,
        cluster: Option<&str>,
    ) -> Option<(Screened, String)> {
        let (binning, verdict) = (self.binning, &self.verdict);
        let (missing, p_value) = verdict.missing_share.zip(verdict.p_value)?;
        if binning.columns().any(|name| cluster == Some(name)) {
            return Some((Screened::Id, "it is an id: it names the clusters".to_owned()));
        }
        if let Some(note) = self.structure.id_note(binning.feature(), p_value) {
            return Some((Screened::Id, note));
        }
        if let Some(most) = criteria.max_missing.filter(|most| missing > *most) {
            let note =
                format!("{:.1}% of its rows are missing, over max_missing={most}", 100.0 * missing);
            return Some((Screened::Missing, note));
        }
        if binning.bins().iter().all(|bin| bin.woe == binning.bins()[0].woe) {
            // Its values may well vary, although no cut or grouping of them was allowed.
            let varies = binning.bins().len() == 1
                && !matches!(
                    binning.status(),
                    Status::Constant | Status::AllMissing | Status::AllSpecial
                );
            return Some(match varies {
                true => (Screened::Noise, format!("it has one bin, since {}", binning.note())),
                false => (Screened::Constant, "all its bins have the same WoE".to_owned()),
            });
        }
        if p_value > passing {
            let (iv, columns) = (binning.iv(), counted(tried, "column"));
            return Some((
                Screened::Noise,
                format!("its IV of {iv:.4} is no more than chance gives among {columns}"),
            ));
        }
        let strength = binning.strength();
        if let Some(least) = criteria.min_iv.filter(|least| strength < *least) {
            let unit = match binning.target().kind {
                TargetKind::Binary => "",
                TargetKind::Multiclass => " per class",
                TargetKind::Continuous => " standard deviations",
            };
            return Some((
                Screened::LowIv,
                format!("its IV of {strength:.4}{unit} is under min_iv={least}"),
            ));
        }
        let (psi, most) = verdict.psi.zip(criteria.max_psi).filter(|(psi, most)| psi > most)?;
        Some((Screened::Psi, format!("its PSI of {psi:.3} is over max_psi={most}")))
    }

    fn is_kept(&self) -> bool {
        self.forced || self.fault.is_none()
    }

    fn close(self, binning: &Arc<Binning>) -> Result<(Feature, Verdict)> {
        let kept = self.is_kept();
        let lead = if kept { "kept on request, though" } else { "dropped:" };
        let leak = self.leak.map(|why| {
            format!("it may leak the target: {why}. Check that it is known before the outcome")
        });
        let fault = self.fault.as_ref().map(|(_, note)| format!("{lead} {note}"));
        let note = fault.iter().chain(&leak).cloned().collect::<Vec<_>>().join("; ");
        let reason = self.fault.map(|(reason, _)| reason).filter(|_| !kept);
        let feature = match (reason, &leak) {
            (Some(reason), _) => Feature::Skipped(Skipped {
                feature: binning.feature().to_owned(),
                dtype: binning.dtype().clone(),
                finding: Finding::new(Status::Dropped(reason), &note),
            }),
            (None, Some(leak)) => {
                let mut record = binning.record().clone();
                record.findings.retain(|finding| finding.status != Status::LikelyLeak);
                record.findings.insert(0, Finding::new(Status::LikelyLeak, leak).warning());
                Feature::Binned(Arc::new(Binning::assemble(record)?))
            }
            (None, None) => Feature::Binned(binning.clone()),
        };
        let reason = reason.map(|reason| reason.to_string());
        Ok((feature, Verdict { kept, reason, leak: leak.is_some(), note, ..self.verdict }))
    }
}

/// From the strongest feature down, drops each that is too like one that stays. A likely leak
/// comes last and displaces nothing, since it may well be removed.
fn drop_correlated(
    cases: &mut [Case],
    limit: f64,
    weights: Option<&[i64]>,
    watch: &Watch,
) -> Result<Correlations> {
    let mut open: Vec<&mut Case> = cases.iter_mut().filter(|case| case.is_kept()).collect();
    let rank = |case: &Case| (case.leak.is_some(), !case.forced, Value::Float(-case.binning.iv()));
    open.sort_by_cached_key(|case| rank(case));
    let columns: Vec<_> = open.iter().map(|case| (case.binning, &case.columns[..])).collect();
    let correlations = Correlations::new(&columns, weights, watch)?;
    let mut kept = Vec::new();
    for (at, case) in open.into_iter().enumerate() {
        let likeness = kept.iter().map(|other| (correlations.get(at, *other), *other));
        if let Some((r, other)) = likeness.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())) {
            let other = &correlations.features()[other];
            (case.verdict.correlation, case.verdict.correlated_with) =
                (Some(r), Some(other.to_owned()));
            if r.abs() > limit && case.fault.is_none() && case.leak.is_none() {
                let note = format!(
                    "its WoE has a correlation of {r:.2} with that of `{other}`, over max_correlation={limit}"
                );
                case.fault = Some((Screened::Correlation, note));
            }
        }
        if case.is_kept() && case.leak.is_none() {
            kept.push(at);
        }
    }
    Ok(correlations)
}

impl Binning {
    /// The IV on one scale for every target: per class, or in standard deviations.
    fn strength(&self) -> f64 {
        match self.total().lanes[..] {
            [weight, sum, squares] if self.target().kind == TargetKind::Continuous => {
                self.iv() / (squares / weight - (sum / weight).powi(2)).sqrt()
            }
            _ => self.iv() / self.target().outputs() as f64,
        }
    }
}
