//! `revert_hotswap`: a swap to the classes and resources that the JVM had before an operation.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use hotproof_api::{
    Caller, Choice, EpochMillis, ErrorCode, OperationId, ToolError,
    session::{EditText, FileEdit, OldOrigin, OldText},
    swap::{CaveatKind, ClassStatus, Operation, OperationStatus, RevertInput, StepStatus},
};
use hotproof_project::{Classes, CompiledClass, Resource};

use super::Reloading;
use crate::{
    Engine,
    connection::{Connection, attach},
    history::Kind,
    swap::{
        Edit, Ledger, Workbench,
        caveats::Standing,
        plan::Plan,
        resources, served,
        trail::{Before, MAX_SWAPS, Replaced, Trail},
        versions::Versions,
    },
    work::{self, plural},
};

const MAX_OFFERED: usize = 10;

pub async fn revert(engine: &Engine, input: RevertInput, caller: &Caller) -> Result<Operation, ToolError> {
    let connection = attach::with_agent(engine, owner(engine, &input)?, caller).await?;
    if connection.runs_tests() {
        return Err(ToolError::invalid("A test always runs the sources as they are, so there is nothing to revert."));
    }
    let (engine, caller) = (engine.clone(), caller.clone());
    work::to_the_end(async move {
        let mut workbench = connection.workbench.lock().await;
        workbench.follow_loader(&engine, &connection).await;
        let trail = connection.ledger.lock().trail.clone();
        let first = first_to_undo(&engine, &connection, &trail, input.operation_id.as_ref())?;

        let mut reloading = Reloading::new(engine, connection.clone(), false, caller);
        (reloading.stage, reloading.operation.reverts) = ("find", Some(trail.swaps[first].id.clone()));
        let outcome = reloading.revert(&trail, first, &mut workbench).await;
        Ok(reloading.conclude(outcome, EpochMillis::now(), &mut workbench).await.operation)
    })
    .await
}

/// The JVM that the operation went into, which must also be the one that is named.
fn owner(engine: &Engine, input: &RevertInput) -> Result<Arc<Connection>, ToolError> {
    let connections = &engine.connections;
    let named = input.session_name.as_deref().map(|name| connections.choose_session(Some(name))).transpose()?;
    let Some(id) = &input.operation_id else { return named.map_or_else(|| connections.choose_session(None), Ok) };
    let owner = match connections.find(|connection| connection.ledger.lock().trail.position(id).is_some()) {
        Some(owner) => owner,
        None => match engine.history.operation(id)? {
            operation if operation.lost => return Err(lost(id)),
            operation => connections.choose(Some(&operation.connection_id))?,
        },
    };
    match named {
        Some(named) if named.id != owner.id => {
            let message = format!("{id} went into {}, not {}.", owner.session_name(), named.session_name());
            Err(ToolError::new(ErrorCode::TargetMismatch, message).hint("Leave sessionName out."))
        }
        _ => Ok(owner),
    }
}

fn lost(id: &OperationId) -> ToolError {
    ToolError::invalid(format!("{id} cannot be reverted: the JVM or the class loader that it went into has gone."))
}

fn first_to_undo(
    engine: &Engine,
    connection: &Connection,
    trail: &Trail,
    id: Option<&OperationId>,
) -> Result<usize, ToolError> {
    let refusal = |message: String| {
        let offer = |swap: &crate::swap::trail::Swapped| {
            let files: BTreeSet<&str> = swap.classes.iter().chain(&swap.resources).map(|it| &*it.file).collect();
            Choice { hint: Some(Vec::from_iter(files).join(", ")), ..Choice::named("operation", swap.id.to_string()) }
        };
        ToolError::invalid(message).options(trail.swaps.iter().rev().take(MAX_OFFERED).map(offer))
    };
    let Some(id) = id else {
        let message = format!("No swap is in effect in {}, so there is nothing to revert.", connection.session_name());
        return trail.latest_in_effect().ok_or_else(|| refusal(message));
    };
    if let Some(index) = trail.position(id) {
        return Ok(index);
    }
    // One that swapped nothing stands for the moment at which it was tried.
    let operation = engine.history.operation(id)?;
    if trail.forgotten.is_some_and(|at| at >= operation.started_at) {
        return Err(refusal(format!("{id} is too far back: the newest {MAX_SWAPS} swaps can be reverted.")));
    } else if operation.status == OperationStatus::Success {
        return Err(lost(id));
    }
    let later = trail.swaps.iter().position(|swap| swap.at >= operation.started_at);
    later.ok_or_else(|| refusal(format!("Neither {id} nor a later operation has changed the JVM.")))
}

