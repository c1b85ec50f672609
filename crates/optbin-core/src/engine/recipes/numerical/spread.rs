//! Engines whose first cuts follow the spread of the values.

use std::ops::Range;
use std::sync::OnceLock;

use crate::engine::Task;
use crate::engine::catalogue::Entry;
use crate::engine::recipes::{FOR_NUMBERS, convergence_threshold, max_iterations};
use crate::engine::stages::Pick::{First, Smallest};
use crate::engine::stages::Span;
use crate::engine::stages::costs::{iv_gap, iv_sum, loss, rate_gap};
use crate::engine::stages::prebins::{Prebins, at_values, wanted, widths, within_span};
use crate::engine::stages::recipe::{distinct, probed};
use crate::engine::stages::trend::{first_step, left, look_back, vote};
use crate::summary::Probe;
use crate::util::threads;

pub const EWB: Entry = Entry {
    id: "ewb",
    mechanism: "Cuts intervals of equal width, repairs the trend of the first two bins, then merges \
                by least loss of IV",
    advice: "Evenly spread values with no long tail",
    build: |_| {
        probed(widths, |bins| bins.rare(First, rate_gap).repair(left, first_step).reduce(loss))
    },
    ..FOR_NUMBERS
};

pub const UBSD: Entry = Entry {
    id: "ubsd",
    mechanism: "Cuts at the mean, at one and two standard deviations and at equal widths, repairs \
                the trend, then merges the neighbours that hold least IV",
    advice: "Roughly normal values",
    build: |_| {
        probed(deviations, |bins| {
            bins.rare(Smallest, iv_sum).repair(look_back, vote).reduce(iv_sum)
        })
    },
    ..FOR_NUMBERS
};

fn deviations(task: &Task) -> Prebins {
    let parts = wanted(task)?;
    within_span(task, |span| {
        let moments = task.summary.moments.as_ref().ok_or(vec![Probe::Moments])?;
        let sd = moments.sd * (moments.rows / (moments.rows - 1.0).max(1.0)).sqrt();
        let mut cuts: Vec<f64> = (-2..=2).map(|step| moments.mean + f64::from(step) * sd).collect();
        cuts.extend(span.edges(parts.min(task.options.max_bins)));
        cuts.retain(|cut| (0.0..1.0).contains(&span.share(*cut)));
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        let kept = cuts.len().min(parts - 1);
        at_values(task.atoms, (0..kept).map(|at| cuts[(2 * at + 1) * cuts.len() / (2 * kept)]))
    })
}

pub const KMB: Entry = Entry {
    id: "kmb",
    mechanism: "Cuts between the clusters of Lloyd's k-means, repairs the trend of the first two \
                bins, then merges the neighbours whose IV is closest",
    advice: "Values that fall in clusters",
    cost: "d + iterations·P log d",
    parameters: &[
        max_iterations("The most Lloyd steps"),
        convergence_threshold("Stop once no centre moves by more than this share of the range"),
    ],
    build: |params| {
        let steps = params.whole("max_iterations").unwrap_or_default();
        let threshold = params.number("convergence_threshold").unwrap_or_default();
        distinct(
            move |task| within_span(task, |span| clusters(task, span, steps, threshold)),
            |bins| bins.rare(First, rate_gap).repair(left, first_step).reduce(iv_gap),
        )
    },
    ..FOR_NUMBERS
};

/// Lloyd's algorithm on shares of the span. Clusters are runs of atoms, so with running totals a
/// step costs a search for each centre.
fn clusters(task: &Task, span: Span, steps: u64, threshold: f64) -> Prebins {
    let (atoms, parts) = (task.atoms, wanted(task)?);
    let terms = |own: Range<usize>| {
        atoms.points(own).map(|(value, rows)| match span.share(value) {
            share if share.is_finite() => [rows, rows * share],
            _ => [0.0; 2],
        })
    };
    let marks = running_totals(atoms.len(), |own| terms(own).collect());
    let totals = |end: &usize| terms(end / STRIDE * STRIDE..*end).fold(marks[end / STRIDE], plus);
    let between = |centres: &[f64]| -> Vec<usize> {
        atoms.up_to_each(centres.windows(2).map(|two| span.at(two[0] + two[1], 2.0)))
    };
    let mut centres: Vec<f64> = (0..parts).map(|at| (at as f64 + 0.5) / parts as f64).collect();
    for _ in (0..steps).take_while(|_| task.watch.check().is_ok()) {
        let edges = [&[0], &between(&centres)[..], &[atoms.len()]].concat();
        let totals: Vec<[f64; 2]> = edges.iter().map(totals).collect();
        let (mut moved, mut next) = (0f64, Vec::with_capacity(centres.len()));
        for (ends, centre) in totals.windows(2).zip(&centres) {
            let [rows, sum] = [0, 1].map(|at| ends[1][at] - ends[0][at]);
            if rows > 0.0 {
                next.push(sum / rows);
                moved = moved.max((sum / rows - centre).abs());
            }
        }
        centres = next;
        if moved <= threshold {
            break;
        }
    }
    Ok(between(&centres))
}

/// Terms from one running total to the next.
const STRIDE: usize = 8;

fn plus(sum: [f64; 2], term: [f64; 2]) -> [f64; 2] {
    [sum[0] + term[0], sum[1] + term[1]]
}

/// The sum before every [`STRIDE`]-th of some terms. Threads find the terms of a run each. They
/// then add them in turn, as sums of floats depend on their order.
fn running_totals(
    len: usize,
    terms: impl Fn(Range<usize>) -> Vec<[f64; 2]> + Sync,
) -> Vec<[f64; 2]> {
    let runs = threads::runs(len, threads::MORSEL / 2);
    let ends = vec![OnceLock::new(); runs.len()];
    let add = |(at, run): (usize, Range<usize>)| {
        let terms = terms(run);
        // Runs are handed out in order, so the one before is under way.
        let mut sum = at.checked_sub(1).map_or([0.0; 2], |before| *ends[before].wait());
        let mut marks = Vec::with_capacity(terms.len() / STRIDE + 1);
        for terms in terms.as_chunks::<STRIDE>().0 {
            marks.push(sum);
            sum = terms.iter().copied().fold(sum, plus);
        }
        // Every run but the last is of whole strides, and the next one starts with this sum.
        marks.extend((at + 1 == ends.len()).then_some(sum));
        ends[at].get_or_init(|| sum);
        marks
    };
    threads::map(runs.enumerate(), add).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_add_terms_as_one_loop_does() {
        let term = |at: usize| [0.1, (at as f64).sin()];
        let len = 3 * threads::MORSEL + 5;
        let marks = running_totals(len, |run| run.map(term).collect());
        let mut sum = [0.0; 2];
        for at in 0..len {
            assert!(at % STRIDE != 0 || marks[at / STRIDE] == sum);
            sum = plus(sum, term(at));
        }
    }
}
