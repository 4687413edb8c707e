//! Lets clients in, and notices when the last has left.
//!
//! One loop both admits clients and decides to end. So a client that was welcomed is never cut off by that decision,
//! and one that comes too late gets no welcome and starts a new backend.

use std::time::{Duration, Instant};

use hotproof_api::backend::{
    ClientKind,
    endpoint::{Listener, Stream},
    wire::{self, Frame, Greeting, VERSION, Welcome},
};
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{Service, attendance::Attendance, roster::Roster, session};

const GREETING_PATIENCE: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(500);

pub(super) async fn serve(listener: Listener, service: impl Service, mut attendance: Attendance) {
    let mut arriving = JoinSet::new();
    let mut sessions = JoinSet::new();
    let mut roster = Roster::new(service.clone());
    loop {
        if !attendance.awaits_someone(Instant::now(), service.runs_programs()) {
            let connected = roster.kinds();
            if !connected.contains(&ClientKind::Terminal) {
                roster.dismiss_terminal();
            }
            if connected.is_empty() {
                return;
            }
        }
        tokio::select! {
            biased;
            Some(ended) = sessions.join_next_with_id() => {
                if let Some(kind) = roster.session_ended(ended.map_or_else(|error| error.id(), |(id, ())| id)) {
                    tracing::info!(?kind, "a client left");
                    attendance.client_left(kind, Instant::now());
                }
            }
            Some(arrived) = arriving.join_next() => {
                let Ok(Some((mut stream, greeting))) = arrived else { continue };
                if let Greeting::Stop = greeting {
                    attendance.stop_waiting();
                    roster.dismiss_terminal();
                }
                let welcomed = welcome(&mut stream, roster.kinds()).await;
                if let Greeting::Join { version, kind } = greeting && welcomed && version == VERSION {
                    tracing::info!(?kind, "a client joined");
                    roster.join(kind, |client| sessions.spawn(session::attend(stream, client, service.clone())));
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
