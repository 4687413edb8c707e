//! The record of what has been swapped into one JVM. The agent keeps a copy, the journal, for the next backend.

use std::collections::BTreeMap;

use hotproof_api::{ConnectionId, InvocationId, OperationId, swap::Outstanding};
use serde::{Deserialize, Serialize};

use super::{
    edit::{Edit, TrackedMethod},
    trail::Trail,
};
use crate::{agent::messages::Counts, history::History};

const JOURNAL_VERSION: u32 = 1;
const MAX_EDITS: usize = 100;
const MAX_CALLS_PER_EDIT: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub struct Ledger {
    version: u32,
    next_counter: u32,
    /// The application's class loader, whose classes the edits are in.
    loader: Option<String>,
    /// Oldest first.
    pub(super) edits: Vec<Edit>,
    /// The hash of each resource as the JVM started with it, or has served it since.
    pub(super) resources_in_effect: BTreeMap<String, String>,
    /// The project's modules that the JVM runs, once that is known.
    #[serde(default)]
    pub(super) modules: Vec<String>,
    #[serde(default)]
    pub(super) trail: Trail,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            version: JOURNAL_VERSION,
            next_counter: 1,
            loader: None,
            edits: Vec::new(),
            resources_in_effect: BTreeMap::new(),
            modules: Vec::new(),
            trail: Trail::default(),
        }
    }
}

impl Ledger {
    pub fn from_journal(journal: Option<&str>, connection: &ConnectionId) -> Ledger {
        let Some(journal) = journal else { return Ledger::default() };
        match serde_json::from_str::<Ledger>(journal) {
            Ok(mut ledger) if ledger.version == JOURNAL_VERSION => {
                ledger.edits.iter_mut().for_each(|edit| edit.record.connection_id = connection.clone());
                ledger
            }
            // Counters that we know nothing of are in the JVM, and ours must not be mistaken for them.
            _ => {
                tracing::warn!("the JVM's journal is from another version of Hotproof; earlier swaps are not known");
                Ledger { next_counter: fastrand::u32(1 << 24..1 << 30), ..Ledger::default() }
            }
        }
    }

    /// Adds the edits that were swapped through the debugger alone, before the agent with this ledger was connected.
    pub fn absorb(&mut self, other: Ledger) {
        let shift = self.next_counter;
        self.next_counter += other.next_counter;
        self.trail.swaps.extend(other.trail.swaps);
        for mut edit in other.edits {
            for method in &mut edit.methods {
                method.entry_counter += shift;
                method.pieces.iter_mut().for_each(|piece| piece.counter += shift);
            }
            self.add(edit);
        }
    }

    pub(super) fn journal(&self) -> String {
        serde_json::to_string(self).expect("a ledger holds only strings, numbers and lists")
    }

    pub(super) fn new_counter(&mut self) -> u32 {
        self.new_counters(1)
    }

    /// The first of so many in a row.
    pub(super) fn new_counters(&mut self, count: u32) -> u32 {
        self.next_counter += count;
        self.next_counter - count
    }

    /// The latest edit of which anything is left. A revert is one until the next swap, whatever it changed.
    pub fn judged(&self) -> Option<&Edit> {
        let revert = self.trail.swaps.last().filter(|swap| swap.reverts.is_some()).map(|swap| &swap.id);
        self.edits.iter().rfind(|edit| edit.is_live() || Some(edit.id()) == revert)
    }

    pub(super) fn edit(&mut self, id: &OperationId) -> Option<&mut Edit> {
        self.edits.iter_mut().rfind(|edit| edit.id() == id)
    }

    /// Adds to a copy of an edit what has become known since it was made.
    pub fn update(&mut self, copy: &mut Edit) {
        if let Some(edit) = self.edit(copy.id()) {
            copy.doubt = edit.doubt.clone().or(copy.doubt.take());
            copy.record.reverted_by = edit.record.reverted_by.clone();
        }
    }

