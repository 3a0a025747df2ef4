//! Sizes and alignments of IR types, from a `target datalayout` string (LangRef, "Data Layout").

use std::sync::Arc;

use crate::{FloatFormat, Layout, Wire, WireStruct};

/// Pairs of a key (a width in bits, or an address space) and its value, sorted by key.
type Table<T> = Vec<(u64, T)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    pub big_endian: bool,
    /// The address space of `alloca`.
    pub stack_address_space: u32,
    ints: Table<u64>,
    floats: Table<u64>,
    vectors: Table<u64>,
    pointers: Table<Layout>,
    pub(crate) aggregate_align: u64,
    /// Those of [`USUAL`].
    usual: [Layout; USUAL.len()],
}

/// The types that are asked about most, and are worked out once.
const USUAL: [Wire; 7] = [
    Wire::Int(8),
    Wire::Int(16),
    Wire::Int(32),
    Wire::Int(64),
    Wire::FLOAT,
    Wire::DOUBLE,
    Wire::POINTER,
];

/// The most specifications in one string.
const MAX_SPECIFICATIONS: usize = 1024;

/// Sizes stop growing here, so an absurd type stays absurdly large.
const SATURATED: u64 = 1 << 60;

fn set<T>(table: &mut Table<T>, key: u64, value: T) {
    match table.binary_search_by_key(&key, |entry| entry.0) {
        Ok(index) => table[index].1 = value,
        Err(index) => table.insert(index, (key, value)),
    }
}

fn get<T: Copy>(table: &Table<T>, key: u64) -> Option<T> {
    table.binary_search_by_key(&key, |entry| entry.0).ok().map(|index| table[index].1)
}

impl DataLayout {
    /// # Errors
    /// Says which specification is malformed.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self {
            text: text.to_owned(),
            big_endian: false,
            stack_address_space: 0,
            ints: vec![(8, 1), (16, 2), (32, 4), (64, 4)],
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![(0, Layout { size: 8, align: 8 })],
            aggregate_align: 1,
            usual: [Layout { size: 0, align: 1 }; USUAL.len()],
        };
        if text.split('-').nth(MAX_SPECIFICATIONS).is_some() {
            return Err(format!("the data layout has more than {MAX_SPECIFICATIONS} parts"));
        }
        for spec in text.split('-').filter(|spec| !spec.is_empty()) {
            layout.apply(spec).ok_or_else(|| format!("the data layout's `{spec}` is malformed"))?;
        }
        layout.usual = USUAL.each_ref().map(|wire| layout.work_out(wire));
        Ok(layout)
    }

    fn apply(&mut self, spec: &str) -> Option<()> {
        let (letter, rest) = spec.split_at_checked(1)?;
        // A pointer specification may carry flags (`pu`, `pe`) and a name before its numbers.
        let rest = rest.trim_start_matches(['u', 'e']);
        let mut numbers = rest.split(':').map(|part| match part.split('(').next() {
            Some("") | None => Some(0),
            Some(digits) => digits.parse::<u32>().ok().map(u64::from),
        });
        let mut next = || numbers.next().flatten();
        let align = |bits: u64| Some((bits / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
        match letter {
            "e" | "E" => self.big_endian = letter == "E",
            "A" => self.stack_address_space = next()? as u32,
            "i" => set(&mut self.ints, next()?, align(next()?)?),
            "f" => set(&mut self.floats, next()?, align(next()?)?),
            "v" => set(&mut self.vectors, next()?, align(next()?)?),
            "a" => self.aggregate_align = next().and_then(|_| align(next()?))?,
            "p" => {
                let (space, bits) = (next()?, next().filter(|&bits| bits > 0)?);
                let layout = Layout { size: bits.div_ceil(8), align: align(next()?)? };
                set(&mut self.pointers, space, layout);
            }
            "m" | "n" | "s" | "F" | "G" | "P" | "S" => {}
            _ => return None,
        }
        Some(())
    }

    /// The string that this was read from.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn pointer(&self, address_space: u32) -> Layout {
        get(&self.pointers, address_space.into()).unwrap_or(self.pointers[0].1)
    }

    pub fn bits(&self, wire: &Wire) -> u64 {
        match wire {
            Wire::Int(bits) => (*bits).into(),
            Wire::Float(format) => format.bits().into(),
            Wire::Pointer { address_space } => self.pointer(*address_space).size * 8,
            Wire::Vector(count, element) => self.bits(element).saturating_mul((*count).into()),
            Wire::Array(count, element) => {
                self.size(element).saturating_mul(*count).saturating_mul(8)
            }
            Wire::Struct(body) => body.layout.size.saturating_mul(8),
        }
    }

    /// The bytes that a store writes: 10 for `x86_fp80`.
    pub fn store_size(&self, wire: &Wire) -> u64 {
        self.bits(wire).div_ceil(8)
    }

    /// The bytes that an `alloca` or an array element takes: 16 for `x86_fp80`.
    pub fn size(&self, wire: &Wire) -> u64 {
        self.layout(wire).size
    }

    pub fn align(&self, wire: &Wire) -> u64 {
        self.layout(wire).align
    }

    #[inline]
    pub fn layout(&self, wire: &Wire) -> Layout {
        match *wire {
            Wire::Int(bits @ (8 | 16 | 32 | 64)) => self.usual[bits.ilog2() as usize - 3],
            Wire::Float(FloatFormat::Single) => self.usual[4],
            Wire::Float(FloatFormat::Double) => self.usual[5],
            Wire::Pointer { address_space: 0 } => self.usual[6],
            _ => self.work_out(wire),
        }
    }

    fn work_out(&self, wire: &Wire) -> Layout {
        let listed_or_natural = |table: &Table<u64>| {
            get(table, self.bits(wire)).unwrap_or_else(|| self.store_size(wire).next_power_of_two())
        };
        let align = match wire {
            Wire::Int(bits) => {
                let wider = self.ints.iter().find(|entry| entry.0 >= u64::from(*bits));
                wider.or(self.ints.last()).map_or(1, |entry| entry.1)
            }
            Wire::Float(_) => listed_or_natural(&self.floats),
            Wire::Vector(..) => listed_or_natural(&self.vectors),
            Wire::Pointer { address_space } => self.pointer(*address_space).align,
            Wire::Array(count, element) => {
                let Layout { size, align } = self.layout(element);
                return Layout { size: size.saturating_mul(*count).min(SATURATED), align };
            }
            Wire::Struct(body) => return body.layout,
        };
        Layout { size: aligned(self.store_size(wire), align), align }
    }

    /// Lays out a struct.
    pub fn structure(&self, name: Option<String>, fields: Vec<Wire>, packed: bool) -> Wire {
        let mut align = if packed { 1 } else { self.aggregate_align };
        let mut size = 0u64;
        let mut offsets = Vec::with_capacity(fields.len());
        for field in &fields {
            let own = self.layout(field);
            let field_align = if packed { 1 } else { own.align };
            let offset = aligned(size, field_align);
            offsets.push(offset);
            size = offset.saturating_add(own.size).min(SATURATED);
            align = align.max(field_align);
        }
        let layout = Layout { size: aligned(size, align), align };
        Wire::Struct(Arc::new(WireStruct { name, packed, fields, offsets, layout }))
    }
}

/// Rounds up to an alignment, which is a power of two and so needs no division.
pub(crate) fn aligned(size: u64, align: u64) -> u64 {
    (size + (align - 1)) & !(align - 1)
}
