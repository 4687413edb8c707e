//! Finds threads that go on running the code from before a swap.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::try_join_all;
use hotproof_jdwp::commands::thread;
use hotproof_jdwp::{ClassId, MethodId, ThreadId};

use crate::error::{Result, unless_gone};
use crate::inspect;
use crate::session::Session;

/// A thread that was only passing through is gone by the last look.
const LOOKS_AGAIN: usize = 4;
const LOOK_INTERVAL: Duration = Duration::from_millis(25);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OldFrame {
    pub thread: String,
    pub class_name: String,
}

pub async fn old_frames(session: &Session, classes: &[String]) -> Result<Vec<OldFrame>> {
    let mut found = obsolete_frames(session, session.platform_threads().await?).await?;
    for _ in 0..LOOKS_AGAIN {
        if found.is_empty() {
            break;
        }
        tokio::time::sleep(LOOK_INTERVAL).await;
        let threads = BTreeSet::from_iter(found.iter().map(|&(thread, _)| thread));
        found = obsolete_frames(session, threads.into_iter().collect()).await?;
    }
    let mut frames = Vec::new();
    for (thread, class) in found {
        let class_name = inspect::class_name(session, class).await?;
        if classes.contains(&class_name)
            && let Some(thread) = unless_gone(session.send(thread::Name { thread }).await)?
        {
            frames.push(OldFrame { thread, class_name });
        }
    }
    Ok(frames)
}

async fn obsolete_frames(session: &Session, threads: Vec<ThreadId>) -> Result<BTreeSet<(ThreadId, ClassId)>> {
    let stacks = try_join_all(threads.iter().map(|&thread| session.suspensions.glimpse(thread))).await?;
    let frames = threads
        .into_iter()
        .zip(stacks)
        .flat_map(|(thread, stack)| stack.into_iter().map(move |frame| (thread, frame.location)));
    Ok(frames.filter(|(_, at)| at.method == MethodId::NULL).map(|(thread, at)| (thread, at.class)).collect())
}
