//! Files as they were at a git revision.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, Stdio};

use eightbyte_engine::{Files, MAX_SOURCE};

use crate::disk::{self, Disk};

/// A work tree and one of its commits.
pub struct Revision {
    name: String,
    root: PathBuf,
    commit: String,
    /// One process answers for every file, since each `#include` tries several folders.
    batch: RefCell<Child>,
    submodules: RefCell<HashMap<PathBuf, Option<Revision>>>,
    /// What went wrong while a file was looked for, which must not pass for its absence.
    failure: RefCell<Option<String>>,
}

enum Object {
    Blob(Vec<u8>),
    /// A symbolic link that leaves the repository, for this path.
    Outside(PathBuf),
    Missing,
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).stdin(Stdio::null());
    command
}

/// The line that git prints, or its complaint.
fn ask(folder: &Path, arguments: &[&dyn AsRef<OsStr>]) -> Result<String, String> {
    let output =
        git(folder).args(arguments).output().map_err(|error| format!("cannot run git: {error}"))?;
    let line = |bytes| String::from_utf8_lossy(bytes).lines().next().unwrap_or_default().to_owned();
    if output.status.success() { Ok(line(&output.stdout)) } else { Err(line(&output.stderr)) }
}

/// An absolute path with no `.` or `..`. Its folders need not exist any more.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or(path.to_owned()).components() {
        match component {
            Component::ParentDir => {
                normal = normal.canonicalize().unwrap_or(normal);
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    normal
}

impl Revision {
    /// In the repository that holds `file`.
    pub fn open(name: &str, file: &Path) -> Result<Self, String> {
        let file = normal(file);
        let root = ask(file.parent().unwrap_or(&file), &[&"rev-parse", &"--show-toplevel"])
            .map_err(|cause| format!("--base needs a git repository: {cause}"))?;
        let root = Path::new(&root)
            .canonicalize()
            .map_err(|error| format!("cannot read {root}: {error}"))?;
        Self::within(root, name)
    }

    fn within(root: PathBuf, name: &str) -> Result<Self, String> {
        let resolve = |name: &str| {
            ask(&root, &[&"rev-parse", &"--verify", &"--quiet", &"--end-of-options", &name])
        };
        let commit = resolve(name)
            .and_then(|object| resolve(&format!("{object}^{{commit}}")))
            .map_err(|_| {
                format!(
                    "git knows no revision `{name}` in {}; a shallow clone may have to fetch it",
                    root.display()
                )
            })?;
        let mut batch = git(&root);
        batch
            .args(["cat-file", "--batch", "--follow-symlinks"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let batch =
            RefCell::new(batch.spawn().map_err(|error| format!("cannot run git: {error}"))?);
        let (submodules, failure) = Default::default();
        Ok(Self { name: name.to_owned(), root, commit, batch, submodules, failure })
    }

    pub fn main_file(&self, path: &Path) -> Result<String, String> {
        let text = self.tracked(&normal(path))?;
        text.ok_or_else(|| format!("{} is not in the revision `{}`", path.display(), self.name))
    }

    /// Fails if a file could not be looked up.
    pub fn finish(self) -> Result<(), String> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// The path from the root, also where a link leads into the work tree.
    fn relative(&self, path: &Path) -> Option<PathBuf> {
        let mut ancestors: Vec<_> = path.ancestors().collect();
        ancestors.reverse();
        ancestors.into_iter().find_map(|above| {
            let inside = above.canonicalize().ok()?.strip_prefix(&self.root).ok()?.to_owned();
            Some(inside.join(path.strip_prefix(above).ok()?).components().collect())
        })
    }

    fn tracked(&self, path: &Path) -> Result<Option<String>, String> {
        let Some(relative) = self.relative(path) else { return Ok(None) };
        let parts: Vec<_> = relative.iter().map(OsStr::to_string_lossy).collect();
        let object = self.object(&parts.join("/"));
        match object.map_err(|error| format!("cannot read {} from git: {error}", path.display()))? {
            Object::Blob(bytes) => Ok(Some(disk::decode(path.display().to_string(), bytes)?.text)),
            Object::Outside(target) => Ok(Disk.read(&self.root.join(target).to_string_lossy())),
            Object::Missing => self.in_submodule(&relative),
        }
    }

    fn in_submodule(&self, relative: &Path) -> Result<Option<String>, String> {
        let is_submodule =
            |own: &&Path| !own.as_os_str().is_empty() && self.root.join(own).join(".git").exists();
        let Some(folder) = relative.ancestors().filter(is_submodule).last() else {
            return Ok(None);
        };
        let mut submodules = self.submodules.borrow_mut();
        if !submodules.contains_key(folder) {
            let entry = format!("{}:{}", self.commit, folder.to_string_lossy().replace('\\', "/"));
            let commit = ask(&self.root, &[&"rev-parse", &"--verify", &"--quiet", &entry]).ok();
            let revision =
                commit.map(|commit| Self::within(self.root.join(folder), &commit)).transpose()?;
            submodules.insert(folder.to_owned(), revision);
        }
        submodules[folder].as_ref().map_or(Ok(None), |own| own.tracked(&self.root.join(relative)))
    }

    fn object(&self, path: &str) -> io::Result<Object> {
        let batch = &mut *self.batch.borrow_mut();
        let (Some(questions), Some(answers), false) =
            (&mut batch.stdin, &mut batch.stdout, path.contains(['\r', '\n']))
        else {
            return Ok(Object::Missing);
        };
        questions.write_all(format!("{}:{path}\n", self.commit).as_bytes())?;
        // Git says nothing more until it is asked again, so the buffer ends with the answer.
        let (mut answers, mut head) = (BufReader::new(answers), String::new());
        if answers.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut words = head.split_whitespace().rev();
        let Some(size) = words.next().and_then(|size| size.parse::<usize>().ok()) else {
            return Ok(Object::Missing);
        };
        if size > MAX_SOURCE {
            batch.stdin = None;
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = vec![0; size + 1];
        answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(match words.next() {
            Some("blob") => Object::Blob(bytes),
            Some("symlink") => Object::Outside(String::from_utf8_lossy(&bytes).into_owned().into()),
            _ => Object::Missing,
        })
    }

    /// A file that git is told to ignore, such as a generated `config.h`, has no old version.
    fn is_outside_history(&self, path: &Path) -> bool {
        self.relative(path).is_none_or(|own| {
            path.is_file() && ask(&self.root, &[&"check-ignore", &"--quiet", &"--", &own]).is_ok()
        })
    }
}

impl Files for Revision {
    fn read(&self, name: &str) -> Option<String> {
        let path = normal(Path::new(name));
        let text = self.tracked(&path).unwrap_or_else(|failure| {
            self.failure.borrow_mut().get_or_insert(failure);
            None
        });
        text.or_else(|| self.is_outside_history(&path).then(|| Disk.read(name)).flatten())
    }
}

impl Drop for Revision {
    fn drop(&mut self) {
        let batch = self.batch.get_mut();
        (batch.stdin, batch.stdout) = (None, None);
        let _ = batch.wait();
    }
}
