//! A desk is where a JVM is debugged: its breakpoints and history, and the session with it while there is one.
//! It outlives that session, so breakpoints can be set before a launch and are kept through a restart.
//!
//! A method that changes the desk must be run to its end. Those that wait for a stop may be dropped at any point.

mod abandoned;
mod breakpoints;
mod dispatch;
mod evaluation;
mod history;
mod hits;
mod inspection;
mod launching;
mod locks;
mod marks;
mod overview;
mod probes;
mod stalls;
mod stepping;
mod stops;
mod swaps;
mod threads;
mod waiting;
mod watching;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hotproof_api::debug::{Dropped, EventType, SessionHealth, VmVersion};
use hotproof_api::scalar::count;
use hotproof_api::{ClientId, ErrorCode, ToolError};
use hotproof_jdwp::ThreadId;
use hotproof_jdwp::commands::vm;
use parking_lot::Mutex;

use crate::Debugger;
use crate::breakpoints::{Binding, Table, Target};
use crate::error::{DebuggerError, Result};
use crate::probes::ProbeHost;
use crate::session::Session;
use crate::sources::Sources;
use crate::suspension::Ledger;
use history::History;
pub use swaps::MovedLines;

const HEALTH_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Desk {
    session: Mutex<Option<Arc<Session>>>,
    sources: Mutex<Arc<dyn Sources>>,
    /// Shared by the swaps under way, and taken alone to add a breakpoint. Locked before `table`.
    swaps: tokio::sync::RwLock<()>,
    /// Held while requests are set, so an event is never looked up before its request is known. Never held while code
    /// runs in the target.
    table: tokio::sync::Mutex<Table>,
    /// Locked after `table`, where both are.
    steps: tokio::sync::Mutex<HashMap<ThreadId, stepping::Step>>,
    history: History,
    askers: abandoned::Askers,
    probe_host: Mutex<Option<Arc<dyn ProbeHost>>>,
}

/// The sender of a command.
#[derive(Clone, Copy, Debug)]
pub struct Client {
    pub id: ClientId,
    /// With no other client there, all that is on the desk is its own to remove.
    pub is_alone: bool,
}

impl Desk {
    pub fn new(sources: Arc<dyn Sources>) -> Arc<Desk> {
        let (session, swaps, table, steps, history, askers, probe_host) = Default::default();
        Arc::new(Desk { session, sources: Mutex::new(sources), swaps, table, steps, history, askers, probe_host })
    }

    pub fn is_attached(&self) -> bool {
        self.attached().is_some()
    }

    pub fn serves(&self, debugger: &Debugger) -> bool {
        self.attached().is_some_and(|session| Arc::ptr_eq(&session, &debugger.session))
    }

    pub async fn has_breakpoints(&self) -> bool {
        !self.table.lock().await.entries.is_empty()
    }

    fn attached(&self) -> Option<Arc<Session>> {
        self.session.lock().clone().filter(|session| !session.client.is_closed())
    }

    fn session(&self) -> Result<Arc<Session>> {
        let error = || match self.history.attaches() {
            0 => ToolError::new(ErrorCode::NoDebuggerSession, "No debugger is attached.")
                .hint("jdwp_wait_for_attach attaches to a debug port, and jdwp_diagnose lists local JVMs."),
            _ => ToolError::new(ErrorCode::ConnectionInactive, "The JVM has ended, or the connection to it was lost.")
                .hint("Breakpoints and history are kept. jdwp_reconnect or jdwp_wait_for_attach attaches again."),
        };
        // One that is leaving has released its stops already.
        let staying = self.attached().filter(|session| !session.suspensions.read(Ledger::is_leaving));
        Ok(staying.ok_or_else(error)?)
    }

    /// The error for a stop that is missing, unless the session has ended since the command began, and taken the stop with it.
    fn unless_ended(&self, error: impl Into<DebuggerError>) -> DebuggerError {
        self.session().err().unwrap_or_else(|| error.into())
    }

    fn sources(&self) -> Arc<dyn Sources> {
        self.sources.lock().clone()
    }

    /// Takes over a debugger's events, and binds the breakpoints in its JVM.
    pub async fn attach(self: &Arc<Self>, debugger: &Debugger, sources: Arc<dyn Sources>) -> Result<()> {
        let session = &debugger.session;
        let Some(deliveries) = session.deliveries.lock().take() else { return Ok(()) };
        let mut table = self.table.lock().await;
        self.steps.lock().await.clear();
        *self.sources.lock() = sources;
        *self.session.lock() = Some(session.clone());
        if self.history.begin_session() > 1 {
            self.history
                .note(EventType::Reconnect, format!("Attached again, with {} breakpoints.", table.entries.len()));
        }
        if debugger.waits_at_start() {
            self.history.note(EventType::VmStart, "The JVM waits at its start.".into());
        }
        tokio::spawn(self.clone().dispatch(session.clone(), deliveries));
        table.entries.retain(|_, entry| !entry.temporary);
        for entry in table.entries.values_mut() {
            (entry.binding, entry.hits, entry.false_conditions) = (Binding::default(), 0, 0);
            entry.gate.iter_mut().for_each(|gate| gate.armed = false);
            if let Target::Field { filters, .. } = &entry.spec.target {
                entry.is_stale = filters.thread.is_some() || filters.object.is_some();
            }
            if entry.source.is_some() {
                entry.source = self.sources().of_class(&entry.spec.class_name, None).await;
            }
        }
        Self::bind_afresh(&mut table, session, |_| true).await?;
        drop(table);
        self.find_leftovers(session).await?;
        self.sync_probes().await;
        Ok(())
    }

