//! The parts that replies are made of.

use std::sync::Arc;

use crate::error::JdwpError;
use crate::ids::{ClassId, FrameId, Location, ThreadId, TypeTag};
use crate::value::Value;
use crate::wire::{Decode, Reader, records};

records! {
    ClassStatus { bits: u32 }
    TaggedClass { tag: TypeTag, id: ClassId }
    ClassWithStatus { tag: TypeTag, id: ClassId, status: ClassStatus }
    NamedClass { tag: TypeTag, id: ClassId, signature: String, status: ClassStatus }
    ClassVersion { major: u32, minor: u32 }
    VmVersion { description: String, jdwp_major: u32, jdwp_minor: u32, version: String, name: String }
    /// Here and elsewhere, `generic` is empty when there is none.
    Signatures { signature: String, generic: String }
    /// `state` is 0 when it has ended, then: running, sleeping, blocked on a monitor, waiting.
    ThreadStatus { state: i32, suspension: i32 }
    Monitor { owner: ThreadId, entries: i32, waiters: Vec<ThreadId> }
    GenericVariable { start: i64, name: String, signature: String, generic: String, length: u32, slot: u32 }
    GenericVariables { argument_slots: u32, variables: Vec<GenericVariable> }
    /// `count` and `bytes` are as in a class file.
    Pool { count: u32, bytes: Arc<[u8]> }
    Line { index: i64, number: u32 }
    Lines { start: i64, end: i64, lines: Vec<Line> }
    Variable { start: i64, name: String, signature: String, length: u32, slot: u32 }
    Variables { argument_slots: u32, variables: Vec<Variable> }
    Frame { id: FrameId, location: Location }
    /// `exception` is null when the method returned.
    Invoked { value: Value, exception: Value }
}

impl ClassStatus {
    pub fn is_prepared(&self) -> bool {
        self.bits & 2 != 0
    }

    pub fn is_initialized(&self) -> bool {
        self.bits & 4 != 0
    }
}

/// A field or a method. JDWP marks a synthetic one with the top four bits of `modifiers`.
#[derive(Clone, Debug, PartialEq)]
pub struct Member<Id> {
    pub id: Id,
    pub name: String,
    pub signature: String,
    pub modifiers: u32,
}

impl<Id: Decode> Decode for Member<Id> {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        Ok(Member { id: reader.read()?, name: reader.read()?, signature: reader.read()?, modifiers: reader.read()? })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct GenericMember<Id> {
    pub id: Id,
    pub name: String,
    pub signature: String,
    pub generic: String,
    pub modifiers: u32,
}

impl<Id: Decode> Decode for GenericMember<Id> {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        let (id, name, signature) = (reader.read()?, reader.read()?, reader.read()?);
        Ok(GenericMember { id, name, signature, generic: reader.read()?, modifiers: reader.read()? })
    }
}
