//! Requests to a running JVM. A transport provides `load_agent` and `debug_port`.

#[cfg(any(test, windows))]
#[cfg_attr(unix, allow(dead_code))]
mod jcmd;
#[cfg(unix)]
mod socket;

use std::path::Path;
use std::time::Duration;

#[cfg(windows)]
use jcmd as transport;
#[cfg(unix)]
use socket as transport;

use crate::error::HostError;
use crate::jvm::Jvm;

/// HotSpot drops a request with a longer argument, without a word.
const MAX_ARGUMENT_LENGTH: usize = 1024;

/// Loads a Java agent into a running JVM, and returns when its `agentmain` has.
pub async fn load_agent(pid: u32, jar: &Path, argument: &str, timeout: Duration) -> Result<(), HostError> {
    let invalid = |reason: &str| HostError::InvalidAgent { jar: jar.to_owned(), reason: reason.to_owned() };
    let absolute = std::path::absolute(jar).ok().filter(|jar| jar.is_file());
    let absolute = absolute.ok_or_else(|| invalid("there is no such file"))?;
    let path = absolute.to_str().filter(|path| !path.contains('='));
    let path = path.ok_or_else(|| invalid("a JVM needs a UTF-8 path without `=`; move the file"))?;
    if argument.contains('\0') {
        return Err(invalid("its argument holds a NUL character"));
    }
    if path.len() + 1 + argument.len() > MAX_ARGUMENT_LENGTH {
        return Err(invalid("its path and argument together are longer than 1,023 bytes; use shorter folders"));
    }
    let reply = within(pid, timeout, transport::load_agent(pid, path, argument)).await?;
    check_load_reply(pid, &reply)
}

/// Where the JVM's JDWP agent waits for a debugger. `None` when it has no such agent, or a debugger already.
pub async fn debug_address(pid: u32, timeout: Duration) -> Result<Option<(String, u16)>, HostError> {
    let Some(port) = within(pid, timeout, transport::debug_port(pid)).await? else { return Ok(None) };
    let configured = Jvm::find(pid)?.command_line().debug_address();
    Ok(Some((configured.map_or_else(|| "localhost".to_owned(), |(host, _)| host), port)))
}

async fn within<T>(
    pid: u32,
    timeout: Duration,
    request: impl Future<Output = Result<T, HostError>>,
) -> Result<T, HostError> {
    tokio::time::timeout(timeout, request).await.unwrap_or(Err(HostError::Timeout { pid, timeout }))
}

/// JDK 8 answers with a bare number, later ones with `return code: N` or with a message.
fn check_load_reply(pid: u32, reply: &str) -> Result<(), HostError> {
    let reply = reply.trim();
    let reason = match reply.strip_prefix("return code: ").unwrap_or(reply) {
        "0" => return Ok(()),
        "-4" => "it is out of memory",
        "100" => "it cannot read the agent's jar, or the jar names no Agent-Class",
        "101" => "it cannot add the agent's jar to its class path",
        "102" => "the agent failed to start",
        text if text.contains("EnableDynamicAgentLoading") => return Err(HostError::DynamicLoadingDisabled { pid }),
        text => text,
    };
    Err(HostError::Refused { pid, reason: reason.to_owned() })
}
