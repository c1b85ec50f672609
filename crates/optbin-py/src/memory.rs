//! Room for results.

/// Room for `len` values, from Polars' allocator. It hands out the pages of earlier results again,
/// where NumPy's would have each call fault in new ones.
///
/// # Safety
/// The caller must write every value before any is read.
pub unsafe fn unwritten<T: bytemuck::Pod>(len: usize) -> Vec<T> {
    // SAFETY: any bits are a `T`, and the caller reads only what it wrote.
    let values = unsafe { Box::new_uninit_slice(len).assume_init() }.into_vec();
    #[cfg(target_os = "linux")]
    use_huge_pages(&values);
    values
}

/// Faulting in a large result by small pages takes longer than computing it.
#[cfg(target_os = "linux")]
fn use_huge_pages<T>(buffer: &[T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = buffer.as_ptr().cast::<u8>();
    let skip = start.align_offset(HUGE_PAGE);
    if let Some(len) = size_of_val(buffer).checked_sub(skip).filter(|len| *len >= HUGE_PAGE) {
        // SAFETY: the range lies within `buffer`, and this advice changes no contents.
        unsafe {
            libc::madvise(
                start.add(skip).cast_mut().cast(),
                len - len % HUGE_PAGE,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}
