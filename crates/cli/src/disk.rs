//! Reads files as text.

use std::io::Read;
use std::path::Path;

use eightbyte_engine::{Files, MAX_SOURCE, bitcode_error, is_bitcode};

pub struct Text {
    pub name: String,
    pub text: String,
    /// Whether some bytes were not UTF-8 and have been replaced.
    pub is_lossy: bool,
}

/// The file at `path`, or standard input for `-`.
pub fn read(path: &Path) -> Result<Text, String> {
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
    if is_bitcode(&bytes) {
        return Err(format!("{name}: {}", bitcode_error().message));
    }
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Text { name, text: text.into_owned(), is_lossy })
}

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &str) -> Option<String> {
        // A pipe or a device would never end.
        let path = Some(Path::new(path)).filter(|path| path.is_file())?;
        read(path).ok().map(|file| file.text)
    }
}
