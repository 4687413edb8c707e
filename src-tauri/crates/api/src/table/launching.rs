//! Starting programs.

use crate::{
    command::Output,
    launch::{ConfigurationList, Controlled, Launched, ProgramConsole},
    testing::TestList,
};

#[doc(hidden)]
#[macro_export]
macro_rules! launching_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Lists the programs and tests of this project that can be started.
            list_debug_tools_run_configurations($crate::launch::ConfigurationFilter) -> $crate::launch::ConfigurationList
                [Everyone, Reads, Inline];

            /// Builds and starts a run configuration with the agent and the debugger connected, and waits until it is
            /// ready. The program stops when the last client leaves.
            execute_debug_tools_run_configuration($crate::launch::LaunchInput) -> $crate::launch::Launched
                [Everyone, Changes, Inline];

            /// Stops a launched program, or builds and starts it again with its breakpoints.
            control_launched_program($crate::launch::ControlInput) -> $crate::launch::Controlled
                [Everyone, Changes, Inline];

            /// Returns what a launched program has printed, also after its end.
            read_program_console($crate::launch::ConsoleInput) -> $crate::launch::ProgramConsole
                [Everyone, Reads, Inline];

            /// Lists the project's JUnit tests.
            list_tests($crate::connection::NoInput) -> $crate::testing::TestList [Window, Reads, UnderData];
        }
    };
}

impl Output for ConfigurationList {}
impl Output for Controlled {}
impl Output for Launched {}
impl Output for ProgramConsole {}
impl Output for TestList {}
