//! The terminal commands.

mod call_options;
mod doctor;
mod listing;
mod page;
mod remarks;
mod remote;
mod report;
mod undo;
mod verify;
mod watch;

use std::{
    io::{self, Read},
    path::PathBuf,
    process::ExitCode,
};

use hotproof_api::{
    Reply, ToolError,
    backend::{self, ClientKind},
    call::CallState,
    run::Run,
    swap::Verdict,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::doctor::Doctor;
use self::page::{DIM, DOUBT, PLAIN, Page};
pub use self::{remote::Remote, undo::Revert, verify::Verify};
use crate::{backends::Backends, debug_port::DebugPort, envelope::envelope, mcp::Offer, prose};

pub const EXIT_CODES: &str = "\
Exit codes:
   0  success; of verify: PROVEN    12  NO_CHANGES
   1  error                         13  NOT_SWAPPED
   2  wrong usage                   14  UNVERIFIED
  10  PARTLY_PROVEN                 15  PROVEN, but the method threw
  11  NOT_REACHED                   16  REVERTED";

const RUN_TOOL: &str = "run_and_invoke";
const JVMS_TOOL: &str = "list_attachable_jvms";
const MAX_INPUT_MIB: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

pub struct Terminal {
    backends: Backends,
    format: Format,
}

impl Terminal {
    pub fn new(project: PathBuf, format: Format) -> Self {
        Self { backends: Backends::new(project, ClientKind::Terminal, DebugPort::new(None)), format }
    }

    pub async fn verify(&self, verify: Verify) -> ExitCode {
        self.run_tool(RUN_TOOL, verify.into_input(self).await).await
    }

    pub async fn call(&self, tool: &str, input: Option<String>) -> ExitCode {
        self.run_tool(tool, read_input(input)).await
    }

    pub fn list_tools(&self) -> ExitCode {
        self.finish(Ok((json!({"tools": Offer::default().tools()}), listing::tools())))
    }

    pub fn agent(&self) -> ExitCode {
        let option = backend::home().and_then(|home| hotproof_engine::agent_option(&home));
        self.finish(option.map(|option| (json!({"option": option}), Page::of(PLAIN, &option))))
    }

    pub async fn stop(&self) -> ExitCode {
        let stopping = async {
            let answer = backend::stop(self.backends.own_project()?).await?;
            let others = answer.as_ref().map_or(&[][..], |answer| &answer.other_clients);
            let message = match &answer {
                None => "No backend is running for this project.".into(),
                Some(_) if others.is_empty() => "The backend has stopped.".into(),
                Some(_) => format!("The backend keeps running for {}, and stops when no client is left.", name(others)),
            };
            let fields = json!({"running": !others.is_empty(), "otherClients": others.len(), "message": message});
            Ok((fields, Page::of(PLAIN, &message)))
        };
        self.finish(stopping.await)
    }

    async fn request(&self, tool: &str, input: Value) -> Reply {
        self.backends.call(tool, input, |message| Page::of(DIM, message).print_to_stderr()).await
    }

    async fn ask<T: DeserializeOwned>(&self, tool: &str) -> Result<T, ToolError> {
        let reply = self.request(tool, Value::Null).await;
        print_notices(&reply);
        typed(&reply).ok_or_else(|| reply.error.unwrap_or_else(|| ToolError::internal(format!("{tool} gave no list."))))
    }

    async fn run_tool(&self, tool: &str, input: Result<Value, ToolError>) -> ExitCode {
        let reply = match input {
            Ok(input) => self.request(tool, input).await,
            Err(error) => error.into(),
        };
        if self.format == Format::Text {
            if let Some(text) = prose::render(tool, &reply) {
                return show_prose(&Page::lines(&text), &reply);
            }
            print_notices(&reply);
        }
        if tool == RUN_TOOL
            && let Some(run) = typed::<Run>(&reply)
        {
            let page =
                if self.format == Format::Json { Page::json(&envelope(tool, &reply)) } else { report::run(&run) };
            return print(&page, exit_code(&run));
        }
        let jvms = typed(&reply).filter(|_| tool == JVMS_TOOL).map(|list| listing::jvms(&list));
        self.show(tool, &reply, &jvms.or_else(|| reply.output.as_ref().map(Page::json)).unwrap_or_default())
    }

    /// Shows the outcome of a command that is no tool.
    fn finish(&self, outcome: Result<(Value, Page), ToolError>) -> ExitCode {
        match outcome {
            Ok((fields, page)) => self.show("", &fields.into(), &page),
            Err(error) => self.show("", &error.into(), &Page::default()),
        }
    }

    fn show(&self, tool: &str, reply: &Reply, text: &Page) -> ExitCode {
        if self.format == Format::Json {
            return print(&Page::json(&envelope(tool, reply)), reply.error.is_some().into());
        }
        let printed = print(text, 0);
        reply.error.as_ref().map_or(printed, fail)
    }
}

pub fn print_completions(shell: clap_complete::Shell, commands: clap::Command) -> ExitCode {
    // Only here, since a wrong name should get the backend's error and not a list of every tool.
    let tools: Vec<&str> = crate::mcp::public_commands().map(|tool| tool.name).collect();
    let offer_tools = |argument: clap::Arg| match argument.get_id().as_str() {
        "tool" => argument.value_parser(tools.clone()),
        _ => argument,
    };
    let mut commands = commands.mut_subcommand("call", |call| call.mut_args(offer_tools));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut commands, "hotproof", &mut script);
    print(&Page::lines(&String::from_utf8_lossy(&script)), 0)
}

