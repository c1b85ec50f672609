//! The map of a pair of columns: a grid of their slots, whose cells are grouped into bins.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BinKind, BinMap, Fallback, Place, Rule};
use crate::data::DataType;
use crate::options::{Special, Trend};
use crate::util::Result;
use crate::util::error::fail;

/// How one column of a pair is cut for its grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// The name of the column.
    pub feature: String,
    /// Its type.
    pub dtype: DataType,
    /// Its cuts or groups.
    pub rule: Arc<Rule>,
    /// Its special values.
    pub specials: Vec<Special>,
    /// Whether each group of those has a slot, and last whether the missing values have.
    pub seen: Vec<bool>,
    /// The shape that the WoE must have along it, wherever the other column lies.
    pub trend: Trend,
    /// Whether its intervals are [a, b).
    pub closed_left: bool,
}

impl Axis {
    pub(crate) fn map(&self, fallback: Fallback) -> Arc<BinMap> {
        let place = |special: Option<usize>| match self.seen[special.unwrap_or(self.specials.len())]
        {
            true => Place::Own,
            false => Place::Unseen,
        };
        let rule = (self.rule.clone(), self.rule.bins());
        let map = BinMap::new(&self.feature, &self.dtype, rule, &self.specials, place, fallback)
            .closed(self.closed_left);
        Arc::new(map.with_missing_in(self.specials.iter().position(|special| special.missing)))
    }

    /// The number of its slots, apart from that of unseen values.
    pub(crate) fn slots(&self) -> usize {
        self.rule.bins() + self.seen.iter().filter(|seen| **seen).count()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.seen.len() != self.specials.len() + 1 || self.rule.bins() == 0 {
            fail!(
                Data,
                "the axis `{}` lacks a bin, or its special values don't suit it",
                self.feature
            );
        }
        self.rule.check(&self.dtype, &self.specials)
    }
}

/// A grid of the slots of two maps, each cell of which belongs to one slot of a term.
#[derive(Debug, Serialize, Deserialize)]
pub struct PairMap {
    /// The maps of the two columns.
    pub axes: [Arc<BinMap>; 2],
    /// The term's slot for each slot of the first axis, and within that for each of the second.
    pub cells: Vec<u32>,
    /// The label of each of the term's slots.
    pub labels: Vec<String>,
    /// What each of them holds.
    pub kinds: Vec<BinKind>,
}

impl PairMap {
    /// `bin_of` has the bin of each cell whose values training saw, in the order of `cells`.
    pub(crate) fn new(axes: [Arc<BinMap>; 2], bin_of: &[usize]) -> Self {
        let mut map = Self::unlabelled(axes, bin_of);
        for bin in 0..map.kinds.len() - 1 {
            let side = |axis: &BinMap, slots: &[usize]| {
                format!("{}: {}", axis.feature(), axis.label_of(slots))
            };
            let label = |[a, b]: &[Vec<usize>; 2]| {
                format!("{} & {}", side(&map.axes[0], a), side(&map.axes[1], b))
            };
            map.labels[bin] = map.rectangles(bin).iter().map(label).collect::<Vec<_>>().join(" + ");
        }
        map
    }

    /// The map in which every cell is a slot, for counting.
    pub(crate) fn of_cells(axes: [Arc<BinMap>; 2]) -> Self {
        let cells: Vec<usize> = (0..axes[0].bins * axes[1].bins).collect();
        Self::unlabelled(axes, &cells)
    }

    fn unlabelled(axes: [Arc<BinMap>; 2], bin_of: &[usize]) -> Self {
        let (bins, width) = (bin_of.iter().max().map_or(0, |last| last + 1), axes[1].bins);
        let mut cells = vec![bins as u32; (axes[0].bins + 1) * (width + 1)];
        let mut kinds = vec![BinKind::Unseen; bins + 1];
        for (cell, bin) in bin_of.iter().enumerate() {
            let [a, b] = [cell / width, cell % width];
            cells[a * (width + 1) + b] = *bin as u32;
            // A cell is as irregular as either value, and a bin as regular as any of its cells.
            let by_rank = |kind: &BinKind| *kind as u8;
            let own = std::cmp::max_by_key(axes[0].kind_of(a), axes[1].kind_of(b), by_rank);
            kinds[*bin] = std::cmp::min_by_key(kinds[*bin], own, by_rank);
        }
        let mut labels = vec![String::new(); bins];
        labels.push(super::labels::UNSEEN_LABEL.to_owned());
        Self { axes, cells, labels, kinds }
    }

    /// The term's slot for a slot of each axis.
    #[inline]
    pub fn slot(&self, [a, b]: [usize; 2]) -> usize {
        self.cells[a * (self.axes[1].bins + 1) + b] as usize
    }

    /// The slots of each axis that make up each rectangle of a bin. Only a merge gives it several.
    pub fn rectangles(&self, bin: usize) -> Vec<[Vec<usize>; 2]> {
        let mut found = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for a in 0..self.axes[0].bins {
            let across = (0..self.axes[1].bins).filter(|b| self.slot([a, *b]) == bin);
            found.entry(across.collect()).or_default().push(a);
        }
        let filled = found.into_iter().filter(|(across, _)| !across.is_empty());
        let mut rectangles: Vec<_> = filled.map(|(across, down)| [down, across]).collect();
        rectangles.sort();
        rectangles
    }

    /// For each slot of the other axis, the bins that the regular values of one axis pass through.
    pub(crate) fn lines(&self, axis: usize) -> impl Iterator<Item = Vec<usize>> {
        (0..self.axes[1 - axis].bins).map(move |other| {
            let at = |own| self.slot(if axis == 0 { [own, other] } else { [other, own] });
            let mut bins: Vec<usize> = (0..self.axes[axis].regular).map(at).collect();
            bins.dedup();
            bins
        })
    }
}
