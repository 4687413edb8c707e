//! What the command table becomes: descriptions of the commands, the engine's trait, and dispatch by name.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Caller, Choice, ToolError, input};

/// Who may use a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Everyone,
    Window,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Opens or closes a connection, and leaves the program as it is.
    Connects,
    /// Changes the debugger's own state, or holds and releases threads.
    Controls,
    /// Runs or changes the program's code or data.
    Changes,
}

/// Where a tool's reply carries the command's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    /// Beside `success`.
    Inline,
    UnderData,
    /// Its `records` are `data`; its other fields stand beside `success`.
    RecordsUnderData,
    /// Beside `success`, and the reply's text is prose in place of JSON. The debugger's tools answer so.
    Prose,
}

#[derive(Debug)]
pub struct CommandSpec {
    pub name: &'static str,
    pub description: String,
    pub audience: Audience,
    pub effect: Effect,
    pub payload: Payload,
    /// A JSON Schema in which every property has one inline `type`.
    pub input_schema: Map<String, Value>,
}

impl CommandSpec {
    pub fn find(name: &str) -> Result<&'static CommandSpec, ToolError> {
        COMMANDS.iter().find(|command| command.name == name).ok_or_else(|| {
            let tools = COMMANDS.iter().filter(|command| command.audience == Audience::Everyone);
            ToolError::invalid(format!("There is no tool named {name}."))
                .options(tools.map(|command| Choice::named("tool", command.name)))
        })
    }
}

/// A command's outcome as JSON. It has both parts when the work failed but has something to show, as a compile error does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub output: Option<Value>,
    pub error: Option<ToolError>,
    /// What has happened since this client's last command that it should know.
    pub notices: Vec<String>,
}

impl From<Value> for Reply {
    fn from(output: Value) -> Self {
        Self { output: Some(output), error: None, notices: Vec::new() }
    }
}

impl From<ToolError> for Reply {
    fn from(error: ToolError) -> Self {
        Self { output: None, error: Some(error), notices: Vec::new() }
    }
}

pub(crate) trait Output: Serialize {
    fn failure(&self) -> Option<&ToolError> {
        None
    }

    fn reply(&self) -> Result<Reply, ToolError> {
        let output = serde_json::to_value(self).map_err(|error| ToolError::internal(error.to_string()))?;
        Ok(Reply { error: self.failure().cloned(), ..output.into() })
    }
}

macro_rules! area_trait {
    ($area:ident; $($(#[doc = $doc:literal])+ $name:ident($input:ty) -> $output:ty [$($property:ident),+];)*) => {
        /// Carries out the commands of one area.
        pub trait $area: Sync {
            $(
                $(#[doc = $doc])+
                fn $name(&self, input: $input, caller: &Caller) -> impl Future<Output = Result<$output, ToolError>> + Send;
            )*
        }
    };
}

macro_rules! areas {
    ($($area:ident = $rows:ident,)+) => {
        $(crate::gather! { [$rows] area_trait $area; })+

        /// Carries out every command.
        pub trait Handler: Sync $(+ $area)+ {}

        impl<T: Sync $(+ $area)+> Handler for T {}
    };
}

areas! {
    ProvingCommands = proving_commands,
    ConnectingCommands = connecting_commands,
    RemoteCommands = remote_commands,
    LaunchingCommands = launching_commands,
    FindingCommands = finding_commands,
    CallingCommands = calling_commands,
    RecordsCommands = records_commands,
    DebuggingCommands = debugging_commands,
    SessionCommands = session_commands,
    WorkbenchCommands = workbench_commands,
}

macro_rules! declare {
    ($($(#[doc = $doc:literal])+ $name:ident($input:ty) -> $output:ty [$audience:ident, $effect:ident, $payload:ident];)+) => {
        pub static COMMANDS: LazyLock<Vec<CommandSpec>> = LazyLock::new(|| {
            vec![$(CommandSpec {
                name: stringify!($name),
                description: concat!($($doc),+).trim().to_owned(),
                audience: Audience::$audience,
                effect: Effect::$effect,
                payload: Payload::$payload,
                input_schema: input::schema::<$input>(),
            }),+]
        });

        async fn run(handler: &impl Handler, name: &str, input: Value, caller: &Caller) -> Result<Reply, ToolError> {
            let command = CommandSpec::find(name)?;
            match command.name {
                $(stringify!($name) => Box::pin(handler.$name(input::read(command, input)?, caller)).await?.reply(),)+
                other => Err(ToolError::internal(format!("The command {other} has no handler."))),
            }
        }
    };
}

crate::for_each_command!(declare);

/// Runs the command `name` on input as a client sent it. Checking the audience is left to whoever knows the client.
pub async fn dispatch(handler: &impl Handler, name: &str, input: Value, caller: &Caller) -> Reply {
    let reply = run(handler, name, input, caller).await.unwrap_or_else(Reply::from);
    Reply { notices: caller.take_notices(), ..reply }
}
