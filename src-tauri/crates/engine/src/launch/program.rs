//! The processes that Hotproof has started.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::Stdio,
    sync::{Arc, OnceLock},
    time::Duration,
};

use hotproof_api::{ConnectionId, ErrorCode, ToolError};
use hotproof_project::{LaunchPlan, RunConfiguration, RunKind};
use parking_lot::Mutex;
use tokio::{
    process::{Child, Command},
    sync::{Notify, watch},
};

use super::{console::Console, ports::Ports};
use crate::work;

/// Programs that have ended are kept for their consoles, and for a restart.
const MAX_ENDED: usize = 20;
const SHOWN_CONSOLE_LINES: usize = 30;
/// How long a program has to shut down in order.
const GRACE: Duration = Duration::from_secs(10);
/// Windows takes command lines of up to 32,767 characters.
const MAX_INLINE_CLASS_PATH: usize = 24_000;

#[derive(Default)]
pub struct Programs(Mutex<Vec<Arc<Program>>>);

pub struct Program {
    pub pid: u32,
    /// With its ports filled in.
    pub configuration: RunConfiguration,
    pub connection: OnceLock<ConnectionId>,
    pub console: Console,
    pub(super) ports: Ports,
    exit: watch::Sender<Option<Exit>>,
    stopping: Notify,
}

#[derive(Clone)]
pub struct Exit {
    pub description: String,
    pub is_success: bool,
}

impl Programs {
    /// A JVM that is kept for the next test does not count.
    pub fn any_running(&self) -> bool {
        self.0.lock().iter().any(|program| program.is_running() && !program.runs_tests())
    }

    /// The program that a connection is to, if Hotproof launched it.
    pub fn behind(&self, id: &ConnectionId) -> Option<Arc<Program>> {
        self.all().into_iter().find(|program| program.connection.get() == Some(id) && !program.runs_tests())
    }

    /// Oldest first.
    pub(super) fn all(&self) -> Vec<Arc<Program>> {
        self.0.lock().clone()
    }

    pub async fn stop_all(&self) {
        let programs = std::mem::take(&mut *self.0.lock());
        futures_util::future::join_all(programs.iter().map(|program| program.stop())).await;
    }

    /// `options` are Hotproof's own. The plan's folder goes when the program ends.
    pub(super) fn start(
        &self,
        plan: LaunchPlan,
        mut configuration: RunConfiguration,
        mut ports: Ports,
        options: &[String],
        work_dir: &Path,
    ) -> Result<Arc<Program>, ToolError> {
        let failed = |error: io::Error| {
            let _ = std::fs::remove_dir_all(&plan.folder);
            ToolError::new(ErrorCode::LaunchFailed, format!("Cannot start {}: {error}.", plan.java.display()))
        };
        // Held until the program is listed, so that two launches at once do not take one port.
        let mut programs = self.0.lock();
        let running = programs.iter().filter(|program| program.is_running());
        ports.assign(&mut configuration, running.map(|program| &program.ports)).map_err(failed)?;
        let consoles = work_dir.join(if configuration.kind == RunKind::JUnit { "test-consoles" } else { "consoles" });
        let console = Console::create(&consoles).map_err(|error| work::file_error(work_dir, error))?;
        let (output, input) = io::pipe().map_err(failed)?;
        let (class_path, argument_file) = class_path_arguments(&plan.class_path, work_dir).map_err(failed)?;
        let profiles = Some(configuration.profiles.join(",")).filter(|profiles| !profiles.is_empty());
        // Standard input stays open: a program that waits on it would take its end as the signal to stop. A test JVM
        // does just that when the backend dies.
        let lasting = (configuration.kind != RunKind::JUnit).then(|| endless_input(work_dir)).flatten();
        let child = Command::new(&plan.java)
            .args(options)
            .args(plan.preview.then_some("--enable-preview"))
            .args(plan.jvm_options.iter().chain(&configuration.jvm_options).filter(|it| !opens_debug_port(it)))
            .args(profiles.map(|profiles| format!("-Dspring.profiles.active={profiles}")))
            .args(class_path)
            .arg(&plan.main_class)
            .args(&configuration.arguments)
            .envs(&configuration.environment)
            .current_dir(configuration.working_dir.as_ref().unwrap_or(&plan.working_dir))
            .stdin(lasting.unwrap_or_else(Stdio::piped))
            .stdout(input.try_clone().map_err(failed)?)
            .stderr(input)
            .kill_on_drop(true)
            .spawn()
            .map_err(failed)?;
        let (pid, (connection, exit, stopping)) = (child.id().unwrap_or_default(), Default::default());
        let program = Arc::new(Program { pid, configuration, connection, console, ports, exit, stopping });
        let watched = program.clone();
        tokio::spawn(async move {
            let exit = watched.supervise(child, output).await;
            drop(argument_file);
            let _ = tokio::fs::remove_dir_all(&plan.folder).await;
            watched.exit.send_replace(Some(exit));
        });
        let has_ended = |it: &Arc<Program>| !it.is_running() && it.runs_tests() == program.runs_tests();
        if programs.iter().filter(|it| has_ended(it)).count() >= MAX_ENDED
            && let Some(oldest) = programs.iter().position(has_ended)
        {
            programs.remove(oldest);
        }
        programs.push(program.clone());
        Ok(program)
    }
}

