//! The ids by which clients name objects and threads, and the marks on objects.
//!
//! A JVM numbers objects from 1 on every connection, so its own ids would let a stale one name another object.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use hotproof_api::debug::{ObjectRef, ThreadRef};
use hotproof_api::{ErrorCode, ToolError};
use hotproof_jdwp::{ObjectId, ThreadId};
use parking_lot::Mutex;

use super::Pin;

const MAX_HANDLES: usize = 200_000;
const MAX_KEPT_RESULTS: usize = 200;

/// Starts at random, so that an id from an earlier backend is unlikely to mean anything to this one.
static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| AtomicU64::new(fastrand::u64(10..90) * 1000));

#[derive(Default)]
struct Table {
    numbers: HashMap<ObjectId, u64>,
    /// Each with whether it has been given out as a thread's id.
    objects: BTreeMap<u64, (ObjectId, bool)>,
}

pub struct Marked {
    pub object: ObjectId,
    pub class_name: String,
    pub pin: Option<Pin>,
}

#[derive(Default)]
pub struct Handles {
    table: Mutex<Table>,
    /// By label, without the `$`.
    pub marks: Mutex<BTreeMap<String, Marked>>,
    results: Mutex<VecDeque<Pin>>,
}

impl Handles {
    fn number(&self, object: ObjectId, is_thread: bool) -> u64 {
        let mut table = self.table.lock();
        let number = *table.numbers.entry(object).or_insert_with(|| NEXT.fetch_add(1, Ordering::Relaxed));
        table.objects.entry(number).or_insert((object, false)).1 |= is_thread;
        if table.objects.len() > MAX_HANDLES
            && let Some((_, (oldest, _))) = table.objects.pop_first()
        {
            table.numbers.remove(&oldest);
        }
        number
    }

    pub fn of_object(&self, object: ObjectId) -> ObjectRef {
        ObjectRef(self.number(object, false))
    }

    pub fn of_thread(&self, thread: ThreadId) -> ThreadRef {
        ThreadRef(self.number(thread.into(), true))
    }

    pub fn object(&self, id: ObjectRef) -> Result<ObjectId, ToolError> {
        self.table.lock().objects.get(&id.0).map(|entry| entry.0).ok_or_else(|| {
            ToolError::new(ErrorCode::ObjectNotFound, format!("There is no object {id} on this connection."))
                .hint("Ids end with a reset or a new attach. Read the value again.")
        })
    }

    pub fn thread(&self, id: ThreadRef) -> Result<ThreadId, ToolError> {
        let found = self.table.lock().objects.get(&id.0).filter(|entry| entry.1).map(|entry| ThreadId(entry.0.0));
        found.ok_or_else(|| {
            ToolError::invalid(format!("There is no thread {id} on this connection."))
                .hint("jdwp_get_threads lists their ids.")
        })
    }

    /// Keeps an object that only the debugger refers to, such as a result, until newer ones have taken its place.
    pub fn keep(&self, pin: Pin) {
        let mut results = self.results.lock();
        results.push_back(pin);
        if results.len() > MAX_KEPT_RESULTS {
            results.pop_front();
        }
    }

    /// Call when the program runs on.
    pub fn drop_results(&self) {
        self.results.lock().clear();
    }

    /// Forgets the ids of all but threads and marked objects.
    pub fn reset(&self) {
        self.drop_results();
        let marked: Vec<_> = self.marks.lock().values().map(|mark| mark.object).collect();
        let mut table = self.table.lock();
        table.objects.retain(|_, (object, is_thread)| *is_thread || marked.contains(object));
        table.numbers = table.objects.iter().map(|(number, (object, _))| (*object, *number)).collect();
    }
}
