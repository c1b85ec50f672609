//! Gives each of many levels only the credibility that its rows earn (empirical Bayes).
//!
//! The extreme rates of many thin levels are mostly chance, and grouping them by rate gathers that
//! chance into bins which later rows don't bear out. So each level's rate is shrunk toward that of
//! all levels, by how its own sampling noise compares with the real spread between levels.
//!
//! The spread shows in how alike two rows of one level are. Over the pairs of a level's n rows, the
//! products of their residuals add up to n(n − 1) times the variance between levels.

use statrs::function::gamma::gamma_ur;

use crate::engine::Task;
use crate::stats::{Counts, EVIDENCE_NATS};
use crate::target::TargetKind;

/// A spread counts only if chance gives as much less often than this.
const SPREAD_P_VALUE: f64 = 0.025;
/// Rare levels are ids if those of one row hold this share of their rows.
const ID_SHARE: f64 = 0.75;

/// The credible rows of each level.
#[derive(Clone, Debug, PartialEq)]
pub struct CredibleLevels {
    width: usize,
    /// Each level's credible mean of each lane, per real row.
    means: Vec<f64>,
    /// The real rows of each level.
    rows: Vec<f64>,
    /// Real rows per unit of each lane.
    factors: Vec<f64>,
    /// The rows that earn a level half credibility. It is infinite if levels differ only by chance.
    pub half_rows: f64,
    /// The chance that levels with no effect differ as much.
    pub p_value: f64,
}

/// What is known of one level while the spread is estimated.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Its effective number of rows.
    size: f64,
    /// The sum of products of residuals over the pairs of its rows.
    products: f64,
    /// Which mean it is shrunk toward: rare levels have their own if they differ as a whole.
    stratum: usize,
    credibility: f64,
    /// Whether its credibility is settled apart from the spread.
    is_apart: bool,
}

impl CredibleLevels {
    /// Estimates the spread between the task's levels, and shrinks each one's rate.
    pub fn new(task: &Task) -> Self {
        let (atoms, width) = (task.atoms, task.measure.totals().len());
        let factors: Vec<f64> = (0..width).map(|lane| task.measure.real_factor(lane)).collect();
        let rows: Vec<f64> = (0..atoms.len())
            .map(|at| task.measure.real_rows(|lane| atoms.lane(at, lane)))
            .collect();
        let mut means = Vec::with_capacity(width * rows.len());
        for (at, rows) in rows.iter().enumerate() {
            means.extend((0..width).map(|lane| atoms.lane(at, lane) * factors[lane] / rows));
        }
        let mut all = Self { width, means, rows, factors, half_rows: f64::INFINITY, p_value: 1.0 };
        let mut levels = vec![Level::default(); atoms.len()];
        let of_strata = all.stratify(task, &mut levels);
        let mut of_spread = all.estimate_spread(task, &mut levels);
        let of_outliers = all.set_outliers_apart(task, &mut levels);
        all.p_value = (2.0 * of_spread.min(of_strata).min(of_outliers)).min(1.0);
        if of_outliers < 1.0 {
            of_spread = all.estimate_spread(task, &mut levels);
        }
        if of_spread > SPREAD_P_VALUE {
            all.half_rows = f64::INFINITY;
        }
        all.shrink(&mut levels);
        all
    }

    /// One level's credible mean of one lane, by which levels are ordered.
    pub fn rate(&self, level: usize, lane: usize) -> f64 {
        self.means[level * self.width + lane]
    }

    /// The credible lanes of some levels together.
    pub fn sum(&self, levels: &[usize]) -> impl Iterator<Item = f64> {
        (0..self.width).map(move |lane| {
            levels.iter().map(|at| self.rate(*at, lane) * self.rows[*at]).sum::<f64>()
                / self.factors[lane]
        })
    }

    /// The same as a bin reports them.
    pub(crate) fn counts(&self, task: &Task, levels: &[usize]) -> Counts {
        let scale = task.summary.total.rows_per_weight(&task.atoms.coding().info);
        Counts::of(self.sum(levels).map(|lane| lane / scale).collect())
    }

    fn own(&self, level: usize) -> &[f64] {
        &self.means[level * self.width..][..self.width]
    }

