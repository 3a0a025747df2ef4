//! Gives the fuzzer the stack that the engine has in a browser.

use std::ptr::null_mut;

const STACK: libc::rlim_t = 1 << 20;

/// Also gives libFuzzer's handler a stack of its own, without which an overflow saves no input.
pub fn limit_stack() {
    let spare = vec![0_u8; 1 << 18].leak();
    let spare =
        libc::stack_t { ss_sp: spare.as_mut_ptr().cast(), ss_flags: 0, ss_size: spare.len() };
    // SAFETY: each pointer is to a live value, the spare stack is never freed, and a `sigaction` of
    // zeros is the default action. libFuzzer keeps its flags when it sets its own handler.
    let statuses = unsafe {
        let action = libc::sigaction { sa_flags: libc::SA_ONSTACK, ..std::mem::zeroed() };
        [
            libc::setrlimit(libc::RLIMIT_STACK, &libc::rlimit { rlim_cur: STACK, rlim_max: STACK }),
            libc::sigaltstack(&spare, null_mut()),
            libc::sigaction(libc::SIGSEGV, &action, null_mut()),
        ]
    };
    assert_eq!(statuses, [0; 3], "the stack could not be limited");
}
