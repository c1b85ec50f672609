//! What a fit, an edit or a screening has to tell the user about a feature.

use std::fmt;

use super::choices;

choices! {
    /// An option that restricts the bins.
    #[allow(missing_docs)]
    Limit {
        #[default]
        MinBins = "min_bins",
        MaxBins = "max_bins",
        BinCutoff = "bin_cutoff",
        Trend = "monotonic_trend",
        MinEvents = "min_events",
        MinNonEvents = "min_non_events",
        MaxBinShare = "max_bin_share",
        MinWoeGap = "min_woe_gap",
        MaxPValue = "max_p_value",
        StableBy = "stable_by",
        KeepCuts = "keep_cuts",
        CutStep = "cut_step",
        AllowedCuts = "allowed_cuts",
        LevelOrder = "level_order",
    }
}

choices! {
    /// Why a fit left a column without bins.
    SkipReason {
        /// It holds dates, and the user did not name it.
        #[default]
        Date = "date",
        /// Its type can't be binned.
        Type = "type",
        /// It holds numbers or dates as text.
        Text = "text",
        /// It is past a limit on levels or distinct values.
        Limit = "limit",
        /// It equals the target.
        Target = "target",
        /// It equals the weights.
        Weights = "weights",
    }
}

choices! {
    /// The screening rule that a feature failed.
    Screened {
        /// Its values identify the rows.
        #[default]
        Id = "id",
        /// All its bins have the same WoE.
        Constant = "constant",
        /// Too many of its rows are missing.
        Missing = "missing",
        /// Chance alone gives as much evidence.
        Noise = "noise",
        /// Its IV is too low.
        LowIv = "low_iv",
        /// It has drifted.
        Psi = "psi",
        /// It is too like a stronger feature.
        Correlation = "correlation",
    }
}

/// The kind of a [`Finding`]. It prints as the word in the `status` column.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Nothing is amiss.
    Ok,
    /// Every regular row has the same value.
    Constant,
    /// Every row is missing.
    AllMissing,
    /// Every row is special or missing.
    AllSpecial,
    /// Every bin holds one class only.
    Separates,
    /// The bins could not meet this limit.
    Yielded(Limit),
    /// This limit left fewer bins than `min_bins`.
    MinBinsYieldedTo(Limit),
    /// The bins were changed by hand.
    Edited,
    /// The same bins were counted on other rows.
    Refitted,
    /// A refit left out rows whose values have no bin.
    RowsLeftOut,
    /// The edited bins break a limit of the fit.
    BreaksLimits,
    /// The feature may have been recorded after the outcome.
    LikelyLeak,
    /// Screening dropped the feature.
    Dropped(Screened),
    /// The fit skipped the column.
    Skipped(SkipReason),
    /// A word of an engine from outside this crate.
    Other(String),
}

impl Status {
    const PLAIN: [(Self, &str); 10] = [
        (Self::Ok, "ok"),
        (Self::Constant, "constant"),
        (Self::AllMissing, "all_missing"),
        (Self::AllSpecial, "all_special"),
        (Self::Separates, "separates"),
        (Self::Edited, "edited"),
        (Self::Refitted, "refitted"),
        (Self::RowsLeftOut, "rows_left_out"),
        (Self::BreaksLimits, "breaks_limits"),
        (Self::LikelyLeak, "likely_leak"),
    ];
}

impl From<&str> for Status {
    fn from(word: &str) -> Self {
        let plain = Self::PLAIN.into_iter().find(|(_, own)| *own == word).map(|(status, _)| status);
        let after = |prefix| word.strip_prefix(prefix);
        plain
            .or_else(|| Limit::from_word(word.strip_suffix("_yielded")?).map(Self::Yielded))
            .or_else(|| {
                Limit::from_word(after("min_bins_yielded_to_")?).map(Self::MinBinsYieldedTo)
            })
            .or_else(|| Screened::from_word(after("dropped_")?).map(Self::Dropped))
            .or_else(|| SkipReason::from_word(after("skipped_")?).map(Self::Skipped))
            .unwrap_or_else(|| Self::Other(word.to_owned()))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Yielded(limit) => write!(f, "{limit}_yielded"),
            Self::MinBinsYieldedTo(limit) => write!(f, "min_bins_yielded_to_{limit}"),
            Self::Dropped(rule) => write!(f, "dropped_{rule}"),
            Self::Skipped(reason) => write!(f, "skipped_{reason}"),
            Self::Other(word) => f.write_str(word),
            _ => Self::PLAIN
                .iter()
                .filter(|(status, _)| status == self)
                .try_for_each(|(_, word)| f.write_str(word)),
        }
    }
}

/// Something that the user should know of a feature.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Its kind.
    pub status: Status,
    /// What happened, for the `note` column.
    pub note: String,
    /// Whether the data may not be what the user believes, so that a warning is due.
    pub warn: bool,
}

impl Finding {
    /// A finding that sets the feature's status.
    pub fn new(status: Status, note: impl Into<String>) -> Self {
        Self { status, note: note.into(), warn: false }
    }

    /// A finding that leaves the status alone.
    pub fn note(note: impl Into<String>) -> Self {
        Self::new(Status::Ok, note)
    }

    /// The same finding, with a warning.
    #[must_use]
    pub fn warning(self) -> Self {
        Self { warn: true, ..self }
    }

    /// The warning that it calls for in a column of this name, if any.
    pub(crate) fn warning_for(&self, feature: &str) -> Option<String> {
        self.warn.then(|| format!("column `{feature}`: {}", self.note))
    }
}