impl Reloading {
    async fn revert(&mut self, trail: &Trail, first: usize, workbench: &mut Workbench) -> Result<(), ToolError> {
        let (engine, connection) = (self.engine.clone(), self.connection.clone());
        let undone: Vec<OperationId> = trail.swaps[first..].iter().map(|swap| swap.id.clone()).collect();
        let (added, replaced): (Vec<_>, Vec<_>) =
            trail.since(first, |swap| &swap.classes).into_iter().partition(|class| class.before == Before::Absent);
        let resources = trail.since(first, |swap| &swap.resources);
        let files: BTreeSet<String> = replaced.iter().chain(&resources).map(|it| it.file.clone()).collect();
        self.operation.changed_files = files.into_iter().collect();

        self.caller.progress("Finding the earlier code");
        let earlier = earlier_classes(&engine, replaced).await?;
        let classes = workbench.differences_by_name(&connection, &earlier).await?;
        let texts = earlier_texts(&engine, undone.clone()).await;
        self.operation.compiled_classes = classes.iter().map(|class| class.name.clone()).collect();
        let differing = plural(classes.len(), "class differs", "classes differ");
        self.end_stage(StepStatus::Success, format!("{differing} from the code before {}.", undone[0]), "swap");

        let mut ledger = connection.ledger.lock().clone();
        ledger.retire(&undone, &self.id());
        ledger.trail.withdrawn.extend(added.iter().map(|class| class.name.clone()));
        ledger.trail.entry(&self.operation);
        // A breakpoint follows its line into the text that the JVM will run, and from there at the next reload.
        let sources = engine.debugging.of(&connection.id).map(|seat| seat.sources);
        let text_of = |file: &FileEdit| (engine.root.join(&file.file), file.new_text.clone());
        sources.iter().for_each(|sources| sources.stand_in(texts.iter().map(text_of).collect()));
        let outcome = self.apply(classes, Plan::default(), ledger, workbench).await;
        sources.iter().for_each(|sources| sources.stand_in(Default::default()));
        if connection.ledger.lock().trail.position(&self.id()).is_none() {
            return outcome;
        }

        // From here on the JVM may have the earlier code, even if reading it back has failed.
        sources.iter().for_each(|sources| sources.set_reverted(earlier.values().map(|class| class.source.clone())));
        connection.ledger.lock().enter_revert(&self.operation, &resources);
        engine.history.revert(&undone, &self.id()).await;
        outcome?;
        let how = match self.operation.status {
            OperationStatus::Success => format!(" {}", self.operation.message),
            _ => String::new(),
        };
        let later = match undone.len() - 1 {
            0 => String::new(),
            count => format!(", which undoes {} too", plural(count, "later swap", "later swaps")),
        };
        self.operation.status = OperationStatus::Success;
        self.operation.message = format!("Reverted to the code before {}{later}.{how}", undone[0]);
        self.serve_earlier(&resources).await;
        self.operation.message.push_str(" No source file was touched, so the next reload swaps their edits in again.");
        for class in added {
            self.note(&class.name, ClassStatus::Skipped, "It was added since, and a JVM cannot unload a class.");
        }
        self.record_text(texts);
        Ok(())
    }

    /// Each has a caveat by now, which is lifted once the JVM serves the earlier content.
    async fn serve_earlier(&mut self, wanted: &[Replaced]) {
        if wanted.is_empty() {
            return;
        }
        let (engine, connection) = (self.engine.clone(), self.connection.clone());
        let mut all = async { resources::list(engine.project().await?).await }.await.unwrap_or_default();
        all.retain(|resource| wanted.iter().all(|it| it.name != resource.name));
        // A mapper that shares a part is read again as the JVM has it, and not as its source now is.
        let in_effect = connection.ledger.lock().resources_in_effect.clone();
        for resource in &mut all {
            resource.sha256 = in_effect.get(&resource.name).unwrap_or(&resource.sha256).clone();
        }
        all.extend(wanted.iter().filter_map(|it| {
            let (name, path, sha256) = (it.name.clone(), engine.root.join(&it.file), it.before.hash()?.to_owned());
            Some(Resource { name, path, sha256, modified_at: 0, filtered: false })
        }));
        served::serve_from(&engine, &connection, &mut self.operation, Some(all)).await;
        // One that stays is handed over, and counted, again at the next reload.
        let mut ledger = connection.ledger.lock();
        for resource in wanted {
            if ledger.resources_in_effect.get(&resource.name).map(String::as_str) != resource.before.hash() {
                ledger.resources_in_effect.insert(resource.name.clone(), String::new());
            }
        }
    }

