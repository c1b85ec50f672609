//! Tells when two texts differ only in how they were typed.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A text without its case, padding, closing full stop and choice of Unicode form.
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
    let is_gap =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}');
    lower.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").into()
}

/// Whether folding can change nothing but the case.
pub(crate) fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && !text.starts_with(' ')
        && !text.ends_with([' ', '.'])
        && !text.as_bytes().windows(2).any(|pair| pair == b"  ")
}
