//! Lists and reads files within bounds.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsString,
    fmt,
    fs::{self, File, FileType},
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use super::{Source, memo::Memo};
use crate::{
    ProjectError,
    error::{At, Result},
};

const MAX_ENTRIES: usize = 200_000;
const MAX_DEPTH: usize = 64;
pub(super) const MAX_FILE_BYTES: u64 = 8 << 20;

/// What has been read of a project's folders and files. With it, one that has not changed costs a look at its stamp.
#[derive(Clone, Default)]
pub struct FileCache(Arc<Mutex<HashMap<PathBuf, Arc<Entry>>>>);

/// A file or folder, with what has been read from it.
#[derive(Default)]
pub(crate) struct Entry {
    pub path: PathBuf,
    pub name: OsString,
    /// 0 for the root of a walk.
    pub depth: usize,
    /// Nothing for a root or a link, which can come to mean something else while its folder stays the same.
    fixed_type: Option<FileType>,
    /// In name order.
    children: Memo<Arc<[Arc<Entry>]>>,
    pub(super) source: Memo<Arc<Source>>,
    pub(super) digest: Memo<(String, u64)>,
}

impl Entry {
    pub fn is_dir(&self) -> bool {
        self.file_type().is_some_and(|it| it.is_dir())
    }

    pub fn is_hidden(&self) -> bool {
        self.name.as_encoded_bytes().starts_with(b".")
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        let stem = self.name.as_encoded_bytes().strip_suffix(extension.as_bytes());
        matches!(stem, Some([_, .., b'.']))
    }

    /// Nothing for a link that loops or dangles.
    fn file_type(&self) -> Option<FileType> {
        self.fixed_type.or_else(|| Some(self.path.metadata().ok()?.file_type()))
    }

    fn children(&self) -> Result<Arc<[Arc<Entry>]>> {
        let list = |before: Option<Arc<[_]>>| match self.list(&before.unwrap_or_default()) {
            // A folder that went away just now, or that a link leads to in vain, holds no source.
            Err(cause) if cause.kind() == ErrorKind::NotFound || self.path.is_symlink() => Ok(None),
            listed => listed.map(Some).at(&self.path),
        };
        Ok(self.children.get(&self.path, |_| true, list)?.unwrap_or_default())
    }

    /// Those that were there `before` keep what has been read from them.
    fn list(&self, before: &[Arc<Entry>]) -> io::Result<Arc<[Arc<Entry>]>> {
        let mut children = Vec::new();
        for found in fs::read_dir(&self.path)? {
            let found = found?;
            let fixed_type = match found.file_type() {
                Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
                file_type => Some(file_type?).filter(|it| !it.is_symlink()),
            };
            let (name, depth) = (found.file_name(), self.depth + 1);
            children.push(match before.binary_search_by(|it| it.name.cmp(&name)) {
                Ok(at) if before[at].fixed_type == fixed_type => before[at].clone(),
                _ => Arc::new(Entry { path: found.path(), name, depth, fixed_type, ..Entry::default() }),
            });
        }
        children.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(children.into())
    }
}

impl FileCache {
    /// The regular files below `root`, in name order, through the files and folders that `enter` accepts.
    pub(crate) fn walk(&self, root: &Path, enter: impl Fn(&Entry) -> bool) -> Result<Vec<Arc<Entry>>> {
        let Ok(real_root) = dunce::canonicalize(root) else { return Ok(Vec::new()) };
        let mut followed = HashSet::new();
        // A link into the tree, or to a folder above it or above itself, would list files twice.
        let mut leads_somewhere_new = |link: &Path| {
            let folder = link.parent().and_then(|folder| dunce::canonicalize(folder).ok());
            dunce::canonicalize(link).ok().zip(folder).is_some_and(|(real, folder)| {
                let is_known =
                    real.starts_with(&real_root) || real_root.starts_with(&real) || folder.starts_with(&real);
                !is_known && followed.insert(real)
            })
        };
        let (mut waiting, mut files, mut seen) = (vec![self.root(root)], Vec::new(), 0);
        while let Some(entry) = waiting.pop() {
            if entry.depth > 0 && !(enter(&entry) && (entry.fixed_type.is_some() || leads_somewhere_new(&entry.path))) {
                continue;
            }
            if seen > MAX_ENTRIES {
                return Err(too_large(root, format!("it holds more than {MAX_ENTRIES} files and folders")));
            }
            if entry.depth > MAX_DEPTH {
                return Err(too_large(root, format!("its folders nest more than {MAX_DEPTH} deep")));
            }
            seen += 1;
            match entry.file_type() {
                Some(it) if it.is_dir() => waiting.extend(entry.children()?.iter().rev().cloned()),
                Some(it) if it.is_file() => files.push(entry),
                _ => {}
            }
        }
        Ok(files)
    }

    fn root(&self, path: &Path) -> Arc<Entry> {
        let mut roots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let name = path.file_name().unwrap_or_default().into();
        roots
            .entry(path.into())
            .or_insert_with(|| Arc::new(Entry { path: path.into(), name, ..Entry::default() }))
            .clone()
    }
}

impl fmt::Debug for FileCache {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("FileCache").finish_non_exhaustive()
    }
}

/// As [`FileCache::walk`], for a folder that is not worth remembering.
pub(crate) fn files(root: &Path, enter: impl Fn(&Entry) -> bool) -> Result<Vec<PathBuf>> {
    Ok(FileCache::default().walk(root, enter)?.iter().map(|file| file.path.clone()).collect())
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
