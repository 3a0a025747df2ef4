#![no_main]

use eightbyte_fuzz::{limit_stack, wasm};

libfuzzer_sys::fuzz_target!(init: limit_stack(), |input: &[u8]| wasm(input));
