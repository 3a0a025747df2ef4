//! The command as a script sees it: output, diagnostics and exit status.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const EXAMPLE: &str = "struct P { double x; int y; };\nstruct Big { long a, b, c; };\nstruct Big f(struct P p, struct Big b);\n";
const NAIVE: &str =
    "define { float, float } @f({ float, float } %p) {\n  ret { float, float } %p\n}\n";

struct Run {
    status: i32,
    out: String,
    errors: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect("JSON")
    }
}

fn run_with(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_eightbyte"));
    command
        .args(arguments)
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().expect("the command starts");
    // A refused call ends before it reads.
    let _ = child.stdin.take().expect("a pipe").write_all(input.as_ref());
    let output = child.wait_with_output().expect("the command ends");
    let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
    Run {
        status: output.status.code().expect("no signal"),
        out: text(output.stdout),
        errors: text(output.stderr),
    }
}

fn run(line: &str, input: impl AsRef<[u8]>) -> Run {
    run_with(&line.split(' ').collect::<Vec<_>>(), input)
}

/// Whether `actual` has everything that `expected` has.
fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => expected
            .iter()
            .all(|(key, expected)| actual.get(key).is_some_and(|actual| holds(actual, expected))),
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(actual, expected)| holds(actual, expected))
        }
        _ => actual == expected,
    }
}

#[test]
fn json_has_the_documented_shape() {
    let expected = json!({ "schema": 1, "target": "x86_64-unknown-linux-gnu", "language": "c", "diagnostics": [],
      "functions": [ { "name": "f",
        "result": { "type": "struct Big", "size": 24, "align": 8, "mode": "sret", "eightbytes": ["MEMORY"],
                    "pointer": { "register": "rdi" }, "pieces": [] },
        "params": [
          { "name": "p", "type": "struct P", "size": 16, "align": 8, "mode": "direct", "eightbytes": ["SSE", "INTEGER"],
            "pieces": [ { "offset": 0, "size": 8, "register": "xmm0" }, { "offset": 8, "size": 4, "register": "rsi" } ] },
          { "name": "b", "type": "struct Big", "size": 24, "align": 8, "mode": "byval", "eightbytes": ["MEMORY"],
            "pieces": [ { "offset": 0, "size": 24, "stack": 0 } ] } ] } ],
      "types": [ { "name": "struct P", "size": 16, "align": 8, "fields": [ { "name": "x", "offset": 0 }, { "offset": 8 } ] }, {} ] });
    let run = run("explain - --format json", EXAMPLE);
    assert!(run.status == 0 && holds(&run.json(), &expected), "{}", run.out);
}

#[test]
fn a_record_under_its_typedefs_name_has_that_alignment() {
    let run = run(
        "explain - --format json -ffreestanding",
        "typedef struct { float x, y; } T __attribute__((aligned(16)));",
    );
    assert!(
        holds(
            &run.json(),
            &json!({ "diagnostics": [], "types": [{ "name": "T", "size": 8, "align": 16 }] })
        ),
        "{}",
        run.out
    );
}

#[test]
fn text_report() {
    insta::assert_snapshot!(run("explain -", EXAMPLE).out);
}

#[test]
fn several_targets_give_an_array() {
    let run = run(
        "explain - --format json --target x86_64-linux-gnu --target x86_64-linux-gnux32",
        "void f(long);",
    );
    let sizes = |size| json!({ "functions": [{ "params": [{ "size": size }] }] });
    assert!(holds(&run.json(), &json!([sizes(8), sizes(4)])), "{}", run.out);
}

#[test]
fn an_error_leaves_the_other_functions_answered_and_writes_no_module() {
    let source = "int good(int);\nint bad(mystery m);\n";
    let explained = run("explain - --format json", source);
    assert_eq!(explained.status, 2);
    assert!(
        explained.errors.contains("<stdin>:2:9") && explained.errors.contains("mystery"),
        "{}",
        explained.errors
    );
    let functions = &explained.json()["functions"];
    assert_eq!(functions[0]["params"][0]["pieces"][0]["register"], "rdi");
    assert_eq!(
        functions[1].as_object().expect("an object").keys().collect::<Vec<_>>(),
        ["error", "name"]
    );

    let folder = tempfile::tempdir().expect("a folder");
    let output = folder.path().join("out.ll");
    assert_eq!(run_with(&["lower", "-", "-o", output.to_str().expect("UTF-8")], source).status, 2);
    assert!(!output.exists());
}

#[test]
fn compiler_options_apply_in_order() {
    let source = "#ifdef WIDE\nvoid f(__m256);\n#else\nvoid f(int);\n#endif\n";
    assert!(run("explain - -std=c11 -mavx -UWIDE -D WIDE", source).out.contains("ymm0"));
    assert!(run("explain - -mavx -DWIDE -UWIDE", source).out.contains("rdi"));
}

