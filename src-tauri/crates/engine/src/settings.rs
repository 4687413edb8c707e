//! The project's settings, in `.hotproof/settings.json`.

use std::path::Path;

use hotproof_api::ToolError;
use serde::Deserialize;

use crate::{
    call::headers::{self, Headers},
    history::secrets::masked_complaint,
    stored,
};

const FILE: &str = ".hotproof/settings.json";
const VERSION: u32 = 1;
const MAX_MIB: u64 = 1;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    version: u32,
    /// Ordinary conditions run inside the target, where that is safe.
    #[serde(default)]
    pub fast_conditions: bool,
    /// Sent with every call.
    #[serde(default)]
    pub headers: Headers,
}

impl Settings {
    pub fn read(root: &Path) -> Result<Settings, ToolError> {
        let unusable = |why: String| ToolError::invalid(format!("{FILE} is ignored: {why}. Correct it, or delete it."));
        let settings: Settings = match stored::read_text(&root.join(FILE), MAX_MIB) {
            Ok(text) => serde_json::from_str(&text).map_err(|error| unusable(masked_complaint(&error.to_string())))?,
            Err(error) if stored::is_absent(&error) => return Ok(Settings::default()),
            Err(error) => return Err(unusable(error.to_string())),
        };
        headers::check(&settings.headers).map_err(|error| unusable(error.message.trim_end_matches('.').into()))?;
        match settings.version {
            VERSION => Ok(settings),
            other => Err(unusable(format!("it has version {other}, and this Hotproof reads version {VERSION}"))),
        }
    }
}
