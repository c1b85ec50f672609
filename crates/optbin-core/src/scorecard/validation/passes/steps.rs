//! Ascending scores, among which each row's score is placed without a search of them all.

use serde::{Deserialize, Serialize};

/// The buckets of the index, at least. Among a few steps, most buckets are then empty.
const LEAST_BUCKETS: usize = 1 << 12;
/// The steps of a bucket that are counted and not searched.
const FEW: usize = 4;

/// Ascending scores, with an index over even buckets of their range.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<f64>", into = "Vec<f64>")]
pub(crate) struct Steps {
    /// The steps, and then `FEW` NaNs.
    scores: Vec<f64>,
    least: f64,
    per_point: f64,
    /// Whether nearly all buckets are empty, so that a test for that is well predicted.
    is_sparse: bool,
    /// The steps that lie before each bucket, and last all of them.
    starts: Vec<u32>,
}

impl From<Vec<f64>> for Steps {
    fn from(mut scores: Vec<f64>) -> Self {
        let buckets = (3 * scores.len()).max(LEAST_BUCKETS);
        let mut finite = scores.iter().copied().filter(|score| score.is_finite());
        let least = finite.next().unwrap_or(0.0);
        let per_point = buckets as f64 / (finite.next_back().unwrap_or(least) - least);
        let per_point = if per_point.is_finite() { per_point } else { 0.0 };
        let is_sparse = 16 * scores.len() < buckets;
        // No score reaches these, which let the last buckets be counted like the others.
        scores.extend([f64::NAN; FEW]);
        let mut steps = Self { scores, least, per_point, is_sparse, starts: vec![0; buckets + 1] };
        for at in 0..steps.len() {
            let bucket = steps.bucket(steps.scores[at]);
            steps.starts[bucket + 1] += 1;
        }
        (0..buckets).for_each(|bucket| steps.starts[bucket + 1] += steps.starts[bucket]);
        steps
    }
}

impl From<Steps> for Vec<f64> {
    fn from(steps: Steps) -> Self {
        steps.scores().to_vec()
    }
}

impl Steps {
    pub fn scores(&self) -> &[f64] {
        &self.scores[..self.len()]
    }

    pub fn len(&self) -> usize {
        self.scores.len() - FEW
    }

    #[inline]
    fn bucket(&self, score: f64) -> usize {
        (((score - self.least) * self.per_point) as u32 as usize).min(self.starts.len() - 2)
    }

    /// The number of steps at or below a score.
    #[inline(always)]
    pub fn reached(&self, score: f64) -> usize {
        let bucket = self.bucket(score);
        let [from, to] = [bucket, bucket + 1].map(|at| self.starts[at] as usize);
        if self.is_sparse && from == to {
            return from;
        }
        // Counting a few steps takes no branch, so the look-ups of several rows overlap. Those of
        // later buckets all lie above the score.
        from + match self.scores[from..].first_chunk::<FEW>().filter(|_| to - from <= FEW) {
            Some(few) => few.iter().map(|step| usize::from(*step <= score)).sum(),
            None => self.scores[from..to].partition_point(|step| *step <= score),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Steps;

    #[test]
    fn agrees_with_a_count_of_all_steps() {
        let lists = [
            vec![],
            vec![3.0, 3.0],
            vec![0.0, 5e-324],
            vec![-f64::MAX, -1.0, 0.0, f64::MAX],
            vec![f64::NEG_INFINITY, 1.0, 2.0, f64::INFINITY],
            (0..3000).map(|at| 1.01f64.powi(at)).collect(),
        ];
        for list in lists {
            let steps = Steps::from(list.clone());
            let near = list.iter().flat_map(|x| [x.next_down(), *x, x.next_up()]);
            for score in near.chain([-1e9, 0.0, 1e300]) {
                let wanted = list.iter().filter(|step| **step <= score).count();
                assert_eq!(steps.reached(score), wanted, "{score}");
            }
        }
    }
}
