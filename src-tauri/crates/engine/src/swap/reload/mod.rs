//! One reload, from compiling to the record of what it did.

mod read_back;
pub(super) mod rerun;
pub(super) mod restarted;
pub(super) mod revert;
mod transfer;

use std::sync::Arc;

use hotproof_api::{
    Caller, ConnectionId, EpochMillis, ErrorCode, OperationId, ToolError,
    swap::{
        CaveatKind, ClassResult, ClassStatus, Diagnostic, Operation, OperationStatus, Reenterable, StepStatus, Verdict,
    },
};
use hotproof_project::ProjectError;

use super::{
    Edit, Ledger, Reload, Workbench, caveats,
    plan::{self, Plan},
    resources, served,
    structure::{self, Outlook},
    survey::{self, Difference, Survey, SurveyError},
    target,
};
use crate::{
    Engine,
    agent::messages::ClassState,
    connection::Connection,
    work::{self, Stopwatch, plural},
};
pub use read_back::read_back_newly_loaded;

const MAX_DIAGNOSTICS: usize = 50;
const MAX_REASONS_IN_MESSAGE: usize = 8;

pub struct Reloading {
    engine: Engine,
    connection: Arc<Connection>,
    caller: Caller,
    operation: Operation,
    clock: Stopwatch,
    /// The step under way.
    stage: &'static str,
}

impl Reloading {
    pub fn new(engine: Engine, connection: Arc<Connection>, compile_before_reload: bool, caller: Caller) -> Self {
        let operation =
            Operation { compile_before_reload, ..begun(&engine, connection.id.clone(), connection.session_name()) };
        engine.history.put(&operation);
        Self { engine, connection, caller, operation, clock: Stopwatch::start(), stage: "compile" }
    }

    pub fn id(&self) -> OperationId {
        self.operation.operation_id.clone()
    }

    pub async fn run(mut self) -> Reload {
        let connection = self.connection.clone();
        let mut workbench = connection.workbench.lock().await;
        self.clock = Stopwatch::start();
        let began = EpochMillis::now();
        let outcome = self.reload(&mut workbench).await;
        if outcome.is_ok() {
            served::serve(&self.engine, &connection, &mut self.operation).await;
        }
        self.conclude(outcome, began, &mut workbench).await
    }

    async fn conclude(
        mut self,
        outcome: Result<(), ToolError>,
        began: EpochMillis,
        workbench: &mut Workbench,
    ) -> Reload {
        let connection = self.connection.clone();
        match (outcome, self.engine.debugging.of(&connection.id)) {
            (Err(error), _) => self.fail(error),
            (Ok(()), Some(seat)) => {
                if self.operation.reverts.is_none() {
                    seat.sources.set_current(began);
                    seat.desk.sources_are_current().await;
                }
                self.offer_reentry(seat.desk.reenterable().await);
            }
            (Ok(()), None) => {}
        }
        let text = workbench.edit_text(&self.engine, &connection).await;
        read_back_newly_loaded(&connection).await;
        let reload = {
            let mut ledger = connection.ledger.lock();
            let judged_caveats = ledger.judged().map(Edit::caveats_in_force);
            match ledger.edit(&self.operation.operation_id) {
                Some(edit) => {
                    edit.record = self.operation;
                    self.operation = edit.report();
                }
                None if self.operation.success => self.operation.caveats = judged_caveats.unwrap_or_default(),
                None => {}
            }
            workbench.texts.record(text, &self.operation, &self.engine);
            ledger.publish(&self.engine.history);
            self.engine.history.put(&self.operation);
            Reload { operation: self.operation, judged: ledger.judged().cloned() }
        };
        target::store_journal(&connection).await;
        reload
    }

    async fn reload(&mut self, workbench: &mut Workbench) -> Result<(), ToolError> {
        let (engine, connection) = (self.engine.clone(), self.connection.clone());
        let compile = self.operation.compile_before_reload;
        self.caller.progress(if compile { "Compiling" } else { "Reading the build's classes" });
        workbench.follow_loader(&engine, &connection).await;
        let Survey { project, differences, not_built } = workbench
            .survey(&engine, &connection, compile, &self.caller)
            .await
            .map_err(|it| explain(&engine, &mut self.operation, it))?;
        let classes = plan::belonging_to_edit(differences, connection.jvm.started_at);
        workbench.texts.note(&project, &classes);
        let mut ledger = connection.ledger.lock().clone();
        let resources =
            resources::not_in_effect(&engine, &connection, project, &mut ledger.resources_in_effect).await?;

        let sources = classes.iter().map(|class| engine.shown(&class.compiled.source));
        let files: std::collections::BTreeSet<_> = sources.chain(resources.iter().map(|it| it.0.clone())).collect();
        self.operation.changed_files = files.into_iter().collect();
        self.operation.compiled_classes = classes.iter().map(|class| class.name.clone()).collect();
        let differing = plural(classes.len(), "class differs", "classes differ");
        self.end_stage(StepStatus::Success, format!("{differing} from what the JVM runs."), "swap");

        let mut plan = Plan::default();
        plan.caveats.extend(ledger.recheck(CaveatKind::NotBuilt, not_built));
        plan.caveats.extend(ledger.recheck(CaveatKind::Resources, resources.into_iter().map(|it| it.1).collect()));
        self.apply(classes, plan, ledger, workbench).await
    }

