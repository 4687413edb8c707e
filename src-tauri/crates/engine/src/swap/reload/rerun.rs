//! Preparing a test JVM. The edit to count is not what the JVM lacks, but what has changed since the test last ran.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use hotproof_api::{
    Caller, ConnectionId, EpochMillis, ErrorCode, ToolError,
    swap::{Operation, OperationStatus, StepStatus},
};
use hotproof_java::{Class, diff};
use hotproof_project::{Checkpoint, Classes, CompiledClass, ProjectError, Resource};

use super::Reloading;
use crate::{
    Engine,
    agent::messages::ClassState,
    connection::Connection,
    swap::{Reload, Workbench, plan::Plan, resources, served, survey::Difference, versions::Versions},
    work::{self, Stopwatch},
};

/// A class that names one of these has code that Spring runs once, while a context starts.
const START_UP_MARKS: [&str; 13] = [
    "/annotation/Bean;",
    "/annotation/Configuration;",
    "/annotation/PostConstruct;",
    "/SpringBootApplication;",
    "/DynamicPropertySource;",
    "/ContextRefreshedEvent",
    "/boot/context/event/",
    "/InitializingBean",
    "/SmartInitializingSingleton",
    "/SmartLifecycle",
    "/CommandLineRunner",
    "/ApplicationRunner",
    "/BeanPostProcessor",
];
const NOTHING_TO_COUNT: &str = "The test ran on the edit, which changed no code that can be counted: only annotations, \
    declarations, or resources such as configuration.";

pub struct Rerun {
    /// Where the edit starts, if there is one.
    pub before: Option<Arc<Classes>>,
    /// What a kept JVM runs. A new one finds `now` on its class path.
    pub held: Option<Arc<Classes>>,
    pub now: Arc<Classes>,
    /// Those that go with `before` and with `now`.
    pub resources: (Arc<Vec<Resource>>, Arc<Vec<Resource>>),
    /// What `before` and `now` were compiled from.
    pub sources: Option<(Checkpoint, Checkpoint)>,
}

fn parse(class: &CompiledClass) -> Option<Class> {
    Class::parse(&class.bytes).ok()
}

/// Those of `later` that are new, or have other bytes.
fn differing<'a>(earlier: &'a Classes, later: &'a Classes) -> impl Iterator<Item = &'a String> {
    later.iter().filter(|(name, class)| earlier.get(*name).is_none_or(|it| it.bytes != class.bytes)).map(|it| it.0)
}

/// False where lines have only moved.
pub fn is_edit(earlier: &Classes, later: &Classes) -> bool {
    let is_changed = |name: &String| match (earlier.get(name).and_then(parse), parse(&later[name])) {
        (Some(old), Some(new)) => {
            !diff::changed_methods(Some(&old), &new).is_empty()
                || !diff::changed_annotations(Some(&old), &new).is_empty()
                || !diff::refusals(&old, &new, true).is_empty()
        }
        _ => true,
    };
    earlier.len() != later.len() || differing(earlier, later).any(is_changed)
}

/// Why swapping `now` into a JVM that has run `held` would not put all of it into effect.
pub fn beyond_a_swap(held: &Classes, now: &Classes) -> Option<String> {
    if !held.keys().eq(now.keys()) {
        return Some("a class was added or removed".into());
    }
    differing(held, now).find_map(|name| {
        let Some((old, new)) = parse(&held[name]).zip(parse(&now[name])) else {
            return Some(format!("{name} changed"));
        };
        let methods = diff::changed_methods(Some(&old), &new);
        let text = String::from_utf8_lossy(&now[name].bytes);
        let part = match () {
            () if !diff::refusals(&old, &new, true).is_empty() => "the structure",
            () if !diff::changed_annotations(Some(&old), &new).is_empty() => "an annotation",
            () if methods.iter().any(|method| method.name.starts_with('<')) => "a constructor or initialiser",
            () if !methods.is_empty() && START_UP_MARKS.iter().any(|mark| text.contains(mark)) => "start-up code",
            () => return None,
        };
        Some(format!("{part} of {name} changed"))
    })
}

/// A class that is not loaded yet gets its counters when it loads.
fn difference(name: &str, from: Option<&CompiledClass>, compiled: &CompiledClass) -> Result<Difference, ToolError> {
    let unreadable = |error| ToolError::new(ErrorCode::HotswapFailed, format!("{name} is {error}."));
    let new = Class::parse(&compiled.bytes).map_err(unreadable)?;
    let old = from.map(|class| Class::parse(&class.bytes)).transpose().map_err(unreadable)?;
    Ok(Difference {
        name: name.to_owned(),
        compiled: compiled.clone(),
        state: ClassState::OnClassPath,
        initialized: false,
        methods: diff::changed_methods(old.as_ref(), &new),
        comparable: new.clone(),
        new,
        old,
    })
}

impl Rerun {
    /// Each class to swap, as it differs from where the edit starts and as it differs from what the JVM has.
    fn differences(&self) -> Result<(Vec<Difference>, Vec<Difference>), ToolError> {
        let now = &self.now;
        let names: BTreeSet<_> = self.before.iter().chain(&self.held).flat_map(|it| differing(it, now)).collect();
        let from = |earlier: &Option<Arc<Classes>>| {
            let of = |name: &&String| difference(name, earlier.as_ref().unwrap_or(now).get(*name), &now[*name]);
            names.iter().map(of).collect::<Result<Vec<_>, _>>()
        };
        Ok((from(&self.before)?, from(&self.held)?))
    }
}

