//! The connections of a session, and choosing among them. An ambiguous target is never guessed.

use std::sync::Arc;

use hotproof_api::{ConnectionId, ErrorCode, Event, ToolError};
use parking_lot::Mutex;

use super::Connection;
use crate::Engine;

/// Closed connections are kept for a while: the last logs of a JVM that crashed are the ones that matter.
const MAX_CLOSED: usize = 5;

#[derive(Default)]
pub struct Registry {
    connections: Mutex<Vec<Arc<Connection>>>,
    /// Held while connecting, so that two requests for one JVM give one connection.
    pub connecting: tokio::sync::Mutex<()>,
}

impl Engine {
    pub(super) fn add_connection(&self, connection: Connection) -> Arc<Connection> {
        let connection = Arc::new(connection);
        let started_with = connection.jvm.pid.map(hotproof_host::started_with).unwrap_or_default();
        self.history.archive.secrets.lock().learn_from_words(&started_with);
        connection.capture.name_application(connection.application_name());
        {
            let mut connections = self.connections.connections.lock();
            connections.retain(|known| known.id != connection.id);
            let mut excess = connections.iter().filter(|it| !it.is_active()).count().saturating_sub(MAX_CLOSED);
            connections.retain(|it| {
                let dropped = excess > 0 && !it.is_active();
                excess -= usize::from(dropped);
                !dropped
            });
            connections.push(connection.clone());
        }
        self.announce_connections();
        connection.ledger.lock().publish(&self.history);
        tokio::spawn(connection.clone().watch(self.clone()));
        tokio::spawn(crate::web::count_other_requests(self.clone(), connection.clone()));
        connection
    }

    pub(crate) fn announce_connections(&self) {
        // Sent under the lock, so that an older list never follows a newer one.
        let connections = self.connections.connections.lock();
        let _ = self.events.send(Event::Connections(connections.iter().map(|it| it.describe()).collect()));
    }
}

impl Registry {
    pub fn all(&self) -> Vec<Arc<Connection>> {
        self.connections.lock().clone()
    }

    pub fn active(&self) -> Vec<Arc<Connection>> {
        self.all().into_iter().filter(|connection| connection.is_active()).collect()
    }

    /// The open connections less that of a test JVM, which is meant only where it is named.
    pub fn programs(&self) -> Vec<Arc<Connection>> {
        self.active().into_iter().filter(|connection| !connection.runs_tests()).collect()
    }

    pub fn find(&self, wanted: impl Fn(&Connection) -> bool) -> Option<Arc<Connection>> {
        self.active().into_iter().find(|connection| wanted(connection))
    }

    /// The connection with this id, closed or not.
    pub fn by_id(&self, id: &ConnectionId) -> Result<Arc<Connection>, ToolError> {
        let found = self.all().into_iter().find(|connection| connection.id == *id);
        found.ok_or_else(|| self.error(ErrorCode::ConnectionNotFound, format!("There is no connection {id}.")))
    }

    /// The open connection with this id, or else the only one.
    pub fn choose(&self, id: Option<&ConnectionId>) -> Result<Arc<Connection>, ToolError> {
        match id {
            Some(id) => self.open(self.by_id(id)?),
            None => self.only(ErrorCode::NoConnection, ErrorCode::ConnectionAmbiguous, "connectionId"),
        }
    }

    /// The open connection with this session name or id, or else the only one.
    pub fn choose_session(&self, name: Option<&str>) -> Result<Arc<Connection>, ToolError> {
        let Some(name) = name else {
            return self.only(ErrorCode::NoDebuggerSession, ErrorCode::SessionAmbiguous, "sessionName");
        };
        let named = self.all().into_iter().rfind(|it| it.session_name() == name || it.id.0 == name);
        self.open(named.ok_or_else(|| self.error(ErrorCode::SessionNotFound, format!("There is no session {name}.")))?)
    }

    fn open(&self, connection: Arc<Connection>) -> Result<Arc<Connection>, ToolError> {
        if connection.is_active() {
            return Ok(connection);
        }
        let message =
            format!("The connection to {} has closed; its JVM has probably ended.", connection.session_name());
        Err(self.error(ErrorCode::ConnectionInactive, message))
    }

    fn only(&self, none: ErrorCode, several: ErrorCode, parameter: &str) -> Result<Arc<Connection>, ToolError> {
        match &self.programs()[..] {
            [only] => Ok(only.clone()),
            [] => Err(self.error(none, "No JVM is connected.".into())),
            many => Err(self.error(several, format!("{} JVMs are connected, so {parameter} is needed.", many.len()))),
        }
    }

    /// An error that offers the open connections, or says how to get one.
    pub fn error(&self, code: ErrorCode, message: String) -> ToolError {
        let error = ToolError::new(code, message);
        match &self.active()[..] {
            [] => error.next_action("ATTACH_JVM").hint(
                "Attach to a running JVM (list_attachable_jvms, attach_local_jvm), or start one \
                 (list_debug_tools_run_configurations, execute_debug_tools_run_configuration).",
            ),
            open => error
                .next_action("SELECT_CONNECTION")
                .hint("Choose one of the connected JVMs.")
                .options(open.iter().map(|connection| connection.choice())),
        }
    }
}