pub fn fail(error: &ToolError) -> ExitCode {
    report::error(error).print_to_stderr();
    ExitCode::FAILURE
}

/// Standard output may be JSON that a script reads.
fn print_notices(reply: &Reply) {
    reply.notices.iter().for_each(|notice| Page::of(DOUBT, &format!("Note: {notice}")).print_to_stderr());
}

fn show_prose(page: &Page, reply: &Reply) -> ExitCode {
    if reply.error.is_none() {
        return print(page, 0);
    }
    page.print_to_stderr();
    ExitCode::FAILURE
}

/// A reader that has had enough, as `head` does, changes nothing about the outcome.
fn print(page: &Page, code: u8) -> ExitCode {
    match page.print() {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            fail(&ToolError::internal(format!("The output cannot be written: {error}.")))
        }
        _ => code.into(),
    }
}

fn typed<T: DeserializeOwned>(reply: &Reply) -> Option<T> {
    T::deserialize(reply.output.as_ref()?).ok()
}

fn exit_code(run: &Run) -> u8 {
    match run.verdict {
        Some(Verdict::Proven) if run.invoke_result.as_ref().is_some_and(|call| call.state == CallState::Threw) => 15,
        Some(Verdict::Proven) if run.success => 0,
        Some(Verdict::Proven) | None => 1,
        Some(Verdict::PartlyProven) => 10,
        Some(Verdict::NotReached) => 11,
        Some(Verdict::NoChanges) => 12,
        Some(Verdict::NotSwapped) => 13,
        Some(Verdict::Unverified) => 14,
        Some(Verdict::Reverted) => 16,
    }
}

fn read_input(given: Option<String>) -> Result<Value, ToolError> {
    let text = match given.as_deref() {
        None => return Ok(Value::Null),
        Some("-") => read_stdin()?,
        Some(text) => text.into(),
    };
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        ToolError::invalid(format!("The input is not JSON: {error}."))
            .hint(r#"Quote it for your shell, as in '{"pid": "4242"}', or pass - and pipe it in."#)
    })
}

fn read_stdin() -> Result<String, ToolError> {
    let limit = MAX_INPUT_MIB << 20;
    let mut text = String::new();
    let mut input = io::stdin().take(limit + 1);
    let read = input.read_to_string(&mut text);
    if input.limit() == 0 {
        return Err(ToolError::invalid(format!("The input is larger than the limit of {MAX_INPUT_MIB} MiB.")));
    }
    read.map(|_| text).map_err(|error| ToolError::invalid(format!("Standard input cannot be read: {error}.")))
}

fn name(clients: &[ClientKind]) -> String {
    let kinds = [(ClientKind::Mcp, "MCP client"), (ClientKind::Window, "window")];
    let counts = kinds.map(|(kind, noun)| (clients.iter().filter(|client| **client == kind).count(), noun));
    let present = counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| prose::counted(*count, noun));
    present.collect::<Vec<_>>().join(" and ")
}
