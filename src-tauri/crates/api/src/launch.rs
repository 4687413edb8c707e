//! Run configurations and starting them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::ConnectionId;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct ConfigurationFilter {
    /// Only this module.
    pub module_name: Option<String>,
    /// Only main classes whose name holds this text.
    pub main_class_name_contains: Option<String>,
    /// Only this kind: Spring Boot or Application.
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
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ConfigurationList {
    pub count: u32,
    pub configurations: Vec<Configuration>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(rename_all = "camelCase")]
pub struct LaunchInput {
    /// Exact name, from list_debug_tools_run_configurations.
    pub configuration_name: String,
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
}
