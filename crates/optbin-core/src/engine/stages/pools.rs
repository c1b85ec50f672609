//! Stages that gather rare levels before any other merge.

use super::costs::rate_gap;
use super::{Draft, Part, Pick};

/// How far a level's event rate may lie from that of the pool that it joins.
const SIMILAR_RATE: f64 = 0.1;

impl Draft<'_> {
    /// Merges the bins to which `pool_of` gives the same number, which must be below the number of
    /// bins. If too few bins would be left, each rare one joins its closest neighbour in their place.
    fn pool_by(self, mut pool_of: impl FnMut(usize, &Part) -> Option<usize>) -> Self {
        let count = self.count();
        let group = |(at, part)| pool_of(at, part).map_or(at, |pool| count + pool);
        let groups: Vec<usize> = self.parts.iter().enumerate().map(group).collect();
        let mut seen = vec![false; 2 * count];
        let left = groups.iter().filter(|at| !std::mem::replace(&mut seen[**at], true)).count();
        if left < self.task.options.min_bins.min(count) {
            return self.rare(Pick::Smallest, rate_gap);
        }
        self.regroup(&groups)
    }

    /// The levels that are `minor` form one bin.
    #[must_use]
    pub fn pool_where(self, minor: impl Fn(&Part) -> bool) -> Self {
        self.pool_by(|_, part| minor(part).then_some(0))
    }

    /// All rare levels form one bin.
    #[must_use]
    pub fn pool(self) -> Self {
        let min_rows = self.task.min_rows;
        self.pool_where(|part| part.rows() < min_rows)
    }

    /// Each unbroken run of rare levels forms one bin.
    #[must_use]
    pub fn pool_runs(self) -> Self {
        let (min_rows, mut run) = (self.task.min_rows, None);
        self.pool_by(|at, part| {
            run = run.or(Some(at)).filter(|_| part.rows() < min_rows);
            run
        })
    }

    /// Rare levels, taken by rising count, fill one bin after another until each is not rare.
    #[must_use]
    pub fn pack(self) -> Self {
        let rare = self.parts.iter().zip(0..).filter(|(part, _)| self.is_rare(part));
        let mut rare: Vec<(u64, usize)> =
            rare.map(|(part, at)| (part.rows().to_bits(), at)).collect();
        rare.sort_unstable();
        let (mut pools, mut pool, mut rows) = (vec![None; self.count()], 0, 0.0);
        for (_, at) in rare {
            pools[at] = Some(pool);
            rows += self.parts[at].rows();
            if rows >= self.task.min_rows {
                (pool, rows) = (pool + 1, 0.0);
            }
        }
        self.pool_by(|at, _| pools[at])
    }

    /// Each rare level joins the first pool of a similar event rate, or starts one.
    #[must_use]
    pub fn pool_similar(self) -> Self {
        let (min_rows, mut pools) = (self.task.min_rows, Vec::<Part>::new());
        self.pool_by(|_, part| {
            if part.rows() >= min_rows {
                return None;
            }
            let found =
                pools.iter().position(|pool| (pool.rate() - part.rate()).abs() <= SIMILAR_RATE);
            match found {
                Some(pool) => pools[pool] = pools[pool].with(part),
                None => pools.push(part.clone()),
            }
            found.or(Some(pools.len() - 1))
        })
    }
}
