//! Gives each part of a wire signature its register or stack slot, as LLVM 22 does.

use super::{Variant, rules};
use crate::legalize::{
    self, DEMOTED, Lanes, Legal, Part, Unit, VectorFate, by_address, leaves, not_c, scattered,
};
use crate::{
    Arch, Bank, Convention, FloatFormat, Location, Piece, Placed, Placement, Reason, Role, Target,
    Unplaceable, Wire, WireParam, WireSignature,
};

const INTEGER: [&[&str]; 8] =
    [&["a0"], &["a1"], &["a2"], &["a3"], &["a4"], &["a5"], &["a6"], &["a7"]];
const FLOAT: [&[&str]; 8] =
    [&["fa0"], &["fa1"], &["fa2"], &["fa3"], &["fa4"], &["fa5"], &["fa6"], &["fa7"]];
/// LoongArch's vector registers are its floating-point registers, widened.
const FLOAT_OR_VECTOR: [&[&str]; 8] = [
    &["fa0", "vr0", "xr0"],
    &["fa1", "vr1", "xr1"],
    &["fa2", "vr2", "xr2"],
    &["fa3", "vr3", "xr3"],
    &["fa4", "vr4", "xr4"],
    &["fa5", "vr5", "xr5"],
    &["fa6", "vr6", "xr6"],
    &["fa7", "vr7", "xr7"],
];
const INTEGERS: Bank = Bank { name: "integer", registers: &INTEGER };
const EMBEDDED: [Bank; 1] = [Bank { name: "integer", registers: INTEGER.split_at(6).0 }];
const RISCV: [Bank; 2] = [INTEGERS, Bank { name: "floating-point", registers: &FLOAT }];
const LOONGARCH: [Bank; 2] =
    [INTEGERS, Bank { name: "floating-point", registers: &FLOAT_OR_VECTOR }];

pub(super) fn banks(target: &Target, _: Convention) -> &'static [Bank] {
    match Variant::of(target) {
        Variant { is_embedded: true, .. } => &EMBEDDED,
        Variant { flen: 0, .. } => &RISCV[..1],
        Variant { is_loongarch: true, .. } => &LOONGARCH,
        _ => &RISCV,
    }
}

fn float(target: &Target, format: FloatFormat) -> Option<Unit> {
    match format {
        FloatFormat::X87 | FloatFormat::DoubleDouble => None,
        _ if u64::from(format.bits()) <= Variant::of(target).hardware_flen * 8 => {
            Some(Unit::Float(format))
        }
        _ => Some(Unit::Integer),
    }
}

fn vector(target: &Target, lanes: Lanes<'_>) -> VectorFate {
    let is_float = matches!(lanes.element, Wire::Float(_));
    let has = |feature| target.has_feature(feature);
    if lanes.are_16_bit_floats() || has("v") || has("zve32x") || is_float && has("zfinx") {
        return VectorFate::NotModelled;
    }
    match lanes {
        Lanes { count: 2.., size: ..=8, .. } if has("lasx") => lanes.in_registers(32),
        Lanes { count: 2.., size: ..=8, .. } if has("lsx") => lanes.in_registers(16),
        _ => VectorFate::Lanes,
    }
}

pub(super) fn place(target: &Target, signature: &WireSignature) -> Result<Placement, Unplaceable> {
    let variant = Variant::of(target);
    if variant.flen > variant.hardware_flen {
        let abi = target.abi_name.unwrap_or("lp64d");
        return Err(Unplaceable(format!(
            "the ABI `{abi}` needs floating-point registers that the processor lacks"
        )));
    }
    let legal = Legal { word: variant.xlen, float, vector };
    let new_frame = || Frame {
        target,
        variant,
        legal: &legal,
        integers: 0,
        floats: 0,
        stack: 0,
        is_unnamed: false,
        reason: None,
    };
    let (mut placement, mut frame) = (Placement::default(), new_frame());
    if let Some(result) = &signature.result {
        if legal.result(target, &result.ty)?.len() <= 2 {
            placement.result = new_frame().argument(result)?;
        } else {
            placement.hidden_result_pointer = Some(frame.word(1).0);
            placement.result.reason = Some(DEMOTED.with(&[]));
        }
    }
    let named = legalize::named(target, signature)?;
    for (index, param) in signature.params.iter().enumerate() {
        frame.is_unnamed = index >= named;
        placement.params.push(frame.argument(param)?);
    }
    placement.stack_size = frame.stack;
    Ok(placement)
}

struct Frame<'a> {
    target: &'a Target,
    variant: Variant,
    legal: &'a Legal,
    integers: u64,
    floats: usize,
    stack: u64,
    /// Whether the argument at hand is one for the ellipsis.
    is_unnamed: bool,
    /// Why it is not simply in the next register of its kind.
    reason: Option<Reason>,
}

