//! The targets and options that the tests cover.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use eightbyte_abi::Target;

/// A triple, then options, as one line.
#[derive(Clone, Copy, Debug)]
pub struct Variant(pub &'static str);

/// x86-64 System V.
pub const VARIANTS: [Variant; 20] = [
    Variant("x86_64-unknown-linux-gnu"),
    Variant("x86_64-unknown-linux-gnu -mavx"),
    Variant("x86_64-unknown-linux-gnu -mavx512f"),
    Variant("x86_64-unknown-linux-gnu -fclang-abi-compat=3.8"),
    Variant("x86_64-unknown-linux-gnu -fclang-abi-compat=9 -mavx512f"),
    Variant("x86_64-unknown-linux-gnu -fclang-abi-compat=11 -mavx"),
    Variant("x86_64-unknown-linux-gnu -fclang-abi-compat=20 -mavx"),
    Variant("x86_64-unknown-linux-musl -march=x86-64-v3"),
    Variant("x86_64-unknown-linux-gnux32"),
    Variant("x86_64-unknown-linux-gnux32 -mavx512f"),
    Variant("x86_64-unknown-linux-android"),
    Variant("x86_64-apple-macosx"),
    Variant("x86_64-apple-macosx -mavx"),
    Variant("x86_64-apple-macosx -mavx512f"),
    Variant("x86_64-unknown-freebsd"),
    Variant("x86_64-unknown-freebsd -mavx512f"),
    Variant("x86_64-unknown-netbsd"),
    Variant("x86_64-unknown-netbsd -mavx"),
    Variant("x86_64-scei-ps4"),
    Variant("x86_64-sie-ps5"),
];

/// The other triples, each with its default options.
pub const OTHER_TRIPLES: &[Variant] = &[
    Variant("x86_64-pc-windows-msvc"),
    Variant("x86_64-w64-windows-gnu"),
    Variant("aarch64-unknown-linux-gnu"),
    Variant("arm64-apple-macosx"),
    Variant("aarch64-pc-windows-msvc"),
    Variant("riscv64-unknown-linux-gnu"),
    Variant("riscv32-unknown-linux-gnu"),
    Variant("loongarch64-unknown-linux-gnu"),
    Variant("i686-unknown-linux-gnu"),
    Variant("i686-pc-windows-msvc"),
    Variant("i686-w64-windows-gnu"),
    Variant("armv7-unknown-linux-gnueabihf"),
    Variant("armv7-unknown-linux-gnueabi"),
    Variant("powerpc64le-unknown-linux-gnu"),
    Variant("s390x-unknown-linux-gnu"),
    Variant("wasm32-unknown-unknown"),
];

/// Options and systems that change something on those.
pub const OTHER_VARIANTS: &[Variant] = &[
    Variant("x86_64-pc-windows-msvc -mavx"),
    Variant("aarch64-unknown-linux-android"),
    Variant("aarch64-w64-windows-gnu"),
    Variant("arm64-apple-ios"),
    Variant("riscv64-unknown-linux-gnu -mabi=lp64"),
    Variant("riscv64-unknown-linux-gnu -mabi=lp64f"),
    Variant("riscv64-unknown-linux-gnu -mabi=lp64e"),
    Variant("riscv32-unknown-linux-gnu -mabi=ilp32"),
    Variant("riscv32-unknown-linux-gnu -mabi=ilp32f"),
    Variant("riscv32-unknown-linux-gnu -mabi=ilp32e"),
    Variant("loongarch64-unknown-linux-gnu -mabi=lp64s"),
    Variant("loongarch64-unknown-linux-gnu -mabi=lp64f"),
    Variant("i686-unknown-linux-gnu -msse"),
    Variant("i686-unknown-linux-gnu -msse2 -mregparm=3"),
    Variant("i686-unknown-linux-gnu -mavx -freg-struct-return"),
    Variant("i686-pc-windows-msvc -mavx"),
    Variant("armv7-unknown-linux-gnueabihf -mfpu=neon"),
    Variant("armv7-unknown-linux-gnueabi -mfloat-abi=softfp -mfpu=neon"),
    Variant("armv7-unknown-none-eabihf"),
    Variant("powerpc64le-unknown-linux-musl -mcpu=pwr9"),
    Variant("powerpc64le-unknown-linux-gnu -mabi=ieeelongdouble -mfloat128"),
    Variant("s390x-unknown-linux-gnu -march=z13"),
    Variant("s390x-unknown-linux-gnu -msoft-float"),
    Variant("wasm32-unknown-wasip1"),
    Variant("wasm32-unknown-emscripten -msimd128"),
];

/// Every variant with its number, or only those that contain one of the comma-separated texts in
/// `EIGHTBYTE_VARIANT`. A text that ends in `$` has to stand at the end.
///
/// # Panics
/// There is none such.
pub fn chosen() -> Vec<(usize, Variant)> {
    let filter = std::env::var("EIGHTBYTE_VARIANT").unwrap_or_default();
    let wanted =
        |variant: &Variant| filter.split(',').any(|text| format!("{}$", variant.0).contains(text));
    let all = VARIANTS.iter().chain(OTHER_TRIPLES).chain(OTHER_VARIANTS).copied();
    let chosen: Vec<_> = all.enumerate().filter(|(_, variant)| wanted(variant)).collect();
    assert!(!chosen.is_empty(), "no variant has `{filter}`");
    chosen
}

/// Runs a check on the chosen variants, two at a time, and prints what it says of each.
///
/// # Panics
/// After them all, if the check panicked on any.
pub fn check_each(check: impl Fn(usize, Variant) -> String + Sync) {
    let queue = Mutex::new(chosen().into_iter());
    let next = || queue.lock().expect("no check runs under the lock").next();
    let work = || {
        let mut failed = Vec::new();
        while let Some((number, variant)) = next() {
            match catch_unwind(AssertUnwindSafe(|| check(number, variant))) {
                Ok(summary) => println!("{}: {summary}", variant.0),
                Err(_) => failed.push(variant.0),
            }
        }
        failed
    };
    let failed = std::thread::scope(|scope| {
        let other = scope.spawn(work);
        [work(), other.join().expect("panics are caught")].concat()
    });
    assert!(failed.is_empty(), "failed on {failed:#?}");
}

impl Variant {
    pub fn triple(self) -> &'static str {
        self.0.split(' ').next().unwrap_or_default()
    }

    pub fn options(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ').skip(1)
    }

    pub fn target(self) -> Target {
        let mut target = Target::parse(self.triple()).expect("a supported triple");
        self.options().for_each(|option| target.apply_option(option).expect("a supported option"));
        target
    }

    pub fn clang_flags(self) -> Vec<&'static str> {
        ["-target", self.triple()].into_iter().chain(self.options()).collect()
    }
}
