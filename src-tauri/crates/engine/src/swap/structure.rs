//! Edits that change the members of loaded classes. The agent lowers them into classes that the JVM takes, and the
//! rest of a swap deals in classes as they are written.

use std::collections::{BTreeMap, BTreeSet};

use hotproof_api::{ErrorCode, ToolError, swap::CaveatKind};
use hotproof_java::{
    Class,
    diff::{Change, Probe},
};
use hotproof_project::{Classes, CompiledClass};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

use super::{
    caveats::Standing,
    edit::{Piece, TrackedMethod},
    ledger::Ledger,
    plan::Plan,
    survey::Difference,
    target,
};
use crate::{
    agent::{
        Agent,
        messages::{Bytes, ClassReport, ClassState, RemovedOverride},
    },
    connection::{Connection, agent_error},
};

/// What a swap of some classes would do beyond changing their code.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outlook {
    /// By class.
    pub refusals: BTreeMap<String, Vec<String>>,
    caveats: Vec<Remark>,
    /// Classes whose static initialiser has changed only for fields that come or go, which the swap puts into effect.
    pub initialised: BTreeSet<String>,
    /// Companions, and classes whose source has not changed.
    pub also_redefined: Vec<String>,
    pub removed_overrides: Vec<RemovedOverride>,
    pub adds_statics: bool,
}

#[derive(Deserialize)]
struct Remark {
    kind: CaveatKind,
    subject: String,
    message: String,
}

impl From<Remark> for Standing {
    fn from(remark: Remark) -> Standing {
        Standing::new(remark.kind, &remark.subject, String::new(), remark.message)
    }
}

#[derive(Serialize)]
struct Given<'a> {
    name: &'a str,
    bytes: Bytes,
}

async fn ask<'a, T: DeserializeOwned>(
    agent: &Agent,
    op: &str,
    classes: impl IntoIterator<Item = (&'a String, &'a CompiledClass)>,
) -> Result<T, ToolError> {
    let given = |(name, class): (&'a String, &CompiledClass)| Given { name, bytes: Bytes(class.bytes.clone()) };
    let body = json!({"classes": classes.into_iter().map(given).collect::<Vec<_>>()});
    agent.request(op, body, target::TIMEOUT).await.map_err(|error| agent_error(error, ErrorCode::HotswapFailed))
}

pub fn nest_of(class_name: &str) -> &str {
    let simple = class_name.rfind('.').map_or(0, |dot| dot + 1);
    let nested = class_name.match_indices('$').map(|(at, _)| at).find(|at| *at > simple);
    &class_name[..nested.unwrap_or(class_name.len())]
}

/// Of these nests, those in which a lambda, accessor or anonymous class has another number in the JVM than the compiler
/// gave it: all their classes, under the JVM's names.
pub async fn renamed(agent: &Agent, classes: &Classes, nests: BTreeSet<&str>) -> Result<Classes, ToolError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Renamed {
        compiled_name: String,
        name: String,
        bytes: Bytes,
    }
    #[derive(Deserialize)]
    struct Reply {
        classes: Vec<Renamed>,
    }
    let (nests, mut renamed) = (Vec::from_iter(nests), Classes::new());
    for nests in nests.chunks(target::CLASSES_PER_READ) {
        let members: Vec<_> = classes.iter().filter(|(name, _)| nests.contains(&nest_of(name))).collect();
        for class in ask::<Reply>(agent, "rename_classes", members).await?.classes {
            let source = classes.get(&class.compiled_name).map(|compiled| compiled.source.clone());
            renamed.extend(source.map(|source| (class.name, CompiledClass { bytes: class.bytes.0, source })));
        }
    }
    Ok(renamed)
}

