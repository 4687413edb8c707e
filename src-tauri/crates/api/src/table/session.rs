//! What a window shows of the shared session.

use crate::{command::Output, event::Snapshot};

#[doc(hidden)]
#[macro_export]
macro_rules! session_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Returns the session so far, for a window that has just opened.
            get_snapshot($crate::connection::NoInput) -> $crate::event::Snapshot [Window, Reads, UnderData];
        }
    };
}

impl Output for Snapshot {}
