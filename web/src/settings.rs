//! The choices that links and drafts store. A field may be added, but never renamed or reused.

use eightbyte_report::{Compiler, Language, Name, Reading, Request, SlotKind};
use serde::{Deserialize, Serialize};

/// What Targets compares until it is told otherwise.
const USUAL_TARGETS: [&str; 8] = [
    "x86_64-unknown-linux-gnu",
    "x86_64-pc-windows-msvc",
    "aarch64-unknown-linux-gnu",
    "arm64-apple-macosx",
    "riscv64-unknown-linux-gnu",
    "armv7-unknown-linux-gnueabihf",
    "i686-unknown-linux-gnu",
    "wasm32-unknown-unknown",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    #[default]
    Explore,
    Targets,
    Diff,
    Check,
    Link,
    /// Explore, of a `.wasm` file.
    Wasm,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub view: Tab,
    /// The path of the file in the editor, if it was opened from one.
    pub name: Option<String>,
    /// That of a diff's old version.
    pub old_name: Option<String>,
    pub language: Option<Language>,
    pub target: Option<String>,
    /// For Targets and Diff. With none, `target` stands.
    pub targets: Vec<String>,
    pub compiler: Compiler,
    /// Compiler options, as on a command line.
    pub options: String,
    /// A variadic call, as `NAME(TYPES)`.
    pub call: String,
    pub assume: Option<Reading>,
    pub llvm: Option<u32>,
    pub stubs: bool,
    pub system: bool,
    /// The plan's text is kept, but not applied.
    pub ignores_plan: bool,

    /// The function on show.
    pub function: Option<String>,
    pub compare: bool,
    pub hidden: Vec<SlotKind>,
}

/// What the engine is to work on, without the texts, which the host adds.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    view: Tab,
    request: Request,
    targets: Vec<String>,
    old_name: Option<String>,
    ignores_plan: bool,
}

impl Tab {
    pub fn takes_several_targets(self) -> bool {
        matches!(self, Self::Targets | Self::Diff)
    }
}

impl Settings {
    pub fn work(&self) -> Work {
        let Self { view, ignores_plan, .. } = *self;
        let (targets, old_name) = (self.targets.clone(), self.old_name.clone());
        Work { view, request: self.request(), targets, old_name, ignores_plan }
    }

    /// Targets starts with the usual ones, and does not leave them behind for Diff.
    pub fn enter(&mut self, tab: Tab) {
        let own = self.target.iter().filter(|own| !USUAL_TARGETS.contains(&own.as_str()));
        let usual: Vec<_> = own.cloned().chain(USUAL_TARGETS.map(str::to_owned)).collect();
        if tab == Tab::Targets && self.targets.len() < 2 {
            self.targets = usual;
        } else if tab != Tab::Targets && self.view == Tab::Targets && self.targets == usual {
            self.targets.clear();
        }
        self.view = tab;
    }

    /// Which of these rival options is in force, or nothing.
    pub fn chosen(&self, rivals: &[Name]) -> String {
        let is_rival = |word: &String| rivals.iter().any(|rival| rival == word);
        words(&self.options).into_iter().rfind(is_rival).unwrap_or_default()
    }

    /// Puts `option`, which may be empty, in place of its rivals, and keeps the rest as typed.
    pub fn choose(&mut self, rivals: &[Name], option: &str) {
        let kept = self.options.split(' ').filter(|word| rivals.iter().all(|rival| rival != word));
        let line = kept.collect::<Vec<_>>().join(" ");
        self.options = format!("{} {option}", line.trim()).trim().to_owned();
    }

    pub fn request(&self) -> Request {
        Request {
            // C may be pasted over an opened `.ll` file, and IR includes nothing.
            name: self.name.clone().filter(|name| !name.ends_with(".ll")),
            language: self.language,
            target: self.target.clone(),
            compiler: self.compiler,
            options: words(&self.options),
            calls: Some(self.call.trim().to_owned())
                .filter(|call| !call.is_empty())
                .into_iter()
                .collect(),
            system: self.system,
            stubs: self.stubs,
            assume: self.assume,
            llvm: self.llvm,
            ..Request::default()
        }
    }

    /// What to call a download.
    pub fn stem(&self) -> &str {
        let file = self.name.as_deref().and_then(|name| name.rsplit('/').next());
        file.map_or("eightbyte", |file| file.rsplit_once('.').map_or(file, |(stem, _)| stem))
    }
}

/// Splits at spaces outside quotes, and drops the quotes, as a shell would.
fn words(line: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut quote = None;
    for character in line.chars() {
        match (quote, character) {
            (None, '"' | '\'') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, _) if character.is_whitespace() => words.push(String::new()),
            _ => words.last_mut().into_iter().for_each(|word| word.push(character)),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn options_split_as_in_a_shell() {
        let words = super::words(" -mavx\t-D'API=unsigned long'  \"-DQ='x'\" ");
        assert_eq!(words, ["-mavx", "-DAPI=unsigned long", "-DQ='x'"]);
    }
}
