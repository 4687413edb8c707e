//! The debugger's side of a session: which desk serves which JVM, and which one a client means.

pub mod attach;
mod compiler;
pub mod console;
pub mod diagnose;
mod probes;
mod source_archive;
mod sources;
pub mod stalls;
pub mod workbench;

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use hotproof_api::{Caller, ClientId, ConnectionId, ErrorCode, ToolError};
use hotproof_debugger::{Client, DebuggerError, Desk};
use parking_lot::Mutex;

use crate::{Engine, connection::Connection, work};
pub use compiler::Expressions;
use sources::JvmSources;

/// The desks of JVMs that have ended are kept for a reconnect, and for their history.
const MAX_DETACHED: usize = 10;
const RESTORE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Seat {
    pub desk: Arc<Desk>,
    /// None until it is first attached.
    connection: Option<ConnectionId>,
    /// None for a launched JVM, which has no debug port.
    address: Option<(String, u16)>,
    pub sources: Arc<JvmSources>,
}

#[derive(Default)]
pub struct Debugging(Mutex<Seats>, workbench::Bench);

#[derive(Default)]
struct Seats {
    all: Vec<Seat>,
    last_used: HashMap<ClientId, Arc<Desk>>,
    clients: BTreeSet<ClientId>,
}

impl Seats {
    fn last_used(&self, client: ClientId) -> Option<&Seat> {
        self.all.iter().find(|seat| self.last_used.get(&client).is_some_and(|desk| Arc::ptr_eq(desk, &seat.desk)))
    }

    /// The desk that a client's next JVM takes over: its own if that has no JVM, else one that never had any.
    fn waiting(&self, client: ClientId) -> Option<&Seat> {
        let own = self.last_used(client).filter(|seat| !seat.desk.is_attached());
        own.or_else(|| self.all.iter().find(|seat| seat.connection.is_none()))
    }

    fn put(&mut self, seat: Seat, client: ClientId) {
        self.forget(&seat.desk);
        let mut excess = self.all.iter().filter(|it| !it.desk.is_attached()).count().saturating_sub(MAX_DETACHED);
        self.all.retain(|it| it.desk.is_attached() || std::mem::replace(&mut excess, 0) == 0);
        self.last_used.insert(client, seat.desk.clone());
        self.all.push(seat);
    }

    fn forget(&mut self, desk: &Arc<Desk>) {
        self.all.retain(|seat| !Arc::ptr_eq(&seat.desk, desk));
    }
}

impl Debugging {
    pub fn of(&self, connection: &ConnectionId) -> Option<Seat> {
        self.0.lock().all.iter().rfind(|seat| seat.connection.as_ref() == Some(connection)).cloned()
    }

    /// Keeps the steps of a connection's debugger safe while `load` puts the agent into its JVM.
    pub async fn through_agent_load<T>(&self, connection: &ConnectionId, load: impl Future<Output = T>) -> T {
        match self.of(connection) {
            Some(seat) => seat.desk.through_agent_load(load).await,
            None => load.await,
        }
    }

    /// Has a connection that is not seated yet take over the desk, and so the breakpoints, of one that has closed.
    pub fn hand_over(&self, from: &ConnectionId, to: &ConnectionId) {
        let mut seats = self.0.lock();
        let is_theirs = |seat: &&mut Seat| seat.connection.as_ref() == Some(from) && !seat.desk.is_attached();
        seats.all.iter_mut().filter(is_theirs).for_each(|seat| seat.connection = Some(to.clone()));
    }

    pub fn waiting(&self, client: ClientId) -> Option<Seat> {
        self.0.lock().waiting(client).cloned()
    }

    fn client(&self, id: ClientId) -> Client {
        let seats = self.0.lock();
        // The terminal stays after its command has ended, which matters only once it has used the debugger.
        let is_there = |other: &&ClientId| **other != ClientId::TERMINAL || seats.last_used.contains_key(other);
        Client { id, is_alone: seats.clients.iter().filter(is_there).all(|other| *other == id) }
    }
}

impl Engine {
    pub fn client_joined(&self, client: ClientId) {
        self.debugging.0.lock().clients.insert(client);
    }

    /// Its breakpoints and stops go with it.
    pub fn client_left(&self, id: ClientId) {
        let mut seats = self.debugging.0.lock();
        seats.clients.remove(&id);
        seats.last_used.remove(&id);
        for desk in seats.all.iter().map(|seat| seat.desk.clone()) {
            tokio::spawn(async move {
                let _ = desk.reset(Client { id, is_alone: false }).await;
                desk.end_evaluations(Some(id)).await;
            });
        }
    }

    /// Ends evaluations, and restores the classes that have fast probes. Those that take too long are left to go inert.
    pub(crate) async fn clear_desks(&self) {
        let desks: Vec<_> = self.debugging.0.lock().all.iter().map(|seat| seat.desk.clone()).collect();
        futures_util::future::join_all(desks.iter().map(|desk| desk.end_evaluations(None))).await;
        let removing = futures_util::future::join_all(desks.iter().map(|desk| desk.remove_probes()));
        let _ = tokio::time::timeout(RESTORE_TIMEOUT, removing).await;
    }

