//! JVMs behind a debug port.

use crate::{
    command::Output,
    debug::{RemoteTarget, RemoteTargetList},
};

#[doc(hidden)]
#[macro_export]
macro_rules! remote_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Connects to a JVM in a container or on another host, through its debug port alone.
            attach_remote_jvm($crate::debug::RemoteInput) -> $crate::debug::RemoteTarget [Everyone, Connects, Inline];

            /// Lists the remote targets, with the swaps that a restart has lost.
            list_remote_targets($crate::connection::NoInput) -> $crate::debug::RemoteTargetList
                [Everyone, Reads, Inline];

            /// Saves a remote target. Once attached, it is reconnected when it restarts.
            save_remote_target($crate::debug::SaveRemoteInput) -> $crate::debug::RemoteTargetList
                [Everyone, Controls, Inline];

            /// Deletes a saved remote target.
            delete_remote_target($crate::debug::RemoteNameInput) -> $crate::debug::RemoteTargetList
                [Everyone, Changes, Inline];
        }
    };
}

impl Output for RemoteTarget {}
impl Output for RemoteTargetList {}
