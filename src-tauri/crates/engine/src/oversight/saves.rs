//! Noticing that a source or resource of a project was saved.

use std::{
    collections::{BTreeSet, HashMap},
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use hotproof_api::ToolError;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::timeout};

use crate::work;

/// An editor saves in several steps, and "save all" saves several files.
const QUIET: Duration = Duration::from_millis(120);
const MAX_QUIET_WAITS: usize = 20;
const MAX_FILES: usize = 10_000;
const MAX_HASHED_BYTES: u64 = 4 << 20;
const OUTPUT_FOLDERS: [&str; 6] = ["target", "build", "out", "bin", "classes", "node_modules"];
const INPUTS: [&str; 4] = ["java", "properties", "yml", "yaml"];
const EDITOR_LEFTOVERS: [&str; 6] = ["~", "#", ".swp", ".tmp", "___jb_tmp___", "___jb_old___"];

#[derive(Default)]
struct Touched {
    paths: Mutex<BTreeSet<PathBuf>>,
    bell: Notify,
}

/// Watches until it is dropped.
pub struct Saves {
    root: PathBuf,
    watcher: RecommendedWatcher,
    touched: Arc<Touched>,
    /// What each file held when it was last reported; nothing for one that had gone.
    contents: HashMap<PathBuf, Option<String>>,
}

impl Saves {
    pub fn watch(root: &Path) -> Result<Saves, ToolError> {
        let failed = |error: notify::Error| {
            ToolError::internal(format!("{} cannot be watched: {error}.", root.display()))
                .hint("On Linux, fs.inotify.max_user_watches or max_user_instances may be too low.")
        };
        let touched = Arc::<Touched>::default();
        let (seen, folder) = (touched.clone(), root.to_owned());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Some(event) = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_))) else { return };
            let is_new_top = |path: &Path| path.parent() == Some(&folder) && is_source_folder(path);
            for path in event.paths {
                if path.strip_prefix(&folder).is_ok_and(is_input) || is_new_top(&path) {
                    let mut paths = seen.paths.lock();
                    if paths.len() < MAX_FILES {
                        paths.insert(path);
                    }
                    seen.bell.notify_one();
                }
            }
        })
        .map_err(failed)?;
        // Each folder costs a watch on Linux, and `.git` or `node_modules` can hold more than a user may have.
        watcher.watch(root, RecursiveMode::NonRecursive).map_err(failed)?;
        let tops = std::fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path());
        for top in tops.filter(|path| is_source_folder(path)) {
            watcher.watch(&top, RecursiveMode::Recursive).map_err(failed)?;
        }
        Ok(Saves { root: root.into(), watcher, touched, contents: HashMap::new() })
    }

    /// Waits for a save, unless there was one since the last call. Gives the files, relative to the project.
    pub async fn next(&mut self) -> Vec<PathBuf> {
        loop {
            self.touched.bell.notified().await;
            for _ in 0..MAX_QUIET_WAITS {
                if timeout(QUIET, self.touched.bell.notified()).await.is_err() {
                    break;
                }
            }
            let touched = std::mem::take(&mut *self.touched.paths.lock());
            let mut saved = Vec::new();
            for path in touched {
                if path.is_dir() {
                    self.watcher.watch(&path, RecursiveMode::Recursive).ok();
                } else if self.has_new_content(&path) {
                    saved.push(path.strip_prefix(&self.root).unwrap_or(&path).to_owned());
                }
            }
            if !saved.is_empty() {
                return saved;
            }
        }
    }

    /// A build or an IDE may write a file again as it was.
    fn has_new_content(&mut self, path: &Path) -> bool {
        let content = std::fs::metadata(path).ok().map(|file| match file.is_file() && file.len() <= MAX_HASHED_BYTES {
            true => work::sha256(std::fs::read(path).unwrap_or_default()),
            false => format!("{:?}", file.modified()),
        });
        if self.contents.len() >= MAX_FILES {
            self.contents.clear();
        }
        self.contents.insert(path.into(), content.clone()) != Some(content)
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

fn is_output(name: &OsStr) -> bool {
    OUTPUT_FOLDERS.iter().any(|folder| name == *folder)
}

fn is_source_folder(path: &Path) -> bool {
    path.file_name().is_some_and(|name| !is_hidden(name) && !is_output(name)) && path.is_dir()
}

/// Not what the program itself writes, such as a log: a replay would then cause the next.
fn is_input(relative: &Path) -> bool {
    let name = relative.file_name().unwrap_or_default().to_string_lossy();
    let in_src = || relative.iter().skip_while(|part| *part != "src");
    let is_resource = in_src().any(|part| part == "resources" || part == "webapp") && relative.extension().is_some();
    (is_resource || relative.extension().is_some_and(|extension| INPUTS.iter().any(|input| extension == *input)))
        && !relative.iter().any(is_hidden)
        && !relative.iter().take_while(|part| *part != "src").any(is_output)
        && !EDITOR_LEFTOVERS.iter().any(|ending| name.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sources_and_resources_count() {
        let inputs = ["Main.java", "api/src/main/java/a/build/B.java", "src/main/resources/templates/a.html", "a.yml"];
        let others = ["app.log", "api/target/generated/A.java", "src/.A.java.swp", "src/main/resources/a.html~"];
        assert_eq!(inputs.map(|path| is_input(Path::new(path))), [true; 4]);
        assert_eq!(others.map(|path| is_input(Path::new(path))), [false; 4]);
    }

    #[tokio::test]
    async fn a_save_by_renaming_counts_and_writing_the_same_again_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let write = |name: &str| std::fs::write(root.join("src").join(name), "class").unwrap();
        std::fs::create_dir(root.join("src")).unwrap();
        let mut saves = Saves::watch(&root).unwrap();
        write("A.java.tmp");
        std::fs::rename(root.join("src/A.java.tmp"), root.join("src/A.java")).unwrap();
        assert_eq!(saves.next().await, [Path::new("src/A.java")]);
        write("A.java");
        write("B.java");
        assert_eq!(saves.next().await, [Path::new("src/B.java")]);
    }
}
