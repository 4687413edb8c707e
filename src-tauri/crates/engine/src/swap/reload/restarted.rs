//! Counting an edit in a JVM that was restarted with it. That JVM is swapped its own classes, with counters where they
//! differ from what the last JVM ran, before `main` begins.

use std::sync::Arc;

use hotproof_api::{
    Caller, EpochMillis, OperationId, ToolError,
    session::{EditText, FileEdit},
    swap::{Caveat, CaveatKind, Operation, OperationStatus, StepStatus},
};
use hotproof_java::{Class, diff};
use hotproof_project::CompiledClass;

use super::Reloading;
use crate::{
    Engine,
    agent::messages::{ClassReport, ClassState},
    connection::Connection,
    history::Kind,
    swap::{
        Edit, Ledger, Preview, Reload, Workbench,
        caveats::Standing,
        edit::LASTING,
        plan::Plan,
        resources, served,
        survey::{Difference, only_to_count},
        target,
        trail::Replaced,
        versions::Versions,
    },
    work,
};

const NOTHING_TO_COUNT: &str = "The program was started with the edit, which changed no code that can be counted: only \
    configuration, annotations or declarations.";
/// What runs as a class or an object is made. javac builds an enum's constants in `$values`.
const INITIALISERS: [&str; 3] = ["<clinit>", "<init>", "$values"];

/// A launch builds no more than a reload does, but it does read a module's descriptor anew.
pub fn ends_with_restart(caveat: &Caveat) -> bool {
    caveat.kind != CaveatKind::NotBuilt || caveat.message.contains("module-info.java")
}

/// The edit to judge, as it is taken from one JVM to the next.
pub struct Carried {
    classes: Vec<Replaced>,
    caveats: Vec<Standing>,
    texts: Vec<FileEdit>,
}

impl Carried {
    /// The edit that `reload` refused, or else the one that it left to be judged.
    pub async fn from(
        engine: &Engine,
        connection: &Connection,
        reload: &Reload,
        caller: &Caller,
    ) -> Result<Carried, ToolError> {
        let preview = Preview::of(engine, connection, reload.operation.compile_before_reload, caller).await;
        let Preview { classes, resources: mut caveats, not_built, .. } = preview.ok_or_else(|| {
            ToolError::invalid("The sources can no longer be compared with the JVM.").hint("Reload to see why.")
        })?;
        let ledger = connection.ledger.lock().clone();
        let mut classes = ledger.trail.keep(engine, connection, &classes).await?;
        let swapped = reload.judged.as_ref().filter(|_| reload.operation.success).map(Edit::id);
        let id: OperationId = swapped.unwrap_or(&reload.operation.operation_id).clone();
        if let Some(swap) = ledger.trail.position(&id).map(|index| &ledger.trail.swaps[index]) {
            classes.retain(|class| swap.classes.iter().all(|it| it.name != class.name));
            classes.extend(swap.classes.iter().cloned());
            caveats.extend(swap.resources.iter().map(|it| resources::caveat(&it.name, &it.after, "changed")));
        }
        caveats.extend(not_built.into_iter().filter(|standing| !ends_with_restart(&standing.caveat)));
        let archive = engine.history.archive.clone();
        let text = work::blocking(move || archive.one::<EditText>(Kind::Edit, &id.0)).await?;
        Ok(Carried { classes, caveats, texts: text.unwrap_or_default().files })
    }

    /// Call before the new JVM's `main` has begun.
    pub async fn count_in(self, engine: Engine, connection: Arc<Connection>, caller: Caller) {
        let mut reloading = Reloading::new(engine, connection.clone(), true, caller);
        let mut workbench = connection.workbench.lock().await;
        reloading.stage = "count";
        let counted = reloading.count(self.classes, &mut workbench).await;
        let operation = &mut reloading.operation;
        operation.status = OperationStatus::Success;
        operation.message = "The program was restarted with the edit.".into();
        {
            let mut ledger = connection.ledger.lock();
            if ledger.edit(&operation.operation_id).is_none() {
                ledger.add(Edit::empty(operation.clone()));
            }
            if let Some(edit) = ledger.edit(&operation.operation_id) {
                edit.caveats = self.caveats;
                if let Err(error) = counted {
                    let why = format!("The program was started with the edit, but took no counters. {}", error.message);
                    edit.doubt = Some(why);
                }
            }
        }
        reloading.record_text(self.texts);
        reloading.conclude(Ok(()), EpochMillis::now(), &mut workbench).await;
    }
}

