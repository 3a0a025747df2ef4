//! WebAssembly's stubs. A function can only be called with its own type, so each has its own pair.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use crate::machine::Function;
use crate::processor::FRAME;

pub const RUNNER: &str = "
import { readFileSync } from 'node:fs';
const output = [], done = Symbol();
function system_call(_, start, size, number) {
  if (number) throw done;
  output.push(new Uint8Array(exports.memory.buffer, start, size).slice());
  return size;
}
const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const { exports } = new WebAssembly.Instance(module, { env: { system_call } });
try { exports._start(); } catch (error) { if (error !== done) throw error; }
process.stdout.write(Buffer.concat(output));
";

#[derive(Debug)]
pub struct FunctionType {
    pub params: Vec<String>,
    pub results: Vec<String>,
}

/// Reads lines such as `.functype f (i32, f64) -> (i32)`.
pub fn function_types(assembly: &Path, functions: &[Function<'_>]) -> Vec<FunctionType> {
    let assembly = std::fs::read_to_string(assembly).expect("the subject is compiled");
    let by_name: HashMap<_, _> = assembly
        .lines()
        .filter_map(|line| line.trim().strip_prefix(".functype")?.trim().split_once(' '))
        .collect();
    let list = |text: &str| {
        text.split(['(', ')', ',', ' ']).filter(|ty| !ty.is_empty()).map(str::to_owned).collect()
    };
    let read = |function: &Function<'_>| {
        let (params, results) = by_name[function.name].split_once("->").expect("an arrow");
        FunctionType { params: list(params), results: list(results) }
    };
    functions.iter().map(read).collect()
}

pub fn stubs(types: &[FunctionType]) -> String {
    let mut text = ".globaltype __stack_pointer, i32\n.functype dumped (i32) -> ()\n".to_owned();
    let frame = format!("global.get __stack_pointer\ni32.const {FRAME}\ni32.sub");
    let mut define = |name: &str, ty: &str, body: &str| {
        let _ = writeln!(
            text,
            ".globl {name}\n{name}:\n.functype {name} {ty}\n{body}\n\
             {frame}\nglobal.set __stack_pointer\nglobal.get __stack_pointer\ncall dumped\n\
             unreachable\nend_function"
        );
    };
    let call = "i32.const 0\ni32.load callee\ncall_indirect";
    let launch = format!("local.get 0\nglobal.set __stack_pointer\n{call} () -> ()");
    define("launch", "(i32) -> ()", &launch);
    for (index, FunctionType { params, results }) in types.iter().enumerate() {
        let ty = format!("({}) -> ({})", params.join(", "), results.join(", "));
        let (mut dump, mut arguments) = (String::new(), String::new());
        for (number, param) in params.iter().enumerate() {
            let _ = writeln!(dump, "{frame}\nlocal.get {number}\n{param}.store {}", 16 * number);
            let _ = writeln!(arguments, "local.get {number}");
        }
        define(&format!("dump{index}"), &ty, &dump);
        let through = match results.first() {
            Some(result) => format!("{frame}\n{arguments}{call} {ty}\n{result}.store 0"),
            None => format!("{arguments}{call} {ty}"),
        };
        define(&format!("through{index}"), &ty, &through);
    }
    text
}
