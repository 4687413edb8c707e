//! Who owns each suspension. A JVM keeps one count per thread whatever the cause, so the ledger keeps the causes, and
//! works out from them what each count should be. It is a pure state machine, and sends nothing.

use std::collections::{BTreeMap, BTreeSet};

use hotproof_api::ClientId;
use hotproof_jdwp::{Detail, EventSet, Location, RequestId, SuspendPolicy, ThreadId};

use super::counts::{Counts, Order, Scope};
use super::stops::{Cause, PendingStep, Stopped};

/// The stop of a request that has been forgotten still holds all threads, only a moment later.
const MOST_WIDENED: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HoldId(pub u64);

#[derive(Debug)]
pub(super) enum State {
    /// An event set that waits for the dispatcher.
    Queued,
    /// A set that is being handled. One from before a reset never becomes a stop.
    Processing {
        generation: u64,
    },
    /// A set that invoked code has raised.
    Nested,
    Stop(Stopped),
    Manual(ClientId),
    /// Hotproof has suspended for a moment, to look.
    Pause,
    /// A clean-up thread is running, and is wanted when it stops at one of these places.
    Awaited(Vec<Location>),
    /// It has stopped there, and can run methods.
    Borrowed,
}

#[derive(Debug)]
pub(super) struct Hold {
    pub scope: Option<Scope>,
    /// The thread whose event it is, or that it was made for.
    pub thread: Option<ThreadId>,
    pub state: State,
    /// Threads that have been let out of a hold on all.
    pub let_out: BTreeSet<ThreadId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Leased {
    /// It stays suspended whatever is released meanwhile.
    Reading,
    /// It runs a method, and will suspend itself again.
    Invoking,
}

/// How many holds of each kind are on one thread.
#[derive(Clone, Copy, Default)]
struct Cover {
    of_all: i32,
    pauses: i32,
    others: i32,
}

impl Cover {
    fn with(mut self, hold: &Hold) -> Cover {
        match (hold.scope, &hold.state) {
            (Some(Scope::All), _) => self.of_all += 1,
            (_, State::Pause) => self.pauses += 1,
            _ => self.others += 1,
        }
        self
    }
}

/// What is to become of a set that has arrived.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrival {
    /// The ledger has kept or released it.
    Settled,
    Queued(HoldId),
    /// Invoked code raised it. It has to be released without the dispatcher, which may be waiting for that code.
    Nested(HoldId),
}

#[derive(Debug, Default)]
pub struct Ledger {
    pub(super) holds: BTreeMap<HoldId, Hold>,
    pub(super) leases: BTreeMap<ThreadId, Leased>,
    pub(super) steps: BTreeMap<ThreadId, PendingStep>,
    pub(super) notices: BTreeMap<ClientId, Vec<String>>,
    /// The agent's threads, which no hold on all threads covers.
    pub kept_running: BTreeSet<ThreadId>,
    /// In such a JVM only the first suspension of all threads stops virtual ones: a second one just raises their counts.
    /// So all holds on all threads share one suspension, which no event request makes by itself.
    pub has_virtual_threads: bool,
    /// Those that the JVM listed last. Any other may be virtual.
    pub platform_threads: BTreeSet<ThreadId>,
    pub generation: u64,
    pub vm_started: bool,
    pub vm_exited: bool,
    /// How many sets have arrived.
    pub arrivals: u64,
    /// The requests that are meant to hold all threads, though the JVM suspends only one for them.
    widened: BTreeSet<RequestId>,
    /// Threads at their death event. One that is let out of a stop of all threads is kept there while that stands.
    ended: BTreeSet<ThreadId>,
    counts: Counts,
    last_id: u64,
    leaving: bool,
}

