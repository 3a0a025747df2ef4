//! What C++ adds to the stand-ins: its predefined macros, its library's headers and their model.
//!
//! The headers hold only macros. The types of `library.txt` are known with or without them.

use eightbyte_abi::{Env, Os, Target};

use crate::names::listed;
use crate::preprocess::Extension;
use crate::{Edition, Library, Standard};

const MODEL: &str = include_str!("library.txt");

const HEADERS: &str = "algorithm any array atomic barrier bit bitset charconv chrono codecvt compare \
    complex concepts condition_variable coroutine deque exception execution expected filesystem \
    format forward_list fstream functional future initializer_list iomanip ios iosfwd iostream \
    istream iterator latch limits list locale map mdspan memory memory_resource mutex new numbers \
    numeric optional ostream print queue random ranges ratio regex scoped_allocator semaphore set \
    shared_mutex source_location span spanstream sstream stack stacktrace stdexcept stdfloat \
    stop_token streambuf string string_view strstream syncstream system_error thread tuple \
    type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant vector \
    version ccomplex ciso646 cstdalign cstdbool ctgmath cxxabi.h bits/stdc++.h";
/// The headers that C++ has as `<cname>` too.
const C_HEADERS: &str = "assert ctype errno fenv float inttypes limits locale math setjmp signal \
    stdarg stddef stdint stdio stdlib string time uchar wchar wctype";
/// C's headers whose macros are keywords in C++, or would spoil its names.
const EMPTY_HEADERS: &str = "complex.h tgmath.h stdbool.h stdalign.h stdnoreturn.h iso646.h";

/// Each entry is `NAME VALUE`.
const MACROS: &str = "__GNUG__ 4,__GXX_WEAK__ 1,__GXX_RTTI 1,__EXCEPTIONS 1,__DEPRECATED 1,\
    __STDCPP_THREADS__ 1,__cpp_exceptions 199711L,__cpp_rtti 199711L,and &&,and_eq &=,bitand &,\
    bitor |,compl ~,not !,not_eq !=,or ||,or_eq |=,xor ^,xor_eq ^=,__null 0";
/// By edition, the value of `__cplusplus`, then the `__cpp_` macros that it adds or raises.
const EDITIONS: [(Edition, &str, &str); 7] = [
    (Edition::Cxx98, "199711L", "threadsafe_static_init 200806"),
    (
        Edition::Cxx11,
        "201103L",
        "alias_templates 200704,attributes 200809,constexpr 200704,decltype 200707,\
         delegating_constructors 200604,inheriting_constructors 201511,initializer_lists 200806,\
         lambdas 200907,nsdmi 200809,range_based_for 200907,raw_strings 200710,\
         ref_qualifiers 200710,rvalue_references 200610,static_assert 202306,\
         unicode_characters 200704,unicode_literals 200710,user_defined_literals 200809,\
         variadic_templates 200704",
    ),
    (
        Edition::Cxx14,
        "201402L",
        "binary_literals 201304,constexpr 201304,decltype_auto 201304,digit_separators 201309,\
         generic_lambdas 201304,init_captures 201304,return_type_deduction 201304,\
         sized_deallocation 201309,variable_templates 201304,aggregate_nsdmi 201304",
    ),
    (
        Edition::Cxx17,
        "201703L",
        "aggregate_bases 201603,aligned_new 201606,constexpr 201603,deduction_guides 201703,\
         enumerator_attributes 201411,fold_expressions 201603,guaranteed_copy_elision 201606,\
         hex_float 201603,if_constexpr 201606,inline_variables 201606,namespace_attributes 201411,\
         nested_namespace_definitions 201411,noexcept_function_type 201510,\
         nontype_template_parameter_auto 201606,range_based_for 201603,structured_bindings 202411,\
         variadic_using 201611",
    ),
    (
        Edition::Cxx20,
        "202002L",
        "char8_t 202207,concepts 202002,conditional_explicit 201806,consteval 202211,\
         constexpr 202002,constinit 201907,designated_initializers 201707,impl_coroutine 201902,\
         impl_three_way_comparison 201907,using_enum 201907",
    ),
    (
        Edition::Cxx23,
        "202302L",
        "constexpr 202211,if_consteval 202106,multidimensional_subscript 202211",
    ),
    (Edition::Cxx26, "202400L", "constexpr 202406"),
];

