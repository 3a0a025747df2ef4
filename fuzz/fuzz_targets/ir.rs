#![no_main]

use eightbyte_fuzz::{ir, limit_stack};

libfuzzer_sys::fuzz_target!(init: limit_stack(), |input: &[u8]| ir(input));
