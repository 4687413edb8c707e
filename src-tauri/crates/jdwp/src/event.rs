//! What a debugger can ask to be told, and the sets in which the JVM tells it.

use crate::commands::{NamedClass, TaggedClass};
use crate::error::JdwpError;
use crate::ids::{ClassId, FieldId, Location, ObjectId, RequestId, ThreadId, byte_enums};
use crate::value::Value;
use crate::wire::{Decode, Encode, Reader, Writer, records};

byte_enums! {
    SuspendPolicy { None = 0, EventThread = 1, All = 2 }

    /// Events carry no length, so only the kinds that can be decoded can be asked for.
    EventKind {
        Step = 1, Breakpoint = 2, Exception = 4, ThreadDeath = 7, ClassPrepare = 8, FieldAccess = 20,
        FieldModification = 21, MethodEntry = 40, MethodReturn = 42, VmStart = 90, VmDeath = 99,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepSize {
    Instruction = 0,
    Line = 1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepDepth {
    Into = 0,
    Over = 1,
    Out = 2,
}

/// Narrows an event request. The JVM applies modifiers in order, so `Count` belongs last.
#[derive(Clone, Debug, PartialEq)]
pub enum Modifier {
    Count(i32),
    ThreadOnly(ThreadId),
    /// A class name, which may start or end with `*`.
    ClassMatch(String),
    ClassExclude(String),
    LocationOnly(Location),
    ExceptionOnly {
        class: ClassId,
        caught: bool,
        uncaught: bool,
    },
    FieldOnly(ClassId, FieldId),
    Step(ThreadId, StepSize, StepDepth),
    InstanceOnly(ObjectId),
}

impl Encode for Modifier {
    fn encode(&self, writer: &mut Writer) {
        match self {
            Modifier::Count(count) => writer.write(&1u8).write(count),
            Modifier::ThreadOnly(thread) => writer.write(&3u8).write(thread),
            Modifier::ClassMatch(pattern) => writer.write(&5u8).write(pattern),
            Modifier::ClassExclude(pattern) => writer.write(&6u8).write(pattern),
            Modifier::LocationOnly(location) => writer.write(&7u8).write(location),
            Modifier::ExceptionOnly { class, caught, uncaught } => {
                writer.write(&8u8).write(class).write(caught).write(uncaught)
            }
            Modifier::FieldOnly(class, field) => writer.write(&9u8).write(class).write(field),
            Modifier::Step(thread, size, depth) => {
                writer.write(&10u8).write(thread).write(&(*size as i32)).write(&(*depth as i32))
            }
            Modifier::InstanceOnly(object) => writer.write(&11u8).write(object),
        };
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub request: RequestId,
    pub thread: Option<ThreadId>,
    pub location: Option<Location>,
    pub detail: Detail,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    Step,
    Breakpoint,
    MethodEntry,
    MethodReturn(Value),
    Exception {
        exception: Value,
        catch: Option<Location>,
    },
    /// `object` is null for a static field. `written` is None for a read.
    Field {
        class: ClassId,
        field: FieldId,
        object: Value,
        written: Option<Value>,
    },
    ClassPrepare(NamedClass),
    ThreadDeath,
    VmStart,
    VmDeath,
}

impl Decode for Event {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        use EventKind as Kind;
        let (kind, request) = (reader.read()?, reader.read()?);
        let thread = if kind == Kind::VmDeath { None } else { reader.read::<ThreadId>()?.non_null() };
        let is_placed = !matches!(kind, Kind::ClassPrepare | Kind::ThreadDeath | Kind::VmStart | Kind::VmDeath);
        let location = is_placed.then(|| reader.read()).transpose()?;
        let detail = match kind {
            Kind::Step => Detail::Step,
            Kind::Breakpoint => Detail::Breakpoint,
            Kind::MethodEntry => Detail::MethodEntry,
            Kind::MethodReturn => Detail::MethodReturn(reader.read()?),
            Kind::Exception => Detail::Exception { exception: reader.read()?, catch: reader.read()? },
            Kind::FieldAccess | Kind::FieldModification => Detail::Field {
                class: reader.read::<TaggedClass>()?.id,
                field: reader.read()?,
                object: reader.read()?,
                written: (kind == Kind::FieldModification).then(|| reader.read()).transpose()?,
            },
            Kind::ClassPrepare => Detail::ClassPrepare(reader.read()?),
            Kind::ThreadDeath => Detail::ThreadDeath,
            Kind::VmStart => Detail::VmStart,
            Kind::VmDeath => Detail::VmDeath,
        };
        Ok(Event { request, thread, location, detail })
    }
}

records! {
    /// Events that happened together. The JVM suspended once for the whole set.
    EventSet { policy: SuspendPolicy, events: Vec<Event> }
}

impl EventSet {
    pub fn thread(&self) -> Option<ThreadId> {
        self.events.iter().find_map(|event| event.thread)
    }
}
