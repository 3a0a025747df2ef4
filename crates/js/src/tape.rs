//! Hands a value to JavaScript in one call, as what JSON would give.
//!
//! The value is written as a tape of words, which `web/loader/tape.mjs` reads. That is much
//! quicker than JSON, since nothing is escaped or scanned and few strings are made twice.

use std::fmt::{Display, Error};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::ser::{self, Impossible, Serialize, Serializer};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "eightbyte:tape")]
extern "C" {
    #[wasm_bindgen(js_name = readTape)]
    fn read_tape(words: &[u32], text: &str, lengths: &[u32]) -> JsValue;
}

pub fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    let mut tape = Tape { recent: vec![Recent::default(); RECENT], ..Tape::default() };
    value.serialize(&mut tape).map_err(|_| JsError::new("a result has no form in JavaScript"))?;
    Ok(read_tape(&tape.words, &tape.text, &tape.lengths))
}

/// A word's low bits, which say what the rest of it holds.
#[derive(Clone, Copy)]
enum Tag {
    Number,
    /// An index into the strings.
    String,
    /// The count of the pairs of key and value that follow.
    Object,
    /// The count of the items that follow.
    Array,
    Boolean,
    /// The index of a string that spells a number.
    Digits,
    Null,
}

const TAG_BITS: u32 = 3;
/// How many strings are remembered. A longer one than `LONGEST_RECENT` seldom comes again.
const RECENT: usize = 1024;
const LONGEST_RECENT: usize = 32;

#[derive(Default)]
struct Tape {
    words: Vec<u32>,
    /// The strings, end to end, and the length of each in UTF-16 units.
    text: String,
    lengths: Vec<u32>,
    /// The strings of fields and variants, by their addresses.
    names: FxHashMap<*const str, u32>,
    /// Other strings, by their hashes. Each displaces the one before.
    recent: Vec<Recent>,
}

#[derive(Clone, Default)]
struct Recent {
    bytes: std::ops::Range<usize>,
    index: Option<u32>,
}

type Written = Result<(), Error>;

impl Tape {
    fn push(&mut self, tag: Tag, payload: u32) -> Written {
        self.words.push(payload << TAG_BITS | tag as u32);
        Ok(())
    }

    fn add_string(&mut self, string: &str) -> u32 {
        let length = if string.is_ascii() { string.len() } else { string.encode_utf16().count() };
        self.text.push_str(string);
        self.lengths.push(length as u32);
        self.lengths.len() as u32 - 1
    }

    fn intern(&mut self, string: &str) -> u32 {
        if string.len() > LONGEST_RECENT {
            return self.add_string(string);
        }
        let slot = FxBuildHasher.hash_one(string) as usize % RECENT;
        let Recent { bytes, index } = self.recent[slot].clone();
        index.filter(|_| self.text.as_bytes()[bytes] == *string.as_bytes()).unwrap_or_else(|| {
            let (start, index) = (self.text.len(), self.add_string(string));
            self.recent[slot] = Recent { bytes: start..self.text.len(), index: Some(index) };
            index
        })
    }

    fn name(&mut self, name: &'static str) -> Written {
        let index = self.names.get(&(name as *const str)).copied().unwrap_or_else(|| {
            let index = self.add_string(name);
            self.names.insert(name, index);
            index
        });
        self.push(Tag::String, index)
    }

    fn digits(&mut self, number: impl Display) -> Written {
        let index = self.add_string(&number.to_string());
        self.push(Tag::Digits, index)
    }

    fn open(&mut self, tag: Tag) -> Result<Compound<'_>, Error> {
        self.push(tag, 0)?;
        Ok(Compound { head: self.words.len() - 1, tape: self })
    }

    /// Starts `{ variant: … }`.
    fn variant(&mut self, variant: &'static str) -> Written {
        self.push(Tag::Object, 1)?;
        self.name(variant)
    }
}

/// An array or an object, whose word at `head` counts what is added.
struct Compound<'a> {
    tape: &'a mut Tape,
    head: usize,
}

impl Compound<'_> {
    fn add(&mut self, value: &(impl Serialize + ?Sized)) -> Written {
        self.tape.words[self.head] += 1 << TAG_BITS;
        value.serialize(&mut *self.tape)
    }
}

macro_rules! forward {
    ($($method:ident($from:ty) => $to:ident,)*) => {$(
        fn $method(self, value: $from) -> Written {
            self.$to(value.into())
        }
    )*};
}

impl<'a> Serializer for &'a mut Tape {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Impossible<(), Error>;
    type SerializeTupleVariant = Impossible<(), Error>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    forward! {
        serialize_u8(u8) => serialize_u64,
        serialize_u16(u16) => serialize_u64,
        serialize_u32(u32) => serialize_u64,
        serialize_i8(i8) => serialize_i64,
        serialize_i16(i16) => serialize_i64,
        serialize_i32(i32) => serialize_i64,
        serialize_f32(f32) => serialize_f64,
    }

    fn serialize_u64(self, number: u64) -> Written {
        let is_small = number < 1 << (u32::BITS - TAG_BITS);
        if is_small { self.push(Tag::Number, number as u32) } else { self.digits(number) }
    }

    fn serialize_i64(self, number: i64) -> Written {
        self.digits(number)
    }

    fn serialize_f64(self, number: f64) -> Written {
        self.digits(number)
    }

    fn serialize_bool(self, value: bool) -> Written {
        self.push(Tag::Boolean, value.into())
    }

    fn serialize_char(self, character: char) -> Written {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, string: &str) -> Written {
        let index = self.intern(string);
        self.push(Tag::String, index)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Written {
        self.push(Tag::Null, 0)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Written {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        self.serialize_none()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Written {
        self.name(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        self.variant(variant)?;
        value.serialize(self)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        self.open(Tag::Array)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>, Error> {
        self.open(Tag::Array)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Impossible<(), Error>, Error> {
        Err(Error)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        _: &str,
        _: usize,
    ) -> Result<Impossible<(), Error>, Error> {
        Err(Error)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Error> {
        self.open(Tag::Object)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Compound<'a>, Error> {
        self.open(Tag::Object)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'a>, Error> {
        self.variant(variant)?;
        self.open(Tag::Object)
    }
}

/// Implements one of serde's traits for compounds, which differ in little but their names.
macro_rules! compound {
    ($($name:ident),+ => $methods:tt) => {$(compound!(@one $name $methods);)+};
    (@one $name:ident { $($method:item)+ }) => {
        impl ser::$name for Compound<'_> {
            type Ok = ();
            type Error = Error;

            $($method)+

            fn end(self) -> Written {
                Ok(())
            }
        }
    };
}

compound!(SerializeSeq, SerializeTuple => {
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.add(value)
    }
});

compound!(SerializeStruct, SerializeStructVariant => {
    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Written {
        self.tape.name(key)?;
        self.add(value)
    }
});

compound!(SerializeMap => {
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        key.serialize(&mut *self.tape)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.add(value)
    }
});
