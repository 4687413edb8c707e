//! Reading a JVM's class path from disk, for a JVM that has no agent to do it.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use hotproof_api::EpochMillis;
use zip::ZipArchive;

const MAX_FILE_BYTES: u64 = 64 << 20;

pub struct ClassPath(Vec<Entry>);

enum Entry {
    Folder(PathBuf),
    /// A jar, or a folder in one such as `BOOT-INF/classes/`.
    Jar {
        path: PathBuf,
        archive: ZipArchive<File>,
        prefix: String,
    },
}

pub struct Found {
    pub bytes: Vec<u8>,
    pub modified_at: Option<EpochMillis>,
}

impl ClassPath {
    /// Entries that are not on this machine, and jars inside jars, are left out: a project's own files are not there.
    pub fn open(entries: &[String]) -> ClassPath {
        let open = |entry: &String| {
            let (path, inner) = entry.split_once("!/").unwrap_or((entry, ""));
            if Path::new(path).is_dir() {
                return Some(Entry::Folder(path.into()));
            }
            let prefix = if inner.is_empty() { String::new() } else { format!("{}/", inner.trim_end_matches('/')) };
            let archive = (!inner.ends_with(".jar")).then(|| ZipArchive::new(File::open(path).ok()?).ok())??;
            Some(Entry::Jar { path: path.into(), archive, prefix })
        };
        ClassPath(entries.iter().filter_map(open).collect())
    }

    pub fn class(&mut self, name: &str) -> Option<Vec<u8>> {
        Some(self.find(&format!("{}.class", name.replace('.', "/")))?.bytes)
    }

    pub fn find(&mut self, name: &str) -> Option<Found> {
        self.0.iter_mut().find_map(|entry| match entry {
            Entry::Folder(folder) => read(File::open(folder.join(name)).ok()?, &folder.join(name)),
            Entry::Jar { path, archive, prefix } => read(archive.by_name(&format!("{prefix}{name}")).ok()?, path),
        })
    }
}

fn read(content: impl Read, file: &Path) -> Option<Found> {
    let mut bytes = Vec::new();
    content.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    let modified =
        fs::metadata(file).and_then(|it| it.modified()).ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
    Some(Found { bytes, modified_at: modified.map(|since| EpochMillis(since.as_millis() as u64)) })
}
