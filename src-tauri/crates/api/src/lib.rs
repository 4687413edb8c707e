//! What the backend and all its clients share: the command table, its types, events and errors.

pub mod backend;
pub mod call;
mod caller;
pub mod capture;
pub mod command;
pub mod compare;
pub mod connection;
pub mod debug;
pub mod error;
pub mod event;
pub mod finding;
pub mod http;
pub mod input;
pub mod launch;
pub mod run;
pub mod saved;
pub mod scalar;
pub mod session;
pub mod swap;
mod table;
pub mod testing;
pub mod trace;

pub use caller::{Caller, ClientId};
pub use command::{Audience, COMMANDS, CommandSpec, Effect, Handler, Payload, Reply, dispatch};
pub use error::{Choice, ErrorCode, ToolError};
pub use event::Event;
pub use scalar::{ConnectionId, EpochMillis, InvocationId, OperationId};
