//! Takes a value apart into the members that the picture draws.

use eightbyte_abi::{Hidden, Kind, Length, RecordBody, RecordId, RecordKind, TypeId, Types};
use eightbyte_report::{Member, Span};

/// Past these, an aggregate is drawn as one box.
const MOST_MEMBERS: usize = 256;
const MOST_LANES: u32 = 12;
const MOST_ELEMENTS: u64 = 16;
/// Past this, the rest of a record is one box, since every function that passes it has a copy.
const MOST_VISITS: usize = 2 * MOST_MEMBERS;
/// Once a function's values have this many members, each further value is one box.
const MOST_IN_FUNCTION: usize = 8 * MOST_MEMBERS;

struct Walker<'a> {
    types: &'a Types,
    member_span: &'a dyn Fn(RecordId, usize) -> Option<Span>,
    members: Vec<Member>,
    /// Counts empty records too, which add no member and can still be very many.
    visits: usize,
}

/// `earlier` is how many members the values before it have.
pub(super) fn members(
    types: &Types,
    ty: TypeId,
    earlier: usize,
    member_span: &dyn Fn(RecordId, usize) -> Option<Span>,
) -> Vec<Member> {
    let visits = if earlier < MOST_IN_FUNCTION { 0 } else { MOST_VISITS };
    let mut walker = Walker { types, member_span, members: Vec::new(), visits };
    let whole = Member {
        path: String::new(),
        ty: String::new(),
        offset_bits: 0,
        size_bits: types.size(ty) * 8,
        lane: 0,
        hidden: false,
        span: None,
    };
    walker.visit(ty, whole);
    walker.members
}

/// The path of a member, or of a base if `name` ends in `::`. Only the innermost base is named.
fn dotted(path: &str, name: &str) -> String {
    match path.strip_suffix("::") {
        Some(_) if name.ends_with("::") => {
            path.rsplit_once('.').map_or(name.to_owned(), |(outer, _)| format!("{outer}.{name}"))
        }
        None if !path.is_empty() => format!("{path}.{name}"),
        _ => format!("{path}{name}"),
    }
}

impl Walker<'_> {
    /// The part of `whole` that has type `ty` and starts `offset_bits` into it.
    fn part(&self, whole: &Member, path: String, ty: TypeId, offset_bits: u64) -> Member {
        let (offset_bits, size_bits) = (whole.offset_bits + offset_bits, self.types.size(ty) * 8);
        Member { path, offset_bits, size_bits, ..whole.clone() }
    }

    /// Adds bases, without their virtual bases, which belong to the complete object.
    fn visit_bases(&mut self, bases: &[(RecordId, u64)], at: &Member) -> u32 {
        let types = self.types;
        let mut below = at.lane;
        for &(id, offset) in bases {
            let ty = types.record(id).ty;
            let Some(body) = types.body(ty).filter(|body| !body.empty_class) else { continue };
            let spelled = types.spell(ty);
            let name = spelled.trim_start_matches("struct ").trim_start_matches("class ");
            let mut base = self.part(at, dotted(&at.path, &format!("{name}::")), ty, offset * 8);
            base.size_bits = body.as_base.size * 8;
            self.visits += 1;
            below = below.max(if self.visits < MOST_MEMBERS {
                self.visit_record(id, body, &base)
            } else {
                self.members.push(Member { ty: spelled, ..base });
                at.lane + 1
            });
        }
        below
    }

    fn add_hidden(&mut self, kind: Hidden, offset: u64, at: &Member) {
        let target = self.types.target();
        let (name, ty, size) = match kind {
            Hidden::VirtualTable if target.is_msvc() => {
                ("vfptr", "vftable pointer", target.pointer_size)
            }
            Hidden::VirtualTable => ("vptr", "vtable pointer", target.pointer_size),
            Hidden::VirtualBaseTable => ("vbptr", "vbtable pointer", target.pointer_size),
            Hidden::VtorDisp => ("vtordisp", "int", 4),
        };
        self.members.push(Member {
            path: dotted(&at.path, name),
            ty: ty.to_owned(),
            offset_bits: at.offset_bits + offset * 8,
            size_bits: size * 8,
            hidden: true,
            ..at.clone()
        });
    }

    fn visit_record(&mut self, id: RecordId, body: &RecordBody, at: &Member) -> u32 {
        let types = self.types;
        let is_union = types.record(id).kind == RecordKind::Union;
        let is_base = at.path.ends_with("::");
        let mut below = at.lane;
        for &(kind, offset) in &body.hidden {
            if !is_base || kind != Hidden::VtorDisp {
                self.add_hidden(kind, offset, at);
                below = at.lane + 1;
            }
        }
        below = below.max(self.visit_bases(&body.base_offsets, at));
        for (index, (field, bits)) in
            body.fields().enumerate().filter(|(_, (field, _))| !field.is_unnamed_bit_field())
        {
            let name = field.name.map(|name| types.names.get(name));
            let path = name.map_or(at.path.clone(), |name| dotted(&at.path, name));
            let mut member = self.part(at, path, field.ty, bits);
            member.size_bits = field.bit_width.map_or(member.size_bits, u64::from);
            member.span = (self.member_span)(id, index).or(at.span);
            member.lane = if is_union { below } else { at.lane };
            let is_full = is_union && below >= MOST_LANES || self.visits >= MOST_VISITS;
            if is_full && index + 1 < body.def.fields.len() {
                let ty = format!("{} more members", body.def.fields.len() - index);
                let (path, size_bits) = (dotted(&at.path, "…"), at.size_bits.saturating_sub(bits));
                self.members.push(Member { path, ty, size_bits, span: at.span, ..member });
                return below.max(member.lane + 1);
            }
            below = below.max(self.visit(field.ty, member));
        }
        below
    }

    /// Adds the members of `ty`, which stands at `at`. Returns the first lane below them.
    fn visit(&mut self, ty: TypeId, at: Member) -> u32 {
        let types = self.types;
        self.visits += 1;
        let has_room = self.visits < MOST_MEMBERS;
        let mut below = at.lane;
        match (types.plain_kind(ty), types.body(ty)) {
            _ if at.size_bits == 0 => {}
            (Kind::Record(id), Some(body)) if has_room => {
                below = self.visit_record(id, body, &at);
                below = below.max(self.visit_bases(&body.virtual_bases, &at));
            }
            (Kind::Array { element, length: Length::Fixed(length @ ..=MOST_ELEMENTS) }, _)
                if has_room =>
            {
                for index in 0..length {
                    let member = self.part(
                        &at,
                        format!("{}[{index}]", at.path),
                        element,
                        index * types.size(element) * 8,
                    );
                    below = below.max(self.visit(element, member));
                }
            }
            (Kind::Complex(half), _) => {
                self.visit(half, self.part(&at, dotted(&at.path, "real"), half, 0));
                below = self
                    .visit(half, self.part(&at, dotted(&at.path, "imag"), half, at.size_bits / 2));
            }
            (kind, _) => {
                // The x87 format has ten bytes, and the rest of a `long double` is padding.
                let size_bits = match kind {
                    Kind::Float(float) => float.format(types.target()).bits().into(),
                    _ => at.size_bits,
                };
                below += 1;
                self.members.push(Member { ty: types.spell(ty), size_bits, ..at });
            }
        }
        below
    }
}
