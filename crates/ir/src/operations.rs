//! The operands of `alloca`, `load`, `store` and `ret`, read when they turn out to matter.

use eightbyte_report::Span;

use crate::syntax::{
    Cursor, Instruction, Opcode, Parsed, Ty, TypeTable, bare_name_end, bare_name_start, number_of,
    span,
};

/// A `load` or a `store` that is neither volatile nor atomic.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    /// What a store stores.
    pub value: Span,
    pub pointer_type: Ty,
    pub pointer: Span,
    pub align: Option<u64>,
}

impl Access {
    pub fn parse(text: &str, types: &mut TypeTable, instruction: &Instruction) -> Option<Self> {
        if !matches!(instruction.opcode, Opcode::Load | Opcode::Store) {
            return None;
        }
        if let Some(access) = Self::as_printed(text, instruction) {
            return Some(access);
        }
        let mut cursor = after_opcode(text, instruction);
        types.parse(&mut cursor).ok()?;
        let is_store = instruction.opcode == Opcode::Store;
        let value = if is_store { cursor.value().ok()? } else { Span::default() };
        cursor.expect(b',').ok()?;
        let pointer_type = types.parse(&mut cursor).ok()?;
        let pointer = cursor.value().ok()?;
        Some(Self { value, pointer_type, pointer, align: final_alignment(cursor)? })
    }

    /// Reads `%value, ptr %pointer, align N` from its end, which needs no tokens and no types.
    fn as_printed(text: &str, instruction: &Instruction) -> Option<Self> {
        let (rest, align) = last_word(&text[..instruction.operands().end as usize]);
        let align = number_of(align).filter(|align| align.is_power_of_two())?;
        let (rest, pointer) = last_local(rest.strip_suffix(", align ")?)?;
        let rest = rest.strip_suffix(", ptr ")?;
        let value =
            if instruction.opcode == Opcode::Store { last_local(rest)?.1 } else { Span::default() };
        Some(Self { value, pointer_type: Ty::POINTER, pointer, align: Some(align.into()) })
    }
}

fn last_word(text: &str) -> (&str, &str) {
    text.split_at(bare_name_start(text.as_bytes()))
}

fn last_local(text: &str) -> Option<(&str, Span)> {
    let rest = last_word(text).0.strip_suffix('%')?;
    Some((rest, span(rest.len() as u32, text.len() as u32)))
}

fn after_opcode<'a>(text: &'a str, instruction: &Instruction) -> Cursor<'a> {
    let start = bare_name_end(text.as_bytes(), instruction.operation as usize) as u32;
    Cursor::within(text, Span { start, ..instruction.operands() })
}

/// An `alloca` of one object in address space 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alloca {
    pub ty: Ty,
    pub align: Option<u64>,
}

impl Alloca {
    pub fn parse(text: &str, types: &mut TypeTable, instruction: &Instruction) -> Option<Self> {
        let mut cursor = after_opcode(text, instruction);
        let ty = types.parse(&mut cursor).ok()?;
        // The C API and llvmlite write the count even when it is one.
        let mut ahead = cursor;
        if ahead.eat(b',')
            && ahead.word() != "align"
            && types.parse(&mut ahead).is_ok()
            && ahead.spelling() == "1"
        {
            ahead.bump();
            cursor = ahead;
        }
        Some(Self { ty, align: final_alignment(cursor)? })
    }
}

/// Reads `, align N` or nothing. None if anything else is left.
fn final_alignment(mut cursor: Cursor) -> Option<Option<u64>> {
    if cursor.at_end() {
        return Some(None);
    }
    let has_align = cursor.eat(b',') && cursor.eat_word("align");
    let align: u64 = cursor.number().ok()?;
    (has_align && align.is_power_of_two() && cursor.at_end()).then_some(Some(align))
}

/// The type and the value of a `ret`.
pub(crate) fn returned(text: &str, types: &mut TypeTable, ret: &Instruction) -> Parsed<(Ty, Span)> {
    let mut cursor = after_opcode(text, ret);
    let ty = types.parse(&mut cursor)?;
    Ok((ty, if ty == Ty::VOID { Span::default() } else { cursor.value()? }))
}
