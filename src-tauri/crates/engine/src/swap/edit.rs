//! One edit that is in a JVM, and the verdict on a call.

use std::collections::{BTreeMap, BTreeSet};

use hotproof_api::{
    OperationId,
    swap::{Caveat, ChangedMethod, ChangedResource, Operation, Outstanding, Verdict},
};
use hotproof_java::{
    Method,
    diff::{Change, MethodDiff, Probe},
};
use serde::{Deserialize, Serialize};

use super::{caveats::Standing, served::TrackedResource};
use crate::{
    agent::messages::{CountedProbe, Counts},
    work::plural,
};

/// A counter from here on is one of an initialiser after a restart. Once hit, the agent reports it with every call.
pub(super) const LASTING: u32 = 3 << 29;

#[derive(Clone, Serialize, Deserialize)]
pub struct Edit {
    pub(super) record: Operation,
    pub(super) methods: Vec<TrackedMethod>,
    #[serde(default)]
    pub(super) resources: Vec<TrackedResource>,
    pub(super) caveats: Vec<Standing>,
    /// Classes that had not loaded, each with the fingerprint that it must have when it does.
    pub(super) pending: BTreeMap<String, String>,
    /// Why what ran cannot be counted.
    pub doubt: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TrackedMethod {
    pub class_name: String,
    pub name: String,
    pub descriptor: String,
    pub file: String,
    /// Of the code that the probes point into; None once later edits have left nothing of this one.
    pub fingerprint: Option<String>,
    pub entry_counter: u32,
    /// Summed over all calls, like `reached`.
    pub ran: u32,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Piece {
    /// With no probes once a later edit has replaced its code.
    pub change: Change,
    pub line: u32,
    pub counter: u32,
    pub reached: bool,
}

pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
    pub methods: Vec<ChangedMethod>,
    pub resources: Vec<ChangedResource>,
    pub caveats: Vec<Caveat>,
}

impl TrackedMethod {
    pub fn is_live(&self) -> bool {
        self.fingerprint.is_some()
    }

    fn is_lasting(&self) -> bool {
        self.entry_counter >= LASTING
    }

    /// Adds one call's counts, and says whether it entered this method.
    pub fn count(&mut self, counts: &Counts) -> bool {
        let hits = |counter: u32| counts.get(&counter).copied().unwrap_or(0);
        let entries = hits(self.entry_counter).try_into().unwrap_or(u32::MAX);
        self.ran = if self.is_lasting() { self.ran.max(entries) } else { self.ran.saturating_add(entries) };
        self.pieces.iter_mut().for_each(|piece| piece.reached |= hits(piece.counter) > 0);
        hits(self.entry_counter) > 0
    }

    /// Follows the method into its next version; `diff` is None when its code has only moved.
    /// Where it has changed again, only the pieces that no call has reached are still worth counting.
    pub fn follow(&mut self, next: &Method, diff: Option<&MethodDiff>) {
        for piece in &mut self.pieces {
            if let Some(diff) = diff {
                let moved = |probe: &Probe| match probe {
                    entry if *entry == Probe::ENTRY => Some(Probe::ENTRY),
                    _ => Some(Probe { index: diff.moved(probe.index)?, when: probe.when.clone() }),
                };
                let probes: Vec<Probe> =
                    piece.change.probes.iter().filter(|_| !piece.reached).filter_map(moved).collect();
                let anchor = diff.moved(piece.change.anchor).or(probes.first().map(|probe| probe.index));
                piece.change = Change { anchor: anchor.unwrap_or_default(), probes };
            }
            if !piece.change.probes.is_empty() {
                piece.line = next.line_of(piece.change.anchor);
            }
        }
        self.fingerprint = self.pieces.iter().any(|piece| !piece.change.probes.is_empty()).then(|| next.fingerprint());
    }

    pub fn probes(&self) -> impl Iterator<Item = CountedProbe> {
        let of_pieces =
            self.pieces.iter().flat_map(|piece| piece.change.probes.iter().map(|it| (piece.counter, it.clone())));
        [(self.entry_counter, Probe::ENTRY)]
            .into_iter()
            .chain(of_pieces)
            .map(|(counter, probe)| CountedProbe { counter, probe })
    }

    fn describe(&self, counted: bool) -> ChangedMethod {
        let lines = |only_missed: bool| -> Vec<u32> {
            let pieces = self.pieces.iter().filter(|piece| !(only_missed && piece.reached));
            pieces.map(|piece| piece.line).collect::<BTreeSet<_>>().into_iter().collect()
        };
        ChangedMethod {
            class_name: self.class_name.clone(),
            method_name: self.name.clone(),
            descriptor: self.descriptor.clone(),
            file: self.file.clone(),
            line: lines(false).first().copied().unwrap_or(0),
            ran: counted.then_some(self.ran),
            changed_lines: lines(false),
            lines_not_reached: counted.then(|| lines(true)),
        }
    }
}

impl Edit {
    pub(super) fn empty(record: Operation) -> Edit {
        let (methods, resources, caveats, pending, doubt) = Default::default();
        Edit { record, methods, resources, caveats, pending, doubt }
    }

    pub fn id(&self) -> &OperationId {
        &self.record.operation_id
    }

    /// Whether later edits have left anything of this one.
    pub(super) fn is_live(&self) -> bool {
        self.methods.iter().any(TrackedMethod::is_live)
            || self.resources.iter().any(|resource| resource.is_live)
            || self.caveats.iter().any(|standing| standing.in_force)
    }

