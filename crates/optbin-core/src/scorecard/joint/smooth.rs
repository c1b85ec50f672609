//! The first step: a smooth shape for each feature given the others, shrunk by its evidence.
//!
//! No scale of smoothing is chosen. Each shape is the mean over a range of them, weighted by how well
//! each explains the rows and by what the other features' scales suggest. One scale is 0, for noise.

use std::sync::LazyLock;

use super::additive::Additive;
use super::prior::{Posterior, Prior, dot};
use crate::additive::Moments;
use crate::model::Source;
use crate::util::Result;

pub(super) const SWEEPS: usize = 16;
/// The number of scales above 0. They run from 10⁻⁴ to 10.
const SCALES: usize = 16;
/// The prior variances of a missing or special bin, if it differs at all.
const RESERVED: [f64; 3] = [0.1, 1.0, 5.0];

/// The standard deviation of ln τ² among the features that have an effect.
const SPREAD: f64 = 1.5;
/// A feature needs this chance of an effect.
const LIKELY: f64 = 0.1;
/// With this chance it is taken however many others are in doubt.
const SURE: f64 = 0.8;
/// Rows speak against an effect if it gives them less than this share of their chance without one.
const REFUTED: f64 = 0.05;
/// The number of noise features that a card may be expected to hold.
const NOISE_FEATURES: f64 = 2.0;
/// A feature within this many nats of its best shape sits out a few sweeps.
const SETTLED: f64 = 0.05;

fn scale(at: usize) -> f64 {
    static ALL: LazyLock<[f64; SCALES]> = LazyLock::new(|| {
        std::array::from_fn(|at| 10f64.powf(-4.0 + 5.0 * at as f64 / (SCALES - 1) as f64))
    });
    at.checked_sub(1).map_or(0.0, |at| ALL[at])
}

/// What the rows say of one feature.
pub(super) struct Belief {
    prior: Prior,
    /// The chance of each scale.
    chances: Vec<f64>,
    /// The chance that it has any effect beside the other features.
    pub effect: f64,
    /// Whether its own rows speak against an effect, however common effects are in the table.
    pub is_refuted: bool,
    /// The precision of each slot's own rows.
    precisions: Vec<f64>,
}

/// What the features have in common.
struct Shared {
    /// The share of them that are noise.
    noise: f64,
    /// The typical ln τ² of the others.
    centre: f64,
}

impl Shared {
    const START: Self = Self { noise: 0.15, centre: -3.0 };

    /// What the features' beliefs suggest. The start counts as much as two of them.
    fn of(beliefs: &[Belief]) -> Self {
        let real: f64 = beliefs.iter().map(|it| 1.0 - it.chances[0]).sum();
        let log_scale =
            |it: &Belief| (1..=SCALES).map(|at| it.chances[at] * scale(at).ln()).sum::<f64>();
        let (count, start) = (beliefs.len() as f64, Self::START);
        let centre =
            (beliefs.iter().map(log_scale).sum::<f64>() + 2.0 * start.centre) / (real + 2.0);
        // Much smaller scales could not be told from noise.
        Self {
            noise: (count - real + 2.0 * start.noise) / (count + 2.0),
            centre: centre.max(start.centre),
        }
    }

    /// The prior chance of each scale.
    fn chances(&self) -> Vec<f64> {
        let density = |at| (-0.5 * ((scale(at).ln() - self.centre) / SPREAD).powi(2)).exp();
        let total: f64 = (1..=SCALES).map(density).sum();
        let others = (1..=SCALES).map(|at| (1.0 - self.noise) * density(at) / total);
        [self.noise].into_iter().chain(others).collect()
    }
}

/// Chances that are in proportion to the exponentials of some numbers.
fn normalised(logarithms: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut chances: Vec<f64> = logarithms.collect();
    let most = chances.iter().copied().fold(f64::MIN, f64::max);
    chances.iter_mut().for_each(|it| *it = (*it - most).exp());
    let total: f64 = chances.iter().sum();
    chances.into_iter().map(|it| it / total).collect()
}

/// Fits the features `among` to the events in their slots. Gives a belief for each of them.
pub(super) fn fit(
    model: &mut Additive,
    among: &[usize],
    events: &[Vec<f64>],
) -> Result<Vec<Belief>> {
    let start = |at: &usize| Belief {
        prior: Prior::of(&model.features[*at]),
        chances: Vec::new(),
        effect: 0.0,
        is_refuted: false,
        precisions: Vec::new(),
    };
    let (mut beliefs, mut shared): (Vec<_>, _) = (among.iter().map(start).collect(), Shared::START);
    let mut moved = vec![f64::INFINITY; among.len()];
    for sweep in 0..SWEEPS {
        // Short first steps let correlated features share the credit.
        let pace = (0.15 + 0.075 * sweep as f64).min(0.5);
        let chances = shared.chances();
        for ((belief, &at), moved) in beliefs.iter_mut().zip(among).zip(&mut moved) {
            if *moved < SETTLED && sweep + 1 < SWEEPS {
                *moved *= 2.0;
                continue;
            }
            let (moments, old) = (model.moments(at)?, &model.values[at]);
            let feature = &model.features[at];
            let precision = |it: &Moments| it.variance / feature.inflation;
            belief.precisions = moments.iter().map(precision).collect();
            let pull = |slot: usize| {
                let gradient = (events[at][slot] - moments[slot].events) / feature.inflation;
                belief.precisions[slot] * old[slot] + gradient
            };
            let pulls: Vec<f64> = (0..old.len()).map(pull).collect();
            let best = belief.update(feature.atoms(), &feature.sources, &pulls, &chances);
            let left = best.iter().zip(old).zip(&belief.precisions);
            *moved =
                left.map(|((best, old), precision)| precision * (best - old).powi(2) / 2.0).sum();
            let step = |(old, best): (&f64, f64)| old + (pace * (best - old)).clamp(-1.0, 1.0);
            model.replace(at, old.iter().zip(best).map(step).collect());
        }
        shared = Shared::of(&beliefs);
        model.watch.advance();
    }
    Ok(beliefs)
}

