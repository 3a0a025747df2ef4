//! The library models against the real headers of libstdc++ and libc++.

use eightbyte_conformance::scale;
use eightbyte_conformance::tools::Scratch;

use crate::judge::{Case, HOME, assert_none, differences};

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
    std::optional<std::optional<char>>;std::optional<std::optional<std::optional<bool>>>;\
    std::optional<std::pair<std::optional<int>, char>>;std::optional<std::optional<std::string>>;\
    std::optional<std::optional<std::unique_ptr<int>>>;std::optional<std::optional<MoveOnly>>;\
    std::optional<const std::optional<short>>;std::optional<MoveOnly>;std::array<std::optional<MoveOnly>, 1>;\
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
    let cases = variants
        .iter()
        .take(scale(2, 4))
        .map(|flags| Case::new(&text, HOME, &[flags, &["-std=c++20"][..]].concat()));
    assert_none(&cases.flat_map(|case| differences(&case)).collect::<Vec<_>>());
}

/// Each target's C library and libstdc++ are Debian's cross packages; libc++'s headers are the same for all.
#[test]
fn models_match_the_real_libraries_on_other_targets() {
    let text = text(scale(29, 3));
    let triples = [
        "aarch64-linux-gnu",
        "i686-linux-gnu",
        "arm-linux-gnueabihf",
        "riscv64-linux-gnu",
        "powerpc64le-linux-gnu",
        "s390x-linux-gnu",
    ];
    let mut found = Vec::new();
    for folder in triples.into_iter().take(scale(1, triples.len())) {
        let (triple, c) = (folder.replace("arm-", "armv7-"), format!("/usr/{folder}/include"));
        for (library, folders) in [
            ("libstdc++", vec![format!("{c}/c++/12"), format!("{c}/c++/12/{folder}")]),
            ("libc++", vec!["/usr/include/c++/v1".into()]),
        ] {
            let mut case = Case::new(
                &text,
                &triple,
                &[
                    "-std=c++20",
                    "-nostdlibinc",
                    &format!("-stdlib={library}"),
                    &format!("-idirafter{c}"),
                ],
            );
            case.flags.extend(folders.iter().map(|folder| format!("-isystem{folder}")));
            found.extend(differences(&case));
        }
    }
    assert_none(&found);
}

/// A symbol spells the tag behind a typedef, so each stand-in has to have glibc's.
#[test]
fn built_in_types_have_the_names_of_glibcs() {
    let headers = "dirent.h fenv.h glob.h iconv.h inttypes.h locale.h netdb.h netinet/in.h poll.h pthread.h regex.h sched.h \
        semaphore.h setjmp.h signal.h spawn.h stdarg.h stdio.h stdlib.h sys/resource.h sys/select.h sys/socket.h sys/stat.h \
        sys/types.h termios.h time.h uchar.h wchar.h wctype.h immintrin.h";
    let mut text: String =
        headers.split(' ').map(|header| format!("#include <{header}>\n")).collect();
    let names = include_str!("../../../c/src/builtin/types.txt")
        .lines()
        .skip_while(|line| !line.is_empty());
    let names: std::collections::BTreeSet<_> = names
        .filter_map(|line| line.split(' ').next())
        .filter(|name| !name.is_empty() && !name.contains(':') && *name != "char8_t")
        .collect();
    text.extend(names.iter().map(|name| format!("void takes_{name}({name} *);\n")));
    // Only the names that both have can be compared.
    let scratch = Scratch::default();
    scratch.write("probes.h", "");
    let errors = Case::new(&text, HOME, &[]).clang(&scratch, &["-fsyntax-only"]).stderr;
    let errors = String::from_utf8_lossy(&errors);
    let known = (1..)
        .zip(text.lines())
        .filter(|(number, _)| !errors.contains(&format!("input.cpp:{number}:")));
    let case = Case::new(known.flat_map(|(_, line)| [line, "\n"]).collect::<String>(), HOME, &[]);
    let unit = case.read();
    let functions: Vec<_> = unit
        .functions
        .iter()
        .filter(|f| f.cxx.as_ref().is_some_and(|cxx| cxx.unmangled.is_none()))
        .collect();
    scratch.write(
        "probes.h",
        functions.iter().map(|f| format!("auto use_{0} = {0};\n", f.name)).collect::<String>(),
    );
    let ir =
        String::from_utf8_lossy(&case.clang(&scratch, &["-S", "-emit-llvm", "-o", "-"]).stdout)
            .into_owned();
    let wrong = functions.iter().filter(|function| !ir.contains(&format!("@{}(", function.symbol)));
    assert_none(&wrong.map(|function| function.symbol.clone()).collect::<Vec<_>>());
    assert!(functions.len() > 150, "{}", functions.len());
}
