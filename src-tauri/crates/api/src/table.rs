//! The command table. MCP tools, Tauri commands, `hotproof call` and the engine's trait all come from it.

/// Passes every command to the macro `$then`, as
/// `#[doc = …] name(Input) -> Output [Audience, Effect, Payload];`
#[macro_export]
macro_rules! for_each_command {
    ($then:ident) => {
        $then! {
            /// Proves an edit in one step: compiles the sources that differ from what the JVM runs, swaps them in,
            /// reads them back, calls a method, and returns its result, logs and SQL with a verdict. PROVEN: all
            /// changed code ran in this call. PARTLY_PROVEN: some did, or a caveat names what is not in effect.
            /// NOT_REACHED: none did; call something that reaches linesNotReached. NO_CHANGES: nothing was ever
            /// swapped. NOT_SWAPPED: compiling or swapping failed and nothing was called. UNVERIFIED: swapped, but
            /// what ran cannot be counted. The verdict says which code ran, not that it is right: check the result.
            run_and_invoke($crate::call::RunInput) -> $crate::call::Run [Everyone, Changes, UnderData];

            /// Shows the project, its connections, the JVMs that could be attached, and the next step to take.
            get_debug_tools_status($crate::connection::NoInput) -> $crate::connection::Status
                [Everyone, Reads, UnderData];

            /// Lists this user's JVMs on this machine. Those that run this project come first, with projectName set.
            list_attachable_jvms($crate::connection::NoInput) -> $crate::connection::JvmList [Everyone, Reads, Inline];

            /// Connects to a running JVM: loads Hotproof's agent, and attaches the debugger if the JVM listens for
            /// one. The JVM needs no special flags.
            attach_local_jvm($crate::connection::AttachInput) -> $crate::connection::Attached
                [Everyone, Changes, Inline];

            /// Lists the connected JVMs and what each can do.
            list_debug_tools_connections($crate::connection::NoInput) -> $crate::connection::ConnectionList
                [Everyone, Reads, Inline];

            /// Lists the programs of this project that can be started.
            list_debug_tools_run_configurations($crate::launch::ConfigurationFilter) -> $crate::launch::ConfigurationList
                [Everyone, Reads, Inline];

            /// Builds and starts a run configuration with the agent and the debugger connected, and waits until a
            /// Spring application is ready. The program stops when the last client leaves.
            execute_debug_tools_run_configuration($crate::launch::LaunchInput) -> $crate::launch::Launched
                [Everyone, Changes, Inline];

            /// Compiles the sources that differ from what the JVM runs, swaps them in (all or none) and reads them
            /// back. Calls nothing; run_and_invoke also shows that the new code runs.
            compile_and_reload_modified_files($crate::swap::ReloadInput) -> $crate::swap::Reloaded
                [Everyone, Changes, Inline];

            /// Returns the record of a reload, with what every call since has reached of its changes.
            get_hotswap_operation($crate::swap::OperationInput) -> $crate::swap::Operation [Everyone, Reads, UnderData];

            /// Calls one method in the running JVM, with no breakpoint and no reload, and returns its result or
            /// exception. The receiver is the Spring bean of that type, else the live instance, else a new one.
            invoke_java_method($crate::call::InvokeInput) -> $crate::call::Invocation [Everyone, Changes, Inline];

            /// Returns the application's newest matching log records, oldest first.
            read_target_application_logs($crate::capture::LogFilter) -> $crate::capture::Page<$crate::capture::LogRecord>
                [Everyone, Reads, RecordsUnderData];

            /// Returns the application's newest matching SQL statements with their values, oldest first.
            get_last_sql_statements($crate::capture::RecordFilter) -> $crate::capture::Page<$crate::capture::SqlRecord>
                [Everyone, Reads, RecordsUnderData];

            /// Returns the session so far, for a window that has just opened.
            get_snapshot($crate::connection::NoInput) -> $crate::event::Snapshot [Window, Reads, UnderData];
        }
    };
}
