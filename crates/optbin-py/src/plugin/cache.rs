//! Keeps decoded arguments, which Polars hands over anew for every batch and group.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// What has been idle for two such spans is dropped when something new is decoded.
const GENERATION: Duration = Duration::from_secs(10);

type Entries<T> = HashMap<String, Arc<T>, foldhash::fast::RandomState>;

/// Values by the text that they were decoded from.
pub struct Cache<T>(Mutex<Option<Generations<T>>>);

struct Generations<T> {
    young: Entries<T>,
    old: Entries<T>,
    since: Instant,
}

impl<T> Cache<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    pub fn get<E>(
        &self,
        text: String,
        decode: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let mut guard = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Generations { young, old, since } = guard.get_or_insert_with(|| Generations {
            young: Entries::default(),
            old: Entries::default(),
            since: Instant::now(),
        });
        if let Some(value) = young.get(&text) {
            return Ok(value.clone());
        }
        let value = old.remove(&text).map_or_else(|| decode(&text).map(Arc::new), Ok)?;
        if since.elapsed() > GENERATION {
            (*old, *since) = (std::mem::take(young), Instant::now());
        }
        young.insert(text, value.clone());
        Ok(value)
    }
}
