//! Takes a value apart into the members that the picture draws.

use eightbyte_abi::{Kind, Length, RecordId, RecordKind, TypeId, Types};
use eightbyte_report::{Member, Span};

/// Past these, an aggregate is drawn as one box.
const MOST_MEMBERS: usize = 256;
const MOST_LANES: u32 = 12;
const MOST_ELEMENTS: u64 = 16;

struct Walker<'a> {
    types: &'a Types,
    member_span: &'a dyn Fn(RecordId, usize) -> Option<Span>,
    members: Vec<Member>,
    /// Counts empty records too, which add no member and can still be very many.
    visits: usize,
}

pub(super) fn members(
    types: &Types,
    ty: TypeId,
    member_span: &dyn Fn(RecordId, usize) -> Option<Span>,
) -> Vec<Member> {
    let mut walker = Walker { types, member_span, members: Vec::new(), visits: 0 };
    let whole = Member {
        path: String::new(),
        ty: String::new(),
        offset_bits: 0,
        size_bits: types.size(ty) * 8,
        lane: 0,
        span: None,
    };
    walker.visit(ty, whole);
    walker.members
}

impl Walker<'_> {
    /// Adds the members of `ty`, which stands at `at`. Returns the first lane below them.
    fn visit(&mut self, ty: TypeId, at: Member) -> u32 {
        let types = self.types;
        self.visits += 1;
        let has_room = self.visits < MOST_MEMBERS;
        let part = |path: String, ty, offset_bits| Member {
            path,
            offset_bits: at.offset_bits + offset_bits,
            size_bits: types.size(ty) * 8,
            ..at.clone()
        };
        let dotted = |name: &str| {
            if at.path.is_empty() { name.to_owned() } else { format!("{}.{name}", at.path) }
        };
        let mut below = at.lane;
        match (types.plain_kind(ty), types.body(ty)) {
            _ if at.size_bits == 0 => {}
            (Kind::Record(id), Some(body)) if has_room => {
                let is_union = types.record(id).kind == RecordKind::Union;
                for (base, offset) in body.bases() {
                    let base = types.record(base).ty;
                    below = below.max(self.visit(base, part(at.path.clone(), base, offset * 8)));
                }
                for (index, (field, bits)) in
                    body.fields().enumerate().filter(|(_, (f, _))| !f.is_unnamed_bit_field())
                {
                    let path =
                        field.name.map_or(at.path.clone(), |name| dotted(types.names.get(name)));
                    let mut member = part(path, field.ty, bits);
                    member.size_bits = field.bit_width.map_or(member.size_bits, u64::from);
                    member.span = (self.member_span)(id, index).or(at.span);
                    member.lane = if is_union { below } else { at.lane };
                    if is_union && below >= MOST_LANES && index + 1 < body.def.fields.len() {
                        let ty = format!("{} more members", body.def.fields.len() - index);
                        self.members.push(Member { path: dotted("…"), ty, lane: below, ..at });
                        return below + 1;
                    }
                    below = below.max(self.visit(field.ty, member));
                }
            }
            (Kind::Array { element, length: Length::Fixed(length @ ..=MOST_ELEMENTS) }, _)
                if has_room =>
            {
                for index in 0..length {
                    let member = part(
                        format!("{}[{index}]", at.path),
                        element,
                        index * types.size(element) * 8,
                    );
                    below = below.max(self.visit(element, member));
                }
            }
            (Kind::Complex(half), _) => {
                self.visit(half, part(dotted("real"), half, 0));
                below = self.visit(half, part(dotted("imag"), half, at.size_bits / 2));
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