pub async fn for_rerun(engine: &Engine, connection: &Arc<Connection>, rerun: Rerun, caller: &Caller) -> Reload {
    let mut reloading = Reloading::new(engine.clone(), connection.clone(), true, caller.clone());
    let mut workbench = connection.workbench.lock().await;
    let began = EpochMillis::now();
    reloading.stage = "swap";
    let (before, now) = rerun.resources.clone();
    let mut outcome = reloading.rerun(rerun, &mut workbench).await;
    if outcome.is_ok() {
        outcome = reloading.count_resources(&before, now).await;
    }
    let id = reloading.id();
    let reload = reloading.conclude(outcome, began, &mut workbench).await;
    // One with nothing to count is not live, and is still the one to judge.
    Reload { judged: connection.ledger.lock().edit(&id).cloned(), ..reload }
}

/// The record of a rerun whose sources do not compile. `last` is the JVM of the run before.
pub fn not_compiled(
    engine: &Engine,
    last: Option<ConnectionId>,
    error: ProjectError,
    clock: &mut Stopwatch,
) -> Operation {
    let mut operation = super::begun(engine, last.unwrap_or(ConnectionId(String::new())), String::new());
    let error = super::explain(engine, &mut operation, error.into());
    operation.steps.push(clock.step("compile", StepStatus::Failed, &error.message));
    super::mark_failed(&mut operation, error);
    engine.history.put(&operation);
    operation
}

impl Reloading {
    /// The JVM has every resource as it is now. The edited ones are served all the same, since that counts their reads.
    async fn count_resources(&mut self, before: &[Resource], now: Arc<Vec<Resource>>) -> Result<(), ToolError> {
        let (engine, connection, id) = (self.engine.clone(), self.connection.clone(), self.id());
        let (kept, all) = (Versions::of(&engine)?, now.clone());
        work::blocking(move || served::keep_mappers(&kept, &all)).await?;
        let known: HashSet<_> = before.iter().map(|it| (&it.path, &it.sha256)).collect();
        let edited: Vec<&Resource> = now.iter().filter(|it| !known.contains(&(&it.path, &it.sha256))).collect();
        if edited.is_empty() {
            return Ok(());
        }
        self.operation.changed_files.extend(edited.iter().map(|it| engine.shown(&it.path)));
        let is_served = |new: &&Resource| !new.filtered && now.iter().filter(|it| it.name == new.name).count() == 1;
        let mappers = edited.iter().copied().filter(is_served).filter(|it| it.name.ends_with(".xml"));
        let earlier = mappers.filter_map(|new| before.iter().find(|old| old.path == new.path)).cloned().collect();
        served::recall(&engine, &connection, earlier).await?;
        let wanted: Vec<_> = edited.iter().map(|it| resources::caveat(&it.name, &it.sha256, "changed")).collect();
        let unserved: HashSet<String> = wanted.iter().map(|it| it.caveat.message.clone()).collect();
        if let Some(edit) = connection.ledger.lock().edit(&id) {
            edit.caveats.extend(wanted);
        }
        served::serve_from(&engine, &connection, &mut self.operation, Some(now.to_vec())).await;
        if let Some(edit) = connection.ledger.lock().edit(&id) {
            // What is of no kind to serve is in effect as it is. What the JVM refused has another message, which stays.
            edit.caveats.retain(|it| !unserved.contains(&it.caveat.message));
            let is_counted = !edit.resources.is_empty() || !edit.caveats.is_empty();
            edit.doubt.take_if(|doubt| is_counted && doubt == NOTHING_TO_COUNT);
        }
        Ok(())
    }

    async fn rerun(&mut self, rerun: Rerun, workbench: &mut Workbench) -> Result<(), ToolError> {
        let (is_edit, sources) = (rerun.before.is_some(), rerun.sources.clone());
        let (edited, to_swap) = work::blocking(move || rerun.differences()).await??;
        if let Some((before, now)) = sources {
            workbench.texts.note_between(&before, &now, &edited, &self.engine);
        }
        let mut ledger = self.connection.ledger.lock().clone();
        ledger.edits.clear();
        let (mut plan, mut files) = (Plan::default(), BTreeSet::new());
        for class in &edited {
            let file = self.engine.shown(&class.compiled.source);
            plan.add(class, &file, &mut ledger);
            files.insert(file);
        }
        // A JVM that would leave a part of the edit out of effect is not used.
        plan.caveats.clear();
        self.operation.changed_files = files.into_iter().collect();
        self.operation.compiled_classes = edited.iter().map(|class| class.name.clone()).collect();
        if is_edit && plan.methods.is_empty() {
            ledger.add(self.edit(Vec::new(), Vec::new(), Some(NOTHING_TO_COUNT.into())));
        }
        if !to_swap.is_empty() {
            let has_methods = !plan.methods.is_empty();
            self.swap(&to_swap, plan, ledger, workbench).await?;
            let mut ledger = self.connection.ledger.lock();
            if let Some(edit) = ledger.edit(&self.id()).filter(|_| !has_methods) {
                edit.doubt = Some(NOTHING_TO_COUNT.into());
            }
            return Ok(());
        }
        self.connection.ledger.lock().adopt(ledger);
        self.operation.status = OperationStatus::NoChanges;
        self.operation.message = "The JVM runs the sources as they are.".into();
        self.end_stage(StepStatus::Skipped, "There is nothing to swap.", "");
        Ok(())
    }
}
