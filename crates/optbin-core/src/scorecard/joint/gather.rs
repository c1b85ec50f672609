//! The job that reduces a table's rows to their slots and outcomes.

use serde::{Deserialize, Serialize};

use crate::bins::{TermMaps, UnseenRows};
use crate::count::Job;
use crate::data::Column;
use crate::scorecard::codes::Codes;
use crate::target::{Coding, Target};
use crate::util::Result;

/// Unlike other jobs, its result grows with the rows. So on a cluster it takes a sample.
#[derive(Serialize, Deserialize)]
pub(crate) struct GatherCodes {
    pub(super) maps: TermMaps,
    pub(super) sample: Option<usize>,
    /// The rows to make room for, if one process reads them all.
    pub(super) room: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Gathered {
    codes: Codes,
    classes: Vec<u16>,
    weights: Vec<i64>,
    pub(super) unseen: UnseenRows,
}

impl Gathered {
    pub(super) fn of(maps: &TermMaps, columns: &[Column], target: &Target) -> Result<Self> {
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

    pub(super) fn into_parts(self, coding: &Coding) -> (Codes, Target) {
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
