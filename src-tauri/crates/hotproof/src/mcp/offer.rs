//! Which tools a server offers, and what it tells an agent about them.

use clap::{Args, ValueEnum};
use hotproof_api::{Audience, COMMANDS, CommandSpec, Effect, Payload, ToolError};
use rmcp::{
    ErrorData,
    model::{Tool, ToolAnnotations},
};
use serde_json::json;

const PROVING: &str = "\
Hotproof proves that a Java edit works in the running program, with no restart.
1. Call get_debug_tools_status and follow its nextAction: attach_local_jvm for a running JVM, or \
execute_debug_tools_run_configuration to start one. A test needs neither.
2. Reproduce with run_and_invoke: a request (http; search_http_url finds it), a JUnit test (test), or a method \
(className and methodName; generate_method_args_template gives argsJson).
3. Edit and save. Do not build. Make the same call again: it compiles, swaps, calls, and returns the result with that \
call's logs and SQL.
4. Read data.verdict. Only PROVEN means that all of the edit ran. Otherwise data.reason, caveats and linesNotReached \
say what is missing: call again with arguments that reach it. Then check the result, for a verdict says which code \
ran, not that it is right.
Calls are real and their effects stay. New methods, fields and lambdas are swapped too; a new superclass or enum \
constant needs a restart. A failure has error.hint and error.availableOptions.";

const DEBUGGING: &str = "\
The jdwp_* tools debug a JVM.
1. Attach: jdwp_connect to a debug port, or jdwp_wait_for_attach after `mvn test -Dmaven.surefire.debug`.
2. Set breakpoints on lines, exceptions or fields. A logpoint records without stopping: read it with jdwp_get_events.
3. Call jdwp_resume_until_event. It returns the next stop with its source line, frames and locals, and loses none.
4. Look closer with jdwp_evaluate_expression and jdwp_get_fields, step with wait=true, then repeat 3.
5. End with jdwp_disconnect, which lets the program run.
For a hang, call jdwp_dump_locks. When nothing stops or attaches, call jdwp_diagnose.";

const BOTH: &str = "\
The jdwp_* tools also work on a JVM that Hotproof started. A call that hits a breakpoint answers STOPPED: inspect, \
jdwp_resume, then get_invocation.";

const READING: &str =
    "This server is read-only: it connects and looks, and cannot set breakpoints, run or change code.";

const READING_RECORDS: &str = "\
Call get_debug_tools_status, connect with attach_local_jvm, then use read_target_application_logs and \
get_last_sql_statements.";

const READING_THREADS: &str = "\
Attach with jdwp_connect, then use jdwp_get_threads, jdwp_get_stack, jdwp_dump_locks, jdwp_get_instances and \
jdwp_get_fields. jdwp_diagnose lists local JVMs with their debug ports.";

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum ToolSet {
    /// The jdwp_* tools
    Debugger,
    /// Launching, hot swap, calls, logs and SQL
    Workflow,
    #[default]
    All,
}

#[derive(Args, Clone, Copy, Default)]
pub struct Offer {
    /// Which tools to offer
    #[arg(long, value_enum, default_value_t, value_name = "SET")]
    tools: ToolSet,
    /// Offer only the tools that connect and read
    #[arg(long)]
    read_only: bool,
}

/// The commands that agents and the terminal may use.
pub fn public_commands() -> impl Iterator<Item = &'static CommandSpec> {
    COMMANDS.iter().filter(|command| command.audience == Audience::Everyone)
}

impl Offer {
    pub fn tools(self) -> Vec<Tool> {
        let tool = |command: &CommandSpec| {
            let hints = ToolAnnotations::new()
                .read_only(command.effect == Effect::Reads)
                .destructive(command.effect == Effect::Changes);
            Tool::new(command.name, command.description.clone(), command.input_schema.clone()).with_annotations(hints)
        };
        self.commands().map(tool).collect()
    }

    pub fn has_debugger(self) -> bool {
        self.tools != ToolSet::Workflow
    }

    /// To MCP, an unknown tool is a fault of the request, and no tool's failure.
    pub fn check_known(self, name: &str) -> Result<(), ErrorData> {
        if public_commands().any(|command| command.name == name) {
            return Ok(());
        }
        let offered: Vec<_> = self.commands().map(|command| command.name).collect();
        Err(ErrorData::invalid_params(format!("There is no tool named {name}."), Some(json!({"tools": offered}))))
    }

    /// Leaving a tool out of the list does not keep a client from calling it.
    pub fn admit(self, name: &str) -> Result<(), ToolError> {
        let flags = self.flags_hiding(CommandSpec::find(name)?).join(" ");
        if flags.is_empty() {
            return Ok(());
        }
        Err(ToolError::invalid(format!("{name} is not offered, because this server was started with {flags}."))
            .hint(format!("To use it, the user must start `hotproof mcp` without {flags}.")))
    }

    pub fn instructions(self) -> String {
        let parts: &[&str] = match (self.tools, self.read_only) {
            (ToolSet::All, false) => &[PROVING, DEBUGGING, BOTH],
            (ToolSet::Debugger, false) => &[DEBUGGING],
            (ToolSet::Workflow, false) => &[PROVING],
            (ToolSet::All, true) => &[READING, READING_RECORDS, READING_THREADS],
            (ToolSet::Debugger, true) => &[READING, READING_THREADS],
            (ToolSet::Workflow, true) => &[READING, READING_RECORDS],
        };
        parts.join("\n\n")
    }

    fn commands(self) -> impl Iterator<Item = &'static CommandSpec> {
        public_commands().filter(move |command| self.flags_hiding(command).is_empty())
    }

    fn flags_hiding(self, command: &CommandSpec) -> Vec<&'static str> {
        let by_set = match (self.tools, command.payload == Payload::Prose) {
            (ToolSet::Debugger, false) => Some("--tools debugger"),
            (ToolSet::Workflow, true) => Some("--tools workflow"),
            _ => None,
        };
        let by_effect = self.read_only && !matches!(command.effect, Effect::Reads | Effect::Connects);
        by_set.into_iter().chain(by_effect.then_some("--read-only")).collect()
    }
}
