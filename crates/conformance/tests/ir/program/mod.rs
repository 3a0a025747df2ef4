//! Random programs in naive IR, some of whose functions also exist in C.
//!
//! Every function traces a hash of each member that it receives, so the output shows any byte
//! that goes astray.

mod statements;

use std::collections::HashMap;
use std::fmt::Write;

use eightbyte_conformance::Rng;

use crate::types::{Flavour, Pointers, Pool};

/// Functions call only those of a lower tier, which bounds the running time.
const TIERS: usize = 4;
const PER_TIER: usize = 6;

/// Who defines the functions that exist in both languages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Twins {
    InIr,
    InC,
}

#[derive(Clone, Default)]
struct Function {
    index: usize,
    result: Option<usize>,
    params: Vec<usize>,
    /// How many of `params` are named, if it is variadic. A twin is variadic only in C, since IR
    /// cannot fetch an aggregate.
    fixed: Option<usize>,
    has_twin: bool,
}

pub struct Program {
    pub ir: String,
    /// The helpers, and with [`Twins::InC`] the twins.
    pub c: String,
}

pub fn generate(seed: u64, pointers: Pointers, twins: Twins, flavour: Flavour) -> Program {
    let mut rng = Rng::new(seed);
    let pool = Pool::new(&mut rng, pointers, flavour, 10);
    let mut functions: Vec<Function> = Vec::new();
    for index in 0..TIERS * PER_TIER {
        let earlier =
            (index >= PER_TIER && rng.percent(15)).then(|| rng.pick(&functions[..PER_TIER]));
        let like = earlier.filter(|earlier| earlier.fixed.is_none());
        functions.push(
            like.map_or_else(
                || signature(&mut rng, &pool, index),
                |like| Function { index, ..like },
            ),
        );
    }
    let mut writer =
        Writer { rng, pool: &pool, pointers, twins, functions: &functions, body: Body::default() };
    let mut program = Program { ir: writer.preamble(), c: c_preamble(&pool, &functions) };
    for function in &functions {
        let (ir, c) = writer.function(function);
        let is_foreign = function.has_twin && twins == Twins::InC;
        program.ir += &if is_foreign { format!("declare {}\n", writer.head(function)) } else { ir };
        program.c += if is_foreign { &c } else { "" };
    }
    program.ir += &writer.main();
    program
}

fn signature(rng: &mut Rng, pool: &Pool, index: usize) -> Function {
    let (mut params, has_twin) = (pool.params(rng), rng.percent(40));
    // Few back ends have `va_arg`, and `ms_abi` has a `va_list` of its own.
    let may_be_variadic = match pool.flavour {
        Flavour::Hosted => true,
        Flavour::Portable => has_twin,
        Flavour::MsAbi => false,
    };
    let fixed = (rng.percent(20) && may_be_variadic).then(|| {
        params.push(Pool::LONG);
        params.len()
    });
    for _ in 0..fixed.map_or(0, |_| rng.between(1, 8)) {
        let ty = pool.pick(rng);
        let is_record = has_twin && pool.types[ty].members.is_some();
        params.push(if is_record { ty } else { rng.pick(&[Pool::LONG, Pool::DOUBLE]) });
    }
    Function { index, result: rng.percent(88).then(|| pool.pick(rng)), params, fixed, has_twin }
}

fn c_head(function: &Function, flavour: Flavour) -> String {
    let named = &function.params[..function.fixed.unwrap_or(function.params.len())];
    let mut params: Vec<_> =
        named.iter().enumerate().map(|(at, ty)| format!("T{ty} p{at}")).collect();
    params.extend(function.fixed.map(|_| "...".to_owned()));
    let result = function.result.map_or("void".to_owned(), |ty| format!("T{ty}"));
    format!("{}{result} f{}({})", flavour.convention()[1], function.index, params.join(", "))
}

fn c_preamble(pool: &Pool, functions: &[Function]) -> String {
    let prototypes: String =
        functions.iter().map(|function| c_head(function, pool.flavour) + ";\n").collect();
    let library = match pool.flavour {
        Flavour::Hosted => {
            "#include <stdio.h>\nvoid throw_if(long);\n\
             void trace(unsigned long h) { printf(\"%lx\\n\", h); }"
        }
        _ => "#define long long long\n#define throw_if(condition)\nvoid trace(unsigned long);",
    };
    format!("#include <stdarg.h>\n{library}\n{}{}{prototypes}", pool.c, pool.helpers)
}

#[derive(Clone)]
struct Value {
    ty: usize,
    text: String,
}

/// The function that is being written.
#[derive(Default)]
struct Body {
    entry: String,
    code: String,
    names: usize,
    block: String,
    /// The values that dominate the current block, and the pointers to initialised variables.
    values: Vec<Value>,
    variables: Vec<Value>,
    /// The running hash.
    hash: String,
    callable: usize,
}

struct Writer<'a> {
    rng: Rng,
    pool: &'a Pool,
    pointers: Pointers,
    twins: Twins,
    functions: &'a [Function],
    body: Body,
}

