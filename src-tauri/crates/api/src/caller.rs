//! The sender of a command, as the engine sees it.

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use crate::backend::ClientKind;

/// One client of a backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId {
    pub kind: ClientKind,
    pub number: u32,
}

impl ClientId {
    /// All terminal commands are one client.
    pub const TERMINAL: ClientId = ClientId { kind: ClientKind::Terminal, number: 0 };
}

impl fmt::Display for ClientId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            ClientKind::Mcp => write!(formatter, "MCP client {}", self.number),
            ClientKind::Terminal => formatter.write_str("the terminal"),
            ClientKind::Window => formatter.write_str("the window"),
        }
    }
}

#[derive(Clone)]
pub struct Caller {
    pub client: ClientId,
    progress: Arc<dyn Fn(&str) + Send + Sync>,
    notices: Arc<Mutex<Vec<String>>>,
}

impl Caller {
    pub fn new(client: ClientId, progress: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { client, progress: Arc::new(progress), notices: Arc::default() }
    }

    /// Says what long work is doing now.
    pub fn progress(&self, message: &str) {
        (self.progress)(message);
    }

    /// Adds news to the reply, such as what another client has done.
    pub fn notify(&self, notices: impl IntoIterator<Item = String>) {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).extend(notices);
    }

    pub(crate) fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl fmt::Debug for Caller {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.client.fmt(formatter)
    }
}
