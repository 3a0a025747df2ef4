//! `#include` (C23 6.10.3): the file's folder, then `-I`, then the built-in headers.

use eightbyte_abi::Target;
use eightbyte_report::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::system::{self, Holds};
use super::{Frame, Preprocessor};
use crate::lex::Lexer;
use crate::names::Name;
use crate::platform::{Platform, multiarch_folder};
use crate::token::{Kind, Token, flag};
use crate::{Files, Options, Source, builtin, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    First,
    /// `#include_next`: go on from the folder after the current file's.
    Next,
    /// `#import`.
    Once,
}

pub struct Includes<'a> {
    files: &'a dyn Files,
    folders: Vec<Folder>,
    /// Every path that was asked for, tidied, and its source if it has one.
    known: FxHashMap<String, Option<u16>>,
    /// One for each source.
    states: Vec<FileState>,
    source_bytes: usize,
    included_bytes: usize,
    count: usize,
    /// The file that the first line marker names: the main file of preprocessed text.
    pub first_marked: Option<Name>,
}

struct Folder {
    path: String,
    holds: Option<Holds>,
}

#[derive(Clone, Copy, Default)]
struct FileState {
    /// While this macro is defined, reading the file gives nothing.
    guard: Option<Name>,
    once: bool,
    first_token: Option<usize>,
}

struct Found {
    file: u16,
    folder: Option<usize>,
    system: u8,
}

