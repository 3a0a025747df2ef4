//! Reads an IR type as the plain C type that has its shape.

use std::sync::Arc;

use super::record_layout::describe;
use super::{
    Field, Float, Int, Kind, Layout, LayoutError, Length, MAX_SIZE, RecordDef, RecordKind, TypeId,
    Types,
};
use crate::{Arch, FloatFormat, Wire, WireStruct};

impl Types {
    /// `i1` is `_Bool`, other integers are signed, and a struct keeps the IR's own offsets.
    /// The result is spelled as the IR type.
    ///
    /// # Errors
    /// The type is past a limit, or C has nothing like it.
    pub fn from_wire(&mut self, wire: &Wire) -> Result<TypeId, LayoutError> {
        let kind = match wire {
            Wire::Int(1) => Kind::Bool,
            Wire::Int(8) => Kind::Int(Int::SignedChar),
            Wire::Int(16) => Kind::Int(Int::Short),
            Wire::Int(32) => Kind::Int(Int::Int),
            Wire::Int(64) => Kind::Int(Int::LongLong),
            Wire::Int(128) if self.target().has_int128() => Kind::Int(Int::Int128),
            &Wire::Int(bits) => Kind::BitInt { bits, signed: true },
            &Wire::Float(format) => Kind::Float(self.float_of(format).ok_or(LayoutError::NotC)?),
            &Wire::Pointer { address_space } => {
                Kind::Pointer { pointee: self.void(), address_space }
            }
            Wire::Vector(count, element) => {
                // IR packs the lanes of `<4 x i7>` bit by bit, and no C vector does.
                if matches!(**element, Wire::Int(bits) if bits != 1 && (bits < 8 || !bits.is_power_of_two()))
                {
                    return Err(LayoutError::NotC);
                }
                Kind::Vector { element: self.from_wire(element)?, count: *count }
            }
            Wire::Array(length, element) => {
                Kind::Array { element: self.from_wire(element)?, length: Length::Fixed(*length) }
            }
            Wire::Struct(body) => return self.struct_from_wire(wire, body),
        };
        let inner = self.intern(kind);
        self.layout(inner)?;
        if let Some(&alias) = self.caches.aliases.get(&inner) {
            return Ok(alias);
        }
        let name = Some(self.names.intern(&wire.to_string()));
        let alias = self.intern(Kind::Alias { name, inner, align: None });
        self.caches.aliases.insert(inner, alias);
        Ok(alias)
    }

    /// The same for a parameter or a result. C passes an array only inside a struct, so that is
    /// what an array becomes where a convention could tell the two apart.
    ///
    /// # Errors
    /// As for [`Self::from_wire`].
    pub fn value_from_wire(&mut self, wire: &Wire) -> Result<TypeId, LayoutError> {
        let ty = self.from_wire(wire)?;
        if !matches!(wire, Wire::Array(..)) || self.target().arch == Arch::X86_64 {
            return Ok(ty);
        }
        let layout = self.target().data_layout().layout(wire);
        let field = Field::new(Some(self.names.intern("")), ty);
        self.record_from_wire(
            wire,
            RecordDef { fields: vec![field], ..RecordDef::default() },
            layout,
            &[0],
        )
    }

    fn float_of(&self, format: FloatFormat) -> Option<Float> {
        let target = self.target();
        Some(match format {
            FloatFormat::Half => Float::Float16,
            FloatFormat::BFloat => Float::BFloat16,
            FloatFormat::Single => Float::Float,
            FloatFormat::Double => Float::Double,
            FloatFormat::X87 if target.is_x86() => Float::Float80,
            FloatFormat::Quad if target.is_x86() => Float::Float128,
            _ if format == target.long_double => Float::LongDouble,
            FloatFormat::Quad => Float::Float128,
            FloatFormat::X87 | FloatFormat::DoubleDouble => return None,
        })
    }

    fn struct_from_wire(
        &mut self,
        wire: &Wire,
        body: &Arc<WireStruct>,
    ) -> Result<TypeId, LayoutError> {
        let key = Arc::as_ptr(body).addr();
        if let Some(&(_, ty)) = self.caches.from_wire.get(&key) {
            return Ok(ty);
        }
        if body.layout.size > MAX_SIZE {
            return Err(LayoutError::TooLarge);
        }
        let mut fields = Vec::with_capacity(body.fields.len());
        for (index, field) in body.fields.iter().enumerate() {
            let name = self.names.intern(itoa::Buffer::new().format(index as u64));
            fields.push(Field::new(Some(name), self.from_wire(field)?));
        }
        let def = RecordDef { fields, packed: body.packed, ..RecordDef::default() };
        let record = self.record_from_wire(wire, def, body.layout, &body.offsets)?;
        self.caches.from_wire.insert(key, (Arc::clone(body), record));
        Ok(record)
    }

    fn record_from_wire(
        &mut self,
        wire: &Wire,
        def: RecordDef,
        layout: Layout,
        offsets: &[u64],
    ) -> Result<TypeId, LayoutError> {
        let bit_offsets = offsets.iter().map(|offset| offset * 8).collect();
        let id = self.declare_record(RecordKind::Struct, None);
        self.complete(id, Ok(describe(self, def, layout, bit_offsets)))?;
        let record = self.record(id).ty;
        self.entry(record).memory.get_or_init(|| wire.clone());
        let name = self.names.intern(&wire.to_string());
        self.name_record(id, name, None);
        Ok(record)
    }
}
