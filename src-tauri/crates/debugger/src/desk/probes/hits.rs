//! The events that probes cause. A true hit stops in the probes' own code. Its thread is led back to the frame that it
//! came from, and only there becomes a stop, so no tool ever meets a probe's frames.

use std::ops::ControlFlow;
use std::sync::Arc;

use hotproof_api::debug::{BreakpointId, EventType, StopCause, Suspend};
use hotproof_java::bytecode;
use hotproof_jdwp::commands::{Frame, method, stack_frame, thread};
use hotproof_jdwp::{
    Detail, ErrorCode, Event, EventKind, Location, MethodId, Modifier, StepDepth, StepSize, SuspendPolicy, ThreadId,
    Value,
};

use crate::agent_classes::SITE_CLASS;
use crate::breakpoints::Spec;
use crate::desk::Desk;
use crate::error::{Result, unless, unless_gone};
use crate::inspect;
use crate::probes::{Landing, Mode, Outcome};
use crate::session::Session;
use crate::suspension::{Cause, Proposal};

const INVOKESTATIC_LENGTH: i64 = 3;

/// The index of the topmost frame that is not part of a probe.
pub fn first_own_frame(session: &Session, frames: &[Frame]) -> usize {
    let Some(runtime) = session.probes.runtime.get() else { return 0 };
    frames.iter().rposition(|frame| frame.location.class == runtime.site_class).map_or(0, |index| index + 1)
}

fn is_true_hit(session: &Session, events: &[Event]) -> bool {
    let mut stops = session.probes.runtime.get().into_iter().flat_map(|runtime| &runtime.stops);
    stops.any(|stop| events.iter().any(|event| event.request == stop.id))
}

async fn frames_of(session: &Session, thread: ThreadId) -> Result<Vec<Frame>> {
    let frames = session.send(thread::Frames { thread, start: 0, length: -1 }).await;
    Ok(unless_gone(unless(&[ErrorCode::THREAD_NOT_SUSPENDED], frames))?.flatten().unwrap_or_default())
}

/// The arguments of `FastSite.breakHere`.
async fn true_hit(session: &Session, thread: ThreadId, frames: &[Frame]) -> Result<Option<(BreakpointId, Outcome)>> {
    let Some(top) = frames.first() else { return Ok(None) };
    let slots = vec![(0, b'J'), (2, b'C'), (3, b'L')];
    let values = session.send(stack_frame::GetValues { thread, frame: top.id, slots }).await?;
    let [Value::Long(id), Value::Char(kind), text] = values[..] else { return Ok(None) };
    let text = inspect::text(session, Some(text)).await?.unwrap_or_default();
    Ok(Some((BreakpointId(id as u64), Outcome::of(char::from(kind as u8), text))))
}

