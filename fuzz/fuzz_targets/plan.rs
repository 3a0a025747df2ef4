#![no_main]

use eightbyte_fuzz::{limit_stack, plan};

libfuzzer_sys::fuzz_target!(init: limit_stack(), |input: &[u8]| plan(input));
