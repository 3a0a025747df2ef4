//! Merges module flags, each by its behaviour (LangRef, "Module Flags Metadata").

use eightbyte_report::{Diagnostic, Severity, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Side;
use super::mentions::{Mention, Target};
use super::metadata::MODULE_FLAGS;
use super::speller::Speller;
use super::unit::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Behaviour {
    Error = 1,
    Warning,
    Require,
    Override,
    Append,
    AppendUnique,
    Max,
    Min,
}

impl Behaviour {
    fn from_number(number: i128) -> Option<Self> {
        use Behaviour::*;
        let all = [Error, Warning, Require, Override, Append, AppendUnique, Max, Min];
        all.into_iter().find(|&behaviour| behaviour as i128 == number)
    }

    /// As LLVM 22 reads the behaviour that an older one wrote.
    fn upgraded(self, key: &str) -> Self {
        let is_protection =
            key == "\"branch-target-enforcement\"" || key.starts_with("\"sign-return-address");
        match (self, key) {
            (Self::Error | Self::Max, "\"PIC Level\"") => Self::Min,
            (Self::Error, "\"PIE Level\"") => Self::Max,
            (Self::Error, _) if is_protection => Self::Min,
            _ => self,
        }
    }
}

/// Operands as the linked module spells them.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Value {
    Single(String),
    Tuple(Vec<String>),
}

#[derive(Clone)]
struct Flag<'a> {
    behaviour: Behaviour,
    /// With its quotes.
    key: &'a str,
    value: Value,
    /// For `Require`: the key and the value that it asks for.
    required: Option<(&'a str, Value)>,
    /// For messages: the value as written, and where.
    written: &'a str,
    side: Side<'a>,
    /// How many modules have it.
    holders: usize,
}

fn integer(operand: &str) -> Option<i128> {
    match operand.split_whitespace().nth(1)? {
        "true" => Some(1),
        "false" => Some(0),
        number => number.parse().ok(),
    }
}

impl Value {
    fn integer(&self) -> Option<i128> {
        if let Self::Single(operand) = self { integer(operand) } else { None }
    }
}

/// The text of the node that an operand refers to; any other operand itself.
fn opened(unit: &Unit, operand: Span) -> Span {
    match *unit.mentions_in(operand) {
        [Mention { start, target: Target::Node(index), .. }] if start == operand.start => {
            unit.numbered[index as usize]
        }
        _ => operand,
    }
}

fn key<'a>(unit: &Unit<'a>, operand: Span) -> &'a str {
    unit.source(operand).trim_start_matches('!').trim_start()
}

