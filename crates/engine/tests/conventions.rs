//! Places on Windows x64, x86, RISC-V, LoongArch, IBM Z and WebAssembly, as clang 22 gives them.

use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Answer, Function, Request};

/// `setting` is a triple and options.
fn request(setting: &str, source: &str) -> Request {
    let mut words = setting.split(' ').map(str::to_owned);
    Request {
        source: source.to_owned(),
        target: words.next(),
        options: words.collect(),
        ..Request::default()
    }
}

/// `result <- first; second`, with a star before the place of an address.
fn brief(answer: &Answer) -> String {
    let params: Vec<_> = answer.params.iter().map(|value| value.places()).collect();
    let pops = Some(answer.callee_pops).filter(|&size| size > 0);
    let pops = pops.map_or(String::new(), |size| format!(", pops {size}"));
    let text = format!("{} <- {}{pops}", answer.result.places(), params.join("; "));
    text.replace("address in ", "*").replace("address at ", "*")
}

#[track_caller]
fn check_request(request: Request, expected: &[&str]) {
    let context = format!("{:?} {:?}: {}", request.target, request.options, request.source);
    let brief = |function: &Function| match function {
        Function::Answered(answer) => brief(answer),
        Function::Failed { error, .. } => error.clone(),
    };
    let report = Analysis::new(request).report(None, Depth::Detail);
    assert_eq!(report.functions.iter().map(brief).collect::<Vec<_>>(), expected, "{context}");
}

#[track_caller]
fn check(setting: &str, source: &str, expected: &[&str]) {
    check_request(request(setting, source), expected);
}

const VECTOR: &str = "typedef float V __attribute__((vector_size(16))); V f(V a, int b);";

#[test]
fn webassembly() {
    let target = "wasm32-unknown-unknown";
    check(
        target,
        "struct A { struct {} none; double d[1]; }; struct B { _Alignas(8) int i; };
         struct A f(struct A a, struct B b); __int128 g(long double x);",
        &["result0 <- param0; *param1", "*param0 <- param1, param2"],
    );
    check(target, VECTOR, &["*param0 <- param1, param2, param3, param4; param5"]);
    check("wasm32-wasip1 -msimd128", VECTOR, &["result0 <- param0; param1"]);
}

#[test]
fn windows_x64() {
    let (msvc, mingw) = ("x86_64-pc-windows-msvc", "x86_64-w64-windows-gnu");
    check(
        msvc,
        "struct F { float a, b; }; struct C { char c[3]; };
         struct F f(struct F a, double b, struct C c, float d, float e);
         __int128 g(double named, ...);",
        &["rax <- rcx; xmm1; *r8; xmm3; stack+32", "xmm0 <- xmm0, rcx"],
    );
    check(msvc, VECTOR, &["xmm0 <- *rcx; rdx"]);
    let long_double = "long double f(long double x);";
    check(msvc, long_double, &["xmm0 <- xmm0"]);
    check(mingw, long_double, &["*rcx <- *rdx"]);
    check("x86_64-linux-gnu", &format!("__attribute__((ms_abi)) {long_double}"), &["st0 <- *rcx"]);
    let destructor = "struct D { int i; ~D(); }; extern \"C\" D f(D d);";
    check(msvc, destructor, &["nowhere <- rcx", "*rcx <- rdx"]);
    check(mingw, destructor, &["nowhere <- rcx", "*rcx <- *rdx"]);
}

#[test]
fn the_abi_of_riscv_follows_its_options_in_any_order() {
    let source = "struct P { float a; double b; }; void f(float a, double b, struct P p);";
    for (setting, expected) in [
        ("riscv64-linux-gnu", "nowhere <- fa0; fa1; fa2, fa3"),
        ("riscv64gc-unknown-none-elf", "nowhere <- fa0; fa1; fa2, fa3"),
        ("riscv64-unknown-elf", "nowhere <- a0; a1; a2, a3"),
        ("riscv64-linux-gnu -march=rv64imafc_zicsr", "nowhere <- fa0; a0; a1, a2"),
        ("riscv64-linux-gnu -mabi=lp64 -march=rv64gc", "nowhere <- a0; a1; a2, a3"),
        ("riscv64-unknown-elf -march=rva23u64", "nowhere <- fa0; fa1; fa2, fa3"),
        ("riscv32imafc-unknown-none-elf", "nowhere <- fa0; a0, a1; *a2"),
        ("loongarch64-linux-gnu -msoft-float", "nowhere <- a0; a1; a2, a3"),
    ] {
        check(setting, source, &[expected]);
    }
    check(
        "riscv32-linux-gnu -mabi=ilp32e",
        "void f(int, long long, long long, long long split, long long unaligned);",
        &["nowhere <- a0; a1, a2; a3, a4; a5, stack+0; stack+4"],
    );
}

#[test]
fn flattening() {
    let source = "struct A { float f; void *p; }; struct B { float f; int : 0; float g; };
        struct C { struct { float f[1]; } a[2]; }; union U { float f; };
        void f(struct A a, struct B b, struct C c, union U u);";
    check("riscv64-linux-gnu", source, &["nowhere <- a0, a1; a2; fa0, fa1; a3"]);
    check("loongarch64-linux-gnu", source, &["nowhere <- a0, a1; fa0, fa1; fa2, fa3; a2"]);
}

