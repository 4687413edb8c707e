//! The ledger's rules for stops, manual holds and steps: who has seen each, and who may release it.

use std::collections::BTreeMap;
use std::sync::Arc;

use hotproof_api::ClientId;
use hotproof_api::debug::{BreakpointId, StopCause};
use hotproof_jdwp::{Location, ThreadId, Value};

use super::counts::Scope;
use super::ledger::{Hold, HoldId, Ledger, State};
use crate::mirror::Glance;

const MAX_NOTICES: usize = 10;

/// Why a thread has stopped.
#[derive(Clone, Debug)]
pub struct Cause {
    pub kind: StopCause,
    pub breakpoint: Option<BreakpointId>,
    /// The stop goes when this client leaves.
    pub owner: Option<ClientId>,
    pub thread_name: String,
    /// None at VM start.
    pub location: Option<Location>,
    /// Such as `$exception`.
    pub values: Vec<(&'static str, Value)>,
    /// The `$fieldName` and `$mode` of a field event.
    pub texts: Vec<(&'static str, String)>,
    pub catch: Option<Location>,
    pub notes: Vec<String>,
    /// The call of `invoke_java_method` that the thread works for.
    pub invocation: Option<String>,
    /// What the thread showed when it stopped. It may have changed since.
    pub glance: Option<Arc<Glance>>,
}

impl Cause {
    pub fn new(kind: StopCause, owner: Option<ClientId>, location: Option<Location>) -> Cause {
        let (thread_name, values, texts, notes) = Default::default();
        Cause {
            kind,
            breakpoint: None,
            owner,
            thread_name,
            location,
            values,
            texts,
            catch: None,
            notes,
            invocation: None,
            glance: None,
        }
    }

    pub(super) fn vm_start() -> Cause {
        Cause { thread_name: "main".into(), ..Cause::new(StopCause::VmStart, None, None) }
    }
}

/// A stop that a step or a breakpoint asks for.
pub struct Proposal {
    pub cause: Cause,
    pub all_threads: bool,
}

impl Proposal {
    /// One stop for two reasons. It keeps what the other has to show.
    pub fn joined(mut self, other: Proposal) -> Proposal {
        self.cause.values.extend(other.cause.values);
        self.cause.notes.extend(other.cause.notes.into_iter().filter(|_| other.cause.breakpoint.is_some()));
        self
    }
}

#[derive(Debug)]
pub(super) struct Stopped {
    pub cause: Arc<Cause>,
    /// Each client that it has been presented to, and when.
    seen_by: BTreeMap<ClientId, HoldId>,
}

impl Stopped {
    pub fn new(cause: Cause) -> Stopped {
        Stopped { cause: Arc::new(cause), seen_by: BTreeMap::new() }
    }
}

#[derive(Debug)]
pub(super) struct PendingStep {
    client: ClientId,
    /// A wait has run out on it. It may never land, so it no longer keeps other stops from being released.
    overdue: bool,
}

#[derive(Clone, Debug)]
pub struct HeldStop {
    pub id: HoldId,
    pub thread: ThreadId,
    pub all_threads: bool,
    pub cause: Arc<Cause>,
}

/// Why a thread cannot be released.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    UnseenStop,
    UnprocessedEvent,
    Evaluation,
}

impl Ledger {
    /// Turns a set that is being processed into a stop. False when a reset, or leaving, has come between.
    pub fn publish(&mut self, id: HoldId, all_threads: bool, cause: Cause) -> bool {
        let is_current =
            |hold: &&mut Hold| matches!(hold.state, State::Processing { generation } if generation == self.generation);
        let Some(hold) = self.holds.get_mut(&id).filter(is_current) else { return false };
        let Some(thread) = hold.thread.filter(|_| hold.scope.is_some()) else { return false };
        hold.scope = Some(if all_threads { Scope::All } else { Scope::Thread(thread) });
        hold.state = State::Stop(Stopped::new(cause));
        self.steps.remove(&thread);
        true
    }

    /// Puts a new stop in place of what holds a thread, when it has moved without running.
    pub fn restate(&mut self, thread: ThreadId, cause: Cause, client: ClientId) {
        let all_threads = self.begin_step(thread, client);
        self.end_step(thread);
        let scope = if all_threads { Scope::All } else { Scope::Thread(thread) };
        self.add(Some(scope), Some(thread), State::Stop(Stopped::new(cause)));
    }

    /// Whether a stop or a manual hold suspends the thread.
    pub fn is_held(&self, thread: ThreadId) -> bool {
        self.covering(thread).any(|(_, hold)| matches!(hold.state, State::Stop(_) | State::Manual(_)))
    }

    /// Whether it is held only because other threads have stopped them all.
    pub fn is_bystander(&self, thread: ThreadId) -> bool {
        self.is_held(thread) && self.covering(thread).all(|(_, hold)| hold.thread != Some(thread))
    }

