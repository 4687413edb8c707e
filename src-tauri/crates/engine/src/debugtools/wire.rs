//! The DebugTools agent's TCP port: frames of JSON that start a method, and bring its result.

use std::{collections::HashMap, io, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
    sync::{mpsc, oneshot, watch},
};

const MAGIC: [u8; 4] = [0x01, 0x34, 0xD8, 0x7C];
const MAX_BODY: usize = 32 << 20;
const HEARTBEAT_EVERY: Duration = Duration::from_secs(10);
const MAX_QUEUED: usize = 64;
const MAX_STREAM_ITEMS: usize = 1000;
const MAX_STREAM_BYTES: usize = 1 << 20;

const HEARTBEAT: u8 = 1;
const HEARTBEAT_REPLY: u8 = 2;
const RUN: u8 = 3;
const RUN_REPLY: u8 = 4;
const FREE_RESULT: u8 = 7;
const STREAM_EVENT: u8 = 15;
const CANCEL_STREAM: u8 = 16;

#[derive(Debug, thiserror::Error)]
pub enum WireError {
    #[error("The JVM ended, or DebugTools closed the connection, before the call returned. The method may have run.")]
    Closed,
    #[error("The call is over DebugTools' limit of 32 MiB.")]
    TooLarge,
}

/// A reply to a call, or one event of a streamed result.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Reply {
    identity: String,
    pub result_class_type: Option<String>,
    pub print_result: Option<String>,
    pub throwable: Option<String>,
    /// Names a result that the agent keeps until it is freed.
    pub offset_path: Option<String>,
    pub duration: Option<f64>,
    event_type: Option<String>,
    data: Value,
    #[serde(skip)]
    pub stream: Option<Stream>,
}

#[derive(Default)]
pub struct Stream {
    pub items: Vec<Value>,
    bytes: usize,
    /// It was cancelled before its end.
    pub cut: bool,
}

struct Pending {
    stream: Stream,
    reply: oneshot::Sender<Reply>,
}

/// The calls that wait, by identity; None once the socket has closed.
type Waiting = Arc<Mutex<Option<HashMap<String, Pending>>>>;

pub struct Wire {
    frames: mpsc::Sender<Vec<u8>>,
    waiting: Waiting,
    closed: watch::Sender<bool>,
}

impl Wire {
    /// The protocol has no handshake, so a heartbeat shows that the peer speaks it.
    pub async fn over(mut stream: TcpStream) -> io::Result<Wire> {
        stream.set_nodelay(true)?;
        stream.write_all(&frame(HEARTBEAT, &[])).await?;
        while read_frame(&mut stream).await?.0 != HEARTBEAT_REPLY {}
        let (frames, outgoing) = mpsc::channel(MAX_QUEUED);
        let wire =
            Wire { frames, waiting: Arc::new(Mutex::new(Some(HashMap::new()))), closed: watch::Sender::new(false) };
        let (frames, waiting, closed) = (wire.frames.clone(), wire.waiting.clone(), wire.closed.clone());
        tokio::spawn(async move {
            let ((reader, writer), mut closing) = (stream.split(), closed.subscribe());
            tokio::select! {
                Err(error) = receive(reader, &waiting, &frames) => tracing::debug!("DebugTools' socket ended: {error}"),
                _ = send(writer, outgoing) => {}
                _ = closing.wait_for(|closed| *closed) => {}
            }
            closed.send_replace(true);
            waiting.lock().take();
        });
        Ok(wire)
    }

    /// Some faults get no reply at all, so the caller keeps a deadline.
    pub async fn run(&self, identity: &str, request: &impl Serialize) -> Result<Reply, WireError> {
        let body = serde_json::to_vec(request).ok().filter(|body| body.len() <= MAX_BODY).ok_or(WireError::TooLarge)?;
        let (reply, replied) = oneshot::channel();
        {
            let mut waiting = self.waiting.lock();
            let waiting = waiting.as_mut().ok_or(WireError::Closed)?;
            waiting.retain(|_, pending| !pending.reply.is_closed());
            waiting.insert(identity.to_owned(), Pending { stream: Stream::default(), reply });
        }
        self.frames.send(frame(RUN, &body)).await.map_err(|_| WireError::Closed)?;
        replied.await.map_err(|_| WireError::Closed)
    }

    pub async fn free(&self, offset_path: &str) {
        let _ = self.frames.send(frame(FREE_RESULT, json!({"fieldOffset": offset_path}).to_string().as_bytes())).await;
    }

