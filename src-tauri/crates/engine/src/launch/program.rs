//! The processes that Hotproof has started, and their consoles.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use hotproof_api::{ErrorCode, ToolError};
use hotproof_project::LaunchPlan;
use parking_lot::Mutex;
use tokio::{
    process::{Child, Command},
    sync::{Notify, watch},
};

use crate::work;

const MAX_CONSOLE_BYTES: u64 = 16 << 20;
const KEPT_CONSOLES: usize = 10;
const SHOWN_CONSOLE_LINES: usize = 30;
/// How long a program has to shut down in order.
const GRACE: Duration = Duration::from_secs(10);
/// Windows takes command lines of up to 32,767 characters.
const MAX_INLINE_CLASS_PATH: usize = 24_000;

#[derive(Default)]
pub struct Programs(Mutex<Vec<Arc<Program>>>);

pub struct Program {
    pub pid: u32,
    pub console: PathBuf,
    /// How it ended, once it has.
    exit: watch::Sender<Option<String>>,
    stopping: Notify,
}

impl Programs {
    pub fn any_running(&self) -> bool {
        self.0.lock().iter().any(|program| program.is_running())
    }

    pub async fn stop_all(&self) {
        let programs = std::mem::take(&mut *self.0.lock());
        programs.iter().for_each(|program| program.stopping.notify_one());
        for program in programs {
            program.ended().await;
        }
    }

    pub(super) fn start(
        &self,
        plan: LaunchPlan,
        options: &[String],
        work_dir: &Path,
    ) -> Result<Arc<Program>, ToolError> {
        let failed = |error: io::Error| {
            ToolError::new(ErrorCode::LaunchFailed, format!("Cannot start {}: {error}.", plan.java.display()))
        };
        let console = new_console(&work_dir.join("consoles")).map_err(|error| work::file_error(work_dir, error))?;
        let (output, input) = io::pipe().map_err(failed)?;
        let (class_path, argument_file) = class_path_arguments(&plan.class_path, work_dir).map_err(failed)?;
        // Standard input stays open: a program that waits on it would take its end as the signal to stop.
        let child = Command::new(&plan.java)
            .args(options)
            .args(plan.preview.then_some("--enable-preview"))
            .args(class_path)
            .arg(&plan.main_class)
            .current_dir(&plan.working_dir)
            .stdin(Stdio::piped())
            .stdout(input.try_clone().map_err(failed)?)
            .stderr(input)
            .kill_on_drop(true)
            .spawn()
            .map_err(failed)?;
        let pid = child.id().unwrap_or_default();
        let program = Arc::new(Program { pid, console, exit: watch::Sender::new(None), stopping: Notify::new() });
        let watched = program.clone();
        tokio::spawn(async move {
            let exit = watched.supervise(child, output).await;
            drop(argument_file);
            let _ = tokio::fs::remove_dir_all(&plan.folder).await;
            watched.exit.send_replace(Some(exit));
        });
        let mut programs = self.0.lock();
        programs.retain(|program| program.is_running());
        programs.push(program.clone());
        Ok(program)
    }
}

impl Program {
    fn is_running(&self) -> bool {
        self.exit.borrow().is_none()
    }

    pub(super) async fn ended(&self) {
        let _ = self.exit.subscribe().wait_for(Option::is_some).await;
    }

    /// A JVM that is exiting closes its connections first.
    pub(super) async fn ends_soon(&self) -> bool {
        tokio::time::timeout(Duration::from_secs(3), self.ended()).await.is_ok()
    }

    pub(super) async fn stop(&self) {
        self.stopping.notify_one();
        self.ended().await;
    }

    /// The error for a program that ended before it could be used.
    pub(super) fn early_end(&self, name: &str) -> ToolError {
        let console = fs::read(&self.console).unwrap_or_default();
        let console = String::from_utf8_lossy(&console[console.len().saturating_sub(8192)..]);
        let lines: Vec<&str> = console.lines().collect();
        let last = lines[lines.len().saturating_sub(SHOWN_CONSOLE_LINES)..].join("\n");
        let exit = self.exit.borrow().clone().unwrap_or_default();
        ToolError::new(
            ErrorCode::LaunchFailed,
            format!("{name} ended before it was ready ({exit}).\n{last}").trim_end(),
        )
        .hint(format!("Its whole output is in {}.", self.console.display()))
    }

    async fn supervise(&self, mut child: Child, output: io::PipeReader) -> String {
        let _open_input = child.stdin.take();
        let (copied, all_copied) = tokio::sync::oneshot::channel();
        let console = self.console.clone();
        std::thread::spawn(move || {
            copy_console(output, &console);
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
        exit.map_or_else(|error| error.to_string(), |status| status.to_string())
    }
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

/// Names a new console file, and removes the oldest.
fn new_console(folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let mut old: Vec<PathBuf> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    old.sort();
    for file in old.iter().rev().skip(KEPT_CONSOLES - 1) {
        let _ = fs::remove_file(file);
    }
    let file = folder.join(format!("{}.log", work::new_id(&hotproof_api::EpochMillis::now().0.to_string())));
    File::create(&file)?;
    Ok(file)
}

/// Drains the pipe to its end whatever becomes of the file, since a full pipe would block the program.
fn copy_console(mut output: io::PipeReader, console: &Path) {
    let mut file = File::create(console);
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = output.read(&mut buffer) {
        let Ok(file) = &mut file else { continue };
        if file.stream_position().is_ok_and(|size| size > MAX_CONSOLE_BYTES) {
            let _ = file.set_len(0).and_then(|()| file.rewind());
            let _ = writeln!(file, "[Earlier output was dropped: this file holds at most 16 MiB.]");
        }
        let _ = file.write_all(&buffer[..length]);
    }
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
