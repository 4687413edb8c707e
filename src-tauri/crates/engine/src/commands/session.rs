//! What a window shows of the shared session.

use hotproof_api::{
    Caller, ToolError,
    command::SessionCommands,
    connection::NoInput,
    event::Snapshot,
    session::{Control, EditText, PauseInput, ReplayInput, Replaying},
    swap::OperationInput,
};

use crate::{Engine, connection::overview, history::Kind, work};

impl SessionCommands for Engine {
    async fn get_snapshot(&self, _: NoInput, _: &Caller) -> Result<Snapshot, ToolError> {
        let engine = self.clone();
        tokio::spawn(async move { engine.snapshot_sources().await });
        let engine = self.clone();
        let earlier = work::blocking(move || engine.history.earlier()).await?;
        let connections = self.connections.all();
        Ok(Snapshot {
            project: overview::project(self).await,
            began_at: self.history.began_at,
            connections: connections.iter().map(|connection| connection.describe()).collect(),
            operations: [earlier.operations, self.history.operations()].concat(),
            runs: [earlier.runs, self.history.runs()].concat(),
            calls: [earlier.calls, self.history.calls()].concat(),
            history_problem: earlier.problem,
            records: connections.iter().map(|connection| connection.capture.recent()).collect(),
            activity: self.oversight.activity.all(),
            control: self.oversight.control(),
            replaying: self.oversight.replay.state(),
        })
    }

    async fn get_edit_text(&self, input: OperationInput, _: &Caller) -> Result<EditText, ToolError> {
        let archive = self.history.archive.clone();
        work::blocking(move || archive.one(Kind::Edit, &input.operation_id.0).unwrap_or_default()).await
    }

    async fn pause_agents(&self, input: PauseInput, caller: &Caller) -> Result<Control, ToolError> {
        Ok(self.set_paused(input.paused, caller.client))
    }

    async fn replay_on_save(&self, input: ReplayInput, caller: &Caller) -> Result<Replaying, ToolError> {
        self.set_replaying(input, caller.client).await
    }
}
