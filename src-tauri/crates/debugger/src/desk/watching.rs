//! What a window needs of a desk: all of its state with no call into the JVM, and the person's kept breakpoints.

use std::collections::BTreeMap;

use hotproof_api::backend::ClientKind;
use hotproof_api::debug::{
    Breakpoint, BreakpointInput, DeskState, ExceptionInput, FieldInput, KeptBreakpoint, KeptTarget, ObjectMember,
    ObjectMembers, ObjectRef, StandingStop, Stop, StopId, Suspend, Watcher,
};
use hotproof_api::{ClientId, ErrorCode, ToolError};

use super::stops::USUAL;
use super::{Client, Desk};
use crate::breakpoints::{Options, Spec};
use crate::error::Result;
use crate::mirror::{Handles, modifier};
use crate::signature;
use crate::suspension::{HeldStop, Ledger};

fn standing(ledger: &Ledger) -> impl Iterator<Item = HeldStop> {
    ledger.stops().into_iter().filter(|stop| ledger.is_standing(stop))
}

fn given(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn spec_of(kept: &KeptBreakpoint, owner: ClientId) -> std::result::Result<(Spec, Options), ToolError> {
    let (condition, expression) = (given(&kept.condition), given(&kept.expression));
    let suspend_policy = if expression.is_some() { Suspend::Thread } else { kept.suspend_policy };
    let in_code = BreakpointInput {
        suspend_policy: Some(suspend_policy),
        condition: condition.clone(),
        hit_count: kept.hit_count,
        ..BreakpointInput::default()
    };
    let spec = match kept.target.clone() {
        KeptTarget::Line { file, line, lambda } => {
            Spec::in_code(owner, BreakpointInput { file: Some(file), line_number: Some(line), lambda, ..in_code })
        }
        KeptTarget::ClassLine { class_name, line, lambda } => {
            let class_name = Some(class_name);
            Spec::in_code(owner, BreakpointInput { class_name, line_number: Some(line), lambda, ..in_code })
        }
        KeptTarget::Method { class_name, method_name } => {
            let (class_name, method_name) = (Some(class_name), given(&method_name));
            Spec::in_code(owner, BreakpointInput { class_name, method_name, ..in_code })
        }
        KeptTarget::Exception { class_name, caught, uncaught, thrown_in, not_thrown_in } => {
            let input = ExceptionInput {
                class_name: Some(class_name),
                exception_class: None,
                caught: Some(caught),
                uncaught: Some(uncaught),
                condition,
                thrown_in: given(&thrown_in),
                not_thrown_in: given(&not_thrown_in),
                trigger_breakpoint_id: None,
                one_shot: None,
                force_load: None,
                connection_id: None,
            };
            Spec::exception(owner, input, Some(suspend_policy))
        }
        KeptTarget::Field { class_name, field_name, mode, exclude_constructors } => {
            let input = FieldInput {
                class_name,
                field_name,
                mode,
                condition,
                thread_filter_id: None,
                object_filter_id: None,
                exclude_constructors: Some(exclude_constructors),
                trigger_breakpoint_id: None,
                one_shot: None,
                force_load: None,
                connection_id: None,
            };
            Spec::field(owner, input, &Handles::default())
        }
    }?;
    match expression {
        Some(expression) => Spec::logging(spec, &expression),
        None => Ok(spec),
    }
}

impl Desk {
    /// Its connection, breakpoints, watchers and placements are left empty.
    pub fn state(&self) -> DeskState {
        let (session, last_event) = (self.history.attaches(), self.history.last_number());
        let state = DeskState { session, last_event, ..DeskState::default() };
        let Some(session) = self.attached() else { return state };
        let (stops, held, busy) = session
            .suspensions
            .read(|it| (standing(it).collect::<Vec<_>>(), it.manually_held(), it.invoking_threads()));
        let describe = |stop: HeldStop| StandingStop {
            stop_id: StopId(stop.id.0),
            thread_id: session.handles.of_thread(stop.thread),
            thread_name: stop.cause.thread_name.clone(),
            cause: stop.cause.kind,
            breakpoint_id: stop.cause.breakpoint,
            all_threads: stop.all_threads,
            owner: stop.cause.owner.map(|owner| owner.to_string()),
            by_window: stop.cause.owner.is_some_and(|owner| owner.kind == ClientKind::Window),
        };
        let mark_labels = session.handles.marks.lock().keys().cloned().collect();
        DeskState {
            attached: true,
            stops: stops.into_iter().map(describe).collect(),
            held_threads: held.into_iter().map(|thread| session.handles.of_thread(thread)).collect(),
            busy_threads: busy.into_iter().map(|thread| session.handles.of_thread(thread)).collect(),
            mark_labels,
            ..state
        }
    }

    /// None while the table is in use, which it can be for as long as the JVM does not answer.
    pub fn table_now(&self) -> Option<(Vec<Breakpoint>, Vec<Watcher>)> {
        let table = self.table.try_lock().ok()?;
        let breakpoints = table.views().into_iter().chain(self.leftovers()).collect();
        Some((breakpoints, table.watchers.iter().map(|it| it.view.clone()).collect()))
    }

    /// Ends when the stops are no longer these.
    pub async fn stops_change(&self, known: &[StandingStop]) {
        let Some(session) = self.attached() else { return std::future::pending().await };
        let differs = |ledger: &Ledger| !standing(ledger).map(|it| it.id.0).eq(known.iter().map(|it| it.stop_id.0));
        let _ = session.suspensions.wait_until(differs).await;
    }

    pub async fn view_stop(&self, id: StopId, client: Client) -> Result<Stop> {
        let session = self.session()?;
        let gone = || ToolError::new(ErrorCode::NoStop, "That stop has been resumed.");
        let held = session.suspensions.read(|it| standing(it).find(|stop| stop.id.0 == id.0)).ok_or_else(gone)?;
        Ok(self.present(&session, &held, client.id, USUAL).await?.ok_or_else(gone)?)
    }

    /// One that cannot bind in this JVM stays, as failed: its line may come with the next swap.
    pub async fn set_kept(&self, kept: &KeptBreakpoint, owner: ClientId) -> Result<Breakpoint> {
        let (spec, options) = spec_of(kept, owner)?;
        self.set((spec, Options { may_fail: true, ..options })).await
    }

    pub async fn members(&self, id: ObjectRef) -> Result<ObjectMembers> {
        let session = self.session()?;
        let class = session.class_of(session.handles.object(id)?).await?;
        let mut members = BTreeMap::new();
        for class in session.supertypes(class.id).await? {
            let fields = class.fields.iter().map(|it| (&it.name, &it.signature, it.modifiers));
            let methods = class.methods.iter().map(|it| (&it.name, &it.signature, it.modifiers));
            for (name, descriptor, modifiers) in fields.chain(methods) {
                if modifiers & (modifier::SYNTHETIC | modifier::STATIC) != 0 || name.contains(['<', '$']) {
                    continue;
                }
                let parameter_types: Option<Vec<_>> = descriptor
                    .starts_with('(')
                    .then(|| signature::parameters(descriptor).into_iter().map(signature::type_name).collect());
                let type_name = signature::type_name(descriptor.rsplit(')').next().unwrap_or(descriptor));
                let key = (name.clone(), parameter_types.clone());
                members.entry(key).or_insert(ObjectMember { name: name.clone(), parameter_types, type_name });
            }
        }
        Ok(ObjectMembers { members: members.into_values().collect() })
    }
}
