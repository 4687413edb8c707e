//! Searches of the heap. One that meets a virtual thread which is still being constructed kills the JVM.

use std::time::Duration;

use futures_util::future::try_join_all;
use hotproof_api::{ErrorCode, ToolError};
use hotproof_jdwp::commands::{Command, reference_type, vm};
use hotproof_jdwp::{ClassId, ObjectId, ThreadId, Value};

use crate::error::{Result, unless_gone};
use crate::inspect;
use crate::session::Session;
use crate::suspension::Scope;

/// Its one method constructs every virtual thread.
const MAKER: &str = "java.lang.ThreadBuilders";
const ATTEMPTS: u32 = 50;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(10);

impl Session {
    pub async fn instances(&self, class: ClassId, limit: i32) -> Result<Vec<Value>> {
        self.search_heap(reference_type::Instances { class, limit }).await
    }

    pub async fn instance_counts(&self, classes: Vec<ClassId>) -> Result<Vec<i64>> {
        self.search_heap(vm::InstanceCounts { classes }).await
    }

    async fn search_heap<C: Command>(&self, search: C) -> Result<C::Reply> {
        // While all threads are suspended, garbage that has an id counts as reachable. So a program that has made no
        // virtual thread is spared the pause.
        let maker = if self.has_virtual_threads() { inspect::prepared_class(self, MAKER).await? } else { None };
        let Some(maker) = maker else { return Ok(self.send(search).await?) };
        for _ in 0..ATTEMPTS {
            let pause = self.suspensions.pause(Scope::All);
            if !self.has_thread_in(maker.id).await? {
                return Ok(self.send(search).await?);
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
        let platform = self.send(vm::AllThreads {}).await?;
        let mounted = try_join_all(platform.iter().map(|&carrier| self.mounted_on(carrier))).await?;
        let threads = platform.into_iter().chain(mounted.into_iter().flatten());
        let stacks: Vec<_> = threads.map(|thread| self.suspensions.glimpse(thread)).collect();
        Ok(try_join_all(stacks).await?.iter().flatten().any(|frame| frame.location.class == class))
    }

    async fn mounted_on(&self, carrier: ThreadId) -> Result<Option<ThreadId>> {
        let mut object = ObjectId::from(carrier);
        for field in ["cont", "target", "val$vthread"] {
            let Some(next) = unless_gone(self.referent(object, field).await)?.flatten() else { return Ok(None) };
            object = next;
        }
        Ok(Some(ThreadId(object.0)))
    }
}