impl Ledger {
    /// The commands that bring the JVM in line with the ledger. They must be sent, in order.
    pub fn orders(&mut self) -> Vec<Order> {
        let on_all = self.holds.values().filter(|hold| hold.scope == Some(Scope::All));
        let everyone = on_all.fold(Cover::default(), Cover::with);
        // One pass gives what `wanted` would for the program's threads, of which hundreds may be stopped.
        let mut covers = BTreeMap::new();
        for hold in self.holds.values() {
            match hold.scope {
                Some(Scope::Thread(thread)) => {
                    let cover = covers.entry(thread).or_insert(everyone);
                    *cover = cover.with(hold);
                }
                Some(Scope::All) => {
                    hold.let_out.iter().for_each(|thread| covers.entry(*thread).or_insert(everyone).of_all -= 1)
                }
                None => {}
            }
        }
        let mut each: BTreeMap<_, _> = covers.into_iter().map(|(thread, cover)| (thread, self.count(cover))).collect();
        let claimed = self.holds.values().filter(|hold| matches!(hold.state, State::Awaited(_) | State::Borrowed));
        for &thread in claimed.flat_map(|hold| &hold.thread).chain(self.leases.keys()).chain(&self.kept_running) {
            each.insert(thread, self.wanted(thread));
        }
        let concerns = |hold: &Hold, thread| hold.thread == Some(thread) || hold.let_out.contains(&thread);
        self.ended.retain(|thread| self.holds.values().any(|hold| concerns(hold, *thread)));
        for thread in &self.ended {
            each.entry(*thread).and_modify(|count| *count = 1.max(*count));
        }
        self.counts.reach(self.count(everyone), each)
    }

    fn wanted(&self, thread: ThreadId) -> i32 {
        let lease = self.leases.get(&thread);
        let counts =
            |hold: &&Hold| lease != Some(&Leased::Invoking) || matches!(hold.state, State::Pause | State::Nested);
        let cover = self.covering(thread).map(|(_, hold)| hold).filter(counts).fold(Cover::default(), Cover::with);
        self.count(cover).max(i32::from(lease == Some(&Leased::Reading)))
    }

    /// Suspending a virtual thread as it ends kills the JVM, so a pause sends nothing where all are suspended already.
    fn count(&self, Cover { of_all, pauses, others }: Cover) -> i32 {
        if self.has_virtual_threads && of_all > 0 { 1 + others } else { of_all + pauses + others }
    }

    pub(super) fn covering(&self, thread: ThreadId) -> impl Iterator<Item = (HoldId, &Hold)> {
        let is_exempt = self.is_ours(thread);
        let covers = move |hold: &Hold| match hold.scope {
            Some(Scope::All) => !is_exempt && !hold.let_out.contains(&thread),
            scope => scope == Some(Scope::Thread(thread)),
        };
        self.holds.iter().filter(move |(_, hold)| covers(hold)).map(|(id, hold)| (*id, hold))
    }

    /// Whether the thread works for Hotproof, and not for the program.
    fn is_ours(&self, thread: ThreadId) -> bool {
        let claims =
            |hold: &Hold| hold.thread == Some(thread) && matches!(hold.state, State::Awaited(_) | State::Borrowed);
        self.kept_running.contains(&thread) || self.holds.values().any(claims)
    }

    pub fn is_suspended(&self, thread: ThreadId) -> bool {
        self.wanted(thread) > 0
    }

