//! Runs the command, and git.

use std::path::Path;
use std::process::Command;

use eightbyte_conformance::tools::Scratch;

pub struct Run {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| {
            panic!("cannot run {command:?} ({error}); `cargo xtask test` sets up the tools")
        });
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        Self {
            status: output.status.code().expect("no signal"),
            out: text(output.stdout),
            errors: text(output.stderr),
        }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {}", self.errors))
    }

    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.errors);
        self
    }
}

pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

pub fn eightbyte(folder: &Path, arguments: &[&str]) -> Run {
    Run::of(
        Command::new("eightbyte").args(arguments).current_dir(folder).env_remove("CLICOLOR_FORCE"),
    )
}

/// Writes files, with the folders that they need.
pub fn write(scratch: &Scratch, files: &[(&str, &str)]) {
    for (name, text) in files {
        let path = scratch.path().join(name);
        std::fs::create_dir_all(path.parent().expect("a folder"))
            .expect("the scratch folder is writable");
        scratch.write(name, text);
    }
}

/// Commits everything in a folder, which becomes a repository if it is none.
pub fn commit(scratch: &Scratch, folder: &str) {
    let settings = format!(
        "-C {folder} -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false"
    );
    for step in ["init --quiet", "add --all", "commit --quiet --message=step"] {
        scratch.run("git", &words(&format!("{settings} {step}")));
    }
}