    fn stops_where(&self, wanted: impl Fn(&Stopped) -> bool) -> Vec<HeldStop> {
        let held = |(id, hold): (&HoldId, &Hold)| match (&hold.state, hold.thread) {
            (State::Stop(stop), Some(thread)) if wanted(stop) => Some(HeldStop {
                id: *id,
                thread,
                all_threads: hold.scope == Some(Scope::All),
                cause: stop.cause.clone(),
            }),
            _ => None,
        };
        self.holds.iter().filter_map(held).collect()
    }

    /// Oldest first.
    pub fn stops(&self) -> Vec<HeldStop> {
        self.stops_where(|_| true)
    }

    /// Whether the stop's own thread is still where it stopped.
    pub fn is_standing(&self, stop: &HeldStop) -> bool {
        self.holds.get(&stop.id).is_some_and(|hold| !hold.let_out.contains(&stop.thread))
    }

    pub fn unseen(&self, client: ClientId) -> Vec<HeldStop> {
        let mut unseen = self.stops_where(|stop| !stop.seen_by.contains_key(&client));
        unseen.retain(|stop| self.is_standing(stop));
        unseen
    }

    /// The oldest that the client has not seen, of one thread or of any. Every wait asks this after every change.
    pub fn oldest_unseen(&self, client: ClientId, only: Option<ThreadId>) -> Option<HeldStop> {
        self.holds.iter().find_map(|(id, hold)| {
            let thread = hold.thread.filter(|thread| only.is_none_or(|only| only == *thread))?;
            let State::Stop(stop) = &hold.state else { return None };
            let is_unseen = !stop.seen_by.contains_key(&client) && !hold.let_out.contains(&thread);
            let all_threads = hold.scope == Some(Scope::All);
            is_unseen.then(|| HeldStop { id: *id, thread, all_threads, cause: stop.cause.clone() })
        })
    }

    pub fn has_notices(&self, client: ClientId) -> bool {
        self.notices.contains_key(&client)
    }

    pub fn stop_of(&self, thread: ThreadId) -> Option<HeldStop> {
        self.stops().into_iter().find(|stop| stop.thread == thread && self.is_standing(stop))
    }

    /// The stop that was presented to the client last, else the oldest that it has not seen.
    pub fn current(&self, client: ClientId) -> Option<HeldStop> {
        let standing = self.stops().into_iter().filter(|stop| self.is_standing(stop));
        standing.rev().max_by_key(|stop| self.seen_at(stop.id, client))
    }

    fn seen_at(&self, id: HoldId, client: ClientId) -> Option<HoldId> {
        let State::Stop(stop) = &self.holds.get(&id)?.state else { return None };
        stop.seen_by.get(&client).copied()
    }

    /// False when the stop has gone.
    pub fn present(&mut self, id: HoldId, client: ClientId) -> bool {
        let now = self.new_id();
        let Some(Hold { state: State::Stop(stop), .. }) = self.holds.get_mut(&id) else { return false };
        stop.seen_by.insert(client, now);
        true
    }

    pub fn holds_all_threads(&self) -> bool {
        self.stops().iter().any(|stop| stop.all_threads)
    }

    /// Releases the stops that the client has seen, and every manual hold. Gives how many of each.
    pub fn resume(&mut self, client: ClientId) -> (usize, usize) {
        let seen = self.stops_where(|stop| stop.seen_by.contains_key(&client));
        seen.iter().for_each(|stop| self.remove(stop.id, client, "resumed"));
        let manual = self.holds.iter().filter(|(_, hold)| matches!(hold.state, State::Manual(_)));
        let manual: Vec<_> = manual.map(|(id, _)| *id).collect();
        manual.iter().for_each(|id| self.remove(*id, client, "resumed"));
        (seen.len(), manual.len())
    }

    /// What a wait releases when the client has no unseen stop. While its step is pending, that is only what keeps the
    /// step from landing.
    pub fn release_for_wait(&mut self, client: ClientId, only: Option<ThreadId>) {
        let awaited = self.steps.iter().filter(|(_, step)| step.client == client && !step.overdue);
        let stepping: Vec<_> = awaited.map(|(thread, _)| *thread).collect();
        match only {
            Some(thread) => self.let_go(thread, client, "resumed"),
            None if stepping.is_empty() => drop(self.resume(client)),
            None => {
                let in_the_way = stepping.iter().flat_map(|thread| self.covering(*thread)).map(|(id, _)| id);
                let seen: Vec<_> = in_the_way.filter(|id| self.seen_at(*id, client).is_some()).collect();
                seen.into_iter().for_each(|id| self.remove(id, client, "resumed"));
            }
        }
    }

