//! The one place that suspends and resumes. Others own a suspension as a value, and dropping it lets the thread go.

mod counts;
#[cfg(test)]
mod interleavings;
mod ledger;
mod stops;

use std::sync::Arc;
use std::time::Duration;

use hotproof_jdwp::commands::{Command, Frame, Invoked, thread, vm};
use hotproof_jdwp::{Client, ErrorCode, EventSet, JdwpError, Location, ThreadId};
use tokio::sync::{mpsc, watch};

use crate::error::{DebuggerError, Result, unless, unless_gone};
use counts::Order;
pub use counts::Scope;
use ledger::Arrival;
use ledger::HoldId;
pub use ledger::Ledger;
pub use stops::{Cause, HeldStop, Obstacle, Proposal};

/// A thread suspends itself when its invocation ends, so someone has to be there however long that takes.
const INVOCATION_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const LEAVING_TIMEOUT: Duration = Duration::from_secs(5);
/// An event that was raised before its request was cleared arrives within this time.
const QUIET: Duration = Duration::from_millis(30);
const MAX_QUEUED_SETS: usize = 1 << 14;

pub struct Suspensions {
    client: Arc<Client>,
    ledger: watch::Sender<Ledger>,
}

/// An event set. Dropping it releases its threads, unless it has become a stop.
pub struct Delivery {
    pub set: EventSet,
    /// Whether invoked code raised it.
    pub nested: bool,
    pub hold: Hold,
}

impl Suspensions {
    /// Sets are entered in the ledger as they arrive, with no call into the target. One that finds the channel full
    /// is released.
    pub fn start(client: Arc<Client>, mut sets: mpsc::Receiver<EventSet>) -> (Arc<Self>, mpsc::Receiver<Delivery>) {
        let suspensions = Arc::new(Suspensions { client, ledger: watch::Sender::default() });
        let (deliveries, receiver) = mpsc::channel(MAX_QUEUED_SETS);
        let intake = suspensions.clone();
        tokio::spawn(async move {
            while let Some(set) = sets.recv().await {
                let (id, nested) = match intake.update(|ledger| ledger.receive(&set)) {
                    Arrival::Settled => continue,
                    Arrival::Queued(id) => (id, false),
                    Arrival::Nested(id) => (id, true),
                };
                let _ = deliveries.try_send(Delivery { set, nested, hold: Hold { suspensions: intake.clone(), id } });
            }
        });
        (suspensions, receiver)
    }

    /// Changes the ledger. The commands that follow from it are queued before anyone can see its new state.
    pub fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> T {
        let mut outcome = None;
        self.ledger.send_modify(|ledger| {
            outcome = Some(change(ledger));
            self.send(ledger.orders());
        });
        outcome.expect("send_modify runs its closure")
    }

    pub fn read<T>(&self, look: impl FnOnce(&Ledger) -> T) -> T {
        look(&self.ledger.borrow())
    }

    pub async fn wait_until(&self, condition: impl FnMut(&Ledger) -> bool) -> Result<()> {
        let mut changes = self.ledger.subscribe();
        tokio::select! {
            biased;
            _ = changes.wait_for(condition) => Ok(()),
            () = self.client.closed() => Err(DebuggerError::Closed { reason: "the JVM ended or hung up".to_owned() }),
        }
    }

    fn send(&self, orders: Vec<Order>) {
        for order in orders {
            match order {
                Order::Suspend(Scope::All) => drop(self.client.send(vm::Suspend {})),
                Order::Resume(Scope::All) => drop(self.client.send(vm::Resume {})),
                Order::Suspend(Scope::Thread(thread)) => drop(self.client.send(thread::Suspend { thread })),
                Order::Resume(Scope::Thread(thread)) => drop(self.client.send(thread::Resume { thread })),
            }
        }
    }

    /// Ends the session; clear its requests first. The JVM then resumes its threads, but with two faults. A thread whose
    /// event is being reported at that moment is suspended afterwards, for good. And an unfinished invocation keeps its
    /// thread from ever running another (17), or the JVM from listening until it ends (25).
    pub async fn leave(&self) {
        self.update(Ledger::leave);
        let settled = async {
            self.wait_until(Ledger::is_settled).await?;
            loop {
                let seen = self.read(|ledger| ledger.arrivals);
                self.client.send(vm::Version {}).await?;
                if tokio::time::timeout(QUIET, self.wait_until(|ledger| ledger.arrivals > seen)).await.is_err() {
                    return Result::Ok(());
                }
            }
        };
        let _ = tokio::time::timeout(LEAVING_TIMEOUT, settled).await;
        let _ = self.client.send_within(vm::Dispose {}, LEAVING_TIMEOUT).await;
        self.client.close();
    }

