//! What a card remembers of its development rows, so that it can be edited without them.

use serde::{Deserialize, Serialize};

use super::{CardOutput, CardParts, CardTerm, Distribution};
use crate::bins::{Cursor, Sweep, Tile, UnseenRows};
use crate::count::{CodedTable, Job};
use crate::data::Column;
use crate::model::Model;
use crate::score::Scorer;
use crate::stats::logistic::logistic;
use crate::target::Target;
use crate::util::Result;
use crate::util::error::fail;

const BANDS: usize = 40;
/// The share of the rows that counts as just passing a cut-off.
const JUST_PAST: f64 = 0.05;
/// Log-odds lie on a grid of so many nodes per unit, out to `REACH` on each side.
const PER_UNIT: f64 = 64.0;
const REACH: f64 = 40.0;
const NODES: usize = (2.0 * REACH * PER_UNIT) as usize + 1;
/// The parts into which a row's weight is divided among its nodes.
const PARTS: f64 = (1u64 << 44) as f64;

/// How the rows of each bin are spread over the scores.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// The scores between some bands of about equal weight.
    pub edges: Vec<f64>,
    /// For each term: the weight of the non-events and of the events, slot by slot and band by band.
    pub bands: Vec<Vec<[f64; 2]>>,
    /// Log-odds before calibration, each with a weight. Their mean of any smooth function is that
    /// of the rows, to ten digits. An override empties it.
    pub log_odds: Vec<[f64; 2]>,
}

impl CardParts {
    /// Takes some rows as the development sample.
    pub(super) fn describe(&mut self, model: &Model, table: &CodedTable) -> Result<()> {
        self.development =
            Distribution::of(table, &self.scorer(model, CardOutput::Score), &self.scaling)?.0;
        let (total, mut below, mut edges) =
            (self.development.counts.iter().sum::<f64>(), 0.0, Vec::new());
        for (score, count) in self.development.scores.iter().zip(&self.development.counts) {
            edges.extend(
                (below >= total * (edges.len() + 1) as f64 / BANDS as f64).then_some(*score),
            );
            below += count;
        }
        self.profile = Some(Profile::of(self, model, table, edges)?.0);
        Ok(())
    }
}

impl Profile {
    /// Also gives a warning for each column that held unseen values.
    pub(super) fn of(
        parts: &CardParts,
        model: &Model,
        table: &CodedTable,
        edges: Vec<f64>,
    ) -> Result<(Self, Vec<String>)> {
        let log_odds = parts.terms.iter().map(|term| term.log_odds.clone()).collect();
        let job = CountProfile {
            scores: parts.scorer(model, CardOutput::Score),
            intercept: parts.intercept,
            log_odds,
            edges,
        };
        let (found, unit) = (table.run(&job, "scoring")?, table.coding().units.weight);
        let weights = |counts: &Vec<[i64; 2]>| {
            counts.iter().map(|it| it.map(|count| count as f64 * unit)).collect()
        };
        let nodes = found.nodes.iter().enumerate().filter(|(_, weight)| **weight != 0);
        let log_odds = nodes
            .map(|(at, weight)| [at as f64 / PER_UNIT - REACH, *weight as f64 * unit / PARTS])
            .collect();
        let warnings = job.scores.maps().warnings(&found.unseen)?;
        Ok((
            Self { bands: found.bands.iter().map(weights).collect(), edges: job.edges, log_odds },
            warnings,
        ))
    }

    pub(super) fn suits(&self, terms: &[CardTerm]) -> bool {
        let suits = |(bands, term): (&Vec<[f64; 2]>, &CardTerm)| {
            bands.len() == term.points.len() * self.len()
                && bands.iter().flatten().all(|x| *x >= 0.0)
        };
        self.edges.is_sorted()
            && self.bands.len() == terms.len()
            && self.bands.iter().zip(terms).all(suits)
    }

    /// The number of bands.
    pub(super) fn len(&self) -> usize {
        self.edges.len() + 1
    }

