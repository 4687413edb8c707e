//! Input schemas, and reading input as clients really send it.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::{Choice, CommandSpec, ToolError};

/// Every command takes this parameter. Clients route by it, so the engine never sees it.
pub const PROJECT_PATH: &str = "projectPath";

/// Parameters that stand for a Java string, which may be empty.
const EMPTY_TEXT_COUNTS: [&str; 2] = ["expected", "value"];

/// The schema of `T`, flattened to what every MCP client understands: no references, unions, nulls or formats.
pub(crate) fn schema<T: JsonSchema>() -> Map<String, Value> {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let generated = generator.into_root_schema_for::<T>().to_value();
    let declared = generated["properties"].as_object().into_iter().flatten();
    let mut properties: Map<String, Value> = declared.map(|(name, property)| (name.clone(), plain(property))).collect();
    let about = "A path in another project.";
    properties.insert(PROJECT_PATH.into(), json!({"type": "string", "description": about}));

    let mut schema = Map::from_iter([("type".into(), json!("object")), ("properties".into(), properties.into())]);
    if let Some(required) = generated.get("required") {
        schema.insert("required".into(), required.clone());
    }
    schema
}

fn plain(property: &Value) -> Value {
    let kind = match &property["type"] {
        Value::Array(kinds) => kinds.iter().find(|kind| *kind != "null").cloned().unwrap_or_default(),
        kind => kind.clone(),
    };
    let mut plain = json!({"type": kind});
    if let Some(description) = property["description"].as_str() {
        plain["description"] = description.replace('\n', " ").into();
    }
    if let Some(values) = property["enum"].as_array() {
        plain["enum"] = values.iter().filter(|value| !value.is_null()).cloned().collect();
    }
    if let Some(items) = property.get("items") {
        plain["items"] = self::plain(items);
    }
    if let Some(members) = property["properties"].as_object() {
        plain["properties"] = members.iter().map(|(name, member)| (name.clone(), self::plain(member))).collect();
    }
    if let Some(values) = property.get("additionalProperties").filter(|values| values.get("type").is_some()) {
        plain["additionalProperties"] = self::plain(values);
    }
    plain
}

/// Reads a command's input. Values of the wrong JSON type are taken where they can mean only one thing.
///
/// An unknown parameter is refused, never ignored: it may be the one that was meant to make a call harmless.
pub fn read<T: DeserializeOwned>(command: &CommandSpec, input: Value) -> Result<T, ToolError> {
    let given = match input {
        Value::Object(given) => given,
        Value::Null => Map::new(),
        _ => return Err(ToolError::invalid(format!("The input of {} must be a JSON object.", command.name))),
    };
    let properties = &command.input_schema["properties"];
    let required = command.input_schema.get("required").and_then(Value::as_array).into_iter().flatten();
    let mut required = required.filter_map(Value::as_str);
    let mut accepted = Map::new();
    for (name, value) in given {
        let may_be_empty = value == "" && EMPTY_TEXT_COUNTS.contains(&name.as_str());
        if (is_blank(&value) && !may_be_empty) || name == PROJECT_PATH {
            continue;
        }
        let Some(property) = properties.get(&name) else {
            if value == json!({}) {
                continue;
            }
            let known = properties.as_object().into_iter().flat_map(Map::keys);
            return Err(ToolError::invalid(format!("{} has no parameter {name}.", command.name))
                .options(known.map(|name| Choice::named("parameter", name))));
        };
        let value =
            coerce(property, value).map_err(|wanted| ToolError::invalid(format!("{name} must be {wanted}.")))?;
        accepted.insert(name, value);
    }
    if let Some(missing) = required.find(|name| !accepted.contains_key(*name)) {
        return Err(ToolError::invalid(format!("{} needs the parameter {missing}.", command.name)));
    }
    serde_json::from_value(accepted.into())
        .map_err(|error| ToolError::invalid(format!("A parameter of {} is out of range: {error}.", command.name)))
}

/// Clients send an optional parameter that they do not use as null or as empty text.
fn is_blank(value: &Value) -> bool {
    value.is_null() || value == ""
}