    /// Swaps these classes, or refuses them all. `ledger` is a copy, which becomes the connection's if the JVM changes.
    async fn apply(
        &mut self,
        mut classes: Vec<Difference>,
        mut plan: Plan,
        mut ledger: Ledger,
        workbench: &mut Workbench,
    ) -> Result<(), ToolError> {
        let (engine, connection) = (self.engine.clone(), self.connection.clone());
        let outlook = structure::foresee(&connection, &classes).await?;
        self.refuse_what_cannot_be_swapped(&classes, &outlook)?;
        survey::refuse_missing_libraries(&connection, &classes).await?;
        plan.expect(outlook, &classes, &mut ledger);
        let unloaded = self.set_aside_unloaded(&mut classes);
        plan.caveats.extend(ledger.recheck(CaveatKind::NotLoaded, unloaded));
        if !classes.is_empty() {
            let replaced = ledger.trail.keep(&engine, &connection, &classes).await?;
            ledger.trail.entry(&self.operation).classes = replaced;
        }
        for class in &classes {
            plan.add(class, &engine.shown(&class.compiled.source), &mut ledger);
        }
        if classes.is_empty() {
            self.swap_nothing(plan, ledger);
            return Ok(());
        }
        self.operation.status = OperationStatus::Reloading;
        self.operation.message = format!("Swapping {}", plural(classes.len(), "class", "classes"));
        self.caller.progress(&self.operation.message);
        engine.history.put(&self.operation);
        self.swap(&classes, plan, ledger, workbench).await
    }

    fn offer_reentry(&mut self, frames: Vec<Reenterable>) {
        if let Some(Reenterable { thread_id, thread_name, frame_index, .. }) = frames.first() {
            self.operation.message.push_str(&format!(
                " Thread {thread_name} is stopped in the old code; jdwp_pop_frame with threadId {thread_id} and \
                 frameIndex {frame_index} enters the new."
            ));
        }
        self.operation.reenterable = frames;
    }

    fn swap_nothing(&mut self, plan: Plan, mut ledger: Ledger) {
        self.operation.status = OperationStatus::NoChanges;
        self.operation.message = if self.operation.changed_files.is_empty() {
            "The JVM already runs the sources as they are.".into()
        } else {
            "No code was swapped, and the changed files are not in effect.".into()
        };
        if !plan.caveats.is_empty() {
            let doubt = self.connection.status().err().map(transfer::uncounted);
            ledger.add(self.edit(Vec::new(), plan.caveats, doubt));
        }
        self.connection.ledger.lock().adopt(ledger);
        self.end_stage(StepStatus::Skipped, "There is nothing to swap.", "");
    }

    fn edit(
        &self,
        methods: Vec<super::edit::TrackedMethod>,
        caveats: Vec<caveats::Standing>,
        doubt: Option<String>,
    ) -> Edit {
        Edit { methods, caveats, doubt, ..Edit::empty(self.operation.clone()) }
    }

    fn end_stage(&mut self, status: StepStatus, message: impl Into<String>, next: &'static str) {
        let name = std::mem::replace(&mut self.stage, next);
        self.operation.steps.push(self.clock.step(name, status, message));
    }

    fn note(&mut self, class_name: &str, status: ClassStatus, message: impl Into<String>) {
        match status {
            ClassStatus::Reloaded => self.operation.reloaded_classes.push(class_name.into()),
            ClassStatus::PendingLoad => {}
            _ => self.operation.skipped_classes.push(class_name.into()),
        }
        self.operation.class_results.push(ClassResult {
            class_name: class_name.into(),
            status,
            message: message.into(),
        });
    }

    fn fail(&mut self, error: ToolError) {
        self.end_stage(StepStatus::Failed, &error.message, "");
        mark_failed(&mut self.operation, error);
    }

