//! What happens when a breakpoint is hit: its condition, its count, its chain and its log expression.

use std::sync::Arc;
use std::time::Duration;

use hotproof_api::debug::{BreakpointId, EventType, StopCause, Suspend};
use hotproof_api::{ErrorCode, ToolError};
use hotproof_jdwp::commands::{object, reference_type};
use hotproof_jdwp::{ClassId, Detail, Event, FieldId, ThreadId, Value};
use tokio::time::Instant;

use super::Desk;
use super::evaluation::BOUND;
use crate::breakpoints::{Spec, Target};
use crate::error::Result;
use crate::eval::Context;
use crate::session::Session;
use crate::suspension::{Cause, Proposal};
use crate::values::{self, Size};

const MAX_REPEATED_EXPRESSION: usize = 40;
const WATCHDOG_INTERVAL: Duration = Duration::from_secs(3);

impl Desk {
    /// An event whose request has been deleted is nobody's, and gives nothing.
    pub(super) async fn hit(
        self: &Arc<Self>,
        session: &Arc<Session>,
        thread: ThreadId,
        event: &Event,
    ) -> Result<Option<Proposal>> {
        let owner = self.table.lock().await.owner_of(event.request).map(|(id, it)| (id, it.spec.clone(), it.temporary));
        let Some(owner) = owner else { return Ok(None) };
        self.hit_of(session, thread, event, owner).await
    }

    pub(super) async fn hit_of(
        self: &Arc<Self>,
        session: &Arc<Session>,
        thread: ThreadId,
        event: &Event,
        (id, spec, temporary): (BreakpointId, Spec, bool),
    ) -> Result<Option<Proposal>> {
        let Some(mut cause) = cause_of(session, &spec, event).await? else { return Ok(None) };
        let all_threads = spec.suspend == Suspend::All;
        if temporary {
            self.table.lock().await.withdraw(id);
            return Ok(Some(Proposal { cause: Cause { kind: StopCause::Step, ..cause }, all_threads }));
        }
        cause.breakpoint = Some(id);
        if let Target::Line { lambda: Some(number @ 1..), .. } = spec.target {
            cause.notes.push(format!("This is lambda {number} of its line."));
        }
        let record = async |event_type, cause: &Cause, outcome: &str| {
            let summary = summary(session, thread, cause).await?;
            self.history.add(event_type, summary + outcome, Some(id), Some(session.handles.of_thread(thread)));
            Result::Ok(())
        };
        if let Some(condition) = spec.condition.clone() {
            let at = event.location;
            match self.watched(session, thread, &cause, |it| async move { it.test(&condition, at).await }).await {
                Ok(true) => {}
                Ok(false) => {
                    self.table
                        .lock()
                        .await
                        .entries
                        .entry(id)
                        .and_modify(|it| it.false_conditions = it.false_conditions.saturating_add(1));
                    return Ok(None);
                }
                Err(error) if spec.expression.is_some() => {
                    return record(EventType::LogpointError, &cause, &format!(": its condition failed. {error}"))
                        .await
                        .map(|()| None);
                }
                Err(error) => {
                    record(EventType::ConditionError, &cause, &format!(": {error}")).await?;
                    cause.notes.push(format!("CONDITION_ERROR: {error}"));
                    return Ok(Some(Proposal { cause, all_threads }));
                }
            }
        }
        if !self.count_hit(id).await {
            return Ok(None);
        }
        if spec.suspend != Suspend::None && spec.expression.is_none() {
            Box::pin(self.identify(session, thread, &mut cause, Some(event))).await?;
        }
        let [stopped, logged] = match event.detail {
            Detail::Exception { .. } => [EventType::Exception, EventType::ExceptionLog],
            Detail::Field { written: None, .. } => [EventType::FieldAccess, EventType::FieldLogpoint],
            Detail::Field { .. } => [EventType::FieldModification, EventType::FieldLogpoint],
            _ if spec.fast.is_some() => [EventType::FastBreakpoint, EventType::FastLogpoint],
            _ => [EventType::Breakpoint, EventType::Logpoint],
        };
        match spec.expression.clone() {
            None => record(stopped, &cause, &shown_values(session, &cause).await?).await?,
            Some(expression) => {
                // A long expression would be most of every entry.
                let text =
                    if expression.text.len() > MAX_REPEATED_EXPRESSION { "value" } else { &expression.text }.to_owned();
                let log =
                    |it: Context| async move { it.evaluate(&expression).await?.show(&it.session, Size::Full).await };
                match self.watched(session, thread, &cause, log).await {
                    Ok(result) => record(logged, &cause, &format!(": {text} = {}", result.value)).await?,
                    Err(error) => record(EventType::LogpointError, &cause, &format!(": {error}")).await?,
                }
            }
        }
        self.fire_chain(session, id).await?;
        Ok((spec.suspend != Suspend::None).then_some(Proposal { cause, all_threads }))
    }