    /// Suspends threads wherever they are. Commands sent from now on find them suspended, unless they have ended.
    pub fn pause(self: &Arc<Self>, scope: Scope) -> Hold {
        Hold { suspensions: self.clone(), id: self.update(|ledger| ledger.pause(scope)) }
    }

    /// The frames that a thread has now. All three commands go out at once, so it pauses only while the JVM walks its
    /// stack. A thread that has ended has no frames.
    pub fn glimpse(self: &Arc<Self>, thread: ThreadId) -> impl Future<Output = Result<Vec<Frame>>> + use<> {
        let _pause = self.pause(Scope::Thread(thread));
        let frames = self.client.send(thread::Frames { thread, start: 0, length: -1 });
        async {
            Ok(unless_gone(unless(&[ErrorCode::THREAD_NOT_SUSPENDED], frames.await))?.flatten().unwrap_or_default())
        }
    }

    /// Claims the thread's next stop at one of `places`. `None` while it is someone else's.
    pub fn claim(self: &Arc<Self>, thread: ThreadId, places: Vec<Location>) -> Option<Claim> {
        let id = self.update(|ledger| ledger.claim(thread, places))?;
        Some(Claim { hold: Hold { suspensions: self.clone(), id }, thread })
    }

    /// `None` when the thread is running, or someone else has it.
    pub fn lease(self: &Arc<Self>, thread: ThreadId) -> Option<Lease> {
        self.lease_with(thread, None)
    }

    fn lease_with(self: &Arc<Self>, thread: ThreadId, claim: Option<Hold>) -> Option<Lease> {
        let can_invoke = self.update(|ledger| ledger.lease(thread))?;
        Some(Lease(Arc::new(Leased { suspensions: self.clone(), thread, can_invoke, _claim: claim })))
    }
}

pub struct Hold {
    suspensions: Arc<Suspensions>,
    pub id: HoldId,
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.suspensions.update(|ledger| ledger.release(self.id));
    }
}

pub struct Claim {
    hold: Hold,
    thread: ThreadId,
}

impl Claim {
    pub async fn stopped(self) -> Result<Lease> {
        let suspensions = self.hold.suspensions.clone();
        suspensions.wait_until(|ledger| ledger.is_borrowed(self.hold.id) && !ledger.is_leased(self.thread)).await?;
        suspensions.lease_with(self.thread, Some(self.hold)).ok_or(DebuggerError::NoThread)
    }
}

/// One user's right to a suspended thread. The thread stays suspended until the last clone is dropped.
#[derive(Clone)]
pub struct Lease(Arc<Leased>);

struct Leased {
    suspensions: Arc<Suspensions>,
    thread: ThreadId,
    can_invoke: bool,
    _claim: Option<Hold>,
}

impl Drop for Leased {
    fn drop(&mut self) {
        self.suspensions.update(|ledger| ledger.end_lease(self.thread));
    }
}

impl Lease {
    pub fn thread(&self) -> ThreadId {
        self.0.thread
    }

    /// Only a thread that its own event has stopped can run methods.
    pub fn can_invoke(&self) -> bool {
        self.0.can_invoke
    }

    /// Runs a single-threaded invocation command on this thread, which ends the life of its frame ids. Its end is
    /// awaited even when the caller gives up.
    pub async fn invoke(&self, command: impl Command<Reply = Invoked>) -> Result<Invoked> {
        let (suspensions, thread) = (&self.0.suspensions, self.thread());
        let reply = suspensions.update(|ledger| {
            suspensions.send(ledger.begin_invocation(thread)?);
            Some(suspensions.client.send_within(command, INVOCATION_TIMEOUT))
        });
        let (reply, lease) = (reply.ok_or_else(DebuggerError::detached)?, self.clone());
        let invocation = tokio::spawn(async move {
            let outcome = reply.await;
            if matches!(outcome, Err(JdwpError::Timeout { .. })) {
                lease.0.suspensions.client.close();
            }
            lease.0.suspensions.update(|ledger| ledger.end_invocation(thread));
            outcome
        });
        Ok(invocation.await.map_err(|_| DebuggerError::detached())??)
    }
}
