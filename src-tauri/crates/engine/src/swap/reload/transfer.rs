//! Handing the new classes to the JVM.

use std::sync::Arc;

use hotproof_api::{
    ErrorCode, ToolError,
    swap::{ClassStatus, OperationStatus, StepStatus},
};
use hotproof_debugger::{Debugger, DebuggerError};
use hotproof_java::diff;

use super::Reloading;
use crate::{
    agent::{
        Agent, AgentError,
        messages::{ClassReports, OldFrame, Swap},
    },
    connection::{Channel, Connection, agent_error, debugger_error},
    swap::{
        Ledger, Workbench, caveats,
        plan::Plan,
        structure::{self, Outlook},
        survey::Difference,
        target,
    },
    work::plural,
};

const UNCONFIRMED: &str = "The swap was sent to the JVM, but was never read back.";

pub(super) fn uncounted(why_no_agent: &str) -> String {
    format!("What ran cannot be counted without the agent. {why_no_agent}")
}

enum Failure {
    /// The JVM is as it was.
    Refused(ToolError),
    /// It may have taken the classes.
    Unknown(ToolError),
}

impl Reloading {
    /// `ledger` is the connection's as it will be once `plan` has been carried out.
    pub(super) async fn swap(
        &mut self,
        classes: &[Difference],
        plan: Plan,
        mut ledger: Ledger,
        workbench: &mut Workbench,
    ) -> Result<(), ToolError> {
        let connection = self.connection.clone();
        let id = self.id();
        // The journal goes in with the classes. Should this backend die now, the next one knows what was left undone.
        let is_edit = !plan.methods.is_empty() || !plan.caveats.is_empty();
        if is_edit {
            ledger.add(self.edit(plan.methods, plan.caveats, Some(UNCONFIRMED.into())));
        }
        let Outlook { removed_overrides, also_redefined, adds_statics, .. } = plan.outlook;
        let request = Swap { classes: plan.classes, watch: plan.watch, removed_overrides, journal: ledger.journal() };
        let sending = async {
            match &connection.channel {
                Channel::Agent(channel) => through_agent(&channel.agent, request).await,
                Channel::DebugTools(_) => Err(Failure::Refused(crate::debugtools::cannot_swap())),
                Channel::DebuggerOnly { debugger, .. } => {
                    through_debugger(&connection, &debugger.session, request).await
                }
            }
        };
        let moved = |class: &Difference| {
            let lines = class.old.as_ref().map(|old| diff::moved_lines(old, &class.comparable, &class.methods));
            (class.name.clone(), lines.unwrap_or_default())
        };
        let sent = match self.engine.debugging.of(&connection.id) {
            Some(seat) => {
                let took = |sent: &Result<_, _>| !matches!(sent, Err(Failure::Refused(_)));
                let others = also_redefined.into_iter().map(|name| (name, Default::default()));
                seat.desk.through_swap(&classes.iter().map(moved).chain(others).collect(), sending, took).await
            }
            None => sending.await,
        };
        if !matches!(sent, Err(Failure::Refused(_))) {
            classes.iter().for_each(|class| workbench.swapped(class, connection.agent().is_some()));
            classes.iter().for_each(|class| connection.expressions.swapped(&class.name, class.compiled.bytes.clone()));
        }
        let reports = match sent {
            Ok(reports) => reports,
            Err(Failure::Refused(error)) => return Err(self.fail_all(classes, error)),
            Err(Failure::Unknown(mut error)) => {
                connection.ledger.lock().adopt(ledger);
                // In the message, since that becomes the verdict's reason.
                error.message.push_str(" The JVM may have taken the new code. Reload again to see.");
                return Err(self.fail_all(classes, error));
            }
        };
        let swapped = plural(classes.len(), "class", "classes");
        self.end_stage(StepStatus::Success, format!("The JVM took {swapped}."), "read back");

        // A class may have been initialised, from its old code, since it was compared.
        let initialized_now =
            |class: &&Difference| reports.classes.iter().any(|it| it.name == class.name && it.initialized);
        let late = classes.iter().filter(|class| !class.initialized && class.old.is_some()).filter(initialized_now);
        let late = late.flat_map(caveats::of_initialisers).chain(caveats::of_old_frames(&reports.old_frames));
        let mut late: Vec<_> = late.collect();
        if adds_statics {
            late.extend(structure::initialise(&connection).await);
        }
        let late: Vec<_> = late.into_iter().filter_map(|standing| ledger.raise(standing)).collect();
        if !is_edit && !late.is_empty() {
            ledger.add(self.edit(Vec::new(), Vec::new(), None));
        }
        if let Some(edit) = ledger.edit(&id) {
            edit.caveats.extend(late);
            edit.doubt = connection.status().err().map(uncounted);
        }
        let read = self.read_back(classes, reports.classes, &mut ledger).await;
        connection.ledger.lock().adopt(ledger);
        let how = read?;

        self.operation.status = OperationStatus::Success;
        let lost = connection.warning_of_lost_breakpoints(self.operation.reloaded_classes.iter().map(String::as_str));
        let how = format!("{how}{lost}");
        self.operation.message = format!("Swapped {swapped}. {how}");
        if !is_edit {
            self.operation.message.push_str(" No method's code has changed.");
        }
        self.end_stage(StepStatus::Success, how, "");
        Ok(())
    }

    fn fail_all(&mut self, classes: &[Difference], error: ToolError) -> ToolError {
        classes.iter().for_each(|class| self.note(&class.name, ClassStatus::Failed, &error.message));
        error
    }
}

async fn through_agent(agent: &Agent, request: Swap) -> Result<ClassReports, Failure> {
    agent.request("swap", request, target::TIMEOUT).await.map_err(|error| {
        let refused = matches!(error, AgentError::Refused { .. } | AgentError::TooLarge);
        let error = agent_error(error, ErrorCode::HotswapFailed);
        if refused { Failure::Refused(error) } else { Failure::Unknown(error) }
    })
}

async fn through_debugger(
    connection: &Connection,
    debugger: &Debugger,
    request: Swap,
) -> Result<ClassReports, Failure> {
    let failed = |error| debugger_error(error, ErrorCode::HotswapFailed);
    let classes: Vec<(String, Arc<[u8]>)> =
        request.classes.into_iter().map(|class| (class.name, class.bytes.0)).collect();
    debugger.redefine(&classes).await.map_err(|error| match error {
        DebuggerError::Refused { .. } => Failure::Refused(failed(error)),
        _ => Failure::Unknown(failed(error)),
    })?;
    let mut watched: Vec<String> = request.watch.into_iter().map(|method| method.class_name).collect();
    watched.dedup();
    let frames = debugger.old_frames(&watched).await.map_err(|error| Failure::Unknown(failed(error)))?;
    let frame = |frame: hotproof_debugger::OldFrame| OldFrame {
        thread: frame.thread,
        class_name: frame.class_name,
        method_name: None,
    };
    let names: Vec<String> = classes.into_iter().map(|(name, _)| name).collect();
    let classes = target::read_classes(connection, &names).await.map_err(Failure::Unknown)?;
    Ok(ClassReports { classes, old_frames: frames.into_iter().map(frame).collect() })
}