    /// Stores the texts that the timeline shows for this operation.
    pub(super) fn record_text(&self, mut files: Vec<FileEdit>) {
        let report = self.connection.ledger.lock().edit(&self.id()).map(|edit| edit.report());
        files.retain(|file| self.operation.changed_files.contains(&file.file));
        if !files.is_empty() {
            let text = EditText { files, changed_methods: report.map(|it| it.changed_methods).unwrap_or_default() };
            self.engine.history.archive.put(Kind::Edit, &self.id().0, self.operation.started_at, &text);
        }
    }
}

/// All of them, or none.
async fn earlier_classes(engine: &Engine, replaced: Vec<Replaced>) -> Result<Classes, ToolError> {
    let (versions, root) = (Versions::of(engine)?, engine.root.clone());
    let load = move |class: Replaced| {
        let missing = |why: &str| {
            let message = format!("The earlier code of {} {why}, so nothing was reverted.", class.name);
            ToolError::new(ErrorCode::HotswapFailed, message).hint("Undo the edit in the source, and reload.")
        };
        let hash = class.before.hash().ok_or_else(|| missing("was in no class file, and the JVM did not show it"))?;
        let bytes = versions.get(hash).ok_or_else(|| missing("is no longer in Hotproof's home"))?;
        Ok((class.name, CompiledClass { bytes, source: root.join(class.file) }))
    };
    work::blocking(move || replaced.into_iter().map(load).collect()).await?
}

/// The edits of these operations, summed and turned around. A file whose first text is not known is left out.
async fn earlier_texts(engine: &Engine, undone: Vec<OperationId>) -> Vec<FileEdit> {
    let archive = engine.history.archive.clone();
    let read = move || undone.iter().filter_map(|id| archive.one::<EditText>(Kind::Edit, &id.0)).collect::<Vec<_>>();
    let mut sides = BTreeMap::<String, (Option<OldText>, String)>::new();
    for file in work::blocking(read).await.unwrap_or_default().into_iter().flat_map(|edit| edit.files) {
        sides.entry(file.file).or_insert((file.old, String::new())).1 = file.new_text;
    }
    let turned = |(file, (first, text)): (String, (Option<OldText>, String))| {
        let old = Some(OldText { text, origin: OldOrigin::Snapshot });
        Some(FileEdit { file, new_text: first?.text, old, method_lines: Vec::new() })
    };
    sides.into_iter().filter_map(turned).collect()
}

impl Ledger {
    /// Nothing of these edits is counted any more. Their caveats stay until the plan has seen what is in effect.
    fn retire(&mut self, undone: &[OperationId], by: &OperationId) {
        for edit in self.edits.iter_mut().filter(|edit| undone.contains(edit.id())) {
            edit.record.reverted_by.get_or_insert_with(|| by.clone());
            edit.methods.iter_mut().for_each(|method| method.fingerprint = None);
            edit.resources.iter_mut().for_each(|resource| resource.is_live = false);
            edit.pending.clear();
        }
    }

    /// A revert is an edit even where it changed no method, so that no call is judged on an earlier one.
    fn enter_revert(&mut self, revert: &Operation, resources: &[Replaced]) {
        for edit in self.edits.iter_mut().filter(|edit| edit.record.reverted_by.is_some()) {
            edit.caveats.iter_mut().for_each(|standing| standing.in_force = false);
        }
        if self.edit(&revert.operation_id).is_none() {
            self.add(Edit::empty(revert.clone()));
        }
        let stays = |Replaced { name, before, .. }: &Replaced| {
            let why = match before {
                Before::Absent => "was added since, and the JVM goes on serving it",
                Before::Unknown => "stays as it is, because a build had overwritten its earlier content",
                Before::Kept(_) => "stays as it is, because its earlier content could not be handed over",
            };
            let (wanted, message) = (before.hash().unwrap_or_default(), format!("The resource {name} {why}."));
            Standing::new(CaveatKind::Resources, name, wanted.into(), message)
        };
        let raised: Vec<Standing> = resources.iter().filter_map(|resource| self.raise(stays(resource))).collect();
        if let Some(edit) = self.edit(&revert.operation_id) {
            edit.caveats.extend(raised);
        }
    }
}
