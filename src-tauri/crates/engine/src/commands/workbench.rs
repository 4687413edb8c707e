//! The window's editor and debugger panels.

use hotproof_api::{Caller, ToolError, command::WorkbenchCommands, connection::NoInput, debug::*};

use crate::{Engine, debug::workbench::files};

impl WorkbenchCommands for Engine {
    async fn get_workbench(&self, _: NoInput, _: &Caller) -> Result<Workbench, ToolError> {
        Ok(self.watch_workbench().await)
    }

    async fn keep_in_workbench(&self, input: KeepInput, caller: &Caller) -> Result<Workbench, ToolError> {
        self.keep(input, caller.client).await
    }

    async fn view_stop(&self, input: ViewStopInput, caller: &Caller) -> Result<Stop, ToolError> {
        let ViewStopInput { stop_id, connection_id } = input;
        self.at_desk(connection_id, caller, |desk, client| async move { desk.view_stop(stop_id, client).await }).await
    }

    async fn list_object_members(
        &self,
        input: ObjectMembersInput,
        caller: &Caller,
    ) -> Result<ObjectMembers, ToolError> {
        let ObjectMembersInput { object_id, connection_id } = input;
        self.at_desk(connection_id, caller, |desk, _| async move { desk.members(object_id).await }).await
    }

    async fn list_project_files(&self, _: NoInput, _: &Caller) -> Result<ProjectFiles, ToolError> {
        files::list(self).await
    }

    async fn read_source(&self, input: ReadSourceInput, _: &Caller) -> Result<SourceDocument, ToolError> {
        files::read(self, input).await
    }

    async fn save_file(&self, input: SaveFileInput, _: &Caller) -> Result<SourceDocument, ToolError> {
        files::save(self, input).await
    }
}
