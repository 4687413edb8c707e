//! Finds JDKs and their versions.

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
    process::Stdio,
    sync::mpsc,
    thread,
    time::Duration,
};

use crate::process::{background, on_path};

const LAUNCHER_DEADLINE: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq)]
pub struct Jdk {
    pub home: PathBuf,
    pub version: u16,
}

/// The distinct JDKs that can compile `release`: the target's own, then `JAVA_HOME`, then the one on the `PATH`.
pub fn compiler_homes(target_home: Option<&Path>, release: u16) -> Vec<PathBuf> {
    let candidates = [target_home.and_then(Jdk::at), Jdk::in_java_home(), Jdk::on_path("javac")];
    let mut homes = Vec::new();
    for jdk in candidates.into_iter().flatten() {
        if jdk.compiles(release) && !homes.contains(&jdk.home) {
            homes.push(jdk.home);
        }
    }
    homes
}

impl Jdk {
    pub fn at(home: &Path) -> Option<Jdk> {
        let mut home = dunce::canonicalize(home).ok()?;
        // Java 8 reports the runtime inside its JDK as its home.
        if home.ends_with("jre") && program(home.parent()?, "javac").is_file() {
            home.pop();
        }
        let java = program(&home, "java");
        if !java.is_file() {
            return None;
        }
        let version = match fs::read_to_string(home.join("release")) {
            Ok(release) => setting(&release, "JAVA_VERSION")?.to_owned(),
            Err(_) => ask(&java, "java.version")?,
        };
        Some(Jdk { home, version: feature_release(&version)? })
    }

    /// The Java that runs launched programs.
    pub fn for_launch() -> Option<Jdk> {
        Jdk::in_java_home().or_else(|| Jdk::on_path("java"))
    }

    fn in_java_home() -> Option<Jdk> {
        Jdk::at(Path::new(&env::var_os("JAVA_HOME").filter(|home| !home.is_empty())?))
    }

    fn on_path(name: &str) -> Option<Jdk> {
        let found = on_path(&executable(name))?;
        let real = dunce::canonicalize(&found).ok()?;
        let home = real.parent()?.parent()?;
        if home.join("release").is_file() {
            return Jdk::at(home);
        }
        // macOS, Oracle's Windows installer and version managers put a stand-in on the PATH.
        Jdk::at(Path::new(&ask(&found.with_file_name(executable("java")), "java.home")?))
    }

    pub fn java(&self) -> PathBuf {
        program(&self.home, "java")
    }

    pub fn compiles(&self, release: u16) -> bool {
        let oldest = match self.version {
            20.. => 8,
            12.. => 7,
            _ => 6,
        };
        self.version >= 8 && (oldest..=self.version).contains(&release) && program(&self.home, "javac").is_file()
    }
}

/// 8 for `1.8.0_402`, and 17 for `17.0.15` or `17-ea`.
pub fn feature_release(version: &str) -> Option<u16> {
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn executable(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}

fn program(home: &Path, name: &str) -> PathBuf {
    home.join("bin").join(executable(name))
}

fn setting<'a>(lines: &'a str, name: &str) -> Option<&'a str> {
    let (_, value) = lines.lines().filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == name)?;
    Some(value.trim().trim_matches('"'))
}

/// Asks a launcher for one of its system properties.
fn ask(java: &Path, property: &str) -> Option<String> {
    let mut child = background(java)
        .args(["-XshowSettings:properties", "-version"])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .ok()?;
    let output = child.stderr.take()?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = output.take(1 << 20).read_to_end(&mut bytes);
        sender.send(bytes)
    });
    let bytes = receiver.recv_timeout(LAUNCHER_DEADLINE);
    let _ = child.kill();
    let _ = child.wait();
    setting(&String::from_utf8_lossy(&bytes.ok()?), property).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_old_and_new_version_numbers() {
        let releases = ["1.8.0_402", "1.8", "17.0.15", "26-ea", "11", "${unset}"].map(feature_release);
        assert_eq!(releases, [Some(8), Some(8), Some(17), Some(26), Some(11), None]);
    }

    #[test]
    fn a_launcher_names_the_home_that_the_path_leads_to() {
        let jdk = Jdk::on_path("javac").expect("javac on the PATH");
        let home = ask(&jdk.java(), "java.home").unwrap();
        assert_eq!(Jdk::at(Path::new(&home)), Some(jdk));
    }
}
