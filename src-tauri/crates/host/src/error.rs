//! Why a local JVM could not be reached, and what to do about it.

use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error("No process has the id {pid}. List the running JVMs again and pick one of them.")]
    NoSuchProcess { pid: u32 },
    #[error("Process {pid} is not a HotSpot JVM, so it was left alone. List the running JVMs and pick one of them.")]
    NotAJvm { pid: u32 },
    #[error("Process {pid} belongs to another user. Run Hotproof as that user, or connect to the JVM's debug port.")]
    OtherUser { pid: u32 },
    #[error("JVM {pid} is stopped and cannot answer. Continue it with `fg` or `kill -CONT {pid}`, then try again.")]
    Stopped { pid: u32 },
    #[error("JVM {pid} cannot be attached to: {cause}. Restart it without that option, or with the agent loaded.")]
    AttachDisabled { pid: u32, cause: &'static str },
    #[error(
        "JVM {pid} takes no agent while it runs, because of -XX:-EnableDynamicAgentLoading. \
         Restart it with -XX:+EnableDynamicAgentLoading, or with the agent loaded."
    )]
    DynamicLoadingDisabled { pid: u32 },
    #[error("The agent {} cannot be loaded: {reason}.", jar.display())]
    InvalidAgent { jar: PathBuf, reason: String },
    #[error("JVM {pid} refused the request: {reason}. Its standard error may say more.")]
    Refused { pid: u32, reason: String },
    #[error(
        "JVM {pid} did not answer within {timeout:?}. It may be starting, held by a debugger or short of memory; \
         let it run and try again."
    )]
    Timeout { pid: u32, timeout: Duration },
    #[error("Attaching to JVM {pid} failed while {action}: {source}. Check that it is still running, and try again.")]
    Io { pid: u32, action: &'static str, source: std::io::Error },
}

impl HostError {
    pub(crate) fn io(pid: u32, action: &'static str) -> impl FnOnce(std::io::Error) -> HostError {
        move |source| HostError::Io { pid, action, source }
    }
}
