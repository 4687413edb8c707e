//! Run configurations and the programs that are started from them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ConnectionId, testing::TestReport};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConfigurationFilter {
    /// Only this module.
    pub module_name: Option<String>,
    /// Only main classes whose name holds this text.
    pub main_class_name_contains: Option<String>,
    /// Only this kind: Spring Boot, Application or JUnit.
    pub type_display_name: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Configuration {
    pub name: String,
    pub type_name: String,
    pub type_display_name: String,
    pub main_class_name: String,
    pub module_name: String,
    /// The file that declares it; null for one that was found in the sources.
    pub file: Option<String>,
    /// For the kind JUnit, what `run_and_invoke` takes as `test`.
    pub test: Option<String>,
    pub arguments: Vec<String>,
    pub jvm_options: Vec<String>,
    /// Values are masked.
    pub environment: BTreeMap<String, String>,
    pub profiles: Vec<String>,
    pub working_directory: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ConfigurationList {
    pub count: u32,
    pub configurations: Vec<Configuration>,
    /// Files and entries that could not be used, and matches that were left out.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct LaunchInput {
    /// Exact name, from list_debug_tools_run_configurations.
    pub configuration_name: String,
    /// Stop at the start of main.
    pub suspend: Option<bool>,
    /// How long to wait until it is ready. Default and most 120000.
    pub wait_millis: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ProgramState {
    Ready,
    /// It runs, and was not ready in time.
    Starting,
    /// It is held at a breakpoint, or at the start of main.
    Suspended,
    Ended,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Launched {
    pub configuration_name: String,
    pub executor_id: String,
    pub auto_attach_enabled: bool,
    pub requires_manual_attach: bool,
    pub next_action: String,
    pub expected_main_class_name: String,
    pub expected_module_name: String,
    pub message: String,
    pub available_configuration_names: Vec<String>,
    pub connection_id: ConnectionId,
    pub pid: String,
    pub web_port: Option<u16>,
    /// The file that takes the program's standard output and error.
    pub console_file: String,
    pub state: ProgramState,
    /// For the kind JUnit, once the test has ended.
    pub test: Option<TestReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ProgramAction {
    Stop,
    Restart,
}

/// A launched program. With neither field, the only one that runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct ProgramChoice {
    /// Which program; needed when several run.
    pub connection_id: Option<ConnectionId>,
    /// In place of connectionId.
    pub configuration_name: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct ControlInput {
    /// What to do.
    pub action: ProgramAction,
    #[serde(flatten)]
    pub program: ProgramChoice,
    /// Restart stopped at the start of main.
    pub suspend: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Controlled {
    pub configuration_name: String,
    pub message: String,
    /// How the old process ended.
    pub exit: String,
    /// The new process, after a restart.
    pub launched: Option<Launched>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConsoleInput {
    #[serde(flatten)]
    pub program: ProgramChoice,
    /// Read on from a reply's nextLine. Default: the newest lines.
    pub from_line: Option<u32>,
    /// Lines. Default 200, at most 2000.
    pub limit: Option<u32>,
    /// With fromLine: how long to wait for that line.
    pub wait_millis: Option<i32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ProgramConsole {
    pub configuration_name: String,
    pub connection_id: Option<ConnectionId>,
    pub pid: String,
    /// How it ended; null while it runs.
    pub exit: Option<String>,
    /// Standard output and error.
    pub lines: Vec<String>,
    /// The number of the first of `lines`, from 0.
    pub first_line: u32,
    pub next_line: u32,
    /// A last line that has not ended yet, such as a prompt.
    pub unfinished_line: Option<String>,
    pub console_file: String,
}
