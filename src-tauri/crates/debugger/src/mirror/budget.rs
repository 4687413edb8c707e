//! Bounds the round trips that a stop waits for its previews, since each level of one has to wait for the level above.
//!
//! Past the budget a command is not sent. None is ever cancelled, so what has been learned of classes is kept.

use std::cell::Cell;
use std::time::Duration;

use hotproof_jdwp::{JdwpError, Link};

use crate::error::DebuggerError;

pub const REASON: &str = "a stop does not wait for it on a slow link";

/// Enough for a string, or for an object's fields and their types.
const LEAST_TRIPS: u64 = 3;
const TRIPS_FOR_NEW_CLASSES: u64 = 2;
/// A quicker link gets as many round trips as fit in this time.
const UNNOTICED: Duration = Duration::from_millis(150);
const LOCAL_LATENCY: Duration = Duration::from_millis(2);

struct Budget {
    /// A count of the link's round trips.
    end: u64,
    has_read_class: Cell<bool>,
    was_short: Cell<bool>,
}

tokio::task_local! {
    static BUDGET: Budget;
}

/// Also says whether the budget was too short for `work`.
pub async fn within<T>(link: &Link, work: impl Future<Output = T>) -> (T, bool) {
    if link.latency() < LOCAL_LATENCY {
        return (work.await, false);
    }
    let trips = LEAST_TRIPS.max(UNNOTICED.div_duration_f64(link.latency()) as u64);
    let budget = Budget { end: link.round_trips() + trips, has_read_class: false.into(), was_short: false.into() };
    BUDGET.scope(budget, async { (work.await, BUDGET.with(|budget| budget.was_short.get())) }).await
}

/// True outside [`within`]. Once false, it stays so.
pub fn allows_command(link: &Link) -> bool {
    let allows = |budget: &Budget| {
        let extra = if budget.has_read_class.get() { TRIPS_FOR_NEW_CLASSES } else { 0 };
        budget.was_short.set(budget.was_short.get() || link.round_trips() >= budget.end + extra);
        !budget.was_short.get()
    };
    BUDGET.try_with(allows).unwrap_or(true)
}

pub fn note_new_class(link: &Link) {
    if allows_command(link) {
        let _ = BUDGET.try_with(|budget| budget.has_read_class.set(true));
    }
}

pub fn is_spent(error: &DebuggerError) -> bool {
    matches!(error, DebuggerError::Jdwp(JdwpError::NotSent { reason: REASON, .. }))
}
