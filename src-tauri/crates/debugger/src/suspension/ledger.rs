//! Who owns each suspension. A JVM keeps one count per thread whatever the cause, so every suspension has one owner
//! and is answered by exactly one resume. This is a pure state machine: it says what to resume and sends nothing.

use std::collections::HashMap;

use hotproof_jdwp::{Event, EventSet, Location, SuspendPolicy, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HoldId(u64);

#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "the target stays suspended until this is sent"]
pub enum Resume {
    Nothing,
    Thread(ThreadId),
    All,
}

#[derive(Debug, PartialEq)]
enum State {
    /// We suspended the thread wherever it was. Its frames can be read.
    Paused,
    /// The thread is running, and is wanted when it stops at one of these places.
    Awaited(Vec<Location>),
    /// Its own event suspended the thread, so it can run methods.
    Stopped,
    /// It runs a method and will suspend itself again. A resume sent now would be lost, so a release has to wait.
    Invoking { released: bool },
}

#[derive(Debug, Default)]
pub struct Ledger {
    holds: HashMap<HoldId, (ThreadId, State)>,
    last_id: u64,
    pub vm_started: bool,
    leaving: bool,
}

impl Ledger {
    /// Records a suspension that the caller is about to ask for.
    pub fn pause(&mut self, thread: ThreadId) -> HoldId {
        self.add(thread, State::Paused)
    }

    /// Claims the thread's next stop at one of `places`. `None` while it is someone else's, and once we are leaving.
    pub fn claim(&mut self, thread: ThreadId, places: Vec<Location>) -> Option<HoldId> {
        let is_taken = self.holds.values().any(|(held, state)| *held == thread && *state != State::Paused);
        (!is_taken && !self.leaving).then(|| self.add(thread, State::Awaited(places)))
    }

    /// Gives the set's suspension to the claim that waits for it, or lets it go.
    pub fn receive(&mut self, set: &EventSet) -> Resume {
        self.vm_started |= set.events.iter().any(|event| matches!(event, Event::VmStart { .. }));
        let thread = match (set.policy, set.events.iter().find_map(Event::thread)) {
            (SuspendPolicy::None, _) => return Resume::Nothing,
            // With no thread to suspend, the JVM suspends them all.
            (SuspendPolicy::All, _) | (SuspendPolicy::EventThread, None) => return Resume::All,
            (SuspendPolicy::EventThread, Some(thread)) => thread,
        };
        let stops_at = |places: &[Location]| {
            set.events
                .iter()
                .any(|event| matches!(event, Event::Breakpoint { location, .. } if places.contains(location)))
        };
        for (held, state) in self.holds.values_mut() {
            if *held == thread && matches!(state, State::Awaited(places) if stops_at(places)) {
                *state = State::Stopped;
                return Resume::Nothing;
            }
        }
        Resume::Thread(thread)
    }

    pub fn is_stopped(&self, hold: HoldId) -> bool {
        matches!(self.holds.get(&hold), Some((_, State::Stopped)))
    }

    /// False when the thread is not stopped, and once we are leaving.
    pub fn begin_invocation(&mut self, hold: HoldId) -> bool {
        let Some((_, state @ State::Stopped)) = self.holds.get_mut(&hold).filter(|_| !self.leaving) else {
            return false;
        };
        *state = State::Invoking { released: false };
        true
    }

    pub fn end_invocation(&mut self, hold: HoldId) -> Resume {
        let Some((_, state @ State::Invoking { .. })) = self.holds.get_mut(&hold) else { return Resume::Nothing };
        match std::mem::replace(state, State::Stopped) {
            State::Invoking { released: true } => self.release(hold),
            _ => Resume::Nothing,
        }
    }

    pub fn release(&mut self, hold: HoldId) -> Resume {
        if let Some((_, State::Invoking { released })) = self.holds.get_mut(&hold) {
            *released = true;
            return Resume::Nothing;
        }
        match self.holds.remove(&hold) {
            Some((thread, State::Paused | State::Stopped)) => Resume::Thread(thread),
            _ => Resume::Nothing,
        }
    }

    /// From now on nothing is begun that would make the JVM suspend a thread by itself.
    pub fn leave(&mut self) {
        self.leaving = true;
    }

    /// Whether no thread is about to be suspended by the JVM.
    pub fn is_settled(&self) -> bool {
        self.holds.values().all(|(_, state)| matches!(state, State::Paused | State::Stopped))
    }

    fn add(&mut self, thread: ThreadId, state: State) -> HoldId {
        self.last_id += 1;
        self.holds.insert(HoldId(self.last_id), (thread, state));
        HoldId(self.last_id)
    }
}

#[cfg(test)]
mod tests {
    use hotproof_jdwp::{ClassId, MethodId, RequestId, TypeTag};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const THREADS: usize = 3;

    fn place(index: i64) -> Location {
        Location { tag: TypeTag::Class, class: ClassId(1), method: MethodId(1), index }
    }

    fn stop(policy: SuspendPolicy, thread: ThreadId, index: i64) -> EventSet {
        EventSet { policy, events: vec![Event::Breakpoint { request: RequestId(1), thread, location: place(index) }] }
    }

    /// Moves a JVM's suspend counts by `step`. Going below zero means that someone else's suspension was resumed.
    fn count(counts: &mut [i32; THREADS], scope: Resume, step: i32) {
        match scope {
            Resume::Nothing => {}
            Resume::Thread(thread) => counts[thread.0 as usize] += step,
            Resume::All => counts.iter_mut().for_each(|count| *count += step),
        }
        assert!(counts.iter().all(|&count| count >= 0), "resumed too often: {counts:?}");
    }

    #[test]
    fn a_claim_gets_one_stop_of_its_thread_at_its_place() {
        let (mut ledger, thread, other) = (Ledger::default(), ThreadId(1), ThreadId(2));
        let hold = ledger.claim(thread, vec![place(0)]).unwrap();
        assert_eq!(ledger.claim(thread, vec![place(0)]), None);
        let mut receive = |thread, index| ledger.receive(&stop(SuspendPolicy::EventThread, thread, index));
        assert_eq!(receive(other, 0), Resume::Thread(other));
        assert_eq!(receive(thread, 1), Resume::Thread(thread));
        assert_eq!(receive(thread, 0), Resume::Nothing);
        assert_eq!(receive(thread, 0), Resume::Thread(thread));
        assert_eq!([ledger.release(hold), ledger.release(hold)], [Resume::Thread(thread), Resume::Nothing]);
    }

    #[test]
    fn leaving_waits_for_what_is_under_way_and_begins_nothing() {
        let (mut ledger, thread) = (Ledger::default(), ThreadId(1));
        let hold = ledger.claim(thread, vec![place(0)]).unwrap();
        assert!(!ledger.is_settled());
        assert_eq!(ledger.receive(&stop(SuspendPolicy::EventThread, thread, 0)), Resume::Nothing);
        assert!(ledger.is_settled() && ledger.begin_invocation(hold));
        ledger.leave();
        assert!(!ledger.is_settled());
        assert_eq!(ledger.end_invocation(hold), Resume::Nothing);
        assert!(ledger.is_settled() && !ledger.begin_invocation(hold));
        assert_eq!(ledger.claim(ThreadId(2), vec![place(0)]), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_suspension_is_resumed_exactly_once(
            steps in prop::collection::vec((0..8, 0..THREADS as u64, 0..2i64, any::<prop::sample::Index>()), 0..60)
        ) {
            let (mut ledger, mut counts, mut holds) = (Ledger::default(), [0; THREADS], Vec::new());
            let mut invoking = Vec::new();
            for (kind, thread, index, chosen) in steps {
                let thread = ThreadId(thread);
                let (suspended, resumed) = match kind {
                    0 => {
                        holds.push((ledger.pause(thread), thread));
                        (Resume::Thread(thread), Resume::Nothing)
                    }
                    1 => {
                        holds.extend(ledger.claim(thread, vec![place(index)]).map(|hold| (hold, thread)));
                        (Resume::Nothing, Resume::Nothing)
                    }
                    2 => (Resume::Thread(thread), ledger.receive(&stop(SuspendPolicy::EventThread, thread, index))),
                    3 => (Resume::All, ledger.receive(&stop(SuspendPolicy::All, thread, index))),
                    4 if !holds.is_empty() => (Resume::Nothing, ledger.release(chosen.get(&holds).0)),
                    5 if !holds.is_empty() && ledger.begin_invocation(chosen.get(&holds).0) => {
                        invoking.push(*chosen.get(&holds));
                        (Resume::Nothing, Resume::Thread(chosen.get(&holds).1))
                    }
                    6 if !invoking.is_empty() => {
                        let (hold, thread) = invoking.swap_remove(chosen.index(invoking.len()));
                        (Resume::Thread(thread), ledger.end_invocation(hold))
                    }
                    _ => (Resume::Nothing, ledger.receive(&stop(SuspendPolicy::None, thread, index))),
                };
                count(&mut counts, suspended, 1);
                count(&mut counts, resumed, -1);
                for (hold, thread) in &holds {
                    prop_assert!(!ledger.is_stopped(*hold) || counts[thread.0 as usize] > 0);
                }
            }
            for (hold, _) in holds {
                count(&mut counts, ledger.release(hold), -1);
            }
            for (hold, thread) in invoking {
                count(&mut counts, Resume::Thread(thread), 1);
                count(&mut counts, ledger.end_invocation(hold), -1);
            }
            prop_assert_eq!(counts, [0; THREADS]);
        }
    }
}
