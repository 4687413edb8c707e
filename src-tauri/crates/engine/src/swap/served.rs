//! Putting edited resources into effect. Each starts as a caveat, which is lifted once the JVM serves the new content.

use std::{collections::HashMap, fs, sync::Arc};

use hotproof_api::{
    ErrorCode, ToolError,
    swap::{ChangedResource, Operation, OperationStatus, ReadBack, ResourceKind, StepStatus},
};
use hotproof_project::Resource;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Edit, Ledger, resources, target,
    trail::{Before, Replaced},
    versions::Versions,
};
use crate::{
    Engine,
    agent::{
        Agent,
        messages::{Bytes, Counts},
    },
    connection::{Connection, agent_error},
    launch,
    work::{self, Stopwatch, plural},
};

const MAX_FILE_BYTES: u64 = 8 << 20;
const MAX_BYTES_PER_RELOAD: u64 = 32 << 20;
/// A mapper has a counter for each changed statement.
const MAX_PARTS: u32 = 200;

/// A resource, or one part of a mapper, that the JVM serves.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TrackedResource {
    name: String,
    file: String,
    kind: ResourceKind,
    part: Option<String>,
    pub counter: u32,
    /// Summed over all calls.
    pub read: bool,
    /// False once a later edit has replaced it.
    pub is_live: bool,
}

impl TrackedResource {
    /// Adds one call's counts, and says whether it read this.
    pub fn count(&mut self, counts: &Counts) -> bool {
        let read = counts.get(&self.counter).is_some_and(|hits| *hits > 0);
        self.read |= read;
        read
    }

    pub fn describe(&self, counted: bool) -> ChangedResource {
        let Self { name, file, kind, part, .. } = self.clone();
        ChangedResource { name, file, kind, part, read: counted.then_some(self.read) }
    }
}

#[derive(Serialize)]
struct Offer {
    name: String,
    bytes: Bytes,
    counter: u32,
    /// How many counters, from that one on, are its own.
    counters: u32,
    /// A mapper that has not changed, but uses a part of one that has.
    dependent: bool,
}

#[derive(Deserialize)]
struct Answers {
    resources: Vec<Answer>,
    lost: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    /// None for a resource that is not served.
    kind: Option<ResourceKind>,
    problem: Option<String>,
    /// Of what the application's class loader now gives out.
    sha256: Option<String>,
    /// What it gave out until now, unless that was too much to send.
    earlier: Option<Bytes>,
    is_new: bool,
    parts: Vec<String>,
    namespace: String,
}

/// Follows the swap of a reload that has worked, and adds to its record and its edit.
pub async fn serve(engine: &Engine, connection: &Connection, operation: &mut Operation) {
    serve_from(engine, connection, operation, None).await;
}

/// `all` stands for the project's resources. Content that is not in its file is taken from the kept versions.
pub async fn serve_from(
    engine: &Engine,
    connection: &Connection,
    operation: &mut Operation,
    all: Option<Vec<Resource>>,
) {
    // The classes are in by now, and the caveats still say what is not.
    if let Err(error) = try_to_serve(engine, connection, operation, all).await {
        operation.message.push_str(&format!(" Edited resources could not be handed over: {}", error.message));
    }
}

