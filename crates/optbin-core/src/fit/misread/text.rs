//! Numbers and dates that a reader has left as text.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::data::Value;
use crate::summary::Atoms;
use crate::util::error::fail;
use crate::util::messages::some_of;
use crate::util::{Finding, Result};

/// Up to this many distinct values may well be codes.
const CODES: usize = 20;
/// Levels that are looked at to judge what a column holds.
const JUDGED: usize = 1_000;

/// Digits with any usual sign, grouping, decimal mark, exponent, currency or percent sign.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let (sign, unit) = ("[-+−(]?", r"(?:[$€£¥₹%]|R\$|USD|EUR|GBP|CHF)?");
    let digits = r"(?:[0-9]{1,3}(?:[,.'’_ \u{a0}\u{202f}][0-9]{2,3})*[,.'’_ \u{a0}\u{202f}][0-9]{3}|[0-9]+)(?:[.,][0-9]*)?|[.,][0-9]+";
    let space = r"[ \u{a0}\u{202f}]?";
    Regex::new(&format!(
        "^'?{sign}{unit}{space}{sign}(?:{digits})(?:[eE][-+]?[0-9]+)?{space}{unit}[-)]?$"
    ))
    .expect("a valid pattern")
});

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    let numeric = "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}(?:[0-9]{2})?";
    let named =
        format!("[0-9]{{1,2}}[- ]?{month}[- ,]*[0-9]{{2,4}}|{month}[. ]+[0-9]{{1,2}},? [0-9]{{4}}");
    Regex::new(&format!("(?i)^(?:{numeric}|{named})(?:[t ]+[0-9]{{1,2}}:[0-9]{{2}}.*)?$"))
        .expect("a valid pattern")
});

/// Refuses a column of many numbers or dates, and warns of one with few.
pub(super) fn check(atoms: &Atoms) -> Result<Option<Finding>> {
    let levels = atoms.levels();
    let judged = || texts(levels).step_by(levels.len().div_ceil(JUDGED));
    let (held, many) = if is_mostly(judged(), 0.9, is_date) {
        let examples = some_of(levels.iter().take(3).map(Value::quoted));
        (format!("dates as text, such as {examples}. Parse it to dates"), true)
    } else if is_mostly(judged(), 0.5, is_number) {
        let odd = some_of(odd_values(levels).map(|text| Value::from(text).quoted()));
        let rows = |numbers: bool| -> f64 {
            let alike = texts(levels).enumerate().filter(|(_, text)| is_number(text) == numbers);
            alike.map(|(atom, _)| atoms.rows(atom)).sum()
        };
        let refused = levels.len() > CODES && is_mostly(judged(), 0.9, is_number);
        // A few plain numbers are codes, and so are numbers among mostly words.
        if !refused && (odd.is_empty() || rows(true) < rows(false)) {
            return Ok(None);
        }
        let cause =
            if odd.is_empty() { odd } else { format!("; these are not plain numbers: {odd}") };
        (
            format!(
                "numbers as text{cause}. Cast it to numbers, list its words in special_values="
            ),
            refused,
        )
    } else {
        return Ok(None);
    };
    if many && levels.len() > CODES {
        fail!(Text, "it holds {held}, or name it in categorical=");
    }
    let note = format!("it is binned as levels, but holds {held}, or name it in categorical=");
    Ok(Some(Finding::note(note).warning()))
}

pub(super) fn texts(levels: &[Value]) -> impl Iterator<Item = &str> + Clone {
    levels
        .iter()
        .filter_map(|level| if let Value::Text(text) = level { Some(text.as_str()) } else { None })
}

/// Stops at once when too many have failed.
fn is_mostly<'t>(
    texts: impl Iterator<Item = &'t str> + Clone,
    share: f64,
    test: fn(&str) -> bool,
) -> bool {
    let may_fail = ((1.0 - share) * texts.clone().count() as f64 + 1e-9) as usize;
    texts.filter(|text| !test(text)).nth(may_fail).is_none()
}

fn is_plain_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// A cheap test that spares most words the patterns.
fn has_few_letters(text: &str, most: usize) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
        && text.bytes().filter(u8::is_ascii_alphabetic).count() <= most
}

fn is_number(text: &str) -> bool {
    is_plain_number(text.trim()) || (has_few_letters(text, 3) && NUMBER.is_match(text.trim()))
}

fn is_date(text: &str) -> bool {
    text.len() >= 6
        && text.bytes().filter(u8::is_ascii_digit).count() >= 3
        && has_few_letters(text, 13)
        && DATE.is_match(text.trim())
}

/// What kept a reader from parsing the column: first the words, then the oddly spelled numbers.
fn odd_values(levels: &[Value]) -> impl Iterator<Item = &str> {
    let odd = texts(levels).filter(|text| !is_plain_number(text));
    let has_digit = |text: &&str| text.bytes().any(|byte| byte.is_ascii_digit());
    odd.clone().filter(move |text| !has_digit(text)).chain(odd.filter(has_digit))
}
