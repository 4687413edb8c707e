//! The events of a desk, newest last. Reading does not consume them.

use std::collections::VecDeque;

use hotproof_api::EpochMillis;
use hotproof_api::debug::{BreakpointId, EventType, Events, EventsCleared, EventsInput, HistoryEntry, ThreadRef};
use parking_lot::Mutex;

use super::{Desk, count};

const MAX_ENTRIES: usize = 10_000;
const MAX_SUMMARY: usize = 2_000;
const DEFAULT_COUNT: i32 = 20;
const MAX_COUNT: i32 = 100;

#[derive(Default)]
pub struct History(Mutex<Log>);

#[derive(Default)]
struct Log {
    entries: VecDeque<HistoryEntry>,
    last_number: u32,
    attaches: u32,
    dropped: u32,
}

impl History {
    pub fn attaches(&self) -> u32 {
        self.0.lock().attaches
    }

    pub fn last_number(&self) -> u32 {
        self.0.lock().last_number
    }

    pub fn begin_session(&self) -> u32 {
        let mut log = self.0.lock();
        log.attaches += 1;
        log.attaches
    }

    pub fn note(&self, event_type: EventType, summary: String) {
        self.add(event_type, summary, None, None);
    }

    pub fn add(
        &self,
        event_type: EventType,
        summary: String,
        breakpoint_id: Option<BreakpointId>,
        thread_id: Option<ThreadRef>,
    ) {
        self.add_at(EpochMillis::now(), event_type, summary, breakpoint_id, thread_id);
    }

    pub fn add_at(
        &self,
        time: EpochMillis,
        event_type: EventType,
        summary: String,
        breakpoint_id: Option<BreakpointId>,
        thread_id: Option<ThreadRef>,
    ) {
        let mut summary = hotproof_java::print::one_line(&summary);
        if let Some((end, _)) = summary.char_indices().nth(MAX_SUMMARY) {
            summary.replace_range(end.., "…");
        }
        let mut log = self.0.lock();
        log.last_number = log.last_number.saturating_add(1);
        let (number, session) = (log.last_number, log.attaches);
        log.entries.push_back(HistoryEntry { number, session, event_type, summary, time, breakpoint_id, thread_id });
        if log.entries.len() > MAX_ENTRIES {
            log.entries.pop_front();
            log.dropped = log.dropped.saturating_add(1);
        }
    }

    pub fn newest(&self, most: usize, wanted: impl Fn(&HistoryEntry) -> bool) -> Events {
        let log = self.0.lock();
        let matches: Vec<_> = log.entries.iter().filter(|entry| wanted(entry)).collect();
        let earlier = matches.len().saturating_sub(most);
        Events {
            events: matches[earlier..].iter().copied().cloned().collect(),
            earlier: count(earlier),
            dropped: log.dropped,
        }
    }

    pub fn clear(&self) -> u32 {
        let mut log = self.0.lock();
        (log.dropped, log.last_number) = (0, 0);
        count(std::mem::take(&mut log.entries).len())
    }
}

impl Desk {
    pub async fn events(&self, input: EventsInput) -> Events {
        self.read_probes().await;
        let most = input.count.filter(|count| *count > 0).unwrap_or(DEFAULT_COUNT).min(MAX_COUNT);
        self.history.newest(most as usize, |entry| {
            input.before.is_none_or(|before| entry.number < before)
                && input.breakpoint_id.is_none_or(|id| entry.breakpoint_id == Some(id))
        })
    }

    pub async fn clear_events(&self) -> EventsCleared {
        self.read_probes().await;
        EventsCleared { cleared: self.history.clear() }
    }
}
