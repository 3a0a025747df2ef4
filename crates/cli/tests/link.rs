//! `eightbyte link` as a script sees it.

use std::process::Command;

const A: &[u8] = b"%T = type { i8 }\n@g = global %T zeroinitializer\n";
const OLD: &str = "old contents";

/// The exit status, what `out.ll` then holds, and standard error.
fn link(second: &[u8]) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for (name, bytes) in [("a.ll", A), ("b.ll", second), ("out.ll", OLD.as_bytes())] {
        std::fs::write(folder.path().join(name), bytes).expect("the folder is writable");
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_eightbyte"));
    command.args(["link", "a.ll", "b.ll", "-o", "out.ll"]).env_remove("CLICOLOR_FORCE");
    let run = command.current_dir(&folder).output().expect("the command runs");
    assert!(run.stdout.is_empty());
    let written = std::fs::read_to_string(folder.path().join("out.ll")).expect("it is there");
    (run.status.code(), written, String::from_utf8_lossy(&run.stderr).into_owned())
}

#[test]
fn the_linked_module_is_written() {
    let second =
        "\u{feff}%T = type { i64 }\r\ndefine void @f(ptr sret(%T)) {\r\n  ret void\r\n}\r\n";
    let linked = "%T = type { i8 }\n%T.0 = type { i64 }\n\n@g = global %T zeroinitializer\n\n\
        define void @f(ptr sret(%T.0)) {\n  ret void\n}\n";
    assert_eq!(link(second.as_bytes()), (Some(0), linked.to_owned(), String::new()));
}

#[test]
fn an_error_leaves_the_output_alone() {
    let cases: [(&[u8], &[&str]); 3] = [
        (A, &["`@g` is defined in both a.ll and b.ll", "b.ll:2:1", "a.ll:2:1"]),
        (b"\n@s = constant [1 x i8] c\"\xE9\"", &["b.ll: line 2 is not UTF-8"]),
        (b"BC\xC0\xDE", &["b.ll", "llvm-dis"]),
    ];
    for (second, words) in cases {
        let (status, written, errors) = link(second);
        assert_eq!((status, &*written), (Some(2), OLD));
        assert!(words.iter().all(|word| errors.contains(word)), "{errors}");
    }
}
