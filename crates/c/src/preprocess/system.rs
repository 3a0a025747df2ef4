//! Tells the headers of the C library and the compiler from those of other libraries, which share
//! their folders. A system header is known by its name, and so is all that it includes.

use crate::names::listed;

/// The top-level headers of C, POSIX, glibc, musl and the compilers, without `.h`.
const NAMES: &str = "a.out aio aliases alloca altivec ar argp argz arm_acle arm_bf16 arm_fp16 \
    arm_neon arm_sve arm_vector_types riscv_vector wasm_simd128 assert byteswap complex cpio cpuid \
    ctype dirent dlfcn elf endian envz err errno error execinfo fcntl features features-time64 \
    fenv float fmtmsg \
    fnmatch fpu_control fstab fts ftw gconv getopt glob gnu-versions grp gshadow iconv ieee754 \
    ifaddrs inttypes iso646 langinfo lastlog libgen libintl limits link locale malloc math mcheck \
    memory mm_malloc mntent monetary mqueue netdb nl_types nss obstack paths poll printf \
    proc_service pthread pty pwd re_comp regex regexp resolv sched search semaphore setjmp sgtty \
    shadow signal spawn stab stdalign stdarg stdatomic stdbit stdbool stdc-predef stdckdint \
    stdcountof stddef stdint stdio stdio_ext stdlib stdnoreturn string strings syscall sysexits \
    syslog tar termio termios tgmath thread_db threads time ttyent uchar ucontext ulimit unistd \
    unwind utime utmp utmpx values varargs wait wchar wctype wordexp xlocale";
const FOLDERS: &str = "arpa asm asm-generic bits gnu linux mach machine net netinet netinet6 \
    netpacket nfs protocols rpc scsi sys";

/// Whether a search folder is one of the system's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    SystemHeaders,
    /// A project's own `time.h` or `sys/` is not the system's.
    OthersOnly,
}

impl Holds {
    pub fn probe(has: impl Fn(&str) -> bool) -> Self {
        let library = || has("assert.h") && has("stdlib.h");
        let compiler = || has("stdarg.h") && has("iso646.h");
        let found = has("sys/types.h") || library() || compiler();
        if found { Self::SystemHeaders } else { Self::OthersOnly }
    }
}

/// Whether `#include <name>` names a system header when it is found in a folder that `holds`.
pub fn is_system_name(name: &str, holds: impl FnOnce() -> Holds) -> bool {
    let known = match (name.split_once('/'), name.strip_suffix(".h")) {
        (Some((folder, _)), _) => listed(FOLDERS, folder),
        (None, Some(stem)) => stem.ends_with("intrin") || listed(NAMES, stem),
        (None, None) => false,
    };
    known && holds() == Holds::SystemHeaders
}

/// The same for a whole path, as line markers give it.
pub fn is_system_path(path: &str) -> bool {
    if path.contains("/lib/gcc")
        || path.contains("/lib/clang/")
        || path.contains("/include/") && path.contains("/c++/")
    {
        return true;
    }
    let Some((_, name)) = path.rsplit_once("/include/") else { return false };
    let name = match name.split_once('/') {
        Some((multiarch, rest)) if multiarch.contains("-linux-") => rest,
        _ => name,
    };
    is_system_name(name, || Holds::SystemHeaders)
}
