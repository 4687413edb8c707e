//! Reading a JVM's class path from disk, for a JVM that has no agent to do it.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use hotproof_api::EpochMillis;
use percent_encoding::percent_decode_str;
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
        let mut opened = Vec::new();
        for mut entry in entries.iter().filter_map(open) {
            let named = named_in_manifest(&mut entry).unwrap_or_default();
            opened.extend([entry].into_iter().chain(named.iter().filter_map(open)));
        }
        ClassPath(opened)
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

/// Surefire's whole class path is in the manifest of an otherwise empty jar.
fn named_in_manifest(entry: &mut Entry) -> Option<Vec<String>> {
    let Entry::Jar { path, archive, .. } = entry else { return None };
    let manifest = read(archive.by_name("META-INF/MANIFEST.MF").ok()?, path)?.bytes;
    let unfolded = String::from_utf8_lossy(&manifest).replace('\r', "").replace("\n ", "");
    let urls = unfolded.lines().find_map(|line| line.strip_prefix("Class-Path:"))?.split_whitespace();
    let folder = path.parent()?;
    Some(urls.map(|url| folder.join(path_of(url)).to_string_lossy().into_owned()).collect())
}

fn path_of(url: &str) -> String {
    let escaped = url.strip_prefix(if cfg!(windows) { "file:/" } else { "file:" }).unwrap_or(url);
    percent_decode_str(escaped).decode_utf8_lossy().into_owned()
}

fn read(content: impl Read, file: &Path) -> Option<Found> {
    let mut bytes = Vec::new();
    content.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(Found { bytes, modified_at: EpochMillis::modified(file) })
}

#[cfg(all(test, unix))]
mod tests {
    use super::path_of;

    #[test]
    fn a_manifest_names_files_by_url() {
        assert_eq!(path_of("file:/my%20project/caf%C3%A9/100%"), "/my project/café/100%");
        assert_eq!(path_of("../classes/"), "../classes/");
    }
}
