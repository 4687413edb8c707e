//! Setting and removing breakpoints, and chaining them.

use hotproof_api::ToolError;
use hotproof_api::debug::{
    BindingState, Breakpoint, BreakpointId, BreakpointInput, Cleared, DependencyInput, EventType,
    ExceptionBreakpointInput, ExceptionLogpointInput, FieldInput, FieldLogpointInput, LogpointInput,
};
use hotproof_jdwp::commands::vm;

use super::{Client, Desk};
use crate::breakpoints::{Binding, Entry, Options, Spec, Table, Target, refuse_text_without_code, top_level};
use crate::error::Result;
use crate::mirror::Handles;
use crate::session::Session;
use crate::signature;
use crate::sources::nearest;

impl Desk {
    pub async fn set_breakpoint(&self, input: BreakpointInput, client: Client) -> Result<Breakpoint> {
        self.set(Spec::in_code(client.id, input)?).await
    }

    pub async fn set_logpoint(&self, input: LogpointInput, client: Client) -> Result<Breakpoint> {
        self.set(Spec::logpoint(client.id, input)?).await
    }

    pub async fn set_exception_breakpoint(
        &self,
        input: ExceptionBreakpointInput,
        client: Client,
    ) -> Result<Breakpoint> {
        self.set(Spec::exception(client.id, input.exception, input.suspend_policy)?).await
    }

    pub async fn set_exception_logpoint(&self, input: ExceptionLogpointInput, client: Client) -> Result<Breakpoint> {
        self.set(Spec::logging(Spec::exception(client.id, input.exception, None)?, &input.expression)?).await
    }

    pub async fn set_field_breakpoint(&self, input: FieldInput, client: Client) -> Result<Breakpoint> {
        self.set(self.field_spec(input, client)?).await
    }

    pub async fn set_field_logpoint(&self, input: FieldLogpointInput, client: Client) -> Result<Breakpoint> {
        self.set(Spec::logging(self.field_spec(input.field, client)?, &input.expression)?).await
    }

    fn field_spec(&self, input: FieldInput, client: Client) -> Result<(Spec, Options)> {
        let (session, none) = (self.attached(), Handles::default());
        Ok(Spec::field(client.id, input, session.as_ref().map_or(&none, |session| &session.handles))?)
    }

    /// One that can never bind is refused, where that is known already.
    pub(super) async fn set(&self, (spec, options): (Spec, Options)) -> Result<Breakpoint> {
        let entry = self.locate(spec, &options).await?;
        if options.force_load {
            let session = self.session()?;
            let thread = self.chosen_thread(&session, None, entry.spec.owner)?;
            self.frame_context(&session, thread, 0).await?.load_class(&entry.spec.class_name).await?;
        }
        let between_swaps = self.between_swaps().await;
        let mut table = self.table.lock().await;
        let id = table.add(entry)?;
        let mut view = self.bind_new(&mut table, id, &options).await.inspect_err(|_| table.withdraw(id))?;
        let is_unknown = table.entries.get(&id).is_some_and(|it| it.binding.classes.is_empty() && it.source.is_none());
        drop((table, between_swaps));
        view = self.place_new(id).await?.unwrap_or(view);
        if is_unknown {
            view.warnings.extend(self.similar_classes(&view.class_name).await);
        }
        if !self.is_attached() {
            view.reason = Some("No debugger is attached. It binds at the next launch or attach.".into());
        }
        Ok(view)
    }

