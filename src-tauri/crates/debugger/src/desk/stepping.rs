//! Steps, and the two ways to leave a frame early.

use std::sync::Arc;

use hotproof_api::debug::{
    EventType, ForceReturnInput, PopFrameInput, StepInput, StepIntoInput, StopCause, ThreadRef, WaitStatus, Waited,
};
use hotproof_api::scalar::DEFAULT_WAIT;
use hotproof_api::{ClientId, ToolError};
use hotproof_java::bytecode;
use hotproof_jdwp::commands::{Frame, method, stack_frame, thread};
use hotproof_jdwp::{
    Detail, ErrorCode, Event, EventKind, Location, MethodId, Modifier, StepDepth, StepSize, SuspendPolicy, ThreadId,
    Value,
};

use super::threads::{JDK, is_jdk};
use super::waiting::waited;
use super::{Client, Desk};
use crate::agent_classes::AGENT_PACKAGES;
use crate::error::{DebuggerError, Result, unless};
use crate::mirror::modifier;
use crate::session::{Request, Session};
use crate::suspension::{Cause, Lease, Proposal};

/// A step that has begun. Dropping it clears its requests.
pub struct Step {
    pub client: ClientId,
    /// The JVM's own step, of which a thread has one at a time.
    stride: Option<Request>,
    /// Those that see a call, a return or the thread's end.
    requests: Vec<Request>,
    plan: Plan,
    all_threads: bool,
    /// How many frames the thread had.
    depth: u32,
    /// The class that it began in.
    class_name: String,
    /// Where it began.
    start: Location,
    /// It reports the first instruction in its own frame.
    is_shortened: bool,
    /// The value, and the method that returned it.
    returned: Option<(Value, String)>,
}

#[derive(Clone)]
struct Plan {
    size: StepSize,
    direction: StepDepth,
    /// The method to stop in, if it is called before the step lands.
    call: Option<String>,
}

impl Plan {
    fn line(direction: StepDepth) -> Plan {
        Plan { size: StepSize::Line, direction, call: None }
    }
}

impl Step {
    /// The class in which it will compare lines when its frame runs again, if it will.
    pub fn line_class(&self) -> Option<&str> {
        (self.plan.size == StepSize::Line && self.plan.direction != StepDepth::Out).then_some(&self.class_name)
    }

    /// A JVM dies when it compares lines in a method that has been replaced, so this has the step do without them.
    /// The thread must be suspended. `only_if_replaced` is for a swap that is over.
    pub async fn shorten(&mut self, session: &Session, thread: ThreadId, only_if_replaced: bool) -> Result<()> {
        let frames = session.suspensions.glimpse(thread).await?;
        let Some(above) = frames.len().checked_sub(self.depth as usize) else { return Ok(()) };
        if only_if_replaced && frames[above].location.method != MethodId::NULL {
            return Ok(());
        }
        let direction = if above > 0 { StepDepth::Out } else { StepDepth::Over };
        self.change_stride(session, thread, StepSize::Instruction, direction).await
    }

    async fn change_stride(
        &mut self,
        session: &Session,
        thread: ThreadId,
        size: StepSize,
        direction: StepDepth,
    ) -> Result<()> {
        (self.stride, self.is_shortened) = (None, size == StepSize::Instruction);
        (self.plan.size, self.plan.direction) = (size, direction);
        let step = skipping(Modifier::Step(thread, size, direction), false);
        self.stride = Some(session.request(EventKind::Step, SuspendPolicy::EventThread, step).await?);
        Ok(())
    }

    /// Whether it was shortened for nothing, and has not left its line.
    async fn can_go_on_from(&self, session: &Session, at: Location) -> Result<bool> {
        let is_intact = self.is_shortened && at.method != MethodId::NULL && at.method == self.start.method;
        Ok(is_intact && session.place(at).await?.line == session.place(self.start).await?.line)
    }
}

impl Desk {
    pub async fn step_over(self: &Arc<Self>, input: StepInput, client: Client) -> Result<Waited> {
        self.step(input.thread_id, Plan::line(StepDepth::Over), input.wait, client).await
    }

