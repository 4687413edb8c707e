//! The part of the history that outlives the backend. Writing happens on another thread, and reading blocks.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use hotproof_api::EpochMillis;
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    file::{HistoryFile, Record},
    secrets::Secrets,
};
use crate::work;

const SETTINGS_FOLDER: &str = ".hotproof";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Operation,
    Run,
    Call,
    Edit,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Operation => "operation",
            Kind::Run => "run",
            Kind::Call => "call",
            Kind::Edit => "edit",
        }
    }
}

pub struct Archive {
    root: PathBuf,
    path: PathBuf,
    /// Opened when it is first needed.
    file: Mutex<Option<HistoryFile>>,
    unwritten: Mutex<IndexMap<(Kind, String), (EpochMillis, Value)>>,
    pub secrets: Mutex<Secrets>,
}

impl Archive {
    /// Each project has a file of its own in `folder`.
    pub fn new(root: &Path, folder: &Path) -> Arc<Self> {
        let name = format!("{}.sqlite", &work::sha256(root.as_os_str().as_encoded_bytes())[..16]);
        let (file, unwritten, secrets) = Default::default();
        Arc::new(Self { root: root.into(), path: folder.join(name), file, unwritten, secrets })
    }

    pub fn put(self: &Arc<Self>, kind: Kind, id: &str, at: EpochMillis, record: &impl Serialize) {
        let Ok(record) = serde_json::to_value(record) else { return };
        let mut unwritten = self.unwritten.lock();
        if unwritten.is_empty() {
            let archive = self.clone();
            tokio::task::spawn_blocking(move || archive.flush());
        }
        unwritten.insert((kind, id.into()), (at, record));
    }

    /// Returns once everything that was put is in the file.
    pub fn flush(&self) {
        let is_untouched = self.file.lock().is_none() && self.unwritten.lock().is_empty();
        if !is_untouched {
            self.with_file(|_| ());
        }
    }

    /// Oldest first.
    pub fn all<T: DeserializeOwned>(&self, kind: Kind) -> Vec<T> {
        self.with_file(|file| file.all(kind.name()).iter().filter_map(|body| read(file, body)).collect())
    }

    pub fn one<T: DeserializeOwned>(&self, kind: Kind, id: &str) -> Option<T> {
        self.with_file(|file| file.one(kind.name(), id).and_then(|body| read(file, &body)))
    }

    pub fn problem(&self) -> Option<String> {
        self.with_file(|file| file.problem.clone())
    }

    fn with_file<T: Default>(&self, work: impl FnOnce(&mut HistoryFile) -> T) -> T {
        let mut file = self.file.lock();
        if file.is_none() {
            *file = HistoryFile::open(&self.path).inspect_err(|error| tracing::error!(%error, "no history")).ok();
        }
        let unwritten = std::mem::take(&mut *self.unwritten.lock());
        let Some(file) = file.as_mut() else { return T::default() };
        if !unwritten.is_empty() {
            let mut secrets = self.secrets.lock().clone();
            secrets.learn_from_folder(&self.root.join(SETTINGS_FOLDER), 1);
            let record = |((kind, id), (at, mut body)): ((Kind, String), (EpochMillis, Value))| {
                // A source must stay the text that compiles to what the JVM ran.
                if kind != Kind::Edit {
                    secrets.mask(&mut body);
                }
                Record { kind: kind.name(), id, at, body: body.to_string() }
            };
            file.write(&unwritten.into_iter().map(record).collect::<Vec<_>>());
        }
        work(file)
    }
}

fn read<T: DeserializeOwned>(file: &mut HistoryFile, body: &str) -> Option<T> {
    serde_json::from_str(body).inspect_err(|_| file.note_unreadable_record()).ok()
}
