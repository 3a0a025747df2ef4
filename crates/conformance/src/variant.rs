//! The variants of the convention that the tests cover.

use eightbyte_abi::Target;

/// A triple, then options, as one line.
#[derive(Clone, Copy, Debug)]
pub struct Variant(pub &'static str);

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
