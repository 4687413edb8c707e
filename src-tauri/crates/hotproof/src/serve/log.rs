//! The backend's log: a file of bounded size, and the one before it.

use std::{
    env,
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    sync::Mutex,
};

use tracing::Level;

const MAX_BYTES: u64 = 1 << 20;

/// Sends `tracing` events and panics to `path`. `HOTPROOF_LOG` names the level.
pub fn start(path: PathBuf) -> io::Result<()> {
    let level = env::var("HOTPROOF_LOG").ok().and_then(|name| name.parse().ok()).unwrap_or(Level::INFO);
    tracing_subscriber::fmt().with_max_level(level).with_writer(Mutex::new(Log::open(path)?)).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}

struct Log {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Log {
    fn open(path: PathBuf) -> io::Result<Self> {
        let file = File::options().create(true).append(true).open(&path)?;
        Ok(Self { path, length: file.metadata()?.len(), file })
    }
}

impl Write for Log {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        let kept = &entry[..entry.len().min(MAX_BYTES as usize)];
        if self.length + kept.len() as u64 > MAX_BYTES {
            // Someone may have deleted it.
            fs::rename(&self.path, self.path.with_extension("old.log")).or_else(|_| self.file.set_len(0))?;
            *self = Self::open(self.path.clone())?;
        }
        self.file.write_all(kept)?;
        self.length += kept.len() as u64;
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_its_newest_entries_within_two_bounded_files() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("backend.log");
        for fill in *b"abc" {
            Log::open(path.clone()).unwrap().write_all(&vec![fill; 2 * MAX_BYTES as usize]).unwrap();
        }
        assert!(fs::read(&path).unwrap() == vec![b'c'; MAX_BYTES as usize]);
        assert!(fs::read(path.with_extension("old.log")).unwrap() == vec![b'b'; MAX_BYTES as usize]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
