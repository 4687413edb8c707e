//! From a pairing of old and new code to the places that show whether the edit ran.
//!
//! A run that passes only paired instructions, along edges and handlers that the old code had too, is a run of the old
//! code. So every unpaired instruction, every other edge and every other handler is a change.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    align::Alignment,
    flow::{Flow, Label},
    generated::Generated,
    probe::{Change, Probe, When},
};
use crate::class::code::{Op, opcode};

pub(super) fn between(old: &Flow, new: &Flow, alignment: &Alignment) -> Vec<Change> {
    let generated = Generated::find(new, |node| alignment.old_of(node).is_none());
    let edit = Edit { old, new, alignment, generated, old_generated: Generated::find(old, |_| false) };
    let mut changes = edit.join_finally_copies([edit.new_instructions(), edit.changed_handlers()].concat());
    changes.extend(edit.rerouted_edges());
    let written = |probe: &Probe| probe.when == When::Entry || !edit.generated.contains(probe.index);
    changes.retain(|change| change.probes.iter().any(written));
    changes.sort_by_key(|change| change.anchor);
    changes.dedup();
    // The code differs in a way that no run can tell, such as the order of two declarations.
    if changes.is_empty() {
        changes.push(Change { anchor: 0, probes: vec![Probe::ENTRY] });
    }
    changes
}

struct Edit<'a> {
    old: &'a Flow<'a>,
    new: &'a Flow<'a>,
    alignment: &'a Alignment,
    generated: Generated,
    old_generated: Generated,
}

/// A way out of a paired instruction, before and after the edit.
struct Edge {
    probe: Probe,
    old_target: usize,
    new_target: usize,
}

