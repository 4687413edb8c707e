//! The channel to Hotproof's agent in a target JVM, as docs/agent-protocol.md describes it.

mod files;
#[cfg(test)]
mod fuzz;
pub mod messages;

use std::{
    collections::HashMap,
    io,
    net::Ipv4Addr,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{json, value::RawValue};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream},
    net::TcpStream,
    sync::{mpsc, oneshot, watch},
};

pub use files::{Endpoint, JAR, agent_option, check_room, class_file, endpoint_folder, install};
use messages::{EndedRequest, Hello, Records};

const PROTOCOL_VERSION: u32 = 1;
const MAX_FRAME: usize = 64 << 20;
const MAX_QUEUED_REQUESTS: usize = 64;
/// More than end during a long reload. Past it, requests go uncounted.
const MAX_ENDED_REQUESTS: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("{message}")]
    Refused { code: String, message: String, options: Vec<String> },
    #[error("The JVM has ended, or its agent closed the connection.")]
    Closed,
    #[error("The JVM did not answer within {0:?}. It may be held by a debugger, or short of memory.")]
    Timeout(Duration),
    #[error("The request is over the limit of 64 MiB.")]
    TooLarge,
    #[error("The agent's answer could not be read: {0}. It may be from another version of Hotproof.")]
    Unreadable(#[from] serde_json::Error),
}

type Answer = Result<Box<RawValue>, AgentError>;

/// The requests that wait for an answer; None once the channel has closed.
type Waiting = Arc<Mutex<Option<HashMap<u64, oneshot::Sender<Answer>>>>>;

pub struct Agent {
    frames: mpsc::Sender<Vec<u8>>,
    waiting: Waiting,
    next_id: AtomicU64,
    closed: watch::Sender<bool>,
    ended: tokio::sync::Mutex<mpsc::Receiver<EndedRequest>>,
}

#[derive(Deserialize)]
struct Incoming {
    id: Option<u64>,
    ok: Option<Box<RawValue>>,
    error: Option<Refusal>,
    event: Option<String>,
    #[serde(default)]
    requests: Vec<EndedRequest>,
}

#[derive(Deserialize)]
struct Refusal {
    code: String,
    message: String,
    #[serde(default)]
    options: Vec<String>,
}

impl Agent {
    pub async fn connect(
        endpoint: &Endpoint,
        project: &str,
        timeout: Duration,
        on_records: impl Fn(Records) + Send + 'static,
    ) -> Result<(Agent, Hello), AgentError> {
        // A killed JVM leaves its file behind, and anyone can take its port.
        if hotproof_host::is_another_users(endpoint.port, None) {
            return Err(AgentError::Closed);
        }
        let connecting = tokio::time::timeout(timeout, TcpStream::connect((Ipv4Addr::LOCALHOST, endpoint.port)));
        let stream = connecting.await.map_err(|_| AgentError::Timeout(timeout))?.map_err(|_| AgentError::Closed)?;
        stream.set_nodelay(true).map_err(|_| AgentError::Closed)?;
        let (reader, writer) = stream.into_split();
        Agent::over(BufReader::new(reader), writer, on_records).greet(&endpoint.secret, project, timeout).await
    }

    /// Through the debugger's tunnel, which asks for no secret.
    pub async fn through(
        tunnel: DuplexStream,
        project: &str,
        timeout: Duration,
        on_records: impl Fn(Records) + Send + 'static,
    ) -> Result<(Agent, Hello), AgentError> {
        let (reader, writer) = tokio::io::split(tunnel);
        Agent::over(reader, writer, on_records).greet("", project, timeout).await
    }

    async fn greet(self, secret: &str, project: &str, timeout: Duration) -> Result<(Agent, Hello), AgentError> {
        let greeting = json!({"version": PROTOCOL_VERSION, "secret": secret, "project": project});
        let hello = self.request("hello", greeting, timeout).await?;
        Ok((self, hello))
    }