    /// Says whether the thread was held.
    pub fn resume_thread(&mut self, thread: ThreadId, client: ClientId) -> Result<bool, Obstacle> {
        if self.is_invoking(thread) {
            return Err(Obstacle::Evaluation);
        }
        let mut was_held = false;
        for (_, hold) in self.covering(thread) {
            match &hold.state {
                State::Stop(stop) if !stop.seen_by.contains_key(&client) => return Err(Obstacle::UnseenStop),
                State::Queued | State::Processing { .. } => return Err(Obstacle::UnprocessedEvent),
                State::Stop(_) | State::Manual(_) => was_held = true,
                _ => {}
            }
        }
        self.let_go(thread, client, "resumed");
        Ok(was_held)
    }

    /// Ends the thread's own stop and manual hold, and lets it out of the stops of all threads.
    fn let_go(&mut self, thread: ThreadId, client: ClientId, verb: &str) {
        let held = self.covering(thread).filter(|(_, hold)| matches!(hold.state, State::Stop(_) | State::Manual(_)));
        for id in held.map(|(id, _)| id).collect::<Vec<_>>() {
            match self.holds.get_mut(&id).filter(|hold| hold.scope == Some(Scope::All)) {
                Some(hold) => drop(hold.let_out.insert(thread)),
                None => self.remove(id, client, verb),
            }
        }
    }

    /// Lets a thread run for a step, with all that its own stop held. Says whether the landing is to stop all threads.
    pub fn begin_step(&mut self, thread: ThreadId, client: ClientId) -> bool {
        let own = self.stop_of(thread);
        own.iter().for_each(|stop| self.remove(stop.id, client, "stepped"));
        self.let_go(thread, client, "stepped");
        self.steps.insert(thread, PendingStep { client, overdue: false });
        own.is_some_and(|stop| stop.all_threads)
    }

    pub fn end_step(&mut self, thread: ThreadId) {
        self.steps.remove(&thread);
    }

    /// Notes that a wait has run out, and gives the threads whose steps it was waiting for.
    pub fn give_up_on_steps(&mut self, client: ClientId) -> Vec<ThreadId> {
        let own = self.steps.iter_mut().filter(|(_, step)| step.client == client);
        let give_up = |(thread, step): (&ThreadId, &mut PendingStep)| {
            step.overdue = true;
            *thread
        };
        own.map(give_up).collect()
    }

    /// Holds do not stack: false when the thread is held already.
    pub fn hold(&mut self, thread: ThreadId, client: ClientId) -> bool {
        let is_free = !self.is_held(thread);
        is_free.then(|| self.add(Some(Scope::Thread(thread)), Some(thread), State::Manual(client))).is_some()
    }

    /// Starts a new generation, and releases every stop and manual hold. Gives how many stops there were.
    pub fn reset(&mut self, client: ClientId) -> usize {
        self.generation += 1;
        self.steps.clear();
        let stops = self.stops();
        stops.iter().for_each(|stop| self.remove(stop.id, client, "reset"));
        self.holds.retain(|_, hold| !matches!(hold.state, State::Manual(_) | State::Queued));
        stops.len()
    }

    /// Releases what belongs to one client. The stop at VM start belongs to those who have seen it.
    pub fn release_own(&mut self, client: ClientId) -> usize {
        let own = self.stops_where(|stop| match stop.cause.owner {
            Some(owner) => owner == client,
            None => stop.seen_by.keys().eq([&client]),
        });
        own.iter().for_each(|stop| self.remove(stop.id, client, "released"));
        self.holds.retain(|_, hold| !matches!(hold.state, State::Manual(owner) if owner == client));
        self.steps.retain(|_, step| step.client != client);
        self.notices.remove(&client);
        own.len()
    }

    pub fn release_vm_start(&mut self) {
        self.holds.retain(|_, hold| !matches!(&hold.state, State::Stop(stop) if stop.cause.kind == StopCause::VmStart));
    }

    pub fn take_notices(&mut self, client: ClientId) -> Vec<String> {
        self.notices.remove(&client).unwrap_or_default()
    }

    fn remove(&mut self, id: HoldId, by: ClientId, verb: &str) {
        let (concerned, what): (Vec<_>, _) = match self.holds.remove(&id).map(|hold| hold.state) {
            Some(State::Stop(Stopped { cause, seen_by })) => {
                (seen_by.into_keys().chain(cause.owner).collect(), format!("The stop of thread {}", cause.thread_name))
            }
            Some(State::Manual(owner)) => (vec![owner], "Your manual hold".to_owned()),
            _ => return,
        };
        let notice = format!("{what} was {verb} by {by}.");
        for client in concerned.into_iter().filter(|client| *client != by) {
            let notices = self.notices.entry(client).or_default();
            notices.retain(|known| *known != notice);
            notices.push(notice.clone());
            notices.drain(..notices.len().saturating_sub(MAX_NOTICES));
        }
    }
}
