//! The only module that starts threads. Every parallel loop can also run serially.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::huge_pages::huge;

static LIMIT: AtomicUsize = AtomicUsize::new(0);
static POOL: OnceLock<(u32, Option<ThreadPool>)> = OnceLock::new();

thread_local! {
    static SERIAL: Cell<bool> = const { Cell::new(false) };
}

/// Caps the threads of later calls; 0 means one per core. Results never depend on it.
pub fn set_max_threads(threads: usize) {
    LIMIT.store(threads, Ordering::Relaxed);
}

/// Runs `work` on the calling thread alone, for callers that have a pool of their own.
pub fn serially<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            SERIAL.set(self.0);
        }
    }
    let _restore = Restore(SERIAL.replace(true));
    work()
}

/// The pool of helpers, and how many threads may work with the caller counted in.
fn helpers() -> Option<(&'static ThreadPool, usize)> {
    let limit = LIMIT.load(Ordering::Relaxed);
    if SERIAL.get() || limit == 1 {
        return None;
    }
    let (owner, pool) = POOL.get_or_init(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let size = cores.max(limit) - 1;
        let builder =
            ThreadPoolBuilder::new().num_threads(size).thread_name(|i| format!("optbin-{i}"));
        (std::process::id(), (size > 0).then(|| builder.build().ok()).flatten())
    });
    // A forked child inherits the pool but none of its threads.
    let pool = pool.as_ref().filter(|_| *owner == std::process::id())?;
    let threads = pool.current_num_threads() + 1;
    Some((pool, if limit == 0 { threads } else { threads.min(limit) }))
}

/// How many threads a parallel loop started here would use.
#[doc(hidden)]
pub fn available() -> usize {
    helpers().map_or(1, |(_, threads)| threads)
}

