//! The default debug port. It is a client's own, for the backend is shared and has another client's environment.

use std::{env, num::NonZeroU16};

use hotproof_api::ToolError;
use serde_json::{Map, Value};

const VARIABLE: &str = "JVM_JDWP_PORT";
/// What Maven Surefire and Gradle listen on when they are asked to debug.
const USUAL_PORT: u16 = 5005;
const TOOLS: [&str; 2] = ["jdwp_connect", "jdwp_wait_for_attach"];

#[derive(Clone, Debug)]
pub struct DebugPort(Result<u16, ToolError>);

impl DebugPort {
    pub fn new(flag: Option<u16>) -> Self {
        Self::choose(flag, env::var_os(VARIABLE).unwrap_or_default().to_string_lossy().trim())
    }

    fn choose(flag: Option<u16>, variable: &str) -> Self {
        Self(match flag {
            Some(port) => Ok(port),
            None if variable.is_empty() => Ok(USUAL_PORT),
            None => variable.parse().map(NonZeroU16::get).map_err(|_| {
                ToolError::invalid(format!("{VARIABLE} must be a port from 1 to 65535, not {variable}."))
                    .hint("Correct the variable, or give the parameter port.")
            }),
        })
    }

    /// Adds `port` to an input that needs one. A bad variable fails only the calls that would have used it.
    pub fn fill(&self, tool: &str, input: Value) -> Result<Value, ToolError> {
        let absent = input["port"].is_null() || input["port"] == "";
        let mut fields = match input {
            Value::Null if TOOLS.contains(&tool) => Map::new(),
            Value::Object(fields) if TOOLS.contains(&tool) && absent => fields,
            other => return Ok(other),
        };
        fields.insert("port".into(), self.0.clone()?.into());
        Ok(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_parameter_wins_over_the_flag_the_variable_and_the_usual_port() {
        for (input, flag, variable, port) in [
            (json!({"port": 1}), Some(2), "bad", 1),
            (json!({"port": ""}), Some(2), "bad", 2),
            (json!({"port": null}), None, "3", 3),
            (Value::Null, None, "", 5005),
        ] {
            let filled = DebugPort::choose(flag, variable).fill("jdwp_connect", input);
            assert_eq!(filled, Ok(json!({"port": port})));
        }
    }

    #[test]
    fn a_bad_variable_fails_only_the_calls_that_need_it() {
        for variable in ["0", "65536", "*:5005"] {
            let port = DebugPort::choose(None, variable);
            assert!(port.fill("jdwp_wait_for_attach", json!({})).unwrap_err().message.contains(variable));
            assert_eq!(port.fill("run_and_invoke", json!({})), Ok(json!({})));
        }
    }
}
