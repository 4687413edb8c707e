//! The parts of an edit that a swap does not put into effect, and how long each stays so.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hotproof_api::{
    OperationId,
    swap::{Caveat, CaveatKind},
};
use hotproof_java::diff;
use serde::{Deserialize, Serialize};

use super::{ledger::Ledger, survey::Difference};
use crate::agent::messages::{ClassState, OldFrame};

const MAX_NAMED_THREADS: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Standing {
    pub caveat: Caveat,
    /// What it is about. A later caveat of the same kind about the same thing takes its place.
    subject: String,
    /// A fingerprint of what is in effect, where going back to that would end the caveat.
    in_effect: Option<String>,
    /// A fingerprint of what the source says.
    wanted: String,
    pub in_force: bool,
    /// It waits for the user's own build, which a restart does not run.
    #[serde(default)]
    outlasts_restart: bool,
}

impl Standing {
    pub fn new(kind: CaveatKind, subject: &str, wanted: String, message: String) -> Self {
        let caveat = Caveat { kind, message };
        Self { caveat, subject: subject.into(), in_effect: None, wanted, in_force: true, outlasts_restart: false }
    }

    pub(super) fn until_built(self) -> Self {
        Self { outlasts_restart: true, ..self }
    }

    fn is_about(&self, other: &Standing) -> bool {
        self.caveat.kind == other.caveat.kind && self.subject == other.subject
    }
}

impl Ledger {
    fn in_force(&mut self) -> impl Iterator<Item = &mut Standing> {
        self.edits.iter_mut().flat_map(|edit| &mut edit.caveats).filter(|standing| standing.in_force)
    }

    /// A caveat that a restart would end, from the latest edit that has one.
    pub fn caveat_for_restart(&self) -> Option<&Caveat> {
        let mut standing = self.edits.iter().rev().flat_map(|edit| &edit.caveats);
        standing.find(|it| it.in_force && !it.outlasts_restart).map(|it| &it.caveat)
    }

    /// Lets a new caveat take the place of an earlier one. None when the edit has gone back to what is in effect.
    pub(super) fn raise(&mut self, mut new: Standing) -> Option<Standing> {
        if let Some(earlier) = self.in_force().find(|earlier| earlier.is_about(&new)) {
            earlier.in_force = false;
            new.in_effect = earlier.in_effect.clone();
        }
        (new.in_effect.as_ref() != Some(&new.wanted)).then_some(new)
    }

    pub(super) fn lift(&mut self, kind: CaveatKind, subject: &str) {
        self.in_force().filter(|it| it.caveat.kind == kind && it.subject == subject).for_each(|it| it.in_force = false);
    }

    /// For a kind that is checked afresh at each reload: ends those not `found`, and returns those that are news.
    pub(super) fn recheck(&mut self, kind: CaveatKind, mut found: Vec<Standing>) -> Vec<Standing> {
        for known in self.in_force().filter(|known| known.caveat.kind == kind) {
            let same = found.iter().position(|it| it.is_about(known) && it.wanted == known.wanted);
            known.in_force = same.map(|position| found.remove(position)).is_some();
        }
        found
    }

    fn about_resources(&mut self) -> impl Iterator<Item = &mut Standing> {
        self.in_force().filter(|standing| standing.caveat.kind == CaveatKind::Resources)
    }

    /// The hash that the source has, by name.
    pub(super) fn resources_not_in_effect(&mut self) -> HashMap<String, String> {
        self.about_resources().map(|standing| (standing.subject.clone(), standing.wanted.clone())).collect()
    }

    pub(super) fn explain_resource(&mut self, name: &str, problem: &str) {
        for standing in self.about_resources().filter(|standing| standing.subject == name) {
            standing.caveat.message = format!("The resource {name} changed, and is not in effect: {problem}");
        }
    }

    /// Ends the caveat about a resource. For the reload that has put it into effect, it never was one.
    pub(super) fn lift_resource(&mut self, name: &str, reload: &OperationId) {
        self.about_resources().filter(|it| it.subject == name).for_each(|standing| standing.in_force = false);
        if let Some(edit) = self.edit(reload) {
            edit.caveats.retain(|it| it.caveat.kind != CaveatKind::Resources || it.subject != name);
        }
    }
}

/// What has already run in an initialised class, and does not run again.
pub fn of_initialisers(class: &Difference) -> Vec<Standing> {
    let name = &class.name;
    let changed = |method: &str| class.methods.iter().any(|diff| diff.name == method);
    let mut caveats = Vec::new();
    if changed("<clinit>") {
        let code = |class: &hotproof_java::Class| class.method("<clinit>", "()V").map(|method| method.fingerprint());
        let message = format!(
            "The static initialiser of {name} changed, and the JVM does not run it again. \
             Its static fields keep their values until a restart."
        );
        let standing =
            Standing::new(CaveatKind::StaticInitializer, name, code(&class.new).unwrap_or_default(), message);
        caveats.push(Standing { in_effect: class.old.as_ref().and_then(code), ..standing });
    }
    if changed("<init>") {
        let message = format!(
            "A constructor or field initialiser of {name} changed. Objects that exist already keep their state."
        );
        caveats.push(Standing::new(CaveatKind::ExistingInstances, name, String::new(), message));
    }
    caveats
}

/// Frameworks scan the annotations of classes without loading them, but need a loaded class to read its members'.
pub fn of_annotations(class: &Difference) -> Vec<Standing> {
    let changed = diff::changed_annotations(class.old.as_ref(), &class.comparable).into_iter();
    let standing = |diff::AnnotationDiff { member, before, after }| {
        let subject =
            if member == "class" { format!("class {}", class.name) } else { format!("{member} of {}", class.name) };
        let message = format!(
            "The annotations on {subject} changed. A framework that read them at start-up does not see that until a restart."
        );
        Standing { in_effect: Some(before), ..Standing::new(CaveatKind::Annotations, &subject, after, message) }
    };
    changed.filter(|changed| class.state == ClassState::Loaded || changed.member == "class").map(standing).collect()
}

pub fn not_loaded(class: &Difference) -> Standing {
    let name = &class.name;
    let message =
        format!("{name} is not loaded, and with no agent it will load its old code. Reload once it has loaded.");
    Standing::new(CaveatKind::NotLoaded, name, class.new.fingerprint(), message)
}

pub fn of_old_frames(frames: &[OldFrame]) -> Vec<Standing> {
    let mut threads = BTreeMap::<String, BTreeSet<&str>>::new();
    for frame in frames {
        let place =
            frame.method_name.as_ref().map_or(frame.class_name.clone(), |it| format!("{}.{it}", frame.class_name));
        threads.entry(place).or_default().insert(&frame.thread);
    }
    let standing = |(place, threads): (String, BTreeSet<&str>)| {
        let mut names: Vec<String> = threads.iter().take(MAX_NAMED_THREADS).map(|name| format!("\"{name}\"")).collect();
        if threads.len() > MAX_NAMED_THREADS {
            names.push(format!("and {} more", threads.len() - MAX_NAMED_THREADS));
        }
        let message = format!(
            "These threads were inside {place} at the swap, and run its old code until they leave it: {}.",
            names.join(", ")
        );
        Standing::new(CaveatKind::OldFrames, &place, String::new(), message)
    };
    threads.into_iter().map(standing).collect()
}
