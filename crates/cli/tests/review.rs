//! `diff`, `check` and review comments as a script sees them.

use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

const OLD: &str = "#include \"p.h\"\nvoid f(struct P p, int n);\n";
/// Imports `env.f` as `(f32, f32)`.
const WASM: &[u8] = b"\0asm\x01\0\0\0\x01\x06\x01\x60\x02\x7d\x7d\0\x02\x09\x01\x03env\x01f\0\0";

/// The exit status and the output.
fn run(line: &str) -> (i32, String) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let utf16: Vec<_> = format!("\u{feff}{}", OLD.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files: [(&str, &[u8]); 9] = [
        ("old/api.h", OLD.as_bytes()),
        ("old/p.h", b"struct P { float x, y; };\n"),
        ("old/utf16.h", &utf16),
        ("new/api.h", OLD.as_bytes()),
        ("new/p.h", b"struct P {\n  int x, y;\n};\n"),
        ("api.h", OLD.as_bytes()),
        ("edit.patch", b"-void g(int n);\n+void g(long n);\n"),
        ("user.ll", b"declare void @f({ float, float }, i32)\n"),
        ("user.wasm", WASM),
    ];
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().expect("a folder")).expect("it is writable");
        std::fs::write(path, bytes).expect("it is writable");
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_eightbyte"));
    command.args(line.split(' ')).current_dir(&folder).env_remove("CLICOLOR_FORCE");
    let output = command.output().expect("the command runs");
    (output.status.code().expect("no signal"), String::from_utf8(output.stdout).expect("UTF-8"))
}

#[test]
fn the_exit_status_tells_a_break_from_an_error() {
    for (line, status) in [
        ("diff old/api.h old/utf16.h", 0),
        ("diff old/api.h new/api.h", 1),
        ("diff old/api.h api.h", 2),
        ("diff old/api.h nonesuch.h", 2),
        ("diff old/api.h user.wasm", 2),
        ("diff edit.patch", 1),
        ("diff edit.patch --target i686-linux-gnu", 0),
        ("diff edit.patch --target i686-linux-gnu --target aarch64-linux-gnu", 1),
        ("diff edit.patch --format markdown --site javascript:alert(1)", 2),
        ("check old/api.h user.ll --target aarch64-linux-gnu", 0),
        ("check user.ll --header old/api.h", 1),
        ("check old/api.h user.wasm", 1),
        ("check old/p.h user.ll", 2),
        ("explain user.wasm --function g", 2),
    ] {
        assert_eq!(run(line).0, status, "{line}");
    }
}

#[test]
fn each_format_has_its_shape() {
    let lines = [
        "diff old/api.h new/api.h",
        "diff old/api.h new/api.h --format markdown",
        "diff edit.patch --format json",
        "check old/api.h user.ll --format markdown",
        "check old/api.h user.wasm",
        "explain user.wasm",
        "explain user.ll --format markdown",
        "explain old/api.h --format markdown --target x86_64-linux-gnu --target wasm32-wasip1",
    ];
    insta::assert_snapshot!(
        lines.map(|line| format!("$ eightbyte {line}\n{}", run(line).1)).join("\n")
    );
}

/// What the page would find in the comment's link.
fn workspace(line: &str) -> Value {
    let (_, comment) =
        run(&format!("{line} --format markdown --site https://example.com/abi/#old"));
    let (_, payload) = comment.split_once("](https://example.com/abi/#v1=").expect("a link");
    let packed = URL_SAFE_NO_PAD.decode(payload.trim_end_matches([')', '\n'])).expect("base64url");
    serde_json::from_slice(&miniz_oxide::inflate::decompress_to_vec_zlib(&packed).expect("zlib"))
        .expect("JSON")
}

#[test]
fn a_link_holds_the_inputs_their_includes_and_the_view() {
    let diff = workspace("diff old/api.h new/api.h --target aarch64-linux-gnu -DQ='x'");
    assert_eq!(
        (&diff["version"], &diff["source"], &diff["old"]),
        (&json!(1), &json!(OLD), &json!(OLD))
    );
    assert_eq!(
        (&diff["oldFiles"][0]["name"], &diff["files"][0]["name"]),
        (&json!("old/p.h"), &json!("new/p.h"))
    );
    assert_eq!(diff["settings"]["view"], "diff");
    assert_eq!(diff["settings"]["targets"], json!(["aarch64-linux-gnu"]));
    assert_eq!(diff["settings"]["options"], r#"'-DQ='"'"'x'"'"''"#);

    let check = workspace("check old/api.h user.wasm");
    assert_eq!(check["inputs"][1]["wasm"]["functions"][0]["type"]["params"], json!(["f32", "f32"]));
    assert_eq!(workspace("explain old/api.h --function f")["settings"]["function"], "f");
}
