//! Listing threads and their stacks, and holding or releasing one.

use futures_util::future::try_join_all;
use hotproof_api::debug::{
    Frame, Stack, StackInput, Thread, ThreadHeld, ThreadRef, ThreadState, Threads, ThreadsInput,
};
use hotproof_api::{ErrorCode, ToolError};
use hotproof_java::types::Type;
use hotproof_jdwp::commands::{self, thread};
use hotproof_jdwp::{ThreadId, Value};

use super::probes::first_own_frame;
use super::{Client, Desk, count, locks};
use crate::error::{Result, unless_gone};
use crate::session::Session;
use crate::suspension::{Obstacle, Scope};

pub const MAX_LISTED: usize = 200;
const MAX_VIRTUAL_THREADS: usize = 10_000;
const DEFAULT_FRAMES: i32 = 10;
const MAX_FRAMES: i32 = 500;

/// The agent's threads, but for those that run the program's code.
const AGENT_THREADS: [&str; 6] = [
    "hotproof-listener",
    "hotproof-tunnel",
    "hotproof-channel",
    "hotproof-worker",
    "hotproof-records",
    "hotproof-start-up",
];
const SYSTEM_THREADS: [&str; 13] = [
    "hotproof-probes",
    "Reference Handler",
    "Finalizer",
    "Signal Dispatcher",
    "Common-Cleaner",
    "Notification Thread",
    "Attach Listener",
    "DestroyJavaVM",
    "Cleaner-",
    "process reaper",
    "VirtualThread-unblocker",
    "VirtualThread-unparker",
    "surefire-forkedjvm-",
];
pub const JDK: [&str; 5] = ["java.", "javax.", "jdk.", "sun.", "com.sun."];
const NOISE: [&str; 11] = [
    "org.springframework.aop.",
    "org.springframework.cglib.",
    "org.springframework.transaction.interceptor.",
    "org.junit.",
    "junit.framework.",
    "org.testng.",
    "org.apache.maven.surefire.",
    "jdk.internal.reflect.",
    "sun.reflect.",
    "java.lang.reflect.",
    "java.lang.invoke.",
];

pub fn is_system(thread_name: &str) -> bool {
    SYSTEM_THREADS.iter().any(|start| thread_name.starts_with(start))
}

pub fn is_noise(class_name: &str) -> bool {
    NOISE.iter().chain(&crate::agent_classes::AGENT_PACKAGES).any(|start| class_name.starts_with(start))
        || class_name.contains("$$")
}

pub async fn state(session: &Session, thread: ThreadId) -> Result<ThreadState> {
    Ok(match session.send(thread::Status { thread }).await?.state {
        1 => ThreadState::Running,
        2 => ThreadState::Sleeping,
        3 => ThreadState::Blocked,
        4 => ThreadState::Waiting,
        _ => ThreadState::Ended,
    })
}

/// Each thread, with whether it is virtual. JDWP lists no virtual threads: those in a stop are known, and the rest are
/// found on the heap.
pub async fn all(session: &Session, search_heap: bool) -> Result<Vec<(ThreadId, bool)>> {
    let platform = session.platform_threads().await?;
    let (stops, hidden) = session.suspensions.read(|ledger| (ledger.stops(), ledger.kept_running.clone()));
    let mut others: std::collections::BTreeSet<_> = stops.iter().map(|stop| stop.thread).collect();
    if search_heap && let Some(class) = session.classes_of_type(&Type::class("java.lang.VirtualThread")).await?.pop() {
        let found = session.instances(vec![class.id], MAX_VIRTUAL_THREADS).await?;
        others.extend(found.into_iter().filter_map(Value::object).map(|object| ThreadId(object.0)));
    }
    session.suspensions.read(|ledger| others.retain(|thread| !ledger.has_ended(*thread)));
    let virtual_threads = others.into_iter().filter(|thread| !platform.contains(thread)).map(|thread| (thread, true));
    Ok(platform
        .iter()
        .filter(|thread| !hidden.contains(thread))
        .map(|thread| (*thread, false))
        .chain(virtual_threads)
        .collect())
}

pub fn is_jdk(class_name: &str) -> bool {
    JDK.iter().any(|start| class_name.starts_with(start))
}

/// Which frames are left out of a stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Folded {
    Nothing,
    /// Test runners, reflection, proxies and the agent, with the JDK's frames that lead into a test runner.
    Noise,
    NoiseAndJdk,
}

