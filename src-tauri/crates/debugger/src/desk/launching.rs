//! Carrying breakpoints into a JVM that is built from the sources as they are now.

use std::collections::HashMap;
use std::time::Duration;

use hotproof_api::ClientId;
use hotproof_api::debug::{BreakpointId, BreakpointInput};
use similar::{DiffOp, TextDiff};

use super::Desk;
use crate::breakpoints::{Binding, Entry, Options, Spec, Target};
use crate::error::Result;

const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

impl Desk {
    /// Stops all threads at the next entry of a method. No breakpoint is listed for it.
    pub async fn stop_once_in(&self, class_name: &str, method_name: &str, client: ClientId) -> Result<()> {
        let (class_name, method_name) = (Some(class_name.to_owned()), Some(method_name.to_owned()));
        let (spec, options) = Spec::in_code(client, BreakpointInput { class_name, method_name, ..Default::default() })?;
        self.set((spec, Options { temporary: true, ..options })).await.map(drop)
    }

    /// Moves each line breakpoint to where its line is now. Call before such a JVM is attached.
    pub async fn follow_sources(&self) {
        for entry in self.table.lock().await.entries.values_mut() {
            self.follow_source(entry).await;
        }
    }

    async fn follow_source(&self, entry: &mut Entry) {
        let (Some(before), Target::Line { line, .. }) = (&entry.source, &mut entry.spec.target) else { return };
        let Some(now) = self.sources().of_class(&entry.spec.class_name, None).await else { return };
        if before.text != now.text {
            (*line, entry.has_slipped) = moved(&before.text, &now.text, *line);
        }
        entry.source = Some(now);
    }

    /// Puts copies of another desk's breakpoints in place of the `earlier` copies, and returns their ids. Fast probes,
    /// and those that name a thread or an object, belong to their JVM.
    pub async fn copy_breakpoints(&self, from: Option<&Desk>, earlier: Vec<BreakpointId>) -> Result<Vec<BreakpointId>> {
        let mut copies = Vec::new();
        if let Some(from) = from {
            let is_bound_to_jvm = |spec: &Spec| {
                spec.fast.is_some()
                    || matches!(&spec.target, Target::Field { filters, .. } if filters.thread.is_some() || filters.object.is_some())
            };
            for (id, entry) in from.table.lock().await.listed().filter(|(_, entry)| !is_bound_to_jvm(&entry.spec)) {
                let (spec, roots, source) = (entry.spec.clone(), entry.roots.clone(), entry.source.clone());
                let binding = Binding::default();
                copies.push((*id, Entry { spec, roots, source, binding, hits: 0, false_conditions: 0, ..*entry }));
            }
        }
        let mut table = self.table.lock().await;
        self.remove(&mut table, earlier).await;
        let mut ids = HashMap::new();
        for (id, mut copy) in copies {
            self.follow_source(&mut copy).await;
            // A window sets its breakpoints at every desk itself.
            let is_same = |own: &Entry| {
                own.spec.owner == copy.spec.owner && own.spec.describe_target() == copy.spec.describe_target()
            };
            if !table.entries.iter().any(|(id, own)| is_same(own) && ids.values().all(|copied| copied != id)) {
                ids.insert(id, table.add(copy)?);
            }
        }
        for id in ids.values() {
            let entry = table.entry(*id)?;
            entry.gate = entry.gate.and_then(|mut gate| {
                (gate.trigger, gate.armed) = (*ids.get(&gate.trigger)?, false);
                Some(gate)
            });
        }
        if let Some(session) = self.attached().filter(|_| !ids.is_empty()) {
            Self::bind_afresh(&mut table, &session, |entry| entry.binding.sites.is_empty()).await?;
        }
        Ok(ids.into_values().collect())
    }
}

/// Where a line has gone, and whether it was deleted, so that this is the one after it.
fn moved(before: &str, now: &str, line: u32) -> (u32, bool) {
    let (before, now): (Vec<_>, Vec<_>) =
        (before.lines().map(str::trim).collect(), now.lines().map(str::trim).collect());
    let index = line.saturating_sub(1) as usize;
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(&before, &now);
    let Some(part) = diff.ops().iter().find(|part| part.old_range().contains(&index)) else { return (line, false) };
    let mut new = part.new_range();
    let likeness = |at: &usize| (strsim::normalized_levenshtein(before[index], now[*at]) * 1000.0) as u32;
    let at = match part {
        DiffOp::Equal { .. } => new.nth(index - part.old_range().start),
        _ => new.rev().max_by_key(likeness),
    };
    (at.unwrap_or(part.new_range().start) as u32 + 1, at.is_none())
}

#[cfg(test)]
mod tests {
    use super::moved;

    #[test]
    fn a_line_is_followed_through_insertions_edits_and_its_own_deletion() {
        let before = "a();\nint total = x + y;\nb();";
        assert_eq!(moved(before, "first();\na();\n  int total = x + y;\nb();", 2), (3, false));
        assert_eq!(moved(before, "a();\n// why\nint total = x - y;\nb();", 2), (3, false));
        assert_eq!(moved(before, "a();\nb();", 2), (2, true));
    }
}
