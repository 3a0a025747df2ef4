//! What a function does with memory, as far as it decides whether a copy can be saved.
//!
//! Every answer errs on the side of copying.

use crate::locals::{Definition, Local, Locals, Use};

use crate::slot_at;
use crate::syntax::{Cursor, Opcode};

/// A chain of address computations longer than this is not followed to its object.
const MAX_ADDRESS_STEPS: usize = 16;

/// What an instruction may do to memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    None,
    /// A debug record or intrinsic.
    Debug,
    Lifetime,
    /// `llvm.memcpy` and its kin, which keep no pointer.
    Transfer,
    OtherIntrinsic,
    Write,
}

/// How an `alloca` is used, through any pointer derived from it.
pub(super) struct Usage {
    /// The first instruction that may hand the address to someone else.
    pub first_capture: usize,
    /// The first instruction that may touch the contents.
    pub first_access: usize,
    pub lifetime_markers: Vec<usize>,
    /// Whether a use such as `llvm.gcroot` may need it to stay an `alloca`.
    pub is_pinned: bool,
}

pub(super) struct Flow<'a> {
    text: &'a str,
    locals: &'a Locals<'a>,
    effects: Vec<Effect>,
    /// How many instructions before each one may write memory; then the same without the
    /// lifetime markers.
    writes_before: Vec<[u32; 2]>,
    /// Whether a backward branch spans each instruction.
    is_in_loop: Vec<bool>,
    /// By local, as far as they have been asked for.
    usages: Vec<Option<Box<Usage>>>,
    /// The pointers that have been followed. Each comes from one `alloca`.
    is_followed: Vec<bool>,
}

impl<'a> Flow<'a> {
    pub fn new(text: &'a str, locals: &'a Locals<'a>) -> Self {
        let effects: Vec<_> =
            (0..locals.instructions.len()).map(|at| effect(text, locals, at)).collect();
        let mut counts = [0, 0];
        let writes_before = effects
            .iter()
            .map(|&effect| {
                let before = counts;
                let writes = !matches!(effect, Effect::None | Effect::Debug);
                counts[0] += u32::from(writes);
                counts[1] += u32::from(writes && effect != Effect::Lifetime);
                before
            })
            .collect();
        let is_in_loop = loop_spans(locals);
        Self {
            text,
            locals,
            effects,
            writes_before,
            is_in_loop,
            usages: Vec::new(),
            is_followed: Vec::new(),
        }
    }

    /// Whether an instruction is debug information or a lifetime marker.
    pub fn is_marker(&self, at: usize) -> bool {
        matches!(self.effects[at], Effect::Debug | Effect::Lifetime)
    }

    /// The next instruction that is not debug information.
    pub fn next(&self, at: usize) -> Option<usize> {
        (at + 1..self.effects.len()).find(|&next| self.effects[next] != Effect::Debug)
    }

    fn follows_in_block(&self, first: usize, second: usize) -> bool {
        first < second && self.locals.block(first) == self.locals.block(second)
    }

    /// Whether memory is at `second` as it was at `first`.
    pub fn is_unwritten_between(&self, first: usize, second: usize) -> bool {
        self.follows_in_block(first, second)
            && self.writes_before[first][0] == self.writes_before[second][0]
    }

    /// The same, if lifetime markers were taken out.
    pub fn only_lifetimes_between(&self, first: usize, second: usize) -> bool {
        self.follows_in_block(first, second)
            && self.writes_before[first][1] == self.writes_before[second][1]
    }

    pub fn is_in_entry_block(&self, at: usize) -> bool {
        self.locals.block(at) == self.locals.block(0)
    }

    /// The entry block's `alloca` that a pointer points into.
    pub fn root(&self, mut pointer: Local) -> Option<Local> {
        for _ in 0..MAX_ADDRESS_STEPS {
            if let Some(at) = self.locals.defined_by(pointer, Opcode::Alloca) {
                return self.is_in_entry_block(at).then_some(pointer);
            }
            pointer = self.locals.base_of(pointer)?;
        }
        None
    }