/// Changes nothing. With no agent, a loaded class must keep its members.
pub async fn foresee(connection: &Connection, classes: &[Difference]) -> Result<Outlook, ToolError> {
    if let Some(agent) = connection.agent().filter(|_| !classes.is_empty()) {
        let classes: Vec<_> = classes.iter().map(|class| (&class.name, &class.compiled)).collect();
        return ask(agent, "foresee_swap", classes).await;
    }
    let refusals = |class: &Difference| {
        let uses = |user: &Difference| user.state == ClassState::Loaded && user.new.references.contains(&class.name);
        let reasons = match class.state == ClassState::Absent && classes.iter().any(uses) {
            true => vec!["it is a new class, which only the agent can add".to_owned()],
            false => class.refusals(),
        };
        (!reasons.is_empty()).then(|| (class.name.clone(), reasons))
    };
    Ok(Outlook { refusals: classes.iter().filter_map(refusals).collect(), ..Outlook::default() })
}

/// Runs the initialisers of the static fields that a swap has added. The caveats are for those that did not end well.
pub async fn initialise(connection: &Connection) -> Vec<Standing> {
    #[derive(Deserialize)]
    struct Reply {
        caveats: Vec<Remark>,
    }
    let Some(agent) = connection.agent() else { return Vec::new() };
    match ask::<Reply>(agent, "initialise_added", []).await {
        Ok(reply) => reply.caveats.into_iter().map(Standing::from).collect(),
        Err(error) => {
            let message = format!("The added static fields may not be initialised: {}", error.message);
            vec![Standing::new(CaveatKind::StaticInitializer, "added", String::new(), message)]
        }
    }
}

impl Plan {
    /// Call before the classes are added.
    pub fn expect(&mut self, mut outlook: Outlook, classes: &[Difference], ledger: &mut Ledger) {
        for class in classes {
            ledger.lift(CaveatKind::StaticInitializer, &format!("added to {}", class.name));
        }
        let (unseen, others): (Vec<_>, Vec<_>) = (outlook.caveats.drain(..).map(Standing::from))
            .partition(|standing| standing.caveat.kind == CaveatKind::Reflection);
        if !classes.is_empty() {
            self.caveats.extend(ledger.recheck(CaveatKind::Reflection, unseen));
        }
        self.caveats.extend(others.into_iter().filter_map(|standing| ledger.raise(standing)));
        self.outlook = outlook;
    }

    /// The removal of an override has run when a call arrives at it, and is passed on to the inherited method.
    pub(super) fn count_removed_overrides(&mut self, class: &Difference, file: &str, ledger: &mut Ledger) {
        for removed in self.outlook.removed_overrides.iter_mut().filter(|it| it.class_name == class.name) {
            let old = class.old.as_ref().and_then(|old| old.method(&removed.name, &removed.descriptor));
            removed.counter = ledger.new_counter();
            self.methods.push(TrackedMethod {
                class_name: class.name.clone(),
                name: removed.name.clone(),
                descriptor: removed.descriptor.clone(),
                file: file.to_owned(),
                fingerprint: Some(String::new()),
                entry_counter: removed.counter,
                ran: 0,
                pieces: vec![Piece {
                    change: Change { anchor: 0, probes: vec![Probe::ENTRY] },
                    line: old.map_or(0, |old| old.lines().0),
                    counter: removed.counter,
                    reached: false,
                }],
            });
        }
    }
}

impl ClassReport {
    /// Whether the JVM holds, for a lowered class and each of its companions, what it was given.
    pub fn holds_its_parts(&self) -> bool {
        let fingerprint = |bytes: &Bytes| Class::parse(&bytes.0).ok().map(|class| class.fingerprint());
        let mut parts = self.lowered.iter().flat_map(|lowered| &lowered.parts);
        parts.all(|part| {
            part.held.as_ref().and_then(fingerprint).is_some_and(|held| Some(held) == fingerprint(&part.given))
        })
    }

    /// With the class as it is written in `bytes`, if that is what the JVM runs.
    pub fn into_written(mut self) -> ClassReport {
        if self.holds_its_parts()
            && let Some(lowered) = self.lowered.take()
        {
            self.bytes = Some(lowered.written);
        }
        self
    }
}
