//! Tells IR from C, and text from bitcode.

use eightbyte_report::{Diagnostic, Severity};

use crate::syntax::{Cursor, Kind, Opcode};

/// How many tokens of a paste are looked at. IR shows itself within a line or two.
const TOKENS: usize = 4000;

/// Whether `text` is LLVM IR, whole or in part, and not C or C++.
pub fn looks_like_ir(text: &str) -> bool {
    let text = &text[..text.floor_char_boundary(1 << 20)];
    let mut cursor = Cursor::new(text, 0);
    let mut is_continued = false;
    for _ in 0..TOKENS {
        if cursor.at_end() {
            break;
        }
        let rest = &text[cursor.token.start as usize..];
        if cursor.token.starts_line && !is_continued {
            if starts_ir(cursor) {
                return true;
            }
            if starts_c(cursor) {
                return false;
            }
        }
        is_continued = rest.starts_with('\\');
        if rest.starts_with("//") {
            cursor.jump(cursor.token.start + rest.find('\n').unwrap_or(rest.len()) as u32);
        } else {
            cursor.bump();
        }
    }
    text.trim_start_matches('\u{feff}').trim_start().starts_with("; ModuleID")
}

fn starts_c(cursor: Cursor) -> bool {
    let is_directive = cursor.spelling().starts_with('#') && !cursor.spelling().starts_with("#dbg");
    is_directive || matches!(cursor.word(), "typedef" | "struct" | "union" | "enum" | "extern")
}

fn starts_ir(mut cursor: Cursor) -> bool {
    let word = cursor.word();
    let first = cursor.bump().kind;
    match (first, word) {
        (Kind::Global | Kind::Metadata, _) => cursor.at(b'='),
        (Kind::Comdat, _) => cursor.eat(b'=') && cursor.word() == "comdat",
        (Kind::Local, _) => {
            cursor.eat(b'=')
                && (cursor.word() == "type" || Opcode::from_word(cursor.word()).is_some())
        }
        (_, "source_filename") => cursor.eat(b'=') && cursor.token.kind == Kind::String,
        (_, "target") => {
            (cursor.eat_word("triple") || cursor.eat_word("datalayout")) && cursor.at(b'=')
        }
        (_, "attributes") => cursor.token.kind == Kind::Group,
        // C has no `@`.
        (_, "define" | "declare") => (0..100).any(|_| cursor.bump().kind == Kind::Global),
        _ => false,
    }
}

/// Whether `bytes` start as LLVM bitcode does, bare or in its wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(b"\xDE\xC0\x17\x0B")
}

/// What to tell someone who has given bitcode.
pub fn bitcode_error() -> Diagnostic {
    let message = "this is LLVM bitcode, and only text is read: convert it with `llvm-dis`";
    Diagnostic::new(Severity::Error, None, message)
}
