//! What every operating system tells about a process.

use std::ffi::OsString;
use std::path::PathBuf;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use crate::command_line::CommandLine;
use crate::os;

#[derive(Debug)]
pub struct Process {
    pub pid: u32,
    pub is_ours: bool,
    pub is_stopped: bool,
    /// Seconds since the epoch.
    pub started_at: u64,
    pub executable: Option<PathBuf>,
    pub working_dir: Option<PathBuf>,
    words: Vec<String>,
    /// As `NAME=value`.
    pub environment: Vec<String>,
}

impl Process {
    /// `None` for a process that has ended, a zombie and a thread id.
    pub fn find(pid: u32) -> Option<Process> {
        // To `kill`, 0 and negative ids mean whole groups of processes.
        if pid == 0 || i32::try_from(pid).is_err() || os::is_thread(pid) {
            return None;
        }
        let (id, own_id) = (Pid::from_u32(pid), Pid::from_u32(std::process::id()));
        let mut ids = vec![id, own_id];
        ids.dedup();
        let details = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_user(UpdateKind::Always)
            .with_cmd(UpdateKind::Always)
            .with_cwd(UpdateKind::Always)
            .with_exe(UpdateKind::Always)
            .with_environ(UpdateKind::Always);
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&ids), false, details);
        let process = system.process(id)?;
        if matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead) {
            return None;
        }
        let user_of = |id| system.process(id).and_then(|found| found.effective_user_id().or(found.user_id()));
        let texts = |words: &[OsString]| words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        Some(Process {
            pid,
            is_ours: user_of(id).is_some() && user_of(id) == user_of(own_id),
            is_stopped: process.status() == ProcessStatus::Stop,
            started_at: process.start_time(),
            executable: process.exe().map(PathBuf::from),
            working_dir: process.cwd().map(PathBuf::from),
            words: texts(process.cmd()),
            environment: texts(process.environ()),
        })
    }

    pub fn command_line(&self) -> CommandLine {
        CommandLine::parse(&self.words, &self.environment, self.working_dir.as_deref())
    }
}
