//! Finds `eightbyte` code fences in Markdown, and writes HTML that can stand in their place.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub struct Fence {
    /// From the opening marks to the closing ones.
    pub range: Range<usize>,
    /// Of the opening marks, from 1.
    pub line: u32,
    /// What follows `eightbyte` on that line.
    pub settings: String,
    /// Without the indentation or the `>` of whatever holds the fence.
    pub source: String,
}

pub fn all(markdown: &str) -> Vec<Fence> {
    let mut fences: Vec<Fence> = Vec::new();
    let mut open = None;
    // The extensions of mdBook's whose blocks can hold a fence.
    let options = Options::ENABLE_FOOTNOTES | Options::ENABLE_DEFINITION_LIST;
    let start = markdown.len() - markdown.trim_start_matches('\u{feff}').len();
    for (event, range) in Parser::new_ext(&markdown[start..], options).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                let (from, line) = fences.last().map_or((0, 1), |it| (it.range.start, it.line));
                let length = markdown[start..][range.clone()].trim_end().len();
                let range = start + range.start..start + range.start + length;
                open = settings(&info).map(|settings| Fence {
                    line: line + markdown[from..range.start].matches('\n').count() as u32,
                    range,
                    settings: settings.to_owned(),
                    source: String::new(),
                });
            }
            (Event::Text(text), Some(fence)) => fence.source += &text,
            (Event::End(TagEnd::CodeBlock), _) => fences.extend(open.take()),
            _ => {}
        }
    }
    fences
}

fn settings(info: &str) -> Option<&str> {
    let rest = info.strip_prefix("eightbyte")?;
    (rest.is_empty() || rest.starts_with([' ', '\t', ','])).then_some(rest)
}

/// One line needs no indentation inside a list or a quote. A block that starts with a comment ends
/// with its line, whatever follows (CommonMark 4.6). `{{` would be for the `links` preprocessor.
pub fn html_block(html: &str) -> String {
    let line = html.replace('\n', "&#10;").replace('\r', "&#13;").replace("{{", "{&#123;");
    format!("<!-- eightbyte -->{line}")
}
