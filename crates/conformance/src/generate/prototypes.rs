//! Functions that take and return the types.

use eightbyte_abi::{Arch, Target};

use super::{Generator, Scope, Shape, Type};

#[derive(Clone, Debug)]
pub struct Prototype {
    pub name: String,
    /// An attribute that chooses the convention, with a space after it, or nothing.
    pub attribute: &'static str,
    pub result: Option<Type>,
    pub params: Vec<Type>,
    /// For a variadic function, the arguments of one call. None of them needs promotion.
    pub ellipsis: Option<Vec<Type>>,
}

impl Prototype {
    /// The parameters, then the arguments for the ellipsis.
    pub fn arguments(&self) -> impl Iterator<Item = &Type> {
        self.params.iter().chain(self.ellipsis.iter().flatten())
    }

    /// `T3 f(T1 p0, T2 p1)`, under any name.
    pub fn head(&self, name: &str) -> String {
        let result = self.result.map_or("void".to_owned(), |ty| ty.to_string());
        let mut params: Vec<_> =
            self.params.iter().enumerate().map(|(at, ty)| format!("{ty} p{at}")).collect();
        params.extend(self.ellipsis.as_ref().map(|_| "...".to_owned()));
        format!(
            "{}{result} {name}({})",
            self.attribute,
            if params.is_empty() { "void".to_owned() } else { params.join(", ") }
        )
    }

    /// The call as `--call` takes it.
    pub fn call(&self) -> String {
        format!(
            "{}({})",
            self.name,
            self.arguments().map(Type::to_string).collect::<Vec<_>>().join(", ")
        )
    }

    /// Each prototype that has one thing less.
    pub fn simplifications(&self) -> Vec<Self> {
        let mut simpler = Vec::new();
        let mut with = |change: &dyn Fn(&mut Self) -> bool| {
            let mut changed = self.clone();
            simpler.extend(change(&mut changed).then_some(changed));
        };
        with(&|it| it.result.take().is_some());
        with(&|it| it.ellipsis.take().is_some());
        with(&|it| !std::mem::take(&mut it.attribute).is_empty());
        with(&|it| it.ellipsis.is_none() && !std::mem::take(&mut it.params).is_empty());
        for (at, &param) in self.params.iter().enumerate().filter(|_| self.params.len() > 1) {
            with(&|it| it.params.remove(at).index == param.index);
            with(&|it| !std::mem::replace(&mut it.params, vec![param]).is_empty());
        }
        for at in 0..self.ellipsis.as_ref().map_or(0, Vec::len) {
            with(&|it| it.ellipsis.as_mut().map(|arguments| arguments.remove(at)).is_some());
        }
        simpler
    }
}

/// The attributes that choose a convention on a target, or that clang ignores there.
pub(crate) fn convention_attributes(target: &Target) -> &'static [&'static str] {
    match target.arch {
        Arch::X86 => &[
            "__attribute__((cdecl)) ",
            "__attribute__((stdcall)) ",
            "__attribute__((fastcall)) ",
            "__attribute__((fastcall)) ",
            "__attribute__((thiscall)) ",
            "__attribute__((regparm(0))) ",
            "__attribute__((regparm(1))) ",
            "__attribute__((regparm(2))) ",
            "__attribute__((regparm(3))) ",
            "__attribute__((stdcall, regparm(3))) ",
        ],
        Arch::X86_64 if !target.is_playstation() => {
            &["__attribute__((ms_abi)) ", "__attribute__((sysv_abi)) "]
        }
        Arch::AArch64 => &["__attribute__((ms_abi)) ", "", ""],
        Arch::Arm => &["__attribute__((pcs(\"aapcs\"))) ", "__attribute__((pcs(\"aapcs-vfp\"))) "],
        _ => &[""],
    }
}

impl Generator {
    fn value(&mut self, allowed: impl Fn(Shape) -> bool) -> Type {
        loop {
            let ty =
                if self.rng.percent(25) { self.member(8, &[]) } else { self.rng.pick(&self.types) };
            if ty.shape != Shape::StorageOnly && allowed(ty.shape) {
                return ty;
            }
        }
    }

    /// Other conventions have more registers, or narrower ones, or need both kinds to run out.
    fn more_fillers(&mut self, params: &mut Vec<Type>) {
        for _ in 0..self.rng.pick(&[0, 0, 0, 0, 1, 1, 2]) {
            let (int, float, double) = (self.integers[5].0, self.floats[0].0, self.floats[1].0);
            let vector = self.value(|shape| shape == Shape::Vector);
            let filler = self.rng.pick(&[int, int, int, float, float, double, double, vector]);
            params.extend(vec![filler; self.rng.pick(&[1, 1, 2, 3, 3, 5, 7, 7, 8, 12])]);
        }
    }

    /// A new prototype, often with enough parameters to use up one kind of register.
    pub fn prototype(&mut self) -> Prototype {
        let filler = self.rng.pick(&[self.integers[7].0, self.floats[1].0]);
        let fillers = if self.rng.percent(35) { self.rng.between(3, 8) } else { 0 };
        let count = self.rng.pick(&[0, 1, 1, 2, 2, 3, 4, 6, 10]);
        let mut params = vec![filler; fillers];
        if self.scope > Scope::Eightbytes {
            self.more_fillers(&mut params);
        }
        params.extend((0..count).map(|_| self.value(|_| true)));
        let result = self.rng.percent(85).then(|| self.value(|_| true));
        let ellipsis = (!params.is_empty() && self.rng.percent(10)).then(|| {
            let unpromoted =
                |shape| !matches!(shape, Shape::Narrow | Shape::Atomic | Shape::Matrix);
            (0..self.rng.below(5)).map(|_| self.value(unpromoted)).collect()
        });
        let mut attribute = "";
        if self.scope == Scope::Attributes
            && self.rng.percent(if self.target.arch == Arch::X86 { 60 } else { 20 })
        {
            attribute = self.rng.pick(convention_attributes(&self.target));
        }
        // Clang refuses a variadic `thiscall`.
        let ellipsis = ellipsis.filter(|_| !attribute.contains("thiscall"));
        self.functions += 1;
        Prototype { name: format!("f{}", self.functions - 1), attribute, result, params, ellipsis }
    }
}
