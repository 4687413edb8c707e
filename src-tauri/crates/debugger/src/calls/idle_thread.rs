//! Gets a thread that can run methods, in a JVM where nothing is stopped.
//!
//! The JVM's clean-up threads wait in `ReferenceQueue.remove`, and call it again when they are interrupted. A breakpoint
//! at its start then stops them with no monitor held, and no thread of the application is woken.

use std::time::Duration;

use futures_util::future::try_join_all;
use hotproof_jdwp::commands::{Frame, event_request, reference_type, thread, vm};
use hotproof_jdwp::{EventKind, Location, Modifier, SuspendPolicy, ThreadId};

use crate::error::{DebuggerError, Result, unless_gone};
use crate::inspect;
use crate::session::Session;
use crate::suspension::Stop;

/// In order of preference: the cleaner is a restricted thread, with no permissions under a security manager.
const THREAD_NAMES: [&str; 2] = ["Finalizer", "Common-Cleaner"];
/// From Java 19 to 23 the finalizer has a queue of the second class.
const QUEUE_CLASSES: [&str; 2] = ["java.lang.ref.ReferenceQueue", "java.lang.ref.NativeReferenceQueue"];
const TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_INTERVAL: Duration = Duration::from_millis(10);

pub async fn stop_one(session: &Session) -> Result<Stop> {
    let search = async {
        let (threads, places) = tokio::try_join!(clean_up_threads(session), starts_of_remove(session))?;
        loop {
            for &thread in &threads {
                if let Some(stop) = stop_if_idle(session, thread, &places).await? {
                    return Ok(stop);
                }
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
    };
    tokio::time::timeout(TIMEOUT, search).await.unwrap_or(Err(DebuggerError::NoThread))
}

async fn stop_if_idle(session: &Session, thread: ThreadId, places: &[Location]) -> Result<Option<Stop>> {
    let Some(claim) = session.suspensions.claim(thread, places.to_vec()) else { return Ok(None) };
    let pause = session.suspensions.pause(thread);
    let Some(place) = waiting_place(&pause.frames().await?, places) else { return Ok(None) };
    let kind = EventKind::Breakpoint;
    let modifiers = vec![Modifier::LocationOnly(place), Modifier::ThreadOnly(thread), Modifier::Count(1)];
    // If we leave before the request is cleared, it fires once, unclaimed, and is let go.
    let request = session.send(event_request::Set { kind, policy: SuspendPolicy::EventThread, modifiers }).await?;
    let interrupted = session.send(thread::Interrupt { thread });
    drop(pause);
    interrupted.await?;
    let stop = claim.stopped().await?;
    session.send(event_request::Clear { kind, request });
    Ok(Some(stop))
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
    let threads = session.send(vm::AllThreads {}).await?;
    let name = async |thread| unless_gone(session.send(thread::Name { thread }).await);
    let names = try_join_all(threads.iter().copied().map(name)).await?;
    // Threads are listed oldest first, so an application's thread of the same name is not taken.
    let position = |wanted| names.iter().position(|name| name.as_deref() == Some(wanted));
    Ok(THREAD_NAMES.into_iter().filter_map(position).map(|index| threads[index]).collect())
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
