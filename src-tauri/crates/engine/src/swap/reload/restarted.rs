//! Counting an edit in a JVM that was restarted with it. That JVM is swapped its own classes, with counters where they
//! differ from what the last JVM ran, before `main` begins.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use hotproof_api::{
    Caller, EpochMillis, OperationId, ToolError,
    session::{EditText, FileEdit},
    swap::{Operation, OperationStatus, StepStatus},
};
use hotproof_debugger::top_level;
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
        trail::{Before, Replaced},
        versions::Versions,
    },
    work,
};

const NOTHING_TO_COUNT: &str = "The program was started with the edit, which changed no code that can be counted: only \
    configuration, annotations or declarations.";
const NOT_THE_SOURCES: &str =
    "The sources have changed while the program restarted, so it may not have all of the edit.";
/// What runs as a class or an object is made. javac builds an enum's constants in `$values`.
const INITIALISERS: [&str; 3] = ["<clinit>", "<init>", "$values"];

/// The edit to judge, as it is taken from one JVM to the next.
pub struct Carried {
    classes: Vec<Replaced>,
    /// All classes of their nests in the last JVM, where an anonymous one may have had another number.
    nests: HashMap<String, Class>,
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
        let Preview { classes, resources: mut caveats, .. } = preview.ok_or_else(|| {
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
        let nests = read_nests(connection, &classes).await?.into_iter().map(|(it, class)| (it.name, class)).collect();
        let archive = engine.history.archive.clone();
        let text = work::blocking(move || archive.one::<EditText>(Kind::Edit, &id.0)).await?;
        Ok(Carried { classes, nests, caveats, texts: text.unwrap_or_default().files })
    }

    /// Call before the new JVM's `main` has begun.
    pub async fn count_in(self, engine: Engine, connection: Arc<Connection>, caller: Caller) {
        let mut reloading = Reloading::new(engine, connection.clone(), true, caller);
        let mut workbench = connection.workbench.lock().await;
        reloading.stage = "count";
        let counted = reloading.count(self.classes, self.nests, &mut workbench).await;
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

/// The classes that the JVM has of these classes' nests.
async fn read_nests(connection: &Connection, of: &[Replaced]) -> Result<Vec<(ClassReport, Class)>, ToolError> {
    let mut seen: BTreeSet<String> =
        of.iter().flat_map(|it| [&*it.name, top_level(&it.name)]).map(Into::into).collect();
    let (mut waiting, mut found) = (Vec::from_iter(seen.clone()), Vec::new());
    while !waiting.is_empty() {
        for report in target::read_classes(connection, &std::mem::take(&mut waiting)).await? {
            let Some(class) = report.bytes.as_ref().and_then(|bytes| Class::parse(&bytes.0).ok()) else { continue };
            let mates = class.references.iter().filter(|name| top_level(name) == top_level(&report.name));
            waiting.extend(mates.filter(|name| seen.insert(name.to_string())).cloned());
            found.push((report, class));
        }
    }
    Ok(found)
}

impl Reloading {
    async fn count(
        &mut self,
        carried: Vec<Replaced>,
        mut nests: HashMap<String, Class>,
        workbench: &mut Workbench,
    ) -> Result<(), ToolError> {
        let mut found = read_nests(&self.connection, &carried).await?;
        found.retain(|(report, _)| report.file_bytes.is_some());
        let is_missing = |class: &&Replaced| found.iter().all(|(report, _)| report.name != top_level(&class.name));
        if let Some(class) = carried.iter().find(is_missing) {
            return Err(ToolError::invalid(format!("{} is not on its class path.", class.name)));
        }
        let (versions, root) = (Versions::of(&self.engine)?, self.engine.root.clone());
        let compare = move |(report, now): (ClassReport, Class)| {
            let (before, old) = match carried.iter().find(|class| class.name == report.name) {
                // Where the earlier code is not known, all of the class counts.
                Some(Replaced { before, .. }) => {
                    (before.clone(), before.hash().and_then(|hash| Class::parse(&versions.get(hash)?).ok()))
                }
                None => match nests.remove(&report.name) {
                    Some(old) if old.fingerprint() == now.fingerprint() => return None,
                    Some(old) => (Before::Unknown, Some(old)),
                    None => (Before::Absent, None),
                },
            };
            let file = carried.iter().find(|class| top_level(&class.name) == top_level(&report.name))?.file.clone();
            let compiled = CompiledClass { bytes: report.file_bytes.clone()?.0, source: root.join(&file) };
            let class = Replaced { name: report.name.clone(), file, before, after: versions.put(&compiled.bytes) };
            let both = only_to_count(&compiled, &report).and_then(|fresh| {
                let methods = diff::changed_methods(old.as_ref(), &fresh.new);
                let edited = Difference { methods, old, state: ClassState::OnClassPath, initialized: false, ..fresh };
                Ok((edited, only_to_count(&compiled, &report)?, class))
            });
            Some(both.map_err(|error| ToolError::internal(error.to_string())))
        };
        let compared = work::blocking(|| found.into_iter().filter_map(compare).collect::<Result<Vec<_>, _>>());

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
        self.operation.compiled_classes = unchanged.iter().map(|class| class.name.clone()).collect();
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

/// Call once the program has started. It is compared with the sources, and resources that can be counted are served.
pub async fn finish(engine: &Engine, connection: &Connection, caller: &Caller) -> Result<Reload, ToolError> {
    let preview = Preview::of(engine, connection, true, caller).await;
    let _no_reload = connection.workbench.lock().await;
    let first = connection.ledger.lock().edits.first().map(|edit| edit.record.clone());
    let mut operation = first.ok_or_else(|| ToolError::internal("The restarted program has lost its record."))?;
    served::serve(engine, connection, &mut operation).await;
    super::read_back_newly_loaded(connection).await;
    let reload = {
        let mut ledger = connection.ledger.lock();
        let reload = ledger.settle_restart(operation, preview);
        ledger.publish(&engine.history);
        reload
    };
    target::store_journal(connection).await;
    Ok(reload)
}

impl Ledger {
    fn settle_restart(&mut self, operation: Operation, preview: Option<Preview>) -> Reload {
        let Some(edit) = self.edit(&operation.operation_id) else { return Reload { operation, judged: None } };
        match preview.filter(|preview| preview.classes.iter().all(|class| class.methods.is_empty())) {
            Some(preview) => edit.caveats = [preview.resources, preview.not_built].concat(),
            None => (edit.caveats, edit.doubt) = (Vec::new(), Some(NOT_THE_SOURCES.into())),
        }
        (edit.record.message, edit.record.steps) = (operation.message, operation.steps);
        if edit.methods.is_empty() && edit.resources.is_empty() {
            edit.doubt.get_or_insert_with(|| NOTHING_TO_COUNT.into());
        }
        Reload { operation: edit.report(), judged: Some(edit.clone()) }
    }
}
