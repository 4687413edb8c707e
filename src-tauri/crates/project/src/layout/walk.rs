//! Lists and reads files within bounds.

use std::{
    collections::HashSet,
    fs::File,
    io::{ErrorKind, Read},
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use crate::{
    ProjectError,
    error::{At, Result},
};

const MAX_ENTRIES: usize = 200_000;
const MAX_DEPTH: usize = 64;
pub(super) const MAX_FILE_BYTES: u64 = 8 << 20;

/// The regular files below `root`, in name order, through the files and folders that `enter` accepts.
pub(crate) fn files(root: &Path, enter: impl Fn(&DirEntry) -> bool) -> Result<Vec<PathBuf>> {
    let Ok(real_root) = dunce::canonicalize(root) else { return Ok(Vec::new()) };
    let mut followed = HashSet::new();
    // A link into the tree, or to a folder above it, would list files twice.
    let mut leads_somewhere_new = |link: &Path| {
        dunce::canonicalize(link)
            .is_ok_and(|real| !real.starts_with(&real_root) && !real_root.starts_with(&real) && followed.insert(real))
    };
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0 || enter(entry) && (!entry.path_is_symlink() || leads_somewhere_new(entry.path()))
    });
    let mut files = Vec::new();
    for (seen, entry) in entries.enumerate() {
        if seen > MAX_ENTRIES {
            return Err(too_large(root, format!("it holds more than {MAX_ENTRIES} files and folders")));
        }
        match entry {
            Ok(entry) if entry.depth() > MAX_DEPTH => {
                return Err(too_large(root, format!("its folders nest more than {MAX_DEPTH} deep")));
            }
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                // A link that loops or dangles, or a file that went away just now, holds no source.
                if let Some(cause) = error.into_io_error().filter(|cause| cause.kind() != ErrorKind::NotFound)
                    && !path.is_symlink()
                {
                    return Err(ProjectError::Io { path, cause });
                }
            }
        }
    }
    Ok(files)
}

pub(crate) fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Opens a file that was listed a moment ago, unless it has gone since.
pub(super) fn open(path: &Path) -> Result<Option<File>> {
    match File::open(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some).at(path),
    }
}

pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let Some(file) = open(path)? else { return Ok(None) };
    let mut bytes = Vec::with_capacity(file.metadata().at(path)?.len().min(MAX_FILE_BYTES) as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).at(path)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large(path, format!("a file may have up to {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(Some(bytes))
}

pub(super) fn too_large(path: &Path, limit: String) -> ProjectError {
    ProjectError::TooLarge { path: path.to_owned(), limit }
}
