//! A connection to a project's backend, which carries any number of requests at once.

use std::{
    collections::HashMap,
    io,
    path::Path,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use serde_json::Value;
use tokio::{
    sync::{broadcast, mpsc, oneshot},
    task::AbortHandle,
    time::{Instant, sleep, timeout},
};

use super::{
    endpoint::{Endpoint, Stream, home},
    wire::{self, ClientKind, Frame, Greeting, ToBackend, ToClient, VERSION, Welcome},
};
use crate::{ErrorCode, Event, Reply, ToolError};

/// Long enough for an earlier backend to stop its programs and give way.
const PATIENCE: Duration = Duration::from_secs(60);
/// Doubles each time. A new backend can have served another client and ended before this one gets in.
const FIRST_START_PAUSE: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(15);
const EVENT_BACKLOG: usize = 256;
const PROGRESS_BACKLOG: usize = 64;
/// Below the JSON reader's own limit, past which the backend could not even tell whose request it was.
const MAX_NESTING: usize = 100;

#[derive(Debug)]
struct Waiter {
    progress: mpsc::Sender<String>,
    reply: oneshot::Sender<Reply>,
}

/// The requests that await a reply.
#[derive(Clone, Debug, Default)]
struct Waiters(Arc<Mutex<HashMap<u64, Waiter>>>);

impl Waiters {
    fn lock(&self) -> MutexGuard<'_, HashMap<u64, Waiter>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dropping it leaves the backend.
#[derive(Debug)]
pub struct Client {
    endpoint: Endpoint,
    /// Holds at most a request and its cancellation for each call.
    outgoing: mpsc::UnboundedSender<Frame>,
    waiters: Waiters,
    events: broadcast::Receiver<Event>,
    next_id: AtomicU64,
    exchange: AbortHandle,
}

impl Client {
    /// Joins the backend of `root`. When none answers it calls `start`, more than once if need be, and waits.
    pub async fn connect(
        root: &Path,
        kind: ClientKind,
        start: impl Fn() -> Result<(), ToolError> + Send + Sync,
    ) -> Result<Client, ToolError> {
        Self::connect_to(Endpoint::new(&home()?, root), kind, start).await
    }

    async fn connect_to(
        endpoint: Endpoint,
        kind: ClientKind,
        start: impl Fn() -> Result<(), ToolError> + Send + Sync,
    ) -> Result<Client, ToolError> {
        let greeting = Greeting::Join { version: VERSION.into(), kind };
        let joining = async {
            let (mut next_start, mut pause) = (Instant::now(), FIRST_START_PAUSE);
            loop {
                // With the lock free, whatever listens at the recorded address is no backend.
                if endpoint.is_held()
                    && let Ok(joined) = greet(&endpoint, &greeting).await
                {
                    return Ok(joined);
                }
                if Instant::now() >= next_start && !endpoint.is_held() {
                    start()?;
                    next_start = Instant::now() + pause;
                    pause *= 2;
                }
                sleep(POLL).await;
            }
        };
        let (stream, welcome) = timeout(PATIENCE, joining).await.map_err(|_| overdue(&endpoint, "answer"))??;
        if welcome.version != VERSION {
            let Welcome { version, pid, .. } = welcome;
            let message = format!("This project's backend (pid {pid}) is Hotproof {version}, and this is {VERSION}.");
            return Err(ToolError::internal(message)
                .hint("Close the other Hotproof clients of this project, run `hotproof stop`, and try again."));
        }

        let (outgoing, to_send) = mpsc::unbounded_channel();
        let (publish, events) = broadcast::channel(EVENT_BACKLOG);
        let waiters = Waiters::default();
        let exchange = tokio::spawn(exchange(stream, to_send, waiters.clone(), publish)).abort_handle();
        Ok(Client { endpoint, outgoing, waiters, events, next_id: AtomicU64::new(1), exchange })
    }

    /// Runs a command. Dropping the future cancels it.
    pub async fn call(&self, name: &str, input: Value, progress: impl Fn(&str) + Send + Sync) -> Reply {
        if nests_deeper_than(&input, MAX_NESTING) {
            return ToolError::invalid(format!("The input nests more than {MAX_NESTING} levels deep.")).into();
        }
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let request = match Frame::encode(&ToBackend::Request { id, name: name.into(), input }) {
            Ok(request) => request,
            Err(error) => return ToolError::invalid(format!("The request cannot be sent: {error}.")).into(),
        };
        let (progress_sender, mut messages) = mpsc::channel(PROGRESS_BACKLOG);
        let (reply_sender, mut reply) = oneshot::channel();
        self.waiters.lock().insert(id, Waiter { progress: progress_sender, reply: reply_sender });
        let _cancel = CancelOnDrop { client: self, id };
        if self.outgoing.send(request).is_err() {
            return self.lost(name).retryable().into();
        }
        loop {
            tokio::select! {
                biased;
                Some(message) = messages.recv() => progress(&message),
                reply = &mut reply => return reply.unwrap_or_else(|_| self.lost(name).into()),
            }
        }
    }

    /// The events from now on; only a window gets any. After `Lagged`, take a new snapshot.
    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.events.resubscribe()
    }

    /// Waits until the backend has ended, or has dropped a window that fell too far behind its events.
    pub async fn closed(&self) {
        self.outgoing.closed().await;
    }

    pub fn is_closed(&self) -> bool {
        self.outgoing.is_closed()
    }

    fn lost(&self, name: &str) -> ToolError {
        ToolError::internal(format!("The backend went away before it answered {name}."))
            .hint("The next request starts a new backend. Check what this one did before you repeat it.")
            .detail("log", self.endpoint.log_file().display())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.exchange.abort();
    }
}

struct CancelOnDrop<'a> {
    client: &'a Client,
    id: u64,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        let unanswered = self.client.waiters.lock().remove(&self.id).is_some();
        if unanswered && let Ok(cancel) = Frame::encode(&ToBackend::Cancel { id: self.id }) {
            self.client.outgoing.send(cancel).ok();
        }
    }
}

