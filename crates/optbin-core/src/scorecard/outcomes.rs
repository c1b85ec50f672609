//! What both methods say when a feature can't be used, or no card can be made.

use super::{DropReason, Dropped};
use crate::util::{Error, ErrorKind};

/// The error for features, named in `involved`, that tell every row's class.
pub(super) fn separates(involved: &str) -> Error {
    let message = format!(
        "the WoE of {involved} separates the target perfectly, so no card has finite points. \
         Look for a leak or add rows, and name the other features in feature="
    );
    Error::new(ErrorKind::Data, message)
}

/// The note for features that tell some rows' class.
pub(super) fn sets_apart(involved: &str) -> String {
    format!(
        "the WoE of {involved} sets apart rows of only one class, so its coefficient would be \
         infinite; look for a leak, or make those rows a rule outside the card"
    )
}

pub(super) fn none_left(dropped: &[Dropped]) -> Error {
    let notes = Dropped::listed(dropped.iter());
    Error::new(ErrorKind::Data, format!("no feature is left for the scorecard. {notes}"))
}

/// Warnings about features that were dropped without the user's asking.
pub(super) fn dropped_unasked(dropped: &[Dropped], for_sign: bool) -> Vec<String> {
    let unasked = [
        Some((DropReason::Duplicate, "as duplicates")),
        Some((DropReason::Separation, "for separation")),
        for_sign.then_some((DropReason::WrongSign, "for the wrong sign")),
    ];
    let warning = |(reason, words)| {
        let notes = Dropped::listed(dropped.iter().filter(|it| it.reason == reason));
        (!notes.is_empty())
            .then(|| format!("dropped from the scorecard {words}: {notes}. See dropped()"))
    };
    unasked.into_iter().flatten().filter_map(warning).collect()
}
