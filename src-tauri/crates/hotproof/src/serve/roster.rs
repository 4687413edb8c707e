//! Who is connected, under which id. The service hears of every arrival and departure from here.

use std::collections::HashMap;

use hotproof_api::{ClientId, backend::ClientKind};
use tokio::task::{self, AbortHandle};

use super::Service;

pub(super) struct Roster<S> {
    service: S,
    sessions: HashMap<task::Id, (ClientId, AbortHandle)>,
    last_numbers: HashMap<ClientKind, u32>,
    /// The terminal stays between its commands, and so do its breakpoints and stops.
    has_terminal: bool,
}

impl<S: Service> Roster<S> {
    pub fn new(service: S) -> Self {
        Self { service, sessions: HashMap::new(), last_numbers: HashMap::new(), has_terminal: false }
    }

    /// The service knows the client before `start` lets its first request in.
    pub fn join(&mut self, kind: ClientKind, start: impl FnOnce(ClientId) -> AbortHandle) {
        let client = if kind == ClientKind::Terminal {
            self.has_terminal = true;
            ClientId::TERMINAL
        } else {
            ClientId { kind, number: *self.last_numbers.entry(kind).and_modify(|last| *last += 1).or_insert(1) }
        };
        self.service.joined(client);
        let session = start(client);
        self.sessions.insert(session.id(), (client, session));
    }

    pub fn session_ended(&mut self, session: task::Id) -> Option<ClientKind> {
        let (client, _) = self.sessions.remove(&session)?;
        if client != ClientId::TERMINAL {
            self.service.left(client);
        }
        Some(client.kind)
    }

    /// Ends the terminal's commands, and its stay.
    pub fn dismiss_terminal(&mut self) {
        let commands = self.sessions.extract_if(|_, (client, _)| *client == ClientId::TERMINAL);
        commands.for_each(|(_, (_, session))| session.abort());
        if std::mem::take(&mut self.has_terminal) {
            tracing::info!("the terminal's stay has ended");
            self.service.left(ClientId::TERMINAL);
        }
    }

    /// One for each open connection.
    pub fn kinds(&self) -> Vec<ClientKind> {
        self.sessions.values().map(|(client, _)| client.kind).collect()
    }
}
