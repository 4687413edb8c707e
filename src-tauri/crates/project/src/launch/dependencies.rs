//! The jars that a program needs: those that Maven lists, or those in a plain folder's `lib`.

use std::{
    collections::VecDeque,
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    process::Command,
    time::timeout,
};

use crate::{
    ProjectError,
    error::{At, Result},
    layout::{Layout, Module, Pom},
    process::background,
};

/// Pinned, because the form of its output is read here.
const LIST_GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:list";
const LIST_HEADING: &str = "The following files have been resolved:";
const MAVEN: &str = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
const WRAPPER: &str = if cfg!(windows) { "mvnw.cmd" } else { "mvnw" };
const MAVEN_FILES: [&str; 4] =
    [".mvn/maven.config", ".mvn/jvm.config", ".mvn/extensions.xml", ".mvn/wrapper/maven-wrapper.properties"];
const DEADLINE: Duration = Duration::from_secs(15 * 60);
const MAX_LINES: usize = 20;
const MAX_LINE_BYTES: u64 = 4000;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Dependencies {
    pub compile: Vec<PathBuf>,
    pub runtime: Vec<PathBuf>,
}

impl Dependencies {
    pub fn of_plain_folder(root: &Path) -> Dependencies {
        let entries = ["lib", "libs"].into_iter().filter_map(|folder| fs::read_dir(root.join(folder)).ok());
        let mut jars: Vec<PathBuf> = entries.flatten().flatten().map(|entry| entry.path()).collect();
        jars.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")));
        jars.sort();
        Dependencies { compile: jars.clone(), runtime: jars }
    }