    fn over(
        reader: impl AsyncRead + Unpin + Send + 'static,
        writer: impl AsyncWrite + Unpin + Send + 'static,
        on_records: impl Fn(Records) + Send + 'static,
    ) -> Agent {
        let (frames, outgoing) = mpsc::channel(MAX_QUEUED_REQUESTS);
        let waiting: Waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let (ending, ended) = mpsc::channel(MAX_ENDED_REQUESTS);
        let (next_id, closed) = (1.into(), watch::Sender::new(false));
        let agent = Agent { frames, waiting: waiting.clone(), next_id, closed, ended: ended.into() };
        let closed = agent.closed.clone();
        tokio::spawn(async move {
            let mut closing = closed.subscribe();
            tokio::select! {
                Err(error) = receive(reader, &waiting, on_records, ending) => tracing::debug!("the agent channel ended: {error}"),
                _ = send(writer, outgoing) => {}
                _ = closing.wait_for(|closed| *closed) => {}
            }
            closed.send_replace(true);
            waiting.lock().take();
        });
        agent
    }

    pub async fn request<T: DeserializeOwned>(
        &self,
        op: &str,
        body: impl Serialize,
        timeout: Duration,
    ) -> Result<T, AgentError> {
        #[derive(Serialize)]
        struct Request<'a, B> {
            id: u64,
            op: &'a str,
            #[serde(flatten)]
            body: B,
        }
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let frame = serde_json::to_vec(&Request { id, op, body })?;
        if frame.len() > MAX_FRAME {
            return Err(AgentError::TooLarge);
        }
        let (sender, receiver) = oneshot::channel();
        {
            let mut waiting = self.waiting.lock();
            let waiting = waiting.as_mut().ok_or(AgentError::Closed)?;
            waiting.retain(|_, sender| !sender.is_closed());
            waiting.insert(id, sender);
        }
        let exchange = async {
            self.frames.send(frame).await.map_err(|_| AgentError::Closed)?;
            receiver.await.map_err(|_| AgentError::Closed)?
        };
        let answer = tokio::time::timeout(timeout, exchange).await.map_err(|_| AgentError::Timeout(timeout))??;
        Ok(serde_json::from_str(answer.get())?)
    }

    /// Waits for HTTP requests of others to end. None once the channel has closed.
    pub async fn ended_requests(&self) -> Option<Vec<EndedRequest>> {
        let mut requests = Vec::new();
        self.ended.lock().await.recv_many(&mut requests, MAX_ENDED_REQUESTS).await;
        (!requests.is_empty()).then_some(requests)
    }

    pub fn is_closed(&self) -> bool {
        *self.closed.borrow()
    }

    pub async fn closed(&self) {
        let _ = self.closed.subscribe().wait_for(|closed| *closed).await;
    }

    pub fn close(&self) {
        self.closed.send_replace(true);
    }
}

async fn send(mut writer: impl AsyncWrite + Unpin, mut frames: mpsc::Receiver<Vec<u8>>) -> io::Result<()> {
    while let Some(frame) = frames.recv().await {
        writer.write_all(&[&(frame.len() as u32).to_be_bytes()[..], &frame].concat()).await?;
    }
    Ok(())
}

async fn receive(
    mut reader: impl AsyncRead + Unpin,
    waiting: &Waiting,
    on_records: impl Fn(Records),
    ending: mpsc::Sender<EndedRequest>,
) -> io::Result<()> {
    loop {
        let length = reader.read_u32().await? as usize;
        if length > MAX_FRAME {
            return Err(io::Error::other(format!("a frame of {length} bytes")));
        }
        let mut frame = vec![0; length];
        reader.read_exact(&mut frame).await?;
        let incoming: Incoming = serde_json::from_slice(&frame)?;
        let answer = match (incoming.ok, incoming.error) {
            (Some(ok), _) => Ok(ok),
            (None, Some(Refusal { code, message, options })) => Err(AgentError::Refused { code, message, options }),
            (None, None) => {
                if incoming.event.as_deref() == Some("records") {
                    on_records(serde_json::from_slice(&frame)?);
                }
                incoming.requests.into_iter().for_each(|request| drop(ending.try_send(request)));
                continue;
            }
        };
        if let Some(sender) = incoming.id.and_then(|id| waiting.lock().as_mut()?.remove(&id)) {
            let _ = sender.send(answer);
        }
    }
}
