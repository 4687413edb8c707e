//! Reconnecting to a saved target whose link has dropped, or whose JVM has restarted.

use std::{
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use hotproof_api::{
    ClientId, ConnectionId, Event,
    swap::{Operation, OperationStatus},
};
use hotproof_debugger::Debugger;
use tokio::sync::broadcast::error::RecvError;

use super::{Intent, Link, Target, arrive, equip, saved};
use crate::{
    Engine,
    connection::{Connection, attach},
};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
const PATIENCE_MINUTES: u64 = 30;
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);

pub fn start(engine: Engine, connection: Arc<Connection>, client: ClientId) {
    let mut events = engine.subscribe();
    tokio::spawn(async move {
        let id = &connection.id;
        loop {
            tokio::select! {
                () = connection.closed() => break,
                event = events.recv() => if matches!(event, Ok(Event::Operation(_)) | Err(RecvError::Lagged(_))) {
                    forget_losses_once_reloaded(&engine, id);
                },
            }
        }
        drop(events);
        follow(&engine, id, client).await;
    });
}

fn forget_losses_once_reloaded(engine: &Engine, id: &ConnectionId) {
    let is_done = |it: &Operation| {
        it.connection_id == *id && matches!(it.status, OperationStatus::Success | OperationStatus::NoChanges)
    };
    let has_losses = engine.remotes.with(id, |link| !link.lost.is_empty()) == Some(true);
    if has_losses && engine.history.operations().iter().any(is_done) {
        engine.remotes.with(id, |link| {
            link.lost.clear();
            link.tell(None);
        });
        engine.announce_connections();
    }
}

async fn follow(engine: &Engine, id: &ConnectionId, client: ClientId) {
    let kept = engine.remotes.with(id, |link| (link.intent == Intent::Keep).then(|| link.target.clone()));
    let Some(target) = kept.flatten().filter(|_| !engine.remotes.shutting_down.load(Ordering::Relaxed)) else { return };
    let Some(name) = saved::name_of(engine, &target.address) else { return };
    let report = |intent, message: Option<String>| {
        engine.remotes.with(id, |link| {
            link.intent = intent;
            link.tell(message);
        });
        engine.announce_connections();
    };
    let about = format!("{name} ({})", target.address);
    report(Intent::Reconnect, Some(format!("The link to {about} has dropped. Hotproof reconnects when it is back.")));
    let (began, mut pause) = (Instant::now(), FIRST_PAUSE);
    let why = loop {
        tokio::time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause + FIRST_PAUSE / 2);
        if began.elapsed() > Duration::from_secs(PATIENCE_MINUTES * 60) {
            break format!("it has not answered for {PATIENCE_MINUTES} minutes");
        } else if saved::name_of(engine, &target.address).is_none() {
            break "it is no longer saved".into();
        }
        match attempt(engine, id, &target, client).await {
            Attempt::Again => {}
            Attempt::Done => return,
            Attempt::Stranger(program) => break format!("another program, {program}, answers there now"),
        }
    };
    report(Intent::Leave, Some(format!("Hotproof has stopped reconnecting to {about}: {why}.")));
}

enum Attempt {
    Again,
    /// It is connected, or no longer ours to connect.
    Done,
    Stranger(String),
}

async fn attempt(engine: &Engine, id: &ConnectionId, target: &Target, client: ClientId) -> Attempt {
    let (host, port) = (&target.address.host, target.address.port);
    let _dialling = engine.remotes.dialling.lock().await;
    let awaited = |link: &mut Link| {
        (link.intent == Intent::Reconnect).then(|| (link.program.clone(), link.connection.defaults.lock().clone()))
    };
    let awaited = engine.remotes.with(id, awaited).flatten();
    let Some((expected, mut defaults)) = awaited.filter(|_| !engine.remotes.shutting_down.load(Ordering::Relaxed))
    else {
        return Attempt::Done;
    };
    let debugger = match attach::connected_at(engine, host, port).and_then(|known| known.debugger().ok()) {
        // A client has attached the debugger itself, and may want to keep the JVM at its start.
        Some(joined) if joined.session.holds_all_threads() => return Attempt::Again,
        Some(joined) => match stranger(&joined.session, &expected).await {
            Some(attempt) => return attempt,
            None => None,
        },
        None => {
            let Ok(debugger) = Debugger::knock(host, port, HANDSHAKE_TIMEOUT).await else { return Attempt::Again };
            if let Some(attempt) = stranger(&debugger, &expected).await {
                debugger.detach().await;
                return attempt;
            }
            Some(debugger)
        }
    };
    let _turn = engine.connections.connecting.lock().await;
    let known = match debugger {
        Some(debugger) => arrive(engine, debugger, &target.address, client).await.ok(),
        None => attach::connected_at(engine, host, port),
    };
    let Some(known) = known else { return Attempt::Again };
    defaults.loader = None;
    *known.defaults.lock() = defaults;
    let now = known.id.clone();
    let problem = equip(engine, known, target.clone(), client).await.err().map(|error| error.message);
    let told = engine.remotes.with(&now, |link| {
        let back = || format!("Hotproof has reconnected to {}, as {now}. No swap was lost.", target.address);
        let message = [link.message.take().unwrap_or_else(back), problem.unwrap_or_default()].join(" ");
        link.tell(Some(message.trim_end().to_owned()));
    });
    engine.announce_connections();
    told.map_or(Attempt::Again, |()| Attempt::Done)
}

/// The agent goes, unasked, only into the program that it was asked for. A jar's version may have changed.
async fn stranger(debugger: &Debugger, expected: &str) -> Option<Attempt> {
    let found = program(debugger).await;
    let letters = |name: &str| name.replace("-SNAPSHOT", "").replace(|it: char| !it.is_alphabetic(), "");
    if debugger.is_closed() {
        return Some(Attempt::Again);
    }
    (letters(&found) != letters(expected)).then_some(Attempt::Stranger(found))
}

/// The main class, or the name of the jar.
pub async fn program(debugger: &Debugger) -> String {
    let main = debugger.facts().await.ok().and_then(|facts| facts.main_class).unwrap_or_default();
    main.rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
}

impl Engine {
    /// Lets an attempt that is under way end, since a JVM that is left in the middle of one may keep a thread held.
    pub(crate) async fn stop_reconnecting(&self) {
        self.remotes.shutting_down.store(true, Ordering::Relaxed);
        drop(tokio::time::timeout(SHUTDOWN_TIMEOUT, self.remotes.dialling.lock()).await);
    }
}
