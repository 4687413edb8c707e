//! Ending an evaluation that does not end by itself.

use std::time::Duration;

use hotproof_jdwp::ThreadId;
use hotproof_jdwp::commands::thread;

use crate::error::Result;
use crate::session::Session;

const PATIENCE: Duration = Duration::from_secs(1);
/// Code that catches every Throwable can swallow one.
const THROWS: usize = 3;

#[derive(Default)]
pub struct Progress {
    pub in_call: bool,
    pub cancelled: bool,
    pub ended: bool,
}

/// Ends the evaluation that runs on a thread: interrupts it, and after a second throws an error into it. Says whether
/// it has ended within a few seconds. The evaluation fails as cancelled, and leaves no interrupt pending.
pub async fn cancel(session: &Session, thread: ThreadId) -> Result<bool> {
    let Some(progress) = session.evaluations.running.lock().get(&thread).cloned() else { return Ok(true) };
    let mut changes = progress.subscribe();
    for round in 0..=THROWS {
        let stopper = session.evaluations.stopper.lock().as_ref().map(|pin| pin.object).filter(|_| round > 0);
        // Sent under the lock, so that it reaches the JVM before the calls with which the evaluation cleans up.
        progress.send_modify(|progress| {
            progress.cancelled = true;
            match stopper {
                _ if !progress.in_call => {}
                Some(throwable) => drop(session.send(thread::Stop { thread, throwable })),
                None => drop(session.send(thread::Interrupt { thread })),
            }
        });
        if tokio::time::timeout(PATIENCE, changes.wait_for(|progress| progress.ended)).await.is_ok() {
            return Ok(true);
        }
    }
    Ok(false)
}
