//! Starting programs.

use crate::{
    command::Output,
    launch::{ConfigurationList, Launched},
};

#[doc(hidden)]
#[macro_export]
macro_rules! launching_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Lists the programs of this project that can be started.
            list_debug_tools_run_configurations($crate::launch::ConfigurationFilter) -> $crate::launch::ConfigurationList
                [Everyone, Reads, Inline];

            /// Builds and starts a run configuration with the agent and the debugger connected, and waits until a
            /// Spring application is ready. The program stops when the last client leaves.
            execute_debug_tools_run_configuration($crate::launch::LaunchInput) -> $crate::launch::Launched
                [Everyone, Changes, Inline];
        }
    };
}

impl Output for ConfigurationList {}
impl Output for Launched {}
