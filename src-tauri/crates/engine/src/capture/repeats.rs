//! Finds the statements that one call ran again and again from one line: the mark of an N+1.

use std::collections::{HashMap, VecDeque};

use hotproof_api::{
    InvocationId,
    capture::{Repeat, SqlKind, SqlRecord},
};

const MAX_CALLS: usize = 200;
const MAX_SHAPES_PER_CALL: usize = 500;
const MAX_TEMPLATE_CHARS: usize = 2_000;
const MAX_PER_REPLY: usize = 10;

/// A statement without its values, and the line that ran it.
type Key = (String, Option<String>);

struct Tally {
    repeat: Repeat,
    /// Whether every run came by the same way, as in a loop.
    one_path: bool,
}

impl Tally {
    /// Two callers of one query method are no loop, so they need a third run.
    fn is_likely(&self) -> bool {
        self.repeat.count >= if self.one_path { 2 } else { 3 }
    }
}

/// The newest calls, oldest first.
#[derive(Default)]
pub struct Repeats(VecDeque<(InvocationId, HashMap<Key, Tally>)>);

impl Repeats {
    /// Counts the statement, and marks it once it looks like an N+1.
    pub fn count(&mut self, record: &mut SqlRecord) {
        let Some((id, key)) = key(record) else { return };
        let tallies = self.tallies(id);
        if tallies.len() >= MAX_SHAPES_PER_CALL && !tallies.contains_key(&key) {
            tallies.retain(|_, tally| tally.is_likely());
            if tallies.len() >= MAX_SHAPES_PER_CALL {
                return;
            }
        }
        let template = key.0.chars().take(MAX_TEMPLATE_CHARS).collect();
        let (invocation_id, caller, via) = (id.clone(), record.caller.clone(), record.via.clone());
        let repeat = Repeat { invocation_id, template, count: 0, total_millis: 0.0, caller, via };
        let tally = tallies.entry(key).or_insert(Tally { repeat, one_path: true });
        tally.repeat.count += 1;
        tally.repeat.total_millis = ((tally.repeat.total_millis + record.consume_time_millis) * 1e3).round() / 1e3;
        tally.one_path &= tally.repeat.via == record.via;
        record.repeated = tally.is_likely().then_some(tally.repeat.count);
    }

    /// Brings the mark up to date with what the call has run since.
    pub fn mark(&self, record: &mut SqlRecord) {
        let tally = key(record).and_then(|(id, key)| self.0.iter().rfind(|(call, _)| call == id)?.1.get(&key));
        if let Some(tally) = tally.filter(|tally| tally.is_likely()) {
            record.repeated = Some(tally.repeat.count);
        }
    }

    /// The most repeated first.
    pub fn of(&self, wanted: impl Fn(&InvocationId) -> bool) -> Vec<Repeat> {
        let tallies = self.0.iter().filter(|(id, _)| wanted(id)).flat_map(|(_, tallies)| tallies.values());
        let mut repeats: Vec<_> = tallies.filter(|tally| tally.is_likely()).map(|tally| &tally.repeat).collect();
        repeats.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| a.template.cmp(&b.template)));
        repeats.into_iter().take(MAX_PER_REPLY).cloned().collect()
    }

    fn tallies(&mut self, id: &InvocationId) -> &mut HashMap<Key, Tally> {
        let index = self.0.iter().rposition(|(call, _)| call == id).unwrap_or_else(|| {
            if self.0.len() >= MAX_CALLS {
                self.0.pop_front();
            }
            self.0.push_back((id.clone(), HashMap::new()));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }
}

/// A batch is the cure for an N+1, and every transaction ends alike.
fn key(record: &SqlRecord) -> Option<(&InvocationId, Key)> {
    let id = record.invocation_id.as_ref().filter(|_| record.batch.is_none())?;
    let shape = match record.kind {
        SqlKind::Commit | SqlKind::Rollback => return None,
        SqlKind::Plain => without_literals(&record.template),
        SqlKind::Prepared | SqlKind::Callable => record.template.clone(),
    };
    Some((id, (shape, record.caller.clone())))
}

/// Statements that were built by concatenation differ in their strings and numbers alone.
fn without_literals(sql: &str) -> String {
    let mut shape = String::with_capacity(sql.len());
    let mut chars = sql.chars().peekable();
    while let Some(char) = chars.next() {
        let in_name = shape.ends_with(|last: char| last.is_alphanumeric() || last == '_');
        if char == '\'' {
            while chars.find(|char| *char == '\'').is_some() && chars.next_if_eq(&'\'').is_some() {}
            shape.push('?');
        } else if char.is_ascii_digit() && !in_name {
            while chars.next_if(|char| char.is_ascii_digit() || *char == '.').is_some() {}
            shape.push('?');
        } else {
            shape.push(char);
        }
    }
    shape
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn run(repeats: &mut Repeats, call: &str, template: &str, via: &str) -> SqlRecord {
        let mut record = serde_json::from_value(json!({
            "timestamp": 0, "kind": "PLAIN", "sql": template, "template": template, "parameters": [], "dbType": "h2",
            "consumeTimeMillis": 1.5, "thread": "main", "invocationId": call, "caller": "Dao:7", "via": [via],
        }))
        .unwrap();
        repeats.count(&mut record);
        record
    }

    #[test]
    fn literals_leave_a_shape_and_names_stay() {
        let shape = without_literals("select t1.a from t1 where a = 12.5 and b = 'it''s' and c = ''");
        assert_eq!(shape, "select t1.a from t1 where a = ? and b = ? and c = ?");
    }

    #[test]
    fn a_loop_is_flagged_within_its_own_call_and_earlier_records_catch_up() {
        let mut repeats = Repeats::default();
        let mut first = run(&mut repeats, "one", "select 1", "Loop:3");
        assert_eq!(run(&mut repeats, "two", "select 2", "Loop:3").repeated, None);
        assert_eq!(run(&mut repeats, "one", "select 3", "Loop:3").repeated, Some(2));
        repeats.mark(&mut first);
        assert_eq!(first.repeated, Some(2));
        let found = repeats.of(|_| true);
        assert_eq!((found.len(), found[0].template.as_str(), found[0].total_millis), (1, "select ?", 3.0));
    }

    #[test]
    fn two_callers_of_one_query_are_not_flagged_and_three_are() {
        let mut repeats = Repeats::default();
        let marks = ["A:1", "B:2", "C:3"].map(|via| run(&mut repeats, "one", "select 1", via).repeated);
        assert_eq!(marks, [None, None, Some(3)]);
    }
}
