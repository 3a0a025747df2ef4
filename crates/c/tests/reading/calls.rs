//! `--call`.

use eightbyte_c::{Kind, Options};

use crate::{assert_sound, unit_with};

const DECLARATIONS: &str = "struct P { float x, y; }; enum __attribute__((packed)) E { A };
    int log_to(int level, const char *format, ...); int old(); int plain(long);
    struct Sink { void (*write)(char, ...); }; void bad(foo_t, ...);";

/// The call's types, with `|` after the named ones, or its error.
fn call(text: &str) -> String {
    let unit =
        unit_with(DECLARATIONS, &Options { calls: vec![text.into()], ..Options::default() }, &[]);
    assert_sound(&unit);
    let call =
        unit.functions.last().filter(|call| call.kind == Kind::Call).expect("the call is listed");
    call.signature.as_ref().map_or_else(
        |error| error.message.clone(),
        |signature| {
            let mut types: Vec<_> =
                signature.params.iter().map(|&ty| unit.types.spell(ty)).collect();
            types.insert(signature.fixed, "|".into());
            types.join(" ")
        },
    )
}

#[test]
fn arguments_are_converted_or_promoted() {
    for (text, expected) in [
        (
            "log_to(char, char *, float, bool, unsigned short, enum E, struct P)",
            "int const char * | double int int int struct P",
        ),
        (
            "log_to(int, char[4], int[2], void(void), _Float16, _BitInt(3), const uint64_t)",
            "int const char * | int * void (*)(void) _Float16 _BitInt(3) uint64_t",
        ),
        ("log_to(int level, const char *format)", "int const char * |"),
        ("printf(const char *, double, struct P);", "const char * | double struct P"),
        ("old(float, char)", "double int |"),
        ("plain(int)", "long |"),
        ("Sink.write(char, char)", "char | int"),
    ] {
        assert_eq!(call(text), expected);
    }
}

#[test]
fn a_call_that_does_not_fit_says_why() {
    for (text, expected) in [
        ("log_to(int)", "takes at least 2 arguments, not 1"),
        ("plain(int, int)", "takes 1 argument, not 2"),
        ("printf(double)", "which `double` does not convert to"),
        ("printf(const char *, ...)", "not `...`"),
        ("printf(const char *, bar_t)", "unknown type `bar_t`"),
        ("printf(const char *, 1.5)", "expected a parameter's type"),
        ("bad(int)", "unknown type `foo_t`"),
        ("nowhere(int)", "`nowhere` is not declared"),
        ("printf", "expected a call such as"),
        ("", "expected a call such as"),
    ] {
        assert!(call(text).contains(expected), "{text}: {}", call(text));
    }
}
