//! `-o` replaces its file whole or not at all, and a closed pipe is quiet.

use std::process::Stdio;

use crate::Folder;

const NAIVE: &str = "define void @f({ float, float } %p) {\n  ret void\n}\n";

#[test]
fn the_input_may_be_the_output() {
    for line in ["lower a.ll --assume naive", "link a.ll"] {
        let folder = Folder::with(&[("a.ll", format!("{NAIVE}\n\n"))]);
        let printed = folder.run(line).out;
        assert_eq!(folder.run(&format!("{line} -o a.ll")).status, 0);
        assert!(printed.contains("@f(") && folder.read("a.ll") == printed, "{printed}");

        let broken = format!("{NAIVE}declare void @g(");
        let folder = Folder::with(&[("a.ll", &broken)]);
        assert_eq!(folder.run(&format!("{line} -o a.ll")).status, 2);
        assert_eq!(folder.read("a.ll"), broken);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_and_nothing_else() {
    let module = format!("; {}\n{NAIVE}", "long ".repeat(2000));
    let folder = Folder::with(&[("a.ll", &module)]);
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" lower a.ll --assume naive -o a.ll";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_eightbyte")]).current_dir(&folder.0);
    let output = shell.output().expect("the shell runs");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && errors.contains("cannot write a.ll"), "{errors}");
    assert_eq!(folder.read("a.ll"), module);
    assert_eq!(std::fs::read_dir(&folder.0).expect("the folder is there").count(), 1);
}

#[test]
fn a_closed_pipe_is_quiet_and_changes_no_status() {
    let closed = || Stdio::from(std::io::pipe().expect("a pipe").1);
    let folder = Folder::with(&[
        ("a.h", "void f(int);"),
        ("b.h", "void f(float);"),
        ("bad.h", "void f(int); int 1;"),
        ("a.ll", NAIVE),
    ]);
    for line in [
        "explain a.h",
        "explain a.h --format json",
        "explain a.h --format html",
        "explain bad.h",
        "explain absent.h",
        "lower a.h",
        "link a.ll",
        #[cfg(unix)]
        "link a.ll -o /dev/stdout",
        "diff a.h b.h",
        "check a.h b.h",
        "targets",
        "completions bash",
        "--help",
        "--nonsense",
    ] {
        let usual = folder.run(line);
        let output = folder.command(line).stdout(closed()).output().expect("the command runs");
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(
            (output.status.code(), &*errors),
            (Some(usual.status), &*usual.errors),
            "{line}"
        );
        let status = folder.command(line).stdout(closed()).stderr(closed()).status();
        assert_eq!(status.expect("the command runs").code(), Some(usual.status), "{line}");
    }
}
