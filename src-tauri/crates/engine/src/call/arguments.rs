//! Reading `argsJson`.

use hotproof_api::ToolError;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::agent::messages::Argument;

const MAX_BYTES: usize = 8 << 20;
const KINDS: [&str; 10] =
    ["simple", "enum", "json_entity", "bean", "lambda", "file", "class", "request", "response", "unknown"];

/// An argument that says what kind it is. An object with other keys is a plain value, even if it has a `type`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Entry {
    #[serde(rename = "type")]
    kind: String,
    content: Option<Box<RawValue>>,
    class_name: Option<String>,
}

pub fn read(text: &str) -> Result<Vec<Argument>, ToolError> {
    if text.len() > MAX_BYTES {
        return Err(ToolError::invalid("argsJson is over the limit of 8 MiB."));
    }
    let text = text.trim_start_matches('\u{feff}').trim();
    let unreadable = |error: serde_json::Error| ToolError::invalid(format!("argsJson is not valid JSON: {error}."));
    match text.chars().next() {
        None => Ok(Vec::new()),
        Some('[') => {
            let values: Vec<Box<RawValue>> = serde_json::from_str(text).map_err(unreadable)?;
            values.into_iter().map(|value| argument(None, value)).collect()
        }
        Some('{') => {
            let values: IndexMap<String, Box<RawValue>> = serde_json::from_str(text).map_err(unreadable)?;
            values.into_iter().map(|(name, value)| argument(Some(name), value)).collect()
        }
        Some(_) => Err(ToolError::invalid("argsJson must be a JSON array or object.")
            .hint(r#"For example ["KETTLE", 10], or {"sku": {"type": "simple", "content": "KETTLE"}}."#)),
    }
}

fn argument(name: Option<String>, value: Box<RawValue>) -> Result<Argument, ToolError> {
    // serde also reads a struct from an array, which here is always a plain value.
    let entry = value.get().starts_with('{').then(|| serde_json::from_str::<Entry>(value.get()).ok()).flatten();
    match (entry, name) {
        (Some(Entry { kind, content, class_name }), name) if KINDS.contains(&kind.to_lowercase().as_str()) => {
            let content = content.unwrap_or_else(|| RawValue::NULL.to_owned());
            Ok(Argument { name, kind: kind.to_lowercase(), content, class_name })
        }
        (Some(Entry { kind, content: Some(_), .. }), Some(name)) => {
            Err(ToolError::invalid(format!("The argument {name} has the unknown type {kind:?}."))
                .hint(format!("Use one of {}.", KINDS.join(", "))))
        }
        (_, name) => Ok(Argument { name, kind: "auto".into(), content: value, class_name: None }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(text: &str) -> Vec<String> {
        let line = |it: Argument| format!("{} {} {}", it.name.unwrap_or_default(), it.kind, it.content);
        read(text).unwrap().into_iter().map(line).collect()
    }

    #[test]
    fn numbers_keep_every_digit() {
        assert_eq!(
            summary("[25.00, 123456789012345678901234567890]"),
            [" auto 25.00", " auto 123456789012345678901234567890"]
        );
    }

    #[test]
    fn entries_keep_their_order_and_plain_values_may_stand_among_them() {
        let text =
            r#"{"z": {"type": "enum", "content": "A"}, "a": {"type": "simple", "size": 1}, "m": ["simple", 1, null]}"#;
        assert_eq!(
            summary(text),
            [r#"z enum "A""#, r#"a auto {"type": "simple", "size": 1}"#, r#"m auto ["simple", 1, null]"#]
        );
    }

    #[test]
    fn a_misspelt_kind_names_its_parameter() {
        let error = read(r#"{"sku": {"type": "simpel", "content": 1}}"#).unwrap_err();
        assert_eq!(error.message, r#"The argument sku has the unknown type "simpel"."#);
    }
}
