#![no_main]

use eightbyte_fuzz::{c, limit_stack};

libfuzzer_sys::fuzz_target!(init: limit_stack(), |input: &[u8]| c(input));
