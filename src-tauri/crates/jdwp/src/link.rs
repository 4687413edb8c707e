//! How long the way to the JVM and back takes, and how often it has been waited for.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

pub struct Link {
    round_trips: AtomicU64,
    quickest_nanos: AtomicU64,
}

/// When a command left.
pub(crate) struct Departure {
    round_trip: u64,
    at: Instant,
}

impl Link {
    pub(crate) fn new() -> Link {
        Link { round_trips: AtomicU64::new(0), quickest_nanos: AtomicU64::new(u64::MAX) }
    }

    /// Commands that were under way together count once.
    pub fn round_trips(&self) -> u64 {
        self.round_trips.load(Ordering::Relaxed)
    }

    /// The time of the quickest answer so far, which neither a busy JVM nor a busy machine adds to.
    pub fn latency(&self) -> Duration {
        Duration::from_nanos(self.quickest_nanos.load(Ordering::Relaxed))
    }

    pub(crate) fn depart(&self) -> Departure {
        Departure { round_trip: self.round_trips() + 1, at: Instant::now() }
    }

    pub(crate) fn arrive(&self, departure: &Departure) {
        self.round_trips.fetch_max(departure.round_trip, Ordering::Relaxed);
        self.quickest_nanos.fetch_min(departure.at.elapsed().as_nanos() as u64, Ordering::Relaxed);
    }
}
