//! Looking at a thread that may be virtual, in the ways that the JVM's debug agent survives.

use std::collections::HashMap;

use hotproof_api::ToolError;
use hotproof_jdwp::commands::{thread, vm};
use hotproof_jdwp::{EventKind, Modifier, SuspendPolicy, ThreadId, Value};

use crate::error::{Result, unless_gone};
use crate::session::{Request, Session};

const FIRST_JAVA_WITH_THEM: u32 = 19;
/// The classes whose frames a virtual thread has before and after its task.
const THREAD_RUNNERS: [&str; 3] = ["java.lang.VirtualThread", "java.lang.Thread", "jdk.internal."];

/// The requests that stop virtual threads at their death events.
#[derive(Default)]
pub struct DeathWatches(parking_lot::Mutex<HashMap<ThreadId, Request>>);

impl DeathWatches {
    pub fn end(&self, thread: ThreadId) {
        self.0.lock().remove(&thread);
    }
}

impl Session {
    /// Call before anything is suspended.
    pub async fn learn_of_virtual_threads(&self) -> Result<()> {
        let has_them = self.send(vm::Version {}).await?.jdwp_major >= FIRST_JAVA_WITH_THEM;
        self.suspensions.update(|ledger| ledger.has_virtual_threads = has_them);
        Ok(())
    }

    pub fn has_virtual_threads(&self) -> bool {
        self.suspensions.read(|ledger| ledger.has_virtual_threads)
    }

    /// All threads but virtual ones, which JDWP does not list.
    pub async fn platform_threads(&self) -> Result<Vec<ThreadId>> {
        let threads = self.send(vm::AllThreads {}).await?;
        self.suspensions.update(|ledger| ledger.platform_threads = threads.iter().copied().collect());
        Ok(threads)
    }

    async fn is_virtual(&self, thread: ThreadId) -> Result<bool> {
        let may_be = self.suspensions.read(|ledger| ledger.may_be_virtual(thread));
        Ok(may_be && unless_gone(self.send(thread::IsVirtual { thread }).await)? == Some(true))
    }

    /// Whether it is a virtual thread that has not begun its task, or has left it. It must be paused.
    pub async fn is_outside_its_task(&self, thread: ThreadId) -> Result<bool> {
        if !self.is_virtual(thread).await? {
            return Ok(false);
        }
        for frame in self.suspensions.glimpse(thread).await? {
            let class = self.class(frame.location.class).await?;
            if !THREAD_RUNNERS.iter().any(|start| class.name.starts_with(start)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a virtual thread still has frames on the heap from when it last blocked. Nothing tells which they are.
    pub async fn has_parked_frames(&self, thread: ThreadId) -> Result<bool> {
        if !self.is_virtual(thread).await? {
            return Ok(false);
        }
        let Some(continuation) = self.referent(thread.into(), "cont").await? else { return Ok(false) };
        let mut next = self.referent(continuation, "tail").await?;
        while let Some(chunk) = next {
            let [top, bottom, parent] = self.fields(chunk, ["sp", "bottom", "parent"]).await?;
            if top != bottom {
                return Ok(true);
            }
            next = parent.and_then(Value::object);
        }
        Ok(false)
    }

    /// Call before a thread may be let out of a stop of all threads.
    pub async fn prepare_to_move(&self, thread: ThreadId) -> Result<()> {
        let (is_held, is_bystander) = self.suspensions.read(|it| (it.is_held(thread), it.is_bystander(thread)));
        if !is_held || !self.is_virtual(thread).await? {
            return Ok(());
        }
        // The JVM keeps no count for one that has never stopped. It would ignore its resume, and never resume it later.
        if is_bystander {
            let name = self.thread_name(thread).await?;
            let message = format!("Virtual thread {name} cannot move while a stop holds all threads, its carrier too.");
            let hint = "Resume that stop. A breakpoint with suspendPolicy thread leaves the other threads running.";
            return Err(ToolError::invalid(message).hint(hint).into());
        }
        // With its carrier suspended it would stick halfway through its end, where the next suspension kills the JVM.
        if !self.death_watches.0.lock().contains_key(&thread) {
            let own = vec![Modifier::ThreadOnly(thread)];
            let watch = self.request(EventKind::ThreadDeath, SuspendPolicy::EventThread, own).await?;
            self.death_watches.0.lock().insert(thread, watch);
        }
        Ok(())
    }
}