    pub fn is_closed(&self) -> bool {
        *self.closed.borrow()
    }

    pub async fn closed(&self) {
        let _ = self.closed.subscribe().wait_for(|closed| *closed).await;
    }

    /// Only closes the socket. The protocol's own command for leaving stops the agent for everyone.
    pub fn close(&self) {
        self.closed.send_replace(true);
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        self.close();
    }
}

fn frame(command: u8, body: &[u8]) -> Vec<u8> {
    let (version, serializer, success) = (0, 1, 1);
    [&MAGIC, &[version, serializer, command, success], &(body.len() as u32).to_be_bytes(), body].concat()
}

async fn read_frame(reader: &mut (impl AsyncRead + Unpin)) -> io::Result<(u8, Vec<u8>)> {
    let mut header = [0; 8];
    reader.read_exact(&mut header).await?;
    if header[..4] != MAGIC {
        return Err(io::Error::other("it speaks another protocol"));
    }
    let length = reader.read_u32().await? as usize;
    if length > MAX_BODY {
        return Err(io::Error::other(format!("it sent a frame of {length} bytes")));
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body).await?;
    Ok((header[6], body))
}

async fn send(mut writer: impl AsyncWrite + Unpin, mut frames: mpsc::Receiver<Vec<u8>>) -> io::Result<()> {
    loop {
        match tokio::time::timeout(HEARTBEAT_EVERY, frames.recv()).await {
            Ok(Some(frame)) => writer.write_all(&frame).await?,
            Ok(None) => return Ok(()),
            Err(_) => writer.write_all(&frame(HEARTBEAT, &[])).await?,
        }
    }
}

async fn receive(
    mut reader: impl AsyncRead + Unpin,
    waiting: &Waiting,
    frames: &mpsc::Sender<Vec<u8>>,
) -> io::Result<()> {
    loop {
        let (command, body) = read_frame(&mut reader).await?;
        if command != RUN_REPLY && command != STREAM_EVENT {
            continue;
        }
        let mut reply: Reply = serde_json::from_str(&String::from_utf8_lossy(&body))?;
        let mut waiting = waiting.lock();
        let Some(waiting) = waiting.as_mut() else { return Ok(()) };
        let Some(mut pending) = waiting.remove(&reply.identity) else { continue };
        if command == STREAM_EVENT {
            let stream = &mut pending.stream;
            stream.cut = reply.event_type.as_deref() == Some("CANCELLED");
            if reply.event_type.as_deref() == Some("NEXT") {
                stream.items.push(reply.data.take());
                stream.bytes += body.len();
                if stream.items.len() < MAX_STREAM_ITEMS && stream.bytes < MAX_STREAM_BYTES {
                    waiting.insert(reply.identity, pending);
                    continue;
                }
                stream.cut = true;
                let _ =
                    frames.try_send(frame(CANCEL_STREAM, json!({"identity": reply.identity}).to_string().as_bytes()));
            }
            reply.stream = Some(pending.stream);
        }
        let _ = pending.reply.send(reply);
    }
}

#[cfg(test)]
mod tests {
    use hotproof_fuzz::{Fuzz, MIB};

    use super::*;

    /// What the real agent answered to each call, frame by frame.
    fn recorded_streams() -> Vec<Vec<u8>> {
        let file = std::fs::read("../../../tests/debugtools/recording.json").unwrap();
        let exchanges = serde_json::from_slice::<Value>(&file).unwrap()["tcp"].take();
        let bytes = |written: &Value| {
            let (header, body) = written.as_str().unwrap().split_once(' ').unwrap();
            frame(u8::from_str_radix(&header[12..14], 16).unwrap(), body.as_bytes())
        };
        let answers = exchanges.as_object().unwrap().values().filter(|it| it.to_string().contains("call-00000000"));
        answers.map(|frames| frames.as_array().unwrap().iter().flat_map(bytes).collect()).collect()
    }

    #[test]
    fn fuzz_the_replies() {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        Fuzz { name: "debugtools", rounds: 4_000, memory: MAX_BODY + MIB }.bytes(&recorded_streams(), |stream| {
            let (reply, mut replied) = oneshot::channel();
            let calls = HashMap::from([("call-00000000".into(), Pending { stream: Stream::default(), reply })]);
            let waiting = Arc::new(Mutex::new(Some(calls)));
            runtime.block_on(receive(stream, &waiting, &mpsc::channel(1).0)).unwrap_err();
            replied.try_recv().is_ok()
        });
    }
}