/// Up to `most` frames from `start`, and the first that was not got to. The top frame is never folded.
pub async fn fold(
    session: &Session,
    frames: &[commands::Frame],
    start: usize,
    most: usize,
    folded: Folded,
) -> Result<(Vec<Frame>, Option<u32>)> {
    let start = if folded == Folded::Nothing { start } else { start.max(first_own_frame(session, frames)) };
    let (mut shown, mut next, mut calls_runner) = (Vec::new(), start, false);
    while next < frames.len() && shown.len() < most {
        let batch = &frames[next..frames.len().min(next + most * 3)];
        let places: Vec<_> = batch.iter().map(|frame| session.place(frame.location)).collect();
        for at in try_join_all(places).await? {
            if shown.len() == most {
                break;
            }
            let noise = is_noise(&at.class_name) || session.is_relay(frames[next].location).await?;
            let jdk = is_jdk(&at.class_name);
            let is_folded = noise || (jdk && (calls_runner || folded == Folded::NoiseAndJdk));
            calls_runner = at.class_name.starts_with("org.junit.") || (calls_runner && is_folded);
            let is_shown = folded == Folded::Nothing || next == 0 || !is_folded;
            shown.extend(is_shown.then_some(Frame { index: count(next), at }));
            next += 1;
        }
    }
    Ok((shown, (next < frames.len()).then(|| count(next))))
}

/// The frames to show with a stop. Where not all fit, the program's own come before the JDK's.
pub async fn top_frames(session: &Session, frames: &[commands::Frame], most: usize) -> Result<Vec<Frame>> {
    Ok(match fold(session, frames, 0, most, Folded::Noise).await? {
        (_, Some(_)) => fold(session, frames, 0, most, Folded::NoiseAndJdk).await?.0,
        (all, None) => all,
    })
}

async fn describe(session: &Session, thread: ThreadId, is_virtual: bool) -> Result<Option<Thread>> {
    let Some((name, state)) = unless_gone(tokio::try_join!(session.thread_name(thread), state(session, thread)))?
    else {
        return Ok(None);
    };
    let suspended = session.suspensions.read(|ledger| ledger.is_held(thread));
    let frame_count = if suspended { session.send(thread::FrameCount { thread }).await.ok() } else { None };
    let thread_id = session.handles.of_thread(thread);
    let described = Thread { thread_id, name, state, suspended, is_virtual, frame_count, at: None, blocked: None };
    Ok(Some(described).filter(|_| state != ThreadState::Ended))
}

async fn add_details(session: &Session, described: &mut Thread) -> Result<()> {
    let thread = session.handles.thread(described.thread_id)?;
    if let Some(top) = session.suspensions.glimpse(thread).await?.first() {
        described.at = Some(session.place(top.location).await?);
    }
    described.blocked = locks::blocker_now(session, thread).await?.map(|(blocked, _)| blocked);
    Ok(())
}

impl Desk {
    /// Call once the agent is in the JVM. Its threads are hidden and kept running from then on. Loading it has also
    /// retransformed the classes that it hooks, which kills their breakpoints.
    pub async fn welcome_agent(&self) -> Result<()> {
        let session = &self.session()?;
        let threads = session.platform_threads().await?;
        let names: Vec<_> = threads.iter().map(|&thread| session.send(thread::Name { thread })).collect();
        let mut own = std::collections::BTreeSet::new();
        for (thread, name) in threads.into_iter().zip(names) {
            own.extend(unless_gone(name.await)?.filter(|name| AGENT_THREADS.contains(&name.as_str())).map(|_| thread));
        }
        if session.suspensions.update(|ledger| std::mem::replace(&mut ledger.kept_running, own)).is_empty() {
            session.cache.forget();
            Self::bind_afresh(&mut *self.table.lock().await, session, |_| true).await?;
        }
        Ok(())
    }

