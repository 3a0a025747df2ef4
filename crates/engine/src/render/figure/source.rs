//! A figure's source text, coloured as the page's editor colours it.

use eightbyte_report::{Language, Sink};

use crate::render::markup::Markup;

const KEYWORDS: &str = "struct union enum class typedef using template typename namespace extern \
    static inline const volatile restrict virtual public protected private operator return \
    alignas _Alignas __attribute__";
const IR_KEYWORDS: &str = "define declare type target call ret";
const TYPES: &str = "void char short int long float double signed unsigned bool _Bool _Complex \
    _Atomic _BitInt _Float16 __bf16 __int128 __float128";
const IR_TYPES: &str = "void half float double ptr";

pub(super) fn write(out: &mut Markup, source: &str, language: Language, sink: Sink<'_>) {
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut rest = source.trim_start_matches('\n').trim_end();
    out.element("pre", "source", |out| {
        while !rest.is_empty() {
            let (class, length) = token(rest, language);
            match class {
                Some(class) => out.text_in("span", class, &rest[..length]),
                None => out.text(&rest[..length]),
            }
            rest = &rest[length..];
            out.flush(sink);
        }
    });
}

/// The class and length of what `text` starts with.
fn token(text: &str, language: Language) -> (Option<&'static str>, usize) {
    let line = || text.find('\n').unwrap_or(text.len());
    let is_ir = language == Language::Llvm;
    if text.starts_with(if is_ir { ";" } else { "//" }) {
        return (Some("comment"), line());
    }
    if let Some(inside) = text.strip_prefix("/*") {
        return (Some("comment"), inside.find("*/").map_or(text.len(), |end| end + 4));
    }
    if let Some(inside) = text.strip_prefix('"') {
        let end = inside.find(['"', '\n']).map_or(text.len(), |end| end + 2);
        return (Some("literal"), end);
    }
    let in_word = |it: char| it.is_alphanumeric() || it == '_' || is_ir && "%@.".contains(it);
    let word = &text[..text.find(|it| !in_word(it)).unwrap_or(text.len())];
    let is_among = |words: &str| words.split(' ').any(|known| known == word);
    let is_ir_integer = is_ir && word.strip_prefix('i').is_some_and(|it| it.parse::<u32>().is_ok());
    match word {
        "" => (None, text.ceil_char_boundary(1)),
        _ if is_among(if is_ir { IR_TYPES } else { TYPES }) || is_ir_integer => {
            (Some("type"), word.len())
        }
        _ if is_among(if is_ir { IR_KEYWORDS } else { KEYWORDS }) => (Some("keyword"), word.len()),
        _ => (None, word.len()),
    }
}