    pub(super) fn band_of(&self, score: f64) -> usize {
        self.edges.partition_point(|edge| *edge <= score)
    }

    /// The weight of each class in one band.
    pub(super) fn total(&self, band: usize) -> [f64; 2] {
        [0, 1]
            .map(|class| self.bands[0][band..].iter().step_by(self.len()).map(|it| it[class]).sum())
    }

    /// Each term's mean points among the rows that come first on the safe side of a cut-off.
    pub(super) fn mean_points_past(&self, cutoff: f64, parts: &CardParts) -> Result<Vec<f64>> {
        let (sample, width) = (&parts.development, parts.scaling.cell_width());
        let mut cells: Vec<(f64, f64)> = sample
            .scores
            .iter()
            .map(|low| low + width / 2.0)
            .zip(sample.counts.iter().copied())
            .collect();
        if parts.scaling.higher_is_riskier {
            cells.reverse();
        }
        let (mut room, mut shares) =
            (JUST_PAST * sample.counts.iter().sum::<f64>(), vec![0.0; self.len()]);
        for (score, count) in cells.into_iter().filter(|(score, _)| {
            parts.scaling.sign() * score >= parts.scaling.least_passing(cutoff)
        }) {
            let (band, taken) = (self.band_of(score), count.min(room));
            shares[band] += taken / self.total(band).iter().sum::<f64>().max(1e-300);
            room -= taken;
        }
        if shares.iter().all(|share| *share == 0.0) {
            fail!(
                Option,
                "no development row passes the cut-off {cutoff}; give a score that some rows reach as the baseline"
            );
        }
        let of_term = |(bands, term): (&Vec<[f64; 2]>, &CardTerm)| {
            let weight = |slot: &[[f64; 2]]| {
                slot.iter().zip(&shares).map(|(it, share)| (it[0] + it[1]) * share).sum::<f64>()
            };
            let weights: Vec<f64> = bands.chunks(self.len()).map(weight).collect();
            weights.iter().zip(&term.points).map(|(weight, points)| weight * points).sum::<f64>()
                / weights.iter().sum::<f64>()
        };
        Ok(self.bands.iter().zip(&parts.terms).map(of_term).collect())
    }
}

/// What must be added to some weighted log-odds for their mean probability to be `rate`.
pub(super) fn shift_to(rate: f64, log_odds: &[[f64; 2]]) -> f64 {
    let excess = |shift: f64| {
        log_odds.iter().map(|[x, weight]| weight * (logistic(x + shift) - rate)).sum::<f64>()
    };
    let halved = |[low, high]: [f64; 2], _| {
        if excess(low.midpoint(high)) > 0.0 {
            [low, low.midpoint(high)]
        } else {
            [low.midpoint(high), high]
        }
    };
    (0..64).fold([-2.0 * REACH, 2.0 * REACH], halved)[0]
}

/// The job that counts each slot's rows by band, and spreads their log-odds over the nodes.
#[derive(Serialize, Deserialize)]
pub(crate) struct CountProfile {
    scores: Scorer,
    intercept: f64,
    log_odds: Vec<Vec<f64>>,
    edges: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ProfileCounts {
    bands: Vec<Vec<[i64; 2]>>,
    nodes: Vec<i128>,
    unseen: UnseenRows,
}

impl ProfileCounts {
    fn add(&mut self, other: Self) {
        let pairs =
            self.bands.iter_mut().flatten().flatten().zip(other.bands.iter().flatten().flatten());
        pairs.for_each(|(own, more)| *own += more);
        self.nodes.iter_mut().zip(other.nodes).for_each(|(own, more)| *own += more);
        self.unseen.add(other.unseen);
    }

