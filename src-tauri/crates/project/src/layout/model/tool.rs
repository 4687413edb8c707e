//! Runs Maven with Hotproof's extension, or Gradle with its init script.

use std::{collections::VecDeque, ffi::OsString, fs, path::Path, process::Stdio, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    process::Command,
    time::timeout,
};

use crate::{
    Project, ProjectError,
    error::{At, Result},
    layout::{Layout, Tool},
    process::{background, on_path},
};

const EXTENSION: &[u8] = include_bytes!(env!("HOTPROOF_MAVEN_JAR"));
const INIT_SCRIPT: &str = include_str!("hotproof.init.gradle");
const DEADLINE: Duration = Duration::from_secs(15 * 60);
const MAX_LINES: usize = 20;
const MAX_LINE_BYTES: u64 = 4000;

struct Program {
    name: &'static str,
    command: &'static str,
    wrapper: &'static str,
}

const MAVEN: Program = Program {
    name: "Maven",
    command: if cfg!(windows) { "mvn.cmd" } else { "mvn" },
    wrapper: if cfg!(windows) { "mvnw.cmd" } else { "mvnw" },
};
const GRADLE: Program = Program {
    name: "Gradle",
    command: if cfg!(windows) { "gradle.bat" } else { "gradle" },
    wrapper: if cfg!(windows) { "gradlew.bat" } else { "gradlew" },
};

pub(super) struct Ended {
    pub succeeded: bool,
    tool: &'static str,
    complaints: String,
}

impl Ended {
    pub fn failure(&self, advice: &str) -> ProjectError {
        ProjectError::Build { tool: self.tool, reason: format!("{advice}\n{}", self.complaints).trim_end().to_owned() }
    }
}

impl Project {
    /// The command that its build needs, if there is no wrapper and the `PATH` lacks it.
    pub fn missing_build_command(&self) -> Option<&'static str> {
        let program = match self.layout.tool {
            Tool::Maven => &MAVEN,
            Tool::Gradle => &GRADLE,
            Tool::None => return None,
        };
        let is_there = self.root().join(program.wrapper).is_file() || on_path(program.command).is_some();
        (!is_there).then_some(program.command)
    }
}

/// Changes when another version of Hotproof would ask differently.
pub(super) fn identity() -> String {
    format!("{} {} {}", env!("CARGO_PKG_VERSION"), EXTENSION.len(), INIT_SCRIPT.len())
}

/// The answers and all else that the build writes go into `folder`.
pub(super) async fn run(layout: &Layout, folder: &Path, progress: &(dyn Fn(&str) + Send + Sync)) -> Result<Ended> {
    let program = if layout.tool == Tool::Maven { &MAVEN } else { &GRADLE };
    let mut command = program.command_in(&layout.root);
    command.arg(property("hotproof.folder", folder));
    if layout.tool == Tool::Maven {
        let extension = folder.join("hotproof-maven.jar");
        fs::write(&extension, EXTENSION).at(&extension)?;
        command.arg(property("maven.ext.class.path", &extension));
        command.args(["--batch-mode", "--fail-never", "-Dstyle.color=never", "-Dmaven.build.cache.enabled=false"]);
        command.arg("generate-test-sources");
    } else {
        let script = folder.join("hotproof.init.gradle");
        fs::write(&script, INIT_SCRIPT).at(&script)?;
        command.arg("--init-script").arg(script).arg("--project-cache-dir").arg(folder.join("gradle"));
        command.args(["--no-daemon", "--console=plain", "--continue", "--quiet", "--no-configure-on-demand"]);
        // As properties, because a Gradle from before these features refuses their options.
        command.args(["-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.isolated-projects=false"]);
        command.args(["-Dorg.gradle.unsafe.configuration-cache=false", ":hotproofModel"]);
    }
    progress(&format!("Asking {} about the project", program.name));
    program.finish(command, progress).await
}

fn property(name: &str, path: &Path) -> OsString {
    let mut option = OsString::from(format!("-D{name}="));
    option.push(path);
    option
}

impl Program {
    fn command_in(&self, root: &Path) -> Command {
        let wrapper = root.join(self.wrapper);
        let mut command = match wrapper.is_file() {
            false => background(self.command),
            true if cfg!(windows) || is_executable(&wrapper) => background(wrapper),
            // A wrapper that came in a zip file is not executable.
            true => {
                let mut shell = background("sh");
                shell.arg(wrapper);
                shell
            }
        };
        // MCP clients start us with no locale, in which Java on Linux cannot open a path that is not ASCII.
        if ["LC_ALL", "LC_CTYPE", "LANG"].iter().all(|name| std::env::var_os(name).is_none()) {
            command.env("LC_CTYPE", "C.UTF-8");
        }
        command.current_dir(root);
        command.into()
    }

    async fn finish(&self, mut command: Command, progress: &(dyn Fn(&str) + Send + Sync)) -> Result<Ended> {
        let failure = |reason| ProjectError::Build { tool: self.name, reason };
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().map_err(|cause| {
            failure(format!("it did not start ({cause}). Put `{}` on the PATH, or add {}.", self.command, self.wrapper))
        })?;
        let stdout = child.stdout.take().expect("standard output is piped");
        let stderr = child.stderr.take().expect("standard error is piped");
        let finished = async { tokio::join!(child.wait(), complaints(stdout, progress), complaints(stderr, progress)) };
        let (status, printed, complained) = timeout(DEADLINE, finished).await.map_err(|_| {
            let minutes = DEADLINE.as_secs() / 60;
            failure(format!("it took over {minutes} minutes. Run the build yourself to see what it waits for."))
        })?;
        let succeeded = status.is_ok_and(|status| status.success());
        Ok(Ended { succeeded, tool: self.name, complaints: [printed, complained].concat().join("\n") })
    }
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(file).is_ok_and(|file| file.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

/// Reads output to its end. Returns the first error lines, or the last lines of any kind when there are none.
async fn complaints(output: impl AsyncRead + Unpin, progress: &(dyn Fn(&str) + Send + Sync)) -> Vec<String> {
    let mut output = BufReader::new(output);
    let (mut errors, mut last, mut bytes) = (Vec::new(), VecDeque::new(), Vec::new());
    let mut in_gradle_failure = false;
    while (&mut output).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).await.is_ok_and(|read| read > 0) {
        let line = String::from_utf8_lossy(&bytes).replace("\u{1b}[0m", "").trim_end().to_owned();
        bytes.clear();
        if line.starts_with("* ") {
            in_gradle_failure = line == "* Where:" || line == "* What went wrong:";
        } else if let Some(download) = line.strip_prefix("[INFO] Downloading from ") {
            progress(&format!("Downloading {}", download.rsplit('/').next().unwrap_or(download)));
        } else if line.starts_with("[ERROR] ") || line.starts_with("[FATAL] ") || in_gradle_failure && !line.is_empty()
        {
            errors.extend((errors.len() < MAX_LINES).then_some(line));
        } else if !line.is_empty() {
            last.push_back(line);
            last.drain(..last.len().saturating_sub(MAX_LINES));
        }
    }
    if errors.is_empty() { last.into() } else { errors }
}
