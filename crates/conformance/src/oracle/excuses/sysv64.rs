//! x86-64 System V: clang writes `i0`, or picks a type that loses a member's bytes.

use eightbyte_abi::{Kind, Length, TypeId, Types};

use super::Case;

pub(super) fn excuses(case: &Case) -> bool {
    case.each_difference(|it| excused(case.types, it.ty, it.offset, it.ours, it.clang))
}

fn excused(types: &Types, ty: TypeId, offset: u64, ours: &str, clang: &str) -> bool {
    let halves = |text| str::strip_prefix(text, "{ ")?.strip_suffix(" }")?.split_once(", ");
    if let (Some(ours), Some(clang)) = (halves(ours), halves(clang)) {
        return excused(types, ty, 0, ours.0, clang.0) && excused(types, ty, 8, ours.1, clang.1);
    }
    let loses = |size: u64| has_member_in(types, ty, 0, (offset + size) * 8..(offset + 8) * 8);
    match (ours, clang) {
        ("i8", "i0") | ("<{ i64, i128 }>", "{ i64, i128 }") => true,
        ("double", "half" | "bfloat") => loses(2),
        ("double", "float" | "<2 x half>" | "<2 x bfloat>") => loses(4),
        _ => ours == clang,
    }
}

fn has_member_in(types: &Types, ty: TypeId, at: u64, bits: std::ops::Range<u64>) -> bool {
    let overlaps =
        |start: u64, size: u64| size > 0 && start < bits.end && bits.start < start + size;
    match (types.plain_kind(ty), types.body(ty)) {
        (Kind::Array { element, length: Length::Fixed(length) }, _) => (0..length).any(|index| {
            has_member_in(types, element, at + index * types.size(element) * 8, bits.clone())
        }),
        (_, Some(body)) => {
            body.bases().any(|(base, offset)| {
                has_member_in(types, types.record(base).ty, at + offset * 8, bits.clone())
            }) || body.fields().any(|(field, offset)| match field.bit_width {
                Some(width) => field.name.is_some() && overlaps(at + offset, width.into()),
                None => has_member_in(types, field.ty, at + offset, bits.clone()),
            })
        }
        _ => overlaps(at, types.size(ty) * 8),
    }
}
