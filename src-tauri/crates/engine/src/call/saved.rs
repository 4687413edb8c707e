//! Saved calls: the input of `run_and_invoke`, one to a file in `.hotproof/calls`.

use std::{fs, io::Write, path::PathBuf};

use hotproof_api::{
    Caller, Choice, CommandSpec, ToolError,
    backend::ClientKind,
    call::InvokeInput,
    input,
    run::RunInput,
    saved::{DeletedCall, SaveCallInput, SavedCall, SavedCallList},
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};

use super::{arguments, headers};
use crate::{
    Engine,
    history::secrets::{Secrets, masked_complaint},
    stored, work,
};

type Parameters = Map<String, Value>;

const FOLDER: &str = ".hotproof/calls";
const VERSION: u32 = 1;
const MAX_MIB: u64 = 1;
const MAX_NAME_CHARS: usize = 60;
/// These name one run of a JVM, and would be wrong the next time.
const FLEETING: [&str; 4] = ["connectionId", "sessionName", "pid", "classLoaderIdentity"];
/// Each of these chooses the JVM, so one that is given replaces all that were saved.
const CHOOSE_JVM: [&str; 7] =
    ["connectionId", "sessionName", "pid", "host", "port", "remoteTarget", "runConfigurationName"];
/// One of these says what to call.
const TARGETS: [&str; 3] = ["methodName", "http", "test"];

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(default)]
    input: Parameters,
}

fn path(engine: &Engine, name: &str) -> Result<PathBuf, ToolError> {
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || " -_.".contains(it));
    let is_trim = name.trim_matches([' ', '.']) == name;
    if !is_plain || !is_trim || !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return Err(ToolError::invalid(format!(
            "A saved call's name has 1 to {MAX_NAME_CHARS} letters, digits, spaces, hyphens, underscores and dots, \
             and no space or dot at either end."
        )));
    }
    Ok(engine.root.join(FOLDER).join(format!("{name}.json")))
}

fn names(engine: &Engine) -> Vec<String> {
    stored::names_in(&engine.root.join(FOLDER), "json")
}

fn not_found(engine: &Engine, name: &str) -> ToolError {
    ToolError::invalid(format!("There is no saved call named {name}."))
        .options(names(engine).into_iter().map(|name| Choice::named("savedCall", name)))
}

fn typed(parameters: Parameters) -> Result<RunInput, ToolError> {
    input::read(CommandSpec::find("run_and_invoke")?, parameters.into())
}

/// Only what was given.
fn untyped(input: &RunInput) -> Parameters {
    fn prune(parameters: &mut Parameters) {
        parameters.retain(|_, value| !value.is_null());
        parameters.values_mut().filter_map(Value::as_object_mut).for_each(prune);
    }
    let Ok(Value::Object(mut parameters)) = serde_json::to_value(input) else { return Map::new() };
    prune(&mut parameters);
    parameters.retain(|_, value| *value != "");
    parameters
}

fn read(engine: &Engine, name: &str) -> Result<SavedCall, ToolError> {
    let path = path(engine, name)?;
    let file = engine.shown(&path);
    let damaged = |why: String| {
        let why = why.trim_end_matches('.');
        ToolError::invalid(format!("{file} cannot be used: {why}. Correct it, or delete it."))
    };
    let text = stored::read_text(&path, MAX_MIB).map_err(|error| {
        if stored::is_absent(&error) { not_found(engine, name) } else { damaged(error.to_string()) }
    })?;
    let stored: Stored = serde_json::from_str(&text).map_err(|error| damaged(masked_complaint(&error.to_string())))?;
    if stored.version != VERSION {
        return Err(damaged(format!("it has version {}, and this Hotproof reads version {VERSION}", stored.version)));
    }
    let input = untyped(&typed(stored.input).map_err(|error| damaged(error.message))?);
    Ok(SavedCall { name: name.into(), description: stored.description, file, input })
}

/// Only the window needs the secrets, to fill in its form. Others replay a call by its name.
pub fn shown_to(caller: &Caller, mut call: SavedCall) -> SavedCall {
    if caller.client.kind != ClientKind::Window {
        Secrets::default().mask_fields(&mut call.input);
    }
    call
}

pub fn list(engine: &Engine, caller: &Caller) -> SavedCallList {
    let (mut calls, mut problems) = (Vec::new(), Vec::new());
    for name in names(engine) {
        match path(engine, &name).map(|_| read(engine, &name)) {
            Ok(Ok(call)) => calls.push(shown_to(caller, call)),
            Ok(Err(error)) => problems.push(error.message),
            Err(error) => problems.push(format!("{FOLDER}/{name}.json needs another name. {}", error.message)),
        }
    }
    SavedCallList { count: work::count(calls.len()), calls, problems }
}

