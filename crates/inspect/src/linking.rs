//! The symbol table of an object file (WebAssembly tool conventions, "Linking").

use walrus::{FunctionId, Module, RawCustomSection};

const SYMBOL_TABLE: u64 = 8;

const FUNCTION: u64 = 0;
const DATA: u64 = 1;
const SECTION: u64 = 3;

const LOCAL: u64 = 0x02;
const UNDEFINED: u64 = 0x10;
const EXPORTED: u64 = 0x20;
const EXPLICIT_NAME: u64 = 0x40;

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Unsigned LEB128.
    fn number(&mut self) -> Option<u64> {
        let length = self.0.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
        let bytes = self.0.split_off(..length)?;
        Some(bytes.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }

    /// A length, and that many bytes.
    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = usize::try_from(self.number()?).ok()?;
        self.0.split_off(..length)
    }
}

/// The functions that other files can link to, but for those that the export section has already.
/// A linked module has none. `None` if the table is damaged.
pub(crate) fn defined_functions(module: &Module) -> Option<Vec<(String, FunctionId)>> {
    let mut customs = module.customs.iter();
    let linking = customs.find_map(|(_, section)| {
        section.as_any().downcast_ref::<RawCustomSection>().filter(|raw| raw.name == "linking")
    });
    let Some(linking) = linking else { return Some(Vec::new()) };
    let mut section = Reader(&linking.data);
    let _version = section.number()?;
    while !section.0.is_empty() {
        let (kind, contents) = (section.number()?, section.bytes()?);
        if kind == SYMBOL_TABLE {
            return symbols(module, Reader(contents));
        }
    }
    Some(Vec::new())
}

fn symbols(module: &Module, mut table: Reader<'_>) -> Option<Vec<(String, FunctionId)>> {
    let ids: Vec<_> = module.funcs.iter().map(walrus::Function::id).collect();
    let has_exports = module.exports.iter().next().is_some();
    let mut functions = Vec::new();
    for _ in 0..table.number()? {
        let (kind, flags) = (table.number()?, table.number()?);
        let is_defined = flags & UNDEFINED == 0;
        if kind == DATA {
            table.bytes()?;
            if is_defined {
                let _segment_offset_size = (table.number()?, table.number()?, table.number()?);
            }
            continue;
        }
        let index = usize::try_from(table.number()?).ok()?;
        let is_named = kind != SECTION && (is_defined || flags & EXPLICIT_NAME != 0);
        let name = if is_named { table.bytes()? } else { &[] };
        let is_exported = has_exports && flags & EXPORTED != 0;
        if kind == FUNCTION && is_defined && flags & LOCAL == 0 && !is_exported {
            functions.push((String::from_utf8_lossy(name).into_owned(), *ids.get(index)?));
        }
    }
    Some(functions)
}
