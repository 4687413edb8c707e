//! What a client and the backend say to each other: JSON, in frames that start with their length.

use std::io;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::{Event, Reply};

/// Both sides must have the same. Raise the protocol number with any change to the messages below.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (protocol 2)");

const MAX_FRAME_MIB: usize = 64;
const MAX_FRAME_BYTES: usize = MAX_FRAME_MIB << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ClientKind {
    Mcp,
    Terminal,
    Window,
}

/// A connection's first frame. It and [`Welcome`] never change, so that any version can name and stop any other.
#[derive(Debug, Serialize, Deserialize)]
pub enum Greeting {
    Join {
        version: String,
        kind: ClientKind,
    },
    /// The terminal leaves.
    Stop,
}

/// The answer to a greeting. A client that has joined keeps the backend alive from here on.
#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub version: String,
    pub pid: u32,
    pub other_clients: Vec<ClientKind>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToBackend {
    Request { id: u64, name: String, input: Value },
    Cancel { id: u64 },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToClient {
    Progress { id: u64, message: String },
    Reply { id: u64, reply: Reply },
    Event(Event),
}

/// One encoded message, known to be within the limit.
#[derive(Debug)]
pub struct Frame(Vec<u8>);

impl Frame {
    pub fn encode(message: &impl Serialize) -> io::Result<Self> {
        let mut bytes = vec![0; 4];
        serde_json::to_writer(&mut bytes, message)?;
        let length = within_limit(bytes.len() - 4)? as u32;
        bytes[..4].copy_from_slice(&length.to_be_bytes());
        Ok(Self(bytes))
    }

    pub async fn send(&self, to: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        to.write_all(&self.0).await
    }
}

/// Reads one message. Dropping the future can leave the stream in the middle of a frame.
pub async fn receive<T: DeserializeOwned>(from: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    let mut bytes = vec![0; within_limit(from.read_u32().await? as usize)?];
    from.read_exact(&mut bytes).await?;
    serde_json::from_slice(&bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

fn within_limit(length: usize) -> io::Result<usize> {
    if length > MAX_FRAME_BYTES {
        let message = format!("it has {length} bytes, and the limit is {MAX_FRAME_MIB} MiB");
        return Err(io::Error::new(io::ErrorKind::InvalidData, message));
    }
    Ok(length)
}

#[cfg(test)]
mod tests {
    use hotproof_fuzz::{Fuzz, MIB, framed};
    use serde_json::json;

    use super::*;
    use crate::{CommandSpec, ToolError, input, run::RunInput};

    #[tokio::test]
    async fn an_oversized_frame_is_refused_by_its_length_alone() {
        let error = receive::<Value>(&mut &[0xff; 4][..]).await.unwrap_err();
        assert_eq!(error.to_string(), "it has 4294967295 bytes, and the limit is 64 MiB");
    }

    #[tokio::test]
    async fn the_greetings_keep_the_form_that_every_version_reads() {
        let mut sent = Vec::new();
        let join = Greeting::Join { version: "v".into(), kind: ClientKind::Mcp };
        for greeting in [Greeting::Stop, join] {
            Frame::encode(&greeting).unwrap().send(&mut sent).await.unwrap();
        }
        assert_eq!(sent, b"\0\0\0\x06\"Stop\"\0\0\0\x25{\"Join\":{\"version\":\"v\",\"kind\":\"Mcp\"}}");
    }

    /// A request counts only if its input can be read too.
    async fn is_understood(stream: &[u8]) -> bool {
        match receive(&mut { stream }).await {
            Ok(ToBackend::Request { name, input, .. }) => {
                CommandSpec::find(&name).and_then(|command| input::read::<RunInput>(command, input)).is_ok()
            }
            Ok(ToBackend::Cancel { .. }) => true,
            Err(_) => {
                receive::<ToClient>(&mut { stream }).await.is_ok() || receive::<Greeting>(&mut { stream }).await.is_ok()
            }
        }
    }

    #[test]
    fn fuzz_the_messages_of_both_sides() {
        let input = json!({
            "className": "a.B", "methodName": "c", "port": "5005", "waitMillis": 100.0, "parameterTypes": "[\"int\"]",
            "argsJson": [1, {"a": "x"}], "resultView": "json", "headers": {"A": "b"}, "traceMethodDTO": {"traceSQL": true},
        });
        let messages = [
            json!(Greeting::Join { version: VERSION.into(), kind: ClientKind::Mcp }),
            json!(ToBackend::Request { id: 1, name: "run_and_invoke".into(), input }),
            json!(ToBackend::Cancel { id: 1 }),
            json!(ToClient::Reply { id: 1, reply: ToolError::invalid("No.").hint("Yes.").into() }),
        ]
        .map(|message| message.to_string());
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        Fuzz { name: "backend-message", rounds: 10_000, memory: 4 * MIB }
            .bytes(&messages, |body| runtime.block_on(is_understood(&framed(body))));
        Fuzz { name: "backend-stream", rounds: 5_000, memory: MAX_FRAME_BYTES + MIB }
            .bytes(&messages.map(|body| framed(body.as_bytes())), |stream| runtime.block_on(is_understood(stream)));
    }
}