impl<'a> Speller<'a, '_> {
    /// The operands of the linked module's list of flags.
    pub fn module_flags(&mut self) -> Vec<String> {
        let (mut flags, mut indices) = (Vec::<Flag>::new(), FxHashMap::default());
        let (mut requirements, mut modules) = (FxHashSet::default(), 0);
        for unit in self.units {
            let mut lists =
                unit.named_metadata.iter().filter(|list| list.name == MODULE_FLAGS).peekable();
            modules += usize::from(lists.peek().is_some());
            for operand in lists.flat_map(|list| unit.items(list.operands)) {
                let Some(flag) = self.read_flag(unit, opened(unit, operand)) else { continue };
                if flag.behaviour == Behaviour::Require {
                    if requirements.insert((flag.key, flag.value.clone())) {
                        flags.push(flag);
                    }
                } else if let Some(&index) = indices.get(flag.key) {
                    self.merge_flag(&mut flags[index], flag);
                } else {
                    indices.insert(flag.key, flags.len());
                    flags.push(flag);
                }
            }
        }
        flags.iter_mut().for_each(|flag| finish(flag, modules));
        for flag in &flags {
            self.check_requirement(flag, |key| indices.get(key).map(|&index| &flags[index]));
        }
        flags.into_iter().map(|flag| self.flag_node(flag)).collect()
    }

    fn read_flag(&mut self, unit: &Unit<'a>, node: Span) -> Option<Flag<'a>> {
        if let [behaviour, name, value] = unit.items(node)[..]
            && let Some(behaviour) =
                integer(unit.source(behaviour)).and_then(Behaviour::from_number)
        {
            let required = match (behaviour, &unit.items(opened(unit, value))[..]) {
                (Behaviour::Require, &[name, value]) => {
                    Some((key(unit, name), self.flag_value(unit, value)))
                }
                _ => None,
            };
            return Some(Flag {
                behaviour,
                key: key(unit, name),
                value: self.flag_value(unit, value),
                required,
                written: unit.source(opened(unit, value)),
                side: unit.side(node),
                holders: 1,
            });
        }
        let message = "a module flag needs a behaviour from 1 to 8, a key and a value";
        self.log.push(Diagnostic::error(unit.side(node).span, message));
        None
    }

    fn flag_value(&mut self, unit: &Unit, operand: Span) -> Value {
        let node = opened(unit, operand);
        let mut spelled = |operand| {
            let text = self.spelled(unit.file, operand);
            let words: Vec<_> = text.split_whitespace().collect();
            if text.contains('"') { text } else { words.join(" ") }
        };
        if unit.source(node).trim_start_matches("distinct").trim_start().starts_with("!{") {
            Value::Tuple(unit.items(node).into_iter().map(spelled).collect())
        } else {
            Value::Single(spelled(operand))
        }
    }

    fn merge_flag(&mut self, standing: &mut Flag<'a>, later: Flag<'a>) {
        use Behaviour::*;
        standing.holders += 1;
        let (sides, values) = ([standing.side, later.side], [standing.written, later.written]);
        let mut behaviours = [standing.behaviour, later.behaviour];
        if behaviours[0] != behaviours[1] {
            behaviours = behaviours.map(|behaviour| behaviour.upgraded(later.key));
        }
        let subject = format!("the module flag {}", later.key);
        let severity = match behaviours {
            [Error, Error] | [Override, Override] => Some(Severity::Error),
            [Warning, Warning | Max | Min] | [Max | Min, Warning] => Some(Severity::Warning),
            [Override, _] | [_, Override] => None,
            [one, other] if one == other => None,
            _ => {
                let [one, other] = behaviours.map(|behaviour| format!("{behaviour:?}"));
                let subject = format!("the behaviour of {subject}");
                return self.log.differs(Severity::Error, sides, &subject, [&one, &other]);
            }
        };
        if let Some(severity) = severity.filter(|_| standing.value != later.value) {
            self.log.differs(severity, sides, &subject, values);
        }
        let behaviour = match behaviours {
            [Warning, other] | [_, other @ Override] | [other, _] => other,
        };
        let (old, new) = (standing.value.integer(), later.value.integer());
        let is_replaced = match behaviour {
            Override => standing.behaviour != Override,
            Max => new > old,
            Min => new < old,
            _ => false,
        };
        if is_replaced {
            *standing = Flag { holders: standing.holders, ..later };
        } else if let (Append | AppendUnique, Value::Tuple(all), Value::Tuple(more)) =
            (behaviour, &mut standing.value, later.value)
        {
            all.extend(more);
        }
        standing.behaviour = behaviour;
    }

    fn check_requirement<'f>(&mut self, flag: &Flag, find: impl Fn(&str) -> Option<&'f Flag<'f>>) {
        let Some((key, value)) = &flag.required else { return };
        let (file, wanted) = (flag.side.file, flag.written);
        let message = format!("{file} requires the module flag `{wanted}`");
        match find(key) {
            Some(found) if found.value == *value => {}
            Some(found) => {
                let message = format!("{message}, but {} has `{}`", found.side.file, found.written);
                self.log.clash([found.side, flag.side], message);
            }
            None => {
                self.log.push(Diagnostic::error(flag.side.span, message + ", which no module has"));
            }
        }
    }

    fn flag_node(&mut self, flag: Flag) -> String {
        let value = match flag.value {
            Value::Single(operand) => operand,
            Value::Tuple(operands) => self.numbered.tuple(&operands),
        };
        let behaviour = format!("i32 {}", flag.behaviour as u32);
        self.numbered.tuple(&[behaviour, format!("!{}", flag.key), value])
    }
}

/// Applies the rules that concern all of the `modules` that have flags.
fn finish(flag: &mut Flag, modules: usize) {
    match (flag.behaviour, &mut flag.value) {
        // A module that lacks the flag counts as having 0.
        (Behaviour::Min, Value::Single(operand)) if flag.holders < modules => {
            *operand = format!("{} 0", operand.split(' ').next().unwrap_or_default());
        }
        (Behaviour::AppendUnique, Value::Tuple(operands)) if flag.holders > 1 => {
            let mut seen = FxHashSet::default();
            operands.retain(|operand| seen.insert(operand.clone()));
        }
        _ => {}
    }
}
