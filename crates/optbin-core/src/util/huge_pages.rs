//! Large buffers, which take longer to fault in by small pages than to fill.

/// The same vector, with huge pages asked for under what it has not yet touched of its capacity.
#[must_use]
pub fn huge<T>(buffer: Vec<T>) -> Vec<T> {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = buffer.as_ptr().cast::<u8>();
        let skip = start.align_offset(HUGE_PAGE);
        let len = (buffer.capacity() * size_of::<T>()).saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
        if len > 0 {
            // SAFETY: the range lies within the vector's allocation, and the advice changes no contents.
            unsafe { libc::madvise(start.add(skip).cast_mut().cast(), len, libc::MADV_HUGEPAGE) };
        }
    }
    buffer
}