impl Belief {
    /// Weighs the scales anew, and gives the posterior mean of each slot.
    fn update(
        &mut self,
        atoms: usize,
        sources: &[Source],
        pulls: &[f64],
        prior: &[f64],
    ) -> Vec<f64> {
        let (own, noise) = (&self.precisions[..atoms], prior[0]);
        let under = |at| self.prior.posterior(own, &pulls[..atoms], scale(at));
        let found: Vec<Posterior> = (0..=SCALES).map(under).collect();
        self.chances =
            normalised(found.iter().zip(prior).map(|(it, chance)| it.evidence + chance.ln()));
        let mixed = |atom| found.iter().zip(&self.chances).map(|(it, p)| p * it.mean[atom]).sum();
        let mut means: Vec<f64> = (0..atoms).map(mixed).collect();

        let regular = own.iter().sum::<f64>() + 1e-9;
        let (level, mut no_effect) = (dot(own, &means) / regular, self.chances[0]);
        let mut none_before = noise;
        for slot in atoms..pulls.len() {
            let own = self.precisions[slot];
            if sources[slot] != Source::Measured || own <= 0.0 {
                means.push(level);
                continue;
            }
            let (gap, precision) = (pulls[slot] / own - level, 1.0 / (1.0 / own + 1.0 / regular));
            let kept = RESERVED.map(|variance| variance / (variance + 1.0 / precision));
            let log_chance = |kept: &f64| {
                ((1.0 - noise) / 3.0).ln()
                    + (precision * gap * gap * kept + (1.0 - kept).ln()) / 2.0
            };
            let chances = normalised([noise.ln()].into_iter().chain(kept.iter().map(log_chance)));
            means.push(level + gap * dot(&chances[1..], &kept));
            (no_effect, none_before) = (no_effect * chances[0], none_before * noise);
        }
        self.effect = 1.0 - no_effect;
        self.is_refuted = self.effect * none_before < REFUTED * (1.0 - none_before) * no_effect;
        let total = self.precisions.iter().sum::<f64>() + 1e-9;
        let shift = (pulls.iter().sum::<f64>() - dot(&self.precisions, &means)) / total;
        means.into_iter().map(|mean| mean + shift).collect()
    }

    /// The posterior standard deviation of the mean of some slots, less that of all. The other
    /// features leave this one a share `1 / vif` of what its rows could tell.
    pub fn deviation(&self, atoms: usize, slots: &[usize], vif: f64) -> f64 {
        let precisions: Vec<f64> = self.precisions.iter().map(|it| it / vif + 1e-12).collect();
        let total: f64 = precisions.iter().sum();
        let own: f64 = slots.iter().map(|slot| precisions[*slot]).sum();
        let mut contrast: Vec<f64> = precisions.iter().map(|it| -it / total).collect();
        slots.iter().for_each(|slot| contrast[*slot] += precisions[*slot] / own);
        let (of_atoms, of_reserved) = contrast.split_at(atoms);
        let (regular, reserved) = precisions.split_at(atoms);
        let under = |(at, chance): (usize, &f64)| match *chance > 1e-6 {
            true => {
                chance * dot(of_atoms, &self.prior.posterior(regular, of_atoms, scale(at)).mean)
            }
            false => 0.0,
        };
        let apart = of_reserved.iter().zip(reserved).map(|(x, h)| x * x / (h + 1.0 / RESERVED[2]));
        let variance = self.chances.iter().enumerate().map(under).sum::<f64>() + apart.sum::<f64>();
        variance.max(0.0).sqrt()
    }
}

/// The least chance of an effect that a feature needs. Those above it are taken, the likeliest
/// first, until they are expected to hold as much noise as a card may.
pub(super) fn least_effect(beliefs: &[Belief]) -> f64 {
    let mut effects: Vec<f64> =
        beliefs.iter().filter(|it| !it.is_refuted).map(|it| it.effect).collect();
    effects.sort_by(|a, b| b.total_cmp(a));
    let mut noise = 0.0;
    let taken = effects.into_iter().take_while(|effect| {
        noise += 1.0 - effect;
        *effect >= LIKELY && (noise <= NOISE_FEATURES || *effect >= SURE)
    });
    taken.last().unwrap_or(1.0)
}
