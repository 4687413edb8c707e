//! The snippets that were used last. One that drops out is unpinned, so that the target can unload its classes.

use std::collections::VecDeque;
use std::sync::Arc;

use hotproof_java::snippet::{Order, Rejection};
use hotproof_jdwp::{ClassId, MethodId};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::Snippet;
use crate::mirror::{ClassInfo, Pin};

const MAX_SNIPPETS: usize = 32;

/// A refusal is kept too, since a logpoint asks again at every hit.
pub(super) type Verdict = Result<Arc<Snippet>, Rejection>;

#[derive(Default)]
pub struct SnippetCache {
    /// The last used first.
    entries: Mutex<VecDeque<Entry>>,
    /// The class `SnippetLoader` in the target, its method `load`, and the pin of its own loader.
    pub(super) loader: OnceCell<(ClassId, MethodId, Pin)>,
}

struct Entry {
    /// Any swap replaces this.
    class: Arc<ClassInfo>,
    order: Order,
    slots: Vec<u32>,
    verdict: Arc<OnceCell<Verdict>>,
}

impl SnippetCache {
    /// Those who ask for one snippet at once share one compile.
    pub(super) fn cell(&self, class: &Arc<ClassInfo>, order: &Order, slots: Vec<u32>) -> Arc<OnceCell<Verdict>> {
        let mut entries = self.entries.lock();
        entries.retain(|entry| entry.class.id != class.id || Arc::ptr_eq(&entry.class, class));
        let found = entries.iter().position(|it| it.class.id == class.id && it.order == *order && it.slots == slots);
        let entry = found.and_then(|index| entries.remove(index));
        let entry = entry.unwrap_or_else(|| Entry {
            class: class.clone(),
            order: order.clone(),
            slots,
            verdict: Arc::default(),
        });
        let verdict = entry.verdict.clone();
        entries.push_front(entry);
        entries.truncate(MAX_SNIPPETS);
        verdict
    }
}