/// Makes the terminal leave the backend of `root`, and waits for its end unless other clients keep it alive.
/// `None` when there is no backend.
pub async fn stop(root: &Path) -> Result<Option<Welcome>, ToolError> {
    let endpoint = Endpoint::new(&home()?, root);
    let stopping = async {
        let mut answer = None;
        while endpoint.is_held() {
            if let Ok((_, welcome)) = greet(&endpoint, &Greeting::Stop).await {
                if !welcome.other_clients.is_empty() {
                    return Some(welcome);
                }
                answer = Some(welcome);
            }
            sleep(POLL).await;
        }
        answer
    };
    timeout(PATIENCE, stopping).await.map_err(|_| overdue(&endpoint, "stop"))
}

async fn greet(endpoint: &Endpoint, greeting: &Greeting) -> io::Result<(Stream, Welcome)> {
    let mut stream = endpoint.dial().await?;
    Frame::encode(greeting)?.send(&mut stream).await?;
    let welcome = wire::receive(&mut stream).await?;
    Ok((stream, welcome))
}

fn overdue(endpoint: &Endpoint, verb: &str) -> ToolError {
    ToolError::new(ErrorCode::Timeout, format!("The backend did not {verb} within {} s.", PATIENCE.as_secs()))
        .hint(format!("Its log is {}.", endpoint.log_file().display()))
        .retryable()
}

async fn exchange(
    stream: Stream,
    mut to_send: mpsc::UnboundedReceiver<Frame>,
    waiters: Waiters,
    publish: broadcast::Sender<Event>,
) {
    let (mut reader, mut writer) = tokio::io::split(stream);
    let sending = async {
        while let Some(frame) = to_send.recv().await
            && frame.send(&mut writer).await.is_ok()
        {}
    };
    let receiving = async {
        while let Ok(message) = wire::receive(&mut reader).await {
            match message {
                ToClient::Progress { id, message } => {
                    waiters.lock().get(&id).map(|waiter| waiter.progress.try_send(message));
                }
                ToClient::Reply { id, reply } => {
                    waiters.lock().remove(&id).map(|waiter| waiter.reply.send(reply).ok());
                }
                ToClient::Event(event) => drop(publish.send(event)),
            }
        }
    };
    tokio::select! {
        () = sending => {}
        () = receiving => {}
    }
    // In this order, a call either fails to send or has its waiter cleared.
    drop(to_send);
    waiters.lock().clear();
}

