//! Vector instructions, chosen at run time so that one build runs on every processor.

/// Compiles a function once per instruction set and calls the best that the processor has.
macro_rules! vectorised {
    ($($function:item)*) => {$(
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx2+bmi1+bmi2+lzcnt+popcnt",
            "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt",
        ))]
        $function
    )*};
}
pub(crate) use vectorised;

/// Rows some way ahead of those in hand. It is only a hint for the cache, and may point anywhere.
#[derive(Clone, Copy)]
pub(crate) struct Later {
    address: *const u8,
    bytes_per_row: usize,
}

impl Later {
    const AHEAD: usize = 1024;

    /// For rows that are every `step`-th element of `buffer` from `first` on.
    pub fn of<T>(buffer: &[T], first: usize, step: usize) -> Self {
        let address = buffer.as_ptr().wrapping_add(first + Self::AHEAD * step).cast();
        Self { address, bytes_per_row: step * size_of::<T>() }
    }

    #[inline(always)]
    pub fn prefetch(self, row: usize) {
        prefetch(self.address.wrapping_add(row * self.bytes_per_row));
    }
}

/// Asks for the cache line at any address, where the processor takes such a hint.
#[inline(always)]
pub(crate) fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, which reads nothing and can't fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(_address.cast());
    }
}