    pub async fn step_out(self: &Arc<Self>, input: StepInput, client: Client) -> Result<Waited> {
        self.step(input.thread_id, Plan::line(StepDepth::Out), input.wait, client).await
    }

    pub async fn step_into(self: &Arc<Self>, input: StepIntoInput, client: Client) -> Result<Waited> {
        let direction = if input.method_name.is_some() { StepDepth::Over } else { StepDepth::Into };
        self.step(input.thread_id, Plan { call: input.method_name, ..Plan::line(direction) }, input.wait, client).await
    }

    async fn step(
        self: &Arc<Self>,
        id: Option<ThreadRef>,
        plan: Plan,
        wait: Option<bool>,
        client: Client,
    ) -> Result<Waited> {
        let session = self.session()?;
        let lease = self.held(&session, self.thread_to_move(&session, id, client).await?).await?;
        self.run(&session, lease, plan, wait == Some(true), client.id).await
    }

    async fn thread_to_move(&self, session: &Session, id: Option<ThreadRef>, client: Client) -> Result<ThreadId> {
        let thread = self.chosen_thread(session, id, client.id)?;
        session.prepare_to_move(thread).await?;
        Ok(thread)
    }

    pub async fn pop_frame(self: &Arc<Self>, input: PopFrameInput, client: Client) -> Result<Waited> {
        let session = self.session()?;
        let thread = self.thread_to_move(&session, input.thread_id, client).await?;
        let lease = self.held(&session, thread).await?;
        let index = input.frame_index.unwrap_or(0);
        let frame = session.frame(thread, index).await?.id;
        let frames = session.send(thread::Frames { thread, start: 0, length: -1 }).await?;
        let Some(poppable) = poppable(&session, thread, &frames).await? else {
            let message = "No frame of this virtual thread can be popped, since it has blocked before. The JVM could \
                           skip the method, in place of running it again.";
            return Err(ToolError::invalid(message).hint("Resume and call it again.").into());
        };
        let refusals = [ErrorCode::OPAQUE_FRAME, ErrorCode::NO_MORE_FRAMES];
        let can_pop = (index as usize) < poppable;
        if !can_pop || unless(&refusals, session.send(stack_frame::PopFrames { thread, frame }).await)?.is_none() {
            let message =
                format!("Frame {index} cannot be popped: it is the thread's first, or native code is in the way.");
            let hint = "Up to Java 17, reflection and so Spring's proxies make a method's first 15 calls through \
                        native code, unless the JVM has -Dsun.reflect.noInflation=true. Resume and call it again.";
            return Err(ToolError::invalid(message).hint(hint).into());
        }
        if input.reenter != Some(false) {
            return self.run(&session, lease, Plan::line(StepDepth::Into), true, client.id).await;
        }
        let location = session.frame(thread, 0).await?.location;
        let cause = Cause {
            thread_name: session.thread_name(thread).await?,
            ..Cause::new(StopCause::Step, Some(client.id), Some(location))
        };
        let generation = session.suspensions.update(|ledger| {
            ledger.restate(thread, cause, client.id);
            ledger.generation
        });
        drop(lease);
        self.wait(&session, client.id, Some(thread), generation, DEFAULT_WAIT).await
    }

    pub async fn force_return(self: &Arc<Self>, input: ForceReturnInput, client: Client) -> Result<Waited> {
        let session = self.session()?;
        let thread = self.thread_to_move(&session, input.thread_id, client).await?;
        let context = self.frame_context(&session, thread, 0).await?;
        let lease = context.frame.clone().map(|(lease, _)| lease).ok_or_else(DebuggerError::detached)?;
        let forcing =
            async move { context.force_return(input.value.as_deref()).await.map(|it| it.keep(&context.session)) };
        self.bounded_or_fail((&session, thread, client), "The value to return", forcing).await?;
        self.run(&session, lease, Plan { size: StepSize::Instruction, ..Plan::line(StepDepth::Out) }, true, client.id)
            .await
    }