/// A JVM refuses to start with two debuggers, and Hotproof is one.
fn opens_debug_port(option: &str) -> bool {
    option.starts_with("-agentlib:jdwp") || option.starts_with("-Xrunjdwp")
}

impl Program {
    pub fn is_running(&self) -> bool {
        self.exit.borrow().is_none()
    }

    pub(super) fn runs_tests(&self) -> bool {
        self.configuration.kind == RunKind::JUnit
    }

    pub fn exit(&self) -> Option<Exit> {
        self.exit.borrow().clone()
    }

    pub(super) async fn ended(&self) {
        let _ = self.exit.subscribe().wait_for(Option::is_some).await;
    }

    /// A JVM that is exiting closes its connections first.
    pub(super) async fn ends_soon(&self) -> bool {
        tokio::time::timeout(Duration::from_secs(3), self.ended()).await.is_ok()
    }

    pub fn begin_to_stop(&self) {
        self.stopping.notify_one();
    }

    pub async fn stop(&self) {
        self.begin_to_stop();
        self.ended().await;
    }

    /// The error for a program that ended before it could be used.
    pub(super) fn early_end(&self) -> ToolError {
        let (name, last) = (&self.configuration.name, self.console.excerpt(None, SHOWN_CONSOLE_LINES).lines.join("\n"));
        let exit = self.exit().map(|exit| exit.description).unwrap_or_default();
        ToolError::new(
            ErrorCode::LaunchFailed,
            format!("{name} ended before it was ready ({exit}).\n{last}").trim_end(),
        )
        .hint(format!("Its whole output is in {}.", self.console.file.display()))
    }

    async fn supervise(self: &Arc<Self>, mut child: Child, output: io::PipeReader) -> Exit {
        let _open_input = child.stdin.take();
        let (copied, all_copied) = tokio::sync::oneshot::channel();
        let program = self.clone();
        std::thread::spawn(move || {
            program.console.copy(output);
            copied.send(())
        });
        let exit = tokio::select! {
            exit = child.wait() => exit,
            () = self.stopping.notified() => {
                ask_to_end(&mut child);
                if tokio::time::timeout(GRACE, child.wait()).await.is_err() {
                    let _ = child.start_kill();
                }
                child.wait().await
            }
        };
        // A process that the program started may hold the pipe open for ever.
        let _ = tokio::time::timeout(Duration::from_secs(1), all_copied).await;
        let is_success = exit.as_ref().is_ok_and(|status| status.success());
        Exit { description: exit.map_or_else(|error| error.to_string(), |status| status.to_string()), is_success }
    }
}

/// A pipe of which the program holds both ends, so that it outlasts this process.
#[cfg(unix)]
fn endless_input(work_dir: &Path) -> Option<Stdio> {
    let folder = tempfile::tempdir_in(work_dir).ok()?;
    let pipe = folder.path().join("input");
    nix::unistd::mkfifo(&pipe, nix::sys::stat::Mode::S_IRWXU).ok()?;
    Some(std::fs::File::options().read(true).write(true).open(pipe).ok()?.into())
}

#[cfg(not(unix))]
fn endless_input(_: &Path) -> Option<Stdio> {
    None
}

#[cfg(unix)]
fn ask_to_end(child: &mut Child) {
    use nix::{sys::signal, unistd::Pid};
    if let Some(pid) = child.id() {
        let _ = signal::kill(Pid::from_raw(pid as i32), signal::SIGTERM);
    }
}

#[cfg(not(unix))]
fn ask_to_end(child: &mut Child) {
    let _ = child.start_kill();
}

/// A long class path goes into an argument file, which lives as long as the returned path.
fn class_path_arguments(
    entries: &[PathBuf],
    work_dir: &Path,
) -> io::Result<(Vec<std::ffi::OsString>, Option<tempfile::TempPath>)> {
    let joined = std::env::join_paths(entries).map_err(io::Error::other)?;
    if joined.len() <= MAX_INLINE_CLASS_PATH {
        return Ok((vec!["-cp".into(), joined], None));
    }
    let mut file = tempfile::NamedTempFile::new_in(work_dir)?;
    write!(file, "-cp \"{}\"", joined.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))?;
    let path = file.into_temp_path();
    Ok((vec![format!("@{}", path.display()).into()], Some(path)))
}
