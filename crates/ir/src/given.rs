//! Applies a plan that was made elsewhere, and refuses one that does not fit.

use eightbyte_abi::{Attributes, Extension, Wire};
use eightbyte_report::plan::{self, Mode, Padding, Plan, VERSION};
use eightbyte_report::{Diagnostic, SlotKind, Span};

use crate::export::written_sret;
use crate::passing::{Extras, Lowering, Passing, Pointer, Promoted, Spelling, Widened};
use crate::shapes::{Shape, Unsized};
use crate::syntax::{Attribute, Cursor, Flag, Ty, Type, is_convention};
use crate::translate::{Position, Translated, Translator};
use crate::vocabulary::Value;

/// LLVM's own limits.
const MAX_ALIGN: u64 = 1 << 32;
const MAX_ALIGN_STACK: u32 = 256;
const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

/// A function or a call that a plan is for.
pub(crate) struct Recipient<'a> {
    /// The result and the operands, with the attributes that hold and with those in the text.
    pub values: &'a [Value],
    pub written: &'a [Value],
    /// With an ellipsis: how many operands come before it.
    pub fixed: Option<usize>,
    /// For messages: `` `f` `` or `this call`, and its place.
    pub name: &'a str,
    pub span: Span,
}

impl Recipient<'_> {
    fn misfit(&self, span: Span, cause: &str) -> Diagnostic {
        Diagnostic::error(span, format!("the plan does not fit {}: {cause}", self.name))
    }

    /// The indices of the values that a plan lists as parameters, and how many of them are named.
    fn listed(&self) -> (Vec<usize>, usize) {
        let sret = written_sret(self.values);
        let listed: Vec<_> = (1..self.values.len()).filter(|&index| Some(index) != sret).collect();
        let named = listed.iter().filter(|&&index| self.fixed.is_none_or(|fixed| index <= fixed));
        let named = named.count();
        (listed, named)
    }

    /// Whether a plan has one entry for each argument that this call passes for its ellipsis.
    pub fn has_ellipsis_planned(&self, plan: &Plan) -> bool {
        plan.params.as_ref().is_some_and(|params| params.len() == self.listed().0.len())
    }
}

