//! The `hotproof` binary: a project's backend, and its MCP and terminal clients.

mod backends;
mod debug_port;
mod envelope;
mod mcp;
mod prose;
#[cfg(test)]
mod reference;
mod serve;
mod system;
mod terminal;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use clap::{CommandFactory, Parser, Subcommand};
use hotproof_api::{ToolError, backend::find_project};
use tokio::runtime::Builder;

use crate::{
    mcp::Offer,
    terminal::{Doctor, Format, Remote, Revert, Terminal, Verify},
};

/// Expressions are parsed and evaluated by recursion, and may nest 200 deep.
const THREAD_STACK_BYTES: usize = 16 << 20;

/// A Java debugger that proves a change works in the running program.
#[derive(Parser)]
#[command(version, after_help = terminal::EXIT_CODES)]
struct Arguments {
    /// The project's folder, or any file in it
    #[arg(long, global = true, value_name = "PATH", default_value = ".")]
    project: PathBuf,
    /// Print the reply as JSON, in the form that MCP clients get
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Swap your edits into the running JVM, call a method, and show whether the new code ran
    #[command(after_help = terminal::EXIT_CODES)]
    Verify(Box<Verify>),
    /// Verify now, and again each time a source or resource is saved
    Watch(Box<Verify>),
    /// Bring back the code from before a swap; source files are not touched
    Revert(Revert),
    /// Run any tool; with no tool, list them
    Call {
        /// The tool's name
        tool: Option<String>,
        /// Its parameters as a JSON object, or - to read them from standard input
        #[arg(value_name = "JSON")]
        input: Option<String>,
    },
    /// List your JVMs on this machine
    Jvms,
    /// Reach a JVM in a container or on another host through its debug port; with no command, list the targets
    Remote {
        #[command(subcommand)]
        command: Option<Remote>,
    },
    /// End the project's backend and the programs it launched, unless other clients use it
    Stop,
    /// Print the option that starts a JVM with Hotproof's agent
    Agent,
    /// Check the JDK, the project and its JVMs, and say how to fix what is wrong
    Doctor(Doctor),
    /// Print a script that completes these commands in your shell
    Completions { shell: clap_complete::Shell },
    /// Serve the tools to a coding agent over standard input and output
    Mcp {
        #[command(flatten)]
        offer: Offer,
        /// The default debug (JDWP) port [default: JVM_JDWP_PORT, else 5005]
        #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
        port: Option<u16>,
    },
    /// Run the project's backend (clients start it when they need it)
    Serve {
        /// Start it in the background and return
        #[arg(long)]
        detach: bool,
        /// The project, exactly as a client has found it
        #[arg(long, hide = true)]
        root: Option<PathBuf>,
        /// The folder of the histories, as the starting process has found it
        #[arg(long, hide = true)]
        history: Option<PathBuf>,
    },
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    system::keep_streams_from_children();
    let runtime = match Builder::new_multi_thread().enable_all().thread_stack_size(THREAD_STACK_BYTES).build() {
        Ok(runtime) => runtime,
        Err(error) => return terminal::fail(&ToolError::internal(format!("Hotproof cannot start: {error}."))),
    };
    let exit = runtime.block_on(run(arguments));
    // A read of standard input cannot be cancelled, and would hold up a plain drop.
    runtime.shutdown_timeout(Duration::from_secs(1));
    exit.unwrap_or_else(|error| terminal::fail(&error))
}

async fn run(Arguments { project, json, command }: Arguments) -> Result<ExitCode, ToolError> {
    let terminal = || Terminal::new(project.clone(), if json { Format::Json } else { Format::Text });
    Ok(match command {
        Command::Verify(verify) => terminal().verify(*verify).await,
        Command::Watch(verify) => terminal().watch(*verify).await?,
        Command::Revert(revert) => terminal().revert(revert).await,
        Command::Call { tool: Some(tool), input } => terminal().call(&tool, input).await,
        Command::Call { tool: None, .. } => terminal().list_tools(),
        Command::Jvms => terminal().call("list_attachable_jvms", None).await,
        Command::Remote { command } => terminal().remote(command).await,
        Command::Stop => terminal().stop().await,
        Command::Agent => terminal().agent(),
        Command::Doctor(doctor) => terminal().doctor(&project, doctor).await,
        Command::Completions { shell } => terminal::print_completions(shell, Arguments::command()),
        Command::Mcp { offer, port } => mcp::run(project, offer, port).await.map(|()| ExitCode::SUCCESS)?,
        Command::Serve { detach, root, history } => {
            let root: &Path = &root.map_or_else(|| find_project(&project), Ok)?;
            if detach { serve::detach(root).await } else { serve::run(root, history).await }?;
            ExitCode::SUCCESS
        }
    })
}
