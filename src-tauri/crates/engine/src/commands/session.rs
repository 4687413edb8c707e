//! What a window shows of the shared session.

use hotproof_api::{Caller, ToolError, command::SessionCommands, connection::NoInput, event::Snapshot};

use crate::{Engine, connection::overview};

impl SessionCommands for Engine {
    async fn get_snapshot(&self, _: NoInput, _: &Caller) -> Result<Snapshot, ToolError> {
        let connections = self.connections.all();
        Ok(Snapshot {
            project: overview::project(self).await,
            connections: connections.iter().map(|connection| connection.describe()).collect(),
            operations: self.history.operations(),
            runs: self.history.runs(),
            records: connections.iter().map(|connection| connection.capture.recent()).collect(),
        })
    }
}
