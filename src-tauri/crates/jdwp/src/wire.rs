//! How numbers, text and lists are laid out in a packet.

use std::sync::Arc;

use crate::error::JdwpError;
use crate::modified_utf8;

/// The width in bytes of each kind of id, as the JVM reports it.
#[derive(Clone, Copy, Debug)]
pub struct IdSizes {
    pub(crate) field: usize,
    pub(crate) method: usize,
    pub(crate) object: usize,
    pub(crate) class: usize,
    pub(crate) frame: usize,
}

impl IdSizes {
    pub(crate) fn parse(reply: &[u8]) -> Result<IdSizes, JdwpError> {
        let mut reader = Reader::new(reply, IdSizes { field: 0, method: 0, object: 0, class: 0, frame: 0 });
        let mut size = || match reader.read::<u32>()? {
            size @ 1..=8 => Ok(size as usize),
            size => Err(JdwpError::Malformed(format!("an id size of {size} bytes"))),
        };
        Ok(IdSizes { field: size()?, method: size()?, object: size()?, class: size()?, frame: size()? })
    }
}

pub trait Encode {
    fn encode(&self, writer: &mut Writer);
}

pub trait Decode: Sized {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError>;
}

pub struct Writer {
    pub(crate) bytes: Vec<u8>,
    pub(crate) sizes: IdSizes,
}

impl Writer {
    pub(crate) fn write(&mut self, value: &(impl Encode + ?Sized)) -> &mut Writer {
        value.encode(self);
        self
    }

    pub(crate) fn id(&mut self, id: u64, size: usize) {
        self.bytes.extend_from_slice(&id.to_be_bytes()[8 - size..]);
    }

    /// A length that does not fit makes the packet too large to be sent anyway.
    fn length(&mut self, length: usize) -> &mut Writer {
        self.write(&(length as u32))
    }

    fn counted_bytes(&mut self, bytes: &[u8]) {
        self.length(bytes.len()).bytes.extend_from_slice(bytes);
    }
}

pub struct Reader<'a> {
    rest: &'a [u8],
    pub(crate) sizes: IdSizes,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8], sizes: IdSizes) -> Reader<'a> {
        Reader { rest: bytes, sizes }
    }

    pub(crate) fn read<T: Decode>(&mut self) -> Result<T, JdwpError> {
        T::decode(self)
    }

    pub(crate) fn id(&mut self, size: usize) -> Result<u64, JdwpError> {
        Ok(self.take(size)?.iter().fold(0, |id, &byte| id << 8 | u64::from(byte)))
    }

    /// Every item takes at least a byte, so a count beyond the packet is refused before anything is allocated.
    pub(crate) fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T, JdwpError>) -> Result<Vec<T>, JdwpError> {
        let count = self.read::<u32>()? as usize;
        if count > self.rest.len() {
            return Err(JdwpError::Malformed(format!("a list of {count} items in {} bytes", self.rest.len())));
        }
        (0..count).map(|_| item(self)).collect()
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], JdwpError> {
        self.rest.split_off(..length).ok_or_else(|| JdwpError::Malformed("a packet ends too early".to_owned()))
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Encode for $number {
            fn encode(&self, writer: &mut Writer) {
                writer.bytes.extend_from_slice(&self.to_be_bytes());
            }
        }

        impl Decode for $number {
            fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
                let mut bytes = [0; size_of::<$number>()];
                bytes.copy_from_slice(reader.take(size_of::<$number>())?);
                Ok(<$number>::from_be_bytes(bytes))
            }
        }
    )*};
}

numbers!(u8, i8, u16, i16, u32, i32, i64, f32, f64);

impl Encode for bool {
    fn encode(&self, writer: &mut Writer) {
        writer.write(&u8::from(*self));
    }
}

impl Decode for bool {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        Ok(reader.read::<u8>()? != 0)
    }
}

impl Decode for () {
    fn decode(_: &mut Reader<'_>) -> Result<Self, JdwpError> {
        Ok(())
    }
}

/// The JDWP agent takes standard UTF-8 and converts it.
impl Encode for String {
    fn encode(&self, writer: &mut Writer) {
        writer.counted_bytes(self.as_bytes());
    }
}

impl Decode for String {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        let length = reader.read::<u32>()?;
        Ok(modified_utf8::decode(reader.take(length as usize)?))
    }
}

impl Encode for Arc<[u8]> {
    fn encode(&self, writer: &mut Writer) {
        writer.counted_bytes(self);
    }
}

impl Decode for Arc<[u8]> {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        let length = reader.read::<u32>()?;
        Ok(reader.take(length as usize)?.into())
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, writer: &mut Writer) {
        writer.length(self.len());
        self.iter().for_each(|item| item.encode(writer));
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        reader.list(T::decode)
    }
}

impl<A: Encode, B: Encode> Encode for (A, B) {
    fn encode(&self, writer: &mut Writer) {
        writer.write(&self.0).write(&self.1);
    }
}

/// Declares structs that are read field by field, in order.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name { $(pub $field: $type),* }

        impl $crate::wire::Decode for $name {
            fn decode(reader: &mut $crate::wire::Reader<'_>) -> Result<Self, $crate::JdwpError> {
                Ok($name { $($field: reader.read()?),* })
            }
        }
    )*};
}

pub(crate) use records;
