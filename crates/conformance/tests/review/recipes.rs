//! The examples and recipes of `docs/review.md`, run as they stand there.

use std::process::Command;

use eightbyte_conformance::tools::Scratch;

use crate::support::{Run, commit, eightbyte, words, write};

const MANUAL: &str = include_str!("../../../../docs/review.md");

fn fences(language: &str) -> Vec<&'static str> {
    let fence = |text: &'static str| text.strip_prefix(language)?.strip_prefix('\n');
    MANUAL.split("```").skip(1).step_by(2).filter_map(fence).collect()
}

fn bash(scratch: &Scratch, script: &str) -> Run {
    let mut command = Command::new("bash");
    command.args(["-ec", script]).current_dir(scratch.path());
    Run::of(command.env("GITHUB_STEP_SUMMARY", "summary.md").env_remove("CARGO_TARGET_DIR"))
}

#[test]
fn the_examples_print_what_the_manual_shows() {
    let scratch = Scratch::default();
    write(
        &scratch,
        &[
            ("old.h", "struct V {\n  float x, y;\n};\nfloat scale(struct V p, int n);\n"),
            ("new.h", "struct V {\n  float x, y;\n  ~V() {}\n};\nfloat scale(V p, int n);\n"),
            ("api.h", "struct P { int x, y; };\nvoid move(struct P p);\n"),
            ("user.ll", "declare void @move({ i32, i32 })\n"),
        ],
    );
    let examples = fences("console");
    assert_eq!(examples.len(), 2);
    for example in examples {
        let (line, shown) = example.split_once('\n').expect("a command and its output");
        let run = eightbyte(scratch.path(), &words(line)[2..]).expect(1);
        assert!(run.out.starts_with(shown), "{}", run.out);
    }
}

#[test]
fn the_workflow_passes_actionlint_and_fails_on_a_break() {
    let (scratch, workflow) = (Scratch::default(), fences("yaml")[0]);
    write(
        &scratch,
        &[(".github/workflows/abi.yml", workflow), ("include/api.h", "void f(int a);")],
    );
    commit(&scratch, ".");
    scratch.run("actionlint", &[]);

    let script = workflow
        .split("run: |\n")
        .nth(1)
        .and_then(|rest| rest.split("- name:").next())
        .expect("a script");
    for (header, status, verdict) in
        [("void f(int b);", 0, "**Compatible"), ("void f(float b);", 1, "**Breaking")]
    {
        write(&scratch, &[("include/api.h", header), ("summary.md", "")]);
        commit(&scratch, ".");
        bash(&scratch, script).expect(status);
        assert!(scratch.run("cat", &["summary.md"]).starts_with(verdict));
    }
}

#[test]
fn the_rust_recipe_checks_declarations_that_nothing_calls() {
    let scratch = Scratch::default();
    let manifest =
        "[package]\nname = \"ffi\"\nversion = \"0.1.0\"\nedition = \"2024\"\n[workspace]\n";
    let header = "struct Point { double x; int y; };\ndouble distance(struct Point a, struct Point b);\nvoid set_level(unsigned char level);\nvoid forgotten(void);\n";
    let manifest = &[manifest, fences("toml")[0]].concat();
    write(
        &scratch,
        &[("Cargo.toml", manifest), ("src/lib.rs", fences("rust")[0]), ("api.h", header)],
    );
    let errors = bash(&scratch, "cargo check --quiet").expect(0).errors;
    assert_eq!(errors, "", "an ordinary build has no warning");
    let run = bash(&scratch, fences("sh")[0]).expect(0);
    assert!(
        run.out.contains("agree for both symbols") && run.out.contains("  forgotten"),
        "{}",
        run.out
    );

    write(&scratch, &[("src/lib.rs", &fences("rust")[0].replace("level: u8", "level: i8"))]);
    let run = bash(&scratch, fences("sh")[0]).expect(1);
    assert!(run.out.contains("mismatch  set_level"), "{}", run.out);
}