    /// The verdict on one call, from its counts alone.
    pub fn judge(&self, counts: &Counts) -> Judgement {
        let mut methods: Vec<TrackedMethod> = self.methods.iter().filter(|method| method.is_live()).cloned().collect();
        for method in &mut methods {
            method.ran = 0;
            method.pieces.iter_mut().for_each(|piece| piece.reached = false);
            method.count(counts);
        }
        let mut resources: Vec<_> = self.resources.iter().filter(|resource| resource.is_live).cloned().collect();
        resources.iter_mut().for_each(|resource| resource.read = resource.count(counts));
        self.judgement(&methods, &resources, self.caveats_in_force())
    }

    /// Its record, with everything that calls have reached so far.
    pub(super) fn report(&self) -> Operation {
        let Judgement { verdict, methods, resources, caveats, .. } = self.judgement(
            &self.methods,
            &self.resources,
            self.caveats.iter().map(|standing| standing.caveat.clone()).collect(),
        );
        let verdict = if self.record.success { verdict } else { Verdict::NotSwapped };
        Operation {
            verdict: Some(verdict),
            changed_methods: methods,
            changed_resources: resources,
            caveats,
            ..self.record.clone()
        }
    }

    pub(super) fn outstanding(&self) -> Option<Outstanding> {
        let mut changed_methods = Vec::new();
        for mut method in self.methods.iter().filter(|method| method.is_live()).cloned() {
            method.pieces.retain(|piece| !piece.change.probes.is_empty());
            if method.pieces.iter().any(|piece| !piece.reached) {
                changed_methods.push(method.describe(self.doubt.is_none()));
            }
        }
        let caveats = self.caveats_in_force();
        let unread = self.resources.iter().filter(|resource| resource.is_live && !resource.read);
        let changed_resources: Vec<_> = unread.map(|resource| resource.describe(self.doubt.is_none())).collect();
        (!changed_methods.is_empty() || !changed_resources.is_empty() || !caveats.is_empty()).then(|| Outstanding {
            operation_id: self.id().clone(),
            changed_methods,
            changed_resources,
            caveats,
        })
    }

    pub(super) fn caveats_in_force(&self) -> Vec<Caveat> {
        self.caveats.iter().filter(|standing| standing.in_force).map(|standing| standing.caveat.clone()).collect()
    }

    fn judgement(&self, methods: &[TrackedMethod], resources: &[TrackedResource], caveats: Vec<Caveat>) -> Judgement {
        let pieces = || methods.iter().flat_map(|method| &method.pieces);
        let described: Vec<ChangedMethod> =
            methods.iter().map(|method| method.describe(self.doubt.is_none())).collect();
        let missed = described.iter().map(|method| method.lines_not_reached.as_ref().map_or(0, Vec::len)).sum();
        let unread = resources.iter().filter(|resource| !resource.read).count();
        let resources: Vec<_> = resources.iter().map(|resource| resource.describe(self.doubt.is_none())).collect();
        let (what, used, unused) = match (methods.is_empty(), resources.is_empty()) {
            (_, true) => ("code", "ran", "ran"),
            (true, false) => ("content", "was read", "read"),
            (false, false) => ("code and content", "was used", "used"),
        };
        // That an initialiser ran at start-up does not make a call one that reached the edit.
        let for_calls = || methods.iter().filter(|method| !method.is_lasting()).flat_map(|method| &method.pieces);
        let is_for_calls = for_calls().next().is_some() || !resources.is_empty();
        let is_reached = if is_for_calls { for_calls().any(|it| it.reached) } else { pieces().any(|it| it.reached) };
        let (verdict, mut reason) = match &self.doubt {
            Some(doubt) => (Verdict::Unverified, doubt.clone()),
            None if methods.is_empty() && resources.is_empty() => {
                (Verdict::NotReached, "The edit changed no code that a call could run, and is not in effect.".into())
            }
            None if !is_reached && unread == resources.len() => {
                (Verdict::NotReached, format!("The new {what} is in the JVM, but this call {unused} none of it."))
            }
            None if pieces().any(|piece| !piece.reached) || unread > 0 => {
                let lacks = [
                    (missed > 0)
                        .then(|| plural(missed, "changed line has", "changed lines have") + " code that did not"),
                    (unread > 0)
                        .then(|| plural(unread, "changed resource was", "changed resources were") + " not read"),
                ];
                let lacks = lacks.into_iter().flatten().collect::<Vec<_>>().join(", and ");
                (Verdict::PartlyProven, format!("Some of the new {what} {used} in this call; {lacks}."))
            }
            None if !caveats.is_empty() => (
                Verdict::PartlyProven,
                format!("All changed {what} {used} in this call, but part of the edit is not in effect."),
            ),
            None => (
                Verdict::Proven,
                format!("The new {what} was read back from the JVM, and all of it {used} in this call."),
            ),
        };
        if self.doubt.is_none() && methods.iter().any(TrackedMethod::is_lasting) {
            reason = reason.replace(" in this call", " in this call or, for initialisers, since the restart");
        }
        let (verdict, reason) = self.about_revert().map_or((verdict, reason), |reason| (Verdict::Reverted, reason));
        Judgement { verdict, reason, methods: described, resources, caveats }
    }

    fn about_revert(&self) -> Option<String> {
        match (&self.record.reverted_by, &self.record.reverts) {
            (Some(revert), _) => Some(format!("{revert} has reverted this edit.")),
            (_, Some(undone)) => {
                Some(format!("The JVM was reverted to the code before {undone}, so no edit is proven."))
            }
            (None, None) => None,
        }
    }
}
