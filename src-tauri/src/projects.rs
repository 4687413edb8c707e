//! Choosing a project: the recent ones, a folder, or the sample shop.

use std::{
    env, fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use hotproof_api::{
    ToolError,
    backend::{find_project, home},
};
use serde::{Deserialize, Serialize};
use specta::Type;
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::DialogExt;

use crate::link::Link;

const SAMPLE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sample.rs"));
const RECENT_FILE: &str = "recent.json";
const VERSION: u32 = 1;
const MAX_RECENT: usize = 12;

#[derive(Serialize, Deserialize)]
struct Recent {
    version: u32,
    /// Newest first.
    projects: Vec<PathBuf>,
}

#[derive(Serialize, Type)]
pub struct StartFacts {
    /// The folders that still exist, newest first.
    recent: Vec<String>,
    /// Why there are none.
    problem: Option<String>,
    /// The path of `hotproof`, for an MCP client.
    program: String,
}

fn read_recent(home: &Path) -> Result<Vec<PathBuf>, String> {
    let path = home.join(RECENT_FILE);
    let unusable = |why: String| format!("{} cannot be read: {why}. Correct or delete it.", path.display());
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        read => read.map_err(|error| unusable(error.to_string()))?,
    };
    match serde_json::from_slice(&bytes).map_err(|error| unusable(error.to_string()))? {
        Recent { version: VERSION, projects } => Ok(projects),
        Recent { version, .. } => Err(unusable(format!("it has version {version}, not {VERSION}"))),
    }
}

fn add_recent(home: &Path, root: &Path) -> io::Result<()> {
    let others = read_recent(home).map_err(io::Error::other)?.into_iter().filter(|known| known != root);
    let projects = [root.to_owned()].into_iter().chain(others).take(MAX_RECENT).collect();
    let mut beside = tempfile::NamedTempFile::new_in(home)?;
    beside.write_all(&serde_json::to_vec_pretty(&Recent { version: VERSION, projects })?)?;
    Ok(beside.persist(home.join(RECENT_FILE)).map(drop)?)
}

/// A list that cannot be kept is no reason not to open a project.
pub fn note_opened(root: &Path) {
    if let Ok(home) = home() {
        add_recent(&home, root).ok();
    }
}

fn program_folder() -> Option<PathBuf> {
    Some(env::current_exe().ok()?.parent()?.to_owned())
}

/// None in the folders where a desktop starts its programs.
pub fn working_directory() -> Option<PathBuf> {
    let folder = env::current_dir().ok().filter(|folder| folder.parent().is_some())?;
    let system = env::var_os("SystemRoot").map(|windows| Path::new(&windows).join("System32"));
    let real = |path: &Path| path.canonicalize().ok();
    let mut default_places = [env::home_dir(), program_folder(), system].into_iter().flatten();
    (!default_places.any(|place| real(&place) == real(&folder))).then_some(folder)
}

/// A copy that is there already keeps its edits.
fn unpack_sample(home: &Path) -> io::Result<PathBuf> {
    let folder = home.join("samples").join("shop");
    if !folder.exists() {
        fs::create_dir_all(home.join("samples"))?;
        let unfinished = tempfile::tempdir_in(home)?;
        for (name, bytes) in SAMPLE {
            let path = unfinished.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(home))?;
            fs::write(path, bytes)?;
        }
        fs::rename(unfinished.path(), &folder)?;
    }
    Ok(folder)
}

#[tauri::command]
#[specta::specta]
pub fn get_start_facts() -> StartFacts {
    let recent = home().map_err(|error| error.message).and_then(|home| read_recent(&home));
    let existing = recent.iter().flatten().filter(|folder| folder.is_dir());
    let program = program_folder().unwrap_or_default().join(format!("hotproof{}", env::consts::EXE_SUFFIX));
    StartFacts {
        recent: existing.map(|folder| folder.display().to_string()).collect(),
        problem: recent.err(),
        program: program.display().to_string(),
    }
}

/// Asks with the system's dialog. Null when the person cancels.
#[tauri::command]
#[specta::specta]
pub async fn choose_folder(app: AppHandle) -> Option<String> {
    let (sender, chosen) = tokio::sync::oneshot::channel();
    app.dialog().file().set_title("Open a Java project").pick_folder(|folder| drop(sender.send(folder)));
    Some(chosen.await.ok()??.into_path().ok()?.display().to_string())
}

/// Returns why it cannot, and then the project that is open stays.
#[tauri::command]
#[specta::specta]
pub fn open_project(app: AppHandle, folder: String) -> Option<ToolError> {
    let in_home = Path::new(&folder).strip_prefix("~").ok().zip(env::home_dir()).map(|(inner, home)| home.join(inner));
    find_project(&in_home.unwrap_or_else(|| folder.into()))
        .map(|root| app.state::<Link>().open(app.clone(), root))
        .err()
}

/// Opens the copy of the sample shop in Hotproof's home, or returns why it cannot.
#[tauri::command]
#[specta::specta]
pub fn open_sample(app: AppHandle) -> Option<ToolError> {
    let unwritten =
        |error| ToolError::internal(format!("The sample could not be written to Hotproof's home: {error}."));
    let folder = home().and_then(|home| unpack_sample(&home).map_err(unwritten));
    folder.map(|folder| app.state::<Link>().open(app.clone(), folder)).err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recent_projects_come_newest_first_and_a_damaged_list_is_left_alone() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        for project in ["/a", "/b", "/a"] {
            add_recent(home, Path::new(project)).unwrap();
        }
        assert_eq!(read_recent(home).unwrap(), [Path::new("/a"), Path::new("/b")]);

        fs::write(home.join(RECENT_FILE), "[").unwrap();
        assert!(add_recent(home, Path::new("/c")).unwrap_err().to_string().contains(RECENT_FILE));
        assert_eq!(fs::read_to_string(home.join(RECENT_FILE)).unwrap(), "[");
    }

    #[test]
    fn the_sample_is_unpacked_once_and_keeps_its_edits() {
        let home = tempfile::tempdir().unwrap();
        let pom = unpack_sample(home.path()).unwrap().join("pom.xml");
        assert!(fs::read_to_string(&pom).unwrap().contains("spring-boot"));
        fs::write(&pom, "edited").unwrap();
        unpack_sample(home.path()).unwrap();
        assert_eq!(fs::read_to_string(pom).unwrap(), "edited");
    }
}
