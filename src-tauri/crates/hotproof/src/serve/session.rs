//! One client's connection. Its requests run side by side, and end with it.

use std::{collections::HashMap, future, panic::AssertUnwindSafe, time::Instant};

use futures_util::FutureExt;
use hotproof_api::{
    Audience, Caller, ClientId, CommandSpec, Event, Reply, ToolError,
    backend::{
        ClientKind,
        wire::{self, Frame, ToBackend, ToClient},
    },
};
use serde_json::Value;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::{broadcast, mpsc},
    task::{AbortHandle, JoinSet},
};

use super::Service;

const OUTGOING_BACKLOG: usize = 64;
const MAX_OPEN_REQUESTS: usize = 256;

type Outgoing = mpsc::Sender<Frame>;

/// Subscribes before it returns, so that a snapshot taken on this connection has every later event after it.
pub(super) fn attend(
    stream: impl AsyncRead + AsyncWrite,
    client: ClientId,
    service: impl Service,
) -> impl Future<Output = ()> {
    let events = (client.kind == ClientKind::Window).then(|| service.events());
    async move {
        let (reader, mut writer) = tokio::io::split(stream);
        let (outgoing, mut frames) = mpsc::channel::<Frame>(OUTGOING_BACKLOG);
        let writing = async {
            while let Some(frame) = frames.recv().await
                && frame.send(&mut writer).await.is_ok()
            {}
        };
        tokio::select! {
            () = writing => {}
            () = take_requests(reader, client, service, &outgoing) => {}
            () = forward_events(events, &outgoing) => tracing::warn!("a window missed events and must join again"),
        }
    }
}

/// Returns when an event was missed. Closing the connection is what tells the window to take a new snapshot.
async fn forward_events(events: Option<broadcast::Receiver<Event>>, outgoing: &Outgoing) {
    let Some(mut events) = events else { return future::pending().await };
    while let Ok(event) = events.recv().await
        && let Ok(frame) = Frame::encode(&ToClient::Event(event))
        && outgoing.send(frame).await.is_ok()
    {}
}

async fn take_requests(
    mut reader: impl AsyncRead + Unpin,
    client: ClientId,
    service: impl Service,
    outgoing: &Outgoing,
) {
    let mut running = JoinSet::new();
    let mut open: HashMap<u64, AbortHandle> = HashMap::new();
    while let Ok(message) = wire::receive(&mut reader).await {
        while running.try_join_next().is_some() {}
        open.retain(|_, request| !request.is_finished());
        match message {
            ToBackend::Cancel { id } => {
                if let Some(request) = open.remove(&id) {
                    tracing::info!(id, "a request was cancelled");
                    request.abort();
                }
            }
            ToBackend::Request { id, name, input } => match admit(&name, client.kind, open.len()) {
                Ok(()) => {
                    let answering = answer(service.clone(), client, id, name, input, outgoing.clone());
                    open.insert(id, running.spawn(answering));
                }
                Err(refusal) => send_reply(id, refusal.into(), outgoing).await,
            },
        }
    }
}

fn admit(name: &str, kind: ClientKind, open_requests: usize) -> Result<(), ToolError> {
    if CommandSpec::find(name)?.audience == Audience::Window && kind != ClientKind::Window {
        return Err(ToolError::invalid(format!("{name} is for the Hotproof window alone.")));
    }
    if open_requests >= MAX_OPEN_REQUESTS {
        let message = format!("This client already has {MAX_OPEN_REQUESTS} requests under way, which is the limit.");
        return Err(ToolError::invalid(message).hint("Wait for their replies.").retryable());
    }
    Ok(())
}

async fn answer(service: impl Service, client: ClientId, id: u64, name: String, input: Value, outgoing: Outgoing) {
    let progress = outgoing.clone();
    let caller = Caller::new(client, move |message| {
        if let Ok(frame) = Frame::encode(&ToClient::Progress { id, message: message.into() }) {
            progress.try_send(frame).ok();
        }
    });
    let started = Instant::now();
    let reply = AssertUnwindSafe(service.run(&name, input, &caller)).catch_unwind().await.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        ToolError::internal(format!("{name} ran into a bug in Hotproof: {}", text.unwrap_or("a panic")))
            .hint("The backend goes on. Its log, under Hotproof's home folder, says where.")
            .into()
    });
    // Inputs and messages can hold the application's data, and stay out of the log.
    tracing::info!(id, error = ?reply.error.as_ref().map(|error| error.code), elapsed = ?started.elapsed(), "{name}");
    send_reply(id, reply, &outgoing).await;
}

