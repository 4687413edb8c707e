//! One JDWP session with a JVM: reading and swapping its classes, and calling its methods without an agent.

mod calls;
mod classes;
mod connect;
mod error;
mod facts;
mod inspect;
mod session;
mod signature;
mod suspension;

use std::sync::Arc;
use std::time::Duration;

pub use calls::{Argument, Call, CallOutcome, Receiver, Returned};
pub use classes::{LiveClass, OldFrame};
pub use connect::Listener;
pub use error::DebuggerError;
pub use facts::JvmFacts;

use session::Session;

/// Any method's future can be dropped at any point, and so can the debugger: the target goes on running.
/// A dropped debugger leaves in the background, so await `detach` before the runtime ends.
pub struct Debugger {
    session: Session,
}

impl Debugger {
    /// Tries every address of the host, again and again until the timeout. A JVM waiting with `suspend=y` is started.
    pub async fn connect(host: &str, port: u16, timeout: Duration) -> Result<Debugger, DebuggerError> {
        Ok(Debugger { session: connect::dial(host, port, timeout).await? })
    }

    pub async fn closed(&self) {
        self.session.client.closed().await;
    }

    pub fn is_closed(&self) -> bool {
        self.session.client.is_closed()
    }

    /// Ends the session. A call in progress runs on in the target, and its result is lost.
    pub async fn detach(&self) {
        self.session.suspensions.leave().await;
    }

    /// The id of the Hotproof agent in this JVM; `None` while there is no agent.
    pub async fn instance_id(&self) -> Result<Option<String>, DebuggerError> {
        facts::instance_id(&self.session).await
    }

    pub async fn facts(&self) -> Result<JvmFacts, DebuggerError> {
        facts::read(&self.session).await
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
        classes::redefine(&self.session, classes).await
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
