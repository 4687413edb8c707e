//! A bounded list of records that counts what it drops.

use std::collections::VecDeque;

use hotproof_api::{
    EpochMillis, InvocationId,
    capture::{LogRecord, RecordFilter, SqlRecord},
};

use crate::work::count;

const MAX_RECORDS: usize = 20_000;
const MAX_BYTES: usize = 32 << 20;
pub const MAX_PER_REPLY: usize = 200;
const MAX_REPLY_BYTES: usize = 128 << 10;
const MAX_PER_SNAPSHOT: usize = 2_000;
const MAX_SNAPSHOT_BYTES: usize = 1 << 20;

pub trait Record: Clone {
    fn origin(&self) -> (EpochMillis, Option<&InvocationId>);
    /// What a keyword is looked for in.
    fn text(&self) -> &str;
    /// About the bytes that its text takes.
    fn size(&self) -> usize;

    fn matches(&self, filter: &RecordFilter) -> bool {
        let (timestamp, invocation) = self.origin();
        filter.since.is_none_or(|since| timestamp >= since)
            && filter.invocation_id.as_ref().is_none_or(|wanted| invocation == Some(wanted))
            && filter.keyword.as_ref().is_none_or(|keyword| self.text().contains(keyword))
    }
}

impl Record for LogRecord {
    fn origin(&self) -> (EpochMillis, Option<&InvocationId>) {
        (self.timestamp, self.invocation_id.as_ref())
    }

    fn text(&self) -> &str {
        &self.message
    }

    fn size(&self) -> usize {
        self.message.len()
            + self.throwable.as_ref().map_or(0, String::len)
            + self.mdc.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>()
    }
}

impl Record for SqlRecord {
    fn origin(&self) -> (EpochMillis, Option<&InvocationId>) {
        (self.timestamp, self.invocation_id.as_ref())
    }

    fn text(&self) -> &str {
        &self.sql
    }

    fn size(&self) -> usize {
        self.sql.len() + self.template.len() + self.parameters.iter().chain(&self.via).map(String::len).sum::<usize>()
    }
}

pub struct Ring<T> {
    records: VecDeque<T>,
    bytes: usize,
    /// All that were ever added.
    added: u32,
    dropped: u32,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { records: VecDeque::new(), bytes: 0, added: 0, dropped: 0 }
    }
}

impl<T: Record> Ring<T> {
    /// Adds records that follow `lost` others, and returns the number of the first.
    pub fn extend(&mut self, records: &[T], lost: u32) -> u32 {
        let first = self.added;
        self.added = self.added.wrapping_add(count(records.len()));
        self.dropped = self.dropped.saturating_add(lost);
        self.bytes += records.iter().map(T::size).sum::<usize>();
        self.records.extend(records.iter().cloned());
        while self.records.len() > MAX_RECORDS || self.bytes > MAX_BYTES {
            self.bytes -= self.records.pop_front().map_or(self.bytes, |oldest| oldest.size());
            self.dropped = self.dropped.saturating_add(1);
        }
        first
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.records.iter()
    }

    pub fn dropped(&self) -> u32 {
        self.dropped
    }

    /// As many of the newest as a snapshot takes, with the number of the first.
    pub fn recent(&self) -> (u32, Vec<T>) {
        let records = newest_within(self.records.iter(), MAX_PER_SNAPSHOT, MAX_SNAPSHOT_BYTES);
        (self.added.wrapping_sub(count(records.len())), records)
    }
}

/// As many of the newest records as fit a reply, oldest first, and how many were left out.
pub fn newest<'a, T: Record + 'a>(
    records: impl DoubleEndedIterator<Item = &'a T> + ExactSizeIterator,
    limit: usize,
) -> (Vec<T>, u32) {
    let total = records.len();
    let kept = newest_within(records, limit, MAX_REPLY_BYTES);
    let omitted = count(total - kept.len());
    (kept, omitted)
}

fn newest_within<'a, T: Record + 'a>(
    records: impl DoubleEndedIterator<Item = &'a T>,
    limit: usize,
    budget: usize,
) -> Vec<T> {
    let mut used = 0;
    let fits = |record: &&T| {
        let had_room = used < budget;
        used += record.size();
        had_room
    };
    let mut kept: Vec<T> = records.rev().take(limit).take_while(fits).cloned().collect();
    kept.reverse();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(message: String) -> LogRecord {
        let (timestamp, level, logger, thread, mdc) = Default::default();
        LogRecord { timestamp, level, logger, thread, message, throwable: None, mdc, invocation_id: None }
    }

    #[test]
    fn a_full_ring_drops_its_oldest_and_counts_them_with_those_lost_on_the_way() {
        let mut ring = Ring::default();
        let records: Vec<_> = (0..MAX_RECORDS + 5).map(|number| record(number.to_string())).collect();
        assert_eq!(ring.extend(&records, 2), 0);
        assert_eq!((ring.dropped(), ring.iter().next().unwrap().message.as_str()), (7, "5"));
        let (first, recent) = ring.recent();
        assert_eq!(recent[0].message, first.to_string());
    }

    #[test]
    fn a_reply_stops_at_its_size_and_says_how_many_it_left_out() {
        let records: Vec<_> = ["a", "b", "c"].map(|letter| record(letter.repeat(MAX_REPLY_BYTES / 2))).into();
        let (kept, omitted) = newest(records.iter(), MAX_PER_REPLY);
        assert_eq!((kept.as_slice(), omitted), (&records[1..], 1));
    }
}
