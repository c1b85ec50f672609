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