impl Reloading {
    async fn count(&mut self, carried: Vec<Replaced>, workbench: &mut Workbench) -> Result<(), ToolError> {
        let names: Vec<String> = carried.iter().map(|class| class.name.clone()).collect();
        let reports = target::read_classes(&self.connection, &names).await?;
        let (versions, root) = (Versions::of(&self.engine)?, self.engine.root.clone());
        let compare = move |(mut class, report): (Replaced, ClassReport)| {
            let bytes = report.file_bytes.as_ref().map(|bytes| bytes.0.clone());
            let bytes = bytes.ok_or_else(|| ToolError::invalid(format!("{} is not on its class path.", class.name)))?;
            class.after = versions.put(&bytes);
            let now = CompiledClass { bytes, source: root.join(&class.file) };
            let as_it_is = || only_to_count(&now, &report).map_err(|error| ToolError::internal(error.to_string()));
            // Where the earlier code is not known, all of the class counts.
            let old = class.before.hash().and_then(|hash| Class::parse(&versions.get(hash)?).ok());
            let fresh = as_it_is()?;
            let methods = diff::changed_methods(old.as_ref(), &fresh.new);
            let edited = Difference { methods, old, state: ClassState::OnClassPath, initialized: false, ..fresh };
            Ok((edited, as_it_is()?, class))
        };
        let compared =
            work::blocking(|| carried.into_iter().zip(reports).map(compare).collect::<Result<Vec<_>, ToolError>>());

        let mut ledger = self.connection.ledger.lock().clone();
        let (mut plan, mut unchanged) = (Plan::default(), Vec::new());
        for (edited, as_it_is, class) in compared.await?? {
            plan.add(&edited, &class.file, &mut ledger);
            unchanged.push(as_it_is);
            if !self.operation.changed_files.contains(&class.file) {
                self.operation.changed_files.push(class.file.clone());
            }
            ledger.trail.entry(&self.operation).classes.push(class);
        }
        self.operation.compiled_classes = names;
        if unchanged.is_empty() {
            self.end_stage(StepStatus::Skipped, "No class has changed.", "");
            return Ok(());
        }
        (plan.caveats, plan.watch) = Default::default();
        count_initialisers_for_good(&mut plan);
        self.swap(&unchanged, plan, ledger, workbench).await
    }
}

/// They run while the program starts, which no call can repeat. This JVM has never had other code for them.
fn count_initialisers_for_good(plan: &mut Plan) {
    for method in plan.methods.iter_mut().filter(|method| INITIALISERS.contains(&&*method.name)) {
        method.entry_counter += LASTING;
        method.pieces.iter_mut().for_each(|piece| piece.counter += LASTING);
    }
    let methods = plan.classes.iter_mut().flat_map(|class| &mut class.methods);
    for method in methods.filter(|method| INITIALISERS.contains(&&*method.name)) {
        method.probes.iter_mut().for_each(|probe| probe.counter += LASTING);
    }
}

/// Call once the program has started. Resources that can be counted are served, and the others are read back.
pub async fn finish(engine: &Engine, connection: &Connection) -> Result<Reload, ToolError> {
    let _no_reload = connection.workbench.lock().await;
    let first = connection.ledger.lock().edits.first().map(|edit| edit.record.clone());
    let mut operation = first.ok_or_else(|| ToolError::internal("The restarted program has lost its record."))?;
    served::serve(engine, connection, &mut operation).await;
    let mut in_effect = connection.ledger.lock().resources_in_effect.clone();
    let stale = resources::not_in_effect(engine, connection, engine.project().await?, &mut in_effect).await?;
    super::read_back_newly_loaded(connection).await;
    let reload = {
        let mut ledger = connection.ledger.lock();
        ledger.resources_in_effect = in_effect;
        let reload = ledger.settle_restart(operation, stale.into_iter().map(|(_, standing)| standing));
        ledger.publish(&engine.history);
        reload
    };
    target::store_journal(connection).await;
    Ok(reload)
}

impl Ledger {
    fn settle_restart(&mut self, operation: Operation, stale: impl Iterator<Item = Standing>) -> Reload {
        let Some(edit) = self.edit(&operation.operation_id) else { return Reload { operation, judged: None } };
        edit.caveats.retain(|standing| standing.caveat.kind != CaveatKind::Resources);
        edit.caveats.extend(stale);
        (edit.record.message, edit.record.steps) = (operation.message, operation.steps);
        if edit.methods.is_empty() && edit.resources.is_empty() {
            edit.doubt.get_or_insert_with(|| NOTHING_TO_COUNT.into());
        }
        Reload { operation: edit.report(), judged: Some(edit.clone()) }
    }
}
