//! What a rewritten module gains at its top and at its end.

use super::Job;
use super::builder::Intrinsic;
use super::text::{Text, text};
use crate::setup::LayoutSource;
use crate::syntax::{Tree, span};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The module flag that names an ABI, as metadata node `node`. LLVM joins lists of the same name.
pub(crate) fn abi_flag(name: &str, node: u64, newline: &str) -> String {
    format!(
        "!llvm.module.flags = !{{!{node}}}{newline}\
         !{node} = !{{i32 1, !\"target-abi\", !\"{name}\"}}{newline}"
    )
}

impl Job<'_> {
    /// Writes the data layout and the triple that were assumed. Without them LLVM would lay out
    /// the slots differently.
    pub fn write_settings(&mut self) {
        let (tree, target, newline) = (self.tree, self.module.target(), self.editor.newline);
        // LLVM does not read past one.
        let start =
            if self.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() as u32 } else { 0 };
        if start > 0 {
            self.editor.edit(span(0, start));
        }
        let setup = &self.module.setup;
        let states_layout = setup.layout == LayoutSource::Target;
        let settings = [
            ("datalayout", tree.data_layout, states_layout, target.data_layout().as_str()),
            ("triple", tree.triple, setup.states_triple, target.triple()),
        ];
        if let (Some(flag), Some(name)) = (setup.abi_flag, target.abi_name)
            && self.text[flag.range()] != *name
        {
            self.editor.edit(flag).push(name);
        }
        let mut missing = String::new();
        for (name, written, _, value) in settings.into_iter().filter(|setting| setting.2) {
            match written {
                Some(written) => drop(self.editor.edit(written.value).push(value)),
                None => missing.push_str(&format!("target {name} = \"{value}\"{newline}")),
            }
        }
        if !missing.is_empty() {
            let beside = tree.triple.or(tree.data_layout).map(|setting| setting.line.start);
            let at = beside.unwrap_or_else(|| self.top_of_first_entity().max(start));
            self.editor.insert_first(at).push(&missing).push(if beside.is_none() {
                newline
            } else {
                ""
            });
        }
    }

    /// Where the first entity starts, with the comment lines that stand right above it.
    fn top_of_first_entity(&self) -> u32 {
        let Some(entity) = self.tree.first_entity else { return 0 };
        let Some(mut top) = self.editor.line_start(entity) else { return entity };
        for line in self.text[..top as usize].split_inclusive('\n').rev() {
            if !line.starts_with(';') || line.starts_with("; ModuleID") {
                break;
            }
            top -= line.len() as u32;
        }
        top
    }

    /// Where a target has several ABIs, the back end must be told the one that was followed.
    fn state_abi(&self, metadata: &mut String) {
        let (node, newline) =
            (self.tree.defined_nodes.max(self.tree.seen.nodes), self.editor.newline);
        if let (Some(name), None) = (self.module.target().abi_name, self.module.setup.abi_flag) {
            metadata.push_str(&abi_flag(name, node.into(), newline));
        }
    }

    /// Adds the intrinsics, the attribute groups and the marker.
    pub fn write_additions(&mut self, needs_marker: bool) {
        let newline = self.editor.newline;
        let mut sections = [String::new(), String::new(), String::new()];
        for Intrinsic { name, params: [to, from] } in std::mem::take(&mut self.intrinsics) {
            if self.module.function(self.scope.get(name)).is_none() {
                let name = Text::Bare(name);
                let line =
                    text!["declare void @", name, "(", to, ", ", from, ", i64, i1)", newline];
                self.spell(&mut sections[0], line);
            }
        }
        self.groups.definitions.iter().for_each(|group| sections[1].extend([group, newline]));
        if needs_marker && self.module.plans.as_ref().is_none_or(|plans| plans.target.is_some()) {
            self.state_abi(&mut sections[2]);
        }
        if needs_marker && !self.tree.has_marker {
            sections[2].extend([Tree::MARKER, " = !{}", newline]);
        }
        let mut text = String::new();
        sections
            .iter()
            .filter(|s| !s.is_empty())
            .for_each(|section| text.extend([newline, section]));
        if !text.is_empty() {
            let ends_line = self.text.is_empty() || self.text.ends_with('\n');
            self.editor
                .insert(self.text.len() as u32)
                .push(if ends_line { "" } else { newline })
                .push(&text);
        }
    }
}
