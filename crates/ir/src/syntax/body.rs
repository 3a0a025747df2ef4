//! A function's body, cut into instructions. Only calls and `va_arg` are read in full.

use eightbyte_report::{Diagnostic, Span};

use super::cursor::{Cursor, Parsed};
use super::lexer::{Kind, bare_name_end, span};
use super::module::Parser;
use super::opcode::Opcode;
use super::signature::at_stray_word;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub opcode: Opcode,
    pub start: u32,
    /// Where the result's name ends; `start` if there is none.
    name_end: u32,
    /// Where the opcode starts.
    pub operation: u32,
    /// Where the operands end, and the attachments such as `, !dbg !0` start.
    operands_end: u32,
    pub end: u32,
}

impl Instruction {
    pub fn span(&self) -> Span {
        span(self.start, self.end)
    }

    /// Empty if the instruction has no `%name =`.
    pub fn name(&self) -> Span {
        span(self.start, self.name_end)
    }

    /// The opcode and its operands.
    pub fn operands(&self) -> Span {
        span(self.operation, self.operands_end)
    }

    pub fn attachments(&self) -> Span {
        span(self.operands_end, self.end)
    }
}

impl Parser<'_> {
    /// From `{` to `}`.
    pub fn body(&mut self) -> Parsed<()> {
        let open = self.cursor.token.span();
        self.cursor.expect(b'{')?;
        while !self.cursor.eat(b'}') {
            if self.cursor.at_end() || matches!(self.cursor.word(), "define" | "declare") {
                return Err(Box::new(Diagnostic::error(open, "this body has no closing `}`")));
            }
            let instruction = self.instruction()?;
            self.tree.instructions.push(instruction);
        }
        Ok(())
    }

    fn instruction(&mut self) -> Parsed<Instruction> {
        let start = self.cursor.token.start;
        let mut name_end = start;
        if self.cursor.token.kind == Kind::Local {
            name_end = self.cursor.bump().end;
            self.cursor.expect(b'=')?;
        }
        let operation = self.cursor.token.start;
        let opcode = match self.cursor.token.kind {
            Kind::Label if name_end == start => Some(Opcode::Label),
            Kind::Record if name_end == start => Some(Opcode::DebugRecord),
            _ => Opcode::from_word(self.cursor.word()),
        };
        let Some(opcode) = opcode else { return self.cursor.expected("an instruction") };
        let opcode = self.operation(opcode)?;
        let operands_end = match opcode {
            Opcode::Label | Opcode::DebugRecord => self.cursor.last_end,
            _ => skip_rest(&mut self.cursor)?,
        };
        let end = self.cursor.last_end;
        if opcode == Opcode::UseListOrder {
            self.tree.use_list_orders.push(span(start, end));
        }
        Ok(Instruction { opcode, start, name_end, operation, operands_end, end })
    }

    /// Reads the opcode and as much as matters of what follows it.
    fn operation(&mut self, opcode: Opcode) -> Parsed<Opcode> {
        if opcode.is_call() {
            let call = self.call(self.tree.instructions.len() as u32)?;
            self.tree.calls.push(call);
            return Ok(opcode);
        }
        let is_read_modify_write = self.cursor.word() == "atomicrmw";
        self.cursor.bump();
        match opcode {
            Opcode::Load | Opcode::Store if matches!(self.cursor.word(), "volatile" | "atomic") => {
                return Ok(if opcode == Opcode::Load { Opcode::Effect } else { Opcode::Barrier });
            }
            Opcode::DebugRecord if self.cursor.at(b'(') => self.cursor.skip_opaque_group()?,
            Opcode::DebugRecord => return self.cursor.expected("`(`"),
            Opcode::VaArg => {
                self.tree.types.parse(&mut self.cursor)?;
                self.cursor.value()?;
                self.cursor.expect(b',')?;
                let fetched = self.tree.types.parse_spanned(&mut self.cursor)?;
                self.tree.va_args.push(fetched);
            }
            // Its operation is spelled like an opcode.
            _ if is_read_modify_write => {
                self.cursor.eat_word("volatile");
                self.cursor.bump();
            }
            _ => {}
        }
        Ok(opcode)
    }
}

/// Skips to the next instruction, and gives the end of this one's operands.
fn skip_rest(cursor: &mut Cursor) -> Parsed<u32> {
    loop {
        match cursor.token.kind {
            Kind::Punct(b',') => {
                let operands_end = cursor.last_end;
                cursor.bump();
                if cursor.token.kind == Kind::Metadata {
                    skip_attachments(cursor)?;
                    return Ok(operands_end);
                }
            }
            Kind::Punct(b'}') | Kind::Label | Kind::Record | Kind::End => break,
            Kind::Local if cursor.at_assignment() => break,
            Kind::Word if at_opcode(cursor) => break,
            Kind::Word if cursor.token.starts_line && at_stray_word(cursor) => break,
            Kind::Word | Kind::Local | Kind::Number => cursor.jump(plain_operands_end(cursor)),
            Kind::Punct(b'=') | Kind::Ellipsis => return cursor.expected("an instruction"),
            _ => cursor.skip_item()?,
        }
    }
    Ok(cursor.last_end)
}

/// The end of the current token, or of the last one in a run such as ` %a, i32 4, align 8` after it.
///
/// Most of a body is such runs, and this makes no tokens. It stops at anything that could start
/// another instruction, or that the cursor has to see.
fn plain_operands_end(cursor: &Cursor) -> u32 {
    let (bytes, mut end) = (cursor.text.as_bytes(), cursor.token.end as usize);
    loop {
        let start = match bytes[end..] {
            [b' ', ..] => end + 1,
            [b',', b' ', ..] => end + 2,
            _ => break,
        };
        let Some(&first @ (b'%' | b'0'..=b'9' | b'a'..=b'z')) = bytes.get(start) else { break };
        let next = bare_name_end(bytes, start + 1);
        let is_plain = match (first, &bytes[next..]) {
            (b'%', [b',', ..]) => next > start + 1,
            (b'%', _) => false,
            (b'0'..=b'9', [b',' | b' ' | b'\n', ..]) => true,
            (_, [b',' | b' ', ..]) => match &bytes[start..next] {
                b"ptr" => cursor.seen.opaque_pointer,
                word => matches!(word, b"align" | b"label" | [b'i', b'0'..=b'9', ..]),
            },
            _ => false,
        };
        if !is_plain {
            break;
        }
        end = next;
    }
    end as u32
}

fn skip_attachments(cursor: &mut Cursor) -> Parsed<()> {
    loop {
        cursor.expect_kind(Kind::Metadata, "an attachment such as `!dbg`")?;
        cursor.skip_metadata()?;
        if !cursor.eat(b',') {
            return Ok(());
        }
    }
}

/// Whether an instruction starts here, and not a constant expression with the same opcode.
fn at_opcode(cursor: &Cursor) -> bool {
    match Opcode::from_word(cursor.spelling()) {
        None => false,
        Some(Opcode::Address | Opcode::Binary | Opcode::Pure) => {
            // No type starts with a parenthesis, and at most four flags come before one.
            let mut ahead = *cursor;
            for _ in 0..5 {
                if super::types::is_type_word(ahead.word()) || !ahead.eat_kind(Kind::Word) {
                    break;
                }
            }
            !ahead.at(b'(')
        }
        Some(_) => true,
    }
}
