//! Ending a wait whose JVM no longer answers its debugger.

use std::{env, sync::LazyLock, time::Duration};

use hotproof_api::{ConnectionId, ToolError};
use hotproof_debugger::Desk;

use crate::Engine;

const DEFAULT_SECONDS: u64 = 30;

pub static PATIENCE: LazyLock<Duration> = LazyLock::new(|| {
    let chosen = env::var("HOTPROOF_STALL_SECONDS").ok().and_then(|text| text.parse().ok());
    Duration::from_secs(chosen.filter(|seconds| *seconds > 0).unwrap_or(DEFAULT_SECONDS))
});

pub async fn unless_stalled<T>(desk: &Desk, work: impl Future<Output = T>) -> Result<T, ToolError> {
    tokio::select! {
        biased;
        outcome = work => Ok(outcome),
        error = desk.stalled(*PATIENCE) => Err(error.into()),
    }
}

/// Never returns for a connection that has no debugger.
pub async fn stalled(engine: &Engine, connection: &ConnectionId) -> ToolError {
    match engine.debugging.of(connection) {
        Some(seat) => seat.desk.stalled(*PATIENCE).await.into(),
        None => std::future::pending().await,
    }
}
