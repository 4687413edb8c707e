//! Keeping breakpoints through a hot swap. Redefining a class kills them with no event, and moves their lines.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use hotproof_api::swap::Reenterable;
use hotproof_jdwp::commands::{Frame, vm};
use hotproof_jdwp::{EventSet, MethodId, SuspendPolicy};
use tokio::sync::RwLockWriteGuard;

use super::stepping::{Step, poppable};
use super::{Desk, count};
use crate::breakpoints::{Entry, Target, top_level};
use crate::error::Result;
use crate::session::Session;
use crate::suspension::{Hold, Ledger, Scope};

/// A paused thread may hold a lock that the swap needs.
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// For each swapped class, where each of its old lines has gone.
pub type MovedLines = HashMap<String, BTreeMap<u32, u32>>;

impl Desk {
    /// Redefines the classes in `moved`. Where they have breakpoints or steps, the program is paused meanwhile, so
    /// that no hit falls between the old requests and the new. `took` says from the swap's outcome whether the JVM changed.
    pub(super) async fn rebinding<T>(
        &self,
        moved: &MovedLines,
        swap: impl Future<Output = T>,
        took: impl Fn(&T) -> bool,
    ) -> T {
        let is_affected = |entry: &Entry| entry.roots.iter().any(|root| is_swapped(moved, root));
        let _under_way = self.swaps.read().await;
        let session = self.attached();
        let is_bound =
            self.table.lock().await.entries.values().any(|it| is_affected(it) && !it.binding.sites.is_empty());
        let is_stepped = self.steps.lock().await.values().any(|step| steps_in(moved, step));
        let mut pause = None;
        if let Some(session) = session.as_ref().filter(|_| is_bound || is_stepped) {
            pause = Some(pause_and_settle(session).await);
            self.table
                .lock()
                .await
                .entries
                .values_mut()
                .filter(|it| is_affected(it))
                .for_each(|it| it.binding.leave_sites());
        }
        let mut swap = std::pin::pin!(swap);
        let outcome = match tokio::time::timeout(LONGEST_PAUSE, &mut swap).await {
            Ok(outcome) => {
                self.shorten_steps(|step| steps_in(moved, step), true).await;
                outcome
            }
            Err(_) => {
                self.shorten_steps(|step| steps_in(moved, step), false).await;
                pause.take();
                swap.await
            }
        };
        let mut table = self.table.lock().await;
        if took(&outcome) {
            for entry in table.entries.values_mut().filter(|entry| is_affected(entry)) {
                self.follow(entry, moved).await;
            }
        }
        if let Some(session) = session {
            session.cache.forget();
            // It can fail only for a JVM that has gone.
            let _ = Self::bind_afresh(&mut table, &session, is_affected).await;
        }
        outcome
    }

    /// Runs the loading of the agent. That replaces the methods which it hooks, and nothing says beforehand which.
    pub async fn through_agent_load<T>(&self, load: impl Future<Output = T>) -> T {
        let _under_way = self.swaps.read().await;
        let compares_lines = |step: &Step| step.line_class().is_some();
        let is_stepped = self.steps.lock().await.values().any(compares_lines);
        if let Some(session) = self.attached().filter(|_| is_stepped) {
            let _pause = pause_and_settle(&session).await;
            self.shorten_steps(compares_lines, false).await;
        }
        load.await
    }

    async fn shorten_steps(&self, is_at_risk: impl Fn(&Step) -> bool, only_if_replaced: bool) {
        let Some(session) = self.attached() else { return };
        for (thread, step) in self.steps.lock().await.iter_mut().filter(|(_, step)| is_at_risk(step)) {
            // A step that cannot be asked for again never lands, which a wait reports.
            let _ = step.shorten(&session, *thread, only_if_replaced).await;
        }
    }