/// What every header of the library defines.
const CONFIGURATION: &str = "#pragma once
#include <stddef.h>
#include <stdint.h>
#if defined __LIBSTDCXX_MODEL__
#define __GLIBCXX__ 20220819
#define _GLIBCXX_RELEASE 12
#ifndef _GLIBCXX_USE_CXX11_ABI
#define _GLIBCXX_USE_CXX11_ABI 1
#endif
#elif defined __LIBCXX_MODEL__
#define _LIBCPP_VERSION 220100
#endif
#if __cplusplus >= 201703L
#define __cpp_lib_any 201606L
#define __cpp_lib_byte 201603L
#define __cpp_lib_filesystem 201703L
#define __cpp_lib_optional 201606L
#define __cpp_lib_string_view 201803L
#define __cpp_lib_variant 202102L
#endif
#if __cplusplus >= 202002L
#define __cpp_lib_char8_t 201907L
#define __cpp_lib_span 202002L
#endif
";

pub fn extension(target: &Target, standard: Standard, library: Option<Library>) -> Extension {
    Extension { macros: macros(target, standard, library), header, model: MODEL }
}

fn macros(target: &Target, standard: Standard, library: Option<Library>) -> String {
    let mut text = String::with_capacity(4 << 10);
    let mut define = |prefix: &str, entry: &str| {
        text.extend(["\n#define ", prefix, entry]);
    };
    // PlayStation has exceptions and RTTI switched off.
    let absent = match target.os {
        Os::Ps4 | Os::Ps5 => "__GXX_RTTI __EXCEPTIONS __cpp_exceptions __cpp_rtti",
        _ if target.is_msvc() => "__GNUG__ __GXX_WEAK__ __GXX_RTTI __EXCEPTIONS",
        _ => "",
    };
    let is_hidden = |entry: &&str| listed(absent, entry.split(' ').next().unwrap_or(""));
    MACROS.split(',').filter(|entry| !is_hidden(entry)).for_each(|entry| define("", entry));
    for (edition, version, features) in
        EDITIONS.into_iter().filter(|entry| entry.0 <= standard.edition)
    {
        features.split(',').for_each(|entry| define("__cpp_", entry));
        define("", &["__cplusplus ", version].concat());
        if target.is_msvc() {
            define("", &["_MSVC_LANG ", version].concat());
        } else if edition == Edition::Cxx11 {
            define("", "__GXX_EXPERIMENTAL_CXX0X__ 1");
        }
    }
    if target.env == Env::Msvc {
        "_CPPRTTI 1,_CPPUNWIND 1,_NATIVE_WCHAR_T_DEFINED 1,_WCHAR_T_DEFINED 1"
            .split(',')
            .for_each(|entry| define("", entry));
    } else if matches!(target.os, Os::Linux | Os::Wasi | Os::Emscripten) {
        define("", "_GNU_SOURCE 1");
    }
    match library {
        Some(Library::LibStdCxx) => define("", "__LIBSTDCXX_MODEL__ 1"),
        Some(Library::LibCxx) => define("", "__LIBCXX_MODEL__ 1"),
        None => {}
    }
    text + "\n"
}

fn header(name: &str) -> Option<String> {
    let common = "#include <__configuration>\n";
    match name.strip_prefix('c').filter(|stem| listed(C_HEADERS, stem)) {
        Some(stem) => Some(format!("{common}#include <{stem}.h>\n")),
        None if name == "__configuration" => Some(CONFIGURATION.into()),
        None if listed(EMPTY_HEADERS, name) => Some(String::new()),
        None => listed(HEADERS, name).then(|| common.into()),
    }
}
