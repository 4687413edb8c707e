//! Ending an evaluation that does not end by itself.
//!
//! To the JVM's JDWP agent, a thread that runs an invocation is still handling the event that stopped it. For such a
//! thread it puts off Interrupt and Stop, which then hit the program when it resumes, and a second Stop that is put off
//! kills the JVM. The end of any other event on the thread clears that state, so an evaluation first raises one.

use std::time::Duration;

use hotproof_jdwp::commands::thread;
use hotproof_jdwp::{EventKind, Location, Modifier, SuspendPolicy, ThreadId, TypeTag, Value};

use super::evaluator::Evaluator;
use super::fault::Eval;
use super::invoke::{CoreMethod, Dispatch};
use crate::error::Result;
use crate::session::{Request, Session};

const AFTER_INTERRUPT: Duration = Duration::from_secs(1);
const AFTER_THROW: Duration = Duration::from_secs(3);
/// Every JVM has it loaded and no program calls it, so a breakpoint in it slows nothing.
const UNUSED_METHOD: CoreMethod = ("java.util.Collections", "<init>", "()V");
const INTERRUPTED: CoreMethod = ("java.lang.Thread", "interrupted", "()Z");
const MAX_CLEARINGS: usize = 4;

#[derive(Default)]
pub struct Progress {
    /// Whether Interrupt and Stop reach the thread at once.
    pub reachable: bool,
    thrown: bool,
    pub in_call: bool,
    pub cancelled: bool,
    pub ended: bool,
}

impl Evaluator<'_> {
    /// Call before any of the program's own code runs. Nothing can be prepared once the thread is busy.
    pub async fn prepare_for_cancel(&mut self) -> Eval<()> {
        let (progress, cache) = (self.begin().await?, &self.session.evaluations);
        if progress.borrow().reachable {
            return Ok(());
        }
        if cache.stopper.lock().is_none() {
            let message = Vec::from_iter("The debugger cancelled this evaluation".encode_utf16());
            let message = self.new_string(&message).await?;
            let constructor = ("java.lang.Error", "<init>", "(Ljava/lang/String;)V");
            let error = self.create(constructor, Dispatch::New, vec![message]).await?;
            let pin = error.object().and_then(|object| self.pins.remove(&object));
            let mut stopper = cache.stopper.lock();
            *stopper = stopper.take().or(pin);
        }
        cache.silent_breakpoint.get_or_try_init(|| self.silent_breakpoint(UNUSED_METHOD)).await?;
        let raised = self.call_aside(UNUSED_METHOD, Dispatch::New, Vec::new()).await?;
        progress.send_modify(|progress| progress.reachable = raised.exception.object().is_none());
        Ok(())
    }

    /// When a step's event ends, the JVM takes the breakpoint that the thread met last for one that the step has
    /// reported, and skips it from then on. So that must not be one which this evaluation passed.
    pub async fn forget_last_breakpoint(&mut self) -> Eval<()> {
        self.call_aside(UNUSED_METHOD, Dispatch::New, Vec::new()).await.map(drop)
    }

    /// It raises an event within the agent, which reports none.
    async fn silent_breakpoint(&self, method: CoreMethod<'_>) -> Eval<Request> {
        let (class, method) = self.core_method(method).await?;
        let at = Location { tag: TypeTag::Class, class: class.id, method, index: 0 };
        let unreported = vec![Modifier::LocationOnly(at), Modifier::ClassExclude(class.name.clone())];
        Ok(self.session.request(EventKind::Breakpoint, SuspendPolicy::None, unreported).await?)
    }

    /// When an invocation ends, the agent takes the thread's interrupt and gives it back at the end of its next event.
    /// So the call that clears it must raise that event itself. A Stop that came too late ends one of these calls.
    pub async fn clear_interrupt(&mut self) -> Eval<()> {
        let _breakpoint = self.silent_breakpoint(INTERRUPTED).await?;
        for _ in 0..MAX_CLEARINGS {
            let cleared = self.call_aside(INTERRUPTED, Dispatch::Static, Vec::new()).await?;
            if cleared.exception == Value::Null && cleared.value == Value::Boolean(false) {
                break;
            }
        }
        Ok(())
    }
}

/// Ends the evaluation that runs on a thread: interrupts it, and after a second throws an error into it. Says whether
/// it has ended within a few seconds. The evaluation fails as cancelled, and leaves no interrupt pending.
pub async fn cancel(session: &Session, thread: ThreadId) -> Result<bool> {
    let Some(progress) = session.evaluations.running.lock().get(&thread).cloned() else { return Ok(true) };
    let mut changes = progress.subscribe();
    let stopper = session.evaluations.stopper.lock().as_ref().map(|pin| pin.object);
    for (throwable, patience) in [(None, AFTER_INTERRUPT), (stopper, AFTER_THROW)] {
        // Sent under the lock, so that it reaches the JVM before the calls with which the evaluation cleans up.
        progress.send_modify(|progress| {
            progress.cancelled = true;
            match throwable {
                _ if !(progress.in_call && progress.reachable) => {}
                Some(throwable) if !progress.thrown => {
                    progress.thrown = true;
                    drop(session.send(thread::Stop { thread, throwable }));
                }
                _ => drop(session.send(thread::Interrupt { thread })),
            }
        });
        if tokio::time::timeout(patience, changes.wait_for(|progress| progress.ended)).await.is_ok() {
            return Ok(true);
        }
    }
    Ok(false)
}