#[test]
fn includes_are_found_beside_the_file_and_with_dash_i() {
    let folder = tempfile::tempdir().expect("a folder");
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().expect("a parent"))
            .and_then(|()| std::fs::write(&path, text))
            .expect("written");
        path.to_str().expect("UTF-8").to_owned()
    };
    write("src/near.h", "typedef float Near;");
    let far = write("include/far.h", "typedef char Far;").replace("/far.h", "");
    let main = write("src/main.h", "#include \"near.h\"\n#include <far.h>\nvoid f(Near a, Far b);");
    let run = run_with(&["lower", &main, "-I", &far], "");
    assert!(
        run.out.contains("declare void @f(float %a, i8 signext %b)"),
        "{}{}",
        run.out,
        run.errors
    );
}

#[test]
fn a_variadic_call_is_promoted() {
    let run =
        run_with(&["explain", "-", "--call", "log(char *, float, char)"], "int log(char *, ...);");
    assert!(run.out.contains("double") && run.out.contains("sets al to 1,"), "{}", run.out);
}

#[test]
fn wrong_calls_are_refused_by_name() {
    for (line, input, words) in [
        ("explain - --target sparc-sun-solaris", EXAMPLE.as_bytes(), "sparc-sun-solaris"),
        ("explain - -mregparm=3", EXAMPLE.as_bytes(), "-mregparm=3"),
        ("explain - -march=native", EXAMPLE.as_bytes(), "native"),
        ("explain - --function absent", EXAMPLE.as_bytes(), "absent"),
        ("explain - --target arm64-linux-gun", EXAMPLE.as_bytes(), "aarch64-unknown-linux-gnu"),
        ("explain - --target igc", EXAMPLE.as_bytes(), "reads LLVM IR"),
        ("explain no-such-file.h", b"", "no-such-file.h"),
        ("lower -", b"BC\xC0\xDE\x35\x14", "llvm-dis"),
        (
            "lower -",
            b"declare void @f()\n@s = constant [1 x i8] c\"\xE9\"\n",
            "line 2 is not UTF-8",
        ),
    ] {
        let run = run(line, input);
        assert!(run.status == 2 && run.errors.contains(words), "{line}: {}", run.errors);
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_report() {
    let crlf = format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"/* \xA9 */\n", EXAMPLE.as_bytes()].concat();
    for input in [crlf.into_bytes(), utf16, latin1] {
        assert_eq!(run("explain -", input).out, run("explain -", EXAMPLE).out);
    }
}

#[test]
fn lowering_twice_changes_nothing() {
    let once = run("lower - --assume naive", NAIVE).out;
    assert!(once.contains("define <2 x float> @f(<2 x float>"), "{once}");
    assert_eq!(run("lower -", &once).out, once);
}

#[test]
fn names_stay_text_in_a_terminal_and_in_markup() {
    let source = "target triple = \"x86_64-linux\"\ndeclare void @\"\\1B[31m<img>\"({ float, float } %\"<b>\")\n\x1b[2J";
    let text = run("explain -", source);
    assert!(text.out.contains("<img>") && !(text.out + &text.errors).contains('\x1b'));
    for line in ["lower - --format html", "explain - --format svg"] {
        let markup = run(line, source.trim_end_matches("\x1b[2J")).out;
        assert!(
            markup.contains("&lt;img&gt;") && !markup.contains("<img>") && !markup.contains("<b>"),
            "{markup}"
        );
    }
}

#[test]
fn every_listed_target_is_accepted() {
    let listing = run("targets", "").out;
    assert!(listing.starts_with("x86_64-unknown-linux-gnu "));
    for triple in listing.lines().filter_map(|line| line.split(' ').next()) {
        assert_eq!(
            run(&format!("explain - --format json --target {triple}"), EXAMPLE).json()["target"],
            triple
        );
    }
}

#[test]
fn words_of_a_compile_line_are_accepted_or_refused_by_name() {
    for command in ["explain -", "lower -"] {
        let pasted = run(&format!("{command} -O2 -Wall -Wno-unused -g -c -pthread -fPIC"), EXAMPLE);
        assert_eq!(
            (pasted.status, pasted.out),
            (0, run(command, EXAMPLE).out),
            "{}",
            pasted.errors
        );
        for word in ["-nostdinc", "-Wp,-DX", "-fnonesuch"] {
            let refused = run(&format!("{command} {word}"), EXAMPLE);
            assert!(refused.status == 2 && refused.errors.contains(word), "{}", refused.errors);
        }
    }
    let threaded = "#ifdef _REENTRANT\nvoid f(int);\n#endif\n";
    assert!(run("lower - -pthread", threaded).out.contains("@f(i32"));
}
