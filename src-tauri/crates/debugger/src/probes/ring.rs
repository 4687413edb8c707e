//! Reading what a probe has counted and recorded, while the program runs on.

use futures_util::future::try_join_all;
use hotproof_api::EpochMillis;
use hotproof_jdwp::{ObjectId, Value};
use tokio::sync::MutexGuard;

use super::runtime::{Probe, unexpected, write};
use crate::error::{Result, unless_gone};
use crate::inspect;
use crate::session::Session;

const TEXTS_IN_FLIGHT: usize = 512;
const SPENT: i32 = 2;

/// How much has been read.
#[derive(Default)]
pub struct Cursor {
    records: i64,
    false_conditions: i64,
}

/// What came of one hit, as the target printed it.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Value(String),
    ExpressionThrew(String),
    ConditionThrew(String),
}

#[derive(Debug, PartialEq)]
pub struct Record {
    number: i64,
    pub time: EpochMillis,
    pub thread: String,
    pub outcome: Outcome,
}

/// What is new since the last reading, but for `errors`, which is the total.
pub struct Reading {
    pub records: Vec<Record>,
    pub dropped: u64,
    pub false_conditions: u64,
    pub errors: u64,
    pub is_spent: bool,
}

impl Outcome {
    pub fn of(kind: char, text: String) -> Outcome {
        match kind {
            'c' => Outcome::ConditionThrew(text),
            'e' => Outcome::ExpressionThrew(text),
            _ => Outcome::Value(text),
        }
    }
}

impl Record {
    fn parse(text: &str) -> Option<Record> {
        let mut parts = text.splitn(5, '\0');
        let (number, time) = (parts.next()?.parse().ok()?, EpochMillis(parts.next()?.parse().ok()?));
        let (kind, thread) = (parts.next()?.chars().next()?, parts.next()?.to_owned());
        Some(Record { number, time, thread, outcome: Outcome::of(kind, parts.next()?.to_owned()) })
    }
}

/// Until it is committed, the same records would be read again.
pub struct Progress<'a>(MutexGuard<'a, Cursor>, Cursor);

impl Progress<'_> {
    pub fn commit(mut self) {
        *self.0 = self.1;
    }
}

impl Probe {
    pub async fn read(&self, session: &Session) -> Result<(Reading, Progress<'_>)> {
        let (probe, cursor) = (self.object.object, self.cursor.lock().await);
        let [Some(Value::Long(written)), Some(Value::Long(falses)), Some(Value::Long(errors)), Some(ring), state] =
            session.fields(probe, ["written", "falseConditions", "errors", "ring", "state"]).await?
        else {
            return Err(unexpected("is of another version"));
        };
        let (mut records, mut end) = (Vec::new(), cursor.records);
        if let Some(ring) = ring.object().filter(|_| written > cursor.records) {
            let outcome = read_ring(session, probe, ring, cursor.records).await;
            write(session, probe, "limit", Value::Long(i64::MAX)).await?;
            (records, end) = outcome?;
        }
        let dropped = (end - cursor.records) as u64 - records.len() as u64;
        // Threads that collide can take the count backwards.
        let false_conditions = (falses - cursor.false_conditions).max(0);
        let next = Cursor { records: end, false_conditions: cursor.false_conditions + false_conditions };
        let is_spent = state == Some(Value::Int(SPENT));
        let (false_conditions, errors) = (false_conditions as u64, errors as u64);
        Ok((Reading { records, dropped, false_conditions, errors, is_spent }, Progress(cursor, next)))
    }
}

/// The records from `start` that are still there, and the number up to which the others are lost.
async fn read_ring(session: &Session, probe: ObjectId, ring: ObjectId, start: i64) -> Result<(Vec<Record>, i64)> {
    let capacity = session.array_length(ring).await? as i64;
    write(session, probe, "limit", Value::Long(start + capacity)).await?;
    let [Some(Value::Long(written)), Some(Value::Long(skipped))] =
        session.fields(probe, ["written", "skipped"]).await?
    else {
        return Err(unexpected("is of another version"));
    };
    let slots = session.elements(ring, 0, capacity as usize).await?;
    let unread: Vec<_> = (start.max(written - capacity)..written).map(|it| slots[(it % capacity) as usize]).collect();
    let mut records = Vec::new();
    for batch in unread.chunks(TEXTS_IN_FLIGHT) {
        let texts = batch.iter().map(|slot| async { unless_gone(inspect::text(session, Some(*slot)).await) });
        let texts = try_join_all(texts.collect::<Vec<_>>()).await?;
        records.extend(texts.iter().flatten().flatten().filter_map(|text| Record::parse(text)));
    }
    records.retain(|record| (start..written).contains(&record.number));
    records.sort_by_key(|record| record.number);
    // In a ring that has not overflowed, a gap is a record that its thread is just writing.
    let is_missing = |number: &i64| records.binary_search_by_key(number, |record| record.number).is_err();
    let end = if written - start > capacity { None } else { (start.max(skipped)..written).find(is_missing) };
    let end = end.unwrap_or(written);
    records.retain(|record| record.number < end);
    Ok((records, end))
}
