//! Simulated annealing over which pre-bin goes in which bin.

use fastrand::Rng;

use crate::engine::Task;
use crate::engine::catalogue::{Domain, Entry, Parameter};
use crate::engine::recipes::{FOR_LEVELS, convergence_threshold, max_iterations};
use crate::engine::stages::costs::rate_gap;
use crate::engine::stages::recipe::levels;
use crate::engine::stages::{Draft, Part, Scale, lowest};

pub const SAB: Entry = Entry {
    id: "sab",
    mechanism: "Simulated annealing of the IV over all assignments of levels to bins, within the limits",
    advice: "To try groups that are not runs in the order of rates, which `bin_cutoff` can favour",
    cost: "d log d + iterations·P",
    parameters: &[
        Parameter {
            name: "initial_temperature",
            default: "1.0",
            domain: Domain::Between(0.0, f64::INFINITY),
            help: "The loss of IV that is at first accepted about one time in three",
        },
        Parameter {
            name: "cooling_rate",
            default: "0.995",
            domain: Domain::Between(0.0, 1.0),
            help: "What each step multiplies the temperature by",
        },
        Parameter {
            name: "adaptive_cooling",
            default: "true",
            domain: Domain::Flag,
            help: "Cool more slowly after 30 steps with no gain",
        },
        Parameter {
            name: "seed",
            default: "0",
            domain: Domain::Whole(0, u64::MAX),
            help: "The seed of the random moves",
        },
        max_iterations("The most moves to try"),
        convergence_threshold("Stop at a restart if the best IV has risen by less since the last"),
    ],
    build: |params| {
        let number = |name| params.number(name).unwrap_or_default();
        let schedule = Schedule {
            temperature: number("initial_temperature"),
            cooling: number("cooling_rate"),
            adaptive: params.flag("adaptive_cooling"),
            seed: params.whole("seed").unwrap_or_default(),
            steps: params.whole("max_iterations").unwrap_or_default(),
            threshold: number("convergence_threshold"),
        };
        levels(move |bins| schedule.anneal(bins.cap(rate_gap)))
    },
    ..FOR_LEVELS
};

/// Steps with no gain after which cooling slows, losses are accepted more often, and the search
/// restarts from its best.
const SLOW_AFTER: u32 = 30;
const BOLD_AFTER: u32 = 50;
const RESTART_AFTER: u32 = 100;

struct Schedule {
    temperature: f64,
    cooling: f64,
    adaptive: bool,
    seed: u64,
    steps: u64,
    threshold: f64,
}

impl Schedule {
    fn anneal<'t>(&self, prebins: Draft<'t>) -> Draft<'t> {
        let (task, cells) = (prebins.task, prebins.parts());
        let mut random = Rng::with_seed(self.seed);
        let mut state = State::start(&prebins);
        let (mut best, mut at_restart) = (state.clone(), f64::NEG_INFINITY);
        let (mut temperature, mut idle) = (self.temperature, 0);
        for step in 0..self.steps {
            let next = State::new(task, cells, state.moved(cells, &mut random));
            let boldness = if idle > BOLD_AFTER { 1.5 } else { 1.0 };
            if next.may_follow(&state, task)
                && random.f64() < boldness * ((next.iv - state.iv) / temperature).exp()
            {
                state = next;
            }
            idle += 1;
            if state.iv > best.iv * (1.0 + 1e-12) {
                (best, idle) = (state.clone(), 0);
            }
            let slowed = self.adaptive && idle > SLOW_AFTER;
            temperature *= if slowed { self.cooling.powf(0.9) } else { self.cooling };
            if idle > RESTART_AFTER {
                if best.iv - at_restart < self.threshold {
                    break;
                }
                (state, at_restart) = (best.clone(), best.iv);
                (temperature, idle) = (self.temperature / 2.0, 0);
            }
            if step % 1024 == 0 && task.watch.check().is_err() {
                break;
            }
        }
        prebins.regroup(&best.slots)
    }
}

/// An assignment of pre-bins to `max_bins` slots, of which some may be empty.
#[derive(Clone)]
struct State {
    slots: Vec<usize>,
    bins: Vec<Option<Part>>,
    iv: f64,
}

impl State {
    fn new(task: &Task, cells: &[Part], slots: Vec<usize>) -> Self {
        let mut bins: Vec<Option<Part>> = vec![None; task.options.max_bins];
        for (cell, slot) in cells.iter().zip(&slots) {
            bins[*slot] =
                Some(bins[*slot].as_ref().map_or_else(|| cell.clone(), |bin| bin.with(cell)));
        }
        let scale = Scale::new(task, bins.iter().flatten().count());
        Self { iv: bins.iter().flatten().map(|bin| scale.iv(bin)).sum(), slots, bins }
    }

    /// Runs of equally many pre-bins, brought within the limits.
    fn start(prebins: &Draft) -> Self {
        let (task, count) = (prebins.task, prebins.count());
        let runs: Vec<usize> =
            (0..count).map(|at| at * task.options.max_bins.min(count) / count).collect();
        let bin_of = prebins.clone().regroup(&runs).finish().bin_of_levels();
        let slots = prebins.parts().iter().map(|cell| bin_of[cell.first]).collect();
        let runs = Self::new(task, prebins.parts(), slots);
        // No single move gets out of one bin, if it would start a rare one.
        if runs.count() == 1 && task.options.min_bins > 1 {
            let halves = Self::halves(task, prebins.parts());
            if halves.may_follow(&runs, task) {
                return halves;
            }
        }
        runs
    }

    /// Two bins of similar size: each pre-bin, from the largest down, joins the smaller.
    fn halves(task: &Task, cells: &[Part]) -> Self {
        let (mut slots, mut rows) = (vec![0; cells.len()], [0.0; 2]);
        let mut order: Vec<usize> = (0..cells.len()).collect();
        order.sort_by(|a, b| cells[*b].rows().total_cmp(&cells[*a].rows()));
        for at in order {
            slots[at] = usize::from(rows[1] < rows[0]);
            rows[slots[at]] += cells[at].rows();
        }
        Self::new(task, cells, slots)
    }

    fn count(&self) -> usize {
        self.bins.iter().flatten().count()
    }

    fn may_follow(&self, before: &Self, task: &Task) -> bool {
        self.count() >= task.options.min_bins.min(before.count())
            && self.bins.iter().flatten().all(|bin| bin.rows() >= task.min_rows)
    }

    /// The slots after one random move: a swap, a jump, or the worst placed pre-bin's best move.
    fn moved(&self, cells: &[Part], random: &mut Rng) -> Vec<usize> {
        let (mut slots, kind) = (self.slots.clone(), random.f64());
        let mut below = |count: usize| random.u32(..count as u32) as usize;
        let gap = |cell: usize, slot: usize| {
            self.bins[slot].as_ref().map(|bin| (bin.rate() - cells[cell].rate()).abs())
        };
        if kind < 0.5 {
            slots.swap(below(cells.len()), below(cells.len()));
        } else if kind < 0.8 {
            slots[below(cells.len())] = below(self.bins.len());
        } else if let Some(cell) =
            lowest((0..cells.len()).filter_map(|at| Some((-gap(at, slots[at])?, at))))
            && let others = (0..self.bins.len()).filter(|slot| *slot != self.slots[cell])
            && let Some(slot) = lowest(others.filter_map(|slot| Some((gap(cell, slot)?, slot))))
        {
            slots[cell] = slot;
        }
        slots
    }
}
