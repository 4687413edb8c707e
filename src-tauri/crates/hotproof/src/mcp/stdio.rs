//! Standard input and output. The library passes over a line that it cannot parse, such as one with half of a
//! surrogate pair in it, and that request would wait for ever. Here it gets JSON-RPC's parse error.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    io::{AsyncRead, ReadBuf, Stdin, Stdout},
    sync::mpsc,
};

/// The library itself refuses a longer line.
const MAX_LINE_BYTES: usize = rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
const FAULT_BACKLOG: usize = 64;

pub struct Stdio {
    inner: AsyncRwTransport<RoleServer, Watched, Stdout>,
    faults: mpsc::Receiver<ServerJsonRpcMessage>,
}

impl Stdio {
    pub fn open() -> Stdio {
        let (found, faults) = mpsc::channel(FAULT_BACKLOG);
        let input = Watched { input: tokio::io::stdin(), line: Vec::new(), faults: found };
        Stdio { inner: AsyncRwTransport::new(input, tokio::io::stdout()), faults }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            tokio::select! {
                biased;
                // In a task, since this future can be dropped at any wait.
                Some(fault) = self.faults.recv() => drop(tokio::spawn(self.inner.send(fault))),
                message = self.inner.receive() => return message,
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}

/// Looks at each line as it passes.
struct Watched {
    input: Stdin,
    line: Vec<u8>,
    faults: mpsc::Sender<ServerJsonRpcMessage>,
}

impl AsyncRead for Watched {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let (this, earlier) = (self.get_mut(), buffer.filled().len());
        ready!(Pin::new(&mut this.input).poll_read(context, buffer))?;
        for part in buffer.filled()[earlier..].split_inclusive(|byte| *byte == b'\n') {
            if this.line.len() <= MAX_LINE_BYTES {
                this.line.extend_from_slice(part);
            }
            if part.ends_with(b"\n")
                && let Some(fault) = parse_error(&std::mem::take(&mut this.line))
            {
                this.faults.try_send(fault).ok();
            }
        }
        Poll::Ready(Ok(()))
    }
}

fn parse_error(line: &[u8]) -> Option<ServerJsonRpcMessage> {
    /// What is skipped may hold any escape and nest to any depth.
    #[derive(Deserialize)]
    struct Addressed {
        id: Option<RequestId>,
    }
    if line.len() > MAX_LINE_BYTES || line.trim_ascii().is_empty() {
        return None;
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let error = serde_json::from_slice::<Value>(line).err()?;
    let id = match serde_json::from_slice(line) {
        // A notification is never answered.
        Ok(Addressed { id }) => Some(id?),
        Err(_) => None,
    };
    Some(ServerJsonRpcMessage::error(ErrorData::parse_error(format!("The message cannot be read: {error}."), None), id))
}
