//! The job that reduces a table's rows to their slots and outcomes.

use serde::{Deserialize, Serialize};

use super::{Codes, Rows};
use crate::bins::{TermMaps, UnseenRows};
use crate::count::{CodedTable, Job, Source};
use crate::data::Column;
use crate::stats::Counts;
use crate::target::{Coding, Target};
use crate::util::Result;
use crate::util::error::fail;

/// On a cluster, a sample of this many rows is taken, or of this many slots if that is fewer.
const SAMPLE: [usize; 2] = [500_000, 100_000_000];

/// The rows to fit, their number if they are a sample, and warnings of unseen values. Under
/// sampling weights each class weighs its real rows in `total`, so that the evidence is theirs.
pub(crate) fn gather(
    maps: TermMaps,
    total: &Counts,
    table: &CodedTable,
) -> Result<(Rows, Option<usize>, Vec<String>)> {
    let (all, size) = (table.coding().rows as usize, SAMPLE[0].min(SAMPLE[1] / maps.terms().len()));
    let is_remote = matches!(table.table.source, Source::Cluster(_));
    let (sample, room) =
        ((is_remote && all > size).then_some(size), if is_remote { 0 } else { all });
    let job = GatherCodes { maps, sample, room };
    let gathered = table.run(&job, "coding")?;
    let warnings = job.maps.warnings(&gathered.unseen)?;
    let (codes, target) = gathered.into_parts(table.coding());
    let sample = sample.map(|_| target.len());
    let rows = Rows::new(codes, target, [0, 1].map(|class| total.rows_per_class_weight(class)));
    if !rows.class_weights().iter().all(|weight| *weight > 0.0) {
        fail!(Target, "a scorecard needs a target with rows of both classes");
    }
    Ok((rows, sample, warnings))
}

/// Unlike other jobs, its result grows with the rows. So on a cluster it takes a sample.
#[derive(Serialize, Deserialize)]
pub(crate) struct GatherCodes {
    maps: TermMaps,
    sample: Option<usize>,
    /// The rows to make room for, if one process reads them all.
    room: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Gathered {
    codes: Codes,
    classes: Vec<u16>,
    weights: Vec<i64>,
    unseen: UnseenRows,
}

impl Gathered {
    pub(crate) fn of(maps: &TermMaps, columns: &[Column], target: &Target) -> Result<Self> {
        let (codes, unseen) = Codes::new(maps, columns, target)?;
        let (classes, weights) = (target.classes.clone(), target.weights.clone());
        Ok(Self { codes, classes, weights: weights.unwrap_or_default(), unseen })
    }

    fn append(&mut self, more: Self, room: usize) {
        self.codes.append(more.codes, room);
        self.classes.extend(more.classes);
        self.weights.extend(more.weights);
        self.unseen.add(more.unseen);
    }

    pub(crate) fn into_parts(self, coding: &Coding) -> (Codes, Target) {
        let Self { codes, classes, weights, .. } = self;
        let (coding, weights) = (coding.clone(), Some(weights).filter(|all| !all.is_empty()));
        (codes, Target { coding, classes, weights, periods: None, squares: None, sums: None })
    }
}

impl Job for GatherCodes {
    const NAME: &str = "gather codes";
    type State<'j> = Gathered;
    type Output = Gathered;

    fn features(&self) -> &[String] {
        self.maps.features()
    }

    fn sample_size(&self) -> Option<usize> {
        self.sample
    }

    fn start(&self) -> Gathered {
        Gathered::default()
    }

    fn add(&self, all: &mut Gathered, columns: &[Column], target: &Target) -> Result<()> {
        Gathered::of(&self.maps, columns, target).map(|more| all.append(more, self.room))
    }

    fn finish(&self, all: Gathered) -> Result<Gathered> {
        Ok(all)
    }

    fn merge(&self, mut a: Gathered, b: Gathered) -> Result<Gathered> {
        a.append(b, 0);
        Ok(a)
    }
}
