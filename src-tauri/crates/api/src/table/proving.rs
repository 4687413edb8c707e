//! Reloading, and proving an edit.

use crate::{
    ToolError,
    command::Output,
    run::Run,
    swap::{Operation, Reloaded},
};

#[doc(hidden)]
#[macro_export]
macro_rules! proving_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Proves an edit in one step: compiles the sources that differ from what the JVM runs, swaps them in,
            /// reads them back, calls a method (or sends an http request, or runs a test), and returns its result,
            /// logs and SQL with a verdict. PROVEN: all
            /// changed code ran in this call. PARTLY_PROVEN: some did, or a caveat names what is not in effect.
            /// NOT_REACHED: none did; call something that reaches linesNotReached. NO_CHANGES: nothing was ever
            /// swapped. NOT_SWAPPED: compiling or swapping failed and nothing was called. UNVERIFIED: swapped, but
            /// what ran cannot be counted. The verdict says which code ran, not that it is right: check the result.
            run_and_invoke($crate::run::RunInput) -> $crate::run::Run [Everyone, Changes, UnderData];

            /// Compiles the sources that differ from what the JVM runs, swaps them in (all or none) and reads them
            /// back. Calls nothing; run_and_invoke also shows that the new code runs.
            compile_and_reload_modified_files($crate::swap::ReloadInput) -> $crate::swap::Reloaded
                [Everyone, Changes, Inline];

            /// Swaps back the code and resources from before an operation, and reads them back. Source files are not
            /// touched, so the next reload swaps their edits in again. Calls are judged REVERTED until then.
            revert_hotswap($crate::swap::RevertInput) -> $crate::swap::Reloaded [Everyone, Changes, Inline];

            /// Returns the record of a reload, with what every call and HTTP request since has reached of its changes.
            get_hotswap_operation($crate::swap::OperationInput) -> $crate::swap::Operation [Everyone, Reads, UnderData];
        }
    };
}

impl Output for Operation {}

impl Output for Reloaded {
    fn failure(&self) -> Option<&ToolError> {
        self.0.error.as_ref()
    }
}

impl Output for Run {
    fn failure(&self) -> Option<&ToolError> {
        self.error.as_ref()
    }
}
