//! The classes and resources on both sides of each swap, kept on disk under their hashes for a revert.

use std::{cmp::Reverse, fs, io::Write, path::PathBuf, sync::Arc};

use hotproof_api::ToolError;

use crate::{Engine, launch, work};

const MAX_BYTES: u64 = 256 << 20;
/// What a small file counts as, which bounds their number.
const MIN_FILE_BYTES: u64 = 16 << 10;

#[derive(Clone)]
pub struct Versions(PathBuf);

impl Versions {
    pub fn of(engine: &Engine) -> Result<Versions, ToolError> {
        Ok(Versions(launch::work_dir(engine)?.join("versions-1")))
    }

    /// Returns the hash. A full disk must not stop a swap: the revert says what is missing.
    pub fn put(&self, bytes: &[u8]) -> String {
        let hash = work::sha256(bytes);
        let write = || {
            fs::create_dir_all(&self.0)?;
            let mut draft = tempfile::NamedTempFile::new_in(&self.0)?;
            draft.write_all(bytes)?;
            draft.persist(self.0.join(&hash)).map_err(|failure| failure.error)
        };
        if let Err(error) = write() {
            tracing::warn!("a version was not kept in {}: {error}", self.0.display());
        }
        hash
    }

    /// None for one that has gone or is damaged. The hash comes from the JVM's journal, so it is not trusted as a name.
    pub fn get(&self, hash: &str) -> Option<Arc<[u8]>> {
        let name = Some(hash).filter(|hash| hash.bytes().all(|it| it.is_ascii_hexdigit()))?;
        fs::read(self.0.join(name)).ok().filter(|bytes| work::sha256(bytes) == hash).map(Arc::from)
    }

    /// Deletes those that were put longest ago, down to the limit.
    pub fn prune(&self) {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
        files.sort_by_key(|(file, _)| Reverse(file.modified().ok()));
        let mut total = 0;
        for (file, path) in files {
            total += file.len().max(MIN_FILE_BYTES);
            if total > MAX_BYTES {
                let _ = fs::remove_file(path);
            }
        }
    }
}
