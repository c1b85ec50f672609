//! Options that take one of a few words.

use crate::util::choices;

choices! {
    /// The shape of the WoE across a feature's regular bins. Equal neighbours break no shape.
    Trend {
        /// Left to the engine.
        #[default]
        Auto = "auto",
        /// Ascending or descending, whichever is better.
        Monotonic = "monotonic",
        /// Never falls.
        Ascending = "ascending",
        /// Never rises.
        Descending = "descending",
        /// Rises, then falls; either part may be empty.
        Peak = "peak",
        /// Falls, then rises; either part may be empty.
        Valley = "valley",
        /// The event rate's step from bin to bin never falls.
        Convex = "convex",
        /// That step never rises.
        Concave = "concave",
        /// Any shape.
        None = "none",
    }
}

impl Trend {
    /// Whether it is about the steps of the event rate, and not about the order of the WoE.
    pub fn is_curved(self) -> bool {
        matches!(self, Self::Convex | Self::Concave)
    }

    /// The order of the WoE that it implies.
    pub(crate) fn of_woe(self) -> Self {
        match self {
            Self::Convex => Self::Valley,
            Self::Concave => Self::Peak,
            other => other,
        }
    }

    /// Whether only ordered values can have it.
    pub(crate) fn needs_order(self) -> bool {
        matches!(self.of_woe(), Self::Peak | Self::Valley)
    }

    /// Whether `woe` has this shape. A curved one takes the rates in its place.
    pub fn holds(self, woe: &[f64]) -> bool {
        let run = |woe: &[f64], sign: f64| {
            woe.windows(2).take_while(|pair| sign * (pair[1] - pair[0]) >= -1e-12).count()
        };
        let steps = woe.len().saturating_sub(1);
        let turns_once = |sign: f64| {
            let first = run(woe, sign);
            first + run(&woe[first..], -sign) == steps
        };
        match self {
            Self::Auto | Self::None => true,
            Self::Monotonic => Self::Ascending.holds(woe) || Self::Descending.holds(woe),
            Self::Ascending => run(woe, 1.0) == steps,
            Self::Descending => run(woe, -1.0) == steps,
            Self::Peak => turns_once(1.0),
            Self::Valley => turns_once(-1.0),
            Self::Convex | Self::Concave => {
                let size = woe.iter().fold(1e-300, |most, x| x.abs().max(most));
                let steps: Vec<f64> = woe.array_windows().map(|[a, b]| (b - a) / size).collect();
                if self == Self::Convex { Self::Ascending } else { Self::Descending }.holds(&steps)
            }
        }
    }

    /// The simplest shape that `woe` has; `None` for under two bins or for more than one turn.
    pub fn of(woe: &[f64]) -> Self {
        let shapes = [Self::Ascending, Self::Descending, Self::Peak, Self::Valley];
        shapes.into_iter().find(|shape| woe.len() > 1 && shape.holds(woe)).unwrap_or(Self::None)
    }
}

choices! {
    /// The WoE of the missing bin.
    Missing {
        /// Measured from its own rows.
        #[default]
        Separate = "separate",
        /// That of the regular bin with the closest event rate.
        Nearest = "nearest",
        /// Zero.
        Neutral = "neutral",
        /// The highest of the other bins.
        Worst = "worst",
    }
}

choices! {
    /// What a value that training never saw gets.
    Unseen {
        /// WoE 0.
        #[default]
        Neutral = "neutral",
        /// The highest WoE of any bin.
        Worst = "worst",
        /// An error.
        Error = "error",
    }
}
