//! Random wire signatures: those that a front end writes, and those that only naive IR has.

use eightbyte_abi::{
    Arch, Convention, Extension, FloatFormat, Role, Target, Wire, WireParam, WireSignature,
};
use eightbyte_conformance::Rng;

pub struct Generator<'a> {
    pub rng: Rng,
    pub target: &'a Target,
}

impl Generator<'_> {
    /// Often with enough parameters to use up one kind of register.
    pub fn signature(&mut self) -> WireSignature {
        let word = Wire::Int(self.target.word_size() as u32 * 8);
        let filler = [word, Wire::DOUBLE, Wire::FLOAT][self.rng.below(3)].clone();
        let fillers = if self.rng.percent(40) { self.rng.between(1, 13) } else { 0 };
        let mut params = vec![WireParam::plain(filler); fillers];
        params.extend((0..self.rng.pick(&[1, 2, 3, 4, 6, 10])).map(|_| self.param()));
        let result = self.rng.percent(85).then(|| self.value());
        if result.is_none() && self.rng.percent(70) {
            let mut sret = self.pointer(|ty, align| Role::Sret { ty, align });
            sret.attributes.in_reg = self.rng.percent(30);
            params.insert(usize::from(self.target.is_windows() && self.rng.percent(30)), sret);
        }
        if self.has_static_chain() && self.rng.percent(5) {
            let position = params.iter().position(|param| param.role == Role::Plain);
            params.insert(
                position.unwrap_or(params.len()),
                WireParam { role: Role::Nest, ..WireParam::plain(Wire::POINTER) },
            );
        }
        let convention = Some(self.rng.pick(&Convention::ALL))
            .filter(|&convention| self.target.has_convention(convention))
            .unwrap_or_default();
        let variadic = self.rng.percent(20);
        let is_sret = |param: &WireParam| matches!(param.role, Role::Sret { .. });
        let least = params.iter().position(is_sret).map_or(1, |at| at + 1);
        let fixed = if variadic { self.rng.between(least, params.len()) } else { params.len() };
        WireSignature { result, params, variadic, fixed, convention }
    }

    /// Whether the stubs save the register for `nest`.
    fn has_static_chain(&self) -> bool {
        !self.target.is_windows()
            && matches!(self.target.arch, Arch::AArch64 | Arch::Arm | Arch::PowerPc64)
    }

    fn param(&mut self) -> WireParam {
        if self.rng.percent(7) {
            return self.pointer(|ty, align| Role::Byval { ty, align });
        }
        let mut param = self.value();
        let odds = if self.target.arch == Arch::X86 { 25 } else { 3 };
        param.attributes.in_reg = self.rng.percent(odds);
        if matches!(self.target.arch, Arch::AArch64 | Arch::Arm) && param.ty.is_aggregate() {
            param.attributes.align_stack = self.rng.percent(25).then(|| self.rng.pick(&[8, 16]));
        }
        param
    }

    fn pointer(&mut self, role: fn(Wire, u64) -> Role) -> WireParam {
        let bytes = Wire::array(self.rng.between(0, 90) as u64, Wire::Int(8));
        let ty = if self.rng.percent(50) { self.wire(0) } else { bytes };
        let role = role(ty, self.rng.pick(&[1, 4, 4, 8, 8, 16]));
        WireParam { role, ..WireParam::plain(Wire::POINTER) }
    }

    fn value(&mut self) -> WireParam {
        let ty = self.wire(0);
        let extension = self.rng.pick(&[None, Some(Extension::Sign), Some(Extension::Zero)]);
        WireParam {
            extension: extension.filter(|_| matches!(ty, Wire::Int(_))),
            ..WireParam::plain(ty)
        }
    }

    fn wire(&mut self, depth: usize) -> Wire {
        match self.rng.below(if depth < 2 { 12 } else { 8 }) {
            0..5 => self.element(),
            5 => self.odd_scalar(),
            6 | 7 => Wire::vector(self.rng.pick(&[1, 2, 2, 3, 4, 4, 5, 8, 16]), self.element()),
            8 | 9 => Wire::array(self.rng.below(5) as u64, self.wire(depth + 1)),
            _ => {
                let fields = (0..self.rng.between(1, 4)).map(|_| self.wire(depth + 1)).collect();
                self.target.data_layout().structure(None, fields, self.rng.percent(10))
            }
        }
    }

    fn element(&mut self) -> Wire {
        match self.rng.below(16) {
            0..7 => Wire::Int(self.rng.pick(&[8, 16, 32, 32, 64, 64])),
            7 => Wire::POINTER,
            8 => Wire::Float(self.rng.pick(&[
                FloatFormat::Half,
                FloatFormat::Half,
                FloatFormat::BFloat,
            ])),
            9..12 => Wire::DOUBLE,
            _ => Wire::FLOAT,
        }
    }

    fn odd_scalar(&mut self) -> Wire {
        let own = match self.target.arch {
            Arch::X86_64 | Arch::X86 => FloatFormat::X87,
            Arch::PowerPc64 => FloatFormat::DoubleDouble,
            _ => FloatFormat::Quad,
        };
        match self.rng.percent(30) {
            true => Wire::Float(self.rng.pick(&[FloatFormat::Quad, own])),
            false => {
                Wire::Int(self.rng.pick(&[1, 1, 7, 24, 37, 48, 65, 96, 128, 128, 128, 192, 256]))
            }
        }
    }
}
