//! A reply as MCP clients and `--json` get it.

use chrono::{SecondsFormat, Utc};
use hotproof_api::{CommandSpec, Payload, Reply, ToolError};
use serde_json::{Map, Value, json};

pub fn envelope(tool: &str, reply: &Reply) -> Value {
    let mut fields = Map::from_iter([
        ("success".into(), reply.error.is_none().into()),
        ("error".into(), json!(reply.error)),
        ("requestId".into(), uuid::Uuid::new_v4().to_string().into()),
        ("timestamp".into(), Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true).into()),
    ]);
    let output = reply.output.clone().or_else(|| Some(failure_fields(tool, reply.error.as_ref()?))).unwrap_or_default();
    let payload = CommandSpec::find(tool).map_or(Payload::Inline, |command| command.payload);
    if payload == Payload::Prose || !reply.notices.is_empty() {
        fields.insert("notices".into(), json!(reply.notices));
    }
    let beside = match (payload, output) {
        (Payload::Inline | Payload::Prose, output) => output,
        (Payload::RecordsUnderData, Value::Object(mut page)) => {
            fields.insert("data".into(), page.shift_remove("records").unwrap_or_default());
            page.into()
        }
        (_, output) => json!({"data": output}),
    };
    if let Value::Object(beside) = beside {
        for (name, value) in beside {
            fields.entry(name).or_insert(value);
        }
    }
    fields.into()
}

/// The fields in which prompts written for DebugTools look for a failure.
fn failure_fields(tool: &str, error: &ToolError) -> Value {
    let names = |kinds: &[&str]| -> Vec<&str> {
        let options = error.available_options.iter().filter(|option| kinds.contains(&option.kind.as_str()));
        options.map(|option| option.name.as_str()).collect()
    };
    match tool {
        "invoke_java_method" => json!({"throwable": error.message}),
        "run_and_invoke" => json!({"success": false, "verdict": null, "error": error}),
        "compile_and_reload_modified_files" | "revert_hotswap" | "get_hotswap_operation" => json!({
            "success": false,
            "message": error.message,
            "errorCode": error.code,
            "availableSessionNames": names(&["session", "connection"]),
        }),
        "execute_debug_tools_run_configuration" => {
            json!({"message": error.message, "availableConfigurationNames": names(&["runConfiguration"])})
        }
        _ => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_debugger_reply_always_has_notices_and_another_only_when_there_are_some() {
        let notices = |tool: &str, notices: &[String]| {
            envelope(tool, &Reply { notices: notices.into(), ..json!({}).into() }).get("notices").cloned()
        };
        assert_eq!(notices("jdwp_resume", &[]), Some(json!([])));
        assert_eq!(notices("run_and_invoke", &[]), None);
        assert_eq!(notices("run_and_invoke", &["news".into()]), Some(json!(["news"])));
    }
}
