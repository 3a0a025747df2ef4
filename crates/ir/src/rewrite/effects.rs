//! Keeps function attributes true once a signature has new pointers and new positions.
//!
//! A group may be shared with functions that do not change, so it is copied, never edited.

use eightbyte_abi::Names;
use eightbyte_report::Span;
use rustc_hash::FxHashMap;

use super::Job;
use super::head::Side;
use super::strategy::Site;
use crate::passing::{Lowering, Passing, Piece};
use crate::syntax::{Attribute, Head, Kind, Trait, Traits, Tree, Type, VECTOR_WIDTH, span};

/// The groups that the rewriter adds.
pub(super) struct NewGroups {
    /// A symbol is an index into `definitions`.
    contents: Names,
    pub definitions: Vec<String>,
    /// Those of the module's groups in which something could become false.
    fragile: FxHashMap<u32, Fragile>,
    /// What a reference to a group has become, so that a shared one is read once for each change.
    known: FxHashMap<(u32, Facts, Option<String>), Option<String>>,
}

#[derive(Clone, Copy)]
struct Fragile {
    contents: Span,
    /// Its `allocsize`, the one attribute whose fate depends on more than the [`Facts`].
    allocsize: Option<Span>,
}

impl NewGroups {
    pub fn new(text: &str, tree: &Tree) -> Self {
        let fragile = tree.groups.iter().filter_map(|(&number, &contents)| {
            let mut fragile = Attribute::all(text, contents).filter(is_fragile).peekable();
            fragile.peek()?;
            let allocsize = fragile.find(|it| it.name == "allocsize").map(|it| it.span);
            Some((number, Fragile { contents, allocsize }))
        });
        let (contents, definitions, known) = Default::default();
        Self { contents, definitions, fragile: fragile.collect(), known }
    }
}

/// What has changed about a signature, as far as attributes care.
struct Change<'a> {
    /// Absent if the signature keeps its types.
    lowering: Option<&'a Lowering>,
    facts: Facts,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Facts {
    /// Absent if the signature keeps its types. Otherwise, whether it has a new slot.
    is_indirect: Option<bool>,
    /// A pointer that was inside an aggregate is now an argument.
    has_pointer_piece: bool,
    /// A pointer that was an argument is now inside something else.
    hides_pointer: bool,
    /// The widest vector among the pieces of the function and of its calls, in bits.
    vector_width: u64,
}

impl Change<'_> {
    /// What an attribute has to become, if it cannot stay. Empty text drops it.
    fn adjust(&self, attribute: &Attribute) -> Option<String> {
        if attribute.name == VECTOR_WIDTH {
            let is_narrower = attribute
                .argument
                .parse()
                .is_ok_and(|old: u64| old.max(128) < self.facts.vector_width);
            return is_narrower.then(|| format!("{VECTOR_WIDTH}=\"{}\"", self.facts.vector_width));
        }
        let (lowering, is_indirect) = self.lowering.zip(self.facts.is_indirect)?;
        match attribute.name {
            "memory" | "argmemonly" | "inaccessiblemem_or_argmemonly"
                if self.facts.hides_pointer =>
            {
                Some(String::new())
            }
            "memory" if is_indirect || self.facts.has_pointer_piece => {
                widen_argument_memory(attribute.argument, is_indirect)
            }
            "readnone" if is_indirect => Some("argmemonly".to_owned()),
            "readonly" | "writeonly" | "speculatable" if is_indirect => Some(String::new()),
            "inaccessiblememonly" if is_indirect => Some(String::new()),
            // It names parameters by position, the callback's too.
            "!callback" => Some(String::new()),
            "allocsize" => {
                let new = allocsize(lowering, attribute.argument).unwrap_or_default();
                (new != format!("allocsize({})", attribute.argument)).then_some(new)
            }
            _ => None,
        }
    }
}

fn allocsize(lowering: &Lowering, indices: &str) -> Option<String> {
    let moved = |index: &str| lowering.wire_index(index.trim().parse().ok()?);
    let indices: Option<Vec<_>> = indices.split(',').map(|i| Some(moved(i)?.to_string())).collect();
    Some(format!("allocsize({})", indices?.join(","))).filter(|_| !lowering.result.changes_type())
}

fn is_fragile(attribute: &Attribute) -> bool {
    Traits::of(attribute).has(Trait::Fragile)
}

