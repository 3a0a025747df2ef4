//! Stage C: gives each part of a wire signature its register or stack slot, as LLVM 22 does.

use super::machine::has_vfp;
use super::vfp::{self, Taken};
use super::{VFP_ARGUMENTS, Variant, neon};
use crate::legalize::{self, DEMOTED, Legal, Part, Unit, VectorFate};
use crate::{
    Bank, FloatFormat, Holding, Location, Os, Piece, Placed, Placement, Reason, Role, Rule, Target,
    Unplaceable, Wire, WireParam, WireSignature,
};

const CORE: [&[&str]; 4] = [&["r0"], &["r1"], &["r2"], &["r3"]];
pub(super) static BANKS: [Bank; 2] =
    [Bank { name: "core", registers: &CORE }, Bank { name: "VFP", registers: &vfp::REGISTERS }];
const R4: u64 = 4;

const EVEN_REGISTER: Rule = Rule::new(
    "a double-word aligned value starts at an even register, which leaves r{0} unused",
    "AAPCS32, Parameter Passing, C.3",
);
const SPLIT: Rule = Rule::new(
    "the core registers run out in the middle of it while the stack is still empty, which lets it \
     be split",
    "AAPCS32, Parameter Passing, C.5",
);
const NOT_SPLIT: Rule = Rule::new(
    "it needs more than the {0 core register} left, and is not split once the stack is in use",
    "AAPCS32, Parameter Passing, C.5 and C.6",
);
const NO_CORE: Rule =
    Rule::new("no core register is left", "AAPCS32, Parameter Passing, C.6 to C.8");
const BACK_FILLED: Rule = Rule::new(
    "it back-fills the lowest free registers, which an earlier, wider argument had to skip",
    "AAPCS32, Parameter passing (VFP variant), C.1.vfp",
);
const NO_VFP: Rule = Rule::new(
    "the free VFP registers cannot hold it, and a candidate is never split or given core registers",
    "AAPCS32, Parameter passing (VFP variant), C.2.vfp",
);
const VFP_CLOSED: Rule = Rule::new(
    "an earlier candidate went to the stack, which closed the free VFP registers and ended \
     back-filling",
    "AAPCS32, Parameter passing (VFP variant), C.2.vfp",
);
const NO_NEON: Rule = Rule::new(
    "without NEON, which `-mfpu=neon` turns on, LLVM passes each lane on its own",
    VFP_ARGUMENTS,
);

const LEGAL: Legal = Legal {
    word: 4,
    float: |target, format| match format {
        FloatFormat::X87 | FloatFormat::DoubleDouble => None,
        FloatFormat::Quad => Some(Unit::Integer),
        _ => Some(if has_vfp(target) { Unit::Float(format) } else { Unit::Integer }),
    },
    vector: |target, lanes| match (lanes.count, lanes.element) {
        (2.., Wire::Float(FloatFormat::BFloat)) if !target.has_feature("bf16") => VectorFate::Lanes,
        _ if lanes.are_16_bit_floats() => VectorFate::NotModelled,
        _ if !target.has_feature("neon") => VectorFate::Lanes,
        (count, Wire::Int(64)) if count == 1 || !count.is_power_of_two() => {
            VectorFate::Registers(8)
        }
        (1, _) => VectorFate::Lanes,
        _ => neon::fate(lanes),
    },
};

/// The size of the machine type that holds a part.
fn width(part: &Part<'_>) -> u64 {
    if let Unit::Vector(size) = part.unit { size } else { part.size.max(4) }
}

fn core(number: u64) -> (Location, u64) {
    (Location::Register(CORE[number as usize][0]), 4)
}

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let variant =
        if signature.variadic { Variant::Base } else { Variant::of(target, signature.convention) };
    if variant == Variant::Vfp && !has_vfp(target) {
        let cause = "the VFP variant needs VFP registers, which `-mfloat-abi=soft` turns off";
        return Err(Unplaceable(cause.to_owned()));
    }
    let mut placement = Placement::default();
    let mut frame = Frame::new(target, variant);
    if let Some(result) = &signature.result {
        match Frame::new(target, variant).result(result)? {
            Some(placed) => placement.result = placed,
            None => {
                placement.result.reason = Some(DEMOTED.with(&[]));
                placement.hidden_result_pointer = Some(frame.word().0);
            }
        }
    }
    for param in &signature.params {
        match &param.role {
            // In the VFP variant LLVM takes the static chain for an ordinary argument.
            Role::Nest if variant == Variant::Base => {
                frame.pieces.push(Piece::new(0, 4, Location::Register("r12"), 4))
            }
            Role::Other(name) => return Err(legalize::not_c(name)),
            Role::InAlloca { .. } => return Err(legalize::not_c("inalloca")),
            Role::Byval { ty, align } => frame.byval(target.data_layout().size(ty), *align)?,
            _ => frame.argument(param)?,
        }
        legalize::check_area(frame.stack)?;
        placement.params.push(frame.finish(param));
    }
    placement.stack_size = frame.stack;
    Ok(placement)
}

