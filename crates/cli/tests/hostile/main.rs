//! Input that is huge, endless, cut short or saved in another form gets its answer or a message.

mod extremes;
mod forms;
mod output;

use std::process::Command;

use tempfile::TempDir;

#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    out: String,
    errors: String,
}

/// A folder of files, in which the command runs.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        for (name, bytes) in files {
            std::fs::write(folder.path().join(name), bytes).expect("the folder is writable");
        }
        Self(folder)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_eightbyte"));
        command.args(line.split(' ')).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        command
    }

    /// Fails on a panic or a signal.
    fn run(&self, line: &str) -> Run {
        let output = self.command(line).output().expect("the command runs");
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        let (out, errors) = (text(output.stdout), text(output.stderr));
        match output.status.code() {
            Some(status @ 0..=2) => Run { status, out, errors },
            _ => panic!("`{line}` ended with {}: {errors}", output.status),
        }
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).expect("the file is there")
    }
}
