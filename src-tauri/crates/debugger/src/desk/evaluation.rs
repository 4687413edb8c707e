//! Running expressions for clients: taking the thread, the bound on the wait, and results that come late.

use std::sync::Arc;
use std::time::Duration;

use hotproof_api::debug::{
    AssertInput, Asserted, Assigned, CancelInput, Cancelled, EvaluateInput, Evaluated, EventType, SetFieldInput,
    SetLocalInput, ThreadRef, ToStringInput, Variable, WatchInput, WatchResults, Watched,
};
use hotproof_api::{Choice, ErrorCode, ToolError};
use hotproof_jdwp::ThreadId;
use hotproof_jdwp::commands::thread;
use tokio::sync::oneshot;

use super::{Client, Desk, count};
use crate::breakpoints::StoredWatcher;
use crate::error::{DebuggerError, Result};
use crate::eval::{self, Context, Outcome, Program};
use crate::session::Session;
use crate::suspension::Lease;
use crate::values::Size;

pub const BOUND: Duration = Duration::from_secs(20);
/// Requests that a client sends together take turns on a thread.
const TURN_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_WATCHED_FRAMES: usize = 200;

/// What a piece of work gave, or what its thread is doing while it runs on.
type Bounded<T> = std::result::Result<T, String>;

fn evaluated(expression: String, outcome: Bounded<Variable>) -> Evaluated {
    let (value, object_id) = outcome.as_ref().map_or((None, None), |it| (Some(it.value.clone()), it.object_id));
    Evaluated { expression, value, object_id, still_running: outcome.err(), note: None }
}

async fn shown(outcome: Outcome, session: &Session) -> Result<Variable> {
    let variable = outcome.show(session, Size::Full).await?;
    outcome.keep(session);
    Ok(variable)
}

impl Desk {
    pub(super) fn context(&self, session: &Arc<Session>) -> Context {
        Context {
            session: session.clone(),
            sources: self.sources(),
            frame: None,
            values: Vec::new(),
            texts: Vec::new(),
        }
    }

    pub(super) async fn await_free(&self, session: &Session, thread: ThreadId) -> Result<()> {
        let free =
            tokio::time::timeout(TURN_TIMEOUT, session.suspensions.wait_until(|ledger| !ledger.is_leased(thread)));
        if let Ok(free) = free.await {
            return free;
        }
        let (id, doing) = (session.handles.of_thread(thread), self.activity(session, thread).await);
        let error =
            ToolError::new(ErrorCode::ThreadBusy, format!("Thread {id} is still running an evaluation. {doing}"));
        Err(error
            .hint("Wait for its result in jdwp_get_events, or end it with jdwp_cancel_evaluation.")
            .retryable()
            .into())
    }

    pub(super) async fn lease(&self, session: &Session, thread: ThreadId) -> Result<Lease> {
        loop {
            if let Some(lease) = session.suspensions.lease(thread) {
                return Ok(lease);
            }
            if session.suspensions.read(|ledger| !ledger.is_leased(thread) && !ledger.is_suspended(thread)) {
                return Err(self.unless_ended(running(session.handles.of_thread(thread))));
            }
            self.await_free(session, thread).await?;
        }
    }

    /// Takes a thread that a stop or a manual hold has suspended.
    pub(super) async fn held(&self, session: &Session, thread: ThreadId) -> Result<Lease> {
        let lease = self.lease(session, thread).await?;
        let is_held = session.suspensions.read(|ledger| ledger.is_held(thread));
        if is_held { Ok(lease) } else { Err(self.unless_ended(running(session.handles.of_thread(thread)))) }
    }

    pub(super) async fn frame_context(&self, session: &Arc<Session>, thread: ThreadId, index: u32) -> Result<Context> {
        let frame = Some((self.held(session, thread).await?, index));
        let cause = session.suspensions.read(|ledger| ledger.stop_of(thread)).map(|stop| stop.cause);
        let (mut values, texts) = cause.map(|cause| (cause.values.clone(), cause.texts.clone())).unwrap_or_default();
        values.retain(|(name, _)| name.starts_with('$'));
        Ok(Context { frame, values, texts, ..self.context(session) })
    }

    async fn chosen_context(
        &self,
        id: Option<ThreadRef>,
        index: Option<u32>,
        client: Client,
    ) -> Result<(Context, ThreadId)> {
        let session = self.session()?;
        let thread = self.chosen_thread(&session, id, client.id)?;
        Ok((self.frame_context(&session, thread, index.unwrap_or(0)).await?, thread))
    }