impl<'a> Writer<'a> {
    fn ir(&self, ty: usize) -> &'a str {
        &self.pool.types[ty].ir
    }

    fn pointer(&self, ty: usize) -> String {
        self.pointers.to(self.ir(ty))
    }

    fn preamble(&self) -> String {
        let (mut text, bytes) = (self.pool.ir.clone(), self.pointers.to("i8"));
        for ty in 0..self.pool.types.len() {
            let (ir, pointer) = (self.ir(ty), self.pointer(ty));
            let _ = writeln!(text, "@global{ty} = global {ir} zeroinitializer");
            let _ = writeln!(text, "@watched{ty} = global {pointer} @global{ty}");
            let _ = writeln!(
                text,
                "declare void @make_T{ty}({pointer}, i64)\ndeclare i64 @hash_T{ty}({pointer})"
            );
        }
        for function in self.functions {
            let (index, pointer) =
                (function.index, self.pointers.to(&self.function_type(function)));
            let _ = writeln!(text, "@table{index} = global {pointer} @f{index}");
        }
        format!(
            "{text}declare void @trace(i64)\ndeclare void @throw_if(i64)\n\
             declare i32 @__gxx_personality_v0(...)\ndeclare {bytes} @__cxa_begin_catch({bytes})\n\
             declare void @__cxa_end_catch()\ndeclare void @llvm.va_start({bytes})\n"
        )
    }

    fn fixed(&self, function: &Function) -> Option<usize> {
        function.fixed.filter(|_| !function.has_twin || self.twins == Twins::InC)
    }

    fn list(&self, function: &Function, item: impl Fn(usize, usize) -> String) -> String {
        let named = &function.params[..self.fixed(function).unwrap_or(function.params.len())];
        let items = named.iter().enumerate().map(|(at, &ty)| item(at, ty));
        items.chain(self.fixed(function).map(|_| "...".to_owned())).collect::<Vec<_>>().join(", ")
    }

    fn result(&self, function: &Function) -> &'a str {
        function.result.map_or("void", |ty| self.ir(ty))
    }

    fn function_type(&self, function: &Function) -> String {
        format!(
            "{} ({})",
            self.result(function),
            self.list(function, |_, ty| self.ir(ty).to_owned())
        )
    }

    fn head(&self, function: &Function) -> String {
        let params = self
            .list(function, |at, ty| format!("{}{} %p.{at}", self.ir(ty), self.pool.extension(ty)));
        let extension = function.result.map_or("", |ty| self.pool.extension(ty)).trim_start();
        let gap = if extension.is_empty() { "" } else { " " };
        let (convention, result) = (self.pool.flavour.convention()[0], self.result(function));
        format!("{convention}{extension}{gap}{result} @f{}({params})", function.index)
    }

    fn maybe_throw(&mut self) {
        if self.pool.flavour != Flavour::Hosted {
            return;
        }
        let rest = self.define(&format!("urem i64 {}, 13", self.body.hash));
        let is_zero = self.define(&format!("icmp eq i64 {rest}, 0"));
        let condition = self.define(&format!("zext i1 {is_zero} to i64"));
        self.emit(&format!("call void @throw_if(i64 {condition})"));
    }

    fn receive(&mut self, function: &Function) -> Vec<Value> {
        let named =
            self.fixed(function).filter(|_| !function.has_twin).unwrap_or(function.params.len());
        let mut list = String::new();
        if named < function.params.len() {
            let (slot, bytes) = (self.alloca("[3 x i64]"), self.pointers.to("i8"));
            let cast = self
                .define(&format!("bitcast {} {slot} to {bytes}", self.pointers.to("[3 x i64]")));
            list = format!("{bytes} {cast}");
            self.emit(&format!("call void @llvm.va_start({list})"));
        }
        let param = |(at, &ty): (usize, &usize)| match at < named {
            true => Value { ty, text: format!("%p.{at}") },
            false => Value { ty, text: self.define(&format!("va_arg {list}, {}", self.ir(ty))) },
        };
        function.params.iter().enumerate().map(param).collect()
    }

    /// The function in IR and, if it has a twin, in C.
    fn function(&mut self, function: &Function) -> (String, String) {
        self.start_body(function.index / PER_TIER * PER_TIER);
        let params = self.receive(function);
        let c = if function.has_twin { self.twin(function, &params) } else { String::new() };
        if !function.has_twin {
            self.free_body(function, params);
        }
        (self.finish_body(&self.head(function)), c)
    }

    fn start_body(&mut self, callable: usize) {
        self.body = Body { hash: "1".into(), block: "%entry".into(), callable, ..Body::default() };
    }

    fn twin(&mut self, function: &Function, params: &[Value]) -> String {
        let mut c =
            format!("{} {{\n  unsigned long h = 1, t;\n", c_head(function, self.pool.flavour));
        let observe = |name: &str, ty| format!("  trace(t = hash_T{ty}(&{name})); h += t;\n");
        for (at, param) in params.iter().enumerate() {
            if function.fixed == Some(at) {
                let _ = writeln!(c, "  va_list list; va_start(list, p{});", at - 1);
            }
            if function.fixed.is_some_and(|fixed| at >= fixed) {
                let _ = writeln!(c, "  T{0} p{at} = va_arg(list, T{0});", param.ty);
            }
            c += &observe(&format!("p{at}"), param.ty);
            self.observe(param);
        }
        if self.body.callable > 0 {
            let callee = self.callee();
            let arguments: Vec<_> = callee.params.iter().map(|&ty| self.make(ty)).collect();
            let operands = self.operands(callee, &arguments);
            let result = self.finish_call(callee, &format!("call {operands}"));
            result.iter().for_each(|result| self.observe(result));
            let names: Vec<_> = (0..arguments.len()).map(|at| format!("a{at}")).collect();
            for (name, ty) in names.iter().zip(&callee.params) {
                let _ = writeln!(c, "  T{ty} {name}; make_T{ty}(&{name}, h);");
            }
            let call = format!("f{}({});\n", callee.index, names.join(", "));
            c += &callee
                .result
                .map_or(call.clone(), |ty| format!("  T{ty} r = {call}{}", observe("r", ty)));
        }
        self.maybe_throw();
        let result = function.result.map(|ty| self.make(ty));
        self.ret(result);
        let ending =
            function.result.map(|ty| format!("  T{ty} out; make_T{ty}(&out, h); return out;\n"));
        format!("{c}  throw_if(h % 13 == 0);\n{}}}\n", ending.unwrap_or_default())
    }

    fn ret(&mut self, value: Option<Value>) {
        let value = value
            .map_or("void".to_owned(), |value| format!("{} {}", self.ir(value.ty), value.text));
        self.emit(&format!("ret {value}"));
    }

    fn free_body(&mut self, function: &Function, params: Vec<Value>) {
        for param in params {
            if self.rng.percent(40) {
                let variable = self.spill(&param);
                self.body.variables.push(variable);
            } else {
                self.body.values.push(param);
            }
        }
        // The result is built before the watched variable is read, so that sharing them shows.
        let early = function.result.filter(|_| self.rng.percent(50)).map(|ty| {
            let value = self.make(ty);
            let (variable, pointer) = (self.spill(&value), self.pointer(ty));
            let watched = self
                .define(&format!("load {pointer}, {} @watched{ty}", self.pointers.to(&pointer)));
            self.hash_memory(&Value { ty, text: watched });
            self.body.variables.push(variable.clone());
            variable
        });
        self.statements(0);
        for variable in self.body.variables.clone() {
            let value = self.load(&variable);
            self.observe(&value);
        }
        self.body.values.clone().iter().for_each(|value| self.observe(value));
        self.maybe_throw();
        let result = match early {
            Some(variable) => Some(self.load(&variable)),
            None => self.last_value(function),
        };
        self.ret(result);
    }

    fn last_value(&mut self, function: &Function) -> Option<Value> {
        let callable = &self.functions[..self.body.callable];
        let alike = |callee: &&Function| callee.result == function.result;
        let same = callable.iter().filter(alike).find(|callee| callee.params == function.params);
        let Some(callee) = same.or(callable.iter().find(alike)) else {
            return function.result.map(|ty| self.value(ty));
        };
        let arguments = self.arguments(callee);
        let operands = self.operands(callee, &arguments);
        self.finish_call(callee, &format!("call {operands}"))
    }

    fn finish_body(&mut self, head: &str) -> String {
        let personality = self.pointers.to("i32 (...)") + " @__gxx_personality_v0";
        let Body { entry, code, .. } = &self.body;
        let attribute = self.rng.pick(&["", "noinline "]);
        let text = format!(
            "\ndefine {head} {attribute}personality {personality} {{\nentry:\n{entry}{code}}}\n"
        );
        if self.rng.percent(50) { numbered(&text) } else { text }
    }

    fn main(&mut self) -> String {
        self.start_body(self.functions.len());
        self.functions.iter().for_each(|function| self.invoke_statement(function));
        self.emit("ret i32 0");
        self.finish_body("i32 @main()")
    }
}

/// The same function with numbers for names.
fn numbered(function: &str) -> String {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '.';
    let name_at = |text: &str| text[..text.find(|c| !is_name(c)).unwrap_or(text.len())].to_owned();
    let params = function.trim_start().lines().next().unwrap_or_default().split("%p.").skip(1);
    let in_body =
        function.lines().filter_map(|line| line.strip_prefix("  %").or(line.strip_suffix(':')));
    let defined = params.map(|rest| format!("p.{}", name_at(rest))).chain(in_body.map(name_at));
    let numbers: HashMap<String, usize> = defined.zip(0..).collect();
    let renumber = |part: &str| {
        let name = name_at(part);
        numbers
            .get(&name)
            .map_or(part.to_owned(), |number| format!("{number}{}", &part[name.len()..]))
    };
    let line = |line: &str| line.split('%').map(renumber).collect::<Vec<_>>().join("%") + "\n";
    function.lines().map(line).collect()
}
