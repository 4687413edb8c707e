//! The command table, in one file for each area. MCP tools, Tauri commands, `hotproof call` and the engine's traits all
//! come from it.

mod calling;
mod connecting;
mod debugging;
mod finding;
mod launching;
mod proving;
mod records;
mod remote;
mod session;
mod workbench;

/// Passes every command to the macro `$then`, as
/// `#[doc = …] name(Input) -> Output [Audience, Effect, Payload];`
#[macro_export]
macro_rules! for_each_command {
    ($then:ident) => {
        $crate::gather! {
            [
                proving_commands connecting_commands remote_commands launching_commands finding_commands
                calling_commands records_commands debugging_commands session_commands workbench_commands
            ]
            $then
        }
    };
}

/// Has each listed area append its rows, and then passes them all to `$then`.
#[doc(hidden)]
#[macro_export]
macro_rules! gather {
    ([$area:ident $($others:ident)*] $then:ident $($rows:tt)*) => {
        $crate::$area! { [$($others)*] $then $($rows)* }
    };
    ([] $then:ident $($rows:tt)*) => {
        $then! { $($rows)* }
    };
}
