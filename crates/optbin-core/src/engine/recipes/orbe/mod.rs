//! Order-restricted Bayesian evidence: the best bins of each number by a Beta prior's score, and
//! then the number whose score and order the rows support most.

mod order;

use std::sync::Arc;

use crate::data::{Kind, Value};
use crate::engine::catalogue::{Domain, Entry, Parameter, Params};
use crate::engine::recipes::FOR_NUMBERS;
use crate::engine::stages::Prefix;
use crate::engine::stages::prebins::{Prebins, distinct_up_to, quantiles};
use crate::engine::stages::programme::{Problem, Segment, beats, solve_each};
use crate::engine::stages::recipe::settled;
use crate::engine::{Binner, Bins, Partition, Task};
use crate::options::Trend;
use crate::stats::{BetaPrior, Posterior};
use crate::summary::{Detail, Probe};
use crate::util::Result;

pub(super) const NUMERICAL: Entry = Entry {
    id: "orbe",
    mechanism: "Dynamic programme that maximises a Beta prior's leave-one-out score or evidence for \
                each number of bins, then takes the number whose order is most credible. Its WoE is shrunk",
    exact: true,
    advice: "Small samples, where the number of bins should follow the evidence and each WoE needs an interval",
    cost: "K·P²",
    prebins: Some(200),
    parameters: &[
        Parameter {
            name: "prior_strength",
            default: "1",
            domain: Domain::Within(0.01, 1e6),
            help: "The rows of the rarer class that the prior counts as",
        },
        Parameter {
            name: "credible_level",
            default: "0.95",
            domain: Domain::Between(0.0, 1.0),
            help: "The chance that a WoE lies in the interval which the table gives",
        },
        Parameter {
            name: "bin_penalty",
            default: "0",
            domain: Domain::Within(0.0, f64::INFINITY),
            help: "The nats that each further bin must gain",
        },
        Parameter {
            name: "criterion",
            default: "\"predictive\"",
            domain: Domain::Word(&["predictive", "evidence"]),
            help: "A bin's score: the leave-one-out log-probability of its rows, or their marginal likelihood",
        },
        Parameter {
            name: "se_rule",
            default: "0",
            domain: Domain::Within(0.0, f64::INFINITY),
            help: "Take the most bins whose score is within so many standard errors of the best",
        },
    ],
    build,
    ..FOR_NUMBERS
};

pub(super) const CATEGORICAL: Entry = Entry {
    kind: Kind::Categorical,
    mechanism: "Orders levels by their posterior rate, then the same programme with no term for the order",
    cost: "d log d + K·P²",
    ..NUMERICAL
};

struct Orbe {
    strength: f64,
    penalty: f64,
    by_evidence: bool,
    se_rule: f64,
}

fn build(params: &Params) -> Result<Arc<dyn Binner>> {
    let number = |name| params.number(name).unwrap_or_default();
    Ok(Arc::new(Orbe {
        strength: number("prior_strength"),
        penalty: number("bin_penalty"),
        by_evidence: params.word("criterion") == Some("evidence"),
        se_rule: number("se_rule"),
    }))
}

impl Binner for Orbe {
    fn detail(&self) -> Detail {
        Detail::Probed
    }

    fn probes(&self, task: &Task) -> Vec<Probe> {
        intervals(task).err().unwrap_or_default()
    }

    fn partition(&self, task: &Task) -> Result<Partition> {
        let (atoms, prior) = (task.atoms, BetaPrior::new(&task.measure, self.strength));
        let mut order: Vec<usize> = (0..atoms.len()).collect();
        let mut bounds = match atoms.kind() {
            Kind::Numerical => settled(intervals(task))?,
            Kind::Categorical => {
                let rate =
                    |atom: &usize| prior.posterior(&[0, 1].map(|at| atoms.lane(*atom, at))).rate();
                order.sort_by_cached_key(|atom| Value::Float(rate(atom)));
                equal_runs(task, &order)
            }
        };
        bounds.extend([0, order.len()]);
        bounds.sort_unstable();
        bounds.dedup();
        let runs = bounds.array_windows().map(|[from, to]| order[*from..*to].iter().copied());
        let cuts =
            Runs { engine: self, task, prior, prefix: Prefix::of_groups(atoms, runs) }.best()?;
        let ends: Vec<usize> = cuts.iter().map(|cut| bounds[*cut]).collect();
        Ok(match atoms.kind() {
            Kind::Numerical => Bins::Starts(ends[1..ends.len() - 1].to_vec()),
            Kind::Categorical => {
                Bins::Groups(ends.array_windows().map(|[a, b]| order[*a..*b].to_vec()).collect())
            }
        }
        .into())
    }
}