    /// Says whether the hit count, if any, has been reached.
    async fn count_hit(&self, id: BreakpointId) -> bool {
        let mut table = self.table.lock().await;
        let Some(entry) = table.entries.get_mut(&id) else { return false };
        entry.hits = entry.hits.saturating_add(1);
        let (counts, stops) = (entry.hits >= entry.spec.hit_count.unwrap_or(0), entry.spec.suspend != Suspend::None);
        if counts && stops {
            table.last_hit = Some(id);
        }
        counts
    }

    async fn fire_chain(&self, session: &Session, hit: BreakpointId) -> Result<()> {
        let mut table = self.table.lock().await;
        if table.entries.values().all(|entry| entry.gate.is_none()) {
            return Ok(());
        }
        for (id, entry) in &mut table.entries {
            let Some(gate) = &mut entry.gate else { continue };
            if gate.trigger == hit && !std::mem::replace(&mut gate.armed, true) {
                self.history.add(EventType::ChainArmed, format!("#{id} is armed by a hit of #{hit}."), Some(*id), None);
            } else if *id == hit && gate.one_shot {
                gate.armed = false;
                self.history.add(
                    EventType::ChainDisarmed,
                    format!("#{id} waits for #{} again.", gate.trigger),
                    Some(*id),
                    None,
                );
            }
        }
        table.install(session).await
    }

    /// Records the events that an evaluation's own code has raised.
    pub(super) async fn suppress(&self, session: &Session, thread: ThreadId, events: &[Event]) -> Result<()> {
        for event in events {
            let owner = self.table.lock().await.owner_of(event.request).map(|(id, _)| id);
            let event_type = match event.detail {
                _ if owner.is_none() => continue,
                Detail::Exception { .. } => EventType::ExceptionSuppressed,
                Detail::Field { .. } => EventType::FieldSuppressed,
                _ => EventType::BreakpointSuppressed,
            };
            let cause = Cause { breakpoint: owner, ..Cause::new(StopCause::Breakpoint, None, event.location) };
            let summary = summary(session, thread, &cause).await? + ", during an evaluation";
            self.history.add(event_type, summary, owner, Some(session.handles.of_thread(thread)));
        }
        Ok(())
    }

    /// Runs a condition or a log expression under the watchdog.
    async fn watched<T, F>(
        &self,
        session: &Arc<Session>,
        thread: ThreadId,
        cause: &Cause,
        work: impl FnOnce(Context) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let frame = Some((self.lease(session, thread).await?, 0));
        let context =
            Context { frame, values: cause.values.clone(), texts: cause.texts.clone(), ..self.context(session) };
        let mut work = Box::pin(self.askers.during(thread, cause.owner, work(context)));
        let mut deadline = Instant::now() + BOUND;
        loop {
            if let Ok(outcome) = tokio::time::timeout(WATCHDOG_INTERVAL, &mut work).await {
                return outcome;
            }
            if self.unblock(session, thread).await.unwrap_or(false) {
                deadline = Instant::now() + BOUND;
            } else if Instant::now() >= deadline {
                tokio::spawn(work);
                let doing = self.activity(session, thread).await;
                let message = format!("It has not ended after {BOUND:?}. {doing} jdwp_cancel_evaluation ends it.");
                return Err(ToolError::new(ErrorCode::Timeout, message).into());
            }
        }
    }

