//! Failures of the connection, and the error codes that a JVM answers with.

use std::fmt;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum JdwpError {
    #[error("the JVM answered {command} with {code}")]
    Vm { command: &'static str, code: ErrorCode },
    #[error("the JVM did not answer {command} within {timeout:?}")]
    Timeout { command: &'static str, timeout: Duration },
    #[error("the debugger connection is closed: {reason}")]
    Closed { reason: String },
    #[error("the other side closed the connection instead of answering the JDWP handshake")]
    HandshakeClosed,
    #[error("the other side answered the JDWP handshake with {answer:?}")]
    NotJdwp { answer: String },
    #[error("malformed JDWP data: {0}")]
    Malformed(String),
    #[error("{command} was not sent: {reason}")]
    NotSent { command: &'static str, reason: &'static str },
}

impl JdwpError {
    /// The code, if it was the JVM that refused.
    pub fn code(&self) -> Option<ErrorCode> {
        match self {
            JdwpError::Vm { code, .. } => Some(*code),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErrorCode(pub u16);

macro_rules! error_codes {
    ($($name:ident = $number:literal),* $(,)?) => {
        impl ErrorCode {
            $(pub const $name: ErrorCode = ErrorCode($number);)*
        }

        impl fmt::Display for ErrorCode {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.0 {
                    $($number => out.write_str(stringify!($name)),)*
                    number => write!(out, "error {number}"),
                }
            }
        }
    };
}

error_codes! {
    INVALID_THREAD = 10, INVALID_THREAD_GROUP = 11, INVALID_PRIORITY = 12, THREAD_NOT_SUSPENDED = 13,
    THREAD_SUSPENDED = 14, THREAD_NOT_ALIVE = 15,
    INVALID_OBJECT = 20, INVALID_CLASS = 21, CLASS_NOT_PREPARED = 22, INVALID_METHODID = 23, INVALID_LOCATION = 24,
    INVALID_FIELDID = 25,
    INVALID_FRAMEID = 30, NO_MORE_FRAMES = 31, OPAQUE_FRAME = 32, NOT_CURRENT_FRAME = 33, TYPE_MISMATCH = 34,
    INVALID_SLOT = 35,
    DUPLICATE = 40, NOT_FOUND = 41, INVALID_MODULE = 42,
    INVALID_MONITOR = 50, NOT_MONITOR_OWNER = 51, INTERRUPT = 52,
    INVALID_CLASS_FORMAT = 60, CIRCULAR_CLASS_DEFINITION = 61, FAILS_VERIFICATION = 62,
    ADD_METHOD_NOT_IMPLEMENTED = 63, SCHEMA_CHANGE_NOT_IMPLEMENTED = 64, INVALID_TYPESTATE = 65,
    HIERARCHY_CHANGE_NOT_IMPLEMENTED = 66, DELETE_METHOD_NOT_IMPLEMENTED = 67, UNSUPPORTED_VERSION = 68,
    NAMES_DONT_MATCH = 69, CLASS_MODIFIERS_CHANGE_NOT_IMPLEMENTED = 70, METHOD_MODIFIERS_CHANGE_NOT_IMPLEMENTED = 71,
    CLASS_ATTRIBUTE_CHANGE_NOT_IMPLEMENTED = 72,
    NOT_IMPLEMENTED = 99, NULL_POINTER = 100, ABSENT_INFORMATION = 101, INVALID_EVENT_TYPE = 102,
    ILLEGAL_ARGUMENT = 103,
    OUT_OF_MEMORY = 110, ACCESS_DENIED = 111, VM_DEAD = 112, INTERNAL = 113, UNATTACHED_THREAD = 115,
    INVALID_TAG = 500, ALREADY_INVOKING = 502, INVALID_INDEX = 503, INVALID_LENGTH = 504, INVALID_STRING = 506,
    INVALID_CLASS_LOADER = 507, INVALID_ARRAY = 508, TRANSPORT_LOAD = 509, TRANSPORT_INIT = 510, NATIVE_METHOD = 511,
    INVALID_COUNT = 512,
}