    async fn run(
        self: &Arc<Self>,
        session: &Arc<Session>,
        lease: Lease,
        plan: Plan,
        wait: bool,
        client: ClientId,
    ) -> Result<Waited> {
        let thread = lease.thread();
        let no_swap = self.between_swaps().await;
        let mut steps = self.steps.lock().await;
        steps.remove(&thread);
        let mut step = prepare(session, thread, plan, client).await?;
        session.handles.drop_results();
        let generation;
        (step.all_threads, generation) =
            session.suspensions.update(|it| (it.begin_step(thread, client), it.generation));
        steps.insert(thread, step);
        drop((steps, lease, no_swap));
        if !wait {
            return Ok(waited(WaitStatus::Stepping, None));
        }
        // A stop of all threads would keep the step from landing, so the wait is for any stop but those there already.
        let earlier = session.suspensions.read(|ledger| ledger.unseen(client).iter().any(|stop| stop.thread != thread));
        self.wait(session, client, Some(thread).filter(|_| earlier), generation, DEFAULT_WAIT).await
    }

    /// Takes the events of a thread's step, and proposes a stop once it has landed.
    pub(super) async fn follow_step(
        &self,
        session: &Session,
        thread: ThreadId,
        events: &[Event],
    ) -> Result<Option<Proposal>> {
        let mut steps = self.steps.lock().await;
        let Some(step) = steps.get_mut(&thread) else { return Ok(None) };
        let mut landing = None;
        for event in events {
            if !step.requests.iter().chain(&step.stride).any(|request| request.id == event.request) {
                continue;
            }
            match (&event.detail, event.location) {
                (Detail::Breakpoint, _) if session.send(thread::FrameCount { thread }).await? == step.depth => {
                    step.requests.push(next_return(session, thread).await?);
                }
                (Detail::MethodReturn(value), Some(at)) if *value != Value::Void => {
                    step.returned = Some((*value, session.place(at).await?.to_string()));
                    if let Some(object) = value.object() {
                        session.pin(object).await?.into_iter().for_each(|pin| session.handles.keep(pin));
                    }
                }
                (Detail::MethodEntry, Some(at)) if written_name(session, at).await? == step.plan.call => {
                    landing = Some((at, true))
                }
                (Detail::Step, _)
                    if step.is_shortened && session.send(thread::FrameCount { thread }).await? > step.depth => {}
                (Detail::Step, Some(at))
                    if self.swaps.try_write().is_ok() && step.can_go_on_from(session, at).await? =>
                {
                    step.change_stride(session, thread, StepSize::Line, StepDepth::Over).await?;
                }
                (Detail::Step, Some(at))
                    if step.plan.direction != StepDepth::Into || !is_generated(session, at).await? =>
                {
                    landing = landing.or(Some((at, false)));
                }
                (Detail::ThreadDeath, _) => {
                    let id = session.handles.of_thread(thread);
                    self.history.add(
                        EventType::StepInterrupted,
                        format!("Thread {id} ended during its step."),
                        None,
                        Some(id),
                    );
                    steps.remove(&thread);
                    session.suspensions.update(|ledger| ledger.end_step(thread));
                    return Ok(None);
                }
                _ => {}
            }
        }
        let Some(((at, entered), step)) = landing.and_then(|landing| Some((landing, steps.remove(&thread)?))) else {
            return Ok(None);
        };
        let mut cause = Cause::new(StopCause::Step, Some(step.client), Some(at));
        if let Some((value, from)) = step.returned {
            cause.values.push(("returned", value));
            cause.notes.push(format!("The value was returned at {from}."));
        }
        if step.is_shortened {
            cause.notes.push("Code was replaced during the step, so it may have ended within its line.".into());
        }
        let missed = step.plan.call.filter(|_| !entered);
        cause.notes.extend(
            missed.map(|name| format!("The line called no method {name} outside the JDK, so it was stepped over.")),
        );
        Ok(Some(Proposal { cause, all_threads: step.all_threads }))
    }
}

