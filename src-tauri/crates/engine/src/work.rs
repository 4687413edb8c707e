//! Running work that must outlive its request, and timing it.

use std::{
    io::ErrorKind,
    path::Path,
    time::{Duration, Instant},
};

pub use hotproof_api::scalar::{DEFAULT_WAIT, count};
use hotproof_api::{
    Caller, ToolError,
    swap::{Step, StepStatus},
};
use sha2::{Digest, Sha256};
use tokio::task::JoinError;

pub const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// A wait as a parameter gives it.
pub fn wait(millis: Option<i32>) -> Duration {
    millis.map_or(DEFAULT_WAIT, |millis| Duration::from_millis(millis.max(1).unsigned_abs().into()))
}

/// Starts `work` at once and sees it through even if nobody waits for it. A client that goes away must not leave a
/// swap half recorded.
pub fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T, ToolError>> + Send + 'static,
) -> impl Future<Output = Result<T, ToolError>> {
    let task = tokio::spawn(work);
    async { task.await.map_err(panicked)? }
}

/// Reports progress while a wait goes on, so that a client's own timeout does not end it.
pub async fn with_heartbeat<T>(caller: &Caller, work: impl Future<Output = T>) -> T {
    let (mut work, began) = (std::pin::pin!(work), Instant::now());
    loop {
        let interval = Duration::from_secs((began.elapsed().as_secs() * 4).clamp(2, 10));
        match tokio::time::timeout(interval, &mut work).await {
            Ok(outcome) => return outcome,
            Err(_) => caller.progress(&format!("Waiting, {} s so far", began.elapsed().as_secs())),
        }
    }
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, ToolError> {
    tokio::task::spawn_blocking(work).await.map_err(panicked)
}

fn panicked(error: JoinError) -> ToolError {
    ToolError::internal(format!("Hotproof hit a fault of its own: {error}"))
}

pub fn file_error(path: &Path, error: std::io::Error) -> ToolError {
    let hint = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "Free some space on that disk, and try again.",
        _ => "Make that folder writable, or set HOTPROOF_HOME to one that is.",
    };
    ToolError::internal(format!("Cannot write {}: {error}.", path.display())).hint(hint)
}

/// An id that a later backend will not hand out again, so that a stale one finds nothing.
pub fn new_id(kind: &str) -> String {
    format!("{kind}-{:08x}", fastrand::u32(..))
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `1 class`, `2 classes`.
pub fn plural(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// Times consecutive steps.
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// The step that has just ended; the next one starts now.
    pub fn step(&mut self, name: &str, status: StepStatus, message: impl Into<String>) -> Step {
        let began = std::mem::replace(&mut self.0, Instant::now());
        let duration_millis = began.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        Step { name: name.into(), status, message: message.into(), duration_millis }
    }
}