impl Frame<'_> {
    fn argument(&mut self, param: &WireParam) -> Result<Placed, Unplaceable> {
        let (target, xlen, mut pieces) = (self.target, self.variant.xlen, Vec::new());
        match &param.role {
            Role::Other(name) => return Err(not_c(name)),
            Role::InAlloca { .. } => return Err(not_c("inalloca")),
            Role::Nest if target.arch != Arch::LoongArch64 => {
                pieces.push(Piece::new(0, xlen, Location::Register("t2"), xlen));
            }
            Role::Byval { ty, .. } => {
                pieces.push(by_address(0, target.data_layout().size(ty), self.word(1)));
            }
            _ => {
                let parts = self.legal.argument(target, &param.ty)?;
                for leaf in leaves(&parts) {
                    self.leaf(param, leaf, &mut pieces)?;
                }
                let bits = xlen as u32 * 8;
                legalize::extend(&mut pieces, legalize::extension(param, bits, bits));
                if pieces.len() > 1 {
                    self.reason = scattered(&parts).or(self.reason.take());
                }
            }
        }
        if let [first, last] = &pieces[..]
            && matches!(
                (first.location, last.location),
                (Location::Register(_), Location::Stack(_))
            )
        {
            self.reason = Some(self.variant.rules().split.with(&[]));
        }
        Ok(Placed { pieces, reason: self.reason.take() })
    }

    fn leaf(
        &mut self,
        param: &WireParam,
        parts: &[Part<'_>],
        pieces: &mut Vec<Piece>,
    ) -> Result<(), Unplaceable> {
        let (first, xlen) = (&parts[0], self.variant.xlen);
        let layout = self.target.data_layout().layout(first.leaf);
        if self.is_unnamed && self.integers % 2 == 1 && self.starts_even(param, first) {
            self.integers += 1;
            self.reason = Some(self.variant.rules().even_pair.with(&[]));
        }
        match (first.unit, parts) {
            (Unit::Integer, [_, second]) => {
                let align = if self.variant.aligns_pairs() { layout.align } else { 1 };
                pieces.extend([first.at(self.word(align)), second.at(self.word(1))]);
            }
            (Unit::Integer, [_, .., last]) => {
                // The copy has a word for each part, and LLVM misreads what follows it in a struct.
                if first.size < xlen || param.ty.is_aggregate() {
                    return Err(Unplaceable(format!(
                        "LLVM passes a copy of `{}` whose bytes are not those of the value",
                        param.ty
                    )));
                }
                pieces.push(by_address(0, last.offset + last.size, self.word(1)));
            }
            _ => parts.iter().for_each(|part| self.part(part, pieces)),
        }
        Ok(())
    }

    /// Whether a leaf of an argument for the ellipsis takes an aligned pair of registers.
    fn starts_even(&self, param: &WireParam, first: &Part<'_>) -> bool {
        let (layout, xlen) = (self.target.data_layout(), self.variant.xlen);
        let size = match first.unit {
            _ if self.variant.is_loongarch => layout.size(&param.ty),
            Unit::Float(_) if first.size <= xlen => return false,
            _ => layout.size(first.leaf),
        };
        self.variant.aligns_pairs() && size == 2 * xlen && layout.align(first.leaf) == 2 * xlen
    }

    fn part(&mut self, part: &Part<'_>, pieces: &mut Vec<Piece>) {
        let Variant { is_loongarch, xlen, flen, hardware_flen, .. } = self.variant;
        // LLVM gives LoongArch's LP64F every float that the processor can hold.
        let widest = if is_loongarch && flen > 0 { hardware_flen } else { flen };
        let width = match part.unit {
            Unit::Vector(width) => Some(width),
            Unit::Float(_) if !self.is_unnamed && part.size <= widest => Some(hardware_flen),
            _ => None,
        };
        match (width, FLOAT_OR_VECTOR.get(self.floats)) {
            (Some(width), Some(names)) => {
                self.floats += 1;
                if matches!(part.unit, Unit::Float(_)) && part.size > flen {
                    self.reason = Some(rules::WIDER_THAN_ABI.with(&[]));
                }
                pieces.push(part.at((Location::Register(names[width as usize / 16]), width)));
            }
            (Some(width @ 16..), None) => pieces.push(part.at(self.push(width, width))),
            _ if part.size <= xlen => pieces.push(part.at(self.word(1))),
            _ => {
                let align = if self.variant.aligns_pairs() { part.size } else { 1 };
                let half = |offset| Part { offset, size: xlen, ..*part };
                pieces.push(half(part.offset).at(self.word(align)));
                pieces.push(half(part.offset + xlen).at(self.word(1)));
            }
        }
    }

    /// The next integer register, or else a stack slot with this alignment.
    fn word(&mut self, align: u64) -> (Location, u64) {
        let xlen = self.variant.xlen;
        if self.integers >= self.variant.integer_registers() {
            self.reason.get_or_insert(self.variant.rules().no_integer_register.with(&[]));
            return self.push(xlen, align);
        }
        self.integers += 1;
        (Location::Register(INTEGER[self.integers as usize - 1][0]), xlen)
    }

    fn push(&mut self, size: u64, align: u64) -> (Location, u64) {
        let offset = self.stack.next_multiple_of(align);
        self.stack = offset + size;
        (Location::Stack(offset), size)
    }
}
