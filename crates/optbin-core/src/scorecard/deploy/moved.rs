//! Moves the remembered development rows when an edit changes their scores.
//!
//! The rows themselves are gone, so those of one cell of scores count as evenly spread over it, and
//! those of one bin as spread over a band like all rows of their class.

use std::collections::BTreeMap;

use crate::scorecard::{CardParts, Distribution};
use crate::stats::Discrimination;
use crate::stats::logistic::{logistic, logit};

/// The non-events, the events and the expected events of each cell, by its number.
type Cells = BTreeMap<i64, [f64; 3]>;

impl CardParts {
    /// Adds points to the rows of one slot of one term, or with `None` to all rows.
    pub(super) fn move_rows(&mut self, slot: Option<(usize, usize)>, points: f64) {
        let (sample, width) = (&self.development, self.scaling.cell_width());
        if sample.scores.is_empty() || (slot.is_some() && self.profile.is_none()) {
            return;
        }
        // Counts of rows stay whole.
        let is_whole = sample.counts.iter().chain(&sample.events).all(|x| x.fract() == 0.0);
        let (steps, log_odds) = (points / width, -points / self.scaling.factor());
        let (mut before, mut after, mut owed) = (Cells::new(), Cells::new(), [[0.0; 2]; 2]);
        let bands = self.profile.as_ref().map_or(1, |it| it.len());
        let mut flows = vec![vec![[0.0; 2]; bands]; bands];
        for (at, score) in sample.scores.iter().enumerate() {
            let (cell, rate) =
                ((score / width).round() as i64, sample.expected[at] / sample.counts[at]);
            let band = |cell: i64| {
                self.profile.as_ref().map_or(0, |it| it.band_of((cell as f64 + 0.5) * width))
            };
            for (class, weight) in
                [sample.counts[at] - sample.events[at], sample.events[at]].into_iter().enumerate()
            {
                let share =
                    slot.zip(self.profile.as_ref()).map_or(1.0, |((term, slot), profile)| {
                        profile.bands[term][slot * bands + band(cell)][class]
                            / profile.total(band(cell))[class].max(1e-300)
                    });
                let moved = part_of(weight, share, is_whole, &mut owed[0][class]);
                let further = part_of(moved, steps - steps.floor(), is_whole, &mut owed[1][class]);
                add(&mut before, cell, class, weight, rate);
                add(&mut after, cell, class, weight - moved, rate);
                for (to, weight) in [moved - further, further].into_iter().enumerate() {
                    let to = cell + steps.floor() as i64 + to as i64;
                    add(&mut after, to, class, weight, logistic(logit(rate) + log_odds));
                    flows[band(cell)][band(to)][class] += weight;
                }
            }
        }
        self.development = self.with_cells(&before, &after, slot.is_some());
        match (&mut self.profile, slot) {
            (Some(profile), None) => profile.edges.iter_mut().for_each(|edge| *edge += points),
            (Some(profile), Some(slot)) => {
                follow(&mut profile.bands, &flows, slot);
                profile.log_odds.clear();
            }
            (None, _) => {}
        }
    }

    /// The development sample on other cells. Its exact figures move by as much as the cells' do.
    fn with_cells(&self, before: &Cells, after: &Cells, ranks_anew: bool) -> Distribution {
        let mut sample = self.development.clone();
        let ranking = |cells: &Cells| {
            let mut ties: Vec<[f64; 2]> = cells.values().map(|it| [it[0], it[1]]).collect();
            if self.scaling.higher_is_riskier {
                ties.reverse();
            }
            Discrimination::of(ties.into_iter())
        };
        if let (Some(own), Some(before), Some(after), true) =
            (&mut sample.discrimination, ranking(before), ranking(after), ranks_anew)
        {
            *own = Discrimination {
                gini: own.gini + after.gini - before.gini,
                ks: own.ks + after.ks - before.ks,
            };
        }
        let errors = |cells: &Cells| -> f64 {
            let of_cell = |&[others, events, expected]: &[f64; 3]| {
                events - 2.0 * events * expected / (others + events)
                    + expected * expected / (others + events)
            };
            cells.values().map(of_cell).sum()
        };
        let total: f64 = sample.counts.iter().sum();
        sample.brier = sample.brier.map(|brier| brier + (errors(after) - errors(before)) / total);
        sample.scores = after.keys().map(|cell| *cell as f64 * self.scaling.cell_width()).collect();
        sample.counts = after.values().map(|it| it[0] + it[1]).collect();
        [sample.events, sample.expected] =
            [1, 2].map(|at| after.values().map(|it| it[at]).collect());
        sample
    }
}

/// A share of a weight. If it must be whole, what rounding takes is `owed` to the next one.
fn part_of(weight: f64, share: f64, is_whole: bool, owed: &mut f64) -> f64 {
    let wanted = weight * share + *owed;
    let part = if is_whole { wanted.round() } else { wanted }.clamp(0.0, weight.max(0.0));
    *owed = wanted - part;
    part
}

fn add(cells: &mut Cells, cell: i64, class: usize, weight: f64, rate: f64) {
    if weight > 0.0 {
        let sums = cells.entry(cell).or_default();
        sums[class] += weight;
        sums[2] += weight * rate;
    }
}

/// Moves each slot's rows between the bands, as `flows` has moved those of one slot.
fn follow(
    terms: &mut [Vec<[f64; 2]>],
    flows: &[Vec<[f64; 2]>],
    (moved_term, moved_slot): (usize, usize),
) {
    let bands = flows.len();
    for (at, term) in terms.iter_mut().enumerate() {
        let old = term.clone();
        let slots = (0..old.len() / bands).filter(|slot| at != moved_term || *slot == moved_slot);
        for (from, class) in (0..bands).flat_map(|band| [(band, 0), (band, 1)]) {
            let all: f64 = slots.clone().map(|slot| old[slot * bands + from][class]).sum();
            let left: f64 = flows[from].iter().map(|it| it[class]).sum();
            for (to, flow) in flows[from].iter().enumerate().filter(|(_, flow)| flow[class] > 0.0) {
                for slot in slots.clone() {
                    let weight = old[slot * bands + from][class] * flow[class] / all.max(left);
                    term[slot * bands + from][class] =
                        (term[slot * bands + from][class] - weight).max(0.0);
                    term[slot * bands + to][class] += weight;
                }
            }
        }
    }
}
