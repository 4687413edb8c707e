//! The Java Debug Wire Protocol, and a pipelined client for it.

mod client;
pub mod commands;
mod error;
mod event;
#[cfg(test)]
mod fuzz;
mod ids;
mod link;
pub mod modified_utf8;
mod packet;
mod value;
mod wire;

pub use client::{Client, Pending};
pub use error::{ErrorCode, JdwpError};
pub use event::{Detail, Event, EventKind, EventSet, Modifier, StepDepth, StepSize, SuspendPolicy};
pub use ids::{ClassId, FieldId, FrameId, Location, MethodId, ObjectId, RequestId, ThreadId, TypeTag};
pub use link::Link;
pub use packet::MAX_PACKET_SIZE;
pub use value::{ArrayRegion, ObjectKind, Untagged, Utf16, Value};
pub use wire::Decode;
