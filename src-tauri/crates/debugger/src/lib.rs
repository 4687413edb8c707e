//! Debugging a JVM through JDWP. A [`Debugger`] is one session, which reads and swaps classes and calls methods
//! without an agent. A [`Desk`] adds breakpoints, stops, values and evaluation, and outlives a session.

mod agent_classes;
mod breakpoints;
mod calls;
mod classes;
mod compiled;
mod connect;
mod desk;
mod error;
mod eval;
mod facts;
mod inspect;
mod mirror;
mod probes;
mod session;
mod signature;
mod sources;
mod suspension;
mod tunnel;
mod values;

use std::sync::Arc;
use std::time::Duration;

pub use agent_classes::INSTALLER;
pub use breakpoints::top_level;
pub use calls::{Argument, Call, CallOutcome, Receiver, Returned};
pub use classes::{LiveClass, OldFrame};
pub use compiled::{Compiler, project_classes, rejected};
pub use connect::Listener;
pub use desk::{Client, Desk, MovedLines};
pub use error::DebuggerError;
pub use eval::check_syntax;
pub use facts::JvmFacts;
pub use probes::{ClassFiles, ProbeHost};
pub use sources::{SourceFile, Sources, nearest};

use hotproof_jdwp::{EventKind, Modifier, SuspendPolicy};
use session::Session;
use suspension::Ledger;

/// Any method's future can be dropped at any point, and so can the debugger: the target goes on running.
/// A dropped debugger leaves in the background, so await `detach` before the runtime ends.
pub struct Debugger {
    session: Arc<Session>,
}

impl Debugger {
    /// Tries every address of the host, again and again until the timeout. One with `suspend=y` stays at its start.
    pub async fn connect(host: &str, port: u16, timeout: Duration) -> Result<Debugger, DebuggerError> {
        Ok(Debugger { session: connect::dial(host, port, timeout).await?.into() })
    }

    /// Tries every address of the host once.
    pub async fn knock(host: &str, port: u16, timeout: Duration) -> Result<Debugger, DebuggerError> {
        Ok(Debugger { session: connect::dial_once(host, port, timeout).await?.into() })
    }

    /// Whether the JVM is held at its start, before any of the program has run.
    pub fn waits_at_start(&self) -> bool {
        self.session.suspensions.read(|ledger| ledger.stops().iter().any(|stop| stop.cause.location.is_none()))
    }

    /// Lets a JVM that waits at its start run.
    pub fn start(&self) {
        self.session.suspensions.update(Ledger::release_vm_start);
    }

    /// Lets it run until `main_class` is about to be initialised: its agents have started by then, and none of the
    /// program has. That thread waits until the result is dropped. Call before a desk has the debugger's events.
    pub async fn start_until(&self, main_class: &str, timeout: Duration) -> Result<impl Send + use<>, DebuggerError> {
        let only = vec![Modifier::ClassMatch(main_class.to_owned())];
        let _request = self.session.request(EventKind::ClassPrepare, SuspendPolicy::EventThread, only).await?;
        let mut deliveries = self.session.deliveries.lock().take().ok_or_else(DebuggerError::detached)?;
        self.start();
        let prepared = tokio::time::timeout(timeout, deliveries.recv()).await;
        *self.session.deliveries.lock() = Some(deliveries);
        Ok(prepared)
    }

    pub fn has_stops(&self) -> bool {
        self.session.suspensions.read(|ledger| !ledger.stops().is_empty())
    }

    /// Returns once a thread is held in a stop.
    pub async fn stopped(&self) -> Result<(), DebuggerError> {
        self.session.suspensions.wait_until(|ledger| !ledger.stops().is_empty()).await
    }

    pub fn holds_all_threads(&self) -> bool {
        self.session.suspensions.read(Ledger::holds_all_threads)
    }

    pub async fn closed(&self) {
        self.session.client.closed().await;
    }

    pub fn is_closed(&self) -> bool {
        self.session.client.is_closed()
    }

    /// Ends the session. A call in progress runs on in the target, and its result is lost.
    pub async fn detach(&self) {
        self.session.leave().await;
    }

    /// The id of the Hotproof agent in this JVM; `None` while there is no agent.
    pub async fn instance_id(&self) -> Result<Option<String>, DebuggerError> {
        facts::instance_id(&self.session).await
    }

    pub async fn facts(&self) -> Result<JvmFacts, DebuggerError> {
        facts::read(&self.session).await
    }

    /// Epoch milliseconds. `None` when the JVM has no `java.management` module, or no thread free to ask it.
    pub async fn started_at(&self) -> Option<u64> {
        facts::started_at(&self.session).await
    }

    /// Takes binary names, and gives `None` for a class that is not loaded. No class is initialised.
    ///
    /// JDWP shows no members of a class that is loaded but not linked, so such a class is linked first. Only then
    /// can other classes get loaded, by the verifier; the answer takes them into account.
    pub async fn read_classes(&self, names: &[String]) -> Result<Vec<Option<LiveClass>>, DebuggerError> {
        classes::read(&self.session, names).await
    }

    /// Swaps every loaded copy of these classes, or nothing. A class that is not loaded is left out.
    pub async fn redefine(&self, classes: &[(String, Arc<[u8]>)]) -> Result<(), DebuggerError> {
        classes::redefine(&self.session, classes).await?;
        self.session.probes.known.lock().extend(classes.iter().cloned());
        Ok(())
    }

    /// The platform threads that stay in the old code of these classes.
    pub async fn old_frames(&self, classes: &[String]) -> Result<Vec<OldFrame>, DebuggerError> {
        classes::old_frames(&self.session, classes).await
    }

    /// Runs a method once, on a new daemon thread, while the application runs on. The caller keeps the deadline:
    /// when this future is dropped, a method that has started runs to its end and its result is lost.
    pub async fn invoke(&self, call: &Call) -> Result<CallOutcome, DebuggerError> {
        calls::invoke(&self.session, call).await
    }
}