fn nests_deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|item| nests_deeper_than(item, levels - 1)),
        Value::Object(fields) => levels == 0 || fields.values().any(|field| nests_deeper_than(field, levels - 1)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Connects to a scripted backend of `version`, whose home is too long for a socket path.
    async fn connect(version: &str) -> (Result<Client, ToolError>, Stream) {
        let scratch = tempfile::tempdir().unwrap();
        let endpoint = Endpoint::new(&scratch.path().join("long".repeat(40)), Path::new("project"));
        let held = endpoint.try_hold().unwrap().unwrap();
        let listener = endpoint.listen(&held).unwrap();
        let backend = async {
            let mut stream = listener.accept().await.unwrap();
            wire::receive::<Greeting>(&mut stream).await.unwrap();
            send(&mut stream, &Welcome { version: version.into(), pid: 7, other_clients: vec![] }).await;
            stream
        };
        tokio::join!(Client::connect_to(endpoint, ClientKind::Mcp, || panic!("a backend is there")), backend)
    }

    async fn send(stream: &mut Stream, message: &impl serde::Serialize) {
        Frame::encode(message).unwrap().send(stream).await.unwrap();
    }

    async fn next_request(stream: &mut Stream) -> (u64, Value) {
        let ToBackend::Request { id, input, .. } = wire::receive(stream).await.unwrap() else { panic!("no request") };
        (id, input)
    }

    #[tokio::test]
    async fn a_backend_of_another_version_is_named() {
        let message = connect("0.0.1 (protocol 0)").await.0.unwrap_err().message;
        assert!(message.starts_with("This project's backend (pid 7) is Hotproof 0.0.1 (protocol 0), and"), "{message}");
    }

    #[tokio::test]
    async fn replies_and_progress_find_their_request_in_any_order() {
        let (client, mut stream) = connect(VERSION).await;
        let client = client.unwrap();
        let backend = async {
            for (id, input) in [next_request(&mut stream).await, next_request(&mut stream).await].into_iter().rev() {
                send(&mut stream, &ToClient::Progress { id, message: input.to_string() }).await;
                send(&mut stream, &ToClient::Reply { id, reply: input.into() }).await;
            }
        };
        let call = async |number: u8| {
            let heard = Mutex::new(String::new());
            let reply = client.call("echo", json!(number), |message| *heard.lock().unwrap() += message).await;
            (reply.output.unwrap(), heard.into_inner().unwrap())
        };
        let (first, second, ()) = tokio::join!(call(1), call(2), backend);
        assert_eq!([first, second], [(json!(1), "1".into()), (json!(2), "2".into())]);
    }

    #[tokio::test]
    async fn dropping_a_call_cancels_it() {
        let (client, mut stream) = connect(VERSION).await;
        let client = client.unwrap();
        let (sent, _) = tokio::select! {
            reply = client.call("slow", Value::Null, |_| ()) => panic!("{reply:?}"),
            request = next_request(&mut stream) => request,
        };
        assert!(matches!(wire::receive(&mut stream).await.unwrap(), ToBackend::Cancel { id } if id == sent));
    }

    #[tokio::test]
    async fn a_lost_backend_ends_every_wait_and_only_an_unsent_request_is_retryable() {
        let (client, mut stream) = connect(VERSION).await;
        let client = client.unwrap();
        let mut events = client.events();
        let dying = async move { next_request(&mut stream).await };
        let (sent, ..) = tokio::join!(client.call("a", Value::Null, |_| ()), dying, client.closed());
        let unsent = client.call("b", Value::Null, |_| ()).await;
        assert_eq!((sent.error.unwrap().retryable, unsent.error.unwrap().retryable), (false, true));
        assert_eq!(events.recv().await.unwrap_err(), broadcast::error::RecvError::Closed);
    }

    #[tokio::test]
    async fn input_that_nests_too_deep_is_refused_before_it_is_sent() {
        let (client, _stream) = connect(VERSION).await;
        let deep = (0..=MAX_NESTING).fold(Value::Null, |inner, _| json!([inner]));
        let error = client.unwrap().call("a", deep, |_| ()).await.error.unwrap();
        assert_eq!(error.message, "The input nests more than 100 levels deep.");
    }
}