    /// The mean of each lane in each stratum, with each level's rows multiplied by a weight.
    fn centres(&self, levels: &[Level], weight: impl Fn(&Level) -> f64) -> [Vec<f64>; 2] {
        let (mut sums, mut totals) =
            ([(); 2].map(|()| vec![0.0; self.width]), [f64::MIN_POSITIVE; 2]);
        for (at, level) in levels.iter().enumerate() {
            let rows = self.rows[at] * weight(level);
            totals[level.stratum] += rows;
            sums[level.stratum]
                .iter_mut()
                .zip(self.own(at))
                .for_each(|(sum, mean)| *sum += rows * mean);
        }
        [0, 1].map(|stratum| sums[stratum].iter().map(|sum| sum / totals[stratum]).collect())
    }

    /// Sizes the levels and sorts out the rare ones. Gives the p-value of their differing as a whole.
    fn stratify(&self, task: &Task, levels: &mut [Level]) -> f64 {
        let (mut rows, mut lone_rows) = ([0.0; 2], 0.0);
        for (at, level) in levels.iter_mut().enumerate() {
            level.size =
                self.rows[at].powi(2) / task.measure.rows_by(|class| self.squares(task, at, class));
            level.stratum = usize::from(level.size < task.options.min_count as f64);
            rows[level.stratum] += level.size;
            lone_rows += if level.size < 1.5 { level.size } else { 0.0 };
        }
        let centres = self.centres(levels, |_| 1.0);
        let mixed = |(a, b): (&f64, &f64)| (a * rows[0] + b * rows[1]) / (rows[0] + rows[1]);
        let overall: Vec<f64> = centres[0].iter().zip(&centres[1]).map(mixed).collect();
        let nats: f64 = (0..2).map(|at| rows[at] * divergence(task, &centres[at], &overall)).sum();
        let differs = nats > EVIDENCE_NATS + (task.measure.outputs() - 1) as f64;
        for level in levels {
            level.is_apart = level.stratum == 1 && lone_rows > ID_SHARE * rows[1];
            level.stratum *= usize::from(differs);
        }
        if differs { gamma_ur(task.measure.outputs() as f64 / 2.0, nats) } else { 1.0 }
    }

    /// The sum of one class's squared weights in a level, in real rows.
    fn squares(&self, task: &Task, level: usize, class: usize) -> f64 {
        let coding = task.atoms.coding();
        match coding.sampling {
            true => {
                task.atoms.lane(level, coding.first_square() + class) * self.factors[class].powi(2)
            }
            false => task.atoms.lane(level, class),
        }
    }

    /// Sets `half_rows` from the levels that are not apart, and gives the p-value of their spread.
    fn estimate_spread(&mut self, task: &Task, levels: &mut [Level]) -> f64 {
        let centres = self.centres(levels, |level| f64::from(!level.is_apart));
        let noises = centres.each_ref().map(|centre| Noise::about(task, centre));
        let mut rows = [0.0; 2];
        levels.iter().filter(|it| !it.is_apart).for_each(|it| rows[it.stratum] += it.size);
        let (mut score, mut variance, mut third) = (0.0, 0.0, 0.0);
        for (at, level) in
            levels.iter_mut().enumerate().filter(|(_, it)| !it.is_apart && it.size > 1.0)
        {
            let (n, own, centre, noise) =
                (level.size, self.own(at), &centres[level.stratum], noises[level.stratum]);
            let of_rows = if task.measure.kind() == TargetKind::Continuous {
                own[2] - 2.0 * centre[1] * own[1] + centre[1] * centre[1]
            } else {
                let share = |class| self.squares(task, at, class) * n / self.rows[at].powi(2);
                centre
                    .iter()
                    .enumerate()
                    .map(|(class, mean)| share(class) * (1.0 - 2.0 * mean) + mean * mean)
                    .sum()
            };
            // The centre was fitted to these rows, which the last term makes up for.
            level.products = n
                * (n * distance(task, own, centre) - of_rows
                    + (n - 1.0) * noise.variance / rows[level.stratum]);
            score += level.products / n;
            variance += 2.0 * (n - 1.0) / n * noise.of_product.powi(2);
            third += (n - 1.0) / (n * n)
                * (4.0 * noise.skew + 8.0 * (n - 2.0).max(0.0))
                * noise.of_product.powi(3);
        }
        self.half_rows = f64::INFINITY;
        if !(score > 0.0 && variance > 0.0 && third > 0.0) {
            return 1.0;
        }
        let noise =
            (rows[0] * noises[0].variance + rows[1] * noises[1].variance) / (rows[0] + rows[1]);
        // Each round weighs the levels by what the last one says they can tell.
        for round in 0..5 {
            let (mut products, mut pairs) = (0.0, 0.0);
            for level in levels.iter().filter(|it| !it.is_apart) {
                let weight = 1.0
                    / if round == 0 { level.size } else { (level.size + self.half_rows).powi(2) };
                products += weight * level.products;
                pairs += weight * level.size * (level.size - 1.0);
            }
            if products > 0.0 {
                self.half_rows =
                    Some(noise * pairs / products - 1.0).filter(|rows| *rows > 1e-9).unwrap_or(0.0);
            }
        }
        // With few events the score is skewed, so it is set against a gamma law of three moments.
        let (shape, unit) = (4.0 * variance * (variance / third).powi(2), third / (2.0 * variance));
        statrs::function::gamma::checked_gamma_ur(shape, shape + score / unit).unwrap_or(1.0)
    }

