//! Compiles and runs the Java programs of a crate's tests. The debugger's tests use this file too.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

/// Only a broken test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);
pub const RELEASES: [u16; 2] = [17, 25];

pub fn jdk_home(release: u16) -> PathBuf {
    let variable = format!("HOTPROOF_TEST_JDK{release}");
    std::env::var_os(&variable).unwrap_or_else(|| panic!("set {variable} to the home of a JDK {release}")).into()
}

/// Runs a tool of the oldest JDK in `folder`.
pub fn run_tool(name: &str, folder: &Path, arguments: &[&str]) {
    let mut tool = std::process::Command::new(jdk_home(RELEASES[0]).join("bin").join(name));
    let output = tool.arg("-J-XX:TieredStopAtLevel=1").args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
}

/// Compiles files of `tests/fixtures` into a fresh folder, whose name has a space in it.
pub fn compile(sources: &[&str]) -> PathBuf {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join(concat!(env!("CARGO_PKG_NAME"), " classes"));
    let _ = std::fs::remove_dir_all(&classes);
    let options = ["-g", "-Xlint:all", "-Werror", "-encoding", "UTF-8", "-d", classes.to_str().unwrap()];
    run_tool("javac", &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"), &[&options, sources].concat());
    classes
}

/// A child process that is talked to in lines, and killed when it is dropped.
pub struct Program {
    pub pid: u32,
    pub child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Program {
    pub fn java(release: u16, folder: &Path, arguments: &[&str]) -> Program {
        println!("on JDK {release}: {arguments:?}");
        let mut java = Command::new(jdk_home(release).join("bin/java"));
        Program::start(java.args(["-XX:TieredStopAtLevel=1", "-Xmx128m"]).args(arguments).current_dir(folder))
    }

    pub fn start(command: &mut Command) -> Program {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        Program { pid: child.id().unwrap(), child, output }
    }

    pub async fn line(&mut self) -> String {
        let line = tokio::time::timeout(PATIENCE, self.output.next_line()).await;
        line.expect("the program is frozen").unwrap().expect("the program ended")
    }

    pub async fn tell(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }
}