impl<'a> Includes<'a> {
    pub fn new(target: &Target, options: &Options, files: &'a dyn Files) -> Self {
        let mut paths: Vec<String> = Vec::new();
        let given = options.include_dirs.iter().chain(&options.system_dirs).map(|dir| tidy(dir));
        // Debian keeps half of glibc's headers in a folder of their own, which compilers know of.
        let multiarch = given
            .clone()
            .filter(|dir| dir.ends_with("usr/include"))
            .filter_map(|dir| Some(format!("{dir}/{}", multiarch_folder(target)?)));
        for path in given.chain(multiarch) {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        Self {
            files,
            folders: paths.into_iter().map(|path| Folder { path, holds: None }).collect(),
            known: FxHashMap::default(),
            states: Vec::new(),
            source_bytes: 0,
            included_bytes: 0,
            count: 0,
            first_marked: None,
        }
    }

    pub fn set_guard(&mut self, file: u16, guard: Name) {
        self.states[file as usize].guard = Some(guard);
    }

    pub fn set_once(&mut self, file: u16) {
        self.states[file as usize].once = true;
    }

    fn is_system(&mut self, folder: usize, name: &str) -> bool {
        let (files, Folder { path, holds }) = (self.files, &mut self.folders[folder]);
        system::is_system_name(name, || {
            *holds.get_or_insert_with(|| Holds::probe(|name| files.exists(&join(path, name))))
        })
    }
}

fn join(folder: &str, name: &str) -> String {
    match folder {
        "" => name.into(),
        _ if folder.ends_with('/') => [folder, name].concat(),
        _ => [folder, "/", name].concat(),
    }
}

/// A path without `.` and empty parts.
fn tidy(path: &str) -> String {
    rebuild(path, |_, _| false)
}

/// A path without `..` either. Where a folder is a link, this may name another file.
fn shorten(path: &str) -> String {
    rebuild(path, |last, part| part == ".." && last != "..")
}

fn rebuild(path: &str, cancel: fn(&str, &str) -> bool) -> String {
    if !path.contains("./")
        && !path.contains("//")
        && !path.contains('\\')
        && !path.ends_with(['/', '.'])
    {
        return path.into();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        match parts.last() {
            Some(last) if cancel(last, part) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    let root = match path.as_bytes() {
        [b'\\', b'\\', ..] => "//",
        [b'/' | b'\\', ..] => "/",
        _ => "",
    };
    [root, &parts.join("/")].concat()
}

impl Preprocessor<'_> {
    pub(super) fn add_main(&mut self, main: Source) {
        self.includes.known.insert(shorten(&main.name), Some(0));
        let name = main.name.clone();
        if self.add_source(main).is_none() {
            self.out.sources.push(Source { name, text: String::new() });
        }
    }

    pub(super) fn add_source(&mut self, source: Source) -> Option<u16> {
        self.includes.source_bytes += source.text.len();
        if self.includes.source_bytes > limits::SOURCE_BYTES {
            self.stop(Span::default(), "the input is over", limits::SOURCE_BYTES >> 20, "MiB");
        } else if self.out.sources.len() == limits::FILES {
            self.stop(Span::default(), "the input has more than", limits::FILES, "files");
        } else {
            self.out.sources.push(source);
            self.includes.states.push(FileState::default());
            return Some(self.out.sources.len() as u16 - 1);
        }
        None
    }

    pub(super) fn first_token_of(&mut self, file: u16) -> usize {
        let (text, names) = (&self.out.sources[file as usize].text, &mut self.out.names);
        let known = &mut self.includes.states[file as usize].first_token;
        *known.get_or_insert_with(|| {
            Lexer::new(file, 0).next(text, &mut names.symbols).start as usize
        })
    }

    pub(super) fn include(&mut self, at: Token, search: Search) {
        let text = &self.out.sources[at.file as usize].text;
        let header = self.frame.lexer.header_name(text).map(String::from).or_else(|| {
            let line = self.rest_of_line();
            self.header_from_tokens(at, &line)
        });
        let span = Span { end: self.frame.lexer.position as u32, ..at.span() };
        self.skip_line();
        let Some(header) = header else { return self.unnamed_include(span) };
        // Windows code spells these in any case, as in `<PshPack1.h>`.
        let lower = || Some(header.to_ascii_lowercase()).filter(|name| name.contains("pack"));
        match self.find(&header, search).or_else(|| self.find(&lower()?, search)) {
            Some(found) => self.enter(found, span, search),
            None => self.missing(&header, span),
        }
    }

    pub(super) fn has_include(&mut self, at: Token, operand: &[Token], search: Search) -> bool {
        let header = self.header_from_tokens(at, operand);
        // A compiler's header that would defer to the C library's does better than our stand-in.
        let defers = search == Search::Next && self.frame.system != 0;
        let built_in = Some(self.includes.folders.len());
        let found = header.and_then(|header| self.find(&header, search));
        found.is_some_and(|found| !defers || found.folder != built_in)
    }

    fn header_from_tokens(&mut self, at: Token, tokens: &[Token]) -> Option<String> {
        let header = match tokens.first()?.kind {
            Kind::Less | Kind::String => self.joined(tokens),
            _ => {
                let expanded = self.expand_list(at, tokens);
                self.joined(&expanded)
            }
        };
        matches!(header.as_bytes(), [b'<', .., b'>'] | [b'"', .., b'"']).then_some(header)
    }

    fn unnamed_include(&mut self, span: Span) {
        let text = &self.out.sources[span.file as usize].text[span.range()];
        let operand = text.split_whitespace().last().unwrap_or("").to_owned();
        if operand.starts_with(|c: char| c.is_ascii_uppercase() || c == '_') {
            // Named by a macro that nothing defines, as with `#include FT_FREETYPE_H`.
            self.missing(&operand, span);
        } else {
            self.out.doubts.note_missing("include", self.frame.system);
            self.error(span, "expected \"name\" or <name> after `#include`");
        }
    }

    fn missing(&mut self, header: &str, span: Span) {
        self.out.doubts.note_missing(header, self.frame.system);
        let name = header.trim_matches(['<', '>', '"']);
        self.out.lacks_cxx_header |= match name.rsplit_once('.') {
            Some((_, ending)) => matches!(ending, "hpp" | "hh" | "hxx"),
            None => name.len() < header.len(),
        };
        self.missing_packing_header(header, span);
        self.doubt_gap(span, header);
        let warning = Diagnostic::warning(span, format!("cannot find {header}; reading goes on"));
        self.report(warning.with_help("give its folder with -I, or add the file"));
        self.stopped |= self.yields_to_cxx && self.out.lacks_cxx_header;
    }

    fn find(&mut self, header: &str, search: Search) -> Option<Found> {
        let (name, frame) = (&header[1..header.len() - 1], self.frame);
        let built_in = self.includes.folders.len();
        if name.starts_with('/') {
            let system = if name.starts_with("/usr/") && system::is_system_path(name) {
                flag::SYSTEM
            } else {
                0
            };
            return Some(Found { file: self.load(name)?, folder: None, system });
        }
        if let Some(found) = self.cxx_stand_in(header) {
            return Some(found);
        }
        let first = match (search, frame.folder) {
            (Search::Next, Some(folder)) => folder + 1,
            // The built-in headers keep to one another.
            (_, Some(folder)) if folder == built_in => built_in,
            _ => 0,
        };
        if header.starts_with('"') && first == 0 && search != Search::Next {
            let includer = &self.out.sources[frame.lexer.file as usize].name;
            let folder = includer.rfind(['/', '\\']).map_or("", |slash| &includer[..=slash]);
            if let Some(file) = self.load(&join(folder, name)) {
                return Some(Found { file, folder: frame.folder, system: frame.system });
            }
        }
        for index in first..built_in {
            let Some(file) = self.load(&join(&self.includes.folders[index].path, name)) else {
                continue;
            };
            if search == Search::Next && file == frame.lexer.file {
                continue;
            }
            let is_system = frame.system != 0 || self.includes.is_system(index, name);
            let system = if is_system && file != 0 { flag::SYSTEM } else { 0 };
            return Some(Found { file, folder: Some(index), system });
        }
        let file = self.load_built_in(name).filter(|_| first <= built_in)?;
        Some(Found { file, folder: Some(built_in), system: flag::SYSTEM })
    }

    /// The stand-in for a header of the C++ library. It comes before the library's own, which is
    /// beyond this reader, but not before a project's header of that name.
    fn cxx_stand_in(&mut self, header: &str) -> Option<Found> {
        let name = &header[1..header.len() - 1];
        let text = (self.extension?.header)(name)?;
        let (files, includer) =
            (self.includes.files, &self.out.sources[self.frame.lexer.file as usize].name);
        let beside = includer.rfind(['/', '\\']).map_or("", |slash| &includer[..=slash]);
        let folders = self.includes.folders.iter().map(|folder| folder.path.as_str());
        let has = |folder, name| files.exists(&join(folder, name));
        let is_projects = |folder| {
            has(folder, name)
                && !["streambuf", "stdarg.h", "stdlib.h"].into_iter().any(|name| has(folder, name))
        };
        let path = format!("<built-in>/c++/{name}");
        let file = match self.includes.known.get(&path) {
            Some(&known) => known,
            None if folders.chain(header.starts_with('"').then_some(beside)).any(is_projects) => {
                None
            }
            None => self.add_source(Source { name: path.clone(), text }),
        };
        self.includes.known.insert(path, file);
        Some(Found { file: file?, folder: None, system: flag::SYSTEM })
    }

    fn load(&mut self, path: &str) -> Option<u16> {
        let short = shorten(path);
        if let Some(&known) = self.includes.known.get(&short) {
            return known;
        }
        let (files, mut name) = (self.includes.files, tidy(path));
        let mut text = files.read(&name);
        if text.is_none() && name != short {
            (text, name) = (files.read(&short), short.clone());
        }
        let file = text.and_then(|text| self.add_source(Source { name, text }));
        self.includes.known.insert(short, file);
        file
    }

    fn load_built_in(&mut self, name: &str) -> Option<u16> {
        let path = format!("<built-in>/{name}");
        if let Some(&known) = self.includes.known.get(&path) {
            return known;
        }
        let text = builtin::header(name, Platform::of(self.target));
        let file = text.and_then(|text| self.add_source(Source { name: path.clone(), text }));
        self.includes.known.insert(path, file);
        file
    }

    fn enter(&mut self, found: Found, span: Span, search: Search) {
        let state = self.includes.states[found.file as usize];
        if state.once || state.guard.is_some_and(|guard| self.is_defined(guard)) {
            return;
        }
        if search == Search::Once {
            self.includes.set_once(found.file);
        }
        let source = &self.out.sources[found.file as usize];
        self.out.hosted |= source.name == builtin::LIBRARY_HEADER;
        self.includes.count += 1;
        self.includes.included_bytes += source.text.len();
        if self.outer.len() == limits::INCLUDE_DEPTH {
            return self.stop(span, "includes nest more than", limits::INCLUDE_DEPTH, "deep");
        } else if self.includes.count > limits::INCLUDES {
            return self.stop(span, "there are more than", limits::INCLUDES, "includes");
        } else if self.includes.included_bytes > limits::INCLUDED_BYTES {
            return self.stop(span, "includes come to over", limits::INCLUDED_BYTES >> 20, "MiB");
        }
        let frame = Frame::new(found.file, found.system, self.conditionals.len());
        self.outer
            .push(std::mem::replace(&mut self.frame, Frame { folder: found.folder, ..frame }));
    }

    /// Returns to the including file. False if there is none.
    pub(super) fn leave_file(&mut self) -> bool {
        self.close_file_conditionals();
        self.track_doubtful_region();
        self.outer.pop().map(|outer| self.frame = outer).is_some()
    }
}
