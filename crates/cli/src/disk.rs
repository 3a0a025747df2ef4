//! Reads and writes files.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use eightbyte_engine::{Files, MAX_SOURCE, bitcode_error, is_bitcode, replaced_in_ir};
use eightbyte_report::File;

pub struct Text {
    pub name: String,
    pub text: String,
    /// Whether some bytes were not UTF-8 and have been replaced.
    is_lossy: bool,
}

impl Text {
    /// Why this text, if it is IR, cannot be written out again: a string has lost a byte.
    pub fn damage(&self) -> Option<String> {
        let at = self.is_lossy.then(|| replaced_in_ir(&self.text))??;
        let line = self.text[..at].matches('\n').count() + 1;
        Some(format!(
            "{}: line {line} is not UTF-8, and its string would not come back as it is: \
             write each such byte as an escape, such as `\\E9`",
            self.name
        ))
    }
}

impl From<Text> for File {
    fn from(Text { name, text, .. }: Text) -> Self {
        Self { name, text }
    }
}

/// The text of the file at `path`, or of standard input for `-`.
pub fn read(path: &Path) -> Result<Text, String> {
    let (name, bytes) = read_bytes(path)?;
    decode(name, bytes)
}

/// The name and bytes of the file at `path`, or of standard input for `-`.
pub fn read_bytes(path: &Path) -> Result<(String, Vec<u8>), String> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let failure = |error| format!("cannot read {name}: {error}");
    let too_large = || format!("{name} is larger than {} MiB", MAX_SOURCE >> 20);
    let (source, size): (Box<dyn Read>, u64) = match is_stdin {
        true => (Box::new(std::io::stdin()), 0),
        false => {
            let file = std::fs::File::open(path).map_err(failure)?;
            let size = file.metadata().map_err(failure)?.len();
            (Box::new(file), size)
        }
    };
    if size > MAX_SOURCE as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if source.take(MAX_SOURCE as u64 + 1).read_to_end(&mut bytes).map_err(failure)? > MAX_SOURCE {
        return Err(too_large());
    }
    Ok((name, bytes))
}

pub fn decode(name: String, bytes: Vec<u8>) -> Result<Text, String> {
    if is_bitcode(&bytes) {
        return Err(format!("{name}: {}", bitcode_error().message));
    }
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
    let text = match text {
        // The bytes are the text, and need no copy.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
        text => text.into_owned(),
    };
    Ok(Text { name, text, is_lossy })
}

/// Replaces the file whole or not at all. A link is followed, and a device or a pipe is written to.
pub fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    let fill = |file: &std::fs::File| {
        let mut out = io::BufWriter::with_capacity(1 << 16, file);
        contents(&mut out).and_then(|()| out.flush())
    };
    let replace = || {
        let old = std::fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fill(&std::fs::File::create(path)?);
        }
        let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        // Made as `File::create` makes it, so that a new file gets the usual permissions.
        let new = tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(&path), |path| std::fs::File::create_new(path))?;
        if let Some(old) = old {
            new.as_file().set_permissions(old.permissions())?;
        }
        fill(new.as_file())?;
        new.persist(path).map(drop).map_err(|failure| failure.error)
    };
    match replace() {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write {}: {error}", path.display()))
        }
        _ => Ok(()),
    }
}

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> Option<String> {
        // A pipe or a device would never end.
        let found = std::fs::metadata(path).ok().filter(std::fs::Metadata::is_file)?;
        let size = Some(found.len()).filter(|&size| size <= MAX_SOURCE as u64)?;
        let mut bytes = Vec::with_capacity(size as usize);
        std::fs::File::open(path).ok()?.take(size).read_to_end(&mut bytes).ok()?;
        decode(String::new(), bytes).ok().map(|file| file.text)
    }

    fn exists(&self, path: &str) -> bool {
        Path::new(path).is_file()
    }
}
