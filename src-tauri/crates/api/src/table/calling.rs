//! Calling methods.

use crate::{
    ToolError,
    call::{Followed, Invocation},
    command::Output,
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
        }
    };
}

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