/// How many of a thread's top frames can be popped: each, and the caller of the last, must be Java code. The JVM pops
/// one at a time, and would stop halfway at one that it cannot. `None` for a virtual thread that has blocked.
pub async fn poppable(session: &Session, thread: ThreadId, frames: &[Frame]) -> Result<Option<usize>> {
    let in_java = frames.iter().take_while(|frame| frame.location.index >= 0).count();
    Ok((!session.has_parked_frames(thread).await?).then_some(in_java.saturating_sub(1)))
}

async fn prepare(session: &Session, thread: ThreadId, plan: Plan, client: ClientId) -> Result<Step> {
    let depth = session.send(thread::FrameCount { thread }).await?;
    if depth == 0 {
        return Err(ToolError::invalid("The thread is in no method, so it cannot step.")
            .hint("Set a breakpoint, and call jdwp_resume_until_event.")
            .into());
    }
    let at = session.frame(thread, 0).await?.location;
    let class = session.class(at.class).await?;
    let is_in_jdk = is_jdk(&class.name);
    let skips_jdk = !is_in_jdk && (plan.direction == StepDepth::Into || plan.call.is_some());
    let own = Modifier::ThreadOnly(thread);
    let step = skipping(Modifier::Step(thread, plan.size, plan.direction), skips_jdk && plan.call.is_none());
    let stride = Some(session.request(EventKind::Step, SuspendPolicy::EventThread, step).await?);
    let mut requests = vec![session.request(EventKind::ThreadDeath, SuspendPolicy::None, vec![own.clone()]).await?];
    if plan.call.is_some() {
        requests.push(
            session
                .request(EventKind::MethodEntry, SuspendPolicy::EventThread, skipping(own.clone(), skips_jdk))
                .await?,
        );
    }
    // Asking for every method's return would report all that this one calls. So that waits until it is about to return.
    let returns_value =
        class.method(at.method).is_some_and(|it| !it.signature.ends_with(")V") && it.modifiers & modifier::NATIVE == 0);
    if returns_value && at.method != MethodId::NULL {
        let code = session.send(method::Bytecodes { class: at.class, method: at.method }).await?;
        for index in bytecode::returns(&code).into_iter().map(|offset| offset as i64) {
            let place = vec![Modifier::LocationOnly(Location { index, ..at }), own.clone()];
            requests.push(match index == at.index {
                true => next_return(session, thread).await?,
                false => session.request(EventKind::Breakpoint, SuspendPolicy::EventThread, place).await?,
            });
        }
    }
    let class_name = class.name.clone();
    Ok(Step {
        client,
        stride,
        requests,
        plan,
        all_threads: false,
        depth,
        class_name,
        start: at,
        is_shortened: false,
        returned: None,
    })
}

fn skipping(first: Modifier, skips_jdk: bool) -> Vec<Modifier> {
    let skipped = AGENT_PACKAGES.iter().chain(JDK.iter().filter(|_| skips_jdk));
    [first].into_iter().chain(skipped.map(|start| Modifier::ClassExclude(format!("{start}*")))).collect()
}

async fn next_return(session: &Session, thread: ThreadId) -> Result<Request> {
    let modifiers = vec![Modifier::ThreadOnly(thread), Modifier::Count(1)];
    session.request(EventKind::MethodReturn, SuspendPolicy::EventThread, modifiers).await
}

/// Whether the code is a bridge, an accessor or a proxy, which has no source to show.
async fn is_generated(session: &Session, at: Location) -> Result<bool> {
    let class = session.class(at.class).await?;
    let is_synthetic = class
        .method(at.method)
        .is_some_and(|it| it.modifiers & modifier::SYNTHETIC != 0 && !it.name.starts_with("lambda$"));
    Ok(is_synthetic || class.name.contains("$$") || class.name.contains(".$Proxy"))
}

async fn written_name(session: &Session, at: Location) -> Result<Option<String>> {
    let name = session.class(at.class).await?.method(at.method).map(|method| method.name.clone());
    Ok(if is_generated(session, at).await? { None } else { name })
}
