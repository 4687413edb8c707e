//! Asks Maven or Gradle what a project is made of, and keeps the answer until a file that it depends on changes.

mod answer;
mod inputs;
mod tool;

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use crate::{
    Project, ProjectError,
    error::{At, Result},
    layout::{Layout, Tool},
};
use answer::Answer;

const VERSION: u32 = 1;

/// Runs of the build share a folder, and one that had to wait can use the answer of the one before.
static ASKING: Mutex<()> = Mutex::const_new(());

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    inputs: Vec<PathBuf>,
    /// Of the inputs. Nothing, if one was saved while the build ran.
    stamp: Option<String>,
    answers: Vec<Answer>,
}

fn folder_in(work_dir: &Path) -> PathBuf {
    std::path::absolute(work_dir).unwrap_or_else(|_| work_dir.to_owned()).join("model")
}

/// The layout that the build gave last, if that still holds.
pub(crate) fn remembered(layout: &Layout, work_dir: &Path) -> Option<Layout> {
    let file = folder_in(work_dir).join("model.json");
    let stored: Stored = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
    if stored.version != VERSION || stored.stamp? != inputs::stamp(layout, &stored.inputs) {
        return None;
    }
    let modules = answer::modules(&layout.root, &stored.answers).ok()?;
    let paths = modules.iter().flat_map(|module| [&module.compile, &module.runtime, &module.processors]);
    // Someone may have emptied the local repository. A jar that the user named need never have been there.
    let is_there =
        |jar: &PathBuf| jar.starts_with(&layout.root) || jar.extension().is_none_or(|it| it != "jar") || jar.exists();
    let is_whole = paths.flat_map(|path| &path.jars).all(is_there);
    is_whole.then(|| Layout { modules, answered_in: Some(file), ..layout.clone() })
}

pub(crate) async fn resolve(
    project: &Project,
    work_dir: &Path,
    progress: &(dyn Fn(&str) + Send + Sync),
) -> Result<Project> {
    if project.layout.tool == Tool::None || project.layout.answered_in.is_some() {
        return Ok(project.clone());
    }
    let _turn = ASKING.lock().await;
    let (folder, work_dir) = (folder_in(work_dir), work_dir.to_owned());
    if let Some(layout) = project.off_thread(move |layout| remembered(layout, &work_dir)).await {
        return Ok(layout.into());
    }
    for stale in [folder.join("answers"), folder.join("output")] {
        match fs::remove_dir_all(&stale) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(ProjectError::Io { path: stale, cause }),
            _ => fs::create_dir_all(&stale).at(&stale)?,
        }
    }
    forget_file(&folder.join("model.json"));
    let began = SystemTime::now();
    let ended = tool::run(&project.layout, &folder, progress).await?;
    Ok(project.off_thread(move |layout| store(layout, &folder, &ended, began)).await?.into())
}

/// A build file that was saved since `moment`. Where a generator may have failed, its inputs count too.
pub(crate) fn saved_since(layout: &Layout, moment: SystemTime) -> Option<PathBuf> {
    if layout.tool == Tool::None {
        return None;
    }
    let mut files = inputs::build_files(layout);
    if let Some(file) = layout.answered_in.as_ref().filter(|_| layout.modules.iter().any(|it| it.problem.is_some())) {
        let stored = fs::read(file).ok().and_then(|text| serde_json::from_slice::<Stored>(&text).ok());
        files.extend(stored.into_iter().flat_map(|stored| stored.inputs));
    }
    inputs::saved_since(&files, moment)
}

/// Has the build asked again, since what it could not do last time may work now.
pub(crate) fn forget(layout: &Layout) {
    layout.answered_in.as_deref().inspect(|file| forget_file(file));
}

fn forget_file(file: &Path) {
    // It is replaced whole after the next run in any case.
    let _ = fs::remove_file(file);
}

fn store(layout: &Layout, folder: &Path, ended: &tool::Ended, began: SystemTime) -> Result<Layout> {
    let listed = fs::read_dir(folder.join("answers")).at(folder)?;
    let mut files: Vec<PathBuf> = listed.flatten().map(|entry| entry.path()).collect();
    files.sort();
    let mut answers = Vec::new();
    for file in files {
        let answer = serde_json::from_slice::<Answer>(&fs::read(&file).at(&file)?);
        answers.push(answer.map_err(|error| ended.failure(&format!("{} is damaged: {error}.", file.display())))?);
    }
    let is_explained = answers.iter().flat_map(|answer| &answer.source_sets).any(|set| !set.problems.is_empty());
    if !(answers.iter().any(|answer| answer.folder.starts_with(&layout.root)) && (ended.succeeded || is_explained)) {
        return Err(ended.failure("correct what it reports, and try again."));
    }
    let modules = answer::modules(&layout.root, &answers)?;
    let inputs = inputs::of(&answers, &modules);
    let stamp = Some(inputs::stamp(layout, &inputs)).filter(|_| inputs::saved_since(&inputs, began).is_none());
    let text = serde_json::to_vec(&Stored { version: VERSION, inputs, stamp, answers });
    let (draft, file) = (folder.join("model.new"), folder.join("model.json"));
    text.map_err(std::io::Error::other).and_then(|text| fs::write(&draft, text)).at(&draft)?;
    fs::rename(&draft, &file).at(&file)?;
    Ok(Layout { modules, answered_in: Some(file), ..layout.clone() })
}