    /// The work runs to its end. A result that nobody waits for any more goes to the history.
    async fn bounded<T: Send + 'static>(
        self: &Arc<Self>,
        (session, thread, client): (&Session, ThreadId, Client),
        subject: &str,
        work: impl Future<Output = Result<T>> + Send + 'static,
        late: fn(T) -> String,
    ) -> Result<Bounded<T>> {
        let (sender, mut receiver) = oneshot::channel();
        let work = self.askers.during(thread, Some(client.id), work);
        let (desk, subject, id) = (self.clone(), subject.to_owned(), session.handles.of_thread(thread));
        tokio::spawn(async move {
            if let Err(outcome) = sender.send(work.await) {
                let outcome =
                    outcome.map_or_else(|error| format!("failed: {error}"), |value| format!("= {}", late(value)));
                desk.history.add(EventType::EvaluationCompletedLate, format!("{subject} {outcome}"), None, Some(id));
            }
        });
        if let Ok(outcome) = tokio::time::timeout(BOUND, &mut receiver).await {
            return outcome.map_err(|_| ToolError::internal("The evaluation ran into a bug in Hotproof."))?.map(Ok);
        }
        receiver.close();
        match receiver.try_recv() {
            Ok(just_in_time) => just_in_time.map(Ok),
            Err(_) => Ok(Err(self.activity(session, thread).await)),
        }
    }

    pub(super) async fn bounded_or_fail(
        self: &Arc<Self>,
        asked: (&Session, ThreadId, Client),
        subject: &str,
        work: impl Future<Output = Result<()>> + Send + 'static,
    ) -> Result<()> {
        let still_running = |doing| {
            ToolError::new(ErrorCode::Timeout, format!("[STILL_RUNNING] {subject} takes over {BOUND:?}. {doing}"))
        };
        Ok(self.bounded(asked, subject, work, |()| "done".into()).await?.map_err(still_running)?)
    }

    pub async fn evaluate(self: &Arc<Self>, input: EvaluateInput, client: Client) -> Result<Evaluated> {
        let program = Program::parse(&input.expression)?;
        let (context, thread) = self.chosen_context(input.thread_id, input.frame_index, client).await?;
        let session = context.session.clone();
        let work = async move { shown(context.evaluate(&program).await?, &context.session).await };
        let outcome = self.bounded((&session, thread, client), &input.expression, work, |it| it.value).await?;
        Ok(evaluated(input.expression, outcome))
    }

    pub async fn assert(self: &Arc<Self>, input: AssertInput, client: Client) -> Result<Asserted> {
        let program = Program::parse(&input.expression)?;
        let (context, thread) = self.chosen_context(input.thread_id, input.frame_index, client).await?;
        let (session, expected) = (context.session.clone(), input.expected.clone());
        let work = async move {
            let outcome = context.evaluate(&program).await?;
            Ok((outcome.prints_as(&context.session, &expected).await?, shown(outcome, &context.session).await?))
        };
        let outcome = self.bounded((&session, thread, client), &input.expression, work, |it| it.1.value).await?;
        let matches = outcome.as_ref().is_ok_and(|it| it.0);
        Ok(Asserted { result: evaluated(input.expression, outcome.map(|it| it.1)), expected: input.expected, matches })
    }

    pub async fn to_string(self: &Arc<Self>, input: ToStringInput, client: Client) -> Result<Evaluated> {
        let object = self.session()?.handles.object(input.object_id)?;
        let (context, thread) = self.chosen_context(input.thread_id, None, client).await?;
        let (session, subject) = (context.session.clone(), format!("Object#{}.toString()", input.object_id));
        let work = async move {
            let (outcome, is_inherited) = context.to_string(object).await?;
            Ok((is_inherited, shown(outcome, &context.session).await?))
        };
        let outcome = self.bounded((&session, thread, client), &subject, work, |it| it.1.value).await?;
        let inherited = "This is the toString inherited from Object. jdwp_get_fields shows what it holds.";
        let note = outcome.as_ref().is_ok_and(|it| it.0).then(|| inherited.to_owned());
        Ok(Evaluated { note, ..evaluated(subject, outcome.map(|it| it.1)) })
    }

    pub async fn set_local(self: &Arc<Self>, input: SetLocalInput, client: Client) -> Result<Assigned> {
        let (context, thread) = self.chosen_context(input.thread_id, input.frame_index, client).await?;
        let (session, name, text) = (context.session.clone(), input.var_name.clone(), input.value.clone());
        let work = async move { context.set_local(&name, &text).await };
        Ok(assigned(
            self.bounded((&session, thread, client), &input.var_name, work, |it| it.1.value).await?,
            input.var_name,
            input.value,
        ))
    }

    /// Works with nothing stopped too, for a value that needs no call.
    pub async fn set_field(self: &Arc<Self>, input: SetFieldInput, client: Client) -> Result<Assigned> {
        let session = self.session()?;
        let (object, name, text) =
            (session.handles.object(input.object_id)?, input.field_name.clone(), input.value.clone());
        let outcome =
            match session.suspensions.read(|ledger| ledger.current(client.id)).filter(|it| it.cause.location.is_some())
            {
                None => Ok(self.context(&session).set_field(object, &name, &text).await?),
                Some(stop) => {
                    let context = self.frame_context(&session, stop.thread, 0).await?;
                    let work = async move { context.set_field(object, &name, &text).await };
                    self.bounded((&session, stop.thread, client), &input.field_name, work, |it| it.1.value).await?
                }
            };
        Ok(assigned(outcome, input.field_name, input.value))
    }

    pub async fn evaluate_watchers(self: &Arc<Self>, input: WatchInput, client: Client) -> Result<WatchResults> {
        let (context, thread) = self.chosen_context(input.thread_id, None, client).await?;
        let session = context.session.clone();
        let chosen = self.chosen_watchers(&session, thread, &input).await?;
        let work = async move {
            let mut results = Vec::new();
            for (frame_index, watcher) in chosen {
                let context =
                    Context { frame: context.frame.clone().map(|(lease, _)| (lease, frame_index)), ..context.clone() };
                let outcome = async { shown(context.evaluate(&watcher.program).await?, &context.session).await }.await;
                let error = outcome.as_ref().err().map(DebuggerError::to_string);
                results.push(Watched {
                    watcher: watcher.view,
                    frame_index,
                    value: outcome.ok().map(|it| it.value),
                    error,
                });
            }
            Ok(results)
        };
        let late = |results: Vec<Watched>| {
            let line = |it: Watched| format!("{}: {}", it.watcher.label, it.value.or(it.error).unwrap_or_default());
            results.into_iter().map(line).collect::<Vec<_>>().join("; ")
        };
        let outcome = self.bounded((&session, thread, client), "The watchers", work, late).await?;
        Ok(WatchResults { still_running: outcome.as_ref().err().cloned(), results: outcome.unwrap_or_default() })
    }

    async fn chosen_watchers(
        &self,
        session: &Session,
        thread: ThreadId,
        input: &WatchInput,
    ) -> Result<Vec<(u32, StoredWatcher)>> {
        let mut table = self.table.lock().await;
        let mut breakpoints = Vec::new();
        match input.scope.as_deref().unwrap_or_default().trim().to_lowercase().as_str() {
            "" | "current_frame" => {
                input.breakpoint_id.map(|id| table.entry(id)).transpose()?;
                let own =
                    session.suspensions.read(|ledger| ledger.stop_of(thread)).and_then(|stop| stop.cause.breakpoint);
                breakpoints.extend(input.breakpoint_id.or(own).or(table.last_hit).map(|id| (0, id)));
            }
            "full_stack" => {
                let frames = session.send(thread::Frames { thread, start: 0, length: -1 }).await?;
                for (index, frame) in frames.iter().enumerate().take(MAX_WATCHED_FRAMES) {
                    let here = session.place(frame.location).await?;
                    let is_here =
                        |site: &crate::breakpoints::Site| site.place.as_ref().is_some_and(|(at, _)| *at == here);
                    let found = table.listed().filter(|(_, entry)| entry.binding.sites.iter().any(is_here));
                    breakpoints.extend(found.map(|(id, _)| (count(index), *id)));
                }
            }
            other => {
                return Err(
                    ToolError::invalid(format!("scope must be current_frame or full_stack, not {other:?}.")).into()
                );
            }
        }
        let of = |(index, id)| {
            table.watchers.iter().filter(move |it| it.view.breakpoint_id == id).map(move |it| (index, it.clone()))
        };
        Ok(breakpoints.into_iter().flat_map(of).collect())
    }

    pub async fn cancel_evaluation(&self, input: CancelInput) -> Result<Cancelled> {
        let session = self.session()?;
        let mut busy = session.suspensions.read(|ledger| ledger.invoking_threads());
        let wanted = input.thread_id.map(|id| session.handles.thread(id)).transpose()?;
        busy.retain(|thread| wanted.is_none_or(|wanted| wanted == *thread));
        let [thread] = busy[..] else {
            let message = if busy.is_empty() {
                "No evaluation is running."
            } else {
                "Several evaluations are running, so threadId is needed."
            };
            let options =
                busy.iter().map(|thread| Choice::named("thread", session.handles.of_thread(*thread).to_string()));
            return Err(ToolError::invalid(message).options(options).into());
        };
        let ended = eval::cancel(&session, thread).await?;
        let blocked = if ended { None } else { Some(self.activity(&session, thread).await) };
        Ok(Cancelled { thread_id: session.handles.of_thread(thread), ended, blocked })
    }
}

fn assigned(outcome: Bounded<(Variable, Variable)>, name: String, text: String) -> Assigned {
    let old_value = outcome.as_ref().map(|it| it.0.value.clone()).unwrap_or_default();
    Assigned { name, old_value, result: evaluated(text, outcome.map(|it| it.1)) }
}

fn running(id: ThreadRef) -> DebuggerError {
    let error = ToolError::new(ErrorCode::ThreadNotSuspended, format!("Thread {id} is running."));
    error.hint("jdwp_suspend_thread holds it for reading; calling methods needs a stop at a breakpoint.").into()
}