    async fn locate(&self, mut spec: Spec, options: &Options) -> Result<Entry> {
        let sources = self.sources();
        let is_in_code = matches!(spec.target, Target::Line { .. } | Target::Method { .. });
        let source = match &options.file {
            Some(path) => {
                let source = sources.of_file(path).await?;
                let stem = source.origin.rsplit('/').next().unwrap_or_default().trim_end_matches(".java");
                let main = source.classes.iter().find(|name| simple_name(name) == stem).or(source.classes.first());
                spec.class_name =
                    main.cloned().ok_or_else(|| ToolError::invalid(format!("{path} declares no class.")))?;
                Some(source)
            }
            None => {
                spec.class_name = self.qualified(&spec.class_name).await;
                if is_in_code { sources.of_class(&spec.class_name, None).await } else { None }
            }
        };
        let mut roots =
            vec![if spec.line().is_some() { top_level(&spec.class_name) } else { &spec.class_name }.to_owned()];
        roots.extend(source.iter().flat_map(|source| source.classes.clone()).filter(|_| spec.line().is_some()));
        roots.sort();
        roots.dedup();
        let (binding, temporary) = (Binding::default(), options.temporary);
        Ok(Entry {
            spec,
            roots,
            source,
            gate: None,
            temporary,
            hits: 0,
            false_conditions: 0,
            binding,
            is_stale: false,
            has_slipped: false,
        })
    }

    async fn bind_new(&self, table: &mut Table, id: BreakpointId, options: &Options) -> Result<Breakpoint> {
        if let Some(trigger) = options.trigger {
            table.gate(id, trigger, options.one_shot)?;
        }
        let session = self.attached();
        if let (Some(session), Some(entry)) = (&session, table.entries.get_mut(&id)) {
            entry.binding.bind(session, &entry.spec, &entry.roots).await?;
        }
        let entry = &table.entries[&id];
        let view = entry.view(id);
        match (view.state, &entry.source, entry.spec.line()) {
            (BindingState::Failed, ..) if !options.may_fail => {
                let error = ToolError::invalid(format!("{}: {}", view.target, view.reason.unwrap_or_default()));
                return Err(view.warnings.into_iter().take(1).fold(error, ToolError::hint).into());
            }
            (BindingState::Pending, Some(source), Some(line)) => refuse_text_without_code(source, line)?,
            _ => {}
        }
        self.install(table).await?;
        Ok(view)
    }

    async fn install(&self, table: &mut Table) -> Result<()> {
        match self.attached() {
            Some(session) => table.install(&session).await,
            None => Ok(()),
        }
    }

    pub(super) async fn bind_afresh(
        table: &mut Table,
        session: &Session,
        wanted: impl Fn(&Entry) -> bool,
    ) -> Result<()> {
        for entry in table.entries.values_mut().filter(|entry| !entry.is_stale) {
            if wanted(entry) {
                entry.binding.bind(session, &entry.spec, &entry.roots).await?;
            }
        }
        table.install(session).await
    }

    /// The project's and the JVM's classes whose simple name is like this class's.
    async fn classes_like(&self, class_name: &str) -> Vec<String> {
        let wanted = simple_name(top_level(class_name));
        let mut found = self.sources().classes_like(wanted).await;
        if let Some(session) = self.attached() {
            let loaded = session.send(vm::AllClasses {}).await.unwrap_or_default();
            let names = loaded.iter().filter(|class| !class.signature.contains(['$', '[']));
            let names: Vec<_> = names.map(|class| signature::type_name(&class.signature)).collect();
            for near in nearest(wanted, names.iter().map(|name| simple_name(name))) {
                found.extend(
                    names
                        .iter()
                        .filter(|name| simple_name(name) == near && !found.contains(name))
                        .cloned()
                        .collect::<Vec<_>>(),
                );
            }
        }
        found
    }

    /// A name without a package stands for the one class that has it.
    pub(super) async fn qualified(&self, class_name: &str) -> String {
        if class_name.contains('.') {
            return class_name.to_owned();
        }
        let outer = top_level(class_name);
        let mut found = self.classes_like(class_name).await;
        found.retain(|name| simple_name(name) == outer);
        match &found[..] {
            [only] => only.clone() + &class_name[outer.len()..],
            [] if outer.ends_with("Exception") || outer.ends_with("Error") => {
                let in_language = format!("java.lang.{class_name}");
                if JAVA_LANG_THROWABLES.split(' ').any(|known| outer.starts_with(known)) {
                    in_language
                } else {
                    class_name.to_owned()
                }
            }
            _ => class_name.to_owned(),
        }
    }

