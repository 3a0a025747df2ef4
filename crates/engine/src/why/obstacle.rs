//! The words for what makes a class non-trivial for the purposes of calls.

use eightbyte_abi::{RecordId, Types};
use eightbyte_c::{Cause, Obstacle, Subobject};
use eightbyte_report::{Mode, Step, Value};

use super::{listed, whereabouts};

fn class_name(types: &Types, class: RecordId) -> String {
    types.spell(types.record(class).ty)
}

/// `~V()`, `V(const V &)`.
fn special_member(types: &Types, class: RecordId, cause: Cause) -> String {
    let name = class_name(types, class);
    let own = name.split('<').next().and_then(|name| name.rsplit("::").next()).unwrap_or(&name);
    match cause {
        Cause::CopyConstructor => format!("`{own}(const {own} &)`"),
        Cause::MoveConstructor => format!("`{own}({own} &&)`"),
        _ => format!("`~{own}()`"),
    }
}

/// Those that `= default` would have to replace.
pub(crate) fn provided_members(types: &Types, obstacle: &Obstacle) -> String {
    let members =
        obstacle.provided.iter().map(|&(class, cause)| special_member(types, class, cause));
    listed(&members.collect::<Vec<_>>())
}

/// "Its member `p`, a `Handle`, has a user-provided destructor, `~Handle()`,"
fn cause(types: &Types, obstacle: &Obstacle) -> String {
    let class = class_name(types, obstacle.class);
    let member = |part: &Subobject| match *part {
        Subobject::Member(name, _) => Some(types.names.get(name?)),
        Subobject::Base(_) => None,
    };
    let path: Vec<_> = obstacle.path.iter().filter_map(member).collect();
    // A library's private members mean nothing to its user.
    let path =
        path.split(|name| obstacle.is_library && name.starts_with('_')).next().unwrap_or_default();
    let subject = match (obstacle.path.last(), path.join(".")) {
        (None, _) => format!("`{class}`"),
        (Some(Subobject::Base(_)), path) if path.is_empty() => format!("Its base `{class}`"),
        (Some(_), path) if path.is_empty() => format!("It holds a `{class}`, which"),
        (Some(Subobject::Base(_)), path) => {
            format!("Its member `{path}` has the base `{class}`, which")
        }
        (Some(_), path) => format!("Its member `{path}` holds a `{class}`, which"),
    };
    let provided = |kind| {
        format!("a user-provided {kind}, {}", special_member(types, obstacle.class, obstacle.cause))
    };
    let has = match obstacle.cause {
        Cause::Destructor => provided("destructor"),
        Cause::CopyConstructor => provided("copy constructor"),
        Cause::MoveConstructor => provided("move constructor"),
        Cause::VirtualFunction => "a virtual function".to_owned(),
        Cause::VirtualBase => "a virtual base".to_owned(),
        Cause::Deleted if types.target().is_msvc() => {
            "no copy constructor that is not deleted".to_owned()
        }
        Cause::Deleted => "no copy or move constructor that is not deleted".to_owned(),
    };
    format!("{subject} has {has}")
}

/// Names the member responsible, in the value's sentence and as its first step.
pub(crate) fn blame(types: &Types, obstacle: &Obstacle, value: &mut Value) {
    let (cause, there) = (cause(types, obstacle), whereabouts(value));
    let consequence = match value.mode {
        Mode::Sret => format!("the callee builds it {there}"),
        Mode::Byref => format!("the caller builds it and passes it {there}"),
        _ => format!("the caller builds it {there}"),
    };
    value.why = format!("{cause}, so it is non-trivial for the purposes of calls: {consequence}.");
    let step = Step {
        text: format!("{cause}."),
        rule: match types.target().is_msvc() {
            true => "Microsoft's C++ ABI, as clang follows it".into(),
            false => "Itanium C++ ABI 1.1, non-trivial for the purposes of calls".into(),
        },
        member: None,
        offset_bits: 0,
        size_bits: value.size * 8,
        before: Vec::new(),
        after: Vec::new(),
    };
    value.steps.insert(0, step);
}
