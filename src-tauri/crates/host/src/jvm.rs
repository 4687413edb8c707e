//! A process that is established to be a HotSpot JVM of this user. Nothing else is ever signalled.

use std::path::PathBuf;

use crate::command_line::{CommandLine, split_words};
use crate::error::HostError;
use crate::os::{self, Hotspot};
use crate::perf_data::PerfData;
use crate::process::Process;

#[derive(Clone, Debug)]
pub struct LocalJvm {
    pub pid: u32,
    /// A class or a jar; may be empty.
    pub main_class: String,
    pub arguments: Vec<String>,
    pub java_version: Option<String>,
    pub working_dir: Option<PathBuf>,
}

pub struct Jvm {
    pub process: Process,
    hotspot: Hotspot,
    perf_data: PerfData,
}

impl Jvm {
    pub fn find(pid: u32) -> Result<Jvm, HostError> {
        let process = Process::find(pid).ok_or(HostError::NoSuchProcess { pid })?;
        if !process.is_ours {
            return Err(HostError::OtherUser { pid });
        }
        let hotspot = os::find_hotspot(&process).ok_or(HostError::NotAJvm { pid })?;
        let perf_data = hotspot.perf_data.as_deref().and_then(PerfData::read).unwrap_or_default();
        Ok(Jvm { process, hotspot, perf_data })
    }

    /// Finds a JVM and refuses one that cannot answer an attach request.
    pub fn find_attachable(pid: u32) -> Result<Jvm, HostError> {
        let jvm = Jvm::find(pid)?;
        if jvm.process.is_stopped {
            return Err(HostError::Stopped { pid });
        }
        let disabled = match jvm.perf_data.text("sun.rt.jvmCapabilities") {
            Some(capabilities) => !capabilities.starts_with('1'),
            None => jvm.command_line().is_on("DisableAttachMechanism"),
        };
        if disabled {
            return Err(HostError::AttachDisabled { pid, cause: "it runs with -XX:+DisableAttachMechanism" });
        }
        Ok(jvm)
    }

    pub fn describe(&self) -> LocalJvm {
        let line = self.process.command_line();
        let (mut main_class, mut arguments) = (line.main_class, line.arguments);
        // The JVM's own record is right for any launcher, but it cannot show where a path with spaces ends.
        if let Some(command) = self.perf_data.text("sun.rt.javaCommand")
            && (main_class.is_empty() || !command.starts_with(&main_class))
        {
            let (first, rest) = command.split_once(' ').unwrap_or((command, ""));
            (main_class, arguments) = (first.to_owned(), rest.split_whitespace().map(str::to_owned).collect());
        }
        let java_version = self.perf_data.text("java.property.java.version").map(str::to_owned);
        LocalJvm {
            pid: self.process.pid,
            main_class,
            arguments,
            java_version: java_version.or_else(|| self.released_version()),
            working_dir: self.process.working_dir.clone(),
        }
    }

    /// The JVM records it once it is up. The system's own figure is a sum of two that are cut to whole seconds.
    pub fn started_at(&self) -> u64 {
        let recorded = self.perf_data.number("sun.rt.createVmBeginTime").filter(|millis| *millis > 0);
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        recorded.unwrap_or(now.min((self.process.started_at + 2) * 1000))
    }

    /// The command line, with the options that the JVM says it was given by other means.
    pub fn command_line(&self) -> CommandLine {
        let mut line = self.process.command_line();
        line.options.extend(self.perf_data.text("java.rt.vmArgs").map(split_words).unwrap_or_default());
        line
    }

    fn released_version(&self) -> Option<String> {
        let home = self.process.executable.as_deref()?.parent()?.parent()?;
        let release = std::fs::read_to_string(home.join("release")).ok()?;
        release.lines().find_map(|line| Some(line.strip_prefix("JAVA_VERSION=")?.trim_matches('"').to_owned()))
    }
}

#[cfg(unix)]
impl Jvm {
    pub fn leaves_signals_alone(&self) -> bool {
        let line = self.command_line();
        line.is_on("ReduceSignalUsage") || line.options.iter().any(|option| option == "-Xrs")
    }

    /// Whether start-up is over, or rests at its last step to wait for a debugger. Earlier, SIGQUIT ends the process,
    /// and an agent finds no module system or no class loader.
    pub fn is_up(&self) -> bool {
        self.perf_data.started || self.hotspot.has_late_thread || self.has_had_its_time()
    }

    pub fn handles_quit(&self) -> bool {
        self.hotspot.catches_quit != Some(false)
    }

    /// The last resort for a JVM that gives no sign: one without counters, or one that waits for a debugger.
    fn has_had_its_time(&self) -> bool {
        const MARGIN_MILLIS: u128 = 3000;
        let since = match self.perf_data.number("sun.rt.vmInitDoneTime") {
            None => self.started_at(),
            Some(at) if at != 0 && self.command_line().options.iter().any(|option| option.contains("jdwp")) => at,
            Some(_) => return false,
        };
        std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() > u128::from(since) + MARGIN_MILLIS
    }
}
