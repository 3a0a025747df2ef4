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
