//! Java values, which travel with a tag byte that names their type.

use std::sync::Arc;

use crate::error::JdwpError;
use crate::ids::{ObjectId, byte_enums};
use crate::modified_utf8;
use crate::wire::{Decode, Encode, Reader, Writer};

byte_enums! {
    ObjectKind {
        Plain = b'L', Array = b'[', String = b's', Thread = b't', ThreadGroup = b'g', ClassLoader = b'l', Class = b'c',
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Void,
    Boolean(bool),
    Byte(i8),
    Char(u16),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Null,
    Object(ObjectKind, ObjectId),
}

impl Value {
    pub fn object(self) -> Option<ObjectId> {
        match self {
            Value::Object(_, id) => Some(id),
            _ => None,
        }
    }

    fn decode_untagged(tag: u8, reader: &mut Reader<'_>) -> Result<Value, JdwpError> {
        Ok(match tag {
            b'V' => Value::Void,
            b'Z' => Value::Boolean(reader.read()?),
            b'B' => Value::Byte(reader.read()?),
            b'C' => Value::Char(reader.read()?),
            b'S' => Value::Short(reader.read()?),
            b'I' => Value::Int(reader.read()?),
            b'J' => Value::Long(reader.read()?),
            b'F' => Value::Float(reader.read()?),
            b'D' => Value::Double(reader.read()?),
            _ => {
                let kind = Reader::new(&[tag], reader.sizes).read()?;
                reader.read::<ObjectId>()?.non_null().map_or(Value::Null, |id| Value::Object(kind, id))
            }
        })
    }
}

impl From<ObjectId> for Value {
    fn from(id: ObjectId) -> Value {
        id.non_null().map_or(Value::Null, |id| Value::Object(ObjectKind::Plain, id))
    }
}

impl Encode for Value {
    fn encode(&self, writer: &mut Writer) {
        match self {
            Value::Void => writer.write(&b'V'),
            Value::Boolean(value) => writer.write(&b'Z').write(value),
            Value::Byte(value) => writer.write(&b'B').write(value),
            Value::Char(value) => writer.write(&b'C').write(value),
            Value::Short(value) => writer.write(&b'S').write(value),
            Value::Int(value) => writer.write(&b'I').write(value),
            Value::Long(value) => writer.write(&b'J').write(value),
            Value::Float(value) => writer.write(&b'F').write(value),
            Value::Double(value) => writer.write(&b'D').write(value),
            Value::Null => writer.write(&ObjectKind::Plain).write(&ObjectId::NULL),
            Value::Object(kind, id) => writer.write(kind).write(id),
        };
    }
}

impl Decode for Value {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        Value::decode_untagged(reader.read()?, reader)
    }
}

/// A value without its tag, for a place whose type the JVM knows. The JVM does not check that it fits.
#[derive(Clone, Copy, Debug)]
pub struct Untagged(pub Value);

impl Encode for Untagged {
    fn encode(&self, writer: &mut Writer) {
        let tag_offset = writer.bytes.len();
        writer.write(&self.0).bytes.remove(tag_offset);
    }
}

/// The exact content of a Java string, which may hold NUL and lone surrogates.
#[derive(Clone, Debug)]
pub struct Utf16(pub Vec<u16>);

impl From<&str> for Utf16 {
    fn from(text: &str) -> Utf16 {
        Utf16(text.encode_utf16().collect())
    }
}

impl Encode for Utf16 {
    fn encode(&self, writer: &mut Writer) {
        writer.write(&Arc::<[u8]>::from(modified_utf8::encode_units(self.0.iter().copied())));
    }
}

/// Elements of an array. Primitives share one tag; objects each carry their own.
#[derive(Clone, Debug, PartialEq)]
pub struct ArrayRegion(pub Vec<Value>);

impl Decode for ArrayRegion {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        match reader.read::<u8>()? {
            tag if b"ZBCSIJFD".contains(&tag) => reader.list(|reader| Value::decode_untagged(tag, reader)),
            _ => reader.read(),
        }
        .map(ArrayRegion)
    }
}
