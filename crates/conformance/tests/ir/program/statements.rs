//! The values, variables, calls and loops that a body is made of.

use std::fmt::Write;

use super::{Body, Function, Value, Writer};
use crate::types::Pool;

impl<'a> Writer<'a> {
    pub(super) fn name(&mut self) -> String {
        self.body.names += 1;
        format!("%v.{}", self.body.names)
    }

    pub(super) fn emit(&mut self, instruction: &str) {
        let _ = writeln!(self.body.code, "  {instruction}");
    }

    pub(super) fn define(&mut self, instruction: &str) -> String {
        let name = self.name();
        self.emit(&format!("{name} = {instruction}"));
        name
    }

    fn start_block(&mut self, name: &str) {
        let _ = writeln!(self.body.code, "{}:", &name[1..]);
        self.body.block = name.to_owned();
    }

    pub(super) fn alloca(&mut self, ty: &str) -> String {
        let (name, align) = (self.name(), self.rng.pick(&["", "", ", align 16"]));
        let _ = writeln!(self.body.entry, "  {name} = alloca {ty}{align}");
        name
    }

    pub(super) fn load(&mut self, Value { ty, text }: &Value) -> Value {
        Value {
            ty: *ty,
            text: self.define(&format!("load {}, {} {text}", self.ir(*ty), self.pointer(*ty))),
        }
    }

    fn store(&mut self, Value { ty, text }: &Value, pointer: &str) {
        self.emit(&format!("store {} {text}, {} {pointer}", self.ir(*ty), self.pointer(*ty)));
    }

    pub(super) fn spill(&mut self, value: &Value) -> Value {
        let slot = self.alloca(self.ir(value.ty));
        self.store(value, &slot);
        Value { ty: value.ty, text: slot }
    }

    pub(super) fn hash_memory(&mut self, Value { ty, text }: &Value) -> String {
        let hash = self.define(&format!("call i64 @hash_T{ty}({} {text})", self.pointer(*ty)));
        self.emit(&format!("call void @trace(i64 {hash})"));
        hash
    }

    pub(super) fn observe(&mut self, value: &Value) {
        let slot = self.spill(value);
        let hash = self.hash_memory(&slot);
        self.body.hash = self.define(&format!("add i64 {}, {hash}", self.body.hash));
    }

    pub(super) fn make(&mut self, ty: usize) -> Value {
        let slot = self.alloca(self.ir(ty));
        self.emit(&format!(
            "call void @make_T{ty}({} {slot}, i64 {})",
            self.pointer(ty),
            self.body.hash
        ));
        self.load(&Value { ty, text: slot })
    }

    fn existing(&mut self, list: fn(&Body) -> &[Value], ty: usize) -> Option<Value> {
        let fitting: Vec<_> =
            list(&self.body).iter().filter(|value| value.ty == ty).cloned().collect();
        (!fitting.is_empty()).then(|| self.rng.pick(&fitting))
    }

    pub(super) fn value(&mut self, ty: usize) -> Value {
        let found = match self.rng.below(10) {
            0 => Some(Value { ty, text: self.pool.constant(&mut self.rng, ty) }),
            1..5 => self.existing(|body| &body.values, ty),
            _ => self.existing(|body| &body.variables, ty).map(|variable| self.load(&variable)),
        };
        let value = found.unwrap_or_else(|| self.make(ty));
        self.body.values.push(value.clone());
        value
    }

    /// A pointer to a variable: an old one, a global, a new one, or a member of a new one.
    fn variable(&mut self, ty: usize) -> Value {
        let found =
            self.rng.percent(70).then(|| self.existing(|body| &body.variables, ty)).flatten();
        found.unwrap_or_else(|| {
            let (ir, initial) = (self.ir(ty), self.value(ty));
            let text = match self.rng.below(6) {
                0 => format!("@global{ty}"),
                1 => {
                    let outer = format!("{{ i32, {ir} }}");
                    let (slot, pointer) = (self.alloca(&outer), self.pointers.to(&outer));
                    self.define(&format!("getelementptr {outer}, {pointer} {slot}, i32 0, i32 1"))
                }
                _ => self.alloca(ir),
            };
            self.store(&initial, &text);
            self.body.variables.push(Value { ty, text: text.clone() });
            Value { ty, text }
        })
    }

    /// Says which variable of a type the functions that return that type look at.
    fn watch(&mut self, ty: usize, variable: &str) {
        let pointer = self.pointer(ty);
        self.emit(&format!(
            "store {pointer} {variable}, {} @watched{ty}",
            self.pointers.to(&pointer)
        ));
    }

    /// The part of a call from the result type to the closing parenthesis.
    pub(super) fn operands(&mut self, callee: &Function, arguments: &[Value]) -> String {
        let (ty, mut target) = (self.function_type(callee), format!("@f{}", callee.index));
        if self.rng.percent(25) {
            let pointer = self.pointers.to(&ty);
            target = self.define(&format!(
                "load {pointer}, {} @table{}",
                self.pointers.to(&pointer),
                callee.index
            ));
        }
        let argument = |value: &Value| {
            format!("{}{} {}", self.ir(value.ty), self.pool.extension(value.ty), value.text)
        };
        let arguments: Vec<_> = arguments.iter().map(argument).collect();
        let spells_type = self.rng.percent(20) | self.fixed(callee).is_some();
        format!(
            "{}{} {target}({})",
            self.pool.flavour.convention()[0],
            if spells_type { &ty } else { self.result(callee) },
            arguments.join(", ")
        )
    }

