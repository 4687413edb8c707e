//! Evaluating with no stop: the text is compiled here, and the agent runs it in the application's class loader.

use std::{collections::BTreeMap, time::Duration};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use hotproof_api::{
    Caller, ErrorCode, ToolError,
    debug::{EvaluateInput, Evaluated},
};
use hotproof_debugger::{project_classes, rejected};
use hotproof_java::{print, snippet::Order};
use serde::Deserialize;
use serde_json::{Value, json};

use super::sources::JvmSources;
use crate::{
    Engine,
    agent::{Agent, AgentError},
    connection::{Connection, agent_error},
    work,
};

const BOUND: Duration = Duration::from_secs(20);
const NOTE: &str = "No thread is stopped, so this ran on a new thread, in the application's class loader.";

#[derive(Deserialize)]
struct BeanTypes {
    types: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Ran {
    Void,
    String { text: String },
    Char { text: String },
    Other { text: String },
    Thrown { text: String, exception: String },
}

/// In a frame if the client names or has one, else in the console.
pub async fn evaluate(engine: &Engine, input: EvaluateInput, caller: &Caller) -> Result<Evaluated, ToolError> {
    hotproof_debugger::check_syntax(&input.expression)?;
    let (id, text) = (input.connection_id.clone(), input.expression.clone());
    let names_frame = input.thread_id.is_some() || input.frame_index.is_some_and(|index| index > 0);
    let in_frame = engine.at_desk(id.clone(), caller, |desk, client| async move { desk.evaluate(input, client).await });
    let error = match in_frame.await {
        Err(error) if !names_frame => error,
        outcome => return outcome,
    };
    let seat = engine.choose_seat(id.as_ref(), caller.client).ok().filter(|seat| seat.desk.is_attached());
    let connection = match (error.code, seat) {
        (ErrorCode::NoStop, Some(seat)) => engine.connections.choose(seat.connection.as_ref()),
        (ErrorCode::NoDebuggerSession | ErrorCode::ConnectionInactive, None) if error_is_before_work(&error) => {
            engine.connections.choose(id.as_ref())
        }
        _ => return Err(error),
    };
    match connection {
        Ok(connection) if connection.agent().is_some() => {
            let engine = engine.clone();
            work::with_heartbeat(caller, work::to_the_end(async move { run(&engine, &connection, text).await })).await
        }
        Ok(_) if error.code == ErrorCode::NoStop => Err(error.hint(
            "jdwp_resume_until_event waits for a stop, and another thread needs its threadId. With the agent, which \
             attach_local_jvm loads, an evaluation needs no stop.",
        )),
        Err(ambiguous) if ambiguous.code == ErrorCode::ConnectionAmbiguous => Err(ambiguous),
        _ => Err(error),
    }
}

/// A text that may have run in part must not run again.
fn error_is_before_work(error: &ToolError) -> bool {
    !error.details.contains_key("during")
}

async fn run(engine: &Engine, connection: &Connection, text: String) -> Result<Evaluated, ToolError> {
    let agent = connection.agent().ok_or_else(|| ToolError::internal("The console needs the agent."))?;
    connection.refuse_while_suspended()?;
    let order = order(engine, agent, text).await?;
    let product = connection.snippet(engine, &order).await?.map_err(|rejection| {
        rejected(&rejection, &order.text).hint("No thread is stopped, so there are no locals and no this.")
    })?;
    let id = work::new_id("console");
    let (loader, payload) = (STANDARD.encode(&product.loader), STANDARD.encode(&product.payload));
    let ran = agent.request("evaluate", json!({"invocationId": id, "loader": loader, "payload": payload}), BOUND).await;
    if let Err(AgentError::Timeout(_)) = ran {
        agent.request::<Value>("interrupt", json!({"invocationId": id}), BOUND).await.map_err(failed)?;
        let message = format!("The evaluation took over {BOUND:?}, so its thread was interrupted. It may run on.");
        return Err(ToolError::new(ErrorCode::Timeout, message).hint("invoke_java_method can wait for longer."));
    }
    let quoted = |text: String, quote| {
        format!("{quote}{}{quote}", print::escaped(&Vec::from_iter(text.encode_utf16()), Some(quote)))
    };
    let value = match ran.map_err(failed)? {
        Ran::Void => "void".to_owned(),
        Ran::String { text } => quoted(text, '"'),
        Ran::Char { text } => quoted(text, '\''),
        Ran::Other { text } => print::one_line(&text),
        Ran::Thrown { text, exception } => {
            let error = ToolError::new(ErrorCode::EvaluationFailed, format!("The evaluation threw {text}"));
            return Err(error.detail("exception", exception));
        }
    };
    let (expression, note) = (order.text, Some(NOTE.to_owned()));
    Ok(Evaluated { expression, value: Some(value), object_id: None, still_running: None, note })
}

/// A text that has the project's classes and the beans at hand, and no frame.
pub async fn order(engine: &Engine, agent: &Agent, text: String) -> Result<Order, ToolError> {
    let sources = JvmSources::new(engine, Vec::new(), None, None);
    Ok(Order {
        other_classes: project_classes(&*sources, &text).await,
        variables: bean_types(agent, &text).await?,
        text,
        ..Order::default()
    })
}

/// With these, `bean("name")` has the type of that bean.
async fn bean_types(agent: &Agent, text: &str) -> Result<Vec<(String, Vec<String>)>, ToolError> {
    let arguments = text.split("bean").skip(1).filter_map(|rest| rest.trim_start().strip_prefix('('));
    let names: Vec<_> = arguments.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next()).collect();
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let BeanTypes { types } = agent.request("bean_types", json!({"names": names}), BOUND).await.map_err(failed)?;
    Ok(types.into_iter().map(|(name, types)| (format!("\"{name}\""), types)).collect())
}

fn failed(error: AgentError) -> ToolError {
    agent_error(error, ErrorCode::EvaluationFailed)
}