impl Edit<'_> {
    fn is_new(&self, node: usize) -> bool {
        self.alignment.old_of(node).is_none()
    }

    fn is_deleted(&self, old_node: usize) -> bool {
        self.alignment.new_of(old_node).is_none()
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.new.nodes.iter().filter_map(|node| Some((self.alignment.old_of(*node)?, *node)))
    }

    /// For each line of each block, its first new instruction and its last: an exception may come between them.
    fn new_instructions(&self) -> Vec<Change> {
        let written = |node: &usize| self.is_new(*node) && !self.generated.contains(*node);
        let nodes: Vec<usize> = self.new.nodes.iter().copied().filter(written).collect();
        let place = |node: &usize| (self.new.blocks[*node], self.new.line(*node));
        let mut changes = Vec::new();
        for run in nodes.chunk_by(|a, b| place(a) == place(b)) {
            changes.push(Change::before(run[0]));
            let last = run[1..].iter().rfind(|node| !only_passes_a_value_on(self.new.op(**node)));
            changes.extend(last.copied().map(Change::before));
        }
        changes
    }

    fn edges(&self) -> Vec<Edge> {
        let mut edges = Vec::new();
        if !self.old.nodes.is_empty() {
            edges.push(Edge { probe: Probe::ENTRY, old_target: 0, new_target: 0 });
        }
        for (old, index) in self.pairs() {
            let mut add = |when: When, targets: Option<(usize, usize)>| {
                let probe = Probe { index, when };
                edges.extend(targets.map(|(old_target, new_target)| Edge { probe, old_target, new_target }));
            };
            let onward = if self.new.op(index).is_goto() { When::Before } else { When::After };
            add(onward, self.old.next(old).zip(self.new.next(index)));
            add(When::Taken, self.old.taken(old).zip(self.new.taken(index)));

            let Some(((old_cases, old_default), (cases, default))) = self.old.cases(old).zip(self.new.cases(index))
            else {
                continue;
            };
            let mut keys = Vec::new();
            for label in old_cases.keys().chain(cases.keys()).collect::<BTreeSet<_>>() {
                let (key, new_target) = match (cases.get(label), label) {
                    (Some(case), _) => *case,
                    (None, Label::Number(key)) => (*key, default),
                    // A string that has lost its case has lost its number, and shows where that was handed out.
                    (None, Label::Text(_)) => continue,
                };
                keys.push(key);
                add(When::Case { key }, Some((old_cases.get(label).map_or(old_default, |case| case.1), new_target)));
            }
            add(When::Default { keys }, Some((old_default, default)));
        }
        edges
    }

    /// Whether the edge still leads where it did, at most with new code on the way, which has probes of its own.
    fn is_kept(&self, edge: &Edge) -> bool {
        self.alignment.new_of(edge.old_target).is_some_and(|target| {
            target == edge.new_target || self.new.reach([edge.new_target], |node| self.is_new(node)).contains(&target)
        })
    }

    /// Edges that led to code now deleted, or that now lead elsewhere. Those with the same two ends are one change.
    fn rerouted_edges(&self) -> Vec<Change> {
        let mut groups = BTreeMap::<_, (Vec<usize>, Change)>::new();
        for edge in self.edges().into_iter().filter(|edge| !self.is_kept(edge)) {
            let is_deletion = self.is_deleted(edge.old_target);
            // Each label that someone moved to another case is an edit of its own.
            let label = match edge.probe.when {
                When::Case { key } if !is_deletion => Some(key),
                _ => None,
            };
            let new_end = self.generated.original(edge.new_target).unwrap_or(edge.new_target);
            let ends = match self.old_generated.original(edge.old_target) {
                // What follows a `finally` block differs from copy to copy.
                Some(original) => (original, Some(new_end).filter(|_| !is_deletion)),
                None => (edge.old_target, Some(edge.new_target)),
            };
            let empty = Change { anchor: self.anchor(&edge), probes: Vec::new() };
            let (deleted, change) = groups.entry((ends, label)).or_insert((Vec::new(), empty));
            deleted.extend(is_deletion.then_some(edge.old_target));
            change.probes.push(edge.probe);
        }
        // A run that would have entered deleted code and gone on into more of it has passed both deletions.
        let groups: Vec<_> = groups.into_values().collect();
        let mut changes = groups.clone();
        for (deleted, earlier) in &groups {
            let mut onward = self.old.reach(deleted.iter().copied(), |node| self.is_deleted(node));
            onward.retain(|node| !deleted.contains(node));
            for (_, later) in changes.iter_mut().filter(|(to, _)| to.iter().any(|to| onward.contains(to))) {
                later.probes.extend(earlier.probes.iter().cloned());
            }
        }
        changes.into_iter().map(|(_, change)| change).collect()
    }

    /// Where a rerouted edge is shown: where it lands, unless other paths land there too and so would seem to miss it.
    fn anchor(&self, edge: &Edge) -> usize {
        let from = edge.probe.index;
        let joins = self.new.starts_block(edge.new_target) && !self.is_new(edge.new_target);
        match edge.probe.when {
            When::After if joins && self.new.is_edge(from + 1) => from + 1,
            When::After if joins && self.new.op(from).runs_straight_on() => from,
            When::Before => from,
            _ => edge.new_target,
        }
    }

    /// A handler that guards other code or catches other types has run when it is entered.
    /// One that is gone counts as the code it guarded.
    fn changed_handlers(&self) -> Vec<Change> {
        let mut entered = BTreeSet::new();
        let mut unguarded = BTreeMap::new();
        for (old, node) in self.pairs() {
            let before: Vec<_> = self.old.guards(old).collect();
            let kept: Vec<_> = before.iter().map(|(caught, start)| (*caught, self.alignment.new_of(*start))).collect();
            let now: Vec<_> = self.new.guards(node).map(|(caught, start)| (caught, Some(start))).collect();
            let added: Vec<_> = now.iter().filter(|guard| !kept.contains(guard)).collect();
            // The body of a `finally` shows in its copies on the ordinary paths.
            entered.extend(added.iter().filter(|(caught, _)| caught.is_some()).filter_map(|(_, start)| *start));
            for (lost, _) in before.iter().zip(&kept).filter(|(_, guard)| !now.contains(guard)) {
                // A handler that stays but catches less shows only when something is thrown past it.
                match self.alignment.new_of(lost.1).filter(|start| now.iter().any(|guard| guard.1 == Some(*start))) {
                    Some(start) => drop(entered.insert(start)),
                    None if added.is_empty() => drop(unguarded.entry(lost.1).or_insert(node)),
                    None => {}
                }
            }
        }
        entered.into_iter().chain(unguarded.into_values()).map(Change::before).collect()
    }

    /// A change in a `finally` block has run when any copy of it has.
    fn join_finally_copies(&self, changes: Vec<Change>) -> Vec<Change> {
        let mut joined = BTreeMap::<usize, Change>::new();
        for Change { anchor, probes } in changes {
            let original = self.generated.original(anchor).unwrap_or(anchor);
            let known = &mut joined.entry(original).or_insert(Change { anchor, probes: Vec::new() }).probes;
            known.extend(probes.into_iter().filter(|probe| !known.contains(probe)).collect::<Vec<_>>());
        }
        joined.into_values().collect()
    }
}

/// A new call that throws has run, though what would have taken its result has not.
fn only_passes_a_value_on(op: &Op) -> bool {
    use opcode::*;
    op.is_store() || op.leaves_method() || matches!(op.opcode(), Some(POP | POP2 | CHECKCAST | PUTFIELD | PUTSTATIC))
}
