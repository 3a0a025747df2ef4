//! The differences from clang that are clang's fault. Each target's manual lists its own.

mod others;
mod sysv64;

use eightbyte_abi::{Arch, Cargo, Plan, Signature, TypeId, Types};

use super::{SEPARATOR, Verdict, is_unsound};

/// A signature with both answers.
pub(super) struct Case<'a> {
    pub types: &'a Types,
    pub signature: &'a Signature,
    /// Absent if we refuse the signature, and `ours` then says why.
    pub plan: Option<&'a Plan>,
    pub ours: &'a str,
    pub clang: &'a str,
}

/// One wire value on which the answers differ.
struct Difference<'a> {
    /// The source type that it carries, from `offset` on.
    ty: TypeId,
    offset: u64,
    ours: &'a str,
    clang: &'a str,
}

impl<'a> Case<'a> {
    pub fn verdict(&self) -> Verdict {
        if self.ours == self.clang {
            return Verdict::Same;
        }
        let target = self.types.target();
        let excused = match target.arch {
            _ if self.refuses_an_unsound_value() => true,
            _ if self.each_difference(|it| differs_in_an_unsound_type(&it)) => true,
            _ if target.uses_sysv64(self.signature.convention) => sysv64::excuses(self),
            Arch::AArch64 | Arch::Arm | Arch::PowerPc64 => false,
            _ => others::excuses(self),
        };
        match excused {
            true => Verdict::Excused,
            false => {
                Verdict::Different { ours: self.ours.to_owned(), clang: self.clang.to_owned() }
            }
        }
    }

    fn refuses_an_unsound_value(&self) -> bool {
        let Signature { result, params, convention, .. } = self.signature;
        let is_unsound = |&ty| self.types.unsound_in_calls(ty, *convention).is_some();
        self.plan.is_none() && params.iter().chain([result]).any(is_unsound)
    }

    /// Whether both have the same convention and as many wire values, and each of those that
    /// differ has an excuse.
    fn each_difference(&self, excused: impl Fn(Difference<'a>) -> bool) -> bool {
        let (Some(plan), signature) = (self.plan, self.signature) else { return false };
        let mut carried = vec![Some((signature.result, plan.result.result_byte(0)))];
        plan.for_each_wire_param(&mut |cargo, _| {
            carried.push(match cargo {
                Cargo::Result => Some((signature.result, 0)),
                Cargo::Param { index, offset } => Some((signature.params[index], offset)),
                _ => None,
            });
        });
        let values = |spelled: &'a str| {
            let rest = spelled.strip_prefix(plan.convention.keyword()).unwrap_or(spelled);
            rest.trim_start().split(SEPARATOR).collect::<Vec<_>>()
        };
        let (ours, clang) = (values(self.ours), values(self.clang));
        let agrees = |(at, (&ours, &clang)): (usize, (&&'a str, &&'a str))| {
            let carried = carried.get(at).copied().flatten();
            ours == clang
                || carried
                    .is_some_and(|(ty, offset)| excused(Difference { ty, offset, ours, clang }))
        };
        ours.len() == clang.len() && ours.iter().zip(&clang).enumerate().all(agrees)
    }
}

/// Both pass a pointer with the same attributes, but for the type in one of them.
fn differs_in_an_unsound_type(it: &Difference) -> bool {
    let around = |text| Some((str::split_once(text, '(')?.0, str::rsplit_once(text, ')')?.1));
    is_unsound(it.clang) && around(it.ours).is_some_and(|ours| Some(ours) == around(it.clang))
}
