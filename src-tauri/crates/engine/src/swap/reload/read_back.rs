//! Checking that the JVM holds the code it was given.

use hotproof_api::{
    ErrorCode, ToolError,
    swap::{ClassStatus, ReadBack},
};
use hotproof_java::Class;

use super::Reloading;
use crate::{
    agent::messages::{ClassReport, ClassState},
    connection::Connection,
    swap::{
        Ledger,
        survey::{Difference, agrees_with_part},
        target,
    },
};

const READ_BACK: &str = "Read back from the JVM.";

impl Reloading {
    /// Records what became of each class, and says how far they could be read.
    pub(super) async fn read_back(
        &mut self,
        classes: &[Difference],
        reports: Vec<ClassReport>,
        ledger: &mut Ledger,
    ) -> Result<&'static str, ToolError> {
        let has_agent = self.connection.agent().is_some();
        let mut depth = Some(if has_agent { ReadBack::Full } else { ReadBack::Partial });
        let (mut wrong, mut pending) = (Vec::new(), 0);
        let reports: Vec<ClassReport> = reports.into_iter().map(ClassReport::into_written).collect();
        // A class that the edit left alone is redefined too when a subclass overrides one of its methods.
        for report in reports.iter().filter(|it| it.lowered.is_some() && classes.iter().all(|own| own.name != it.name))
        {
            classes.iter().for_each(|class| ledger.doubt_class(&class.name, &other_code(&report.name)));
            wrong.push(other_code(&report.name));
        }
        for class in classes {
            let name = &class.name;
            let report = reports.iter().find(|report| report.name == *name);
            let matches = |held: Class| {
                if has_agent {
                    held.fingerprint() == class.new.fingerprint()
                } else {
                    agrees_with_part(&class.new, &held)
                }
            };
            let Some(report) = report.filter(|report| report.lowered.is_none() && held(report).is_some_and(matches))
            else {
                ledger.doubt_class(name, &other_code(name));
                self.note(name, ClassStatus::Failed, other_code(name));
                wrong.push(other_code(name));
                continue;
            };
            if let Some(why) = &report.uncounted {
                ledger.doubt_class(name, &format!("What ran in {name} cannot be counted: {why}"));
            }
            if report.stale {
                depth = None;
                ledger.doubt_class(name, &stale(name));
                self.note(name, ClassStatus::Reloaded, stale(name));
            } else if report.state == ClassState::Loaded {
                self.note(name, ClassStatus::Reloaded, READ_BACK);
            } else {
                pending += 1;
                self.note(
                    name,
                    ClassStatus::PendingLoad,
                    "Not loaded yet. It gets the new code, and is read back, when it loads.",
                );
                if let Some(edit) = ledger.edit(&self.operation.operation_id) {
                    edit.pending.insert(name.clone(), class.new.fingerprint());
                }
            }
        }
        if !wrong.is_empty() {
            return Err(ToolError::new(ErrorCode::HotswapFailed, wrong.join(" "))
                .hint("Restart the program without that agent."));
        }
        self.operation.read_back = depth;
        Ok(match depth {
            None => "The JVM accepted the code, but would not show it.",
            Some(_) if pending == classes.len() => "None is loaded yet; each is read back when it loads.",
            Some(ReadBack::Full) if pending > 0 => "Those that are loaded were read back, and match.",
            Some(ReadBack::Full) => "What the JVM holds matches what was compiled.",
            Some(ReadBack::Partial) => "The JVM's instructions match what was compiled; JDWP shows no more.",
        })
    }
}

/// Reads back the classes that have loaded since they were swapped, and says whether there were any.
pub async fn read_back_newly_loaded(connection: &Connection) -> bool {
    let names: Vec<String> =
        connection.ledger.lock().edits.iter().flat_map(|edit| edit.pending.keys().cloned()).collect();
    if names.is_empty() {
        return false;
    }
    let reports = target::read_classes(connection, &names).await.unwrap_or_default();
    let mut ledger = connection.ledger.lock();
    let mut any = false;
    for report in reports.iter().filter(|report| report.state == ClassState::Loaded) {
        let name = &report.name;
        let Some(edit) = ledger.edits.iter_mut().find(|edit| edit.pending.contains_key(name)) else { continue };
        any = true;
        let matches = edit.pending.remove(name) == held(report).map(|class| class.fingerprint());
        let problem = if matches { report.stale.then(|| stale(name)) } else { Some(other_code(name)) };
        if let Some(result) = edit.record.class_results.iter_mut().find(|result| result.class_name == *name) {
            result.status = if matches { ClassStatus::Reloaded } else { ClassStatus::Failed };
            result.message = problem.clone().unwrap_or_else(|| READ_BACK.into());
        }
        edit.record.reloaded_classes.extend(matches.then(|| name.clone()));
        edit.doubt = problem.or(edit.doubt.take());
    }
    any
}

fn held(report: &ClassReport) -> Option<Class> {
    Class::parse(&report.bytes.as_ref()?.0).ok()
}

fn other_code(name: &str) -> String {
    format!("The JVM took {name} but holds other code than was compiled; another agent must be rewriting it.")
}

fn stale(name: &str) -> String {
    format!(
        "{name} cannot be read back: an agent has instrumented it, and before JDK 20 the JVM keeps showing it as it was then."
    )
}