    pub fn receive(&mut self, set: &EventSet) -> Arrival {
        let thread = set.thread();
        let scope = match (set.policy, thread) {
            (SuspendPolicy::None, _) => None,
            (SuspendPolicy::EventThread, Some(thread)) => Some(Scope::Thread(thread)),
            // With no thread to suspend, the JVM suspends them all.
            _ => Some(Scope::All),
        };
        self.arrivals += 1;
        scope.into_iter().for_each(|scope| self.counts.add(scope, 1));
        let has = |wanted: fn(&Detail) -> bool| set.events.iter().any(|event| wanted(&event.detail));
        self.vm_started |= has(|detail| *detail == Detail::VmStart);
        self.vm_exited |= has(|detail| *detail == Detail::VmDeath);
        self.ended.extend(thread.filter(|_| scope.is_some() && has(|detail| *detail == Detail::ThreadDeath)));
        let is_awaited = |hold: &&mut Hold| match &hold.state {
            State::Awaited(places) if hold.thread == thread => set
                .events
                .iter()
                .any(|it| it.detail == Detail::Breakpoint && places.iter().any(|at| it.location == Some(*at))),
            _ => false,
        };
        if let Some(claim) = self.holds.values_mut().find(is_awaited) {
            (claim.scope, claim.state) = (thread.map(Scope::Thread), State::Borrowed);
            return Arrival::Settled;
        }
        let is_ours = thread.is_some_and(|thread| self.is_ours(thread));
        if self.leaving || (is_ours && !has(|detail| matches!(detail, Detail::ClassPrepare(_)))) {
            return Arrival::Settled;
        }
        if has(|detail| *detail == Detail::VmStart) {
            if scope.is_some() {
                self.add(scope, thread, State::Stop(Stopped::new(Cause::vm_start())));
            }
            return Arrival::Settled;
        }
        let is_widened = set.events.iter().any(|event| self.widened.contains(&event.request));
        let scope = scope.map(|own| if is_widened { Scope::All } else { own });
        match thread.filter(|thread| self.is_invoking(*thread)) {
            Some(own) => Arrival::Nested(self.add(scope.map(|_| Scope::Thread(own)), thread, State::Nested)),
            None => Arrival::Queued(self.add(scope, thread, State::Queued)),
        }
    }

    /// Has all threads held as soon as an event of this request arrives.
    pub fn widen(&mut self, request: RequestId) {
        self.widened.insert(request);
        if self.widened.len() > MOST_WIDENED {
            self.widened.pop_first();
        }
    }

    /// False when the set has been released while it waited.
    pub fn begin(&mut self, id: HoldId) -> bool {
        let state = State::Processing { generation: self.generation };
        self.holds.get_mut(&id).map(|hold| hold.state = state).is_some()
    }

    /// Ends any hold but a stop, which only a client releases.
    pub fn release(&mut self, id: HoldId) {
        if self.holds.get(&id).is_some_and(|hold| !matches!(hold.state, State::Stop(_))) {
            self.holds.remove(&id);
        }
    }

    /// Releases the unprocessed sets that hold a thread, if nothing else does, and gives their threads.
    pub fn cancel_sets_holding(&mut self, thread: ThreadId) -> Vec<Option<ThreadId>> {
        let queued = self.covering(thread).map(|(id, hold)| matches!(hold.state, State::Queued).then_some(id));
        let ids: Vec<_> = queued.collect::<Option<_>>().unwrap_or_default();
        ids.iter().filter_map(|id| self.holds.remove(id)).map(|hold| hold.thread).collect()
    }

    /// A virtual thread may be ending, when suspending it by itself would kill the JVM. So it is paused with all others.
    pub fn pause(&mut self, scope: Scope) -> HoldId {
        match scope {
            Scope::Thread(thread) if !self.may_end_as_virtual(thread) => {
                self.add(Some(scope), Some(thread), State::Pause)
            }
            _ => self.add(Some(Scope::All), None, State::Pause),
        }
    }

    pub fn may_be_virtual(&self, thread: ThreadId) -> bool {
        self.has_virtual_threads && !self.platform_threads.contains(&thread) && !self.is_ours(thread)
    }

    fn may_end_as_virtual(&self, thread: ThreadId) -> bool {
        let has_own_hold = || self.covering(thread).any(|(_, hold)| hold.thread == Some(thread));
        self.may_be_virtual(thread) && !self.is_leased(thread) && !has_own_hold()
    }

    /// Claims the thread's next stop at one of `places`. `None` while it is someone else's, and once we are leaving.
    pub fn claim(&mut self, thread: ThreadId, places: Vec<Location>) -> Option<HoldId> {
        let is_taken =
            self.holds.values().any(|hold| hold.thread == Some(thread) && !matches!(hold.state, State::Pause));
        let is_free = !is_taken && !self.leases.contains_key(&thread) && !self.leaving;
        is_free.then(|| self.add(None, Some(thread), State::Awaited(places)))
    }