impl Translator<'_> {
    /// Arguments for an ellipsis that the plan has no entries for stay as they are.
    pub fn given(&mut self, plan: &Plan, to: &Recipient) -> Result<Lowering, Diagnostic> {
        let mut lowering = Lowering::as_written(to.values.len() - 1);
        let (listed, named) = to.listed();
        self.apply_whole(plan, named, to.fixed.is_some(), &mut lowering)
            .map_err(|cause| to.misfit(to.span, &cause))?;
        let count = if to.has_ellipsis_planned(plan) { listed.len() } else { named };
        let params = plan.params.iter().flatten().zip(listed).take(count);
        let result = written_sret(to.values).unwrap_or(0);
        for (position, (planned, index)) in
            [(&plan.result, result)].into_iter().chain(params).enumerate()
        {
            self.apply(planned, Position::of(position), index, to, &mut lowering).map_err(
                |cause| {
                    let value = match position {
                        0 => "the result".to_owned(),
                        _ => format!("parameter {position}"),
                    };
                    to.misfit(to.written[index].span, &format!("for {value}, {cause}"))
                },
            )?;
        }
        check_order(plan, &lowering).map_err(|cause| to.misfit(to.span, cause))?;
        Ok(lowering)
    }

    /// What a plan says of the signature as a whole.
    fn apply_whole(
        &mut self,
        plan: &Plan,
        named: usize,
        is_variadic: bool,
        lowering: &mut Lowering,
    ) -> Result<(), Unsized> {
        let count = plan.params.as_ref().map_or(named, Vec::len);
        let fixed = plan.fixed.unwrap_or(count);
        let parameters = |n| format!("{n} parameter{}", if n == 1 { "" } else { "s" });
        let cause = match plan.version {
            Some(version) if version != VERSION => {
                format!("it has version {version}, and only version {VERSION} is known")
            }
            _ if fixed > count => format!("`fixed` is {fixed}, but it has {}", parameters(count)),
            _ if !is_variadic && count != named => {
                format!("it has {}, and the function has {named}", parameters(count))
            }
            _ if fixed != named && (plan.fixed.is_some() || count < named) => {
                format!(
                    "it has {} before the `...`, and the function has {named}",
                    parameters(fixed)
                )
            }
            _ => String::new(),
        };
        if !cause.is_empty() {
            return Err(cause.into());
        }
        lowering.convention =
            plan.convention.as_deref().map(convention).transpose()?.map(Into::into);
        lowering.argument_block = plan.inalloca.as_deref().map(|ty| self.parse(ty)).transpose()?;
        Ok(())
    }

    fn apply(
        &mut self,
        plan: &plan::Value,
        position: Position,
        index: usize,
        to: &Recipient,
        lowering: &mut Lowering,
    ) -> Result<(), Unsized> {
        let (value, written) = (&to.values[index], &to.written[index]);
        let extras = extras(plan, position)?;
        let passing = match value.has_role() || written.has_role() {
            true => self.given_role(plan, if value.has_role() { value } else { written })?,
            false => self.given_value(plan, written, position)?,
        };
        let has_role = value.has_role() && !value.attributes.has(Flag::Sret);
        let is_exclusive = plan.mode == Mode::Byval || plan.attribute || has_role;
        if plan.inreg && is_exclusive && passing.promoted().is_none() {
            return Err("`inreg` cannot stand with `byval`, `byref` or `nest`".into());
        }
        if plan.noext && !self.has_only_ints(written.ty, &passing) {
            return Err("`noext` is for integers".into());
        }
        if position == Position::Result && passing.promoted().is_some() {
            if index != 1 || to.values[0].ty != Ty::VOID {
                return Err("only an `sret` that is the first parameter can be promoted".into());
            }
            lowering.params[0] = Passing::Ignore;
            self.set(lowering, 0, &to.written[0], passing, extras);
            return Ok(());
        }
        lowering.sret_after_this |= plan.after_this && passing.is_indirect();
        self.set(lowering, index, written, passing, extras);
        Ok(())
    }

    fn has_only_ints(&self, written: Ty, passing: &Passing) -> bool {
        match passing.moved() {
            Some(moved) => {
                moved.bundle().is_none()
                    && moved.pieces().iter().all(|piece| self.shapes.is_int(piece.shape.ty))
            }
            None => self.shapes.is_int(written),
        }
    }

    /// A pointer that has a role in the text keeps it, unless it is promoted.
    fn given_role(&mut self, plan: &plan::Value, value: &Value) -> Translated {
        let roles =
            [(Flag::Sret, Mode::Sret), (Flag::Byval, Mode::Byval), (Flag::Byref, Mode::Byref)];
        let role = roles.iter().find(|role| value.attributes.has(role.0)).map(|role| role.1);
        match (plan.mode, role, value.attributes.pointee) {
            (Mode::Promote, Some(Mode::Sret | Mode::Byval), Some(pointee)) => {
                let shape = self.shape(pointee)?;
                self.check_separable(shape)?;
                let natural = if self.shapes.is_guessed { 1 } else { shape.align };
                let align = value.attributes.align().unwrap_or(natural);
                Ok(Passing::Promoted(
                    Promoted { value: shape, pointer_type: value.ty, align }.into(),
                ))
            }
            (Mode::Direct, ..)
                if plan.ty.is_none() && plan.parts.is_empty() && plan.offset == 0 =>
            {
                Ok(Passing::AsWritten)
            }
            (mode, ..) if Some(mode) == role => Ok(Passing::AsWritten),
            (mode, ..) => {
                let role =
                    role.map_or("with a place of its own".into(), |r| format!("`{}`", r.name()));
                Err(format!("`{}` cannot apply to a pointer that is written {role}", mode.name())
                    .into())
            }
        }
    }

    fn given_value(&mut self, plan: &plan::Value, value: &Value, position: Position) -> Translated {
        let ty = plan.ty.as_deref().map(|text| self.parse_for(text, value.ty)).transpose()?;
        let flatten = position == Position::Param && plan.flatten.unwrap_or(ty.is_some());
        let is_whole =
            ty.is_none_or(|ty| ty == value.ty) && plan.parts.is_empty() && plan.offset == 0;
        let is_struct = matches!(self.shapes.types.body(value.ty), Type::Struct { .. });
        match (plan.mode, position) {
            (Mode::Ignore, _) if value.ty == Ty::VOID => return Ok(Passing::AsWritten),
            (Mode::Ignore, _) => return Ok(Passing::Ignore),
            (Mode::Direct, _) if value.ty == Ty::VOID && plan.inreg => {}
            (Mode::Direct, _) if is_whole && !(flatten && is_struct) => {
                return Ok(Passing::AsWritten);
            }
            (Mode::Sret, Position::Param) => return Err("only a result can be `sret`".into()),
            (Mode::Expand | Mode::Byval | Mode::Byref, Position::Result) => {
                return Err(format!("only a parameter can be `{}`", plan.mode.name()).into());
            }
            _ => {}
        }
        if value.ty == Ty::VOID {
            return Err("there is no value: the function returns `void`".into());
        }
        let shape = self.shape(value.ty)?;
        let passing = match plan.mode {
            Mode::Direct | Mode::Expand if !plan.parts.is_empty() => {
                self.given_parts(plan, shape, ty, position)?
            }
            Mode::Direct if flatten => self.flatten(shape, ty.unwrap_or(value.ty), plan.offset)?,
            Mode::Direct => self.coerce(shape, ty.unwrap_or(value.ty), plan.offset)?,
            Mode::Expand => self.expand(shape)?,
            Mode::Extend => self.given_extension(plan, value, ty.unwrap_or(value.ty))?,
            Mode::Widen => self.widen(value.ty, ty.ok_or("`widen` needs a `type`")?)?,
            Mode::Sret => self.given_pointer(plan, SlotKind::Sret, shape, ty)?,
            Mode::Byval => self.given_pointer(plan, SlotKind::Byval, shape, ty)?,
            Mode::Byref => self.given_pointer(plan, SlotKind::Byref, shape, ty)?,
            Mode::Inalloca => return self.in_argument_block(shape, position),
            Mode::Ignore | Mode::Promote => {
                return Err(
                    "only a pointer that is written `sret` or `byval` can be promoted".into()
                );
            }
        };
        self.check_nothing_is_lost(plan, shape, &passing)?;
        Ok(passing)
    }

    fn given_parts(
        &mut self,
        plan: &plan::Value,
        value: Shape,
        unpadded: Option<Ty>,
        position: Position,
    ) -> Translated {
        let part = |part: &plan::Part| Ok((part.offset, self.parse(&part.ty)?));
        let parts: Vec<_> = plan.parts.iter().map(part).collect::<Result<_, Unsized>>()?;
        if plan.offset != 0
            || plan.flatten.is_some()
            || unpadded.is_some() && position == Position::Param
        {
            return Err("`parts` takes the place of `type`, `offset` and `flatten`".into());
        }
        if position == Position::Param {
            let kind =
                if plan.mode == Mode::Expand { SlotKind::Expansion } else { SlotKind::Coercion };
            return self.in_parts(kind, value, &parts);
        }
        let types: Box<[_]> = parts.iter().map(|part| part.1).collect();
        let unpadded = match (unpadded, &*types) {
            (None, &[only]) => only,
            (None, _) => {
                self.shapes.types.intern(Type::Struct { packed: false, fields: types.into() })
            }
            (Some(ty), &[only]) if ty == only => ty,
            (Some(ty), [_, _, ..]) if self.has_fields(ty, &types) => ty,
            _ => return Err("`type` is not the struct of the `parts`".into()),
        };
        self.bundled(value, &parts, unpadded)
    }

    fn has_fields(&mut self, ty: Ty, types: &[Ty]) -> bool {
        let Type::Struct { fields, .. } = self.shapes.types.body(ty).clone() else { return false };
        let mut wires = |types: &[Ty]| Vec::from_iter(types.iter().map(|&ty| self.shapes.wire(ty)));
        wires(&fields) == wires(types)
    }

    fn given_extension(&mut self, plan: &plan::Value, value: &Value, ty: Ty) -> Translated {
        let extension = match plan.extension {
            Some(plan::Extension::Signext) => Extension::Sign,
            Some(plan::Extension::Zeroext) => Extension::Zero,
            None => return Err("`extend` needs an `extension`: `signext` or `zeroext`".into()),
        };
        if !self.shapes.is_int(ty) {
            return Err(format!("`{}` is not an integer", self.shapes.text(ty)).into());
        }
        self.extend(value, ty, extension)
    }

    fn widen(&mut self, narrow: Ty, wide: Ty) -> Translated {
        let mut form = |ty| match self.shapes.wire(ty).ok()? {
            Wire::Int(bits) => Some((0, bits)),
            Wire::Vector(lanes, element) => match *element {
                Wire::Int(bits) => Some((lanes, bits)),
                _ => None,
            },
            _ => None,
        };
        if form(narrow).zip(form(wide)).is_some_and(|(from, to)| from.0 == to.0 && from.1 < to.1) {
            return Ok(Passing::Widened(Widened { narrow, wide, extension: None }));
        }
        let [narrow, wide] = [narrow, wide].map(|ty| self.shapes.types.text(ty));
        Err(format!("`zext` cannot widen `{narrow}` to `{wide}`").into())
    }

    fn given_pointer(
        &mut self,
        plan: &plan::Value,
        kind: SlotKind,
        value: Shape,
        ty: Option<Ty>,
    ) -> Translated {
        // The front end passes the object's address itself.
        let is_pointer = matches!(self.shapes.types.get(value.ty), Type::Pointer { .. });
        if kind == SlotKind::Byref && plan.in_place && is_pointer {
            return Ok(Passing::AsWritten);
        }
        let sized = plan.size.map(|size| self.sized(value, size));
        let pointee = ty.or(sized).unwrap_or(value.ty);
        let align = plan.align.unwrap_or(self.shape(pointee)?.align.max(value.align));
        if !align.is_power_of_two() || align > MAX_ALIGN {
            return Err(format!("`align` is {align}, and must be a power of two up to 2^32").into());
        }
        let usual = self.pointer(pointee);
        let address_space = plan.addrspace.unwrap_or(usual.address_space);
        if address_space > MAX_ADDRESS_SPACE {
            return Err("`addrspace` must be less than 2^24".into());
        }
        let spelling = match (plan.noalias, plan.attribute) {
            (true, _) => Spelling::OnlyNoAlias,
            (_, true) => Spelling::Byref,
            _ => Spelling::AsClang,
        };
        let pointer = Pointer { address_space, spelling, ..usual };
        let passing = self.by_pointer(kind, value, pointer, align)?;
        Ok(if plan.in_place { passing.pinned() } else { passing })
    }

    pub fn shape(&mut self, ty: Ty) -> Result<Shape, Unsized> {
        let shape = self.shapes.shape(ty);
        shape.map_err(|cause| format!("`{}` has no size: {cause}", self.shapes.text(ty)).into())
    }

    /// Reads a type of any kind, as it is spelled.
    pub fn parse_as_spelled(&mut self, text: &str) -> Result<(Ty, bool), Unsized> {
        let mut cursor = Cursor::new(text, 0);
        let parsed = self.shapes.types.parse(&mut cursor).and_then(|ty| match cursor.at_end() {
            true => Ok(ty),
            false => cursor.expected("the end of the type"),
        });
        let ty = parsed.map_err(|error| format!("`{text}` is not a type: {}", error.message))?;
        let seen = cursor.seen;
        Ok((
            ty,
            if self.dialect.has_typed_pointers { seen.opaque_pointer } else { seen.typed_pointer },
        ))
    }

    /// Reads a type that has a size, and gives it the module's kind of pointer.
    fn parse(&mut self, text: &str) -> Result<Ty, Unsized> {
        let (ty, has_other_pointers) = self.parse_as_spelled(text)?;
        self.shape(ty)?;
        let wire = self.shapes.wire(ty)?;
        Ok(if has_other_pointers { self.intern_by_name(&wire) } else { ty })
    }

    /// The same, but a type that only spells pointers otherwise than `own` does is `own`.
    fn parse_for(&mut self, text: &str, own: Ty) -> Result<Ty, Unsized> {
        let (spelled, has_other_pointers) = self.parse_as_spelled(text)?;
        if spelled == own {
            return Ok(own);
        }
        let ty = self.parse(text)?;
        let is_own = has_other_pointers && self.shapes.wire(spelled) == self.shapes.wire(own);
        Ok(if is_own { own } else { ty })
    }
}

