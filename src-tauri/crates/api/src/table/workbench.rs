//! The window's editor and debugger panels.

#[doc(hidden)]
#[macro_export]
macro_rules! workbench_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Returns the stops and breakpoints of every JVM. Each later change is sent as an event.
            get_workbench($crate::connection::NoInput) -> $crate::debug::Workbench [Window, Reads, UnderData];

            /// Changes the breakpoints and watches that are kept between runs.
            keep_in_workbench($crate::debug::KeepInput) -> $crate::debug::Workbench [Window, Controls, UnderData];

            /// Describes a stop, and makes it this client's current one. Other clients have yet to see it.
            view_stop($crate::debug::ViewStopInput) -> $crate::debug::Stop [Window, Reads, UnderData];

            /// Lists the fields and methods of an object, for completion.
            list_object_members($crate::debug::ObjectMembersInput) -> $crate::debug::ObjectMembers [Window, Reads, UnderData];

            /// Lists the project's files, less build output and hidden folders.
            list_project_files($crate::connection::NoInput) -> $crate::debug::ProjectFiles [Window, Reads, UnderData];

            /// Returns the whole text of a file in the project, or of a class's source.
            read_source($crate::debug::ReadSourceInput) -> $crate::debug::SourceDocument [Window, Reads, UnderData];

            /// Saves a file of the project in its own encoding and line ends, unless it has changed since it was read.
            save_file($crate::debug::SaveFileInput) -> $crate::debug::SourceDocument [Window, Changes, UnderData];
        }
    };
}
