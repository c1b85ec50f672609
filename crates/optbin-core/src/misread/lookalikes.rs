//! Levels that differ only in how they were typed. They stay apart, and the user is told.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use super::text::texts;
use crate::wording::some_of;
use crate::{Finding, Value};

/// Terminal colours, HTML tags and Markdown's bold.
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m|</?[a-z]+ ?/?>|\*\*").expect("a valid pattern"));

/// A level without its case, padding, closing full stop, markup and choice of Unicode form.
pub(crate) fn folded(text: &str) -> Cow<'_, str> {
    let text = text.trim().trim_end_matches('.');
    if is_plain(text) {
        return if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            text.to_ascii_lowercase().into()
        } else {
            text.into()
        };
    }
    let lower = text.nfkc().collect::<String>().to_lowercase();
    let bare = if lower.contains(['<', '*', '\x1b']) {
        MARKUP.replace_all(&lower, "")
    } else {
        Cow::from(&lower)
    };
    let is_gap =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}');
    bare.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").into()
}

/// Whether folding can change nothing but the case.
fn is_plain(text: &str) -> bool {
    let plain = |byte: u8| (b' '..=b'~').contains(&byte) && byte != b'<' && byte != b'*';
    text.bytes().all(plain)
        && !text.starts_with(' ')
        && !text.ends_with([' ', '.'])
        && !text.as_bytes().windows(2).any(|pair| pair == b"  ")
}

pub(super) fn check(levels: &[Value]) -> Option<Finding> {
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
