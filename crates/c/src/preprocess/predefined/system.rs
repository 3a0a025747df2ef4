//! The macros that name an operating system.

use eightbyte_abi::{Arch, Env, Os, Simd, Target};

use super::Definitions;
use crate::Dialect;

const MACOS: &str = "__APPLE__,__MACH__,__APPLE_CC__ 6000,__BLOCKS__,__STDC_NO_THREADS__,\
    __nonnull _Nonnull,__nullable _Nullable,__null_unspecified _Null_unspecified,TARGET_OS_MAC,\
    TARGET_OS_UNIX 0,TARGET_OS_LINUX 0,TARGET_OS_WIN32 0,TARGET_OS_WINDOWS 0";
const PLAYSTATION: &str = "__SCE__,__FreeBSD__ 9,__STDC_NO_COMPLEX__,__STDC_NO_THREADS__,\
    __unix";
const MSVC: &str = "_MSC_VER 1933,_MSC_FULL_VER 193300000,_MSC_BUILD,_MSC_EXTENSIONS,\
    _INTEGRAL_MAX_BITS 64,__STDC_NO_THREADS__";

impl Definitions {
    pub(super) fn system(&mut self, target: &Target, dialect: Dialect) {
        let is_prefixed =
            target.os == Os::Darwin || target.is_windows() && target.arch == Arch::X86;
        self.line(&["__USER_LABEL_PREFIX__ ", if is_prefixed { "_" } else { "" }]);
        match target.os {
            Os::Darwin => return self.darwin(target),
            Os::Windows => return self.windows(target, dialect),
            Os::Wasi => return self.list("__wasi__"),
            Os::Emscripten => self.list("__EMSCRIPTEN__,__unix"),
            Os::None if target.arch == Arch::Wasm32 => return,
            Os::None => return self.list("__ELF__"),
            Os::Linux => self.linux(target, dialect),
            Os::FreeBsd => {
                self.line(&[
                    "__FreeBSD__ ",
                    &version(target, "freebsd").map_or(8, |v| v[0]).to_string(),
                ]);
                self.list("__unix");
            }
            Os::NetBsd => return self.list("__NetBSD__,__ELF__,__unix__"),
            Os::OpenBsd => self.list("__OpenBSD__,__unix"),
            Os::Ps4 | Os::Ps5 => {
                self.list(PLAYSTATION);
                self.list(if target.os == Os::Ps4 { "__ORBIS__" } else { "__PROSPERO__" });
            }
        }
        self.list("__unix__");
        self.list_if(target.os != Os::Emscripten, "__ELF__");
        self.list_if(dialect == Dialect::Gnu, "unix");
    }

    fn windows(&mut self, target: &Target, dialect: Dialect) {
        let wide = target.pointer_size == 8;
        self.list(if wide { "_WIN32,_WIN64" } else { "_WIN32" });
        if target.is_msvc() {
            self.list(MSVC);
            if target.arch == Arch::X86 {
                self.number("_M_IX86_FP", (target.simd() as u64).min(Simd::Sse2 as u64));
            }
            return self.list(match target.arch {
                Arch::X86_64 => "_M_AMD64 100,_M_X64 100",
                Arch::X86 => "_M_IX86 600",
                _ => "_M_ARM64",
            });
        }
        self.list("__MINGW32__,__MSVCRT__,__declspec(a) __attribute__((a))");
        self.list_if(target.arch == Arch::X86, "_X86_");
        self.list_if(wide, "__MINGW64__");
        for name in ["WIN32", "WINNT", "WIN64"].into_iter().take(2 + usize::from(wide)) {
            self.line(&["__", name, " 1"]);
            self.line(&["__", name, "__ 1"]);
            self.list_if(dialect == Dialect::Gnu, name);
        }
        for name in ["cdecl", "stdcall", "fastcall", "thiscall", "pascal"] {
            for prefix in ["_", "__"] {
                self.line(&[prefix, name, " __attribute__((__", name, "__))"]);
            }
        }
    }

    fn linux(&mut self, target: &Target, dialect: Dialect) {
        self.list("__linux__,__linux,__unix,__WINT_UNSIGNED__,__PIC__ 2,__pic__ 2");
        self.list(if target.env == Env::Android { "__ANDROID__" } else { "__gnu_linux__" });
        if dialect == Dialect::Gnu {
            self.list("linux");
        }
        if let Some([level, ..]) = version(target, "android") {
            self.line(&["__ANDROID_MIN_SDK_VERSION__ ", &level.to_string()]);
            self.list("__ANDROID_API__ __ANDROID_MIN_SDK_VERSION__");
        }
    }

    fn darwin(&mut self, target: &Target) {
        self.list(MACOS);
        let mobile = ["ios", "tvos"].iter().any(|system| target.triple().contains(system));
        self.list(if mobile {
            "TARGET_OS_OSX 0,TARGET_OS_IPHONE"
        } else {
            "TARGET_OS_OSX,TARGET_OS_IPHONE 0,TARGET_OS_IOS 0"
        });
        self.list_if(target.triple().contains("ios"), "TARGET_OS_IOS");
        let from_kernel = |[major, ..]: [u32; 3]| match major {
            ..20 => [10, major.saturating_sub(4), 0],
            20..25 => [major - 9, 0, 0],
            _ => [major + 1, 0, 0],
        };
        let given = version(target, "macosx").or_else(|| version(target, "macos"));
        let release = given.or(version(target, "darwin").map(from_kernel)).unwrap_or([10, 4, 0]);
        // From 10.12 on, the oldest Mac has a Penryn.
        if release >= [10, 12, 0] && target.simd() == Simd::Ssse3 {
            self.list("__SSE4_1__");
        }
        let number = match release {
            [10, minor @ ..10, patch] => format!("10{minor}{}", patch.min(9)),
            [major, minor, patch] => format!("{major}{minor:02}{patch:02}"),
        };
        if !mobile {
            self.line(&["__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__ ", &number]);
        }
    }
}

/// The numbers after `system` in the triple.
fn version(target: &Target, system: &str) -> Option<[u32; 3]> {
    let digits = target.triple().split('-').find_map(|part| part.strip_prefix(system))?;
    let mut parts = digits.split('.').map(|part| part.parse::<u16>().ok().map(u32::from));
    Some([parts.next()??, parts.next().flatten().unwrap_or(0), parts.next().flatten().unwrap_or(0)])
}
