//! IR for a C++ header links with clang's code, and never moves a class that knows its address.

use eightbyte_conformance::tools::Scratch;
use eightbyte_conformance::variant::Variant;
use eightbyte_report::Request;

use crate::machine::{Machine, on_each_machine};
use crate::support::{Llvm, lowered_on_request, request};
use crate::targets::for_variant;

const HEADER: &str = "
    struct Anchored { Anchored *self; int n; Anchored(int); Anchored(const Anchored &); ~Anchored(); };
    struct Point { double x; int y; };
    struct Empty {};
    struct Box {
      int n;
      Anchored wrap(Anchored a, Point p) const;
      int unused() { return n; }
    };
    struct Abstract { virtual void never() = 0; };
    namespace space { Point shift(Empty, Point p, Anchored a, char by); }";

/// It uses the stubs of two functions, and defines everything that the header declares.
const PROGRAM: &str = r#"
    extern "C" void trace(unsigned long long);
    #define STUB(symbol, role) __asm__(#symbol "_" #role)
    #define WRAP(role) STUB(_ZNK3Box4wrapE8Anchored5Point, role)
    #define SHIFT(role) STUB(_ZN5space5shiftE5Empty5Point8Anchoredc, role)
    void *operator new(decltype(sizeof 0), void *at) { return at; }
    static int value(const Anchored &a) { return a.self == &a ? a.n : 0xBAD; }
    Anchored::Anchored(int n) : self(this), n(n) {}
    Anchored::Anchored(const Anchored &other) : self(this), n(value(other)) {}
    Anchored::~Anchored() {}
    Anchored Box::wrap(Anchored a, Point p) const { return n + value(a) + p.y; }
    Point space::shift(Empty, Point p, Anchored a, char by) { return { p.x, p.y + value(a) + by }; }

    void wrap_caller(void *, const Box **, Anchored *, Point *) WRAP(caller);
    Anchored wrap_callee(const Box *, Anchored, Point) WRAP(callee);
    void wrap_body(void *result, const Box **box, Anchored *a, Point *p) WRAP(body);
    void wrap_body(void *result, const Box **box, Anchored *a, Point *p) {
      new (result) Anchored((*box)->n + value(*a) + p->y + 0x1000);
    }
    void shift_caller(Point *, Empty *, Point *, Anchored *, char *) SHIFT(caller);

    extern "C" int main() {
      const Box box{ 0x100 }, *self = &box;
      Anchored a(0x20);
      Point p{ 1.5, 3 }, moved;
      alignas(Anchored) char result[sizeof(Anchored)];
      wrap_caller(result, &self, &a, &p);
      trace(value(*(Anchored *)result));
      trace(value(wrap_callee(self, a, p)));
      Empty empty;
      char by = 4;
      shift_caller(&moved, &empty, &p, &a, &by);
      trace(moved.y);
      return 0;
    }"#;

fn stubs(header: &str, variant: Variant) -> Request {
    for_variant(Request { stubs: true, ..request("input.hpp", header) }, variant)
}

#[test]
fn stubs_link_and_run_with_clangs_code() {
    on_each_machine(|_, variant| {
        let machine = Machine::new(variant);
        machine.compile("program.cpp", &[HEADER, PROGRAM].concat(), "-O0");
        machine.assemble(&lowered_on_request(stubs(HEADER, variant)), "-O0");
        let printed = machine.run(&["program.o", "module.o"]);
        let numbers: Vec<_> = printed.lines().map(|line| line.trim_start_matches('0')).collect();
        assert_eq!(numbers, ["123", "1123", "27"], "{}", variant.0);
    });
}

#[test]
fn microsofts_targets_have_source_names_that_llvm_compiles() {
    for triple in ["x86_64-pc-windows-msvc", "aarch64-pc-windows-msvc", "i686-pc-windows-msvc"] {
        // There the class goes in an `inalloca` block, which can only be declared.
        let has_stubs = !triple.starts_with("i686");
        let module =
            lowered_on_request(Request { stubs: has_stubs, ..stubs(HEADER, Variant(triple)) });
        let above = module.lines().take_while(|line| !line.contains("@\"Box::wrap\"(")).last();
        assert!(above.is_some_and(|line| line.starts_with("; ")), "{module}");
        assert_eq!(module.contains("inalloca("), !has_stubs);
        Llvm(22).verify(&module);
        let scratch = Scratch::default();
        scratch.write("module.ll", module);
        scratch.run("llc-22", &["-O0", "-filetype=obj", "module.ll"]);
    }
}
