//! What a debugger can ask to be told, and the sets in which the JVM tells it.

use crate::error::JdwpError;
use crate::ids::{Location, RequestId, ThreadId, byte_enums};
use crate::wire::{Decode, Encode, Reader, Writer, records};

byte_enums! {
    SuspendPolicy { None = 0, EventThread = 1, All = 2 }

    /// Events carry no length, so only the kinds that can be decoded can be asked for.
    EventKind { Breakpoint = 2, VmStart = 90, VmDeath = 99 }
}

/// Narrows an event request. The JVM applies modifiers in order, so `Count` belongs last.
#[derive(Clone, Debug)]
pub enum Modifier {
    Count(i32),
    ThreadOnly(ThreadId),
    LocationOnly(Location),
}

impl Encode for Modifier {
    fn encode(&self, writer: &mut Writer) {
        match self {
            Modifier::Count(count) => writer.write(&1u8).write(count),
            Modifier::ThreadOnly(thread) => writer.write(&3u8).write(thread),
            Modifier::LocationOnly(location) => writer.write(&7u8).write(location),
        };
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Breakpoint { request: RequestId, thread: ThreadId, location: Location },
    VmStart { thread: ThreadId },
    VmDeath,
}

impl Event {
    pub fn thread(&self) -> Option<ThreadId> {
        match self {
            Event::Breakpoint { thread, .. } | Event::VmStart { thread } => Some(*thread),
            Event::VmDeath => None,
        }
    }
}

impl Decode for Event {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, JdwpError> {
        let (kind, request) = (reader.read()?, reader.read()?);
        Ok(match kind {
            EventKind::Breakpoint => Event::Breakpoint { request, thread: reader.read()?, location: reader.read()? },
            EventKind::VmStart => Event::VmStart { thread: reader.read()? },
            EventKind::VmDeath => Event::VmDeath,
        })
    }
}

records! {
    /// Events that happened together. The JVM suspended once for the whole set.
    EventSet { policy: SuspendPolicy, events: Vec<Event> }
}
