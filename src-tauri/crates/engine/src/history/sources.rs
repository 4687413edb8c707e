//! Earlier texts of the project's sources. Any of them may be the one that a JVM runs.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use hotproof_api::{ConnectionId, session::EditText};
use parking_lot::Mutex;
use tokio::process::Command;

use super::Kind;
use crate::{Engine, work};

const VERSIONS_OF_A_FILE: usize = 3;
const MAX_SNAPSHOT_BYTES: usize = 64 << 20;
const GIT_REVISIONS: &str = "--max-count=5";
const GIT_PATIENCE: Duration = Duration::from_secs(10);

/// The sources as they were when a window opened or a JVM was connected.
#[derive(Default)]
pub struct Snapshots {
    /// Newest first.
    files: Mutex<HashMap<PathBuf, Vec<Arc<[u8]>>>>,
    connections: Mutex<Vec<ConnectionId>>,
}

impl Snapshots {
    pub fn of(&self, path: &Path) -> Vec<Arc<[u8]>> {
        self.files.lock().get(path).cloned().unwrap_or_default()
    }

    fn take(&self, paths: impl Iterator<Item = PathBuf>) {
        let mut total = 0;
        for path in paths {
            let Ok(bytes) = std::fs::read(&path) else { continue };
            total += bytes.len();
            if total > MAX_SNAPSHOT_BYTES {
                return;
            }
            let mut files = self.files.lock();
            let versions = files.entry(path).or_default();
            versions.retain(|known| **known != *bytes);
            versions.insert(0, bytes.into());
            versions.truncate(VERSIONS_OF_A_FILE);
        }
    }
}

impl Engine {
    pub(crate) async fn snapshot_sources(&self) {
        let (engine, Ok(project)) = (self.clone(), self.project().await) else { return };
        let paths = move || project.sources().into_iter().flatten().map(|source| source.path);
        work::blocking(move || engine.history.snapshots.take(paths())).await.ok();
    }

    /// Takes a snapshot if a JVM has been connected since the last look.
    pub(crate) async fn snapshot_for_new_connections(&self) {
        let now: Vec<_> = self.connections.all().iter().map(|connection| connection.id.clone()).collect();
        let before = std::mem::replace(&mut *self.history.snapshots.connections.lock(), now.clone());
        if now.iter().any(|id| !before.contains(id)) {
            self.snapshot_sources().await;
        }
    }

    /// The texts on both sides of the newest edits of these files, those of earlier sessions too. Newest first.
    pub(crate) async fn archived_texts(&self) -> HashMap<String, Vec<String>> {
        let archive = self.history.archive.clone();
        let edits = work::blocking(move || archive.all::<EditText>(Kind::Edit)).await.unwrap_or_default();
        let mut texts = HashMap::<String, Vec<String>>::new();
        for file in edits.into_iter().rev().flat_map(|edit| edit.files) {
            let known = texts.entry(file.file).or_default();
            for text in [file.new_text].into_iter().chain(file.old.map(|old| old.text)) {
                if known.len() < VERSIONS_OF_A_FILE + 1 && !text.is_empty() && !known.contains(&text) {
                    known.push(text);
                }
            }
        }
        texts
    }
}

/// The newest commits that changed a file. There are none outside a repository, or without git.
pub async fn git_revisions(path: &Path) -> Vec<String> {
    let name = format!(":(literal){}", path.file_name().unwrap_or_default().display());
    let listed = git(path, &["rev-list", GIT_REVISIONS, "--abbrev-commit", "HEAD", "--", &name]).await;
    String::from_utf8_lossy(&listed.unwrap_or_default()).lines().map(str::to_owned).collect()
}

pub async fn git_content(path: &Path, revision: &str) -> Option<Vec<u8>> {
    git(path, &["cat-file", "blob", &format!("{revision}:./{}", path.file_name()?.display())]).await
}

async fn git(file: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    // On a Mac, asking for a git that is not installed opens a dialog.
    file.ancestors().find(|folder| folder.join(".git").exists())?;
    let mut command = Command::new("git");
    command.args(arguments).current_dir(file.parent()?).env("GIT_NO_LAZY_FETCH", "1");
    #[cfg(windows)]
    command.creation_flags(0x0800_0000); // CREATE_NO_WINDOW
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(GIT_PATIENCE, output).await.ok()?.ok()?;
    output.status.success().then_some(output.stdout)
}
