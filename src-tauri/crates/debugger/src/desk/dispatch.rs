//! The dispatcher. It takes event sets in order; handlers only propose a stop, and one place publishes it.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, OptionFuture};
use hotproof_api::debug::{EventType, StopCause};
use hotproof_jdwp::{Detail, Event, ThreadId};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::Desk;
use crate::breakpoints::Binding;
use crate::error::Result;
use crate::eval::Context;
use crate::session::Session;
use crate::suspension::{Cause, Delivery, Proposal};

/// A set that takes longer, and that the watchdog could not free, goes on beside the sets after it.
const PATIENCE: Duration = Duration::from_secs(4);
/// Only sets that suspend nothing can come faster than they are handled.
const MAX_QUEUED: usize = 100_000;

impl Desk {
    pub(super) async fn dispatch(self: Arc<Self>, session: Arc<Session>, mut deliveries: mpsc::Receiver<Delivery>) {
        let handle = |delivery| self.clone().handle(session.clone(), delivery).boxed();
        let mut queue = VecDeque::new();
        let (mut current, mut deadline): (Option<BoxFuture<()>>, _) = (None, Instant::now());
        loop {
            if current.is_none() {
                (current, deadline) = (queue.pop_front().map(handle), Instant::now() + PATIENCE);
            }
            let is_busy = current.is_some();
            tokio::select! {
                biased;
                Some(()) = OptionFuture::from(current.as_mut()) => current = None,
                delivery = deliveries.recv() => match delivery {
                    // The set being handled may be waiting for the thread that these hold.
                    Some(delivery) if delivery.nested || delivery.set.events.iter().any(is_class_prepare) => {
                        tokio::spawn(handle(delivery));
                    }
                    Some(delivery) if queue.len() < MAX_QUEUED => queue.push_back(delivery),
                    Some(_) => {}
                    None => break,
                },
                () = sleep_until(deadline), if is_busy => drop(current.take().map(tokio::spawn)),
            }
        }
        current.into_iter().for_each(|rest| drop(tokio::spawn(rest)));
        self.session_ended(&session).await;
    }

    async fn session_ended(&self, session: &Arc<Session>) {
        let was_current = self.session.lock().take_if(|current| Arc::ptr_eq(current, session)).is_some();
        if was_current {
            self.history.note(EventType::VmDeath, how_it_ended(session).into());
        }
        let mut table = self.table.lock().await;
        if !self.is_attached() {
            table.entries.values_mut().for_each(|entry| entry.binding = Binding::default());
        }
    }

    async fn handle(self: Arc<Self>, session: Arc<Session>, mut delivery: Delivery) {
        if let Err(error) = self.decide(&session, &mut delivery).await
            && !session.client.is_closed()
        {
            self.history.note(EventType::EventCancelled, format!("An event could not be handled. {error}"));
        }
    }

    async fn decide(self: &Arc<Self>, session: &Arc<Session>, delivery: &mut Delivery) -> Result<()> {
        self.relocate_if_late(session, &mut delivery.set).await?;
        let events = &delivery.set.events;
        if events.iter().any(is_class_prepare) {
            self.class_prepared(session, events).await?;
            self.probe_loaded_class(session, delivery).await;
            return Ok(());
        }
        if session.probes.runtime.get().is_some_and(|runtime| events.iter().any(|it| it.request == runtime.death.id)) {
            self.read_probes().await;
        }
        let Some(thread) = delivery.set.thread() else { return Ok(()) };
        if events.iter().any(|event| event.detail == Detail::ThreadDeath) {
            session.death_watches.end(thread);
        }
        if delivery.nested {
            self.suppress_probe(session, thread, events).await?;
            return self.suppress(session, thread, events).await;
        }
        if !session.suspensions.update(|ledger| ledger.begin(delivery.hold.id)) {
            return Ok(());
        }
        let ControlFlow::Continue(mut hit) = self.probe_events(session, thread, events).await? else { return Ok(()) };
        let landing = self.follow_step(session, thread, events).await?;
        for event in events {
            hit = hit.or(self.hit(session, thread, event).await?);
        }
        let proposal = match (hit, landing) {
            (Some(hit), Some(landing)) => Some(hit.joined(landing)),
            (hit, landing) => hit.or(landing),
        };
        match self.past_probes(session, thread, events, proposal).await? {
            Some(proposal) => self.publish(session, delivery, thread, proposal).await,
            None => Ok(()),
        }
    }