    pub(super) async fn similar_classes(&self, class_name: &str) -> Option<String> {
        let mut similar = self.classes_like(class_name).await;
        if similar.iter().any(|name| name == top_level(class_name)) || class_name.starts_with("java.") {
            return None;
        }
        similar.sort_by_key(|name| simple_name(name) != simple_name(class_name));
        similar.truncate(5);
        let guess = if similar.is_empty() { String::new() } else { format!(" Did you mean {}?", similar.join(" or ")) };
        Some(format!("{class_name} is neither loaded nor in this project.{guess}"))
    }

    pub async fn clear_breakpoint(&self, id: BreakpointId) -> Result<Cleared> {
        self.read_probes().await;
        let mut table = self.table.lock().await;
        table.entry(id)?;
        let cleared = self.remove(&mut table, vec![id]).await;
        drop(table);
        self.sync_probes().await;
        Ok(cleared)
    }

    /// Their watchers go with them, and what waited for them is switched on.
    pub(super) async fn remove(&self, table: &mut Table, ids: Vec<BreakpointId>) -> Cleared {
        let removed = ids.iter().filter_map(|id| Some((*id, table.entries.remove(id)?))).filter(|it| !it.1.temporary);
        let breakpoints = removed.map(|(id, entry)| entry.view(id)).collect();
        let watchers =
            table.watchers.extract_if(.., |it| ids.contains(&it.view.breakpoint_id)).map(|it| it.view).collect();
        let mut armed = Vec::new();
        for (trigger, id) in
            ids.iter().flat_map(|it| table.dependents(*it).into_iter().map(move |id| (it, id))).collect::<Vec<_>>()
        {
            table.entries.entry(id).and_modify(|entry| entry.gate = None);
            self.history.add(
                EventType::ChainBroken,
                format!("#{trigger} was removed, so #{id} is on."),
                Some(id),
                None,
            );
            armed.push(id);
        }
        // It can fail only for a JVM that has gone, and its requests with it.
        let _ = self.install(table).await;
        Cleared { breakpoints, watchers, marks: Vec::new(), armed, kept: 0 }
    }

    pub async fn set_dependency(&self, input: DependencyInput) -> Result<Breakpoint> {
        let DependencyInput { dependent_id, trigger_id, one_shot, .. } = input;
        self.change(dependent_id, |table| table.gate(dependent_id, trigger_id, one_shot == Some(true))).await
    }

    pub async fn clear_dependency(&self, id: BreakpointId) -> Result<Breakpoint> {
        self.change(id, |table| table.entry(id)?.gate.take().map(drop).ok_or_else(|| not_gated(id))).await
    }

    pub async fn disarm(&self, id: BreakpointId) -> Result<Breakpoint> {
        let disarm = |table: &mut Table| {
            let gate = table.entry(id)?.gate.as_mut().ok_or_else(|| not_gated(id))?;
            if std::mem::take(&mut gate.armed) {
                self.history.add(
                    EventType::ChainDisarmed,
                    format!("#{id} waits for #{} again.", gate.trigger),
                    Some(id),
                    None,
                );
            }
            Ok(())
        };
        self.change(id, disarm).await
    }

    async fn change(
        &self,
        id: BreakpointId,
        change: impl FnOnce(&mut Table) -> std::result::Result<(), ToolError>,
    ) -> Result<Breakpoint> {
        let mut table = self.table.lock().await;
        change(&mut table)?;
        self.install(&mut table).await?;
        Ok(table.entry(id)?.view(id))
    }
}

/// How the names of the throwables in java.lang start, for those that a JVM has not loaded yet.
const JAVA_LANG_THROWABLES: &str = "Arithmetic ArrayIndexOutOfBounds ArrayStore AssertionError ClassCast ClassNotFound \
    IllegalArgument IllegalState IndexOutOfBounds InterruptedException NullPointer NumberFormat RuntimeException \
    StackOverflow StringIndexOutOfBounds UnsupportedOperation";

fn simple_name(class_name: &str) -> &str {
    class_name.rsplit('.').next().unwrap_or(class_name)
}

fn not_gated(id: BreakpointId) -> ToolError {
    ToolError::invalid(format!("Breakpoint {id} has no trigger.")).hint("jdwp_set_breakpoint_dependency gives it one.")
}
