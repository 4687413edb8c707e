//! The ledger against a model of a JVM, over random interleavings. Commands and events cross on the wire in any way.

use std::collections::{BTreeSet, VecDeque};

use hotproof_api::ClientId;
use hotproof_api::backend::ClientKind;
use hotproof_api::debug::StopCause;
use hotproof_jdwp::{
    ClassId, Detail, Event, EventSet, Location, MethodId, RequestId, SuspendPolicy, ThreadId, TypeTag,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::counts::{Order, Scope};
use super::ledger::{Arrival, HoldId, Ledger};
use super::stops::Cause;

const THREADS: usize = 4;
const AGENT: ThreadId = ThreadId(3);
const WIDENED: RequestId = RequestId(2);
const CLIENTS: [ClientId; 2] = [ClientId::TERMINAL, ClientId { kind: ClientKind::Mcp, number: 1 }];
const PLACE: Location = Location { tag: TypeTag::Class, class: ClassId(1), method: MethodId(1), index: 0 };

fn breakpoint(policy: SuspendPolicy, thread: ThreadId) -> EventSet {
    let event =
        Event { request: RequestId(1), thread: Some(thread), location: Some(PLACE), detail: Detail::Breakpoint };
    EventSet { policy, events: vec![event] }
}

fn cause(owner: ClientId) -> Cause {
    Cause::new(StopCause::Breakpoint, Some(owner), Some(PLACE))
}

enum Command {
    Order(Order),
    Invoke(ThreadId),
}

#[derive(Default)]
struct World {
    /// The JVM's counts: one for each thread, and last that of a thread which starts now.
    counts: [i32; THREADS + 1],
    invoking: BTreeSet<ThreadId>,
    /// How often each thread has been free to run the program's own code.
    runs: [u32; THREADS],
    commands: VecDeque<Command>,
    sets: VecDeque<EventSet>,
    replies: VecDeque<ThreadId>,

    ledger: Ledger,
    queued: VecDeque<(HoldId, ThreadId)>,
    /// Each with whether a reset has come since it began.
    processing: Vec<(HoldId, ThreadId, bool)>,
    /// Nested sets and pauses.
    transient: Vec<HoldId>,
    leases: Vec<(ThreadId, bool)>,
    /// Each stop, with how often its thread had run when it was published.
    stops: Vec<(HoldId, ThreadId, u32)>,
    presented: BTreeSet<(HoldId, ClientId)>,
}

impl World {
    fn count(&mut self, scope: Scope, step: i32) {
        let is_second = scope == Scope::All && step > 0 && self.counts[THREADS] > 0;
        assert!(!(is_second && self.ledger.has_virtual_threads), "a virtual thread would be counted, and run on");
        for index in
            (0..=THREADS).filter(|index| scope == Scope::All || scope == Scope::Thread(ThreadId(*index as u64)))
        {
            self.counts[index] += step;
            assert!(self.counts[index] >= 0, "a resume met a count of zero, and so would eat a later stop");
            if self.counts[index] == 0 && index < THREADS && !self.invoking.contains(&ThreadId(index as u64)) {
                self.runs[index] += 1;
            }
        }
    }

    fn carry_out_command(&mut self) {
        match self.commands.pop_front() {
            Some(Command::Order(Order::Suspend(scope))) => self.count(scope, 1),
            Some(Command::Order(Order::Resume(scope))) => self.count(scope, -1),
            Some(Command::Invoke(thread)) => {
                self.invoking.insert(thread);
                self.count(Scope::Thread(thread), -1);
            }
            None => {}
        }
    }

    fn raise(&mut self, thread: ThreadId, policy: SuspendPolicy) {
        if self.counts[thread.0 as usize] == 0 {
            let is_widened = policy == SuspendPolicy::All && self.ledger.has_virtual_threads;
            let policy = if is_widened { SuspendPolicy::EventThread } else { policy };
            let mut set = breakpoint(policy, thread);
            set.events[0].request = if is_widened { WIDENED } else { set.events[0].request };
            self.sets.push_back(set);
            match policy {
                SuspendPolicy::All => self.count(Scope::All, 1),
                SuspendPolicy::EventThread => self.count(Scope::Thread(thread), 1),
                SuspendPolicy::None => {}
            }
        }
    }

    fn finish_invocation(&mut self, thread: ThreadId) {
        if self.counts[thread.0 as usize] == 0 && self.invoking.remove(&thread) {
            self.count(Scope::Thread(thread), 1);
            self.replies.push_back(thread);
        }
    }

    fn receive_set(&mut self) {
        let Some(set) = self.sets.pop_front() else { return };
        match self.ledger.receive(&set) {
            Arrival::Queued(id) => self.queued.push_back((id, set.thread().unwrap())),
            Arrival::Nested(id) => self.transient.push(id),
            Arrival::Settled => {}
        }
    }

    fn conclude(&mut self, stops: bool, all_threads: bool, owner: ClientId) {
        let Some((id, thread, is_stale)) = self.processing.pop() else { return };
        let suspends = self.ledger.holds[&id].scope.is_some();
        if stops {
            let published = self.ledger.publish(id, all_threads, cause(owner));
            assert_eq!(published, suspends && !is_stale, "only a set from before a reset may fail to become a stop");
            self.stops.extend(published.then_some((id, thread, self.runs[thread.0 as usize])));
        }
        self.ledger.release(id);
    }

    /// A client's general release may end only the stops that it has been shown.
    fn release_as(&mut self, client: ClientId, release: impl FnOnce(&mut Ledger)) {
        let unseen = self.ledger.stops().into_iter().filter(|stop| !self.presented.contains(&(stop.id, client)));
        let unseen: Vec<_> = unseen.filter(|stop| self.ledger.is_standing(stop)).collect();
        release(&mut self.ledger);
        assert!(unseen.iter().all(|stop| self.ledger.is_standing(stop)), "a stop was resumed unseen");
    }

    fn wait(&mut self, client: ClientId, only: Option<ThreadId>) {
        match self.ledger.unseen(client).into_iter().find(|stop| only.is_none_or(|thread| thread == stop.thread)) {
            Some(stop) => assert!(self.ledger.present(stop.id, client) && self.presented.insert((stop.id, client))),
            None => self.release_as(client, |ledger| ledger.release_for_wait(client, only)),
        }
    }

    fn step(&mut self, kind: u8, thread: ThreadId, flag: bool) {
        let client = CLIENTS[usize::from(flag)];
        match kind {
            0..=5 => self.carry_out_command(),
            6 | 7 => self.raise(thread, if flag { SuspendPolicy::All } else { SuspendPolicy::EventThread }),
            8 => self.raise(thread, SuspendPolicy::None),
            9 => self.finish_invocation(thread),
            10..=12 => self.receive_set(),
            13 => self.replies.pop_front().into_iter().for_each(|thread| self.ledger.end_invocation(thread)),
            14 | 15 => {
                let begun = self.queued.pop_front().filter(|(id, _)| self.ledger.begin(*id));
                self.processing.extend(begun.map(|(id, thread)| (id, thread, false)));
            }
            16 | 17 => self.conclude(thread.0 > 0, flag, client),
            18 => self.transient.pop().into_iter().for_each(|id| self.ledger.release(id)),
            19 => self.transient.push(self.ledger.pause(if flag { Scope::All } else { Scope::Thread(thread) })),
            20 | 21 => self.leases.extend(self.ledger.lease(thread).map(|can_invoke| (thread, can_invoke))),
            22 | 23 if self.leases.contains(&(thread, true)) => {
                if let Some(orders) = self.ledger.begin_invocation(thread) {
                    self.commands.extend(orders.into_iter().map(Command::Order).chain([Command::Invoke(thread)]));
                }
            }
            24 if !self.ledger.is_invoking(thread) => {
                self.leases.retain(|lease| lease.0 != thread);
                self.ledger.end_lease(thread);
            }
            25 | 26 => self.wait(client, None),
            27 => self.wait(client, Some(thread)),
            28 => self.release_as(client, |ledger| _ = ledger.resume(client)),
            29 => self.release_as(client, |ledger| _ = ledger.resume_thread(thread, client)),
            30 if thread != AGENT => drop(self.ledger.hold(thread, client)),
            31 if self.ledger.is_held(thread) => drop(self.ledger.begin_step(thread, client)),
            32 => drop(self.ledger.cancel_sets_holding(thread)),
            33 if flag => drop(self.ledger.release_own(CLIENTS[thread.0 as usize % 2])),
            34 if flag && thread.0 == 0 => {
                self.ledger.reset(client);
                self.processing.iter_mut().for_each(|set| set.2 = true);
            }
            _ => {}
        }
        self.commands.extend(self.ledger.orders().into_iter().map(Command::Order));
        self.check();
    }

    fn check(&self) {
        for stop in self.ledger.stops().iter().filter(|stop| self.ledger.is_standing(stop)) {
            let (.., runs) = self.stops.iter().find(|known| known.0 == stop.id).unwrap();
            assert_eq!(self.runs[stop.thread.0 as usize], *runs, "a thread ran on while its stop stood");
        }
        if !(self.commands.is_empty() && self.sets.is_empty() && self.replies.is_empty()) {
            return;
        }
        for thread in (0..THREADS as u64).map(ThreadId) {
            let is_suspended = self.counts[thread.0 as usize] > 0;
            assert_eq!(is_suspended, self.ledger.is_suspended(thread), "{thread:?}");
            assert!(
                !is_suspended || !self.transient.is_empty() || !self.invoking.contains(&thread),
                "a call is held up"
            );
            assert!(is_suspended || !self.ledger.is_held(thread) || self.invoking.contains(&thread));
        }
        assert!(!self.ledger.is_held(AGENT));
    }

    /// Lets everything that is under way finish, and the clients leave.
    fn wind_down(&mut self) {
        for _ in 0..400 {
            for (kind, thread) in
                [(0, 0), (0, 0), (0, 0), (0, 0), (10, 0), (13, 0), (14, 0), (16, 0), (18, 0), (33, 0), (33, 1)]
            {
                self.step(kind, ThreadId(thread), true);
            }
            for thread in (0..THREADS as u64).map(ThreadId) {
                [9, 24].into_iter().for_each(|kind| self.step(kind, thread, true));
            }
            if self.ledger.holds.is_empty()
                && self.leases.is_empty()
                && self.commands.is_empty()
                && self.sets.is_empty()
            {
                return;
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_suspension_is_released_once_and_no_stop_is_lost_or_resumed_unseen(
        steps in prop::collection::vec((0..35u8, 0..THREADS as u64, any::<bool>()), 0..400),
        has_virtual_threads in any::<bool>(),
    ) {
        let mut world = World::default();
        world.ledger.has_virtual_threads = has_virtual_threads;
        world.ledger.widen(WIDENED);
        world.ledger.kept_running.insert(AGENT);
        for (kind, thread, flag) in steps {
            world.step(kind, ThreadId(thread), flag);
        }
        world.wind_down();
        prop_assert_eq!(world.counts, [0; THREADS + 1]);
    }
}

#[test]
fn a_thread_at_its_death_event_stays_suspended_when_it_is_let_out_of_a_stop() {
    let (mut ledger, dying, other) = (Ledger::default(), ThreadId(1), ThreadId(2));
    ledger.has_virtual_threads = true;
    let mut death = breakpoint(SuspendPolicy::EventThread, dying);
    death.events[0].detail = Detail::ThreadDeath;
    let [Arrival::Queued(stop), Arrival::Queued(end)] =
        [breakpoint(SuspendPolicy::EventThread, other), death].map(|set| ledger.receive(&set))
    else {
        panic!("both sets wait for the dispatcher");
    };
    assert!(ledger.begin(stop) && ledger.publish(stop, true, cause(CLIENTS[0])));
    assert_eq!(ledger.orders(), [Order::Suspend(Scope::All), Order::Resume(Scope::Thread(other))]);

    ledger.begin_step(dying, CLIENTS[0]);
    ledger.release(end);
    assert_eq!(ledger.orders(), [Order::Resume(Scope::Thread(dying))], "one of its two counts is left");
    ledger.reset(CLIENTS[0]);
    assert_eq!(ledger.orders(), [Order::Resume(Scope::All)]);
}

#[test]
fn a_running_thread_that_may_be_virtual_is_paused_with_all_others() {
    let (mut ledger, listed, stopped, unknown) = (Ledger::default(), ThreadId(1), ThreadId(2), ThreadId(3));
    ledger.has_virtual_threads = true;
    ledger.platform_threads.insert(listed);
    ledger.receive(&breakpoint(SuspendPolicy::EventThread, stopped));
    for (thread, scope) in [(listed, Scope::Thread(listed)), (stopped, Scope::Thread(stopped)), (unknown, Scope::All)] {
        let pause = ledger.pause(Scope::Thread(thread));
        assert_eq!(ledger.orders(), [Order::Suspend(scope)]);
        ledger.release(pause);
        assert_eq!(ledger.orders(), [Order::Resume(scope)]);
    }
}

#[test]
fn a_claim_gets_one_stop_of_its_thread_and_leaving_waits_for_it() {
    let (mut ledger, thread) = (Ledger::default(), ThreadId(1));
    let claim = ledger.claim(thread, vec![PLACE]).unwrap();
    assert_eq!(ledger.claim(thread, vec![PLACE]), None);
    assert!(!ledger.is_settled());
    assert_eq!(ledger.receive(&breakpoint(SuspendPolicy::EventThread, thread)), Arrival::Settled);
    assert_eq!((ledger.orders(), ledger.lease(thread)), (vec![], Some(true)));
    assert_eq!(ledger.begin_invocation(thread), Some(vec![]));

    ledger.leave();
    assert!(!ledger.is_settled());
    ledger.end_invocation(thread);
    assert!(ledger.is_settled());
    assert_eq!((ledger.begin_invocation(thread), ledger.claim(ThreadId(2), vec![PLACE])), (None, None));
    ledger.end_lease(thread);
    ledger.release(claim);
    assert_eq!(ledger.orders(), [Order::Resume(Scope::Thread(thread))]);
}
