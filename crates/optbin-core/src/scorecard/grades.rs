//! A rating scale: bands of the score, each with the highest probability that it stands for.

use super::deploy::{CardAction, CardEdit};
use super::{CardParts, Distribution, Scaling, Scorecard};
use crate::count::Table;
use crate::data::Value;
use crate::fit::fit;
use crate::options::{Constraints, Options, Trend};
use crate::stats::logistic::{logistic, logit};
use crate::target::{Outcome, Target, TargetOptions, WeightType};
use crate::util::Result;
use crate::util::error::fail;
use crate::util::limits::MAX_BINS;
use crate::util::messages::{all_of, significant};

/// How the log begins where `optimal` chose the grades.
const FOUND: &str = "found";

/// One grade. A row has the first grade whose bound its score meets.
#[derive(Clone, Debug, PartialEq)]
pub struct Grade {
    /// Its name.
    pub name: String,
    /// The highest probability of the event that its scores stand for.
    pub max_pd: f64,
    /// Its riskiest score. That of the last grade is infinite.
    pub bound: f64,
}

pub(super) fn check(grades: &[Grade], scaling: &Scaling) -> Result<()> {
    if grades.len() > MAX_BINS {
        fail!(Limit, "there are {} grades; the limit is {MAX_BINS}", grades.len());
    }
    for (at, Grade { name, max_pd, bound }) in grades.iter().enumerate() {
        let before = at.checked_sub(1).map(|at| &grades[at]);
        if name.is_empty() || grades[..at].iter().any(|other| other.name == *name) {
            fail!(Option, "the grade `{name}` has no name, or that of another; name each once");
        }
        if !(*max_pd > 0.0 && *max_pd <= 1.0) {
            fail!(
                Option,
                "the grade `{name}` has the bound {max_pd}; give a probability above 0 and at most 1, so 2% is 0.02"
            );
        }
        if let Some(before) = before.filter(|it| it.max_pd >= *max_pd) {
            fail!(
                Option,
                "the grades `{}` ({}) and `{name}` ({max_pd}) are out of order; list them from the lowest bound up",
                before.name,
                before.max_pd
            );
        }
        if at + 1 == grades.len() && *max_pd != 1.0 {
            fail!(
                Option,
                "the last grade, `{name}`, ends at {max_pd} and leaves riskier rows with none; give it the bound 1"
            );
        }
        if (logistic(scaling.log_odds()(*bound)) - max_pd).abs() > 1e-6
            || bound.is_finite() == (at + 1 == grades.len())
            || before.is_some_and(|it| scaling.sign() * (it.bound - bound) < 0.0)
        {
            fail!(Data, "the score of the grade `{name}` is not what its probability gives");
        }
    }
    Ok(())
}

/// The ascending scores from which the grade changes, and the name of each stretch between them.
pub(super) fn steps(grades: &[Grade], scaling: &Scaling) -> (Vec<f64>, Vec<String>) {
    let mut names: Vec<String> = grades.iter().map(|grade| grade.name.clone()).collect();
    let bounds = grades.iter().map(|grade| grade.bound).filter(|bound| bound.is_finite());
    if scaling.higher_is_riskier {
        let past =
            |bound: f64| if scaling.whole_points { bound.floor() + 1.0 } else { bound.next_up() };
        return (bounds.map(past).collect(), names);
    }
    names.reverse();
    (
        bounds.rev().map(|bound| if scaling.whole_points { bound.ceil() } else { bound }).collect(),
        names,
    )
}

impl CardParts {
    /// Grades that were found are groups of rows, so they follow the scores. Given ones are
    /// ranges of the probability, and stay.
    pub(super) fn move_found_grades(&mut self, points: f64) {
        let last = self.edits.iter().rfind(|edit| edit.action == CardAction::Grades);
        if last.is_some_and(|edit| edit.change.starts_with(FOUND)) {
            for grade in &mut self.grades {
                grade.bound += points;
                grade.max_pd = logistic(self.scaling.log_odds()(grade.bound));
            }
        }
    }
}

impl Scorecard {
    /// The same card, with grades from the highest probability of each, the safest first.
    ///
    /// # Errors
    /// If the bounds don't rise to 1, or a name is repeated.
    pub fn with_grades(
        &self,
        bounds: &[(impl AsRef<str>, f64)],
        reason: Option<&str>,
    ) -> Result<Self> {
        if bounds.is_empty() {
            fail!(Option, "there are no grades; give each name with its highest probability");
        }
        // A bound that is meant to be a round score, such as the anchor, must be just that.
        let score = |pd: f64| (self.parts().scaling.score(logit(pd)) * 1e9).round() / 1e9;
        let grades = bounds.iter().map(|(name, pd)| Grade {
            name: name.as_ref().to_owned(),
            max_pd: *pd,
            bound: score(*pd),
        });
        self.graded(grades.collect(), "set", reason)
    }