    async fn publish(
        &self,
        session: &Arc<Session>,
        delivery: &Delivery,
        thread: ThreadId,
        proposal: Proposal,
    ) -> Result<()> {
        let Proposal { mut cause, all_threads } = proposal;
        self.identify(session, thread, &mut cause, delivery.set.events.first()).await?;
        let landed = match cause.location.filter(|_| cause.kind == StopCause::Step) {
            Some(location) => Some(session.place(location).await?),
            None => None,
        };
        let table = self.table.lock().await;
        let mut steps = self.steps.lock().await;
        if cause.breakpoint.is_some_and(|id| !table.entries.contains_key(&id)) {
            return Ok(());
        }
        let (name, id) = (cause.thread_name.clone(), Some(session.handles.of_thread(thread)));
        if steps.remove(&thread).is_some() {
            let summary = format!("The step of thread {name} ended early, at another stop.");
            cause.notes.push(summary.clone());
            self.history.add(EventType::StepInterrupted, summary, cause.breakpoint, id);
        }
        if let Some(place) = landed {
            self.history.add(EventType::Step, format!("{place} on thread {name}"), None, id);
        }
        session.suspensions.update(|ledger| ledger.publish(delivery.hold.id, all_threads, cause));
        Ok(())
    }

    /// Learns, once and in one round trip, what a stop says of its thread.
    pub(super) async fn identify(
        &self,
        session: &Arc<Session>,
        thread: ThreadId,
        cause: &mut Cause,
        event: Option<&Event>,
    ) -> Result<()> {
        if !cause.thread_name.is_empty() {
            return Ok(());
        }
        // Other events, such as an exception from native code, need not be of the top frame.
        let top = event.filter(|it| matches!(it.detail, Detail::Breakpoint | Detail::Step)).and_then(|it| it.location);
        let has_agent = session.suspensions.read(|ledger| !ledger.kept_running.is_empty());
        let (name, glance, is_calling, _) = tokio::join!(
            session.thread_name(thread),
            session.glance(thread, top.map(|at| session.top_frames.next(thread, at))),
            async { has_agent && session.agent_runs_a_call().await.unwrap_or(false) },
            session.prepare_for_values(),
        );
        (cause.thread_name, cause.glance) = (name?, glance.ok().map(Arc::new));
        if is_calling && let Some(lease) = session.suspensions.lease(thread) {
            let context = Context { frame: Some((lease, 0)), ..self.context(session) };
            cause.invocation = context.invocation_id().await.ok().flatten();
        }
        Ok(())
    }

    /// The class's thread is held meanwhile, so its breakpoints are in place before its initialiser runs.
    async fn class_prepared(&self, session: &Session, events: &[Event]) -> Result<()> {
        let mut table = self.table.lock().await;
        for event in events {
            let Detail::ClassPrepare(class) = &event.detail else { continue };
            let Some((id, entry)) = table.entries.iter_mut().find(|(_, it)| it.binding.watches(event.request)) else {
                continue;
            };
            let before = (entry.binding.sites.len(), entry.state().0);
            entry.binding.add_classes(session, &entry.spec, &entry.roots, std::slice::from_ref(class)).await?;
            let (state, reason) = entry.state();
            if before != (entry.binding.sites.len(), state) && !entry.temporary {
                let name = crate::signature::type_name(&class.signature);
                let outcome = reason.map_or("is bound.".into(), |reason| format!("has failed. {reason}"));
                self.history.add(
                    EventType::ClassPrepare,
                    format!("{name} loaded, and #{id} {outcome}"),
                    Some(*id),
                    None,
                );
            }
        }
        table.install(session).await
    }
}

fn is_class_prepare(event: &Event) -> bool {
    matches!(event.detail, Detail::ClassPrepare(_))
}

pub fn how_it_ended(session: &Session) -> &'static str {
    match session.suspensions.read(|ledger| ledger.vm_exited) {
        true => "The program exited.",
        false => "The connection closed with no word from the JVM: it was killed, or the link was cut.",
    }
}
