//! A client's way to the backends: it routes each request to its project, and starts a backend where none runs.

use std::{
    collections::HashMap,
    env, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Arc, OnceLock},
};

use hotproof_api::{
    CommandSpec, Effect, Reply, ToolError,
    backend::{Client, ClientKind, find_project, find_project_near, serve_arguments},
    input::PROJECT_PATH,
};
use serde_json::Value;
use tokio::sync::Mutex;

use crate::debug_port::DebugPort;

type Slot = Arc<Mutex<Option<Arc<Client>>>>;

pub struct Backends {
    kind: ClientKind,
    debug_port: DebugPort,
    /// Where to look for this client's own project.
    start: PathBuf,
    own: OnceLock<PathBuf>,
    /// Asked for early: once an upgrade has replaced the file, Linux no longer gives a usable path.
    program: io::Result<PathBuf>,
    /// A slot is locked while its backend starts, which holds up no other project.
    clients: Mutex<HashMap<PathBuf, Slot>>,
}

impl Backends {
    pub fn new(start: PathBuf, kind: ClientKind, debug_port: DebugPort) -> Self {
        Self { kind, debug_port, start, own: OnceLock::new(), program: env::current_exe(), clients: Mutex::default() }
    }

    pub fn own_project(&self) -> Result<&Path, ToolError> {
        if let Some(own) = self.own.get() {
            return Ok(own);
        }
        let found = find_project(&self.start)?;
        Ok(self.own.get_or_init(|| found))
    }

    pub async fn call(&self, name: &str, input: Value, progress: impl Fn(&str) + Send + Sync) -> Reply {
        self.try_call(name, input, progress).await.unwrap_or_else(Reply::from)
    }

    async fn try_call(
        &self,
        name: &str,
        input: Value,
        progress: impl Fn(&str) + Send + Sync,
    ) -> Result<Reply, ToolError> {
        let command = CommandSpec::find(name)?;
        let input = self.debug_port.fill(name, input)?;
        let root = self.project_of(&input)?;
        let client = self.client(&root).await?;
        let reply = client.call(name, input.clone(), &progress).await;
        // A backend that died may have got as far as calling a method, and a method is never called twice.
        let safe_to_repeat = |error: &ToolError| error.retryable || command.effect == Effect::Reads;
        if client.is_closed() && reply.output.is_none() && reply.error.as_ref().is_some_and(safe_to_repeat) {
            return Ok(self.client(&root).await?.call(name, input, progress).await);
        }
        Ok(reply)
    }

    fn project_of(&self, input: &Value) -> Result<PathBuf, ToolError> {
        match &input[PROJECT_PATH] {
            Value::String(path) if !path.is_empty() => match self.own_project() {
                Ok(own) => find_project_near(own, Path::new(path)),
                Err(_) => find_project(Path::new(path)),
            },
            Value::String(_) | Value::Null => self.own_project().map(Path::to_path_buf),
            _ => Err(ToolError::invalid(format!("{PROJECT_PATH} must be a path, as text."))),
        }
    }

    async fn client(&self, root: &Path) -> Result<Arc<Client>, ToolError> {
        let slot = self.clients.lock().await.entry(root.into()).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(client) = slot.as_ref().filter(|client| !client.is_closed()) {
            return Ok(client.clone());
        }
        let start = || tokio::task::block_in_place(|| self.start_backend(root));
        Ok(slot.insert(Arc::new(Client::connect(root, self.kind, start).await?)).clone())
    }

    /// Goes through a short-lived process, so that the backend is no child of this one.
    fn start_backend(&self, root: &Path) -> Result<(), ToolError> {
        let failed = |error: &io::Error| ToolError::internal(format!("The backend cannot be started: {error}."));
        let mut command = Command::new(self.program.as_ref().map_err(failed)?);
        command.args(serve_arguments(root)).stdin(Stdio::null()).stdout(Stdio::null());
        let output = command.output().map_err(|error| failed(&error))?;
        if output.status.success() {
            return Ok(());
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(ToolError::internal(complaint.trim().trim_start_matches("error: ")).detail("status", output.status))
    }
}
