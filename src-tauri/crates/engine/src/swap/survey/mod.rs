//! Finding the project's classes that differ from what the JVM runs.

mod restarts;
mod settings;
mod settled;
mod supply;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use hotproof_api::{ErrorCode, ToolError};
use hotproof_java::{
    Class,
    diff::{self, MethodDiff},
};
use hotproof_project::{Build, BuildOutput, Classes, CompiledClass, FileCache, ProjectError};
use tempfile::TempDir;

use super::texts::{Found, Texts};
use super::{structure, target};
use crate::{
    Engine,
    agent::messages::{ClassReport, ClassState},
    connection::Connection,
    work,
};
pub use restarts::{notice_restart, watch_restarts};
use settled::Settled;
pub use supply::{Survey, refuse_missing_libraries};

/// What is kept from one reload of a JVM to the next.
#[derive(Default)]
pub struct Workbench {
    compiler: Option<Compiler>,
    files: FileCache,
    output: BuildOutput,
    /// Why Maven or Gradle could not be asked. It is tried again once the sources fail to compile without it.
    build_failure: Option<String>,
    settled: Settled,
    /// With no agent: the whole of what each class was last known to be, since JDWP shows only a part.
    remembered: HashMap<String, Arc<[u8]>>,
    pub(super) texts: Texts,
}

struct Compiler {
    build: Build,
    _folder: TempDir,
}

/// A compiled class that the JVM does not have as it is.
pub struct Difference {
    pub name: String,
    pub compiled: CompiledClass,
    pub state: ClassState,
    pub initialized: bool,
    pub new: Class,
    /// What the JVM runs, or would load.
    pub old: Option<Class>,
    /// `new`, without what cannot be known of `old`.
    pub comparable: Class,
    pub methods: Vec<MethodDiff>,
}

impl Difference {
    pub fn refusals(&self) -> Vec<String> {
        match &self.old {
            Some(old) if self.state == ClassState::Loaded => diff::refusals(old, &self.comparable, self.initialized),
            _ => Vec::new(),
        }
    }
}

pub enum SurveyError {
    Project(ProjectError),
    Other(ToolError),
}

impl From<ProjectError> for SurveyError {
    fn from(error: ProjectError) -> Self {
        Self::Project(error)
    }
}

impl From<ToolError> for SurveyError {
    fn from(error: ToolError) -> Self {
        Self::Other(error)
    }
}

impl Workbench {
    /// The text of the edit that was surveyed last, before and after.
    pub(super) async fn edit_text(&mut self, engine: &Engine, connection: &Connection) -> Found {
        self.texts.find(self.compiler.as_mut().map(|compiler| &mut compiler.build), engine, connection).await
    }

    /// Notes that the JVM has taken a class.
    pub(super) fn swapped(&mut self, class: &Difference, has_agent: bool) {
        self.settled.remove(&class.name);
        if !has_agent {
            self.remembered.insert(class.name.clone(), class.compiled.bytes.clone());
        }
    }

    /// For whole nests as a compiler made them, whose lambdas and anonymous classes get the names that the JVM knows.
    async fn differences(&mut self, connection: &Connection, classes: &Classes) -> Result<Vec<Difference>, ToolError> {
        let mut differences = self.differences_by_name(connection, classes).await?;
        let Some(agent) = connection.agent() else { return Ok(differences) };
        let edited = differences.iter().filter(|it| it.old.is_some()).map(|it| structure::nest_of(&it.name)).collect();
        let renamed = structure::renamed(agent, classes, edited).await?;
        if !renamed.is_empty() {
            let nests: HashSet<&str> = renamed.keys().map(|name| structure::nest_of(name)).collect();
            let is_other = |name: &str| !nests.contains(structure::nest_of(name));
            differences.retain(|class| is_other(&class.name));
            self.settled.retain(is_other);
            differences.extend(self.differences_by_name(connection, &renamed).await?);
            self.settled.retain(is_other);
        }
        Ok(differences)
    }

