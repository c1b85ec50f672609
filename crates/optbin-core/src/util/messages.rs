//! Phrases that messages share.

use std::fmt::Display;

/// How many items a message lists before it only counts the rest.
pub(crate) const SHOWN: usize = 5;

/// The least likeness, of at most 2, at which a name is suggested.
const NEAR: f64 = 1.25;

/// "a, b, c, d, e and 7 more".
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown = all_of(items.by_ref().take(SHOWN));
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// "a, b, c".
pub fn all_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// "1 row" or "3 rows".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A number rounded to some significant digits, with an exponent if it is tiny.
pub fn significant(x: f64, digits: usize) -> String {
    let rounded = rounded_to(x, digits);
    if rounded != 0.0 && rounded.abs() < 1e-4 {
        format!("{rounded:e}")
    } else {
        rounded.to_string()
    }
}

/// The nearest number of so many significant digits.
pub fn rounded_to(x: f64, digits: usize) -> f64 {
    format!("{x:.*e}", digits - 1).parse().unwrap_or(x)
}

fn share_a_word(a: &str, b: &str) -> bool {
    let b = b.to_lowercase();
    a.to_lowercase()
        .split(|c: char| !c.is_alphabetic())
        .any(|word| word.len() >= 5 && b.contains(word))
}

/// "; did you mean `x`?" for the nearest known name, or nothing if none is near.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |other: &str| {
        let (a, b) = (name.to_lowercase(), other.to_lowercase());
        strsim::normalized_damerau_levenshtein(&a, &b) + strsim::jaro_winkler(&a, &b)
    };
    known
        .into_iter()
        .map(|other| (likeness(other), other))
        .filter(|(likeness, other)| *likeness >= NEAR || share_a_word(name, other))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, other)| format!("; did you mean `{other}`?"))
}