    /// `modules` are the one to launch, and then those of the project that it needs.
    pub async fn of_maven(
        layout: &Layout,
        modules: &[&Module],
        work_dir: &Path,
        progress: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<Dependencies> {
        let cache = work_dir.join(format!("dependencies-{}.txt", fingerprint(layout, modules[0])));
        if let Ok(listing) = fs::read(&cache) {
            let cached = Dependencies::parse(&String::from_utf8_lossy(&listing));
            if cached.compile.iter().chain(&cached.runtime).all(|jar| jar.exists()) {
                return Ok(cached);
            }
        }
        progress(&format!("Asking Maven for the dependencies of {}", modules[0].name));
        let scratch = TempDir::with_prefix_in("maven-", work_dir).at(work_dir)?;
        let output = scratch.path().join("dependencies.txt");
        let mut maven = maven_command(&layout.root);
        if let [only] = modules {
            maven.arg("--non-recursive").arg("--file").arg(only.folder.join("pom.xml"));
        } else {
            // Maven resolves a module that is not installed only after its compile phase, which writes beside the
            // pom. So that phase runs on copies of the poms, with no sources.
            maven.arg("--file").arg(copy_build_files(layout, &scratch.path().join("poms"))?.join("pom.xml"));
            maven.args(["--projects", &format!(":{}", modules[0].name), "--also-make", "compile"]);
        }
        maven.args([LIST_GOAL, "-DoutputAbsoluteArtifactFilename", "-DappendOutput", "-DoutputEncoding=UTF-8"]);
        maven.arg(format!("-DoutputFile={}", output.display()));
        run(maven, progress).await?;
        let listing = fs::read(&output).at(&output)?;
        fs::rename(&output, &cache).at(&cache)?;
        Ok(Dependencies::parse(&String::from_utf8_lossy(&listing)))
    }

    /// The listing has a part for each module, and the launched one comes last.
    fn parse(listing: &str) -> Dependencies {
        let mut dependencies = Dependencies::default();
        for (part, lines) in listing.rsplit(LIST_HEADING).enumerate() {
            for (scope, path) in lines.lines().filter_map(parse_line) {
                // The project's own modules are listed as class folders.
                if path.extension().is_none_or(|extension| extension != "jar") {
                    continue;
                }
                if part == 0 && matches!(scope, "compile" | "runtime") {
                    dependencies.runtime.push(path.clone());
                }
                if scope != "runtime" && !dependencies.compile.contains(&path) {
                    dependencies.compile.push(path);
                }
            }
        }
        dependencies
    }
}

/// Reads `group:artifact:type[:classifier]:version:scope:path`, which notes may follow.
fn parse_line(line: &str) -> Option<(&str, PathBuf)> {
    let (scope, rest) = ["compile", "runtime", "provided", "system"]
        .into_iter()
        .find_map(|scope| Some((scope, line.split_once(&format!(":{scope}:"))?.1)))?;
    let path = rest.split('\u{1b}').next()?.split(" -- module ").next()?.trim_end().trim_end_matches(" (optional)");
    Some((scope, path.into()))
}

fn fingerprint(layout: &Layout, module: &Module) -> String {
    let mut digest = Sha256::new_with_prefix(module.folder.as_os_str().as_encoded_bytes());
    let settings = std::env::home_dir().map(|home| home.join(".m2/settings.xml"));
    for file in layout.poms.iter().cloned().chain(MAVEN_FILES.map(|file| layout.root.join(file))).chain(settings) {
        digest.update(Sha256::digest(fs::read(file).unwrap_or_default()));
    }
    format!("{:.24x}", digest.finalize())
}

/// Copies the build files with their places kept, parents above the root too. Returns the copy of the root.
fn copy_build_files(layout: &Layout, into: &Path) -> Result<PathBuf> {
    let shared = layout.root.ancestors().find(|folder| layout.poms.iter().all(|pom| pom.starts_with(folder)));
    let skipped = shared.map_or(1, |folder| folder.iter().count());
    let copy_of = |path: &Path| into.join(path.iter().skip(skipped).collect::<PathBuf>());
    let write = |path: &Path, bytes: &[u8]| {
        let copy = copy_of(path);
        fs::create_dir_all(copy.parent().unwrap_or(into)).and_then(|()| fs::write(&copy, bytes)).at(&copy)
    };
    for pom in &layout.poms {
        write(pom, Pom::read(pom)?.without_plugins().as_bytes())?;
    }
    for file in MAVEN_FILES.map(|file| layout.root.join(file)) {
        if let Ok(bytes) = fs::read(&file) {
            write(&file, &bytes)?;
        }
    }
    Ok(copy_of(&layout.root))
}

fn maven_command(root: &Path) -> Command {
    let wrapper = root.join(WRAPPER);
    let mut command = match wrapper.is_file() {
        false => background(MAVEN),
        true if cfg!(windows) => background(wrapper),
        // A wrapper that came in a zip file is not executable.
        true => {
            let mut shell = background("sh");
            shell.arg(wrapper);
            shell
        }
    };
    command.current_dir(root).args(["--batch-mode", "-Dstyle.color=never"]);
    command.into()
}

async fn run(mut maven: Command, progress: &(dyn Fn(&str) + Send + Sync)) -> Result<()> {
    maven.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = maven.spawn().map_err(|cause| {
        ProjectError::Maven(format!("it did not start ({cause}). Put `mvn` on the PATH, or add the Maven wrapper."))
    })?;
    let stdout = child.stdout.take().expect("standard output is piped");
    let stderr = child.stderr.take().expect("standard error is piped");
    let finished = async { tokio::join!(child.wait(), complaints(stdout, progress), complaints(stderr, progress)) };
    let (status, printed, complained) = timeout(DEADLINE, finished).await.map_err(|_| {
        let minutes = DEADLINE.as_secs() / 60;
        ProjectError::Maven(format!("it took over {minutes} minutes. Run `mvn compile` to see what it waits for."))
    })?;
    if status.is_ok_and(|status| status.success()) {
        return Ok(());
    }
    let lines = [printed, complained].concat().join("\n");
    Err(ProjectError::Maven(format!("correct what it reports, and launch again.\n{lines}")))
}

/// Reads output to its end. Returns the first error lines, or the last lines of any kind when there are none.
async fn complaints(output: impl AsyncRead + Unpin, progress: &(dyn Fn(&str) + Send + Sync)) -> Vec<String> {
    let mut output = BufReader::new(output);
    let (mut errors, mut last, mut bytes) = (Vec::new(), VecDeque::new(), Vec::new());
    while (&mut output).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).await.is_ok_and(|read| read > 0) {
        let line = String::from_utf8_lossy(&bytes).replace("\u{1b}[0m", "").trim_end().to_owned();
        bytes.clear();
        if let Some(download) = line.strip_prefix("[INFO] Downloading from ") {
            progress(&format!("Downloading {}", download.rsplit('/').next().unwrap_or(download)));
        } else if line.starts_with("[ERROR] ") || line.starts_with("[FATAL] ") {
            errors.extend((errors.len() < MAX_LINES).then_some(line));
        } else if !line.is_empty() {
            last.push_back(line);
            last.drain(..last.len().saturating_sub(MAX_LINES));
        }
    }
    if errors.is_empty() { last.into() } else { errors }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scopes_decide_which_class_path_a_jar_is_on() {
        let listing = "\r\nThe following files have been resolved:\r\n   g:api:jar:1:provided:/r/api.jar\r\n\
            The following files have been resolved:\r\n\
            g:core:jar:1:compile:/poms/core/target/classes\r\n\
            g:a:jar:linux:1:compile:C:\\my repo\\a.jar (optional)\u{1b}[36m -- module a\u{1b}[m\r\n\
            g:b:jar:1:runtime:/r/b.jar -- module b [auto]\r\n\
            g:bom:pom:1:compile:/r/bom.pom\r\n\
            g:junit:jar:1:test:/r/junit.jar\r\n";
        let jar = PathBuf::from;
        let expected = Dependencies {
            compile: vec![jar("C:\\my repo\\a.jar"), jar("/r/api.jar")],
            runtime: vec![jar("C:\\my repo\\a.jar"), jar("/r/b.jar")],
        };
        assert_eq!(Dependencies::parse(listing), expected);
    }
}