    pub(super) async fn differences_by_name(
        &mut self,
        connection: &Connection,
        classes: &Classes,
    ) -> Result<Vec<Difference>, ToolError> {
        // The classes of the edit that will be judged are always read: someone else may have redefined them.
        if let Some(edit) = connection.ledger.lock().judged() {
            edit.methods.iter().for_each(|method| self.settled.remove(&method.class_name));
        }
        let withdrawn = connection.ledger.lock().trail.withdrawn.clone();
        withdrawn.iter().for_each(|name| self.settled.remove(name));
        let names = self.settled.unsettle_others(classes);
        let mut reports = target::read_and_watch(connection, &names).await?;
        let partial = connection.agent().is_none();
        if partial && reports.iter().all(|report| report.file_bytes.is_none()) && self.remembered.is_empty() {
            // Its class path is not on this machine, so what it has not loaded is taken to be the source as first seen.
            let unloaded = reports.iter().filter(|report| report.state == ClassState::Absent);
            self.remembered.extend(unloaded.map(|report| (report.name.clone(), classes[&report.name].bytes.clone())));
        }
        for report in reports.iter_mut().filter(|report| report.state == ClassState::Absent) {
            if let Some(bytes) = self.remembered.get(&report.name) {
                (report.state, report.bytes) =
                    (ClassState::OnClassPath, Some(crate::agent::messages::Bytes(bytes.clone())));
            }
        }

        let subject =
            |report: ClassReport| (classes[&report.name].clone(), self.remembered.get(&report.name).cloned(), report);
        let subjects: Vec<_> =
            reports.into_iter().filter(|report| classes.contains_key(&report.name)).map(subject).collect();
        let compared = work::blocking(move || {
            let compare = |(compiled, remembered, report): (CompiledClass, _, ClassReport)| {
                let outcome = match compare(&compiled, &report, partial, remembered) {
                    Ok(None) if withdrawn.contains(&report.name) => only_to_count(&compiled, &report).map(Some),
                    outcome => outcome,
                };
                let outcome = outcome.map_err(|error| {
                    ToolError::new(ErrorCode::HotswapFailed, format!("{} is {error}.", report.name))
                })?;
                Ok((report, compiled.bytes, outcome))
            };
            subjects.into_iter().map(compare).collect::<Result<Vec<_>, ToolError>>()
        });
        let mut differences = Vec::new();
        for (report, bytes, difference) in compared.await?? {
            match difference {
                Some(difference) => differences.push(difference),
                None => self.settled.add(report, bytes),
            }
        }
        Ok(differences)
    }
}

fn compare(
    compiled: &CompiledClass,
    report: &ClassReport,
    partial: bool,
    remembered: Option<Arc<[u8]>>,
) -> Result<Option<Difference>, hotproof_java::ClassError> {
    if report.bytes.as_ref().is_some_and(|bytes| bytes.0 == compiled.bytes) {
        return Ok(None);
    }
    let new = Class::parse(&compiled.bytes)?;
    let mut old = report.bytes.as_ref().map(|bytes| Class::parse(&bytes.0)).transpose()?;
    let mut comparable = new.clone();
    if let Some(live) = old.take_if(|_| partial && report.state == ClassState::Loaded) {
        // A class file that agrees with all that JDWP shows stands in for the rest.
        let files = remembered.into_iter().chain(report.file_bytes.clone().map(|bytes| bytes.0));
        let whole = files.filter_map(|bytes| Class::parse(&bytes).ok()).find(|whole| agrees_with_part(whole, &live));
        if whole.is_none() {
            comparable = new.seen_through_debugger(&live);
        }
        old = whole.or_else(|| Some(live.seen_through_debugger(&live)));
    }
    let serves = |old: &Class| {
        old.fingerprint() == comparable.fingerprint()
            || (report.initialized && diff::switch_tables_hold(old, &comparable))
    };
    if old.as_ref().is_some_and(serves) {
        return Ok(None);
    }
    Ok(Some(Difference {
        name: report.name.clone(),
        compiled: compiled.clone(),
        state: report.state,
        initialized: report.initialized,
        methods: diff::changed_methods(old.as_ref(), &comparable),
        new,
        old,
        comparable,
    }))
}

/// A class that the JVM has as it is, and that is swapped to get counters.
pub fn only_to_count(compiled: &CompiledClass, report: &ClassReport) -> Result<Difference, hotproof_java::ClassError> {
    let new = Class::parse(&compiled.bytes)?;
    Ok(Difference {
        name: report.name.clone(),
        compiled: compiled.clone(),
        state: report.state,
        initialized: report.initialized,
        methods: Vec::new(),
        old: Some(new.clone()),
        comparable: new.clone(),
        new,
    })
}

/// Whether `whole` could be the class of which the debugger has read `part`.
pub fn agrees_with_part(whole: &Class, part: &Class) -> bool {
    whole.seen_through_debugger(part).fingerprint() == part.seen_through_debugger(part).fingerprint()
}