    /// Frees the owner of the lock that a thread waits for, if only unprocessed events hold it. Says whether the
    /// debugger was, or still is, what holds that owner.
    async fn unblock(&self, session: &Session, thread: ThreadId) -> Result<bool> {
        let Some((blocked, Some(owner))) = super::locks::blocker_now(session, thread).await? else { return Ok(false) };
        let cancelled = session.suspensions.update(|ledger| ledger.cancel_sets_holding(owner));
        if cancelled.is_empty() {
            return Ok(session.suspensions.read(|ledger| ledger.is_suspended(owner)));
        }
        let summary = format!("An expression waited for a lock, so its owner was let run. {blocked}");
        self.history.add(EventType::EvaluationUnblocked, summary, None, Some(blocked.thread_id));
        for held in cancelled.into_iter().flatten() {
            let summary =
                format!("An event of thread {} was dropped to free that lock.", session.thread_name(held).await?);
            self.history.add(EventType::EventCancelled, summary, None, Some(session.handles.of_thread(held)));
        }
        Ok(true)
    }
}

/// `None` for an event that the breakpoint ignores.
async fn cause_of(session: &Session, spec: &Spec, event: &Event) -> Result<Option<Cause>> {
    let mut cause = Cause::new(StopCause::Breakpoint, Some(spec.owner), event.location);
    match (&event.detail, &spec.target, event.location) {
        (Detail::Exception { exception, catch }, ..) => {
            (cause.kind, cause.catch) = (StopCause::Exception, *catch);
            cause.values.push(("$exception", *exception));
        }
        (Detail::Field { class, field, object, written }, Target::Field { name, filters, .. }, Some(at)) => {
            if filters.exclude_constructors && written.is_some() && at.class == *class {
                let own = session.class(at.class).await?;
                if own.method(at.method).is_some_and(|method| method.name.starts_with('<')) {
                    return Ok(None);
                }
            }
            let old = read_field(session, *class, *field, *object).await?;
            cause.kind = StopCause::FieldBreakpoint;
            cause.values =
                vec![("$oldValue", old), ("$newValue", written.unwrap_or(Value::Null)), ("$object", *object)];
            let mode = if written.is_some() { "modification" } else { "access" };
            cause.texts = vec![("$fieldName", name.clone()), ("$mode", mode.to_owned())];
        }
        _ => {}
    }
    Ok(Some(cause))
}

async fn read_field(session: &Session, class: ClassId, field: FieldId, object: Value) -> Result<Value> {
    let values = match object.object() {
        Some(object) => session.send(object::GetValues { object, fields: vec![field] }).await?,
        None => session.send(reference_type::GetValues { class, fields: vec![field] }).await?,
    };
    Ok(values.first().copied().unwrap_or(Value::Null))
}

async fn summary(session: &Session, thread: ThreadId, cause: &Cause) -> Result<String> {
    let id = cause.breakpoint.map(|id| format!("#{id}")).unwrap_or_default();
    let place = match cause.location {
        Some(location) => format!(" at {}", session.place(location).await?),
        None => String::new(),
    };
    let name = match cause.thread_name.as_str() {
        // A thread that nothing held may have ended since.
        "" => session.thread_name(thread).await.unwrap_or_else(|_| "(ended)".into()),
        known => known.to_owned(),
    };
    Ok(format!("{id}{place} on thread {name}"))
}

async fn shown_values(session: &Session, cause: &Cause) -> Result<String> {
    let is_read = cause.texts.iter().any(|(_, text)| text == "access");
    let mut shown = Vec::new();
    for (name, value) in cause.values.iter().take(if is_read { 1 } else { 2 }) {
        shown.push(values::show(session, name, *value, Size::Brief).await?.value);
    }
    let field = cause.texts.first().map(|(_, name)| format!("{name} = ")).unwrap_or_default();
    Ok(if shown.is_empty() { String::new() } else { format!(": {field}{}", shown.join(" -> ")) })
}
