//! From the classes that differ to what is swapped, what is counted, and the ledger as it will then be.

use std::collections::BTreeMap;

use hotproof_api::{EpochMillis, swap::CaveatKind};

use super::{
    caveats::{self, Standing},
    edit::{Piece, TrackedMethod},
    ledger::Ledger,
    structure::Outlook,
    survey::Difference,
};
use crate::agent::messages::{Bytes, ClassState, CountedMethod, SwapClass, WatchedMethod};

/// Leaves out the classes that the JVM has never had, unless they belong to the edit: written since it started, or
/// used by code that is swapped. A project may hold other programs than this one.
pub fn belonging_to_edit(differences: Vec<Difference>, started_at: EpochMillis) -> Vec<Difference> {
    let is_recent =
        |class: &Difference| EpochMillis::modified(&class.compiled.source).is_some_and(|at| at > started_at);
    let (mut chosen, mut others): (Vec<_>, Vec<_>) =
        differences.into_iter().partition(|class| class.state != ClassState::Absent || is_recent(class));
    let mut next = 0;
    while let Some(user) = chosen.get(next) {
        let used: Vec<Difference> = others.extract_if(.., |class| user.new.references.contains(&class.name)).collect();
        chosen.extend(used);
        next += 1;
    }
    chosen.sort_by(|a, b| a.name.cmp(&b.name));
    chosen
}

/// What one swap adds to the ledger.
#[derive(Default)]
pub struct Plan {
    pub methods: Vec<TrackedMethod>,
    pub caveats: Vec<Standing>,
    pub classes: Vec<SwapClass>,
    pub watch: Vec<WatchedMethod>,
    pub outlook: Outlook,
}

impl Plan {
    /// Adds a class, and moves the earlier edits in `ledger` on to its new code.
    pub fn add(&mut self, class: &Difference, file: &str, ledger: &mut Ledger) {
        follow_earlier_edits(class, ledger);
        let initialised_by_swap = self.outlook.initialised.contains(&class.name);
        let mut goes_back = initialised_by_swap && class.methods.iter().any(|diff| diff.name == "<clinit>");
        if class.initialized {
            for standing in caveats::of_initialisers(class) {
                let is_static = standing.caveat.kind == CaveatKind::StaticInitializer;
                let raised = if is_static && initialised_by_swap { None } else { ledger.raise(standing) };
                goes_back |= is_static && raised.is_none();
                self.caveats.extend(raised);
            }
        }
        self.caveats.extend(caveats::of_annotations(class).into_iter().filter_map(|standing| ledger.raise(standing)));
        if goes_back {
            ledger.live_methods(&class.name).filter(|it| it.name == "<clinit>").for_each(|it| it.fingerprint = None);
        }

        // A static initialiser that is again the one that ran leaves nothing to prove.
        let is_withdrawn = ledger.trail.withdrawn.remove(&class.name);
        let as_new = is_withdrawn.then(|| hotproof_java::diff::changed_methods(None, &class.new));
        let has_run = goes_back || (is_withdrawn && class.initialized);
        let counted = as_new.as_ref().unwrap_or(&class.methods).iter();
        let counted = counted.filter(|diff| !(has_run && diff.name == "<clinit>"));
        let mut methods = Vec::new();
        for (diff, method) in counted.filter_map(|diff| Some((diff, class.new.method(&diff.name, &diff.descriptor)?))) {
            let entry_counter = ledger.new_counter();
            let piece = |change: &hotproof_java::diff::Change| Piece {
                change: change.clone(),
                line: method.line_of(change.anchor),
                counter: ledger.new_counter(),
                reached: false,
            };
            methods.push(TrackedMethod {
                class_name: class.name.clone(),
                name: diff.name.clone(),
                descriptor: diff.descriptor.clone(),
                file: file.to_owned(),
                fingerprint: Some(method.fingerprint()),
                entry_counter,
                ran: 0,
                pieces: diff.changes.iter().map(piece).collect(),
            });
            let old = class.old.as_ref().and_then(|old| old.method(&diff.name, &diff.descriptor));
            self.watch.extend(old.map(|old| {
                let (first_line, last_line) = old.lines();
                WatchedMethod { class_name: class.name.clone(), method_name: diff.name.clone(), first_line, last_line }
            }));
        }
        methods.sort_by_key(|method| method.pieces.iter().map(|piece| piece.line).min());

        let mut probes = BTreeMap::<(String, String), Vec<_>>::new();
        for method in ledger.live_methods(&class.name).map(|method| &*method).chain(&methods) {
            probes.entry((method.name.clone(), method.descriptor.clone())).or_default().extend(method.probes());
        }
        self.classes.push(SwapClass {
            name: class.name.clone(),
            bytes: Bytes(class.compiled.bytes.clone()),
            is_new: class.state == ClassState::Absent,
            methods: probes
                .into_iter()
                .map(|((name, descriptor), probes)| CountedMethod { name, descriptor, probes })
                .collect(),
        });
        self.methods.extend(methods);
        self.count_removed_overrides(class, file, ledger);
    }
}

fn follow_earlier_edits(class: &Difference, ledger: &mut Ledger) {
    ledger.edits.iter_mut().for_each(|edit| drop(edit.pending.remove(&class.name)));
    for tracked in ledger.live_methods(&class.name) {
        let (name, descriptor) = (&tracked.name, &tracked.descriptor);
        // Its probes point into the code that we swapped in, which someone else may have replaced since.
        let old = class.old.as_ref().and_then(|old| old.method(name, descriptor));
        let is_ours = old.is_some_and(|old| Some(old.fingerprint()) == tracked.fingerprint);
        let diff = class.methods.iter().find(|diff| diff.name == *name && diff.descriptor == *descriptor);
        match class.new.method(name, descriptor) {
            Some(next) if is_ours => tracked.follow(next, diff),
            _ => tracked.fingerprint = None,
        }
    }
}