#[test]
fn x86() {
    let (linux, msvc, mingw) = ("i686-linux-gnu", "i686-pc-windows-msvc", "i686-w64-windows-gnu");
    let lone_float = "struct F { float f; }; struct F f(char c);";
    check(linux, lone_float, &["*stack+0 <- stack+4, pops 4"]);
    check(msvc, lone_float, &["eax <- stack+0"]);
    check(mingw, lone_float, &["st0 <- stack+0"]);

    let fastcall =
        "struct I { int i; }; void __attribute__((fastcall)) f(long long a, struct I b, int c);";
    check(linux, fastcall, &["nowhere <- stack+0; stack+8; edx, pops 12"]);
    check(msvc, fastcall, &["nowhere <- stack+0; stack+8; ecx, pops 12"]);

    check(
        "i686-linux-gnu -mregparm=3",
        "void f(int a, float b, long long c, int d); void g(int a, int b, long long c, int d);",
        &["nowhere <- eax; stack+0; edx, ecx; stack+4", "nowhere <- eax; edx; stack+0; stack+8"],
    );
    check("i686-linux-gnu -msse2", VECTOR, &["xmm0 <- xmm0; stack+0"]);
    check(
        msvc,
        "struct D { char c; ~D(); D method(D d, short s); };",
        &["nowhere <- ecx", "*stack+0 <- ecx; stack+4; stack+8, pops 12"],
    );
}

#[test]
fn ibm_z() {
    let target = "s390x-linux-gnu";
    check(
        target,
        "struct C { char c[2]; }; void f(long, long, long, long, long double, struct C, int);",
        &["nowhere <- r2; r3; r4; r5; *r6; stack+166; stack+172"],
    );
    check(target, VECTOR, &["*r2 <- *r3; r4"]);
    check("s390x-linux-gnu -march=z13", VECTOR, &["v24 <- v24; r2"]);
    check("s390x-linux-gnu -mno-vx -march=z13", VECTOR, &["*r2 <- *r3; r4"]);
}

/// With 2^100 paths to its innermost member, a walk that forgets where it was would never end.
#[test]
fn types_that_double_at_each_level_are_answered() {
    let doubled = |keyword: &str, innermost: &str| {
        let level = |n: usize| format!("{keyword} T{} {{ {keyword} T{n} a, b; }};", n + 1);
        format!("{keyword} T0 {{ {innermost} }}; {}", (0..100).map(level).collect::<String>())
    };
    let empty = doubled("struct", "") + "struct S { struct T100 e; float f; }; void f(struct S s);";
    check("wasm32-unknown-unknown", &empty, &["nowhere <- param0"]);
    check("riscv64-linux-gnu", &empty, &["nowhere <- fa0"]);
    let small = doubled("union", "int i;") + "union T100 f(void);";
    check("i686-pc-windows-msvc", &small, &["eax <- "]);
    let long = "struct S { float f; struct {} e[1LL << 40]; }; void f(struct S s);";
    check("riscv64-linux-gnu", long, &["nowhere <- fa0"]);
}

#[test]
fn system_v_functions_keep_the_rules_of_cxx() {
    check(
        "x86_64-pc-windows-msvc",
        "struct S { int i; __attribute__((sysv_abi)) S method(int n); };",
        &["*rsi <- rdi; rdx"],
    );
    let null = "struct N { decltype(nullptr) p; }; extern \"C\" void f(N n, decltype(nullptr) p);";
    check("x86_64-linux-gnu", null, &["nowhere <- stack+0; rdi"]);
}

#[test]
fn an_array_in_naive_ir_travels_as_a_struct_that_holds_it() {
    let source = "declare void @f([1 x float], [0 x i32], [2 x float])";
    for (target, expected) in [
        ("wasm32-unknown-unknown", "nowhere <- param0; nowhere; *param1"),
        ("riscv64-linux-gnu", "nowhere <- fa0; nowhere; fa1, fa2"),
        ("s390x-linux-gnu", "nowhere <- r2; *r3; r4"),
    ] {
        check(target, source, &[expected]);
    }
}

#[test]
fn a_call_with_no_prototype_is_not_variadic() {
    let source = "typedef int V __attribute__((vector_size(16))); struct B { int a[9]; } f();";
    let called =
        |setting| Request { calls: vec!["f(double, V)".to_owned()], ..request(setting, source) };
    check_request(called("x86_64-pc-windows-msvc"), &["*rcx <- ", "*rcx <- xmm1; *r8"]);
    check_request(
        called("i686-linux-gnu -msse2 -mregparm=3"),
        &["*eax <- ", "*eax <- stack+0; xmm0"],
    );
    check_request(called("riscv64-linux-gnu"), &["*a0 <- ", "*a0 <- fa0; a1, a2"]);
    check_request(called("s390x-linux-gnu -march=z13"), &["*r2 <- ", "*r2 <- f0; v24"]);

    let report = Analysis::new(called("wasm32-wasip1 -msimd128")).report(None, Depth::Detail);
    let params = |function: &Function| match function {
        Function::Answered(answer) => answer.wasm_type.as_ref().map(|ty| ty.params.join(" ")),
        Function::Failed { .. } => None,
    };
    let found: Vec<_> = report.functions.iter().filter_map(params).collect();
    assert_eq!(found, ["i32", "i32 f64 v128"]);
}
