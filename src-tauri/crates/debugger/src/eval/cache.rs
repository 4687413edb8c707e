//! What evaluations keep for as long as their connection lasts.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use hotproof_jdwp::{ClassId, ObjectId, ThreadId};
use parking_lot::Mutex;
use tokio::sync::{OnceCell, watch};

use super::cancel::Progress;
use super::forecast::Forecast;
use super::scope::FileScope;
use crate::mirror::Pin;
use crate::session::Request;

const MAX_ENTRIES: usize = 2000;

#[derive(Default)]
pub struct EvalCache {
    /// What a loader means by a descriptor.
    pub(super) classes: Bounded<(ObjectId, String), ClassId>,
    pub(super) initialized: Bounded<ClassId, ()>,
    pub(super) scopes: Bounded<ClassId, Arc<FileScope>>,
    pub(super) forecasts: Bounded<ThreadId, Arc<Forecast>>,
    /// They are not pinned: one that has been collected is interned again.
    pub(super) literals: Bounded<Vec<u16>, ObjectId>,
    /// The error that a cancel throws into a thread.
    pub(super) stopper: Mutex<Option<Pin>>,
    /// Raises the event that lets a cancel reach a thread.
    pub(super) silent_breakpoint: OnceCell<Request>,
    pub(super) running: Mutex<HashMap<ThreadId, watch::Sender<Progress>>>,
}

/// A map that starts afresh when it is full.
pub(super) struct Bounded<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Bounded<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Bounded<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.0.lock().get(key).cloned()
    }

    pub fn put(&self, key: K, value: V) {
        let mut entries = self.0.lock();
        if entries.len() >= MAX_ENTRIES {
            entries.clear();
        }
        entries.insert(key, value);
    }
}
