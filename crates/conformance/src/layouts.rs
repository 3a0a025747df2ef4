//! Holds our layouts against clang's record-layout dumps, and our IR types against its globals.
//!
//! Each type goes into a probe record. The probe's dump shows the type's own parts, and two arrays
//! after it turn the type's size and alignment into offsets too.

use std::collections::HashMap;
use std::fmt::Write;

use eightbyte_abi::{Hidden, RecordBody, RecordId, TypeId, Types, Wire};
use eightbyte_c::Unit;

use crate::oracle::{Signatures, Verdict, expanded, is_unsound};
use crate::tools::Scratch;

/// Parts with their offsets in bits, in order of offset.
type Parts = Vec<(u64, String)>;

/// The probes for these types, for both readers.
pub fn probes(types: &[String]) -> String {
    let mut text = String::new();
    for (index, ty) in types.iter().enumerate() {
        let _ = writeln!(
            text,
            "struct probe{index} {{ {ty} it; char size[sizeof({ty})], align[_Alignof({ty})], end; }};"
        );
    }
    text
}

/// A verdict for each of the types. `source` ends with their [`probes`], and `unit` is our reading.
pub fn judge(source: &str, types: &[String], unit: &Unit, flags: &[&str]) -> Vec<Verdict> {
    let mut source = source.to_owned();
    source += "#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
    for (index, ty) in types.iter().enumerate() {
        let _ = writeln!(
            source,
            "extern {ty} value{index}; const volatile void *use{index} = &value{index}; \
             int size{index} = sizeof(struct probe{index});"
        );
    }
    source += "#ifdef __cplusplus\n}\n#endif\n";
    let scratch = Scratch::default();
    let dumps =
        scratch.clang(&source, &[flags, &["-Xclang", "-fdump-record-layouts"]].concat(), "out.ll");
    let ir = std::fs::read_to_string(scratch.path().join("out.ll")).expect("clang wrote it");
    let (module, dumps) = (Signatures::read(&ir), read_dumps(&dumps));

    let ours = &unit.types;
    let records = ours.records().iter();
    let bodies: HashMap<_, _> =
        records.filter_map(|it| Some((ours.names.get(it.tag?), it.body.as_ref()?))).collect();
    let judge = |index| {
        let name = format!("probe{index}");
        let ir_type = module.type_of(&format!("value{index}")).expect("clang has the global");
        // If clang's type is no judge, the size of ours can still be checked.
        let own = bodies.get(&name[..]).map(|probe| probe.def.fields[0].ty);
        let is_sound =
            !is_unsound(&ir_type) && !own.is_some_and(|ty| lacks_packing(ours, ty, &ir_type));
        let ir_type = if is_sound { &ir_type } else { "0 bytes over" };
        let clang = format!("{} {ir_type}", spell(dumps[&name[..]].clone()));
        let ours = bodies.get(&name[..]).map_or("no layout".to_owned(), |probe| {
            let ty = probe.def.fields[0].ty;
            let inner = ours.body(ty).map(|body| parts(ours, body)).unwrap_or_default();
            let wire = ours.memory_type(ty);
            let excess = ours.target().data_layout().size(wire).abs_diff(ours.size(ty));
            let ir_type = if is_sound { expanded(wire) } else { format!("{excess} bytes over") };
            format!("{} {ir_type}", spell([parts(ours, probe), inner].concat()))
        });
        if ours == clang { Verdict::Same } else { Verdict::Different { ours, clang } }
    };
    (0..types.len()).map(judge).collect()
}

/// Clang packs a union's type by its data size alone, which can leave the type too large.
fn lacks_packing(types: &Types, ty: TypeId, clang: &str) -> bool {
    let (Wire::Struct(body), layout) = (types.memory_type(ty), types.target().data_layout()) else {
        return false;
    };
    let unpacked = layout.structure(None, body.fields.clone(), false);
    layout.size(&unpacked) != types.size(ty) && expanded(&unpacked) == clang
}

fn spell(mut parts: Parts) -> String {
    parts.sort();
    let each = parts.iter().filter(|(_, name)| name != "it").map(|(bits, name)| match bits % 8 {
        0 => format!("{name}@{}", bits / 8),
        bit => format!("{name}@{}.{bit}", bits / 8),
    });
    each.collect::<Vec<_>>().join(" ")
}

fn parts(types: &Types, body: &RecordBody) -> Parts {
    let class = |(id, offset): (RecordId, u64), kind: &str| {
        let record = types.record(id);
        let name = record.tag.or(record.typedef_name).map_or("", |name| types.names.get(name));
        (offset * 8, format!("{kind}:{}", last_name(name)))
    };
    let hidden = body.hidden.iter().map(|&(hidden, offset)| {
        let name = match hidden {
            Hidden::VirtualTable => "vptr",
            Hidden::VirtualBaseTable => "vbptr",
            Hidden::VtorDisp => "vtordisp",
        };
        (offset * 8, name.to_owned())
    });
    let fields = body.fields().map(|(field, bits)| {
        // The dump gives a zero-width bit-field only a byte.
        let bits = if field.bit_width == Some(0) { bits / 8 * 8 } else { bits };
        (bits, field.name.map_or("_", |name| types.names.get(name)).to_owned())
    });
    let virtual_bases = body.virtual_bases.iter().map(|&base| class(base, "virtual"));
    body.bases()
        .map(|base| class(base, "base"))
        .chain(virtual_bases)
        .chain(hidden)
        .chain(fields)
        .collect()
}

/// `T` for `struct a::T<int> (base)`.
fn last_name(text: &str) -> &str {
    let text = text.split(['<', '(']).next().unwrap_or_default().trim_end();
    text.rsplit([' ', ':']).next().unwrap_or_default()
}

/// For each probe, its parts and those of its first member.
fn read_dumps(text: &str) -> HashMap<&str, Parts> {
    let mut dumps = HashMap::new();
    for dump in text.split("*** Dumping ").filter(|dump| dump.starts_with("AST")) {
        let mut lines = dump.lines().filter_map(|line| line.split_once(" | "));
        let name = lines.next().map_or("", |(_, title)| last_name(title));
        if name.starts_with("probe") {
            let depth = |part: &str| (part.len() - part.trim_start().len()) / 2;
            let near = lines.filter(|(_, part)| (1..=2).contains(&depth(part)));
            dumps.insert(name, near.map(|(at, part)| (read_offset(at), read_part(part))).collect());
        }
    }
    dumps
}

/// `4`, or for a bit-field `4:3-7` or `4:-`.
fn read_offset(text: &str) -> u64 {
    let mut numbers = text.trim().split([':', '-']).map(|number| number.parse().unwrap_or(0u64));
    numbers.next().unwrap_or(0) * 8 + numbers.next().unwrap_or(0)
}

fn read_part(text: &str) -> String {
    let text = text.trim_start().trim_end_matches(" (empty)");
    let name = text.rsplit(' ').next().unwrap_or_default();
    match text {
        _ if text.ends_with("virtual base)") => format!("virtual:{}", last_name(text)),
        _ if text.ends_with("base)") => format!("base:{}", last_name(text)),
        _ if text.ends_with("vbtable pointer)") => "vbptr".to_owned(),
        _ if text.ends_with("table pointer)") => "vptr".to_owned(),
        _ if text.starts_with("(vtordisp") => "vtordisp".to_owned(),
        _ if name.is_empty() => "_".to_owned(),
        _ => name.to_owned(),
    }
}
