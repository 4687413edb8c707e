//! The project's settings, in `.hotproof/settings.json`.

use std::{io::ErrorKind, path::Path};

use hotproof_api::ToolError;
use serde::Deserialize;

const FILE: &str = ".hotproof/settings.json";
const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    version: u32,
    /// Ordinary conditions run inside the target, where that is safe.
    #[serde(default)]
    pub fast_conditions: bool,
}

impl Settings {
    pub fn read(root: &Path) -> Result<Settings, ToolError> {
        let unusable = |why: String| ToolError::invalid(format!("{FILE} is ignored: {why}. Correct it, or delete it."));
        let settings: Settings = match std::fs::read(root.join(FILE)) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| unusable(error.to_string()))?,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Settings::default());
            }
            Err(error) => return Err(unusable(error.to_string())),
        };
        match settings.version {
            VERSION => Ok(settings),
            other => Err(unusable(format!("it has version {other}, and this Hotproof reads version {VERSION}"))),
        }
    }
}
