#![no_main]

#[path = "../../crates/optbin-core/tests/harness/fit.rs"]
mod harness;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| harness::check(bytes));
