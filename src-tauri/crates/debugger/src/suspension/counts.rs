//! The JVM's suspend counts as far as they are known, and the commands that take them to what is wanted.
//!
//! Whatever is not known yet, such as an event on its way, only adds to a count. So no resume meets a count of zero,
//! and the commands have the same effect in any order with what the JVM does by itself.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use hotproof_jdwp::ThreadId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Thread(ThreadId),
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Suspend(Scope),
    Resume(Scope),
}

#[derive(Debug, Default)]
pub struct Counts {
    /// Every thread has this count, one that starts now too.
    all: i32,
    /// How far a thread's own count is from that.
    offsets: BTreeMap<ThreadId, i32>,
}

impl Counts {
    /// Notes what the JVM has done, or is about to do, by itself.
    pub fn add(&mut self, scope: Scope, step: i32) {
        match scope {
            Scope::All => self.all += step,
            Scope::Thread(thread) => *self.offsets.entry(thread).or_default() += step,
        }
    }

    /// Threads that are not in `each` are to have the count `all`. Every suspend comes before any resume, so a thread
    /// that is to stay never runs, and releasing all threads takes nothing from one that was let out earlier.
    pub fn reach(&mut self, all: i32, each: BTreeMap<ThreadId, i32>) -> Vec<Order> {
        let mut wanted: BTreeMap<_, _> = each.into_iter().map(|(thread, count)| (thread, count - all)).collect();
        wanted.retain(|_, offset| *offset != 0);
        let mut steps = wanted.clone();
        for (thread, offset) in std::mem::replace(&mut self.offsets, wanted) {
            *steps.entry(thread).or_default() -= offset;
        }
        let for_all = (Scope::All, all - std::mem::replace(&mut self.all, all));
        let steps = || [for_all].into_iter().chain(steps.iter().map(|(thread, step)| (Scope::Thread(*thread), *step)));
        let suspends = steps().flat_map(|(scope, step)| repeat_n(Order::Suspend(scope), step.max(0) as usize));
        let resumes = steps().flat_map(|(scope, step)| repeat_n(Order::Resume(scope), (-step).max(0) as usize));
        suspends.chain(resumes).collect()
    }
}
