//! Gets a thread that can run methods, in a JVM where nothing is stopped.
//!
//! The JVM's clean-up threads wait in `ReferenceQueue.remove`, and call it again when they are interrupted.
//! A breakpoint at its start then stops them with no monitor held, and no thread of the application is woken.

use std::time::Duration;

use futures_util::future::try_join_all;
use hotproof_jdwp::commands::{Frame, INVOKE_SINGLE_THREADED, class_type, event_request, reference_type, thread};
use hotproof_jdwp::{ErrorCode, EventKind, Location, Modifier, SuspendPolicy, ThreadId};

use crate::error::{DebuggerError, Result, unless, unless_gone};
use crate::inspect;
use crate::session::Session;
use crate::suspension::{Lease, Scope};

/// In order of preference: the cleaner is a restricted thread, with no permissions under a security manager.
/// Each with its class, since an application may give a thread of its own the same name.
const THREADS: [(&str, &str); 2] =
    [("Finalizer", "java.lang.ref.Finalizer$FinalizerThread"), ("Common-Cleaner", "jdk.internal.misc.InnocuousThread")];
/// From Java 19 to 23 the finalizer has a queue of the second class.
const QUEUE_CLASSES: [&str; 2] = ["java.lang.ref.ReferenceQueue", "java.lang.ref.NativeReferenceQueue"];
const TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_millis(10);

pub async fn stop_one(session: &Session) -> Result<Lease> {
    let search = async {
        let (mut threads, places) = tokio::try_join!(clean_up_threads(session), starts_of_remove(session))?;
        while !threads.is_empty() {
            for thread in threads.clone() {
                let Some(stop) = stop_if_idle(session, thread, &places).await? else { continue };
                if can_invoke(session, &stop).await? {
                    return Ok(stop);
                }
                threads.retain(|&other| other != thread);
            }
            if session.client.is_closed() {
                return Err(DebuggerError::detached());
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
        Err(DebuggerError::NoThread)
    };
    tokio::time::timeout(TIMEOUT, search).await.unwrap_or(Err(DebuggerError::NoThread))
}

async fn stop_if_idle(session: &Session, thread: ThreadId, places: &[Location]) -> Result<Option<Lease>> {
    let Some(claim) = session.suspensions.claim(thread, places.to_vec()) else { return Ok(None) };
    let pause = session.suspensions.pause(Scope::Thread(thread));
    let Some(place) = waiting_place(&session.suspensions.glimpse(thread).await?, places) else { return Ok(None) };
    let kind = EventKind::Breakpoint;
    let modifiers = vec![Modifier::LocationOnly(place), Modifier::ThreadOnly(thread), Modifier::Count(1)];
    // The claim has to last until the stop comes, even when our caller gives up, so that leaving waits for it.
    let client = session.client.clone();
    let stopping = tokio::spawn(async move {
        let request = client.send(event_request::Set { kind, policy: SuspendPolicy::EventThread, modifiers }).await?;
        client.send(thread::Interrupt { thread });
        drop(pause);
        let stop = tokio::time::timeout(TIMEOUT, claim.stopped()).await;
        client.send(event_request::Clear { kind, request });
        stop.ok().transpose()
    });
    stopping.await.map_err(|_| DebuggerError::detached())?
}

/// False for a thread that was in an invocation when an earlier debugger left. The trial call also clears our
/// interrupt, which is still pending if the thread was waking up anyway.
async fn can_invoke(session: &Session, stop: &Lease) -> Result<bool> {
    let Some(class) = inspect::prepared_class(session, "java.lang.Thread").await? else { return Ok(false) };
    let methods = session.send(reference_type::Methods { class: class.id }).await?;
    let Some(method) = methods.iter().find(|method| method.name == "interrupted") else { return Ok(false) };
    let (class, method, thread) = (class.id, method.id, stop.thread());
    let call = class_type::InvokeMethod { class, thread, method, arguments: vec![], options: INVOKE_SINGLE_THREADED };
    Ok(unless(&[ErrorCode::ALREADY_INVOKING], stop.invoke(call).await)?.is_some())
}

/// The start of the `remove` that the thread's loop called, if it waits there. Interrupting it anywhere else would hit
/// a finalizer of the application, or a call from an earlier session, which stands on the very start of `remove`.
fn waiting_place(stack: &[Frame], places: &[Location]) -> Option<Location> {
    let is_in_native_wait = stack.first()?.location.index < 0;
    let start = |frame: &Frame| Location { index: 0, ..frame.location };
    let outermost = stack.iter().rfind(|frame| places.contains(&start(frame)))?;
    (is_in_native_wait && outermost.location.index > 0).then(|| start(outermost))
}

async fn clean_up_threads(session: &Session) -> Result<Vec<ThreadId>> {
    let threads = session.platform_threads().await?;
    let name = async |thread| unless_gone(session.send(thread::Name { thread }).await);
    let names = try_join_all(threads.iter().copied().map(name)).await?;
    let mut found = Vec::new();
    for (wanted, class_name) in THREADS {
        for (&thread, _) in threads.iter().zip(&names).filter(|(_, name)| name.as_deref() == Some(wanted)) {
            let Some(class) = unless_gone(inspect::class_of(session, thread.into()).await)? else { continue };
            found.extend((inspect::class_name(session, class).await? == class_name).then_some(thread));
        }
    }
    Ok(found)
}

async fn starts_of_remove(session: &Session) -> Result<Vec<Location>> {
    let mut places = Vec::new();
    for name in QUEUE_CLASSES {
        let Some(class) = inspect::prepared_class(session, name).await? else { continue };
        for method in session.send(reference_type::Methods { class: class.id }).await? {
            if method.name == "remove" {
                places.push(Location { tag: class.tag, class: class.id, method: method.id, index: 0 });
            }
        }
    }
    Ok(places)
}
