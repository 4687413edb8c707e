//! The project's remote targets, in `.hotproof/remotes.json`.

use std::{collections::BTreeMap, fs, io::Write};

use hotproof_api::{Choice, ToolError, debug::SaveRemoteInput};
use serde::{Deserialize, Serialize};

use super::{Address, Target};
use crate::{Engine, stored};

const FOLDER: &str = ".hotproof";
const FILE: &str = ".hotproof/remotes.json";
const VERSION: u32 = 1;
const MAX_MIB: u64 = 1;
const MAX_TARGETS: usize = 100;
const MAX_NAME_CHARS: usize = 60;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    #[serde(default)]
    targets: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Entry {
    host: Option<String>,
    port: u16,
    #[serde(default)]
    load_agent: bool,
}

/// By name.
pub fn all(engine: &Engine) -> Result<BTreeMap<String, Target>, ToolError> {
    let unusable = |why: String| {
        let why = why.trim_end_matches('.');
        ToolError::invalid(format!("{FILE} cannot be used: {why}. Correct it, or delete it."))
    };
    let text = match stored::read_text(&engine.root.join(FILE), MAX_MIB) {
        Ok(text) => text,
        Err(error) if stored::is_absent(&error) => return Ok(BTreeMap::new()),
        Err(error) => return Err(unusable(error.to_string())),
    };
    let Versioned { version } = serde_json::from_str(&text).map_err(|error| unusable(error.to_string()))?;
    if version != VERSION {
        return Err(unusable(format!("it has version {version}, and this Hotproof reads version {VERSION}")));
    }
    let stored: Stored = serde_json::from_str(&text).map_err(|error| unusable(error.to_string()))?;
    let target = |(name, Entry { host, port, load_agent })| match Address::new(host, port) {
        Ok(address) => Ok((name, Target { address, load_agent })),
        Err(error) => Err(unusable(format!("in {name}, {}", error.message))),
    };
    stored.targets.into_iter().map(target).collect()
}

pub fn named(engine: &Engine, name: &str) -> Result<Target, ToolError> {
    let mut targets = all(engine)?;
    targets.remove(name).ok_or_else(|| not_found(name, targets))
}

/// The name under which this address is saved.
pub fn name_of(engine: &Engine, address: &Address) -> Option<String> {
    all(engine).ok()?.into_iter().find(|(_, target)| target.address == *address).map(|(name, _)| name)
}

fn not_found(name: &str, targets: BTreeMap<String, Target>) -> ToolError {
    ToolError::invalid(format!("There is no remote target named {name}."))
        .options(targets.into_keys().map(|name| Choice::named("remoteTarget", name)))
}

pub fn save(engine: &Engine, input: SaveRemoteInput) -> Result<(), ToolError> {
    let name = input.name;
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || " -_.".contains(it));
    if !is_plain || name.trim() != name || !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return Err(ToolError::invalid(format!(
            "A remote target's name has 1 to {MAX_NAME_CHARS} letters, digits, spaces, hyphens, underscores and dots, \
             and no space at either end."
        )));
    }
    let target = Target { address: Address::new(input.host, input.port)?, load_agent: input.load_agent == Some(true) };
    change(engine, |targets| {
        targets.insert(name, target);
        let too_many = || ToolError::invalid(format!("A project saves at most {MAX_TARGETS} remote targets."));
        (targets.len() <= MAX_TARGETS).then_some(()).ok_or_else(too_many)
    })
}

pub fn delete(engine: &Engine, name: &str) -> Result<(), ToolError> {
    change(engine, |targets| targets.remove(name).map(drop).ok_or_else(|| not_found(name, targets.clone())))
}

/// A file that cannot be read is left as it is.
fn change(
    engine: &Engine,
    edit: impl FnOnce(&mut BTreeMap<String, Target>) -> Result<(), ToolError>,
) -> Result<(), ToolError> {
    let _turn = engine.remotes.saving.lock();
    let mut targets = all(engine)?;
    edit(&mut targets)?;
    let entry = |(name, Target { address, load_agent })| {
        (name, Entry { host: Some(address.host), port: address.port, load_agent })
    };
    let stored = Stored { version: VERSION, targets: targets.into_iter().map(entry).collect() };
    let write = || {
        let folder = engine.root.join(FOLDER);
        fs::create_dir_all(&folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(draft, "{}", serde_json::to_string_pretty(&stored)?)?;
        draft.persist(engine.root.join(FILE)).map_err(|failure| failure.error)
    };
    write().map_err(|error| ToolError::internal(format!("Cannot write {FILE}: {error}.")))?;
    engine.announce_connections();
    Ok(())
}
