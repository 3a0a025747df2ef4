//! The words: each value's sentence, its steps and its advice.

use eightbyte_engine::{Analysis, Depth, render};
use eightbyte_report::Request;

const SOURCE: &str = "
struct big { char flag; long key; char last; };
struct __attribute__((packed)) tight { char a; short b; };
struct mixed { float f; int : 32; union { double d; int i; }; };
struct pair { long a, b; };
struct skewed { __bf16 a; _Alignas(8) float b; };
union wide { long double x; int i; };
union clash { long double x; double d; };
union half { __m128 v; long n; };
struct open { int n; char rest[]; };
struct none {};

struct big memory(struct tight t, union wide w, union clash c, struct open o, __m256 v);
_Complex long double registers(struct mixed m, union half h, struct skewed s, struct none n, short e);
void shortage(int a, int b, int c, int d, int e, struct pair p, long double x, _Atomic int q);
";

#[test]
fn every_rule_has_words() {
    let report = Analysis::new(Request { source: SOURCE.to_owned(), ..Request::default() })
        .report(None, Depth::Detail);
    insta::assert_snapshot!(render::text(&report, false));
}

#[test]
fn a_wide_union_counts_the_members_that_change_nothing() {
    let floats: String = (0..1000).map(|at| format!("float m{at};")).collect();
    let source = format!("union U {{ {floats} int last; }}; void f(union U u);");
    let report =
        Analysis::new(Request { source, ..Request::default() }).report(None, Depth::Detail);
    let steps = &report.functions[0].answer().expect("an answer").params[0].steps;
    let texts: Vec<_> = steps[256..].iter().map(|step| step.text.as_str()).collect();
    assert_eq!(
        texts[..2],
        [
            "`m255` is SSE: eightbyte 0 stays SSE. The next 744 steps change no class either.",
            "`last` is INTEGER: in eightbyte 0, SSE and INTEGER give INTEGER."
        ]
    );
}
