//! `hotproof serve`: the one backend of a project, which lives for as long as it has a client.

mod attendance;
mod log;
mod reception;
mod roster;
mod session;

use std::{
    env,
    fs::File,
    io, mem,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use hotproof_api::{
    Caller, ClientId, Event, Reply, ToolError,
    backend::{endpoint::Endpoint, home},
};
use hotproof_engine::Engine;
use serde_json::Value;
use tokio::{
    sync::broadcast,
    time::{sleep, timeout},
};

use self::attendance::Attendance;
use crate::system;

const POLL: Duration = Duration::from_millis(10);
const START_PATIENCE: Duration = Duration::from_secs(10);
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(45);

/// What the backend serves.
trait Service: Clone + Send + Sync + 'static {
    fn run(&self, name: &str, input: Value, caller: &Caller) -> impl Future<Output = Reply> + Send;
    fn events(&self) -> broadcast::Receiver<Event>;
    fn runs_programs(&self) -> bool;
    fn joined(&self, client: ClientId);
    fn left(&self, client: ClientId);
}

impl Service for Engine {
    async fn run(&self, name: &str, input: Value, caller: &Caller) -> Reply {
        self.serve(name, input, caller).await
    }

    fn events(&self) -> broadcast::Receiver<Event> {
        self.subscribe()
    }

    fn runs_programs(&self) -> bool {
        self.has_running_programs()
    }

    fn joined(&self, client: ClientId) {
        self.client_joined(client);
        self.oversee(client);
    }

    fn left(&self, client: ClientId) {
        self.client_left(client);
        self.stop_overseeing(client);
    }
}

/// Starts the backend as a process of its own, and waits to see that it came up or gave way to another.
pub async fn detach(root: &Path) -> Result<(), ToolError> {
    let home = home()?;
    let endpoint = Endpoint::new(&home, root);
    let failed = |error| cannot_serve(&home, &error);
    // The child has no one to complain to, so what can be checked is checked here.
    Attendance::from_environment()?;
    endpoint.check_room().map_err(failed)?;

    let mut command = Command::new(env::current_exe().map_err(failed)?);
    command.args(["serve", "--root"]).arg(root).arg("--history").arg(hotproof_engine::history_folder(&home));
    command.env("HOTPROOF_HOME", &home).current_dir(&home);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = system::in_own_session(&mut command).spawn().map_err(failed)?;
    let settled = async {
        loop {
            match child.try_wait().map_err(failed)? {
                None if endpoint.pid() != Some(child.id()) => sleep(POLL).await,
                Some(status) if !status.success() => {
                    endpoint.check_room().map_err(failed)?;
                    let message = format!("The backend ended as it started ({status}).");
                    let log = endpoint.log_file();
                    return Err(ToolError::internal(message).hint(format!("Its log is {}.", log.display())));
                }
                _ => return Ok(()),
            }
        }
    };
    timeout(START_PATIENCE, settled).await.unwrap_or(Ok(()))
}

/// Serves `root` until no client is left. Returns at once when the project has a backend.
pub async fn run(root: &Path, history: Option<PathBuf>) -> Result<(), ToolError> {
    let home = home()?;
    let endpoint = Endpoint::new(&home, root);
    let attendance = Attendance::from_environment()?;
    let failed = |error| {
        tracing::error!(%error, "cannot serve");
        cannot_serve(&home, &error)
    };
    let Some(held) = hold(&endpoint).await.map_err(failed)? else { return Ok(()) };
    log::start(endpoint.log_file()).map_err(failed)?;
    let termination = system::termination().map_err(failed)?;
    let listener = endpoint.listen(&held).map_err(failed)?;
    // Clients take a free lock to mean that this process has gone, so only its exit releases it.
    mem::forget(held);
    tracing::info!(project = %root.display(), pid = std::process::id(), "serving");

    let history = history.unwrap_or_else(|| hotproof_engine::history_folder(&home));
    let engine = Engine::new(root.into(), home, &history);
    tokio::select! {
        () = reception::serve(listener, engine.clone(), attendance) => tracing::info!("no client is left"),
        () = termination => tracing::info!("asked to end by a signal"),
    }
    match timeout(SHUTDOWN_PATIENCE, engine.shutdown()).await {
        Ok(()) => tracing::info!("stopped"),
        Err(_) => tracing::error!("the engine did not shut down in time"),
    }
    Ok(())
}

async fn hold(endpoint: &Endpoint) -> io::Result<Option<File>> {
    let holding = async {
        loop {
            let held = endpoint.try_hold()?;
            // A client that looks whether the lock is held takes it for an instant.
            if held.is_some() || endpoint.is_held() {
                return Ok(held);
            }
            sleep(POLL).await;
        }
    };
    timeout(START_PATIENCE, holding).await?
}

fn cannot_serve(home: &Path, error: &io::Error) -> ToolError {
    let hint = match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Free some space on that disk, and try again.",
        _ => "HOTPROOF_HOME must be a folder of yours on a local disk.",
    };
    ToolError::internal(format!("The backend cannot start in {}: {error}.", home.display())).hint(hint)
}
