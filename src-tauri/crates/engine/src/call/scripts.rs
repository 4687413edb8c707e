//! The pre/post scripts that a project stores.

use std::path::PathBuf;

use hotproof_api::{
    Choice, EpochMillis, ErrorCode, ToolError,
    call::InvokeInput,
    saved::{Script, ScriptInfo, ScriptList},
};
use md5::{Digest, Md5};

use super::request::ScriptSource;
use crate::{Engine, stored, work};

/// A script in the first hides one of its name in the second.
const FOLDERS: [&str; 2] = [".hotproof/scripts", ".idea/DebugTools/MethodAround"];
const MAX_MIB: u64 = 1;

fn all(engine: &Engine) -> Vec<(ScriptInfo, PathBuf)> {
    let mut found: Vec<(ScriptInfo, PathBuf)> = Vec::new();
    for folder in FOLDERS.map(|folder| engine.root.join(folder)) {
        for name in stored::names_in(&folder, "java") {
            let path = folder.join(format!("{name}.java"));
            let Ok(metadata) = path.metadata() else { continue };
            if found.iter().all(|(known, _)| known.name != name) {
                let modified_at = EpochMillis::modified(&path).unwrap_or_default();
                let size_bytes = metadata.len().try_into().unwrap_or(u32::MAX);
                found.push((ScriptInfo { name, file: engine.shown(&path), size_bytes, modified_at }, path));
            }
        }
    }
    found.sort_by(|(one, _), (other, _)| one.name.cmp(&other.name));
    found
}

pub fn list(engine: &Engine) -> ScriptList {
    let scripts: Vec<_> = all(engine).into_iter().map(|(info, _)| info).collect();
    ScriptList { count: work::count(scripts.len()), scripts }
}

pub fn get(engine: &Engine, name: &str) -> Result<Script, ToolError> {
    if name.contains(['/', '\\']) || matches!(name, "." | "..") || name.ends_with(".java") {
        return Err(ToolError::invalid(format!("{name} is no script's name. Give it with no folder and no .java.")));
    }
    let known = all(engine);
    let (info, path) = known.iter().find(|(info, _)| info.name == name).ok_or_else(|| {
        ToolError::new(ErrorCode::ScriptNotFound, format!("There is no script named {name}."))
            .hint(format!("Scripts are Java files in {}.", FOLDERS.join(" or ")))
            .options(known.iter().map(|(info, _)| Choice::named("script", &info.name)))
    })?;
    let content = stored::read_text(path, MAX_MIB)
        .map_err(|error| ToolError::invalid(format!("{} cannot be read: {error}.", info.file)))?;
    let identity = Md5::digest(&content).iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(Script { info: info.clone(), content, identity })
}

/// The script that a call asks for. A name must exist even when inline source stands in for it.
pub(super) fn source(engine: &Engine, input: &mut InvokeInput) -> Result<Option<ScriptSource>, ToolError> {
    let named = input.method_around_name.as_deref().map(|name| get(engine, name)).transpose()?;
    match input.method_around_content.take() {
        Some(text) if text.len() as u64 > MAX_MIB << 20 => {
            Err(ToolError::invalid(format!("methodAroundContent is over the limit of {MAX_MIB} MiB.")))
        }
        Some(text) => Ok(Some(ScriptSource {
            label: "methodAroundContent".into(),
            text: text.trim_start_matches('\u{feff}').into(),
        })),
        None => Ok(named.map(|script| ScriptSource { label: script.info.file, text: script.content })),
    }
}
