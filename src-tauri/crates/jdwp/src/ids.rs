//! The ids by which a JVM names things, and places in code.

use crate::error::JdwpError;
use crate::wire::{Decode, Encode, Reader, Writer};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident: $size:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u64);

        impl $name {
            pub const NULL: $name = $name(0);

            pub fn non_null(self) -> Option<$name> {
                (self != $name::NULL).then_some(self)
            }
        }

        impl Encode for $name {
            fn encode(&self, writer: &mut Writer) {
                writer.id(self.0, writer.sizes.$size);
            }
        }

        impl Decode for $name {
            fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
                reader.id(reader.sizes.$size).map($name)
            }
        }
    )*};
}

ids! {
    /// A weak reference: the object can be collected unless collection is disabled for it.
    ObjectId: object,
    ThreadId: object,
    /// A class, an interface or an array type.
    ClassId: class,
    /// Null in a frame that still runs the old code of a redefined method.
    MethodId: method,
    FieldId: field,
    FrameId: frame,
}

impl From<ThreadId> for ObjectId {
    fn from(thread: ThreadId) -> ObjectId {
        ObjectId(thread.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub i32);

impl Encode for RequestId {
    fn encode(&self, writer: &mut Writer) {
        writer.write(&self.0);
    }
}

impl Decode for RequestId {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        reader.read().map(RequestId)
    }
}

/// Declares enums that travel as one byte.
macro_rules! byte_enums {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident = $byte:literal),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name { $($variant = $byte),* }

        impl $crate::wire::Encode for $name {
            fn encode(&self, writer: &mut $crate::wire::Writer) {
                writer.write(&(*self as u8));
            }
        }

        impl $crate::wire::Decode for $name {
            fn decode(reader: &mut $crate::wire::Reader<'_>) -> Result<Self, $crate::JdwpError> {
                match reader.read::<u8>()? {
                    $($byte => Ok($name::$variant),)*
                    other => Err($crate::JdwpError::Malformed(format!("{other} is no {}", stringify!($name)))),
                }
            }
        }
    )*};
}

pub(crate) use byte_enums;

byte_enums! {
    TypeTag { Class = 1, Interface = 2, Array = 3 }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub tag: TypeTag,
    pub class: ClassId,
    pub method: MethodId,
    /// The offset in the method's code; -1 in a native method.
    pub index: i64,
}

impl Encode for Location {
    fn encode(&self, writer: &mut Writer) {
        writer.write(&self.tag).write(&self.class).write(&self.method).write(&self.index);
    }
}

impl Decode for Location {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        Ok(Location { tag: reader.read()?, class: reader.read()?, method: reader.read()?, index: reader.read()? })
    }
}

/// An absent location is all zeros, and zero is no `TypeTag`.
impl Decode for Option<Location> {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        let tag: u8 = reader.read()?;
        let (class, method, index): (ClassId, _, _) = (reader.read()?, reader.read()?, reader.read()?);
        let location = |class| Ok(Location { tag: Reader::new(&[tag], reader.sizes).read()?, class, method, index });
        class.non_null().map(location).transpose()
    }
}