/// Hands `items` out to the threads, each of which folds its part into a state of its own.
///
/// The caller works too, so a short loop waits for no thread to wake. Loops inside `step` are
/// serial.
#[doc(hidden)]
pub fn fold<I, S>(
    items: I,
    start: impl Fn() -> S + Sync,
    step: impl Fn(&mut S, I::Item) + Sync,
) -> Vec<S>
where
    I: ExactSizeIterator + Send,
    S: Send,
{
    let count = items.len();
    let Some((pool, threads)) = (count > 1).then(helpers).flatten() else {
        let mut state = start();
        items.for_each(|item| step(&mut state, item));
        return vec![state];
    };
    let queue = Mutex::new(items);
    let states = Mutex::new(Vec::new());
    let work = || {
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let mut state = None;
        while let Some(item) = next() {
            serially(|| step(state.get_or_insert_with(&start), item));
        }
        states.lock().unwrap_or_else(PoisonError::into_inner).extend(state);
    };
    pool.in_place_scope(|scope| {
        (1..threads.min(count)).for_each(|_| scope.spawn(|_| work()));
        work();
    });
    states.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Maps `items` in parallel and keeps their order.
#[doc(hidden)]
pub fn map<I, T>(items: I, work: impl Fn(I::Item) -> T + Sync) -> Vec<T>
where
    I: ExactSizeIterator + Send,
    T: Send,
{
    if items.len() < 2 || helpers().is_none() {
        return items.map(work).collect();
    }
    let parts = fold(items.enumerate(), Vec::new, |done, (at, item)| done.push((at, work(item))));
    let mut done: Vec<_> = parts.into_iter().flatten().collect();
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

/// [`map`] for work on `len` elements in all, which stays serial where waking a thread costs more.
pub(crate) fn map_if_long<I, T>(len: usize, items: I, work: impl Fn(I::Item) -> T + Sync) -> Vec<T>
where
    I: ExactSizeIterator + Send,
    T: Send,
{
    if len < MORSEL { items.map(work).collect() } else { map(items, work) }
}

/// Maps over the columns of a table: threads take whole columns, or share each one's rows when
/// the columns are too few to keep them busy.
#[doc(hidden)]
pub fn map_columns<I, T>(columns: I, rows: usize, work: impl Fn(I::Item) -> T + Sync) -> Vec<T>
where
    I: ExactSizeIterator + Send,
    T: Send,
{
    let few = rows >= 4 * MORSEL && columns.len() < 4 * available();
    if few { columns.map(work).collect() } else { map(columns, work) }
}

/// Rows that a thread takes at a time.
#[doc(hidden)]
pub const MORSEL: usize = 1 << 16;

/// `0..rows` in runs of `size`.
#[doc(hidden)]
pub fn runs(rows: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
    (0..rows.div_ceil(size)).map(move |at| at * size..rows.min((at + 1) * size))
}

/// A value for each of `rows` rows, written in parallel by `write(rows, values)`.
#[doc(hidden)]
pub fn filled<T: Copy + Default + Send>(
    rows: usize,
    write: impl Fn(Range<usize>, &mut [T]) + Sync,
) -> Vec<T> {
    filled_by_part(runs(rows, MORSEL).map(|rows| (rows.len(), rows)), write)
}

/// The values of some parts, one after another. Each part comes with its length, and is written
/// in parallel by `write(part, values)`.
pub(crate) fn filled_by_part<T: Copy + Default + Send, P: Send>(
    parts: impl Iterator<Item = (usize, P)>,
    write: impl Fn(P, &mut [T]) + Sync,
) -> Vec<T> {
    let (lens, parts): (Vec<_>, Vec<_>) = parts.unzip();
    let mut values = Shares::new(lens.iter().copied());
    let shares = parts.into_iter().zip(values.each()).zip(lens);
    fold(shares, || (), |(), ((part, share), len)| write(part, share.fill(len)));
    values.into_vec()
}

/// A long vector of which each thread writes a share. Zeroing it all first would take one thread
/// about as long.
pub(crate) struct Shares<T> {
    values: Vec<T>,
    /// The room of each share, and how much of it has been filled.
    sizes: Vec<[usize; 2]>,
}

/// The room for one part of [`Shares`].
pub(crate) struct Share<'s, T> {
    room: &'s mut [MaybeUninit<T>],
    filled: &'s mut usize,
}

impl<T: Copy + Default> Shares<T> {
    pub fn new(rooms: impl Iterator<Item = usize>) -> Self {
        let sizes: Vec<_> = rooms.map(|room| [room, 0]).collect();
        Self { values: huge(Vec::with_capacity(sizes.iter().map(|[room, _]| room).sum())), sizes }
    }

    pub fn each(&mut self) -> impl ExactSizeIterator<Item = Share<'_, T>> {
        let mut rest = self.values.spare_capacity_mut();
        self.sizes.iter_mut().map(move |[room, filled]| Share {
            room: rest.split_off_mut(..*room).expect("there is room for every share"),
            filled,
        })
    }

    /// What was filled of each share, with the gaps closed.
    pub fn into_vec(mut self) -> Vec<T> {
        let (mut from, mut to) = (0, 0);
        for [room, filled] in self.sizes {
            if from != to {
                self.values.spare_capacity_mut().copy_within(from..from + filled, to);
            }
            (from, to) = (from + room, to + filled);
        }
        // SAFETY: `Share::fill` set each of the elements that now lie before `to`.
        unsafe { self.values.set_len(to) };
        if 2 * to < from {
            self.values.shrink_to_fit();
        }
        self.values
    }
}

impl<'s, T: Copy + Default> Share<'s, T> {
    /// The first `len` elements, set to their default.
    pub fn fill(self, len: usize) -> &'s mut [T] {
        let own = &mut self.room[..len];
        own.fill(MaybeUninit::new(T::default()));
        *self.filled = len;
        // SAFETY: every element has just been set.
        unsafe { own.assume_init_mut() }
    }
}
