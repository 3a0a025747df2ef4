//! The files that came with a request, for `#include` where there is no disk.

use eightbyte_c::Files;
use eightbyte_report::File;
use rustc_hash::FxHashMap;

/// How far down a path its folders are searched, since each is a copy of most of the path.
const DEEPEST_FOLDER: usize = 32;

pub(crate) struct GivenFiles<'a> {
    by_path: FxHashMap<String, &'a str>,
}

/// Without `.`, `..` and doubled separators.
fn normal(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl<'a> GivenFiles<'a> {
    pub(crate) fn new(files: &'a [File]) -> Self {
        Self {
            by_path: files.iter().map(|file| (normal(&file.name), file.text.as_str())).collect(),
        }
    }

    /// Every folder above a file, shallowest first. Someone who drops a project's folder should
    /// not have to say where in it the include path starts.
    pub(crate) fn folders(&self) -> Vec<String> {
        let paths = self.by_path.keys();
        let above = paths.flat_map(|path| {
            let ends = path.match_indices('/').take(DEEPEST_FOLDER);
            ends.enumerate().map(|(depth, (at, _))| (depth + 1, &path[..at]))
        });
        let root = (!self.by_path.is_empty()).then_some((0, "."));
        let folders: std::collections::BTreeSet<_> = above.chain(root).collect();
        folders.into_iter().map(|(_, folder)| folder.to_owned()).collect()
    }
}

impl Files for GivenFiles<'_> {
    fn read(&self, path: &str) -> Option<String> {
        self.by_path.get(&normal(path)).map(|&text| text.to_owned())
    }
}
