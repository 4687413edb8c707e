//! What a window shows of the shared session.

use crate::{
    command::Output,
    event::Snapshot,
    session::{Control, EditText, Replaying},
};

#[doc(hidden)]
#[macro_export]
macro_rules! session_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Returns the session so far, for a window that has just opened.
            get_snapshot($crate::connection::NoInput) -> $crate::event::Snapshot [Window, Reads, UnderData];

            /// Returns the sources of a reload, before and after.
            get_edit_text($crate::swap::OperationInput) -> $crate::session::EditText [Window, Reads, UnderData];

            /// Refuses every call of an MCP client that does more than read, until this window hands back or closes.
            pause_agents($crate::session::PauseInput) -> $crate::session::Control [Window, Controls, UnderData];

            /// Proves a saved call now and after each save, until this window stops that or closes.
            replay_on_save($crate::session::ReplayInput) -> $crate::session::Replaying [Window, Changes, UnderData];
        }
    };
}

impl Output for Control {}
impl Output for EditText {}
impl Output for Replaying {}
impl Output for Snapshot {}