pub fn save(engine: &Engine, given: SaveCallInput) -> Result<SavedCall, ToolError> {
    let path = path(engine, &given.name)?;
    let run = replayed(engine, typed(given.input)?)?;
    arguments::read(run.call.args_json.as_deref().unwrap_or_default())?;
    run.call.headers.iter().try_for_each(headers::check)?;
    let mut input = untyped(&run);
    input.retain(|name, _| !FLEETING.contains(&name.as_str()));
    if !input.contains_key("port") && !input.contains_key("remoteTarget") {
        input.shift_remove("allowAttach");
    }
    let has = |name: &str| input.contains_key(name);
    if !TARGETS.into_iter().any(has) || has("className") != has("methodName") {
        return Err(ToolError::invalid("input must say what to call, as with className and methodName."));
    }
    if path.exists() {
        let known = read(engine, &given.name)?;
        if known.input == input && (given.description.is_none() || given.description == known.description) {
            return Ok(known);
        } else if given.overwrite != Some(true) {
            return Err(ToolError::invalid(format!("There is a saved call named {} already.", given.name))
                .hint("Choose another name, or pass overwrite: true."));
        }
    }
    let stored = Stored { version: VERSION, description: given.description, input };
    let text = serde_json::to_string_pretty(&stored).map_err(|error| ToolError::internal(error.to_string()))? + "\n";
    if text.len() as u64 > MAX_MIB << 20 {
        return Err(ToolError::invalid(format!("The call is over the limit of {MAX_MIB} MiB for a saved one.")));
    }
    let write = || {
        let folder = engine.root.join(FOLDER);
        fs::create_dir_all(&folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        draft.persist(&path).map_err(|failure| failure.error)
    };
    write().map_err(|error| ToolError::internal(format!("Cannot write {}: {error}.", engine.shown(&path))))?;
    read(engine, &given.name)
}

pub fn delete(engine: &Engine, name: String) -> Result<DeletedCall, ToolError> {
    let path = path(engine, &name)?;
    let file = engine.shown(&path);
    match fs::remove_file(path) {
        Ok(()) => Ok(DeletedCall { name, file }),
        Err(error) if stored::is_absent(&error) => Err(not_found(engine, &name)),
        Err(error) => Err(ToolError::internal(format!("Cannot delete {file}: {error}."))),
    }
}

/// The input that a request with `savedCall` stands for. Any other comes back as it is.
pub fn replayed(engine: &Engine, mut given: RunInput) -> Result<RunInput, ToolError> {
    let Some(name) = given.call.saved_call.take() else { return Ok(given) };
    let mut saved = read(engine, &name)?.input;
    saved.shift_remove("savedCall");
    typed(overridden(saved, untyped(&given)))
}

/// As `replayed`, for a call with no reload.
pub fn replayed_method(engine: &Engine, call: InvokeInput) -> Result<InvokeInput, ToolError> {
    let Some(name) = call.saved_call.clone() else { return Ok(call) };
    let call = replayed(engine, RunInput { call, ..RunInput::default() })?.call;
    if call.method_name.is_empty() {
        return Err(ToolError::invalid(format!("The saved call {name} is no method call."))
            .hint("Replay it with run_and_invoke."));
    }
    Ok(call)
}

fn overridden(mut saved: Parameters, given: Parameters) -> Parameters {
    if CHOOSE_JVM.iter().any(|name| given.contains_key(*name)) {
        // The agent was asked for in the saved JVM, and in no other.
        saved.retain(|name, _| !CHOOSE_JVM.contains(&name.as_str()) && name != "loadAgent");
    }
    // Inline source would win over the name.
    if given.contains_key("methodAroundName") {
        saved.shift_remove("methodAroundContent");
    }
    for (name, value) in given {
        match (saved.get_mut(&name), value) {
            (Some(Value::Object(old)), Value::Object(new)) => {
                if name == "headers" {
                    old.retain(|header, _| !new.keys().any(|other| other.eq_ignore_ascii_case(header)));
                }
                old.extend(new);
            }
            (Some(Value::String(old)), Value::String(new)) if name == "argsJson" => {
                *old = named_arguments(old, &new).unwrap_or(new);
            }
            (_, value) => drop(saved.insert(name, value)),
        }
    }
    saved
}

/// None unless both name their arguments. No number is parsed, so none loses a digit.
fn named_arguments(old: &str, new: &str) -> Option<String> {
    let parse = |text: &str| serde_json::from_str::<IndexMap<String, Box<RawValue>>>(text).ok();
    let mut arguments = parse(old)?;
    arguments.extend(parse(new)?);
    serde_json::to_string(&arguments).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_override_replaces_only_what_it_names() {
        let parameters = |value: Value| value.as_object().unwrap().clone();
        let saved = json!({
            "argsJson": r#"{"price": 25.00, "count": 1}"#, "headers": {"X-User": "a", "X-Shop": "b"},
            "rollback": true, "port": 5005,
        });
        let given = json!({"argsJson": r#"{"count": 2}"#, "headers": {"x-user": "c"}, "pid": "7"});
        assert_eq!(
            Value::from(overridden(parameters(saved), parameters(given))),
            json!({
                "argsJson": r#"{"price":25.00,"count":2}"#, "headers": {"X-Shop": "b", "x-user": "c"},
                "rollback": true, "pid": "7",
            })
        );
    }
}
