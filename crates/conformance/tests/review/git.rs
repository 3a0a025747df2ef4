//! `diff --base` in real repositories.

use eightbyte_conformance::tools::Scratch;

use crate::support::{commit, eightbyte, words, write};

const API: &str = "#include <types.h>\nvoid f(struct S s);\n";
const INT: &str = "struct S { int a; };\n";
const FLOAT: &str = "struct S { float a; };\n";

fn repository(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::default();
    write(&scratch, files);
    commit(&scratch, ".");
    scratch
}

#[test]
fn includes_come_from_the_revision_wherever_the_command_runs() {
    let scratch = repository(&[("lib/api.h", API), ("my include/types.h", INT)]);
    let root = scratch.path();
    eightbyte(root, &["diff", "--base", "HEAD", "lib/api.h", "-I", "my include"]).expect(0);
    write(&scratch, &[("my include/types.h", FLOAT)]);
    let absolute = |path| root.join(path).display().to_string();
    for (folder, file, include) in [
        (root, "lib/api.h".to_owned(), "my include".to_owned()),
        (&root.join("lib"), "./api.h".to_owned(), "../my include/".to_owned()),
        (&std::env::temp_dir(), absolute("lib/api.h"), absolute("my include")),
    ] {
        let run = eightbyte(folder, &["diff", "--base", "HEAD", &file, "-I", &include]).expect(1);
        assert!(
            run.out.contains("`s`: rdi → xmm0") && run.out.contains("- struct S { int a; };"),
            "{}",
            run.out
        );
    }
}

#[test]
fn a_file_that_came_or_went_belongs_to_one_version() {
    let scratch = repository(&[("api.h", API), ("old/types.h", INT)]);
    std::fs::remove_dir_all(scratch.path().join("old")).expect("it is there");
    write(&scratch, &[("new/types.h", FLOAT)]);
    eightbyte(scratch.path(), &words("diff --base HEAD api.h -I new -I old")).expect(1);
    let run = eightbyte(scratch.path(), &words("diff --base HEAD api.h -I new")).expect(2);
    assert!(run.errors.contains("in the old version, cannot find <types.h>"), "{}", run.errors);
}

#[test]
fn ignored_and_outside_files_come_from_the_disk() {
    let scratch = Scratch::default();
    write(
        &scratch,
        &[
            ("repo/api.h", API),
            ("repo/.gitignore", "build\n"),
            ("repo/build/types.h", INT),
            ("sdk/types.h", INT),
        ],
    );
    commit(&scratch, "repo");
    for include in ["repo/build", "sdk"] {
        eightbyte(scratch.path(), &["diff", "--base", "HEAD", "repo/api.h", "-I", include])
            .expect(0);
    }
}

#[cfg(unix)]
#[test]
fn links_and_submodules_are_followed_into_the_past() {
    let scratch = Scratch::default();
    write(&scratch, &[("api.h", API), ("real/types.h", INT), ("vendor/types.h", INT)]);
    std::os::unix::fs::symlink("real", scratch.path().join("linked")).expect("a link");
    commit(&scratch, "vendor");
    commit(&scratch, ".");
    write(&scratch, &[("real/types.h", FLOAT), ("vendor/types.h", FLOAT)]);
    commit(&scratch, "vendor");
    for include in ["linked", "vendor"] {
        eightbyte(scratch.path(), &["diff", "--base", "HEAD", "api.h", "-I", include]).expect(1);
    }
}

#[test]
fn a_wrong_call_names_its_cause() {
    let scratch = repository(&[("api.h", "void f(void);")]);
    write(&scratch, &[("new.h", "void f(void);")]);
    for (line, cause) in [
        ("diff --base nonesuch api.h", "no revision `nonesuch`"),
        ("diff --base=--help api.h", "no revision `--help`"),
        ("diff --base HEAD new.h", "new.h is not in the revision `HEAD`"),
        ("diff --base HEAD api.h new.h", "takes one file"),
        ("diff api.h", "is no patch"),
    ] {
        let run = eightbyte(scratch.path(), &words(line)).expect(2);
        assert!(run.errors.contains(cause) && run.out.is_empty(), "{line}: {}", run.errors);
    }
}