    /// A swap that began with no breakpoints in its classes has not paused the program, so one that was added meanwhile
    /// would die with the old code and miss hits. This waits for a swap no longer than a swap pauses.
    pub(super) async fn between_swaps(&self) -> Option<RwLockWriteGuard<'_, ()>> {
        tokio::time::timeout(LONGEST_PAUSE, self.swaps.write()).await.ok()
    }

    /// An event from before a swap names its method by an id that the new code has taken over. If that method changed,
    /// the event gets the place of its thread's frame, so that nothing is read there by the new code's tables.
    pub(super) async fn relocate_if_late(&self, session: &Session, set: &mut EventSet) -> Result<()> {
        let Some(thread) = set.thread().filter(|_| set.policy != SuspendPolicy::None) else { return Ok(()) };
        let is_own = |entry: &Entry| set.events.iter().any(|event| entry.binding.had_site(event.request));
        if !self.table.lock().await.entries.values().any(is_own) {
            return Ok(());
        }
        let frames = session.suspensions.glimpse(thread).await?;
        if let Some(top) = frames.first().filter(|frame| frame.location.method == MethodId::NULL) {
            set.events.iter_mut().flat_map(|event| &mut event.location).for_each(|at| *at = top.location);
        }
        Ok(())
    }

    async fn follow(&self, entry: &mut Entry, moved: &MovedLines) {
        let Some(source) = entry.source.take() else { return };
        entry.source = self.sources().of_class(&entry.spec.class_name, None).await;
        // A line that was chosen after the edit is a line of the new code already.
        let chosen_after_edit = source.is_newer && entry.source.as_ref().is_some_and(|now| now.text == source.text);
        if let Target::Line { line, .. } = &mut entry.spec.target
            && !chosen_after_edit
        {
            let own = moved.iter().filter(|(name, _)| entry.roots.iter().any(|root| root == top_level(name)));
            let before = source.excerpt(*line, usize::MAX);
            let next = source.text.lines().skip(*line as usize);
            *line = own.filter_map(|(_, lines)| lines.get(line)).min().copied().unwrap_or(*line);
            let after = entry.source.as_ref().and_then(|now| now.excerpt(*line, usize::MAX));
            entry.has_slipped = after != before && next.map(str::trim).any(|text| after.as_deref() == Some(text));
        }
    }

    /// Call when the JVM is known to run the sources as they are now.
    pub async fn sources_are_current(&self) {
        for entry in
            self.table.lock().await.entries.values_mut().filter(|it| it.source.as_ref().is_some_and(|it| it.is_newer))
        {
            entry.source = self.sources().of_class(&entry.spec.class_name, None).await;
        }
    }

    /// For each stopped thread that is inside replaced code, its outermost such frame that can be popped.
    pub async fn reenterable(&self) -> Vec<Reenterable> {
        match self.attached() {
            Some(session) => old_frames(&session).await.unwrap_or_default(),
            None => Vec::new(),
        }
    }
}

/// Pauses all threads, and waits for the events that they had raised to be handled.
async fn pause_and_settle(session: &Session) -> Hold {
    let pause = session.suspensions.pause(Scope::All);
    let _ = session.send(vm::Version {}).await;
    let _ = tokio::time::timeout(LONGEST_PAUSE, session.suspensions.wait_until(Ledger::is_idle)).await;
    pause
}

fn is_swapped(moved: &MovedLines, class_name: &str) -> bool {
    moved.keys().any(|name| top_level(name) == top_level(class_name))
}

fn steps_in(moved: &MovedLines, step: &Step) -> bool {
    step.line_class().is_some_and(|class_name| is_swapped(moved, class_name))
}

async fn old_frames(session: &Session) -> Result<Vec<Reenterable>> {
    let mut found = Vec::new();
    let stops = session
        .suspensions
        .read(|ledger| ledger.stops().into_iter().filter(|it| ledger.is_standing(it)).collect::<Vec<_>>());
    for stop in stops {
        let frames = session.suspensions.glimpse(stop.thread).await?;
        let is_old = |frame: &Frame| frame.location.method == MethodId::NULL;
        if !frames.iter().any(is_old) {
            continue;
        }
        let poppable = poppable(session, stop.thread, &frames).await?.unwrap_or(0);
        let Some(index) = frames[..poppable].iter().rposition(is_old) else { continue };
        found.push(Reenterable {
            thread_id: session.handles.of_thread(stop.thread),
            thread_name: stop.cause.thread_name.clone(),
            frame_index: count(index),
            class_name: session.class(frames[index].location.class).await?.name.clone(),
        });
    }
    Ok(found)
}
