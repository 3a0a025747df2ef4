//! The operands of `alloca`, `load`, `store` and `ret`, read when they turn out to matter.

use eightbyte_report::Span;

use crate::syntax::{Cursor, Instruction, Opcode, Parsed, Ty, TypeTable};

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
        let mut cursor = Cursor::within(text, instruction.operands());
        cursor.bump();
        if !matches!(instruction.opcode, Opcode::Load | Opcode::Store) || !is_plain(&cursor) {
            return None;
        }
        types.parse(&mut cursor).ok()?;
        let is_store = instruction.opcode == Opcode::Store;
        let value = if is_store { cursor.value().ok()? } else { Span::default() };
        cursor.expect(b',').ok()?;
        let pointer_type = types.parse(&mut cursor).ok()?;
        let pointer = cursor.value().ok()?;
        Some(Self { value, pointer_type, pointer, align: final_alignment(cursor)? })
    }
}

/// Whether what follows `load` or `store` is a type, and not `volatile` or `atomic`.
pub(crate) fn is_plain(cursor: &Cursor) -> bool {
    !matches!(cursor.word(), "volatile" | "atomic")
}

/// An `alloca` of one object in address space 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alloca {
    pub ty: Ty,
    pub align: Option<u64>,
}

impl Alloca {
    pub fn parse(text: &str, types: &mut TypeTable, instruction: &Instruction) -> Option<Self> {
        let mut cursor = Cursor::within(text, instruction.operands());
        cursor.bump();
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
    let mut cursor = Cursor::within(text, ret.operands());
    cursor.bump();
    let ty = types.parse(&mut cursor)?;
    Ok((ty, if ty == Ty::VOID { Span::default() } else { cursor.value()? }))
}