async fn try_to_serve(
    engine: &Engine,
    connection: &Connection,
    operation: &mut Operation,
    all: Option<Vec<Resource>>,
) -> Result<(), ToolError> {
    let (wanted, serves_some) = {
        let mut ledger = connection.ledger.lock();
        let serves_some = ledger.live_resources().next().is_some();
        (ledger.resources_not_in_effect(), serves_some)
    };
    let Some(agent) = connection.agent().filter(|_| serves_some || !wanted.is_empty()) else { return Ok(()) };
    let mut clock = Stopwatch::start();
    let all = match all {
        None if !wanted.is_empty() => {
            let (project, work_dir) = (engine.project().await?, launch::work_dir(engine)?);
            resources::of_program(connection, work::blocking(move || project.as_last_resolved(&work_dir)).await?)
                .await?
        }
        all => all.unwrap_or_default(),
    };
    let versions = Versions::of(engine)?;
    let kept = versions.clone();
    let (all, changed, mut offers) = work::blocking(move || {
        let (changed, offers): (Vec<_>, Vec<_>) = read_changed(&all, &wanted, &kept).into_iter().unzip();
        (all, changed, offers)
    })
    .await?;
    for offer in &mut offers {
        offer.counter = connection.ledger.lock().new_counters(offer.counters);
    }
    if !offers.is_empty() {
        // The next backend must not give these counters out again.
        target::store_journal(connection).await;
    }
    let mut answers = ask(agent, &offers).await?;

    let (mut tracked, mut shared, mut served) = (Vec::new(), Vec::new(), Vec::new());
    for ((resource, offer), answer) in changed.iter().zip(&offers).zip(answers.resources) {
        let is_read_back = answer.sha256.as_ref() == Some(&resource.sha256);
        let Some(kind) = answer.kind.filter(|_| is_read_back) else {
            let unseen = answer.kind.map(|_| "the application's class loader still gives out the old one".into());
            if let Some(problem) = answer.problem.or(unseen) {
                connection.ledger.lock().explain_resource(&resource.name, &problem);
            }
            continue;
        };
        let before = match answer.earlier {
            _ if answer.is_new => Before::Absent,
            Some(earlier) if earlier.0 != offer.bytes.0 => Before::Kept(versions.put(&earlier.0)),
            _ => Before::Unknown,
        };
        if kind == ResourceKind::Mapper && matches!(before, Before::Unknown) {
            // Any fragment or result map of it may have changed.
            let is_whole = answer.parts.iter().all(String::is_empty);
            shared.push((format!("{}.", answer.namespace), if is_whole { offer.counter } else { 0 }));
        }
        let (name, file) = (resource.name.clone(), engine.shown(&resource.path));
        served.push(Replaced { name, file, before, after: versions.put(&offer.bytes.0) });
        for (part, counter) in answer.parts.into_iter().zip(offer.counter..) {
            shared.extend(part.split_once(' ').map(|(_, id)| (format!("{}.{id}", answer.namespace), counter)));
            let (name, file) = (resource.name.clone(), engine.shown(&resource.path));
            let part = Some(part).filter(|part| !part.is_empty());
            tracked.push(TrackedResource { name, file, kind, part, counter, read: false, is_live: true });
        }
    }
    let mut refusals = String::new();
    if !shared.is_empty() {
        let users = work::blocking(move || dependents(&all, &shared, &versions)).await?;
        let again = ask(agent, &users).await?;
        answers.lost.extend(again.lost);
        for (user, problem) in users.iter().zip(again.resources).filter_map(|(user, it)| Some((user, it.problem?))) {
            refusals.push_str(&format!(" {} keeps the old copy of what it shares: {problem}", user.name));
        }
    }

    let mut ledger = connection.ledger.lock();
    answers.lost.iter().for_each(|name| ledger.lose_resource(name));
    if served.is_empty() {
        return Ok(());
    }
    for resource in &served {
        ledger.lift_resource(&resource.name, &operation.operation_id);
        ledger.resources_in_effect.insert(resource.name.clone(), resource.after.clone());
    }
    let which = if operation.reverts.is_some() { "earlier" } else { "edited" };
    let count = plural(served.len(), &format!("{which} resource"), &format!("{which} resources"));
    let message = format!("The JVM serves {count}, as read back from it.{refusals}");
    ledger.trail.entry(operation).resources = served;
    operation.read_back = operation.read_back.or(operation.compiled_classes.is_empty().then_some(ReadBack::Full));
    if operation.status == OperationStatus::NoChanges {
        (operation.status, operation.read_back) = (OperationStatus::Success, Some(ReadBack::Full));
        operation.message = message.clone();
    } else {
        operation.message = format!("{} {message}", operation.message.replace(" No method's code has changed.", ""));
    }
    operation.steps.push(clock.step("resources", StepStatus::Success, message));
    ledger.track_resources(operation, tracked);
    Ok(())
}

/// Has a JVM that was started on the new mappers hold these for a moment, so that it can tell which parts changed.
pub async fn recall(engine: &Engine, connection: &Connection, earlier: Vec<Resource>) -> Result<(), ToolError> {
    let Some(agent) = connection.agent().filter(|_| !earlier.is_empty()) else { return Ok(()) };
    let kept = Versions::of(engine)?;
    let mut offers: Vec<_> = work::blocking(move || earlier.iter().filter_map(|it| offer(it, &kept)).collect()).await?;
    for offer in &mut offers {
        offer.counter = connection.ledger.lock().new_counters(offer.counters);
    }
    ask(agent, &offers).await.map(drop)
}

