//! The choices that links and drafts store. A field may be added, but never renamed or reused.

use eightbyte_report::{Language, Reading, Request, SlotKind};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The path of the file in the editor, if it was opened from one.
    pub name: Option<String>,
    pub language: Option<Language>,
    pub target: Option<String>,
    /// Compiler options, as on a command line.
    pub options: String,
    /// A variadic call, as `NAME(TYPES)`.
    pub call: String,
    pub assume: Option<Reading>,
    pub llvm: Option<u32>,
    pub stubs: bool,
    pub system: bool,

    /// The function on show.
    pub function: Option<String>,
    pub compare: bool,
    pub hidden: Vec<SlotKind>,
}

impl Settings {
    /// The request, without the texts, which the host adds.
    pub fn request(&self) -> Request {
        Request {
            // C may be pasted over an opened `.ll` file, and IR includes nothing.
            name: self.name.clone().filter(|name| !name.ends_with(".ll")),
            language: self.language,
            target: self.target.clone(),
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
