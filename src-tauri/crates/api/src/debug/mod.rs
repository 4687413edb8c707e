//! The inputs and outputs of the debugger's tools.

/// Declares inputs, each of which also takes `connectionId`.
macro_rules! inputs {
    ($($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema, specta::Type)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
            /// Default: the JVM used last.
            pub connection_id: Option<$crate::ConnectionId>,
        }
    )*};
}

macro_rules! outputs {
    ($($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, specta::Type)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $($(#[$doc])* pub $field: $type,)* }

        impl $crate::command::Output for $name {}
    )*};
}

macro_rules! choices {
    ($($(#[$about:meta])* $name:ident in $case:literal { $($(#[$doc:meta])* $variant:ident,)* })*) => {$(
        $(#[$about])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema, specta::Type,
        )]
        #[serde(rename_all = $case)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, formatter)
            }
        }
    )*};
}

mod breakpoints;
mod editing;
mod probes;
mod remote;
mod running;
mod session;
mod threads;
mod values;
mod watching;

pub use breakpoints::*;
pub use editing::*;
pub use probes::*;
pub use remote::*;
pub use running::*;
pub use session::*;
pub use threads::*;
pub use values::*;
pub use watching::*;