    /// Whether nobody else can know the address of `alloca` when instruction `at` runs.
    pub fn is_private_at(&mut self, alloca: Local, at: usize) -> bool {
        let capture = self.usage(alloca).first_capture;
        capture == usize::MAX || (capture > at && !self.is_in_loop[at])
    }

    pub fn usage(&mut self, alloca: Local) -> &Usage {
        let known = slot_at(&mut self.usages, alloca).take();
        let usage = known.unwrap_or_else(|| Box::new(self.follow(alloca)));
        self.usages[alloca].insert(usage)
    }

    fn follow(&mut self, alloca: Local) -> Usage {
        let mut usage = Usage {
            first_capture: usize::MAX,
            first_access: usize::MAX,
            lifetime_markers: Vec::new(),
            is_pinned: false,
        };
        let mut pointers = vec![alloca];

        while let Some(pointer) = pointers.pop() {
            for each in self.locals.uses_of(pointer) {
                if self.locals.instructions[each.at].opcode == Opcode::Address {
                    let is_new = |&new: &Local| {
                        !std::mem::replace(slot_at(&mut self.is_followed, new), true)
                    };
                    pointers.extend(self.locals.result(each.at).filter(is_new));
                } else {
                    self.record(each, &mut usage);
                }
            }
        }
        usage
    }

    fn record(&self, each: &Use, usage: &mut Usage) {
        let instruction = &self.locals.instructions[each.at];
        let captures = match (self.effects[each.at], instruction.opcode) {
            (Effect::Debug, _) => return,
            (Effect::Lifetime, _) => return usage.lifetime_markers.push(each.at),
            (Effect::Transfer, _) | (_, Opcode::Load) => false,
            (_, Opcode::Store) => self.is_stored_value(each),
            (effect, opcode) => {
                // A lifetime marker could hide behind a `phi` or a `select`.
                let spelling = &self.text[instruction.operands().range()];
                usage.is_pinned |= effect == Effect::OtherIntrinsic
                    || opcode == Opcode::Phi
                    || spelling.starts_with("select")
                    || spelling.starts_with("addrspacecast");
                true
            }
        };
        usage.first_access = usage.first_access.min(each.at);
        if captures {
            usage.first_capture = usage.first_capture.min(each.at);
        }
    }

    /// Whether a use in a `store` is the value: the address is followed by nothing or `, align`.
    fn is_stored_value(&self, each: &Use) -> bool {
        let mut cursor = Cursor::new(self.text, each.span.end);
        cursor.eat(b',') && cursor.word() != "align" && !cursor.spelling().starts_with('!')
    }
}

fn effect(text: &str, locals: &Locals, at: usize) -> Effect {
    let instruction = &locals.instructions[at];
    match instruction.opcode {
        Opcode::DebugRecord => Effect::Debug,

        Opcode::Call => {
            let callee = locals.call(at).map_or("", |call| &text[call.head.name.range()]);
            let name = callee.strip_prefix('@').map(|name| name.trim_start_matches('"'));
            match name
                .and_then(|name| name.strip_prefix("llvm."))
                .map(|name| name.split('.').next())
            {
                Some(Some("dbg")) => Effect::Debug,
                Some(Some("lifetime")) => Effect::Lifetime,
                Some(Some("memcpy" | "memmove" | "memset")) => Effect::Transfer,
                Some(_) => Effect::OtherIntrinsic,
                None => Effect::Write,
            }
        }
        Opcode::Label
        | Opcode::Alloca
        | Opcode::Load
        | Opcode::Address
        | Opcode::Phi
        | Opcode::Binary
        | Opcode::Pure => Effect::None,
        _ => Effect::Write,
    }
}

/// Control can only get from later text to an instruction by a backward branch that spans it.
fn loop_spans(locals: &Locals) -> Vec<bool> {
    let mut changes = vec![0_i32; locals.instructions.len() + 1];
    for each in
        locals.uses.iter().filter(|each| locals.instructions[each.at].opcode.is_terminator())
    {
        if let Definition::Block(target) = locals.infos[each.local].definition
            && target <= each.at
        {
            changes[target] += 1;
            changes[each.at + 1] -= 1;
        }
    }
    let mut depth = 0;
    changes
        .iter()
        .map(|change| {
            depth += change;
            depth > 0
        })
        .collect()
}
