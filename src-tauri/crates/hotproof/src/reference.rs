//! Keeps docs/tools.md equal to the command table. `UPDATE_DOCS=1 cargo test -p hotproof` rewrites it.

use std::{env, fs, path::Path};

use hotproof_api::{CommandSpec, Effect, Payload, input::PROJECT_PATH};
use serde_json::Value;

use crate::mcp::public_commands;

const FIRST_GENERATED_HEADING: &str = "\n## Tools\n";

fn reference() -> String {
    let contents: String = public_commands().map(|command| format!("- [{0}](#{0})\n", command.name)).collect();
    format!("\n{contents}{}", public_commands().map(section).collect::<String>())
}

fn section(command: &CommandSpec) -> String {
    let effect = match command.effect {
        Effect::Reads => "Reads.",
        Effect::Connects => "Connects.",
        Effect::Controls => "Controls.",
        Effect::Changes => "Changes.",
    };
    let payload = match command.payload {
        Payload::Inline => "The reply's fields stand beside `success`.",
        Payload::Prose => "It answers in prose.",
        Payload::UnderData => "The reply's fields are under `data`.",
        Payload::RecordsUnderData => "`data` is the list of records; its other fields stand beside `success`.",
    };
    let required = command.input_schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let properties = command.input_schema["properties"].as_object().unwrap();
    let row = |(name, property): (&String, &Value)| {
        let kind = match property["items"]["type"].as_str() {
            Some(item) => format!("{item}[]"),
            None => property["type"].as_str().unwrap().into(),
        };
        let need = if required.iter().any(|required| required == name) { ", required" } else { "" };
        format!("| `{name}` | {kind}{need} | {} |\n", property["description"].as_str().unwrap().replace('|', "\\|"))
    };
    let rows: String = properties.iter().filter(|(name, _)| *name != PROJECT_PATH).map(row).collect();
    let table = if rows.is_empty() { rows } else { format!("\n| Parameter | Type | Meaning |\n|---|---|---|\n{rows}") };
    format!("\n### {}\n\n{}\n\nEffect: {effect} {payload}\n{table}", command.name, command.description)
}

#[test]
fn the_tool_reference_is_current() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs/tools.md");
    let page = fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
    let (introduction, _) = page.split_once(FIRST_GENERATED_HEADING).unwrap();
    let current = format!("{introduction}{FIRST_GENERATED_HEADING}{}", reference());
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(file, current).unwrap();
    }
    assert!(page == current, "docs/tools.md is stale. Run: UPDATE_DOCS=1 cargo test -p hotproof");
}
