//! Runs the reference tools.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A folder for one test's files. It is removed afterwards, unless the test fails.
pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(tempfile::Builder::new().prefix("eightbyte-").tempdir().expect("a temporary folder"))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.disable_cleanup(true);
            eprintln!("the test's files are kept in {}", self.0.path().display());
        }
    }
}

impl Scratch {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::write(&path, contents).expect("the scratch folder is writable");
        path
    }

    /// Runs a program in this folder. Gives its standard output, or on failure its standard error.
    ///
    /// # Panics
    /// The program is not installed.
    pub fn try_run(&self, program: &str, args: &[&str]) -> Result<String, String> {
        let path = program.strip_prefix("./").map_or(program.into(), |own| self.path().join(own));
        let output = Command::new(path).args(args).current_dir(self.path()).output();
        let output = output.unwrap_or_else(|error| {
            panic!(
                "cannot run `{program}` ({error}); `cargo xtask test` installs the reference tools"
            )
        });
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() {
            return Ok(text(&output.stdout));
        }
        let errors: String = text(&output.stderr).chars().take(4000).collect();
        Err(format!("`{program} {}`: {}\n{errors}", args.join(" "), output.status))
    }

    /// Like [`Self::try_run`], but the program has to succeed.
    pub fn run(&self, program: &str, args: &[&str]) -> String {
        self.try_run(program, args).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Compiles source to IR in the file `output`, with no warnings and with matrices on.
    pub fn clang(&self, source: &str, flags: &[&str], output: &str) -> String {
        self.write("input.c", source);
        let quiet = ["-w", "-Wno-incompatible-ms-struct", "-fno-crash-diagnostics"];
        let fixed = ["-fenable-matrix", "-S", "-emit-llvm", "-o", output];
        self.run("clang-22", &[&quiet[..], &fixed, flags, &["input.c"]].concat())
    }
}

/// Clang's IR for C source.
pub fn clang_ir(source: &str, flags: &[&str]) -> String {
    Scratch::default().clang(source, flags, "-")
}
