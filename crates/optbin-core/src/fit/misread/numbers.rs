//! Numbers that a reader has made of something else.

use crate::data::Value;
use crate::summary::Atoms;
use crate::util::Finding;

/// With a point between thousands, 1.250 is read as a fraction and falls below 980. Such a column
/// has nothing from 1,000 on, fractions of three digits only and none below 1, and whole numbers
/// above its fractions.
pub(super) fn thousands_points(atoms: &Atoms) -> Option<Finding> {
    let (mut fractions, mut three_digits, mut largest) = (0, 0, 0.0);
    for x in (0..atoms.len()).map(|atom| atoms.high(atom)) {
        let thousandths = (x * 1000.0).round();
        if x.abs() >= 1000.0 || thousandths / 1000.0 != x || (x != 0.0 && x.abs() < 1.0) {
            return None;
        }
        if thousandths as i64 % 1000 != 0 {
            (fractions, largest) = (fractions + 1, x);
            three_digits += usize::from(thousandths as i64 % 10 != 0);
        }
    }
    let top = atoms.high(atoms.len() - 1);
    let whole_hundreds = (0..atoms.len())
        .map(|atom| atoms.high(atom))
        .filter(|x| *x >= 100.0 && x.fract() == 0.0)
        .count();
    let hundreds = atoms.len() - atoms.up_to(99.9999);
    (three_digits >= 5 && 2 * three_digits > fractions && top > largest && 2 * whole_hundreds > hundreds).then(|| {
        let note = format!(
            "its fractions, such as {largest}, all have three digits and lie below whole numbers such as {top}: the point may \
             separate thousands. If so, read the file with that separator"
        );
        Finding::note(note).warning()
    })
}

/// A column that is named as a date and holds a spreadsheet's day numbers, or digits as in 20240131.
pub(super) fn dates(name: &str, atoms: &Atoms) -> Option<Finding> {
    let (least, most) = (atoms.low(0), atoms.high(atoms.len() - 1));
    let within = |from: f64, to: f64| least >= from && most <= to;
    let is_date = |word: &str| {
        word.eq_ignore_ascii_case("date")
            || word.eq_ignore_ascii_case("dt")
            || word.ends_with("Date")
    };
    let likely = (within(20_000.0, 73_050.0) || within(19_000_101.0, 21_001_231.0))
        && name.split(|c: char| !c.is_alphabetic()).any(is_date);
    likely.then(|| {
        let note = format!(
            "it seems to hold dates as numbers, such as {}, so every future row would fall in the last bin. Cast it to dates, or leave it out",
            Value::Float(most)
        );
        Finding::note(note).warning()
    })
}
