//! Levels that differ only in how they were typed. They stay apart, and the user is told.

use super::text::texts;
use crate::util::messages::some_of;

use crate::data::Value;
use crate::data::spelling::{folded, is_plain};
use crate::util::Finding;

pub(crate) fn check(levels: &[Value]) -> Option<Finding> {
    let all_lack = |case: fn(&u8) -> bool| {
        texts(levels).all(|text| is_plain(text) && !text.as_bytes().iter().any(case))
    };
    if all_lack(u8::is_ascii_uppercase) || all_lack(u8::is_ascii_lowercase) {
        return None;
    }
    let mut seen = foldhash::HashMap::with_capacity_and_hasher(levels.len(), Default::default());
    let pair = |text| {
        let first: &str = seen.entry(folded(text)).or_insert(text);
        (first != text)
            .then(|| format!("{} and {}", Value::from(first).quoted(), Value::from(text).quoted()))
    };
    let pairs = some_of(texts(levels).filter_map(pair));
    let note = format!(
        "some levels differ only in case or padding or stray marks, and are kept apart: {pairs}. If they mean the same, clean them first"
    );
    (!pairs.is_empty()).then(|| Finding::note(note).warning())
}
