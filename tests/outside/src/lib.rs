// The examples of the manual's Rust page run as this crate's doc tests.
#![doc = include_str!("../../../docs/rust.md")]
