//! What can go wrong in a session, and what to do about it.

use std::time::Duration;

use hotproof_api::ToolError;
use hotproof_jdwp::{ErrorCode, JdwpError};

#[derive(Debug, thiserror::Error)]
pub enum DebuggerError {
    #[error(
        "Nothing takes a debugger at {address}: {reason}. Start the JVM with \
         -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=PORT, or detach its other debugger."
    )]
    Unreachable { address: String, reason: String },
    #[error("{address} is no JDWP port: {reason}. Give the port of the JVM's -agentlib:jdwp option.")]
    NotJdwp { address: String, reason: String },
    #[error(
        "{address} accepts connections but {behaviour}. It is no JDWP port, or it forwards to a JVM that is not \
         listening or has another debugger. Check the port, and detach any other debugger."
    )]
    NoHandshake { address: String, behaviour: &'static str },
    #[error("JVM {pid} already has another debugger on {address}, and takes only one. Detach that one first.")]
    Occupied { address: String, pid: u32 },
    #[error("No loopback port could be opened for the program's debugger connection: {0}.")]
    Listen(#[source] std::io::Error),
    #[error("The program did not connect to the debugger within {0:?}. Its output may say why it did not start.")]
    NotLaunched(Duration),
    #[error("The debugger connection is closed: {reason}. Attach again if the JVM is still running.")]
    Closed { reason: String },
    /// Nothing was swapped. `structural` means that the edit is of a kind that the JVM cannot take.
    #[error("The JVM refused the swap: {reason}.")]
    Refused { structural: bool, reason: String },
    #[error("The JVM took the swap, but refused it for a class that was loaded meanwhile: {reason}. Restart it.")]
    PartlySwapped { reason: String },
    /// The method did not run. `options` are what the caller could choose instead.
    #[error("{message}")]
    InvalidCall { message: String, options: Vec<String> },
    #[error("The method was called, but its outcome could not be read. {0}")]
    OutcomeLost(Box<DebuggerError>),
    #[error(
        "The debugger found no thread to work on: the JVM's Finalizer and Common-Cleaner threads are busy, or were \
         left unusable by an earlier debugger. Try again, or load the Hotproof agent."
    )]
    NoThread,
    #[error("The JVM did not behave as Hotproof expects: {0}. Load the Hotproof agent, which does not rely on this.")]
    Unexpected(String),
    #[error("The debugger connection failed: {0}.")]
    Jdwp(JdwpError),
    /// A request that cannot be carried out, in the words that the client gets.
    #[error(transparent)]
    Tool(#[from] ToolError),
}

impl From<DebuggerError> for ToolError {
    fn from(error: DebuggerError) -> ToolError {
        use hotproof_api::ErrorCode as Tool;
        let message = error.to_string();
        let code = if let DebuggerError::Jdwp(error) = &error { error.code() } else { None };
        match (error, code) {
            (DebuggerError::Tool(error), _) => error,
            (DebuggerError::Closed { .. }, _) => {
                ToolError::new(Tool::ConnectionInactive, message).detail("during", "call")
            }
            (DebuggerError::Jdwp(JdwpError::Timeout { .. }), _) => ToolError::new(Tool::Timeout, message).hint(
                "The link or the JVM has stalled. Threads that were held may still be, until it recovers or \
                     closes, and what was sent may yet be carried out.",
            ),
            (_, Some(ErrorCode::INVALID_OBJECT)) => {
                ToolError::new(Tool::ObjectNotFound, "The object has been garbage collected.")
                    .hint("jdwp_mark_instance keeps an object alive.")
            }
            (_, Some(ErrorCode::INVALID_THREAD | ErrorCode::THREAD_NOT_ALIVE)) => {
                ToolError::invalid("The thread has ended.").hint("jdwp_get_threads lists the live ones.")
            }
            (_, Some(ErrorCode::THREAD_NOT_SUSPENDED)) => {
                ToolError::new(Tool::ThreadNotSuspended, "The thread is no longer suspended, or has ended.")
            }
            (DebuggerError::Jdwp(JdwpError::Vm { command, .. }), Some(ErrorCode::NOT_IMPLEMENTED)) => {
                ToolError::invalid(format!("This JVM lacks the debugging capability that JDWP's {command} needs."))
                    .hint("Run the program on HotSpot, from Java 8 on, which has all that Hotproof uses.")
            }
            (_, Some(ErrorCode::OPAQUE_FRAME)) => ToolError::invalid("The JVM gives no access to this frame.").hint(
                "It gives none to native code, and changes only the top frame of a virtual thread that an event stopped.",
            ),
            (_, Some(ErrorCode::INVALID_FRAMEID)) => {
                ToolError::new(Tool::ThreadNotSuspended, "The frame is gone, because its thread has run since.")
                    .hint("jdwp_get_stack shows where it is now.")
            }
            (_, Some(ErrorCode::INVALID_CLASS)) => {
                ToolError::new(Tool::ObjectNotFound, "The class has been unloaded, or failed to initialise.")
            }
            _ => ToolError::internal(message),
        }
    }
}

impl DebuggerError {
    pub fn is_timeout(&self) -> bool {
        matches!(self, DebuggerError::Jdwp(JdwpError::Timeout { .. }))
    }

    pub(crate) fn detached() -> DebuggerError {
        DebuggerError::Closed { reason: "the debugger detached".to_owned() }
    }

    pub(crate) fn invalid_call(message: impl Into<String>) -> DebuggerError {
        DebuggerError::InvalidCall { message: message.into(), options: Vec::new() }
    }
}

impl From<JdwpError> for DebuggerError {
    fn from(error: JdwpError) -> DebuggerError {
        match error {
            JdwpError::Closed { reason } => DebuggerError::Closed { reason },
            JdwpError::Vm { code: ErrorCode::VM_DEAD, .. } => DebuggerError::Closed { reason: "the JVM ended".into() },
            other => DebuggerError::Jdwp(other),
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, DebuggerError>;

/// Objects are collected, classes unloaded and threads ended while we ask about them. That gives `None`.
pub(crate) fn unless_gone<T>(outcome: std::result::Result<T, impl Into<DebuggerError>>) -> Result<Option<T>> {
    use ErrorCode as Code;
    unless(&[Code::INVALID_OBJECT, Code::INVALID_CLASS, Code::INVALID_THREAD, Code::THREAD_NOT_ALIVE], outcome)
}

/// `None` when the JVM answered with one of `codes`.
pub(crate) fn unless<T>(
    codes: &[ErrorCode],
    outcome: std::result::Result<T, impl Into<DebuggerError>>,
) -> Result<Option<T>> {
    match outcome.map_err(Into::into) {
        Ok(value) => Ok(Some(value)),
        Err(DebuggerError::Jdwp(JdwpError::Vm { code, .. })) if codes.contains(&code) => Ok(None),
        Err(error) => Err(error),
    }
}
