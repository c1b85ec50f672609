//! Room for results.

/// Room for `len` values, from Polars' allocator. It hands out the pages of earlier results again,
/// where NumPy's would have each call fault in new ones.
///
/// # Safety
/// The caller must write every value before any is read.
pub unsafe fn unwritten<T: bytemuck::Pod>(len: usize) -> Vec<T> {
    // SAFETY: any bits are a `T`, and the caller reads only what it wrote.
    optbin_core::pages::huge(unsafe { Box::new_uninit_slice(len).assume_init() }.into_vec())
}
