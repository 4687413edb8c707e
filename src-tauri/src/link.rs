//! The window's tie to the backend: it starts one, joins it, and joins the next when that one ends.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use hotproof_api::{
    ErrorCode, Event, Reply, ToolError,
    backend::{Client, ClientKind, find_project, serve_arguments},
    event::Snapshot,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use specta::Type;
use tauri::{
    AppHandle, Manager,
    async_runtime::{JoinHandle, spawn},
    ipc::Channel,
};
use tauri_plugin_shell::ShellExt;
use tokio::{
    sync::{broadcast::error::RecvError, mpsc, watch},
    time::sleep,
};

const RETRY_AFTER: Duration = Duration::from_secs(2);

/// What the UI is told, in order.
#[derive(Clone, Debug, Serialize, Type)]
#[serde(tag = "kind", content = "data", rename_all = "camelCase")]
pub enum Update {
    /// Replaces everything that came before.
    Snapshot(Box<Snapshot>),
    Event(Event),
    /// There is no backend now. A snapshot follows once there is one.
    Offline(ToolError),
}

/// `None` until the first attempt to join has ended.
type Joined = Option<Result<Arc<Client>, ToolError>>;

#[derive(Default)]
pub struct Link {
    joined: watch::Sender<Joined>,
    joiner: Task,
    watcher: Task,
}

/// The one task that does a job.
#[derive(Default)]
struct Task(Mutex<Option<JoinHandle<()>>>);

impl Task {
    fn replace(&self, work: impl Future<Output = ()> + Send + 'static) {
        let mut running = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(earlier) = running.take() {
            earlier.abort();
        }
        *running = Some(spawn(work));
    }
}

impl Link {
    /// Leaves the project that is open, for the one that holds `folder`.
    pub fn open(&self, app: AppHandle, folder: PathBuf) {
        let publish = self.joined.clone();
        self.joiner.replace(async move {
            publish.send_replace(None);
            loop {
                let client = join(&app, &folder).await.map(Arc::new);
                publish.send_replace(Some(client.clone()));
                if let Ok(client) = client {
                    client.closed().await;
                    let ended = ToolError::internal("The backend has ended.").hint("Hotproof is starting a new one.");
                    publish.send_replace(Some(Err(ended.retryable())));
                }
                sleep(RETRY_AFTER).await;
            }
        });
    }

    pub fn open_nothing(&self) {
        let none = ToolError::new(ErrorCode::NoProject, "No project is open.").detail("welcome", "true");
        self.joined.send_replace(Some(Err(none)));
    }

    pub async fn call(&self, name: &str, input: impl Serialize, progress: Channel<String>) -> Reply {
        let mut changes = self.joined.subscribe();
        let joined = changes.borrow_and_update().clone();
        let input = serde_json::to_value(input).map_err(|error| ToolError::invalid(error.to_string()));
        match (joined, input) {
            (Some(Ok(client)), Ok(input)) => tokio::select! {
                biased;
                reply = client.call(name, input, |text| drop(progress.send(text.into()))) => reply,
                // A request that waits must not keep the window in a backend that it has left.
                _ = changes.changed() => ToolError::internal("The window has left that backend.").into(),
            },
            (Some(Err(error)), _) | (_, Err(error)) => error.into(),
            (None, _) => ToolError::internal("The backend is still starting.").retryable().into(),
        }
    }

    pub fn watch(&self, updates: Channel<Update>) {
        let mut joined = self.joined.subscribe();
        self.watcher.replace(async move {
            loop {
                let current = joined.borrow_and_update().clone();
                let problem = match current {
                    Some(Ok(client)) => relay(&client, &updates).await.err(),
                    other => other.and_then(Result::err),
                };
                if let Some(problem) = problem {
                    updates.send(Update::Offline(problem)).ok();
                }
                if joined.changed().await.is_err() {
                    return;
                }
            }
        });
    }
}

async fn join(app: &AppHandle, folder: &Path) -> Result<Client, ToolError> {
    let root = find_project(folder)?;
    crate::projects::note_opened(&root);
    if let Some((window, name)) = app.get_webview_window("main").zip(root.file_name()) {
        window.set_title(&format!("{} – Hotproof", name.display())).ok();
    }
    let (report, mut failures) = mpsc::channel(1);
    let start = || {
        let sidecar = app.shell().sidecar("hotproof").map_err(not_started)?.args(serve_arguments(&root));
        let report = report.clone();
        spawn(async move {
            let failure = match sidecar.output().await {
                Ok(output) if output.status.success() => return,
                Ok(output) => not_started(String::from_utf8_lossy(&output.stderr).trim()),
                Err(error) => not_started(error).hint("Keep the program hotproof in the folder of hotproof-desktop."),
            };
            report.try_send(failure).ok();
        });
        Ok(())
    };
    tokio::select! {
        client = Client::connect(&root, ClientKind::Window, start) => client,
        Some(failure) = failures.recv() => Err(failure),
    }
}

fn not_started(cause: impl std::fmt::Display) -> ToolError {
    ToolError::internal(format!("The backend could not be started: {cause}"))
}

/// Passes on a snapshot and the events after it, until the backend ends.
async fn relay(client: &Client, updates: &Channel<Update>) -> Result<(), ToolError> {
    loop {
        // Listening starts first, so an event may repeat the snapshot but is never missed.
        let mut events = client.events();
        let reply = client.call("get_snapshot", Value::Null, |_| ()).await;
        let snapshot = reply.error.map_or_else(|| decode(reply.output.unwrap_or_default()), Err)?;
        updates.send(Update::Snapshot(Box::new(snapshot))).ok();
        loop {
            match events.recv().await {
                Ok(event) => drop(updates.send(Update::Event(event))),
                Err(RecvError::Lagged(_)) => break,
                Err(RecvError::Closed) => return Ok(()),
            }
        }
    }
}

pub fn decode<T: DeserializeOwned>(output: Value) -> Result<T, ToolError> {
    serde_json::from_value(output).map_err(|error| {
        ToolError::internal(format!("The backend's reply could not be read: {error}."))
            .hint("Use hotproof and hotproof-desktop from the same build.")
    })
}
