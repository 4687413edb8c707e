//! The one shape in which every command fails.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    NoProject,
    InvalidArgument,
    NoConnection,
    ConnectionAmbiguous,
    ConnectionNotFound,
    ConnectionInactive,
    NoDebuggerSession,
    SessionNotFound,
    SessionAmbiguous,
    TargetMismatch,
    AttachFailed,
    LaunchFailed,
    SpringNotReady,
    TargetSuspended,
    NoStop,
    ThreadNotSuspended,
    ThreadBusy,
    ObjectNotFound,
    SourceNotFound,
    ScriptNotFound,
    EvaluationFailed,
    LogsUnavailable,
    SqlHistoryUnavailable,
    HotswapCompileFailed,
    HotswapClassStructureChanged,
    HotswapFailed,
    HotswapOperationNotFound,
    InvocationFailed,
    /// The person at the window has taken over.
    AgentPaused,
    Timeout,
    InternalError,
}

/// Something the caller could choose instead.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Choice {
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub state: Option<String>,
    pub hint: Option<String>,
}

impl Choice {
    pub fn named(kind: &str, name: impl Into<String>) -> Self {
        let name = name.into();
        Self { id: name.clone(), name, kind: kind.into(), state: None, hint: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type, thiserror::Error)]
#[serde(rename_all = "camelCase")]
#[error("{message}")]
pub struct ToolError {
    pub code: ErrorCode,
    pub message: String,
    pub hint: Option<Box<str>>,
    pub available_options: Box<[Choice]>,
    /// Whether the same request may succeed later, and is safe to send again.
    pub retryable: bool,
    pub next_action: Option<Box<str>>,
    pub details: BTreeMap<String, String>,
}

impl ToolError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: None,
            available_options: Box::default(),
            retryable: false,
            next_action: None,
            details: BTreeMap::new(),
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidArgument, message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InternalError, message)
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into().into()), ..self }
    }

    pub fn options(self, options: impl IntoIterator<Item = Choice>) -> Self {
        Self { available_options: options.into_iter().collect(), ..self }
    }

    pub fn retryable(self) -> Self {
        Self { retryable: true, ..self }
    }

    pub fn next_action(self, action: &str) -> Self {
        Self { next_action: Some(action.into()), ..self }
    }

    pub fn detail(mut self, key: &str, value: impl ToString) -> Self {
        self.details.insert(key.into(), value.to_string());
        self
    }
}