/// Every distinct value if there are no more than `max_n_prebins`, and else quantiles.
fn intervals(task: &Task) -> Prebins {
    let most = task.options.max_n_prebins.unwrap_or(usize::MAX - 1);
    match distinct_up_to(task.atoms, most + 1)? {
        count if count <= most => Ok((1..count).collect()),
        _ => quantiles(task),
    }
}

/// Where runs of levels start, if there are too many levels to search one by one.
fn equal_runs(task: &Task, order: &[usize]) -> Vec<usize> {
    let parts = task.options.max_n_prebins.unwrap_or(usize::MAX);
    if order.len() <= parts {
        return (1..order.len()).collect();
    }
    let prefix = Prefix::of_groups(task.atoms, order.iter().map(|atom| [*atom]));
    let rows = prefix.rows(0, order.len());
    (1..parts).map(|part| prefix.after(0, rows * part as f64 / parts as f64)).collect()
}

/// One column's cells, scored under the prior.
struct Runs<'r> {
    engine: &'r Orbe,
    task: &'r Task<'r>,
    prior: BetaPrior,
    prefix: Prefix,
}

impl Problem for Runs<'_> {
    fn cells(&self) -> usize {
        self.prefix.len()
    }

    fn segment(&self, from: usize, to: usize) -> Option<Segment> {
        let is_lone = from == 0 && to == self.cells();
        let bin = (is_lone || self.prefix.rows(from, to) >= self.task.min_rows)
            .then(|| self.bin(from, to))?;
        let score = if self.engine.by_evidence { bin.evidence() } else { bin.predictive() };
        Some(Segment { score, level: bin.woe() })
    }

    /// The order is strict.
    fn gap(&self) -> f64 {
        1e-12
    }
}

impl Runs<'_> {
    fn bin(&self, from: usize, to: usize) -> Posterior {
        self.prior.posterior(&[0, 1].map(|lane| self.prefix.lane(from, to, lane)))
    }

    /// The boundaries of the chosen bins, with both ends.
    fn best(&self) -> Result<Vec<usize>> {
        let Task { options, watch, atoms, .. } = *self.task;
        let is_ordered = atoms.kind() == Kind::Numerical;
        let shapes = match options.monotonic_trend {
            _ if !is_ordered => vec![Trend::Ascending],
            Trend::Auto | Trend::Monotonic => vec![Trend::Ascending, Trend::Descending],
            shape => vec![shape],
        };
        // The best score and boundaries for each number of bins, with their shape.
        let mut found: Vec<Option<(f64, Vec<usize>, Trend)>> = vec![None; options.max_bins];
        for &shape in &shapes {
            for solution in solve_each(self, shape, options.max_bins, watch)? {
                let best = &mut found[solution.cuts.len()];
                if best.as_ref().is_none_or(|best| beats(solution.score, best.0)) {
                    *best = Some((
                        solution.score,
                        [&[0], &solution.cuts[..], &[self.cells()]].concat(),
                        shape,
                    ));
                }
            }
        }
        let fewest = found.iter().rposition(Option::is_some).unwrap_or(0).min(options.min_bins - 1);
        let merit = |(score, bounds, shape): (f64, Vec<usize>, Trend)| {
            let bins: Vec<Posterior> =
                bounds.array_windows().map(|[a, b]| self.bin(*a, *b)).collect();
            let of_order = if is_ordered { order::term(&bins, shape, shapes.len()) } else { 0.0 };
            (score + of_order - self.engine.penalty * (bins.len() - 1) as f64, bounds)
        };
        let choices: Vec<_> = found.into_iter().skip(fewest).flatten().map(merit).collect();
        let best =
            choices.iter().reduce(|best, next| if beats(next.0, best.0) { next } else { best });
        let best = best.expect("one bin is always allowed");
        let is_near = |it: &&(f64, Vec<usize>)| {
            self.engine.se_rule > 0.0
                && best.0 - it.0 <= self.engine.se_rule * self.std_error([&best.1, &it.1])
        };
        Ok(choices.iter().rfind(is_near).unwrap_or(best).1.clone())
    }

    /// That of the difference between two partitions' leave-one-out scores, summed over the rows.
    fn std_error(&self, partitions: [&[usize]; 2]) -> f64 {
        let (mut rows, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for cell in 0..self.cells() {
            let [a, b] = partitions.map(|bounds| {
                let end = bounds.partition_point(|bound| *bound <= cell);
                self.bin(bounds[end - 1], bounds[end])
            });
            for (class, count) in self.bin(cell, cell + 1).rows.into_iter().enumerate() {
                let gap = a.left_out(class) - b.left_out(class);
                (rows, sum, squares) =
                    (rows + count, sum + count * gap, squares + count * gap * gap);
            }
        }
        (squares - sum * sum / rows).max(0.0).sqrt()
    }
}