    pub async fn threads(&self, input: ThreadsInput) -> Result<Threads> {
        let session = &self.session()?;
        let all = all(session, input.include_virtual_threads == Some(true)).await?;
        let described: Vec<_> =
            all.into_iter().map(|(thread, is_virtual)| describe(session, thread, is_virtual)).collect();
        let mut threads: Vec<_> = try_join_all(described).await?.into_iter().flatten().collect();
        let filter = input.filter.unwrap_or_default().to_lowercase();
        threads.retain(|thread| thread.name.to_lowercase().contains(&filter));
        let stops = session.suspensions.read(|ledger| ledger.stops());
        let is_stopped =
            |thread: &Thread| stops.iter().any(|stop| session.handles.of_thread(stop.thread) == thread.thread_id);
        let hide_system = input.include_system_threads != Some(true);
        let system_threads = threads.extract_if(.., |it| hide_system && is_system(&it.name) && !is_stopped(it)).count();
        threads.sort_by_key(|thread| !is_stopped(thread));
        let omitted = threads.drain(threads.len().min(MAX_LISTED)..).count();
        if input.verbose == Some(true) {
            try_join_all(threads.iter_mut().map(|thread| add_details(session, thread)).collect::<Vec<_>>()).await?;
        }
        Ok(Threads { threads, system_threads: count(system_threads), omitted: count(omitted) })
    }

    pub async fn stack(&self, input: StackInput, client: Client) -> Result<Stack> {
        let session = &self.session()?;
        let thread = self.chosen_thread(session, input.thread_id, client.id)?;
        self.await_free(session, thread).await?;
        let running = !session.suspensions.read(|ledger| ledger.is_held(thread));
        let (thread_name, all) = tokio::try_join!(session.thread_name(thread), session.suspensions.glimpse(thread))?;
        if all.is_empty() && state(session, thread).await? == ThreadState::Ended {
            return Err(ToolError::invalid(format!("Thread {thread_name} has ended.")).into());
        }
        let most = input.max_frames.filter(|most| *most > 0).unwrap_or(DEFAULT_FRAMES).min(MAX_FRAMES) as usize;
        let start = input.start_frame.unwrap_or(0) as usize;
        let folded = fold(
            session,
            &all,
            start,
            most,
            if input.include_noise == Some(true) { Folded::Nothing } else { Folded::Noise },
        );
        let ((frames, next_frame), blocked) = tokio::try_join!(folded, locks::chain(session, thread))?;
        let (thread_id, frame_count) = (session.handles.of_thread(thread), count(all.len()));
        Ok(Stack { thread_id, thread_name, frames, frame_count, next_frame, running, blocked })
    }

    pub async fn suspend_thread(&self, thread_id: ThreadRef, client: Client) -> Result<ThreadHeld> {
        let session = self.session()?;
        let thread = session.handles.thread(thread_id)?;
        let _pause = session.suspensions.pause(Scope::Thread(thread));
        let (thread_name, state) = tokio::try_join!(session.thread_name(thread), state(&session, thread))?;
        if state == ThreadState::Ended {
            return Err(ToolError::invalid(format!("Thread {thread_name} has ended.")).into());
        }
        if !session.suspensions.read(|ledger| ledger.is_held(thread)) && session.is_outside_its_task(thread).await? {
            let message = format!("Virtual thread {thread_name} is starting or ending, so it cannot be suspended.");
            return Err(ToolError::new(ErrorCode::ThreadBusy, message).into());
        }
        let changed = session.suspensions.update(|ledger| ledger.hold(thread, client.id));
        // Commands are answered in order, so this answer means that it is suspended.
        session.send(thread::Status { thread }).await?;
        Ok(ThreadHeld { thread_id, thread_name, changed, suspended: true })
    }

    pub async fn resume_thread(&self, thread_id: ThreadRef, client: Client) -> Result<ThreadHeld> {
        let session = self.session()?;
        let thread = session.handles.thread(thread_id)?;
        let (thread_name, ()) = tokio::try_join!(session.thread_name(thread), session.prepare_to_move(thread))?;
        let refuse = |obstacle| {
            let (why, hint) = match obstacle {
                Obstacle::UnseenStop => {
                    ("is held by a stop that you have not seen", "jdwp_resume_until_event returns that stop.")
                }
                Obstacle::UnprocessedEvent => ("has an event that is still being handled", "Try again in a moment."),
                Obstacle::Evaluation => {
                    ("is running an evaluation", "Wait for it, or end it with jdwp_cancel_evaluation.")
                }
            };
            ToolError::new(ErrorCode::ThreadBusy, format!("Thread {thread_name} {why}, so it was not resumed."))
                .hint(hint)
        };
        let changed = session.suspensions.update(|ledger| ledger.resume_thread(thread, client.id)).map_err(refuse)?;
        Ok(ThreadHeld { thread_id, thread_name, changed, suspended: false })
    }
}
