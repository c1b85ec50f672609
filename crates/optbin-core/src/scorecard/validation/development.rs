//! The scores of a card's own rows: counted for its file, and read back from it.

use super::Scale;
use super::passes::{CountScores, Grid, Reader, Source};
use super::scores::{Cell, Scores};
use super::sums::{Sums, ratio};
use crate::count::CodedTable;
use crate::score::Scorer;
use crate::scorecard::{Distribution, Scaling};
use crate::stats::Discrimination;
use crate::stats::logistic::logit;
use crate::util::Result;

/// Scores a table, and counts it in cells of the scale's round step.
pub(in crate::scorecard) fn counted(
    table: &CodedTable,
    scorer: &Scorer,
    scaling: &Scaling,
) -> Result<(Distribution, Vec<String>)> {
    let (width, coding) = (scaling.cell_width(), table.coding());
    let reader = Reader::new(vec![Source::Card(Box::new(scorer.clone()), None)], table.table);
    let job = CountScores::new(table, reader, Grid::over(scorer, width)).without_groups();
    let found = job.run(table)?;
    let scores = Scores::of(&found.ties[0], coding, Scale::Points(*scaling));
    let (cells, total) = (scores.in_steps(width).cells, scores.total);
    let has_target = table.table.target().is_some();
    let distribution = Distribution {
        rows: (0..3).map(|class| total.rows(class)).sum(),
        event_rows: (coding.sampling && has_target).then(|| total.rows(1)),
        discrimination: scores.ranking.map(|it| Discrimination { gini: it.gini, ks: it.ks }),
        gini_error: scores.ranking.and_then(|it| it.std_error),
        brier: scores.brier,
        scores: cells.iter().map(|cell| cell.low).collect(),
        counts: cells.iter().map(|cell| cell.sums.count()).collect(),
        events: cells.iter().filter(|_| has_target).map(|cell| cell.sums.weights[1]).collect(),
        expected: cells.iter().map(|cell| cell.expected[0] + cell.expected[1]).collect(),
    };
    Ok((distribution, scorer.maps().warnings(&found.unseen)?))
}

/// The scores that a card remembers. Within a class, every row counts as of the typical weight.
pub(super) fn remembered(stored: &Distribution, scaling: &Scaling) -> Scores {
    let (total, events) = (stored.counts.iter().sum::<f64>(), stored.events.iter().sum::<f64>());
    let plain = ratio(total, stored.rows).unwrap_or(1.0);
    let typical = |weight: f64, rows: f64| ratio(weight, rows).unwrap_or(plain);
    let typical = stored.event_rows.map_or([plain; 3], |rows| {
        [typical(total - events, stored.rows - rows), typical(events, rows), plain]
    });
    let cell = |at: usize| {
        let (count, expected) = (stored.counts[at], stored.expected[at]);
        let (weights, expected) = match stored.events.get(at) {
            Some(events) => ([(count - events).max(0.0), *events, 0.0], [expected, 0.0]),
            None => ([0.0, 0.0, count], [0.0, expected]),
        };
        let squares = [0, 1, 2].map(|class| weights[class] * typical[class]);
        Cell { low: stored.scores[at], sums: Sums { weights, squares }, expected }
    };
    let cells = (0..stored.scores.len()).map(cell).collect();
    let mut scores = Scores::from_cells(cells, Scale::Points(*scaling));
    if let Some((ranking, exact)) = scores.ranking.as_mut().zip(stored.discrimination) {
        (ranking.gini, ranking.ks) = (exact.gini, exact.ks);
        ranking.std_error = stored.gini_error.or(ranking.std_error);
    }
    Scores { brier: stored.brier, ..scores }
}

/// The same cells, each placed at the score that its mean probability stands for. A bound of a
/// grade may lie anywhere in a cell, and the cell then goes to the side where most of it is.
pub(super) fn at_typical_scores(mut scores: Scores, scaling: &Scaling) -> Scores {
    let width = scaling.cell_width();
    for cell in &mut scores.cells {
        let probability = (cell.expected[0] + cell.expected[1]) / cell.sums.count();
        let score = scaling.offset() - scaling.factor() * logit(probability);
        let score = if scaling.whole_points { score.round() } else { score };
        cell.low = score.max(cell.low).min((cell.low + width).next_down());
    }
    scores
}
