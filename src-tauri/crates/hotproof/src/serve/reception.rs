//! Lets clients in, and notices when the last has left.
//!
//! One loop both admits clients and decides to end. So a client that was welcomed is never cut off by that decision,
//! and one that comes too late gets no welcome and starts a new backend.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use hotproof_api::backend::{
    ClientKind,
    endpoint::{Listener, Stream},
    wire::{self, Frame, Greeting, VERSION, Welcome},
};
use tokio::{
    task::{self, AbortHandle, JoinSet},
    time::{sleep, timeout},
};

use super::{Service, attendance::Attendance, session};

const GREETING_PATIENCE: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(500);

pub(super) async fn serve(listener: Listener, service: impl Service, mut attendance: Attendance) {
    let mut arriving = JoinSet::new();
    let mut sessions = JoinSet::new();
    let mut clients: HashMap<task::Id, (ClientKind, AbortHandle)> = HashMap::new();
    while attendance.awaits_someone(Instant::now(), service.runs_programs()) || !clients.is_empty() {
        tokio::select! {
            biased;
            Some(ended) = sessions.join_next_with_id() => {
                if let Some((kind, _)) = clients.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id)) {
                    tracing::info!(?kind, "a client left");
                    attendance.client_left(kind, Instant::now());
                }
            }
            Some(arrived) = arriving.join_next() => {
                let Ok(Some((mut stream, greeting))) = arrived else { continue };
                if let Greeting::Stop = greeting {
                    attendance.stop_waiting();
                    let commands = clients.extract_if(|_, (kind, _)| *kind == ClientKind::Terminal);
                    commands.for_each(|(_, (_, session))| session.abort());
                }
                let welcomed = welcome(&mut stream, clients.values().map(|(kind, _)| *kind).collect()).await;
                if let Greeting::Join { version, kind } = greeting && welcomed && version == VERSION {
                    tracing::info!(?kind, "a client joined");
                    let session = sessions.spawn(session::attend(stream, kind, service.clone()));
                    clients.insert(session.id(), (kind, session));
                }
            }
            accepted = listener.accept() => match accepted {
                Ok(stream) => drop(arriving.spawn(hear(stream))),
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a client");
                    sleep(TICK).await;
                }
            },
            () = sleep(TICK) => {}
        }
    }
}

async fn hear(mut stream: Stream) -> Option<(Stream, Greeting)> {
    let greeting = timeout(GREETING_PATIENCE, wire::receive(&mut stream)).await.ok()?.ok()?;
    Some((stream, greeting))
}

async fn welcome(stream: &mut Stream, other_clients: Vec<ClientKind>) -> bool {
    let welcome = Welcome { version: VERSION.into(), pid: std::process::id(), other_clients };
    let sending = async { Frame::encode(&welcome)?.send(stream).await };
    matches!(timeout(GREETING_PATIENCE, sending).await, Ok(Ok(())))
}
