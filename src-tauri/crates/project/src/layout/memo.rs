//! What was read from a file or folder, kept for as long as the file system proves that it has not changed.

use std::{
    path::Path,
    sync::{Mutex, PoisonError},
};

use super::stamp::Stamp;
use crate::error::Result;

pub(crate) struct Memo<T>(Mutex<Option<(Option<Stamp>, T)>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Memo(Mutex::new(None))
    }
}

impl<T: Clone> Memo<T> {
    /// What `read` gave last, if `path` is as it was then and that still `suits`. Otherwise `read` runs, and is shown
    /// what it gave last. It gives nothing for a file that has gone.
    pub fn get(
        &self,
        path: &Path,
        suits: impl FnOnce(&T) -> bool,
        read: impl FnOnce(Option<T>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Taken first, so that a save during the read shows the next time.
        let stamp = Stamp::of(path);
        if let Some((_, value)) = known.as_ref().filter(|(then, it)| stamp.is_some() && *then == stamp && suits(it)) {
            return Ok(Some(value.clone()));
        }
        let stamp = stamp.filter(|stamp| stamp.will_show_a_change(path));
        let value = read(known.take().map(|(_, value)| value))?;
        *known = value.clone().map(|value| (stamp, value));
        Ok(value)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::{cell::Cell, fs, thread};

    use super::{super::stamp::TICK, *};

    #[test]
    fn a_file_is_read_each_time_while_it_is_recent_and_then_only_when_it_changes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (memo, reads) = (Memo::default(), Cell::new(0));
        let read = |_| {
            reads.set(reads.get() + 1);
            Ok(fs::read_to_string(&file).ok())
        };
        let get = || (memo.get(file.path(), |_| true, read).unwrap().unwrap(), reads.get());
        fs::write(&file, "one").unwrap();
        // Each write makes it recent again, and none need have a stamp of its own.
        for text in ["two", "six", "ten"] {
            fs::write(&file, text).unwrap();
            assert_eq!(get().0, text);
        }
        thread::sleep(TICK);
        let aged = get();
        assert_eq!(get(), aged);

        let saved = file.as_file().metadata().unwrap().modified().unwrap();
        fs::write(&file, "new").unwrap();
        file.as_file().set_modified(saved).unwrap();
        assert_eq!(get(), ("new".into(), aged.1 + 1));
    }
}