    /// What other clients have done to this one's stops since it was last told.
    pub fn take_notices(&self, client: ClientId) -> Vec<String> {
        // An update wakes every wait.
        let session = self.attached().filter(|it| it.suspensions.read(|ledger| ledger.has_notices(client)));
        session.map(|it| it.suspensions.update(|ledger| ledger.take_notices(client))).unwrap_or_default()
    }

    pub async fn version(&self) -> Result<VmVersion> {
        let reply = self.session()?.send(vm::Version {}).await?;
        Ok(VmVersion { name: reply.name, version: reply.version })
    }

    pub async fn reset(&self, client: Client) -> Result<Dropped> {
        let dropped = self.drop_own(client).await;
        self.sync_probes().await;
        dropped
    }

    async fn drop_own(&self, client: Client) -> Result<Dropped> {
        let mut table = self.table.lock().await;
        let session = self.attached();
        let owns = |owner: ClientId| client.is_alone || owner == client.id;
        let own = table.entries.iter().filter(|(_, entry)| owns(entry.spec.owner)).map(|(id, _)| *id).collect();
        let cleared = self.remove(&mut table, own).await;
        let watchers = cleared.watchers.len() + table.watchers.extract_if(.., |watcher| owns(watcher.owner)).count();
        self.steps.lock().await.retain(|_, step| !owns(step.client));
        if let Some(session) = &session {
            session.probes.put_off.lock().retain(|_, (_, stop)| !stop.cause.owner.is_none_or(owns));
        }
        let release = |session: &Session| match client.is_alone {
            true => {
                session.handles.reset();
                session.suspensions.update(|ledger| ledger.reset(client.id))
            }
            false => session.suspensions.update(|ledger| ledger.release_own(client.id)),
        };
        Ok(Dropped {
            breakpoints: count(cleared.breakpoints.len()),
            watchers: count(watchers),
            marks: 0,
            stops: count(session.as_deref().map_or(0, release)),
            events: if client.is_alone { self.history.clear() } else { 0 },
            detached: false,
            shared: !client.is_alone,
        })
    }

    /// Afterwards the desk is of no further use, unless another client shares it.
    pub async fn disconnect(&self, client: Client) -> Result<Dropped> {
        let mut dropped = self.reset(client).await?;
        if let Some(session) = self.attached().filter(|_| client.is_alone) {
            dropped.marks = count(std::mem::take(&mut *session.handles.marks.lock()).len());
            self.detach().await;
        }
        Ok(Dropped { detached: client.is_alone, ..dropped })
    }

    /// Ends the session, and keeps the breakpoints for the next.
    pub async fn detach(&self) {
        self.end_evaluations(None).await;
        self.remove_probes().await;
        let session = self.session.lock().take();
        if let Some(session) = session {
            session.leave().await;
        }
    }

    /// All but what only the engine knows: the connection, its address and its class path.
    pub async fn health(&self, client: ClientId) -> SessionHealth {
        let began = Instant::now();
        let answer = tokio::time::timeout(HEALTH_TIMEOUT, self.version()).await;
        let answer = answer.map_err(|_| format!("The JVM did not answer within {HEALTH_TIMEOUT:?}."));
        let answer = answer.and_then(|answer| answer.map_err(|error| error.to_string()));
        let round_trip_micros = answer.is_ok().then(|| count(began.elapsed().as_micros() as usize));
        let held = |session: Arc<Session>| {
            let (stops, unseen, busy) =
                session.suspensions.read(|it| (it.stops().len(), it.unseen(client).len(), it.invoking_threads()));
            (count(stops), count(unseen), busy.into_iter().map(|thread| session.handles.of_thread(thread)).collect())
        };
        let (stops, unseen_stops, busy_threads) = self.attached().map(held).unwrap_or_default();
        let table = tokio::time::timeout(HEALTH_TIMEOUT, self.table.lock()).await;
        SessionHealth {
            connection_id: None,
            address: None,
            problem: answer.as_ref().err().cloned(),
            vm: answer.ok(),
            breakpoints: table.map(|table| table.views()).unwrap_or_default(),
            events: self.history.newest(5, |_| true).events,
            class_path: Vec::new(),
            class_path_entries: 0,
            round_trip_micros,
            stops,
            unseen_stops,
            busy_threads,
        }
    }
}
