//! Ids, counts and times.

use std::{
    fmt,
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, Type)]
        #[serde(transparent)]
        pub struct $name(pub String);

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    };
}

macro_rules! number_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash,
            serde::Serialize, serde::Deserialize, schemars::JsonSchema, specta::Type,
        )]
        #[serde(transparent)]
        pub struct $name(#[specta(type = specta_typescript::Number)] pub u64);

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

pub(crate) use number_id;

text_id!(
    /// One connected JVM.
    ConnectionId
);
text_id!(
    /// One reload.
    OperationId
);
text_id!(
    /// One call of a method.
    InvocationId
);

/// How long a command waits unless its input says otherwise.
pub const DEFAULT_WAIT: Duration = Duration::from_secs(30);

/// A count as replies carry it.
pub fn count(number: usize) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}

/// Milliseconds since 1970. They stay far below 2^53, so JavaScript reads them exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Type)]
#[serde(transparent)]
pub struct EpochMillis(#[specta(type = specta_typescript::Number)] pub u64);

impl EpochMillis {
    pub fn now() -> Self {
        Self(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as u64))
    }

    /// When a file was last written.
    pub fn modified(file: &Path) -> Option<Self> {
        Some(Self(file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis() as u64))
    }
}
