//! Who waits for whose lock: monitors, and the locks of java.util.concurrent.

use std::collections::{BTreeSet, HashMap};

use futures_util::future::try_join_all;
use hotproof_api::debug::{Blocked, Locks, LocksInput, ThreadState};
use hotproof_jdwp::commands::{object, thread};
use hotproof_jdwp::{ErrorCode, ThreadId, Value};

use super::Desk;
use super::threads::{self, is_noise, is_system};
use crate::error::{Result, unless, unless_gone};
use crate::session::Session;
use crate::suspension::Scope;

const MAX_CHAIN: usize = 20;

/// What a thread cannot get, and who has it.
pub type Blocker = (Blocked, Option<ThreadId>);

/// The thread must be suspended.
pub async fn blocker(session: &Session, thread: ThreadId) -> Result<Option<Blocker>> {
    let (lock, owner) = match threads::state(session, thread).await? {
        ThreadState::Blocked => {
            let Some(object) = session.send(thread::CurrentContendedMonitor { thread }).await?.object() else {
                return Ok(None);
            };
            (object, session.send(object::MonitorInfo { object }).await?.owner.non_null())
        }
        ThreadState::Waiting => {
            let Some(lock) = session.referent(thread.into(), "parkBlocker").await? else { return Ok(None) };
            let [owner] = session.fields(lock, ["exclusiveOwnerThread"]).await?;
            // Latches and semaphores have that field too, and never an owner.
            let is_lock = owner.is_some() && session.class_of(lock).await?.name.contains("Lock$");
            match owner.and_then(Value::object) {
                None if !is_lock => return Ok(None),
                owner => (lock, owner.map(|owner| ThreadId(owner.0))),
            }
        }
        _ => return Ok(None),
    };
    let mut at = None;
    for frame in session.send(thread::Frames { thread, start: 0, length: -1 }).await? {
        let place = session.place(frame.location).await?;
        if !is_noise(&place.class_name)
            && !place.class_name.starts_with("java.util.concurrent.locks.")
            && place.line.is_some()
        {
            at = Some(place);
            break;
        }
    }
    let owner_name = match owner {
        Some(owner) => Some(unless_gone(session.thread_name(owner).await)?.unwrap_or_else(|| "(ended)".into())),
        None => None,
    };
    let blocked = Blocked {
        thread_id: session.handles.of_thread(thread),
        thread_name: session.thread_name(thread).await?,
        lock: format!("Object#{} ({})", session.handles.of_object(lock), session.class_of(lock).await?.name),
        owner_id: owner.map(|owner| session.handles.of_thread(owner)),
        owner_name,
        at,
    };
    Ok(Some((blocked, owner)))
}

/// Pauses the thread for the look.
pub async fn blocker_now(session: &Session, thread: ThreadId) -> Result<Option<Blocker>> {
    let _pause = session.suspensions.pause(Scope::Thread(thread));
    let found = unless(&[ErrorCode::THREAD_NOT_SUSPENDED], blocker(session, thread).await);
    Ok(unless_gone(found)?.flatten().flatten())
}

/// What a thread waits for, what that lock's owner waits for, and so on.
pub async fn chain(session: &Session, thread: ThreadId) -> Result<Vec<Blocked>> {
    let (mut chain, mut seen, mut next) = (Vec::new(), BTreeSet::new(), Some(thread));
    while let Some(thread) = next.filter(|thread| chain.len() < MAX_CHAIN && seen.insert(*thread)) {
        let Some((blocked, owner)) = blocker_now(session, thread).await? else { break };
        chain.push(blocked);
        next = owner;
    }
    Ok(chain)
}

impl Desk {
    pub async fn locks(&self, input: LocksInput) -> Result<Locks> {
        let session = &self.session()?;
        let all = threads::all(session, true).await?;
        let pause = session.suspensions.pause(Scope::All);
        let looks: Vec<_> = all.iter().map(|(thread, _)| blocker_now(session, *thread)).collect();
        let found = try_join_all(looks).await?;
        drop(pause);
        let waits: HashMap<_, _> =
            all.iter().zip(&found).filter_map(|((thread, _), it)| Some((*thread, it.as_ref()?))).collect();
        let (mut deadlocks, mut in_cycle) = (Vec::new(), BTreeSet::new());
        for (start, _) in &all {
            let path = std::iter::successors(Some(*start), |thread| waits.get(thread)?.1).take(waits.len() + 1);
            let Some(length) = path.clone().skip(1).position(|thread| thread == *start) else { continue };
            if !in_cycle.contains(start) {
                in_cycle.extend(path.clone().take(length + 1));
                deadlocks.push(path.take(length + 1).map(|thread| waits[&thread].0.thread_name.clone()).collect());
            }
        }
        let is_shown = |thread: &ThreadId, blocked: &Blocked| {
            input.include_system_threads == Some(true) || !is_system(&blocked.thread_name) || in_cycle.contains(thread)
        };
        let blocked =
            all.iter().filter_map(|(thread, _)| Some(&waits.get(thread)?.0).filter(|it| is_shown(thread, it)));
        Ok(Locks { blocked: blocked.take(threads::MAX_LISTED).cloned().collect(), deadlocks })
    }

    /// What a thread is doing, in a sentence or two.
    pub(super) async fn activity(&self, session: &Session, thread: ThreadId) -> String {
        let describe = async {
            if let Some((blocked, owner)) = blocker_now(session, thread).await? {
                let is_held = owner.is_some_and(|owner| session.suspensions.read(|ledger| ledger.is_suspended(owner)));
                return Ok(format!(
                    "{blocked}{}",
                    if is_held { " That thread is suspended; jdwp_resume_thread lets it run." } else { "" }
                ));
            }
            let (state, frames) = (threads::state(session, thread).await?, session.suspensions.glimpse(thread).await?);
            let Some(top) = frames.first() else { return Ok(String::new()) };
            Result::Ok(format!("The thread is {state} at {}.", session.place(top.location).await?))
        };
        describe.await.unwrap_or_default()
    }
}
