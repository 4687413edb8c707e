//! What a call needs on the JVM's own machine, which the agent does for us: reaching its web server, and having files.

use std::{convert::Infallible, fs::File, io::Read, path::Path, time::Duration};

use hotproof_api::{ErrorCode, InvocationId, ToolError};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

use crate::{
    Engine,
    agent::{
        Agent, AgentError,
        messages::{Argument, Bytes},
    },
    connection::agent_error,
    web::client::Link,
    work,
};

const CHUNK: usize = 128 << 10;
/// A server may stand at a breakpoint for any time. The call keeps its own deadline.
const RELAY_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_FILE_MIB: u64 = 32;

#[derive(Deserialize)]
struct Chunk {
    bytes: Bytes,
}

#[derive(Deserialize)]
struct Put {
    path: String,
}

fn failed(error: AgentError) -> ToolError {
    agent_error(error, ErrorCode::InvocationFailed)
}

/// Runs `exchange` on a socket that the agent has opened to its JVM's own server.
pub async fn relayed<T, F: Future<Output = Result<T, ToolError>>>(
    agent: &Agent,
    id: &InvocationId,
    port: u16,
    exchange: impl FnOnce(Link) -> F,
) -> Result<T, ToolError> {
    let (theirs, ours) = tokio::io::duplex(CHUNK);
    let link = Link::over(theirs).await.map_err(ToolError::internal)?;
    let about = json!({"invocationId": id, "port": port});
    agent.request::<IgnoredAny>("relay_open", &about, work::DEFAULT_WAIT).await.map_err(failed)?;
    let outcome = tokio::select! {
        outcome = exchange(link) => outcome,
        never = carry(agent, id, ours) => match never {},
    };
    // The agent closes it too when the channel has ended.
    let _ = agent.request::<IgnoredAny>("relay_close", &about, work::DEFAULT_WAIT).await;
    outcome
}

/// A failure shows as the end of the stream, as it would on a socket.
async fn carry(agent: &Agent, id: &InvocationId, stream: DuplexStream) -> Infallible {
    let (mut reading, mut writing) = tokio::io::split(stream);
    let request = async {
        let (mut buffer, mut is_open) = (vec![0; CHUNK], true);
        // A server may answer and close without reading all, and then the rest is dropped.
        while let Ok(count @ 1..) = reading.read(&mut buffer).await {
            let chunk = json!({"invocationId": id, "bytes": Bytes(buffer[..count].into())});
            is_open = is_open && agent.request::<IgnoredAny>("relay_write", chunk, RELAY_TIMEOUT).await.is_ok();
        }
    };
    let answer = async {
        while let Ok(Chunk { bytes }) = agent.request("relay_read", json!({"invocationId": id}), RELAY_TIMEOUT).await {
            if bytes.0.is_empty() || writing.write_all(&bytes.0).await.is_err() {
                break;
            }
        }
        let _ = writing.shutdown().await;
    };
    tokio::join!(request, answer);
    std::future::pending().await
}

/// Sends the project's files that arguments name, and names their copies instead. An absolute path is the target's own.
pub async fn send_files(engine: &Engine, agent: &Agent, arguments: &mut [Argument]) -> Result<(), ToolError> {
    for argument in arguments.iter_mut().filter(|argument| argument.kind == "file") {
        let Ok(mut content) = serde_json::from_str::<Value>(argument.content.get()) else { continue };
        let paths = match &mut content {
            Value::Array(paths) => &mut paths[..],
            one => std::slice::from_mut(one),
        };
        for path in paths {
            let Some(given) = path.as_str().filter(|it| Path::new(it).is_relative() && !it.starts_with('/')) else {
                continue;
            };
            let file = engine.root.join(given);
            let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let bytes = work::blocking(move || read(&file)).await?.map_err(|error| {
                ToolError::invalid(format!("The project's file {given} cannot be sent to the JVM: {error}."))
                    .hint("An absolute path names a file on the JVM's own machine.")
            })?;
            let put = agent.request::<Put>("put_file", json!({"name": name, "bytes": bytes}), work::LONGEST_WAIT);
            *path = put.await.map_err(failed)?.path.into();
        }
        let rewritten = serde_json::value::to_raw_value(&content);
        argument.content = rewritten.map_err(|error| ToolError::internal(error.to_string()))?;
    }
    Ok(())
}

fn read(file: &Path) -> std::io::Result<Bytes> {
    if !file.metadata()?.is_file() {
        return Err(std::io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(file)?.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_MIB << 20 {
        return Err(std::io::Error::other(format!("it is over the limit of {MAX_FILE_MIB} MiB")));
    }
    Ok(Bytes(bytes.into()))
}
