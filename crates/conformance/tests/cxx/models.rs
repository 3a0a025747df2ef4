//! The library models against the real headers of libstdc++ and libc++.

use eightbyte_conformance::scale;

use crate::judge::{Case, assert_none, differences};

const PRELUDE: &str = include_str!("models.hpp");

const ELEMENTS: &str = "char;bool;short;int;long long;float;double;long double;void *;const int;Small;Floats;Mixed;\
    Empty;Big;Aligned;Destroyed;Copied;MoveOnly;Pinned;TrivialAbi;Assigned;Forwards;Color;\
    std::string;std::string_view;std::pair<float, float>;std::optional<float>;std::unique_ptr<int>;std::complex<float>";
const HOLDERS: &str = "std::optional<@>;std::pair<@, int>;std::pair<float, @>;std::pair<@, @>;std::array<@, 0>;\
    std::array<@, 1>;std::array<@, 2>;std::array<@, 5>;std::span<@>;std::span<@, 3>;std::unique_ptr<@>;\
    std::unique_ptr<@[]>;std::shared_ptr<@>;std::weak_ptr<@>;std::vector<@>;std::initializer_list<@>";
const OTHERS: &str = "std::string;std::wstring;std::u8string;std::u16string;std::u32string;std::string_view;\
    std::wstring_view;std::u16string_view;std::complex<float>;std::complex<double>;std::complex<long double>;\
    std::complex<int>;std::unique_ptr<int, Empty>;std::unique_ptr<int, Final>;std::unique_ptr<int, Big>;\
    std::unique_ptr<int, Small>;std::unique_ptr<FILE, int (*)(FILE *)>;std::unique_ptr<int, Closer>;\
    std::unique_ptr<int, Empty &>;std::unique_ptr<void, Empty>;std::pair<int &, int &&>;std::pair<Empty, Empty>;\
    std::byte;std::nullptr_t;std::size_t;std::uint64_t;std::streamsize;std::string::size_type;\
    std::string::iterator;std::wstring::const_iterator;std::vector<Big>::iterator;std::vector<int>::const_iterator;\
    std::map<char, float>::value_type;std::list<int>::size_type;std::vector<float>::const_reference";

/// For each type, a function that passes it, and classes that show its alignment and tail padding.
fn text(every: usize) -> String {
    let held = HOLDERS
        .split(';')
        .flat_map(|holder| ELEMENTS.split(';').map(move |element| holder.replace('@', element)));
    let held = held.filter(|ty| !ty.starts_with("std::vector<const")).step_by(every);
    let mut text = String::from(PRELUDE);
    for (number, ty) in OTHERS.split(';').map(String::from).chain(held).enumerate() {
        text += &format!(
            "{ty} pass_{number}({ty}, int);\nstruct Member{number} {{ char c; {ty} held; char d; }};\n"
        );
        text +=
            &format!("struct Overlap{number} {{ [[no_unique_address]] {ty} held; char c; }};\n");
    }
    text
}

#[test]
fn models_match_the_real_libraries() {
    let text = text(scale(7, 1));
    let variants = [
        &["-stdlib=libstdc++"][..],
        &["-stdlib=libc++"],
        &["-stdlib=libstdc++", "-D_GLIBCXX_USE_CXX11_ABI=0"],
        &[
            "-stdlib=libc++",
            "-D_LIBCPP_ABI_ENABLE_UNIQUE_PTR_TRIVIAL_ABI",
            "-D_LIBCPP_ABI_ENABLE_SHARED_PTR_TRIVIAL_ABI",
        ],
    ];
    let cases = variants.iter().take(scale(2, 4)).map(|flags| {
        Case::new(&text, "x86_64-unknown-linux-gnu", &[flags, &["-std=c++20"][..]].concat())
    });
    assert_none(&cases.flat_map(|case| differences(&case)).collect::<Vec<_>>());
}
