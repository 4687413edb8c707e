//! Calling methods.

use crate::{
    ToolError,
    call::{Followed, Invocation},
    command::Output,
    saved::{Configured, DeletedCall, SavedCall, SavedCallList, Script, ScriptList},
};

#[doc(hidden)]
#[macro_export]
macro_rules! calling_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Calls one method in the running JVM, with no breakpoint and no reload, and returns its result or
            /// exception. The receiver is the Spring bean of that type, else the live instance, else a new one.
            invoke_java_method($crate::call::InvokeInput) -> $crate::call::Invocation [Everyone, Changes, Inline];

            /// Waits for a call that was STOPPED at a breakpoint or RUNNING past its timeout, and returns its result,
            /// logs, SQL and verdict. It resumes nothing: call jdwp_resume first.
            get_invocation($crate::call::FollowInput) -> $crate::call::Followed [Everyone, Controls, Inline];

            /// Lists the stored pre/post scripts.
            list_method_around_scripts($crate::connection::NoInput) -> $crate::saved::ScriptList
                [Everyone, Reads, UnderData];

            /// Returns a stored pre/post script's Java source.
            get_method_around_script($crate::saved::NameInput) -> $crate::saved::Script [Everyone, Reads, UnderData];

            /// Saves a call in .hotproof/calls, to replay with savedCall. Runs nothing.
            save_call($crate::saved::SaveCallInput) -> $crate::saved::SavedCall [Everyone, Controls, Inline];

            /// Lists the saved calls.
            list_saved_calls($crate::connection::NoInput) -> $crate::saved::SavedCallList [Everyone, Reads, Inline];

            /// Deletes a saved call.
            delete_saved_call($crate::saved::NameInput) -> $crate::saved::DeletedCall [Everyone, Changes, Inline];

            /// Sets a connection's headers and default class loader, and lists its class loaders.
            configure_connection($crate::saved::ConfigureInput) -> $crate::saved::Configured
                [Everyone, Controls, Inline];
        }
    };
}

impl Output for Configured {}
impl Output for DeletedCall {}
impl Output for SavedCall {}
impl Output for SavedCallList {}
impl Output for Script {}
impl Output for ScriptList {}

impl Output for Invocation {
    fn failure(&self) -> Option<&ToolError> {
        self.error.as_ref()
    }
}

impl Output for Followed {
    fn failure(&self) -> Option<&ToolError> {
        self.invocation.error.as_ref()
    }
}
