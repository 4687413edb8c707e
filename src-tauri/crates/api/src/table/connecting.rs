//! Finding JVMs and connecting to them.

use crate::{
    command::Output,
    connection::{Attached, ConnectionList, JvmList, Status},
};

#[doc(hidden)]
#[macro_export]
macro_rules! connecting_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Shows the project, its connections, the JVMs that could be attached, and the next step to take.
            get_debug_tools_status($crate::connection::NoInput) -> $crate::connection::Status
                [Everyone, Reads, UnderData];

            /// Lists this user's JVMs on this machine. Those that run this project come first, with projectName set.
            list_attachable_jvms($crate::connection::NoInput) -> $crate::connection::JvmList [Everyone, Reads, Inline];

            /// Connects to a running JVM: loads Hotproof's agent, and attaches the debugger if the JVM listens for
            /// one. The JVM needs no special flags.
            attach_local_jvm($crate::connection::AttachInput) -> $crate::connection::Attached
                [Everyone, Connects, Inline];

            /// Connects to a JVM through the DebugTools agent that it runs, which has no authentication. For calls
            /// only: nothing is swapped or proven through it.
            connect_debug_tools_agent($crate::connection::DebugToolsInput) -> $crate::connection::Attached
                [Everyone, Connects, Inline];

            /// Lists the connected JVMs and what each can do.
            list_debug_tools_connections($crate::connection::NoInput) -> $crate::connection::ConnectionList
                [Everyone, Reads, Inline];
        }
    };
}

impl Output for Attached {}
impl Output for ConnectionList {}
impl Output for JvmList {}
impl Output for Status {}
