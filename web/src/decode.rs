//! Reads the host's plain objects into Rust types.
//!
//! serde-wasm-bindgen would do, but it keeps each type's code for matching field names and for
//! wording errors in the download. This reads a struct as the sequence of its fields, and its error
//! says nothing. What is absent or null is zero, empty or an enum's first variant, as is all that
//! the engine leaves out.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, EnumAccess, Expected, IntoDeserializer, SeqAccess,
    Unexpected, VariantAccess, Visitor,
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

/// `None` if the value has another shape.
pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Option<T> {
    T::deserialize(Decoder(value)).ok()
}

#[derive(Debug)]
struct Mismatch;

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value has another shape")
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }

    fn invalid_type(_: Unexpected<'_>, _: &dyn Expected) -> Self {
        Self
    }

    fn invalid_value(_: Unexpected<'_>, _: &dyn Expected) -> Self {
        Self
    }

    fn invalid_length(_: usize, _: &dyn Expected) -> Self {
        Self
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

/// An array's elements, or an object's fields.
struct Items(std::vec::IntoIter<JsValue>);

/// A variant's index, and its contents.
struct Variant(u32, Decoder);

impl Decoder {
    fn is_absent(&self) -> bool {
        self.0.is_null_or_undefined()
    }

    fn or_default<T: Default>(&self, read: Option<T>) -> Result<T, Mismatch> {
        read.or_else(|| self.is_absent().then(T::default)).ok_or(Mismatch)
    }

    fn elements(self) -> Result<Items, Mismatch> {
        let elements = self.or_default(self.0.dyn_ref::<Array>().map(Array::to_vec))?;
        Ok(Items(elements.into_iter()))
    }

    fn fields(self, names: Names) -> Result<Items, Mismatch> {
        let object =
            self.0.is_object().then(|| self.0.unchecked_ref::<Object>()).ok_or(Mismatch)?;
        Ok(Items(keys(names).iter().map(|key| object.get(key)).collect::<Vec<_>>().into_iter()))
    }

    /// A variant is its name, or an object with one field of that name.
    fn variant(self, names: Names) -> Result<Variant, Mismatch> {
        if self.0.is_object() {
            let mut fields = (0..).zip(self.fields(names)?.0);
            let (index, contents) = fields.find(|(_, own)| !own.is_undefined()).ok_or(Mismatch)?;
            return Ok(Variant(index, Self(contents)));
        }
        let index = self.or_default(keys(names).iter().position(|key| *key == self.0))?;
        Ok(Variant(index as u32, Self(JsValue::UNDEFINED)))
    }
}

impl<'de> de::Deserializer<'de> for Decoder {
    type Error = Mismatch;

    /// Whatever has no method of its own below is a whole number.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_u64(self.or_default(self.0.as_f64())? as u64)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_bool(self.or_default(self.0.as_bool())?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_string(self.or_default(self.0.as_string())?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.is_absent() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_seq(self.elements()?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_seq(self.fields(fields)?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_enum(self.variant(variants)?)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple_struct map identifier ignored_any
    }
}

impl<'de> SeqAccess<'de> for Items {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mismatch> {
        self.0.next().map(|item| seed.deserialize(Decoder(item))).transpose()
    }
}

impl<'de> EnumAccess<'de> for Variant {
    type Error = Mismatch;
    type Variant = Decoder;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Decoder), Mismatch> {
        Ok((seed.deserialize(self.0.into_deserializer())?, self.1))
    }
}

impl<'de> VariantAccess<'de> for Decoder {
    type Error = Mismatch;

    fn unit_variant(self) -> Result<(), Mismatch> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Mismatch> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_seq(self.elements()?)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_seq(self.fields(fields)?)
    }
}