    /// Gives a connection's debugger, if it has one, to a desk, and makes that the client's current one.
    pub(crate) async fn seat(&self, connection: &Connection, client: ClientId) -> Result<Option<Seat>, ToolError> {
        let Ok(joined) = connection.debugger() else { return Ok(None) };
        let own = self.debugging.of(&connection.id);
        let seat = match own.clone().filter(|seat| seat.desk.serves(&joined.session)) {
            Some(seat) => seat,
            None => {
                let facts = joined.session.facts().await?;
                let sources = JvmSources::new(self, facts.class_path, facts.java_home, Some(connection));
                let desk = own
                    .or_else(|| self.debugging.waiting(client))
                    .map_or_else(|| Desk::new(sources.clone()), |it| it.desk);
                desk.use_probe_host(Arc::new(compiler::JvmCompiler::new(self, Some(connection.id.clone()))));
                self.place_afresh(&desk).await;
                desk.attach(&joined.session, sources.clone()).await?;
                let address = joined.port.map(|port| (joined.host.clone(), port));
                Seat { desk, connection: Some(connection.id.clone()), address, sources }
            }
        };
        self.debugging.0.lock().put(seat.clone(), client);
        if connection.agent().is_some() {
            seat.desk.welcome_agent().await?;
        }
        Ok(Some(seat))
    }

    /// The desk of this connection; else the one that the client used last; else the only one. With none at all it
    /// gets a new one, on which breakpoints wait for a JVM.
    fn choose_seat(&self, id: Option<&ConnectionId>, client: ClientId) -> Result<Seat, ToolError> {
        let no_debugger = |connection: &Connection| {
            let why = connection.debugger().err().unwrap_or_default();
            let message = format!("{} has no debugger. {why}", connection.session_name());
            ToolError::new(ErrorCode::NoDebuggerSession, message).hint(
                "Start it with -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=PORT, \
                 or let Hotproof launch it.",
            )
        };
        let named = id.map(|id| {
            self.debugging.of(id).ok_or_else(|| self.connections.by_id(id).map_or_else(|it| it, |it| no_debugger(&it)))
        });
        let active = self.connections.active();
        let mut seats = self.debugging.0.lock();
        let attached: Vec<_> = seats.all.iter().filter(|seat| seat.desk.is_attached()).collect();
        let seat = match (named, seats.last_used(client), &attached[..], seats.all.last()) {
            (Some(named), ..) => named?,
            (None, Some(seat), ..) if seat.connection.is_some() || attached.is_empty() => seat.clone(),
            (None, _, [only], _) => (*only).clone(),
            (None, _, [_, _, ..], _) => {
                let message = format!("{} JVMs are being debugged, so connectionId is needed.", attached.len());
                return Err(self.connections.error(ErrorCode::ConnectionAmbiguous, message));
            }
            (None, _, [], Some(last)) => last.clone(),
            (None, _, [], None) if active.len() == 1 => return Err(no_debugger(&active[0])),
            (None, _, [], None) => {
                let sources = JvmSources::new(self, Vec::new(), None, None);
                Seat { desk: Desk::new(sources.clone()), connection: None, address: None, sources }
            }
        };
        seats.put(seat.clone(), client);
        Ok(seat)
    }

    /// For a command that may be given up at any point.
    pub(crate) async fn at_desk<T, F>(
        &self,
        id: Option<ConnectionId>,
        caller: &Caller,
        command: impl FnOnce(Arc<Desk>, Client) -> F,
    ) -> Result<T, ToolError>
    where
        F: Future<Output = Result<T, DebuggerError>>,
    {
        let desk = self.choose_seat(id.as_ref(), caller.client)?.desk;
        let running = command(desk.clone(), self.debugging.client(caller.client));
        let outcome = work::with_heartbeat(caller, stalls::unless_stalled(&desk, running)).await;
        caller.notify(desk.take_notices(caller.client));
        Ok(outcome??)
    }

    /// For a command that must not be left half done.
    pub(crate) async fn at_desk_to_the_end<T: Send + 'static, F>(
        &self,
        id: Option<ConnectionId>,
        caller: &Caller,
        command: impl FnOnce(Arc<Desk>, Client) -> F,
    ) -> Result<T, ToolError>
    where
        F: Future<Output = Result<T, DebuggerError>> + Send + 'static,
    {
        let detached = |desk, client| {
            let running = command(desk, client);
            let ended = work::to_the_end(async { Ok(running.await?) });
            async { Ok(ended.await?) }
        };
        self.at_desk(id, caller, detached).await
    }

    /// For a command that sends the JVM its orders and needs no answer. It is done only once they have arrived.
    pub(crate) async fn at_desk_confirmed<T: Send + 'static, F>(
        &self,
        id: Option<ConnectionId>,
        caller: &Caller,
        command: impl FnOnce(Arc<Desk>, Client) -> F,
    ) -> Result<T, ToolError>
    where
        F: Future<Output = Result<T, DebuggerError>> + Send + 'static,
    {
        let confirmed = |desk: Arc<Desk>, client| {
            let running = command(desk.clone(), client);
            async move {
                let outcome = running.await?;
                desk.confirm().await.map(|()| outcome)
            }
        };
        self.at_desk_to_the_end(id, caller, confirmed).await
    }
}