impl Desk {
    /// Breaks for the events of a probe's own code, which are no one else's business. With the program's, a probe may
    /// propose a stop.
    pub(in crate::desk) async fn probe_events(
        self: &Arc<Self>,
        session: &Arc<Session>,
        thread: ThreadId,
        events: &[Event],
    ) -> Result<ControlFlow<(), Option<Proposal>>> {
        let probes = &session.probes;
        if probes.live.lock().is_empty() && probes.landings.lock().is_empty() && !is_true_hit(session, events) {
            return Ok(ControlFlow::Continue(None));
        }
        let frames = frames_of(session, thread).await?;
        let own = first_own_frame(session, &frames);
        let has_step = events.iter().any(|event| event.detail == Detail::Step);
        if own > 0 {
            if has_step {
                probes.strayed.lock().insert(thread);
            }
            match frames.get(own).filter(|_| is_true_hit(session, events)) {
                Some(caller) => self.lead_back(session, thread, &frames, caller.location).await?,
                None => self.suppress(session, thread, events).await?,
            }
            return Ok(ControlFlow::Break(()));
        }
        let has_strayed = probes.strayed.lock().remove(&thread);
        let landing = probes.landings.lock().remove(&thread);
        let arrival = landing.and_then(|it| Some((events.iter().find(|event| event.request == it.request.id)?, it)));
        let proposal = match arrival {
            Some((event, landing)) => self.landed(session, thread, event, landing).await?,
            None => None,
        };
        // A step that comes back out of a probe is still on the line that it began on.
        Ok(if has_step && has_strayed && proposal.is_none() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(proposal)
        })
    }

    async fn lead_back(&self, session: &Session, thread: ThreadId, frames: &[Frame], caller: Location) -> Result<()> {
        let Some((breakpoint, outcome)) = true_hit(session, thread, frames).await? else { return Ok(()) };
        if !self.table.lock().await.entries.contains_key(&breakpoint) {
            return Ok(());
        }
        // A thread has one step at a time, so a breakpoint serves while it has a client's. Old code takes none.
        let mut steps = self.steps.lock().await;
        let keeps_step = steps.contains_key(&thread) && caller.method != MethodId::NULL;
        let ended_step = !keeps_step && steps.remove(&thread).is_some();
        let (kind, modifiers) = if keeps_step {
            let next = Location { index: caller.index + INVOKESTATIC_LENGTH, ..caller };
            (EventKind::Breakpoint, vec![Modifier::LocationOnly(next), Modifier::ThreadOnly(thread)])
        } else {
            let out = Modifier::Step(thread, StepSize::Instruction, StepDepth::Out);
            (EventKind::Step, vec![out, Modifier::ClassExclude(SITE_CLASS.to_owned())])
        };
        let request = session.request(kind, SuspendPolicy::EventThread, modifiers).await?;
        session.probes.landings.lock().insert(thread, Landing { request, breakpoint, outcome, ended_step });
        Ok(())
    }

    async fn landed(
        self: &Arc<Self>,
        session: &Arc<Session>,
        thread: ThreadId,
        event: &Event,
        Landing { request, breakpoint: id, outcome, ended_step }: Landing,
    ) -> Result<Option<Proposal>> {
        drop(request);
        let spec = {
            let table = self.table.lock().await;
            table.entries.get(&id).filter(|it| it.gate.is_none_or(|gate| gate.armed)).map(|it| it.spec.clone())
        };
        let mut proposal = match (spec, outcome) {
            (None, _) => None,
            // The ordinary evaluation throws again, and reports that in the ordinary way.
            (Some(spec), Outcome::ConditionThrew(_)) if spec.fast.is_none() => {
                self.hit_of(session, thread, event, (id, spec, false)).await?
            }
            (Some(spec), Outcome::ConditionThrew(thrown)) => {
                let note = format!("The condition threw {thrown}. Later throws are only counted.");
                let summary = format!("#{id} at {}: {note}", spec.describe_target());
                self.history.add(EventType::ConditionError, summary, Some(id), Some(session.handles.of_thread(thread)));
                let cause = Cause::new(StopCause::FastBreakpoint, Some(spec.owner), event.location);
                let cause = Cause { breakpoint: Some(id), notes: vec![format!("CONDITION_ERROR: {note}")], ..cause };
                Some(Proposal { cause, all_threads: spec.suspend == Suspend::All })
            }
            (Some(spec), outcome) => {
                let captured = spec.probed_expression().map(|text| match outcome {
                    Outcome::Value(value) => format!("Captured: {text} = {value}"),
                    Outcome::ExpressionThrew(it) | Outcome::ConditionThrew(it) => {
                        format!("Capturing {text} threw {it}")
                    }
                });
                let kind = if spec.fast.is_some() { StopCause::FastBreakpoint } else { StopCause::Breakpoint };
                let tested = Spec { condition: None, ..spec };
                self.hit_of(session, thread, event, (id, tested, false)).await?.map(|mut proposal| {
                    proposal.cause.kind = kind;
                    proposal.cause.notes.extend(captured);
                    proposal
                })
            }
        };
        if ended_step {
            let summary = format!("The step ended early, at #{id}.");
            self.history.add(EventType::StepInterrupted, summary.clone(), Some(id), None);
            let cause = Cause::new(StopCause::Step, None, event.location);
            proposal.get_or_insert(Proposal { cause, all_threads: false }).cause.notes.push(summary);
        }
        Ok(proposal)
    }

    /// The stop to publish now. One at the start of a probe waits until the probe has run, so that a true hit joins it,
    /// as an ordinary breakpoint's would, and the line is stopped on once.
    pub(in crate::desk) async fn past_probes(
        &self,
        session: &Session,
        thread: ThreadId,
        events: &[Event],
        proposal: Option<Proposal>,
    ) -> Result<Option<Proposal>> {
        let earlier = session.probes.put_off.lock().remove(&thread);
        let proposal = match (earlier, proposal) {
            (Some((_, earlier)), Some(now)) if earlier.cause.breakpoint.is_some() => earlier.joined(now),
            (Some((_, earlier)), Some(now)) => now.joined(earlier),
            (Some((request, earlier)), None) if !events.iter().any(|event| event.request == request.id) => {
                session.probes.put_off.lock().insert(thread, (request, earlier));
                return Ok(None);
            }
            (Some((_, only)), None) | (None, Some(only)) => only,
            (None, None) => return Ok(None),
        };
        let has_probes = !session.probes.live.lock().is_empty();
        let here = events.iter().find_map(|event| event.location);
        let Some(at) = here.filter(|at| has_probes && at.method != MethodId::NULL && at.index >= 0) else {
            return Ok(Some(proposal));
        };
        let code = session.send(method::Bytecodes { class: at.class, method: at.method }).await?;
        let Some(end) = bytecode::after_probes(&code, at.index as usize) else { return Ok(Some(proposal)) };
        let place = vec![Modifier::LocationOnly(Location { index: end as i64, ..at }), Modifier::ThreadOnly(thread)];
        let request = session.request(EventKind::Breakpoint, SuspendPolicy::EventThread, place).await?;
        session.probes.put_off.lock().insert(thread, (request, proposal));
        Ok(None)
    }

    /// A true hit in code that an evaluation has called does not stop, so it must not use up a probe that stops once.
    pub(in crate::desk) async fn suppress_probe(
        &self,
        session: &Session,
        thread: ThreadId,
        events: &[Event],
    ) -> Result<()> {
        if is_true_hit(session, events)
            && let Some((id, _)) = true_hit(session, thread, &frames_of(session, thread).await?).await?
            && self.table.lock().await.entries.contains_key(&id)
        {
            if let Some(probe) = session.probes.get(id).filter(|probe| probe.mode == Mode::StopsOnce) {
                probe.switch(session, true).await?;
            }
            let (summary, thread) = (format!("#{id}, during an evaluation"), session.handles.of_thread(thread));
            self.history.add(EventType::BreakpointSuppressed, summary, Some(id), Some(thread));
        }
        Ok(())
    }
}