async fn send_reply(id: u64, reply: Reply, outgoing: &Outgoing) {
    let frame = Frame::encode(&ToClient::Reply { id, reply }).or_else(|error| {
        let error = ToolError::internal(format!("The request ran, but its reply cannot be sent: {error}."));
        Frame::encode(&ToClient::Reply { id, reply: error.into() })
    });
    if let Ok(frame) = frame {
        outgoing.send(frame).await.ok();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tokio::io::DuplexStream;

    use super::*;

    /// Does what its input says. While a request hangs, it holds a receiver of the events.
    #[derive(Clone)]
    struct Faulty(broadcast::Sender<Event>);

    impl Service for Faulty {
        async fn run(&self, _name: &str, input: Value, caller: &Caller) -> Reply {
            assert_ne!(input, "panic");
            if input == "hang" {
                let _watched = self.events();
                caller.progress("hanging");
                future::pending::<()>().await;
            }
            input.into()
        }

        fn events(&self) -> broadcast::Receiver<Event> {
            self.0.subscribe()
        }

        fn runs_programs(&self) -> bool {
            false
        }

        fn joined(&self, _client: ClientId) {}

        fn left(&self, _client: ClientId) {}
    }

    fn join(kind: ClientKind) -> (DuplexStream, broadcast::Sender<Event>) {
        let (client, backend) = tokio::io::duplex(256);
        let events = broadcast::Sender::new(4);
        tokio::spawn(attend(backend, ClientId { kind, number: 1 }, Faulty(events.clone())));
        (client, events)
    }

    async fn ask(client: &mut DuplexStream, id: u64, name: &str, input: &str) -> Value {
        let request = ToBackend::Request { id, name: name.into(), input: input.into() };
        Frame::encode(&request).unwrap().send(client).await.unwrap();
        wire::receive(client).await.unwrap()
    }

    const TOOL: &str = "invoke_java_method";

    #[tokio::test]
    async fn a_panic_ends_one_request() {
        let (mut client, _) = join(ClientKind::Mcp);
        let error = &ask(&mut client, 1, TOOL, "panic").await["Reply"]["reply"]["error"];
        assert_eq!(error["code"], "INTERNAL_ERROR");
        assert!(error["message"].as_str().unwrap().contains("a bug in Hotproof: assertion"), "{error}");
        assert_eq!(ask(&mut client, 2, TOOL, "fine").await["Reply"]["reply"]["output"], "fine");
    }

    #[tokio::test]
    async fn cancelling_a_request_or_leaving_drops_its_work() {
        let (mut client, events) = join(ClientKind::Mcp);
        assert_eq!(ask(&mut client, 1, TOOL, "hang").await, json!({"Progress": {"id": 1, "message": "hanging"}}));
        assert_eq!(events.receiver_count(), 1);
        Frame::encode(&ToBackend::Cancel { id: 1 }).unwrap().send(&mut client).await.unwrap();
        events.closed().await;

        ask(&mut client, 2, TOOL, "hang").await;
        assert_eq!(events.receiver_count(), 1);
        drop(client);
        events.closed().await;
    }

    #[tokio::test]
    async fn only_a_window_may_use_a_window_command() {
        for (kind, allowed) in [(ClientKind::Window, true), (ClientKind::Mcp, false), (ClientKind::Terminal, false)] {
            let reply = ask(&mut join(kind).0, 1, "get_snapshot", "").await;
            assert_eq!(reply["Reply"]["reply"]["error"].is_null(), allowed, "{kind:?}");
        }
    }

    #[tokio::test]
    async fn a_window_that_falls_behind_is_disconnected_rather_than_left_with_a_gap() {
        let (mut client, events) = join(ClientKind::Window);
        events.send(Event::Connections(vec![])).unwrap();
        assert!(matches!(wire::receive(&mut client).await.unwrap(), ToClient::Event(Event::Connections(_))));
        for _ in 0..100 {
            events.send(Event::Connections(vec![])).unwrap();
        }
        let end = wire::receive::<ToClient>(&mut client).await.unwrap_err();
        assert_eq!(end.kind(), std::io::ErrorKind::UnexpectedEof);
    }
}