    pub(super) fn arguments(&mut self, callee: &Function) -> Vec<Value> {
        callee.params.iter().map(|&ty| self.value(ty)).collect()
    }

    pub(super) fn finish_call(&mut self, callee: &Function, instruction: &str) -> Option<Value> {
        let Some(ty) = callee.result else {
            self.emit(instruction);
            return None;
        };
        Some(Value { ty, text: self.define(instruction) })
    }

    pub(super) fn callee(&mut self) -> &'a Function {
        &self.functions[self.rng.below(self.body.callable)]
    }

    fn call_statement(&mut self) {
        let callee = self.callee();
        let destination =
            callee.result.filter(|_| self.rng.percent(60)).map(|ty| self.variable(ty));
        let watched = destination.clone().filter(|_| self.rng.percent(35));
        watched.iter().for_each(|variable| self.watch(variable.ty, &variable.text));
        let arguments = self.arguments(callee);
        let (tail, operands) =
            (self.rng.pick(&["", "", "tail "]), self.operands(callee, &arguments));
        let tail = if watched.is_some() { "" } else { tail };
        let result = self.finish_call(callee, &format!("{tail}call {operands}"));
        match (result, destination) {
            (Some(result), Some(variable)) => self.store(&result, &variable.text),
            (result, _) => self.body.values.extend(result),
        }
        watched
            .iter()
            .for_each(|variable| self.watch(variable.ty, &format!("@global{}", variable.ty)));
    }

    /// The normal edge goes straight to a block with a `phi`.
    pub(super) fn invoke_statement(&mut self, callee: &Function) {
        let fallback = callee.result.map(|ty| self.value(ty));
        let arguments = self.arguments(callee);
        let (operands, join, pad) = (self.operands(callee, &arguments), self.name(), self.name());
        let from = self.body.block.clone();
        let result = self.finish_call(
            callee,
            &format!("invoke {operands}\n      to label {join} unwind label {pad}"),
        );
        self.start_block(&pad);
        let bytes = self.pointers.to("i8");
        let caught = self.define(&format!("landingpad {{ {bytes}, i32 }} catch {bytes} null"));
        let exception = self.define(&format!("extractvalue {{ {bytes}, i32 }} {caught}, 0"));
        self.define(&format!("call {bytes} @__cxa_begin_catch({bytes} {exception})"));
        self.emit("call void @__cxa_end_catch()");
        // The frames that were watching are gone.
        for ty in self.functions.iter().filter_map(|function| function.result) {
            self.watch(ty, &format!("@global{ty}"));
        }
        self.emit(&format!("br label {join}"));
        self.start_block(&join);
        if let Some((result, fallback)) = result.zip(fallback) {
            let merged = self.phi(&result, &from, &fallback.text, &pad);
            self.observe(&merged);
        }
    }

    fn phi(&mut self, first: &Value, from: &str, second: &str, other: &str) -> Value {
        let phi =
            format!("phi {} [ {}, {from} ], [ {second}, {other} ]", self.ir(first.ty), first.text);
        self.body.values.push(Value { ty: first.ty, text: format!("%v.{}", self.body.names + 1) });
        Value { ty: first.ty, text: self.define(&phi) }
    }

    /// A loop of three turns that carries a value round.
    fn loop_statement(&mut self, depth: usize) {
        let ty = self.pool.pick(&mut self.rng);
        let (initial, from) = (self.value(ty), self.body.block.clone());
        let [top, latch, exit, next_count, next_value] = [(); 5].map(|()| self.name());
        self.emit(&format!("br label {top}"));
        self.start_block(&top);
        let count =
            self.phi(&Value { ty: Pool::LONG, text: "0".into() }, &from, &next_count, &latch);
        let carried = self.phi(&initial, &from, &next_value, &latch);
        self.observe(&carried);
        self.statements(depth + 1);
        let next = self.value(ty);
        self.emit(&format!("br label {latch}"));
        let last = self.body.block.clone();
        self.start_block(&latch);
        self.emit(&format!("{next_value} = phi {} [ {}, {last} ]", self.ir(ty), next.text));
        self.emit(&format!("{next_count} = add i64 {}, 1", count.text));
        let again = self.define(&format!("icmp ult i64 {next_count}, 3"));
        self.emit(&format!("br i1 {again}, label {top}, label {exit}"));
        self.start_block(&exit);
    }

    pub(super) fn statements(&mut self, depth: usize) {
        for _ in 0..self.rng.between(1, 5 - depth) {
            let ty = self.pool.pick(&mut self.rng);
            match self.rng.below(10) {
                0..4 if self.body.callable > 0 => self.call_statement(),
                4 if self.body.callable > 0 => {
                    let callee = self.callee();
                    self.invoke_statement(callee);
                }
                5 if depth == 0 => self.loop_statement(depth),
                6 | 7 => {
                    let (value, variable) = (self.value(ty), self.variable(ty));
                    self.store(&value, &variable.text);
                }
                _ => drop(self.value(ty)),
            }
        }
    }
}