    /// Notes that what runs in a class can no longer be counted.
    pub(super) fn doubt_class(&mut self, class_name: &str, reason: &str) {
        let is_in_class = |method: &TrackedMethod| method.is_live() && method.class_name == class_name;
        for edit in self.edits.iter_mut().filter(|edit| edit.methods.iter().any(is_in_class)) {
            edit.doubt = Some(reason.to_owned());
        }
    }

    pub(super) fn live_methods(&mut self, class_name: &str) -> impl Iterator<Item = &mut TrackedMethod> {
        let methods = self.edits.iter_mut().flat_map(|edit| &mut edit.methods);
        methods.filter(move |method| method.is_live() && method.class_name == class_name)
    }

    pub fn outstanding(&self, except: Option<&OperationId>) -> Vec<Outstanding> {
        let others = self.edits.iter().filter(|edit| Some(edit.id()) != except);
        others.filter_map(|edit| self.lacks(edit)).collect()
    }

    /// What a revert brought back wants a call only where it holds a change that none reached before it was replaced.
    fn lacks(&self, edit: &Edit) -> Option<Outstanding> {
        let mut lacks = edit.outstanding()?;
        if edit.record.reverts.is_some() {
            let standing =
                self.edits.iter().filter(|it| it.record.reverts.is_none() && it.record.reverted_by.is_none());
            let unreached = standing.flat_map(|it| &it.methods).filter(|method| {
                method.pieces.iter().any(|it| !it.reached && (it.change.probes.is_empty() || !method.is_live()))
            });
            lacks.changed_methods.retain(|back| {
                unreached.clone().any(|it| it.class_name == back.class_name && it.name == back.method_name)
            });
            lacks.changed_resources.clear();
        }
        Some(lacks).filter(|it| it.changed_methods.len() + it.changed_resources.len() + it.caveats.len() > 0)
    }

    pub(super) fn add(&mut self, edit: Edit) {
        if self.edits.len() >= MAX_EDITS {
            self.edits.remove(self.edits.iter().position(|edit| edit.outstanding().is_none()).unwrap_or(0));
        }
        self.edits.push(edit);
    }

    pub(super) fn count(&mut self, call: &InvocationId, counts: &Counts) {
        let judged = self.judged().map(|edit| edit.id().clone());
        for edit in &mut self.edits {
            let entered = edit.methods.iter_mut().map(|method| method.count(counts)).filter(|it| *it).count() > 0;
            let read = edit.resources.iter_mut().map(|it| it.count(counts)).filter(|it| *it).count() > 0;
            if entered || read || judged.as_ref() == Some(edit.id()) {
                let calls = &mut edit.record.invocation_ids;
                calls.push(call.clone());
                calls.drain(..calls.len().saturating_sub(MAX_CALLS_PER_EDIT));
            }
        }
    }

    /// Becomes `next`, a changed copy of itself, keeping what calls have reached since the copy was made.
    pub(super) fn adopt(&mut self, mut next: Ledger) {
        for now in std::mem::take(&mut self.edits) {
            let Some(edit) = next.edit(now.id()) else { continue };
            edit.record.invocation_ids = now.record.invocation_ids;
            edit.resources.iter_mut().zip(now.resources).for_each(|(resource, now)| resource.read = now.read);
            for (method, now) in edit.methods.iter_mut().zip(now.methods) {
                method.ran = now.ran;
                method.pieces.iter_mut().zip(now.pieces).for_each(|(piece, now)| piece.reached = now.reached);
            }
        }
        *self = next;
    }

    /// Notes the application's class loader. With a new one the swapped classes have gone, and the result is true.
    pub(super) fn follow_loader(&mut self, identity: &str) -> bool {
        let replaced = self.loader.replace(identity.to_owned()).is_some_and(|known| known != identity);
        if replaced {
            self.edits.clear();
            self.resources_in_effect.clear();
            self.trail = Trail::default();
        }
        replaced
    }

    pub fn publish(&self, history: &History) {
        self.edits.iter().for_each(|edit| history.put(&edit.report()));
    }
}
