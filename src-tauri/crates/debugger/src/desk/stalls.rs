//! Noticing a link that carries nothing. Commands that only release threads have no reply that anyone waits for.

use std::time::Duration;

use hotproof_jdwp::JdwpError;
use hotproof_jdwp::commands::vm;

use super::Desk;
use crate::error::{DebuggerError, Result};

/// Most commands have ended by then, and cost no packet more.
const INTERVAL: Duration = Duration::from_secs(2);

impl Desk {
    /// Returns once the JVM has carried out all that was sent to it, or has gone.
    pub async fn confirm(&self) -> Result<()> {
        let Some(session) = self.attached() else { return Ok(()) };
        unless_silent(session.send(vm::Version {}).await)
    }

    /// The same, with a deadline of the caller's.
    pub async fn confirm_within(&self, patience: Duration) -> Result<()> {
        let Some(session) = self.attached() else { return Ok(()) };
        unless_silent(session.client.send_within(vm::Version {}, patience).await)
    }

    /// Returns only when the JVM has left a question unanswered for so long.
    pub async fn stalled(&self, patience: Duration) -> DebuggerError {
        loop {
            tokio::time::sleep(INTERVAL).await;
            if let Err(error) = self.confirm_within(patience).await {
                return error;
            }
        }
    }
}

fn unless_silent<T>(answer: std::result::Result<T, JdwpError>) -> Result<()> {
    match answer {
        Err(JdwpError::Timeout { timeout, .. }) => Err(JdwpError::Timeout { command: "Hotproof", timeout }.into()),
        _ => Ok(()),
    }
}
