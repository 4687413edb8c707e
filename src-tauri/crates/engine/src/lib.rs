//! The engine: one project's connections to JVMs, and all that is done through them.
//! It returns typed data, and knows neither MCP nor Tauri.

mod agent;
mod call;
mod capture;
pub mod checkup;
mod commands;
mod connection;
mod debug;
mod debugtools;
mod find;
mod history;
mod launch;
mod oversight;
mod prove;
mod remote;
mod settings;
mod stored;
mod swap;
mod testing;
mod web;
mod work;

use std::{ops::Deref, path::PathBuf, sync::Arc, time::Duration};

use hotproof_api::{ErrorCode, Event, ToolError, swap::OperationStatus};
use hotproof_project::Project;
use tokio::sync::broadcast;

pub use agent::agent_option;
pub use history::folder as history_folder;
pub use oversight::saves::Saves;

/// Events that a client may fall behind by before it needs a new snapshot.
const EVENT_BACKLOG: usize = 1024;
const SWAP_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Engine(Arc<Session>);

/// What every command shares.
pub struct Session {
    root: PathBuf,
    home: PathBuf,
    events: broadcast::Sender<Event>,
    connections: connection::Registry,
    debugging: debug::Debugging,
    calls: call::Calls,
    history: history::History,
    oversight: oversight::Oversight,
    programs: launch::Programs,
    remotes: remote::Remotes,
    testing: testing::Testing,
}

impl Engine {
    /// `root` is the project's folder; `home` is where Hotproof keeps its own files, and `histories` those that last.
    pub fn new(root: PathBuf, home: PathBuf, histories: &std::path::Path) -> Engine {
        let events = broadcast::Sender::new(EVENT_BACKLOG);
        let (connections, debugging, calls, programs) = Default::default();
        let history = history::History::new(&root, histories, events.clone());
        let oversight = Default::default();
        Engine(Arc::new(Session {
            remotes: Default::default(),
            testing: Default::default(),
            root,
            home,
            events,
            connections,
            debugging,
            calls,
            history,
            oversight,
            programs,
        }))
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }

    pub fn has_running_programs(&self) -> bool {
        self.programs.any_running()
    }

    /// Detaches from every JVM and stops those that it started. Swapped code stays in the others.
    pub async fn shutdown(&self) {
        self.stop_reconnecting().await;
        self.finish_swaps().await;
        self.clear_desks().await;
        for connection in self.connections.all() {
            connection.close().await;
        }
        self.programs.stop_all().await;
        let archive = self.history.archive.clone();
        work::blocking(move || archive.flush()).await.ok();
    }

    /// A swap that is left unread would stay UNVERIFIED. A reload that is still compiling has changed nothing.
    async fn finish_swaps(&self) {
        let swapping = self.history.operations().into_iter().filter(|it| it.status == OperationStatus::Reloading);
        for connection in swapping.filter_map(|operation| self.connections.by_id(&operation.connection_id).ok()) {
            drop(tokio::time::timeout(SWAP_PATIENCE, connection.workbench.lock()).await);
        }
    }

    /// The project as it is on disk now.
    async fn project(&self) -> Result<Project, ToolError> {
        let root = self.root.clone();
        let opened = work::blocking(move || Project::open(&root)).await?;
        opened.map_err(|error| ToolError::new(ErrorCode::NoProject, error.to_string()))
    }

    /// A path as people and agents are shown it: relative to the project, with forward slashes.
    fn shown(&self, path: &std::path::Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// A folder for temporary files that goes when it is dropped.
    fn scratch(&self) -> Result<tempfile::TempDir, ToolError> {
        let parent = self.home.join("scratch");
        hotproof_api::backend::create_private_folder(&parent)
            .and_then(|()| tempfile::tempdir_in(&parent))
            .map_err(|error| work::file_error(&parent, error))
    }
}

impl Deref for Engine {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.0
    }
}