    pub fn has_ended(&self, thread: ThreadId) -> bool {
        self.ended.contains(&thread)
    }

    pub fn is_borrowed(&self, id: HoldId) -> bool {
        self.holds.get(&id).is_some_and(|hold| matches!(hold.state, State::Borrowed))
    }

    pub fn is_leased(&self, thread: ThreadId) -> bool {
        self.leases.contains_key(&thread)
    }

    pub fn is_invoking(&self, thread: ThreadId) -> bool {
        self.leases.get(&thread) == Some(&Leased::Invoking)
    }

    pub fn manually_held(&self) -> Vec<ThreadId> {
        self.holds
            .values()
            .filter(|hold| matches!(hold.state, State::Manual(_)))
            .filter_map(|hold| hold.thread)
            .collect()
    }

    pub fn invoking_threads(&self) -> Vec<ThreadId> {
        self.leases.keys().copied().filter(|thread| self.is_invoking(*thread)).collect()
    }

    /// Takes a suspended thread for one user, and says whether it can run methods: only one that its own event stopped
    /// can. `None` when it is running or taken.
    pub fn lease(&mut self, thread: ThreadId) -> Option<bool> {
        if self.is_leased(thread) || !self.is_suspended(thread) {
            return None;
        }
        self.leases.insert(thread, Leased::Reading);
        let stopped_it = |(_, hold): (HoldId, &Hold)| match &hold.state {
            State::Processing { .. } | State::Borrowed => hold.thread == Some(thread),
            State::Stop(stop) => hold.thread == Some(thread) && stop.cause.location.is_some(),
            _ => false,
        };
        Some(self.covering(thread).any(stopped_it))
    }

    pub fn end_lease(&mut self, thread: ThreadId) {
        self.leases.remove(&thread);
    }

    /// Lifts the thread's other holds. The invocation must be sent straight after these commands, and takes the last
    /// count itself. `None` while the thread runs another, and once we are leaving.
    pub fn begin_invocation(&mut self, thread: ThreadId) -> Option<Vec<Order>> {
        *self.leases.get_mut(&thread).filter(|lease| **lease == Leased::Reading && !self.leaving)? = Leased::Invoking;
        self.counts.add(Scope::Thread(thread), -1);
        Some(self.orders())
    }

    pub fn end_invocation(&mut self, thread: ThreadId) {
        self.counts.add(Scope::Thread(thread), 1);
        self.leases.insert(thread, Leased::Reading);
    }

    /// Releases all that the program waits on. From now on nothing is begun that would make the JVM suspend a thread.
    pub fn leave(&mut self) {
        self.leaving = true;
        self.steps.clear();
        self.holds.retain(|_, hold| matches!(hold.state, State::Awaited(_) | State::Borrowed | State::Pause));
    }

    pub fn is_leaving(&self) -> bool {
        self.leaving
    }

    /// Whether every set that has arrived has been handled.
    pub fn is_idle(&self) -> bool {
        !self.holds.values().any(|hold| matches!(hold.state, State::Queued | State::Processing { .. }))
    }

    /// Whether no thread is about to be suspended by the JVM.
    pub fn is_settled(&self) -> bool {
        self.invoking_threads().is_empty() && !self.holds.values().any(|hold| matches!(hold.state, State::Awaited(_)))
    }

    pub(super) fn add(&mut self, scope: Option<Scope>, thread: Option<ThreadId>, state: State) -> HoldId {
        let id = self.new_id();
        self.holds.insert(id, Hold { scope, thread, state, let_out: BTreeSet::new() });
        id
    }

    pub(super) fn new_id(&mut self) -> HoldId {
        self.last_id += 1;
        HoldId(self.last_id)
    }
}
