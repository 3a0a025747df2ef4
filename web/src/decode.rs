//! Reads the host's plain objects into Rust types.
//!
//! serde-wasm-bindgen would do, but it keeps each type's code for matching field names and for
//! handling errors in the download. This reads a struct as the sequence of its fields, and never
//! stops: a value of the wrong shape is noted and stands as an absent one. What is absent or null is
//! zero, empty or an enum's first variant, as is all that the engine leaves out.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, EnumAccess, IntoDeserializer, SeqAccess,
    VariantAccess, Visitor,
};
use wasm_bindgen::prelude::*;
use web_sys::js_sys::Array;

#[wasm_bindgen]
extern "C" {
    type Object;

    #[wasm_bindgen(method, indexing_getter)]
    fn get(this: &Object, key: &JsValue) -> JsValue;
}

type Names = &'static [&'static str];

thread_local! {
    static HAS_MISMATCH: Cell<bool> = const { Cell::new(false) };
}

/// `None` if the value has another shape.
pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Option<T> {
    HAS_MISMATCH.set(false);
    let Ok(value) = T::deserialize(Decoder(value));
    (!HAS_MISMATCH.get()).then_some(value)
}

/// An error that cannot be made, so that no code is spent on one.
#[derive(Debug)]
enum Never {}

impl fmt::Display for Never {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

impl std::error::Error for Never {}

impl de::Error for Never {
    fn custom<T: fmt::Display>(_: T) -> Self {
        unreachable!("each type is given what it asks for")
    }
}

/// The names as JavaScript strings, which are slow to make and so are kept.
fn keys(names: Names) -> Rc<[JsValue]> {
    thread_local! {
        static KNOWN: RefCell<Vec<(Names, Rc<[JsValue]>)>> = const { RefCell::new(Vec::new()) };
    }
    KNOWN.with_borrow_mut(|known| {
        if let Some((_, keys)) = known.iter().find(|(own, _)| std::ptr::eq(*own, names)) {
            return Rc::clone(keys);
        }
        let keys: Rc<[JsValue]> = names.iter().copied().map(JsValue::from_str).collect();
        known.push((names, Rc::clone(&keys)));
        keys
    })
}

struct Decoder(JsValue);

struct Elements(std::vec::IntoIter<JsValue>);

/// A struct's or a tuple's, which never run out.
struct Fields(std::vec::IntoIter<JsValue>);

impl Fields {
    #[inline(never)]
    fn next(&mut self) -> Decoder {
        Decoder(self.0.next().unwrap_or_default())
    }
}

/// A variant's index, and its contents.
struct Variant(u32, Decoder);

impl Decoder {
    fn is_absent(&self) -> bool {
        self.0.is_null_or_undefined()
    }

    fn or_default<T: Default>(&self, read: Option<T>) -> T {
        if read.is_none() && !self.is_absent() {
            HAS_MISMATCH.set(true);
        }
        read.unwrap_or_default()
    }

    fn number(&self) -> f64 {
        self.or_default(self.0.as_f64())
    }

    fn elements(self) -> Vec<JsValue> {
        self.or_default(self.0.dyn_ref::<Array>().map(Array::to_vec))
    }

    fn fields(self, names: Names) -> Vec<JsValue> {
        let object = self.0.is_object().then(|| self.0.unchecked_ref::<Object>());
        self.or_default(
            object.map(|object| keys(names).iter().map(|key| object.get(key)).collect()),
        )
    }

    /// A variant is its name, or an object with one field of that name.
    fn variant(self, names: Names) -> Variant {
        if self.0.is_object() {
            let mut fields = (0..).zip(Self(self.0.clone()).fields(names));
            let (index, contents) = self.or_default(fields.find(|(_, own)| !own.is_undefined()));
            return Variant(index, Self(contents));
        }
        let index = self.or_default(keys(names).iter().position(|key| *key == self.0));
        Variant(index as u32, Self(JsValue::UNDEFINED))
    }
}

impl<'de> de::Deserializer<'de> for Decoder {
    type Error = Never;

    /// Whatever has no method of its own below is a whole number.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Never> {
        visitor.visit_u64(self.number() as u64)
    }

    fn deserialize_u32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Never> {
        visitor.visit_u32(self.number() as u32)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Never> {
        visitor.visit_bool(self.or_default(self.0.as_bool()))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Never> {
        visitor.visit_string(self.or_default(self.0.as_string()))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Never> {
        if self.is_absent() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Never> {
        visitor.visit_seq(Elements(self.elements().into_iter()))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Never> {
        visitor.visit_seq(Fields(self.elements().into_iter()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Never> {
        visitor.visit_seq(Fields(self.fields(fields).into_iter()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Never> {
        visitor.visit_enum(self.variant(variants))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u64 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple_struct map identifier ignored_any
    }
}

impl<'de> SeqAccess<'de> for Elements {
    type Error = Never;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Never> {
        self.0.next().map(|item| seed.deserialize(Decoder(item))).transpose()
    }
}

impl<'de> SeqAccess<'de> for Fields {
    type Error = Never;

    // Inlined, its caller can see that there is always a field.
    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Never> {
        seed.deserialize(self.next()).map(Some)
    }

    #[inline(always)]
    fn next_element<T: de::Deserialize<'de>>(&mut self) -> Result<Option<T>, Never> {
        self.next_element_seed(PhantomData)
    }
}

impl<'de> EnumAccess<'de> for Variant {
    type Error = Never;
    type Variant = Decoder;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Decoder), Never> {
        Ok((seed.deserialize(self.0.into_deserializer())?, self.1))
    }
}

impl<'de> VariantAccess<'de> for Decoder {
    type Error = Never;

    fn unit_variant(self) -> Result<(), Never> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Never> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Never> {
        de::Deserializer::deserialize_tuple(self, 0, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Never> {
        de::Deserializer::deserialize_struct(self, "", fields, visitor)
    }
}
