//! What `diff` and `check` share: when two values travel alike, and the words for it.

use eightbyte_report::{Answer, Extension, Mode, Value, ValueRef};

pub(crate) const NOWHERE: &str = "nowhere";

/// `` `p` ``, `the result` or `argument 2`.
pub(crate) fn title(which: ValueRef, value: &Value) -> String {
    match (which, &value.name) {
        (ValueRef::Result, _) => "the result".to_owned(),
        (_, Some(name)) => format!("`{name}`"),
        (ValueRef::Param(index), None) => format!("argument {}", index + 1),
    }
}

/// `xmm0, rdi`, or `rdi (by address)`. Where registers are not modelled, the wire types stand in.
pub(crate) fn words(value: &Value) -> String {
    match &value.pointer {
        Some(place) => format!("{place} (by address)"),
        None if value.unplaced && value.mode != Mode::Ignore => format!("`{}`", value.wire),
        None if value.pieces.is_empty() => NOWHERE.to_owned(),
        None => value.places(),
    }
}

/// How a value is widened. `i32 signext` fills no bit of `edi`, and does not count. A narrower
/// integer's mark always does, since other compilers extend results where LLVM does not.
pub(crate) fn extension(value: &Value) -> Option<Extension> {
    let (ty, attributes) = value.wire.split_once(' ')?;
    let own: u32 = ty.strip_prefix('i')?.parse().ok()?;
    let is_marked =
        own < 32 && (attributes.ends_with("signext") || attributes.ends_with("zeroext"));
    let marked = is_marked.then(|| Extension { signed: attributes.ends_with("signext"), bits: 0 });
    value.extension.filter(|extension| extension.bits > own).or(marked)
}

pub(crate) fn extension_words(extension: Option<Extension>) -> String {
    match extension {
        None => "not extended".to_owned(),
        Some(Extension { signed: true, bits: 0 }) => "marked `signext`".to_owned(),
        Some(Extension { signed: false, bits: 0 }) => "marked `zeroext`".to_owned(),
        Some(extension) => extension.to_string(),
    }
}

pub(crate) fn extend_alike(one: Option<Extension>, other: Option<Extension>) -> bool {
    one.map(|own| own.signed) == other.map(|own| own.signed)
}

pub(crate) fn convention(answer: &Answer) -> String {
    answer.convention.as_ref().map_or("the target's own".to_owned(), |name| format!("`{name}`"))
}

/// Where a value was and where it is, if it does not travel as it did.
pub(crate) fn movement(old: &Value, new: &Value) -> Option<[String; 2]> {
    let [was, is] = [old, new].map(words);
    if was != is {
        return Some([was, is]);
    }
    let extensions = [old, new].map(extension);
    let detail = |value: &Value| match old.travels_as(new) {
        true => extension_words(extension(value)),
        false => {
            let starts: Vec<_> =
                value.pieces.iter().take(8).map(|own| own.offset.to_string()).collect();
            format!("from byte {}", starts.join(", "))
        }
    };
    let is_alike = old.travels_as(new) && extend_alike(extensions[0], extensions[1]);
    (!is_alike).then(|| [old, new].map(|value| format!("{was} ({})", detail(value))))
}