/// Lets `memory(...)` reach new pointer arguments: wholly if they are slots, else as far as it
/// reached other memory, which is what a pointer inside an aggregate pointed to.
fn widen_argument_memory(effects: &str, is_indirect: bool) -> Option<String> {
    const ACCESS: [&str; 4] = ["none", "read", "write", "readwrite"];
    let bits = |access: &str| ACCESS.iter().position(|&known| known == access.trim()).unwrap_or(3);
    let (mut default, mut arguments, mut others) = (0, None, Vec::new());
    for effect in effects.split(',').map(str::trim) {
        match effect.split_once(':') {
            Some(("argmem", access)) => arguments = Some(bits(access)),
            Some(_) => others.push(effect),
            None => default = bits(effect),
        }
    }
    let old = arguments.unwrap_or(default);
    let new = if is_indirect { 3 } else { old | default };
    let arguments = format!("argmem: {}", ACCESS[new]);
    let leading = [ACCESS[default], &arguments];
    let list = [&leading[usize::from(default == 0)..], &others].concat();
    (new != old).then(|| format!("memory({})", list.join(", ")))
}

impl Job<'_> {
    /// `sites` are the calls in a definition.
    pub fn adjust_function_attributes(
        &mut self,
        head: &Head,
        side: Side,
        own: Option<&Lowering>,
        sites: &[Site],
    ) {
        if !self.tree.traits(head).has(Trait::Fragile)
            && !self.text[head.prefix.range()].bytes().any(|byte| byte == b'!')
        {
            return;
        }
        let lowering = own.filter(|own| own.changes_type());
        let type_of = |piece: &Piece| self.shapes.types.get(piece.shape.ty);
        let mut params = lowering.iter().flat_map(|own| &own.params).flat_map(Passing::pieces);
        let has_pointer_piece = params.any(|piece| matches!(type_of(piece), Type::Pointer { .. }));
        let mut moved = lowering.iter().flat_map(|own| &own.params).filter_map(Passing::moved);
        let hides_pointer = moved
            .any(|moved| matches!(self.shapes.types.get(moved.value.ty), Type::Pointer { .. }));
        let all = sites.iter().map(|site| site.lowering).chain(lowering).flat_map(Lowering::values);
        let vectors = all
            .flat_map(Passing::pieces)
            .filter(|piece| matches!(type_of(piece), Type::Vector { .. }));
        let vector_width = vectors.map(|piece| piece.shape.size * 8).max().unwrap_or(0);
        let is_indirect = lowering.map(Lowering::has_indirect);
        let facts = Facts { is_indirect, has_pointer_piece, hides_pointer, vector_width };
        let change = Change { lowering, facts };
        self.adjust_list(head.suffix, &change);
        if let Side::Definition(function) | Side::Declaration(function) = side {
            self.adjust_list(head.prefix, &change);
            if let Some(comment) = self.attribute_comment(function as usize) {
                self.adjust_list(comment, &change);
            }
        }
    }

    /// The list in the `; Function Attrs:` line above a function.
    fn attribute_comment(&self, function: usize) -> Option<Span> {
        let start = self.editor.line_start(self.tree.functions[function].span.start)?;
        let before = self.text[..start as usize].strip_suffix('\n')?;
        let line = &before[before.rfind('\n').map_or(0, |newline| newline + 1)..];
        let list = line.strip_prefix("; Function Attrs:")?;
        Some(span((before.len() - list.len()) as u32, before.len() as u32))
    }

    fn adjust_list(&mut self, list: Span, change: &Change) {
        for attribute in Attribute::all(self.text, list) {
            let replacement = match attribute.kind {
                Kind::Group => self.adjust_group(&attribute, change),
                _ => change.adjust(&attribute),
            };
            match replacement.as_deref() {
                Some("") => self.editor.remove_word(attribute.span),
                Some(text) => drop(self.editor.edit(attribute.span).push(text)),
                None => {}
            }
        }
    }

    fn adjust_group(&mut self, reference: &Attribute, change: &Change) -> Option<String> {
        let number = reference.group()?;
        let Fragile { contents, allocsize } = *self.groups.fragile.get(&number)?;
        let allocsize =
            allocsize.and_then(|at| change.adjust(&Attribute::all(self.text, at).next()?));
        let key = (number, change.facts, allocsize);
        if let Some(known) = self.groups.known.get(&key) {
            return known.clone();
        }
        let reference = self.copy_group(contents, change);
        self.groups.known.insert(key, reference.clone());
        reference
    }

    /// The reference to a group with the same contents, adjusted, if they differ.
    fn copy_group(&mut self, group: Span, change: &Change) -> Option<String> {
        let text = self.text;
        let (mut contents, mut differs) = (String::new(), false);
        for attribute in Attribute::all(text, group) {
            let new = change.adjust(&attribute);
            differs |= new.is_some();
            let kept = new.as_deref().unwrap_or(&text[attribute.span.range()]);
            contents.extend([kept, if kept.is_empty() { "" } else { " " }]);
        }
        if !differs || contents.is_empty() {
            return differs.then_some(contents);
        }
        let index = self.groups.contents.intern(&contents).0;
        let number = self.tree.seen.groups.saturating_add(index);
        if index as usize == self.groups.definitions.len() {
            self.groups.definitions.push(format!("attributes #{number} = {{ {contents}}}"));
        }
        Some(format!("#{number}"))
    }
}
