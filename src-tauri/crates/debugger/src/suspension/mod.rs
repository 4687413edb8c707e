//! The one place that suspends and resumes. Others own a suspension as a value, and dropping it lets the thread go.

mod ledger;

use std::sync::Arc;
use std::time::Duration;

use hotproof_jdwp::commands::{Command, Frame, Invoked, thread, vm};
use hotproof_jdwp::{Client, ErrorCode, EventSet, JdwpError, Location, ThreadId};
use tokio::sync::{mpsc, watch};

use crate::error::{DebuggerError, Result, unless, unless_gone};
use ledger::{HoldId, Ledger, Resume};

/// A thread suspends itself when its invocation ends, so someone has to be there however long that takes.
const INVOCATION_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const LEAVING_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Suspensions {
    client: Arc<Client>,
    ledger: watch::Sender<Ledger>,
}

impl Suspensions {
    /// Handles every event set, in order, until the connection ends.
    pub fn start(client: Arc<Client>, mut events: mpsc::Receiver<EventSet>) -> Arc<Suspensions> {
        let suspensions = Arc::new(Suspensions { client, ledger: watch::Sender::default() });
        let dispatcher = suspensions.clone();
        tokio::spawn(async move {
            while let Some(set) = events.recv().await {
                dispatcher.settle(|ledger| ledger.receive(&set));
            }
        });
        suspensions
    }

    /// Returns once the JVM has reported its start and has been let run.
    pub async fn vm_started(&self) -> Result<()> {
        self.wait_until(|ledger| ledger.vm_started).await?;
        // Commands are answered in order, so this answer means that the resume has been carried out.
        self.client.send(vm::AllThreads {}).await?;
        Ok(())
    }

    /// Ends the session. The JVM then resumes its threads, but with two faults. A thread whose event is being reported
    /// at that moment is suspended afterwards, for good. And an unfinished invocation keeps its thread from ever
    /// running another (17), or the JVM from listening until it ends (25).
    pub async fn leave(&self) {
        self.update(Ledger::leave);
        let _ = tokio::time::timeout(LEAVING_TIMEOUT, self.wait_until(Ledger::is_settled)).await;
        let _ = self.client.send_within(vm::Dispose {}, LEAVING_TIMEOUT).await;
        self.client.close();
    }

    /// Suspends a thread wherever it is. Commands sent from now on find it suspended, unless it has ended.
    pub fn pause(self: &Arc<Self>, thread: ThreadId) -> Hold {
        let id = self.update(|ledger| ledger.pause(thread));
        self.client.send(thread::Suspend { thread });
        Hold { suspensions: self.clone(), id, thread }
    }

    /// Claims the thread's next stop at one of `places`. `None` while it is someone else's.
    pub fn claim(self: &Arc<Self>, thread: ThreadId, places: Vec<Location>) -> Option<Claim> {
        let id = self.update(|ledger| ledger.claim(thread, places))?;
        Some(Claim(Hold { suspensions: self.clone(), id, thread }))
    }

    fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> T {
        let mut outcome = None;
        self.ledger.send_modify(|ledger| outcome = Some(change(ledger)));
        outcome.expect("send_modify runs its closure")
    }

    /// The resume is queued before anyone can see the ledger's new state.
    fn settle(&self, change: impl FnOnce(&mut Ledger) -> Resume) {
        self.update(|ledger| match change(ledger) {
            Resume::Nothing => {}
            Resume::Thread(thread) => drop(self.client.send(thread::Resume { thread })),
            Resume::All => drop(self.client.send(vm::Resume {})),
        });
    }

    async fn wait_until(&self, condition: impl FnMut(&Ledger) -> bool) -> Result<()> {
        let mut changes = self.ledger.subscribe();
        tokio::select! {
            biased;
            _ = changes.wait_for(condition) => Ok(()),
            () = self.client.closed() => Err(DebuggerError::Closed { reason: "the JVM ended or hung up".to_owned() }),
        }
    }
}

pub struct Hold {
    suspensions: Arc<Suspensions>,
    id: HoldId,
    thread: ThreadId,
}

impl Hold {
    /// Asks at once, so the hold need not outlive the wait for the answer. A thread that has ended has no frames.
    pub fn frames(&self) -> impl Future<Output = Result<Vec<Frame>>> + use<> {
        let frames = self.suspensions.client.send(thread::Frames { thread: self.thread, start: 0, length: -1 });
        async {
            Ok(unless_gone(unless(&[ErrorCode::THREAD_NOT_SUSPENDED], frames.await))?.flatten().unwrap_or_default())
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.suspensions.settle(|ledger| ledger.release(self.id));
    }
}

pub struct Claim(Hold);

impl Claim {
    pub async fn stopped(self) -> Result<Stop> {
        self.0.suspensions.wait_until(|ledger| ledger.is_stopped(self.0.id)).await?;
        Ok(Stop(self.0))
    }
}

/// A thread suspended by its own event, which is the only kind that can run methods.
pub struct Stop(Hold);

impl Stop {
    pub fn thread(&self) -> ThreadId {
        self.0.thread
    }

    /// Runs an invocation command on this thread. Its end is awaited even when the caller gives up.
    pub async fn invoke(&self, command: impl Command<Reply = Invoked>) -> Result<Invoked> {
        let (suspensions, id) = (self.0.suspensions.clone(), self.0.id);
        if !suspensions.update(|ledger| ledger.begin_invocation(id)) {
            return Err(DebuggerError::detached());
        }
        let reply = suspensions.client.send_within(command, INVOCATION_TIMEOUT);
        let invocation = tokio::spawn(async move {
            let outcome = reply.await;
            if matches!(outcome, Err(JdwpError::Timeout { .. })) {
                suspensions.client.close();
            }
            suspensions.settle(|ledger| ledger.end_invocation(id));
            outcome
        });
        Ok(invocation.await.map_err(|_| DebuggerError::detached())??)
    }
}
