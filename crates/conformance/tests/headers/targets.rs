//! What the reader does by target: conventions, decorated symbols and the types of constants.

use eightbyte_abi::{Arch, Convention, TARGETS, Target};
use eightbyte_c::{Kind, NoFiles, Options, read};
use eightbyte_conformance::errors;
use eightbyte_conformance::tools::clang_ir;

use crate::judge::assert_none;

const DECLARATIONS: &str = r#"
#define A(x) __attribute__((x))
struct Odd { char bytes[13]; };
typedef void A(stdcall) callback(short);
void A(cdecl) with_cdecl(int, char, double);
void __stdcall with_stdcall(int, char, double);
A(fastcall) void with_fastcall(int, char, double);
void with_thiscall(void *, int) A(thiscall);
void A(ms_abi) with_ms_abi(int, ...);
[[gnu::sysv_abi]] void with_sysv_abi(int);
void A(pcs("aapcs")) with_aapcs(float);
void A(pcs("aapcs-vfp")) with_vfp(float);
void __stdcall variadic_stdcall(int, ...);
void __fastcall variadic_fastcall(int, ...);
void __stdcall unprototyped();
struct Odd __stdcall by_value(struct Odd, long double);
void __stdcall labelled(int) __asm__("label");
void __stdcall redeclared(int); void redeclared(int x);
callback from_typedef;
void (__stdcall *returns_stdcall(int))(int);
void *__stdcall returns_pointer(int);
int WinMain(void *, void *, char *, int);
"#;

const CONSTANTS: [&str; 13] = [
    "sizeof(enum { BIG = 0x100000000 })",
    "(enum { ONE = 1 })-1 < 0",
    "sizeof(enum A(packed) { SMALL })",
    "_Alignof(struct A(aligned) { char c; })",
    "sizeof(struct { int A(mode(word)) w; })",
    "__alignof(double) + __alignof(long long[2]) + __alignof(_Complex double)",
    "_Alignof(double) + __alignof(struct { double d; })",
    "'\\xff' < 0",
    "sizeof(L\"ab\") + (L'\\xffff' - 0x10000 < 0)",
    "sizeof(1L) + __builtin_clzl(1)",
    "_Generic(sizeof 0, unsigned: 1, unsigned long: 2, unsigned long long: 3)",
    "sizeof(struct { struct Odd; char c; })",
    "sizeof(struct A(ms_struct) { char c : 2; int i : 3; })",
];

fn differences(triple: &str, target: &Target) -> Vec<String> {
    let mut source = String::from(DECLARATIONS);
    for (index, constant) in CONSTANTS.iter().enumerate() {
        source += &format!("char constant_{index}[1 + ({constant})] = {{ 0 }};\n");
    }
    let unit = read("input.c", &source, target, &Options::default(), &NoFiles);
    let functions = || unit.functions.iter().filter(|function| function.kind == Kind::External);
    source.extend(functions().map(|f| format!("void *use_{0} = (void *){0};\n", f.name)));
    let ir = clang_ir(&source, &["-target", triple, "-std=gnu17"]).replace('"', "");
    let mut found = errors(&unit);
    for function in functions() {
        let symbol = format!(" @{}(", function.ir_symbol().replace('\u{1}', "\\01"));
        let line = ir.lines().find(|line| line.starts_with("declare") && line.contains(&symbol));
        let convention = line.map(|line| {
            let is_there =
                |convention: &Convention| line.contains(&format!(" {} ", convention.keyword()));
            Convention::ALL.into_iter().find(is_there).unwrap_or_default()
        });
        if convention != function.signature.as_ref().ok().map(|signature| signature.convention) {
            found.push(format!("{symbol} is not clang's {line:?}"));
        }
    }
    for (variable, constant) in unit.variables.iter().zip(CONSTANTS) {
        let (name, size) = (unit.types.names.get(variable.name), unit.types.size(variable.ty));
        let is_same = |line: &str| {
            line.starts_with(&format!("@{name} ")) && line.contains(&format!("[{size} x"))
        };
        if !ir.lines().any(is_same) {
            found.push(format!("`{constant}` is not {}", size - 1));
        }
    }
    found
}

#[test]
fn conventions_symbols_and_constants_match_clang() {
    let mut found = Vec::new();
    for entry in TARGETS {
        let target = Target::parse(entry.0).expect("a listed triple");
        // On PlayStation, clang rejects every convention that it would ignore elsewhere.
        if target.arch != Arch::Igc && !target.is_playstation() {
            found.extend(
                differences(entry.0, &target).iter().map(|text| format!("{}: {text}", entry.0)),
            );
        }
    }
    assert_none("targets", &found);
}
