//! Another score on the same rows: the paired test of the two Ginis, and the swap sets.

use super::passes::{CompareScores, Reader, Rival};
use super::rates::Z_95;
use super::reading::Reading;
use super::scores::Scores;
use super::sums::ratio;
use super::{Ranking, Rates, Scale, Score};
use crate::count::CodedTable;
use crate::util::Result;

/// How the benchmark does on one sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Benchmark {
    /// Its Gini and KS.
    pub ranking: Option<Ranking>,
    /// DeLong's standard error of the difference between the two Ginis. A group has none.
    pub paired_error: Option<f64>,
    /// Who changes side, for the cut-offs in ascending order. A group has none.
    pub swaps: Vec<Swap>,
}

/// Who changes side when the score replaces the benchmark, at the same approval rate.
#[derive(Clone, Debug, PartialEq)]
pub struct Swap {
    /// The score's cut-off.
    pub cutoff: f64,
    /// The benchmark's cut-off that approves the nearest share of this sample.
    pub benchmark_cutoff: f64,
    /// The rows that both approve, that the score alone approves (swapped in), that the benchmark
    /// alone approves (swapped out), and that neither does.
    pub sets: [Rates; 4],
}

impl Benchmark {
    /// The benchmark `other` on a whole table, and then on each of its groups.
    ///
    /// A column that was read the wrong way round would make any score look better than it. So the
    /// first sample in which it surely ranks settles its direction, which `known` then keeps.
    pub(super) fn of_parts(
        table: &CodedTable,
        (own, scores): (&Reading, &Scores),
        (other, known): (&Score, &mut Option<Scale>),
        cutoffs: &[f64],
    ) -> Result<Vec<Self>> {
        let reading = Reading::new(table, other, *known)?;
        let mut parts: Vec<Scores> =
            reading.parts(None)?.0.into_iter().map(|it| it.scores).collect();
        let is_unsaid = matches!(other, Score::Column(it) if it.higher_is_riskier.is_none());
        let is_open = known.is_none() && is_unsaid && other.scale().is_none();
        let is_sure = |it: &Ranking| it.std_error.is_some_and(|error| it.gini.abs() > Z_95 * error);
        if let Some(ranking) = parts[0].ranking.filter(|it| is_open && is_sure(it)) {
            let higher_is_riskier = reading.scale.higher_is_riskier() == (ranking.gini > 0.0);
            let scale = *known.insert(Scale::Order { higher_is_riskier });
            parts = parts.into_iter().map(|it| Scores::from_cells(it.cells, scale)).collect();
        }
        let reader = Reader::new(vec![own.source.clone(), reading.source], table.table);
        let whole = Self::paired(
            table,
            reader.without_inferred(table.table),
            [scores, &parts[0]],
            cutoffs,
        )?;
        let of_group =
            |it: &Scores| Self { ranking: it.ranking, paired_error: None, swaps: Vec::new() };
        Ok([whole].into_iter().chain(parts[1..].iter().map(of_group)).collect())
    }

    /// Reads the rows once more, with both scores together.
    fn paired(
        table: &CodedTable,
        reader: Reader,
        [own, other]: [&Scores; 2],
        cutoffs: &[f64],
    ) -> Result<Self> {
        let is_opposed = own.scale.higher_is_riskier() != other.scale.higher_is_riskier();
        let coarse = own.merged(cutoffs);
        let share_below = |cutoff: &f64| {
            let below =
                ratio(coarse.rates(|x| x < *cutoff).count, own.total.count()).unwrap_or(0.0);
            if is_opposed { 1.0 - below } else { below }
        };
        let matched = other.quantiles(cutoffs.iter().map(share_below), true);
        let rival = |scores: &Scores, cutoffs: &[f64]| {
            let mut cutoffs = cutoffs.to_vec();
            cutoffs.sort_by(f64::total_cmp);
            Rival {
                lows: Vec::from_iter(scores.cells.iter().map(|cell| cell.low)).into(),
                deviations: scores.deviations(),
                cutoffs: cutoffs.into(),
                higher_is_riskier: scores.scale.higher_is_riskier(),
            }
        };
        let job = CompareScores { reader, rivals: [rival(own, cutoffs), rival(other, &matched)] };
        let (found, coding) = (table.run(&job, "comparing")?, table.coding());
        let swap = |at: usize| {
            let rank = if own.scale.higher_is_riskier() { cutoffs.len() - 1 - at } else { at };
            let sets =
                found.quadrants(rank).map(|it| Rates::new(&it.in_units(coding), None, &own.total));
            Swap { cutoff: cutoffs[at], benchmark_cutoff: matched[at], sets }
        };
        Ok(Self {
            ranking: other.ranking,
            paired_error: own.gini_error(found.spreads(coding)),
            swaps: (0..cutoffs.len()).map(swap).collect(),
        })
    }
}