    /// The same card, with at most `count` grades that `optimal` finds on the scores of `table`,
    /// or else of the development sample. Their event rates rise, and each has an event.
    ///
    /// # Errors
    /// If `count` is out of range, or the rows lack a class.
    pub fn find_grades(
        &self,
        count: usize,
        table: Option<&Table>,
        reason: Option<&str>,
    ) -> Result<(Self, Vec<String>)> {
        if !(2..=64).contains(&count) {
            fail!(Option, "the number of grades can't be {count}; ask for 2 to 64");
        }
        let (scaling, (sample, mut warnings)) = (self.parts().scaling, self.scored(table)?);
        if sample.discrimination.is_none() {
            fail!(Target, "grades are found from outcomes; give rows of both classes");
        }
        let mut cells: Vec<usize> = (0..sample.scores.len()).collect();
        if !scaling.higher_is_riskier {
            cells.reverse();
        }
        let last_of = |cut: &Value| sample.scores[cells[cut.as_f64().unwrap_or_default() as usize]];
        let width = scaling.cell_width()
            - if scaling.whole_points { scaling.cell_width().min(1.0) } else { 0.0 };
        let bounds = best_cuts(&sample, &cells, count)?
            .iter()
            .map(|cut| last_of(cut) + f64::from(scaling.higher_is_riskier) * width)
            .collect::<Vec<_>>();
        let name = |at: usize| {
            if count <= 26 { char::from(b'A' + at as u8).to_string() } else { (at + 1).to_string() }
        };
        let grade = |(at, bound): (usize, f64)| Grade {
            name: name(at),
            max_pd: logistic(scaling.log_odds()(bound)),
            bound,
        };
        let grades: Vec<Grade> = bounds
            .into_iter()
            .chain([-scaling.sign() * f64::INFINITY])
            .enumerate()
            .map(grade)
            .collect();
        warnings.extend((grades.len() < count).then(|| {
            format!("the rows give only {} of {count} grades whose event rates rise", grades.len())
        }));
        Ok((self.graded(grades, FOUND, reason)?, warnings))
    }

    fn graded(&self, grades: Vec<Grade>, verb: &str, reason: Option<&str>) -> Result<Self> {
        let listed = all_of(
            grades
                .iter()
                .map(|it| format!("{} to {}%", it.name, significant(100.0 * it.max_pd, 3))),
        );
        let edit = CardEdit::new(CardAction::Grades, format!("{verb} the grades {listed}"), reason);
        self.edited(CardParts { grades, ..self.parts().clone() }, edit)
    }

    /// The name of a score's grade, if the card has grades.
    pub fn grade(&self, score: f64) -> Option<&str> {
        self.parts().grades.get(self.grade_of(score)).map(|grade| grade.name.as_str())
    }

    /// The position of a score's grade, which is 0 if there are none.
    pub fn grade_of(&self, score: f64) -> usize {
        let sign = self.parts().scaling.sign();
        self.parts().grades.partition_point(|grade| sign * score < sign * grade.bound)
    }
}

/// The last of the `cells` in each grade but the riskiest, by its position among them.
fn best_cuts(sample: &Distribution, cells: &[usize], count: usize) -> Result<Vec<Value>> {
    let (mut ranks, mut events, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    // Each cell stands for many rows, so fractions of weights become large counts.
    let is_whole = sample.counts.iter().chain(&sample.events).all(|x| x.fract() == 0.0);
    let scale = if is_whole { 1.0 } else { 1e9 / sample.counts.iter().sum::<f64>() };
    for (rank, cell) in cells.iter().enumerate() {
        ranks.extend([rank as i64; 2]);
        events.extend([false, true]);
        weights.extend(
            [sample.counts[*cell] - sample.events[*cell], sample.events[*cell]]
                .map(|x| (x * scale).round().max(0.0)),
        );
    }
    let how = TargetOptions { weight_type: WeightType::Frequency, ..TargetOptions::default() };
    let target = Target::new(&Outcome::new("target", &events).weighted("weights", &weights), &how)?;
    let options = Options {
        min_bins: count,
        max_bins: count,
        bin_cutoff: Some((0.4 / count as f64).min(0.05)),
        monotonic_trend: Trend::Ascending,
        constraints: Constraints {
            min_events: Some(1.0),
            min_non_events: Some(1.0),
            ..Constraints::default()
        },
        ..Options::default()
    };
    Ok(fit("score", &ranks, &target, &options)?.cuts().to_vec())
}
