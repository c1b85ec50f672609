//! The largest inputs that the crate takes. Past one, a call refuses at once.

/// Regular bins of one feature.
pub const MAX_BINS: usize = 256;
/// Pre-bins of one feature.
pub const MAX_PREBINS: usize = 1_000;
/// Distinct levels of one categorical feature.
pub const MAX_LEVELS: usize = 10_000_000;
/// Distinct values that one pass may hold, for engines that need them all.
pub const MAX_DISTINCT: usize = 50_000_000;
/// Distinct values that the columns of one streamed pass hold together. Further columns wait for
/// another pass.
pub const MAX_HELD: usize = 20_000_000;
/// Special values of one feature.
pub const MAX_SPECIAL_VALUES: usize = 1_000;
/// Classes of a target.
pub const MAX_CLASSES: usize = 100;
/// Periods of a period column.
pub const MAX_PERIODS: usize = 500;
/// Features whose correlations one screening compares.
pub const MAX_CORRELATED: usize = 5_000;
/// Candidate features of one scorecard.
pub const MAX_CANDIDATES: usize = 2_000;
/// Pairs of one call.
pub const MAX_PAIRS: usize = 1_000;
/// Regular bins of one pair. A greater `max_bins` gives no more.
pub const MAX_PAIR_BINS: usize = 64;
/// Branches of the search for one row's counterfactual.
pub const MAX_BRANCHES: usize = 100_000;
/// Bytes of a model file.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// What the dynamic programme of one column may hold.
pub const MAX_PROGRAMME_BYTES: usize = 130_000_000;