    /// Shares a row among the four nearest nodes, as a cubic through them would weigh each.
    #[inline]
    fn spread(&mut self, log_odds: f64, weight: i64) {
        let place = (log_odds.clamp(1.0 - REACH, REACH - 1.0) + REACH) * PER_UNIT;
        let (node, t) = (place as usize, place - (place as usize) as f64);
        let [before, next, after] = [
            -t * (t - 1.0) * (t - 2.0) / 6.0,
            -(t + 1.0) * t * (t - 2.0) / 2.0,
            (t + 1.0) * t * (t - 1.0) / 6.0,
        ]
        .map(|x| (x * PARTS) as i64);
        let shares = [before, PARTS as i64 - before - next - after, next, after];
        self.nodes[node - 1..][..4]
            .iter_mut()
            .zip(shares)
            .for_each(|(sum, share)| *sum += i128::from(share) * i128::from(weight));
    }
}

impl Job for CountProfile {
    const NAME: &str = "count profile";
    type State<'j> = ProfileCounts;
    type Output = ProfileCounts;

    fn features(&self) -> &[String] {
        self.scores.features()
    }

    fn start(&self) -> ProfileCounts {
        let bands =
            self.log_odds.iter().map(|slots| vec![[0; 2]; slots.len() * (self.edges.len() + 1)]);
        ProfileCounts {
            bands: bands.collect(),
            nodes: vec![0; NODES],
            unseen: UnseenRows::default(),
        }
    }

    fn add(&self, all: &mut ProfileCounts, columns: &[Column], target: &Target) -> Result<()> {
        let sweep = Sweep::new(self.scores.maps(), columns)?.of_target(target);
        let identity: Vec<u16> =
            (0..self.log_odds.iter().map(Vec::len).max().unwrap_or(0) as u16).collect();
        let (base, bands) = (self.scores.total().map_or(0.0, |it| it.base), self.edges.len() + 1);
        let count =
            |(own, slots): &mut (ProfileCounts, Vec<u16>), cursor: &mut Cursor, tile: Tile, ()| {
                let len = tile.rows.len();
                slots.resize(len * tile.terms.len(), 0);
                let mut sums = vec![[base, self.intercept]; len];
                for ((at, (_, term)), slots) in
                    self.scores.terms().enumerate().zip(slots.chunks_mut(len))
                {
                    cursor.write(at, tile.rows.clone(), &identity, slots);
                    let both: Vec<[f64; 2]> =
                        term.values.iter().zip(&self.log_odds[at]).map(|(a, b)| [*a, *b]).collect();
                    sums.iter_mut().zip(&*slots).for_each(|(sum, slot)| {
                        *sum = [0, 1].map(|at| sum[at] + both[usize::from(*slot)][at])
                    });
                }
                let place = |([score, log_odds], row): ([f64; 2], usize)| {
                    let weight = target.weights.as_ref().map_or(1, |weights| weights[row]);
                    own.spread(log_odds, weight);
                    (
                        2 * self.edges.partition_point(|edge| *edge <= score)
                            + usize::from(target.classes[row]),
                        weight,
                    )
                };
                let places: Vec<(usize, i64)> =
                    sums.into_iter().zip(tile.rows).map(place).collect();
                for (counts, slots) in own.bands.iter_mut().zip(slots.chunks(len)) {
                    let counts = counts.as_flattened_mut();
                    slots.iter().zip(&places).for_each(|(slot, (place, weight))| {
                        counts[2 * bands * usize::from(*slot) + place] += weight
                    });
                }
            };
        let tiles = sweep.across(0..sweep.rows()).into_iter().map(|tile| (tile, ()));
        let (parts, unseen) = sweep.fold(tiles, || (self.start(), Vec::new()), count);
        parts.into_iter().for_each(|(part, _)| all.add(part));
        all.unseen.add(unseen);
        Ok(())
    }

    fn finish(&self, counts: ProfileCounts) -> Result<ProfileCounts> {
        Ok(counts)
    }

    fn merge(&self, mut a: ProfileCounts, b: ProfileCounts) -> Result<ProfileCounts> {
        a.add(b);
        Ok(a)
    }
}