/// What the arguments so far have used.
struct Frame<'a> {
    target: &'a Target,
    variant: Variant,
    /// NCRN.
    core: u64,
    vfp: Taken,
    /// A candidate has gone to the stack while VFP registers were free.
    vfp_is_closed: bool,
    /// NSAA.
    stack: u64,
    /// The argument in hand, and the first reason for it.
    pieces: Vec<Piece>,
    why: Option<Reason>,
}

impl<'a> Frame<'a> {
    fn new(target: &'a Target, variant: Variant) -> Self {
        let (vfp, pieces) = (Taken::default(), Vec::new());
        Self { target, variant, core: 0, vfp, vfp_is_closed: false, stack: 0, pieces, why: None }
    }

    fn note(&mut self, reason: impl Into<Reason>) {
        self.why.get_or_insert(reason.into());
    }

    fn finish(&mut self, value: &WireParam) -> Placed {
        legalize::extend(&mut self.pieces, legalize::extension(value, 32, 32));
        Placed { pieces: std::mem::take(&mut self.pieces), reason: self.why.take() }
    }

    fn note_reshaping(&mut self, parts: &[Part<'_>]) {
        self.why = neon::reshaped(parts).map(|reason| match self.target.has_feature("neon") {
            true => reason,
            false => NO_NEON.with(&[]),
        });
    }

    /// Nothing if the parts do not all fit, in which case LLVM returns the value through memory.
    fn result(mut self, result: &WireParam) -> Result<Option<Placed>, Unplaceable> {
        let parts = LEGAL.result(self.target, &result.ty)?;
        // Unlike an argument, a later word of a result takes the `r1` that a `double` has skipped.
        let mut skipped = None;
        for part in &parts {
            let (is_base, is_word) = (self.variant == Variant::Base, width(part) == 4);
            if let Some(number) = skipped.take_if(|_| is_word) {
                self.pieces.push(part.at(core(number)));
                continue;
            }
            skipped = skipped.or((is_base && !is_word && self.core == 1).then_some(1));
            self.part(part, 4);
        }
        self.note_reshaping(&parts);
        Ok((self.stack == 0).then(|| self.finish(result)))
    }

    fn argument(&mut self, param: &WireParam) -> Result<(), Unplaceable> {
        let (layout, parts) = (self.target.data_layout(), LEGAL.argument(self.target, &param.ty)?);
        let Some(first) = parts.first() else { return Ok(()) };
        self.note_reshaping(&parts);
        // No vector is aligned beyond the stack.
        let align = |leaf: &Wire| match leaf {
            Wire::Vector(..) => layout.align(leaf).min(8),
            _ => layout.align(leaf),
        };
        if self.variant == Variant::Vfp && vfp::is_block(layout, &param.ty) {
            return self.block(param, &parts, align(first.leaf).clamp(4, 8));
        }
        for part in &parts {
            self.part(part, if part.starts_leaf { align(part.leaf) } else { 4 });
        }
        Ok(())
    }

    fn push(&mut self, size: u64, align: u64) -> (Location, u64) {
        let offset = self.stack.next_multiple_of(align);
        self.stack = offset + size;
        (Location::Stack(offset), size)
    }

    /// The next core register, or else the next word of the stack.
    fn word(&mut self) -> (Location, u64) {
        if self.core < R4 {
            self.core += 1;
            return core(self.core - 1);
        }
        let is_split =
            matches!(self.pieces.last(), Some(Piece { location: Location::Register(_), .. }));
        if is_split && self.stack == 0 {
            self.why = Some(SPLIT.with(&[]));
        }
        self.note(&NO_CORE);
        self.push(4, 4)
    }

    /// Rounds up NCRN.
    fn align(&mut self, align: u64) {
        let rounded = self.core.next_multiple_of(align / 4).min(R4);
        if rounded > self.core {
            self.note(EVEN_REGISTER.with(&[self.core]));
        }
        self.core = rounded;
    }

    /// Rounds up NSAA, for an argument that has no core register.
    fn align_stack(&mut self, align: u64) {
        if self.core == R4 {
            self.stack = self.stack.next_multiple_of(align);
        }
    }

    /// A part that LLVM places by itself. `align` is that of its leaf, if it starts one.
    fn part(&mut self, part: &Part<'_>, align: u64) {
        let size = width(part);
        if self.variant == Variant::Vfp && part.unit != Unit::Integer {
            return self.candidate(std::slice::from_ref(part), size.min(8));
        }
        if align == 8 || size >= 8 {
            self.align(8);
            self.align_stack(8);
        }
        let whole = neon::piece(part, (Location::Stack(0), 0));
        for at in (0..size).step_by(4) {
            let (location, capacity) = self.word();
            // Widened lanes are spread evenly over the words.
            let (start, length) = match whole.holding {
                Holding::Converted => (at * part.size / size, 4 * part.size / size),
                _ => (at, part.size.saturating_sub(at).min(4)),
            };
            let piece =
                Piece { offset: part.offset + start, size: length, location, capacity, ..whole };
            self.pieces.extend((length > 0).then_some(piece));
        }
    }

    /// Parts that LLVM keeps together in the VFP variant.
    fn block(
        &mut self,
        param: &WireParam,
        parts: &[Part<'_>],
        align: u64,
    ) -> Result<(), Unplaceable> {
        // LLVM heeds `alignstack` only where there is no operating system.
        let asked = param.attributes.align_stack.filter(|_| self.target.os == Os::None);
        let stack_align = asked.map_or(align, |asked| u64::from(asked).clamp(4, 8));
        let kind = |part: &Part<'_>| (part.unit == Unit::Integer, width(part));
        if parts.iter().any(|part| kind(part) != kind(&parts[0])) {
            return Err(Unplaceable(format!(
                "LLVM has no sound place for `{}` without NEON, which `-mfpu=neon` turns on",
                param.ty
            )));
        }
        if parts[0].unit != Unit::Integer {
            self.candidate(parts, stack_align);
            return Ok(());
        }
        self.make_room(4 * parts.len() as u64, align);
        self.align_stack(stack_align);
        for part in parts {
            let place = self.word();
            self.pieces.push(part.at(place));
        }
        Ok(())
    }

    /// C.3, C.5 and C.6 for `size` bytes that belong in core registers.
    fn make_room(&mut self, size: u64, align: u64) {
        self.align(align);
        if self.core < R4 && self.core + size.div_ceil(4) > R4 && self.stack > 0 {
            self.why = Some(NOT_SPLIT.with(&[R4 - self.core]));
            self.core = R4;
        }
    }

    /// C.1.vfp and C.2.vfp.
    fn candidate(&mut self, parts: &[Part<'_>], align: u64) {
        let (size, before) = (width(&parts[0]), self.vfp);
        let Some(first) = self.vfp.take(size, parts.len() as u64) else {
            self.note(if self.vfp_is_closed { &VFP_CLOSED } else { &NO_VFP });
            self.vfp_is_closed |= !before.is_all();
            self.vfp = Taken::ALL;
            self.stack = self.stack.next_multiple_of(align);
            for part in parts {
                let place = self.push(size, 4);
                self.pieces.push(neon::piece(part, place));
            }
            return;
        };
        if before.reaches_past(first) {
            self.note(&BACK_FILLED);
        }
        let numbers = (first..).step_by(size as usize / 4);
        let piece = |(part, number)| neon::piece(part, vfp::register(number, size));
        self.pieces.extend(parts.iter().zip(numbers).map(piece));
    }

    /// LLVM loads the start of the copy into core registers, as it would for any composite.
    fn byval(&mut self, size: u64, align: u64) -> Result<(), Unplaceable> {
        let align = align.max(4);
        self.make_room(size, align);
        if size < 4 * (R4 - self.core) && (size == 0 || !size.is_multiple_of(4)) {
            return Err(Unplaceable(format!(
                "LLVM 22 passes only whole words of a `byval` that fits the core registers, and \
                 this one has {size} bytes"
            )));
        }
        // LLVM aligns the stack even for a copy that it keeps all in registers.
        self.stack = self.stack.next_multiple_of(align);
        let mut offset = 0;
        while offset < size.max(1) {
            let (location, _) = self.word();
            let capacity = match location {
                Location::Stack(at) => {
                    self.stack = at + (size - offset).max(1).next_multiple_of(4);
                    self.stack - at
                }
                _ => 4,
            };
            self.pieces.push(Piece::new(offset, capacity.min(size - offset), location, capacity));
            offset += capacity;
        }
        Ok(())
    }
}
