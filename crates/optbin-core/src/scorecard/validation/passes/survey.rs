//! Finds the range of a column of scores, and cells that suit however they are spread.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Grid, Reader};
use crate::count::Job;
use crate::data::Column;
use crate::target::Target;
use crate::util::Result;

/// Distinct scores that are drawn.
const DRAWN: usize = 1 << 16;

/// The job that draws distinct scores: those of the least hashes, whatever the order of the rows.
#[derive(Serialize, Deserialize)]
pub(crate) struct SurveyScores(pub Reader);

#[derive(Serialize, Deserialize)]
pub(crate) struct Survey {
    /// The least and the greatest score.
    pub range: [f64; 2],
    /// Scores, each after its hash.
    drawn: Vec<(u64, f64)>,
    /// No score of a greater hash can be drawn any more.
    limit: u64,
}

impl Survey {
    fn trim(&mut self) {
        self.drawn.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.drawn.dedup();
        self.drawn.truncate(DRAWN);
        self.limit = self.drawn.get(DRAWN - 1).map_or(u64::MAX, |last| last.0);
    }

    pub fn grid(&self) -> Grid {
        let mut starts: Vec<f64> = self.drawn.iter().map(|(_, score)| *score).collect();
        starts.sort_unstable_by(f64::total_cmp);
        Grid::Listed(starts.into())
    }
}

impl Job for SurveyScores {
    const NAME: &str = "survey scores";
    type State<'j> = Survey;
    type Output = Survey;

    fn features(&self) -> &[String] {
        &self.0.features
    }

    fn start(&self) -> Survey {
        Survey { range: [f64::INFINITY, f64::NEG_INFINITY], drawn: Vec::new(), limit: u64::MAX }
    }

    fn add(&self, all: &mut Survey, columns: &[Column], target: &Target) -> Result<()> {
        let runs = self.0.each_run(columns, target, |rows, scores| {
            for (_, score) in rows.zip(&*scores[0]).filter(|(row, _)| target.weight(*row) > 0.0) {
                all.range = [all.range[0].min(*score), all.range[1].max(*score)];
                let hash = xxh3_64(&score.to_le_bytes());
                all.drawn.extend((hash <= all.limit).then_some((hash, *score)));
                if all.drawn.len() == 2 * DRAWN {
                    all.trim();
                }
            }
        });
        runs.map(drop)
    }

    fn finish(&self, mut all: Survey) -> Result<Survey> {
        all.trim();
        Ok(all)
    }

    fn merge(&self, mut a: Survey, b: Survey) -> Result<Survey> {
        a.range = [a.range[0].min(b.range[0]), a.range[1].max(b.range[1])];
        a.drawn.extend(b.drawn);
        self.finish(a)
    }
}