fn convention(keyword: &str) -> Result<String, Unsized> {
    let mut cursor = Cursor::new(keyword, 0);
    let parsed = Attribute::parse(&mut cursor).ok().filter(|word| is_convention(word.name));
    match parsed.filter(|_| cursor.at_end()) {
        Some(word) => Ok(keyword[word.span.range()].to_owned()),
        None => Err(format!("`{keyword}` is not a calling convention of IR").into()),
    }
}

fn extras(plan: &plan::Value, position: Position) -> Result<Extras, Unsized> {
    if let Some(option) = plan.stray_option() {
        return Err(format!("`{option}` means nothing with `{}`", plan.mode.name()).into());
    }
    if plan.alignstack.is_some_and(|align| !align.is_power_of_two() || align > MAX_ALIGN_STACK) {
        return Err(format!("`alignstack` must be a power of two up to {MAX_ALIGN_STACK}").into());
    }
    let is_returned = position == Position::Result && plan.mode != Mode::Sret;
    if plan.padding.is_some() && position == Position::Result
        || plan.alignstack.is_some() && is_returned
    {
        return Err("`padding` and `alignstack` are for parameters".into());
    }
    let padding =
        |padding| Attributes { in_reg: padding == Padding::Inreg, ..Attributes::default() };
    Ok(Extras {
        attributes: Attributes {
            in_reg: plan.inreg,
            no_ext: plan.noext,
            align_stack: plan.alignstack,
        },
        padding: plan.padding.map(padding),
    })
}

/// LLVM wants `sret` first or second, and `inalloca` last.
fn check_order(plan: &Plan, lowering: &Lowering) -> Result<(), &'static str> {
    let is_one = |this: &Passing| this.wire_count() == 1 && lowering.extras(1).padding.is_none();
    let mut values = plan.params.iter().flatten();
    let has_block = values.any(|value| value.mode == Mode::Inalloca);
    if lowering.sret_after_this && !lowering.params.first().is_some_and(is_one) {
        Err("`after_this` needs a first parameter that stays one parameter")
    } else if has_block != plan.inalloca.is_some()
        || !has_block && plan.result.mode == Mode::Inalloca
    {
        Err("parameters of the mode `inalloca` and the type of their block go together")
    } else {
        Ok(())
    }
}