/// Gives `value` the type of `property`, or says what was wanted.
fn coerce(property: &Value, value: Value) -> Result<Value, String> {
    if let Some(allowed) = property["enum"].as_array() {
        let names = || allowed.iter().filter_map(Value::as_str);
        let found = names().find(|name| value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(name)));
        return found.map(Value::from).ok_or_else(|| format!("one of {}", names().collect::<Vec<_>>().join(", ")));
    }
    let kind = property["type"].as_str().unwrap_or_default();
    let value = match value {
        Value::String(text) if kind != "string" => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        value => value,
    };
    match (kind, value) {
        ("string", value @ Value::String(_)) | ("boolean", value @ Value::Bool(_)) => Ok(value),
        ("string", value) => Ok(value.to_string().into()),
        ("integer", Value::Number(number)) => {
            let whole = number.as_i64().or_else(|| number.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as i64));
            whole.map(Value::from).ok_or_else(|| format!("a whole number, not {number}"))
        }
        ("array", Value::Array(items)) => items.into_iter().map(|item| coerce(&property["items"], item)).collect(),
        ("object", Value::Object(members)) => coerce_members(property, members),
        ("integer", _) => Err("a whole number".into()),
        ("boolean", _) => Err("true or false".into()),
        _ => Err(format!("a JSON {kind}")),
    }
}

fn coerce_members(property: &Value, members: Map<String, Value>) -> Result<Value, String> {
    let coerce_member = |(name, value): (String, Value)| {
        let known = property["properties"].as_object();
        let value = match (known.and_then(|known| known.get(&name)).or(property.get("additionalProperties")), known) {
            (Some(member), _) => {
                coerce(member, value).map_err(|wanted| format!("an object whose {name} is {wanted}"))?
            }
            (None, Some(known)) => {
                let names: Vec<_> = known.keys().map(String::as_str).collect();
                return Err(format!("an object with no {name}; it may have {}", names.join(", ")));
            }
            (None, None) => value,
        };
        Ok((name, value))
    };
    members.into_iter().filter(|(_, value)| !value.is_null()).map(coerce_member).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{COMMANDS, call::ResultView, run::RunInput};

    fn run_input(input: Value) -> Result<RunInput, ToolError> {
        read(CommandSpec::find("run_and_invoke").unwrap(), input)
    }

    #[test]
    fn every_property_has_one_inline_type_and_a_description() {
        for command in COMMANDS.iter() {
            for (name, property) in command.input_schema["properties"].as_object().unwrap() {
                assert!(property["type"].is_string(), "{}.{name}: {property}", command.name);
                assert!(property["description"].is_string(), "{}.{name}: {property}", command.name);
            }
        }
    }

    #[test]
    fn values_of_another_json_type_are_taken_where_they_are_unambiguous() {
        let input = run_input(json!({
            "className": "a.B", "methodName": "c", "pid": 42, "port": "5005", "allowAttach": "true",
            "parameterTypes": "[\"int\"]", "argsJson": [1, "x"], "resultView": "json", "sessionName": null,
            "connectionId": "", "waitMillis": 100.0, "headers": {},
        }))
        .unwrap();
        assert_eq!((input.pid.as_deref(), input.port, input.allow_attach), (Some("42"), Some(5005), Some(true)));
        assert_eq!(input.call.parameter_types, Some(vec!["int".into()]));
        assert_eq!(input.call.args_json.as_deref(), Some(r#"[1,"x"]"#));
        assert_eq!(input.call.result_view, Some(ResultView::Json));
        assert_eq!((input.session_name, input.call.connection_id, input.wait_millis), (None, None, Some(100)));
    }

    #[test]
    fn bad_input_is_refused_by_name() {
        for (name, value, message) in [
            ("dryRun", json!(true), "run_and_invoke has no parameter dryRun."),
            ("port", json!("many"), "port must be a whole number."),
            ("allowStart", json!(1), "allowStart must be true or false."),
            ("resultView", json!("XML"), "resultView must be one of TO_STRING, JSON, DEBUG, NONE."),
            (
                "traceMethodDTO",
                json!({"traceSQL": 3}),
                "traceMethodDTO must be an object whose traceSQL is true or false.",
            ),
        ] {
            let mut input = json!({"className": "a.B", "methodName": "c"});
            input[name] = value;
            assert_eq!(run_input(input).unwrap_err().message, message);
        }
    }
}