    /// A level that lies far outside the spread, such as one dealer in fraud, keeps nearly all of
    /// its own rate. Gives the p-value of the farthest, or 1 if there is none.
    fn set_outliers_apart(&self, task: &Task, levels: &mut [Level]) -> f64 {
        let centres = self.centres(levels, |_| 1.0);
        let variances = centres.each_ref().map(|centre| Noise::about(task, centre).variance);
        let (chances, mut farthest) = ((levels.len() as f64).ln(), 0.0);
        let bar = EVIDENCE_NATS + chances + (task.measure.outputs() - 1) as f64;
        for (at, level) in
            levels.iter_mut().enumerate().filter(|(_, it)| it.size >= task.options.min_count as f64)
        {
            let (own, centre) = (self.own(at), &centres[level.stratum]);
            let rows = level.size / (1.0 + level.size / self.half_rows);
            // Most levels are so near that the logarithms can be spared.
            let is_near = rows * distance(task, own, centre) * task.measure.outputs() as f64
                <= bar * variances[level.stratum];
            let nats = if is_near { 0.0 } else { rows * divergence(task, own, centre) };
            if nats > bar {
                (level.is_apart, level.credibility) =
                    (true, 1.0 - 0.5 / (level.size * nats / rows));
                farthest = f64::max(farthest, nats);
            }
        }
        (chances - farthest).exp().min(1.0)
    }

    /// The centres are weighted so that the credible rows add up to the observed ones.
    fn shrink(&mut self, levels: &mut [Level]) {
        for level in levels.iter_mut().filter(|it| !it.is_apart) {
            level.credibility = level.size / (level.size + self.half_rows);
        }
        let centres = self.centres(levels, |level| 1.0 - level.credibility);
        for (own, level) in self.means.chunks_mut(self.width).zip(levels) {
            for (mean, centre) in own.iter_mut().zip(&centres[level.stratum]) {
                *mean = level.credibility * *mean + (1.0 - level.credibility) * centre;
            }
        }
    }
}

/// How single rows scatter about a mean.
#[derive(Clone, Copy)]
struct Noise {
    variance: f64,
    /// The standard deviation of the product of two rows' residuals.
    of_product: f64,
    /// The squared skewness.
    skew: f64,
}

impl Noise {
    fn about(task: &Task, centre: &[f64]) -> Self {
        if task.measure.kind() == TargetKind::Continuous {
            // Third moments are not kept. This is the skew of an exponential law, as amounts have.
            let variance = (centre[2] - centre[1] * centre[1]).max(0.0);
            return Self { variance, of_product: variance, skew: 4.0 };
        }
        let [squares, cubes] =
            [2, 3].map(|power| centre.iter().map(|share| share.powi(power)).sum::<f64>());
        let (variance, of_product) =
            (1.0 - squares, (squares - 2.0 * cubes + squares * squares).max(0.0).sqrt());
        Self { variance, of_product, skew: (2.0 / variance.max(1e-12) - 4.0).max(0.0) + 1e-9 }
    }
}

/// The squared distance between two mean outcomes.
fn distance(task: &Task, own: &[f64], centre: &[f64]) -> f64 {
    let lanes = if task.measure.kind() == TargetKind::Continuous { 1..2 } else { 0..own.len() };
    lanes.map(|lane| (own[lane] - centre[lane]).powi(2)).sum()
}

/// The log-likelihood per row that a mean outcome gains over the centre.
fn divergence(task: &Task, own: &[f64], centre: &[f64]) -> f64 {
    if task.measure.kind() == TargetKind::Continuous {
        return distance(task, own, centre)
            / (2.0 * Noise::about(task, centre).variance.max(f64::MIN_POSITIVE));
    }
    own.iter()
        .zip(centre)
        .filter(|(own, _)| **own > 0.0)
        .map(|(own, all)| own * (own / all).ln())
        .sum()
}
