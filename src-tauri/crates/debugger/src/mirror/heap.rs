//! Searches of the heap. One that meets a virtual thread which is still being constructed kills the JVM.

use std::time::Duration;

use futures_util::future::try_join_all;
use hotproof_api::{ErrorCode, ToolError};
use hotproof_jdwp::commands::{reference_type, vm};
use hotproof_jdwp::{ClassId, ThreadId, Value};

use crate::error::Result;
use crate::inspect;
use crate::session::Session;
use crate::suspension::{Hold, Scope};

/// Its one method constructs every virtual thread.
const MAKER: &str = "java.lang.ThreadBuilders";
/// The way from a carrier to the virtual thread that it runs.
const MOUNTED_THREAD: [&str; 3] = ["cont", "target", "val$vthread"];
const ATTEMPTS: u32 = 50;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(10);

impl Session {
    /// Up to `limit` objects of exactly these classes.
    pub async fn instances(&self, mut classes: Vec<ClassId>, limit: usize) -> Result<Vec<Value>> {
        let _pause = self.make_heap_safe().await?;
        // The JVM walks its heap once to count them all, and once more for each class that is fetched.
        if classes.len() > 1 {
            let mut counts = self.send(vm::InstanceCounts { classes: classes.clone() }).await?.into_iter();
            classes.retain(|_| counts.next().is_some_and(|count| count > 0));
        }
        let mut found = Vec::new();
        for class in classes {
            if found.len() < limit {
                found
                    .extend(self.send(reference_type::Instances { class, limit: (limit - found.len()) as i32 }).await?);
            }
        }
        Ok(found)
    }

    async fn make_heap_safe(&self) -> Result<Option<Hold>> {
        // While all threads are suspended, garbage that has an id counts as reachable. So a program that has made no
        // virtual thread is spared the pause.
        let maker = if self.has_virtual_threads() { inspect::prepared_class(self, MAKER).await? } else { None };
        let Some(maker) = maker else { return Ok(None) };
        for _ in 0..ATTEMPTS {
            let pause = self.suspensions.pause(Scope::All);
            if !self.has_thread_in(maker.id).await? {
                return Ok(Some(pause));
            }
            drop(pause);
            tokio::time::sleep(BETWEEN_ATTEMPTS).await;
        }
        let message = "The heap cannot be searched now: a thread stands in the middle of creating a virtual thread, \
                       and the search would crash the JVM.";
        Err(ToolError::new(ErrorCode::ThreadBusy, message).hint("Resume the program, and try again.").into())
    }

    /// All threads must be suspended.
    async fn has_thread_in(&self, class: ClassId) -> Result<bool> {
        let platform = self.platform_threads().await?;
        let mounted = platform.iter().map(|&carrier| self.follow(Some(carrier.into()), &MOUNTED_THREAD));
        let mounted = try_join_all(mounted).await?;
        let threads = platform.into_iter().chain(mounted.into_iter().flatten().map(|object| ThreadId(object.0)));
        let stacks: Vec<_> = threads.map(|thread| self.suspensions.glimpse(thread)).collect();
        Ok(try_join_all(stacks).await?.iter().flatten().any(|frame| frame.location.class == class))
    }
}
