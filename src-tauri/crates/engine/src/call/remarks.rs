//! What a reply says about caches and rollbacks, from what the agent saw.

use hotproof_api::{
    call::{CacheUse, Rollback},
    capture::SqlRecord,
    trace::Trace,
};
use serde::Deserialize;

use crate::work::plural;

const NOT_COVERED: &str = "Work on other threads or in transactions of its own, DDL on most databases, used sequence \
    values, other connections, and all that is no database: files, messages, requests, caches and objects in memory.";

/// What the agent reports of a call beside its result.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Remarks {
    pub trace: Option<Trace>,
    pub cache: Option<CacheUse>,
    pub transaction: Option<Transaction>,
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Transaction {
    managers: Vec<String>,
    thread: String,
    suspensions: usize,
    /// Why it was not rolled back.
    failure: Option<String>,
}

impl Transaction {
    pub fn outcome(self, sql: &[SqlRecord]) -> Rollback {
        let rolled_back = self.failure.is_none();
        let mut escaped = Vec::from_iter(self.failure);
        if self.suspensions > 0 {
            escaped.push(format!(
                "The transaction was set aside {} (REQUIRES_NEW or NOT_SUPPORTED). What was written meanwhile stands.",
                plural(self.suspensions, "time", "times")
            ));
        }
        let ran = || sql.iter().filter(|record| record.error.is_none());
        let writes = ["insert", "update", "delete", "merge", "replace", "upsert", "call"];
        let elsewhere = ran().filter(|record| record.thread != self.thread && starts_with(record, &writes));
        escaped.extend(example(elsewhere, "ran on another thread, outside the transaction"));
        let ddl = ran().filter(|record| starts_with(record, &["create", "alter", "drop", "truncate", "rename"]));
        escaped.extend(example(ddl, "changed the schema, which commits the transaction on H2, MySQL and Oracle"));
        let commits = ran().filter(|record| record.thread == self.thread && starts_with(record, &["commit"]));
        escaped.extend(example(commits, "committed").filter(|_| self.suspensions == 0));
        Rollback { rolled_back, transaction_managers: self.managers, escaped, not_covered: NOT_COVERED.into() }
    }
}

fn starts_with(record: &SqlRecord, verbs: &[&str]) -> bool {
    let text = record.template.trim_start();
    let text = text.strip_prefix("/*").and_then(|rest| rest.split_once("*/")).map_or(text, |(_, rest)| rest);
    let first = text.split(|it: char| !it.is_alphabetic()).find(|word| !word.is_empty());
    first.is_some_and(|word| verbs.iter().any(|verb| word.eq_ignore_ascii_case(verb)))
}

fn example<'a>(mut records: impl Iterator<Item = &'a SqlRecord>, what: &str) -> Option<String> {
    let first: String = records.next()?.sql.chars().take(200).collect();
    Some(format!("{} {what}: {first}", plural(records.count() + 1, "statement", "statements")))
}

/// Why code that a cache stands in front of did not run.
pub fn about_cache(cache: &CacheUse) -> Option<String> {
    let (names, what) = (cache.hits.join(", "), if cache.hits.len() == 1 { "cache" } else { "caches" });
    let story = match (cache.served_from_cache, cache.hits.is_empty()) {
        (true, _) => format!("The result came from the Spring {what} {names}, so the method's body did not run."),
        (false, false) => format!("The Spring {what} {names} answered for a method that this call used."),
        (false, true) => return None,
    };
    Some(if cache.evicted.is_empty() { story + " Pass evictCaches: true to run it." } else { story })
}