/// Keeps the content of the files that may be mappers, for `recall`.
pub fn keep_mappers(kept: &Versions, all: &[Resource]) {
    let files = all.iter().filter(|it| it.name.ends_with(".xml") && kept.get(&it.sha256).is_none());
    files.filter_map(|file| offer(file, kept)).for_each(|offer| drop(kept.put(&offer.bytes.0)));
}

async fn ask(agent: &Agent, offers: &[Offer]) -> Result<Answers, ToolError> {
    let answers = agent.request("serve_resources", json!({"resources": offers}), target::TIMEOUT).await;
    answers.map_err(|error| agent_error(error, ErrorCode::HotswapFailed))
}

/// The JVM does not tell which module's file it has under a name that several have, nor can we filter as a build does.
fn read_changed(all: &[Resource], wanted: &HashMap<String, String>, kept: &Versions) -> Vec<(Resource, Offer)> {
    let is_unique = |resource: &&Resource| all.iter().filter(|other| other.name == resource.name).count() == 1;
    let mut room = MAX_BYTES_PER_RELOAD;
    let read = |resource: &Resource| {
        let offer = offer(resource, kept)?;
        room = room.checked_sub(offer.bytes.0.len() as u64)?;
        Some((resource.clone(), offer))
    };
    let changed = all.iter().filter(|it| !it.filtered && wanted.get(&it.name) == Some(&it.sha256));
    changed.filter(is_unique).filter_map(read).collect()
}

/// None if it is too large, or has been saved again since it was listed.
fn offer(resource: &Resource, kept: &Versions) -> Option<Offer> {
    let file = fs::metadata(&resource.path).ok().filter(|file| file.len() <= MAX_FILE_BYTES);
    let bytes = file.and_then(|_| fs::read(&resource.path).ok()).filter(|it| work::sha256(it) == resource.sha256);
    let bytes = bytes.map(Arc::from).or_else(|| kept.get(&resource.sha256))?;
    let counters = if resource.name.ends_with(".xml") { MAX_PARTS } else { 1 };
    Some(Offer { name: resource.name.clone(), bytes: Bytes(bytes), counter: 0, counters, dependent: false })
}

/// MyBatis copies a fragment or a result map into each statement that uses it, so those mappers are read again.
/// `shared` has the full id and the counter of each part that changed; a namespace and a dot stand for any part.
fn dependents(all: &[Resource], shared: &[(String, u32)], kept: &Versions) -> Vec<Offer> {
    let files = all.iter().filter(|it| it.name.ends_with(".xml") && !it.filtered);
    let dependent = |offer: Offer| {
        let text = String::from_utf8_lossy(&offer.bytes.0);
        let quoted = |id: &str, quote: &str| format!("{quote}{id}{}", if id.ends_with('.') { "" } else { quote });
        let names = |id: &str| ["\"", "'"].iter().any(|quote| text.contains(&quoted(id, quote)));
        // With several it is not known which of them a statement uses. No part has counter 0.
        let counter = match shared.iter().filter(|(id, _)| names(id)).collect::<Vec<_>>()[..] {
            [] => return None,
            [(_, only)] => *only,
            _ => 0,
        };
        Some(Offer { counter, counters: 1, dependent: true, ..offer })
    };
    files.filter_map(|file| offer(file, kept)).filter_map(dependent).collect()
}

impl Ledger {
    fn live_resources(&mut self) -> impl Iterator<Item = &mut TrackedResource> {
        self.edits.iter_mut().flat_map(|edit| &mut edit.resources).filter(|resource| resource.is_live)
    }

    fn track_resources(&mut self, operation: &Operation, resources: Vec<TrackedResource>) {
        for earlier in self.live_resources() {
            let covers =
                |new: &TrackedResource| new.part.is_none() || earlier.part.is_none() || new.part == earlier.part;
            earlier.is_live = !resources.iter().any(|new| new.name == earlier.name && covers(new));
        }
        match self.edit(&operation.operation_id) {
            Some(edit) => edit.resources = resources,
            None => self.add(Edit { resources, ..Edit::empty(operation.clone()) }),
        }
    }

    /// The JVM no longer serves it: a library refused it on first use, or the user's build has written another.
    fn lose_resource(&mut self, name: &str) {
        let Some(sha256) = self.resources_in_effect.get_mut(name).map(std::mem::take) else { return };
        self.live_resources().filter(|it| it.name == name).for_each(|it| it.is_live = false);
        if let Some(edit) = self.edits.iter_mut().rfind(|edit| edit.resources.iter().any(|it| it.name == name)) {
            edit.caveats.push(resources::caveat(name, &sha256, "changed"));
        }
    }
}
