//! Keeps a compiler helper between requests, and ends it when none has come for a while.

use std::{
    env, fs,
    path::Path,
    sync::{Arc, Mutex},
    time::Duration,
};

use tempfile::TempDir;
use tokio::{sync::oneshot, time::timeout};

use super::helper::Helper;
use crate::{
    error::{At, Result},
    jdk::Jdk,
};

const IDLE_VARIABLE: &str = "HOTPROOF_COMPILER_IDLE_SECONDS";
const IDLE_SECONDS: u64 = 600;

struct Waiting {
    place: Arc<Mutex<Option<Helper>>>,
    /// Dropping it calls off the helper's end.
    _call_off: oneshot::Sender<()>,
}

#[derive(Default)]
pub(super) struct Standby {
    waiting: Option<Waiting>,
    /// It outlasts each helper, because the jar that the first has unpacked into it may be gone for the next.
    scratch: Option<Arc<TempDir>>,
}

impl Standby {
    /// The caller puts it back after a whole exchange. One that is cancelled halfway drops it, which ends it.
    pub fn take(&mut self) -> Option<Helper> {
        self.waiting.take()?.place.lock().ok()?.take()
    }

    pub fn start(&mut self, jdk: &Jdk, class_path: &[String], work_dir: &Path) -> Result<Helper> {
        let scratch = match self.scratch.take().filter(|scratch| scratch.path().is_dir()) {
            Some(scratch) => scratch,
            None => {
                fs::create_dir_all(work_dir).at(work_dir)?;
                Arc::new(TempDir::with_prefix_in("compiler-", work_dir).at(work_dir)?)
            }
        };
        Helper::start(jdk, class_path, self.scratch.insert(scratch).clone())
    }

    pub fn put(&mut self, helper: Helper) {
        let seconds = env::var(IDLE_VARIABLE).ok().and_then(|text| text.parse().ok()).unwrap_or(IDLE_SECONDS);
        let (place, (call_off, called_off)) = (Arc::new(Mutex::new(Some(helper))), oneshot::channel());
        let idle = Arc::downgrade(&place);
        tokio::spawn(async move {
            if timeout(Duration::from_secs(seconds), called_off).await.is_err() {
                drop(idle.upgrade().and_then(|place| place.lock().ok()?.take()));
            }
        });
        self.waiting = Some(Waiting { place, _call_off: call_off });
    }
}