    /// All classes are swapped, or none.
    fn refuse_what_cannot_be_swapped(&mut self, classes: &[Difference], outlook: &Outlook) -> Result<(), ToolError> {
        if outlook.refusals.is_empty() {
            return Ok(());
        }
        for class in classes.iter().filter(|class| !outlook.refusals.contains_key(&class.name)) {
            self.note(&class.name, ClassStatus::Skipped, "Not swapped, because another class cannot be.");
        }
        let mut reasons = Vec::new();
        for (name, refusals) in &outlook.refusals {
            reasons.extend(refusals.iter().map(|reason| format!("In {name}, {reason}.")));
            self.note(name, ClassStatus::Unsupported, refusals.join("; "));
        }
        self.operation.class_results.sort_by(|a, b| a.class_name.cmp(&b.class_name));
        let hint = if reasons.iter().any(|reason| reason.contains("$jacoco")) {
            "JaCoCo has added members to these classes. Restart the program without its agent."
        } else if self.connection.agent().is_some() {
            "Leave that part out of the edit, or restart the program, as allowRestart does."
        } else {
            "Without Hotproof's agent a JVM takes only changes inside existing methods. Attach with the agent, or \
             restart the program."
        };
        if reasons.len() > MAX_REASONS_IN_MESSAGE {
            let more = reasons.drain(MAX_REASONS_IN_MESSAGE..).count();
            reasons.push(format!("classResults has {more} more."));
        }
        let message = format!("The JVM cannot take this edit, so nothing was swapped. {}", reasons.join(" "));
        Err(ToolError::new(ErrorCode::HotswapClassStructureChanged, message).hint(hint))
    }

    /// With no agent, only a loaded class can be changed.
    fn set_aside_unloaded(&mut self, classes: &mut Vec<Difference>) -> Vec<caveats::Standing> {
        let has_agent = self.connection.agent().is_some();
        let mut found = Vec::new();
        for class in classes.extract_if(.., |class| !has_agent && class.state != ClassState::Loaded) {
            self.note(&class.name, ClassStatus::Skipped, "Not loaded, and this JVM has no agent.");
            if !class.methods.is_empty() {
                found.push(caveats::not_loaded(&class));
            }
        }
        found
    }
}

fn begun(engine: &Engine, connection_id: ConnectionId, session_name: String) -> Operation {
    Operation {
        operation_id: OperationId(work::new_id("swap")),
        connection_id,
        session_name,
        available_session_names: engine.connections.active().iter().map(|it| it.session_name()).collect(),
        compile_before_reload: true,
        started_at: EpochMillis::now(),
        status: OperationStatus::Compiling,
        success: true,
        message: "Compiling.".into(),
        error_code: None,
        error: None,
        steps: Vec::new(),
        changed_files: Vec::new(),
        compiled_classes: Vec::new(),
        reloaded_classes: Vec::new(),
        skipped_classes: Vec::new(),
        class_results: Vec::new(),
        diagnostics: Vec::new(),
        read_back: None,
        changed_methods: Vec::new(),
        changed_resources: Vec::new(),
        caveats: Vec::new(),
        reenterable: Vec::new(),
        verdict: None,
        invocation_ids: Vec::new(),
        lost: false,
        reverts: None,
        reverted_by: None,
    }
}

fn mark_failed(operation: &mut Operation, error: ToolError) {
    let unsupported = error.code == ErrorCode::HotswapClassStructureChanged;
    operation.status = if unsupported { OperationStatus::Unsupported } else { OperationStatus::Failed };
    (operation.success, operation.verdict) = (false, Some(Verdict::NotSwapped));
    (operation.message, operation.error_code) = (error.message.clone(), Some(error.code));
    operation.error = Some(error.detail("operationId", &operation.operation_id));
}

/// Puts the compiler's diagnostics into the operation.
fn explain(engine: &Engine, operation: &mut Operation, error: SurveyError) -> ToolError {
    let found = match error {
        SurveyError::Project(ProjectError::Compile(found)) => found,
        SurveyError::Project(other) => return ToolError::new(ErrorCode::HotswapCompileFailed, other.to_string()),
        SurveyError::Other(error) => return error,
    };
    let shown = |it: &hotproof_project::Diagnostic| Diagnostic {
        file: engine.shown(&it.file),
        line: it.line,
        column: it.column,
        message: it.message.clone(),
    };
    operation.diagnostics = found.iter().take(MAX_DIAGNOSTICS).map(shown).collect();
    let first = operation.diagnostics.first();
    let first = first.map(|it| format!("{}:{}: {}", it.file, it.line, it.message.lines().next().unwrap_or_default()));
    let errors = plural(found.len(), "error", "errors");
    let message = format!("The sources have {errors}, so nothing was swapped. {}", first.unwrap_or_default());
    ToolError::new(ErrorCode::HotswapCompileFailed, message).hint("Correct the errors in diagnostics and try again.")
}
