//! A call through the debugger, for a JVM that has no agent. It takes simple arguments, and nothing is counted.

use hotproof_api::{
    ErrorCode, ToolError,
    call::{FetchStatus, Receiver, ReceiverKind, ResultClassType, ResultView},
};
use hotproof_debugger::{self as debugger, Debugger, Returned};

use super::Call;
use crate::{
    agent::messages::{Argument, Invoked, Thrown},
    connection::debugger_error,
};

pub async fn invoke(debugger: &Debugger, call: &Call) -> Result<Invoked, ToolError> {
    let input = &call.input;
    let needs_agent = [
        ("beanName", input.bean_name.is_some()),
        ("classLoaderIdentity", input.class_loader_identity.is_some()),
        ("headers", input.headers.as_ref().is_some_and(|headers| !headers.is_empty())),
        ("xxlJobParam", input.xxl_job_param.is_some()),
        ("traceMethodDTO", call.trace().is_some()),
        ("A pre/post script", call.script.is_some()),
        ("rollback", input.rollback == Some(true)),
        ("evictCaches", input.evict_caches == Some(true)),
    ];
    if let Some((name, _)) = needs_agent.iter().find(|(_, is_given)| *is_given) {
        return Err(ToolError::invalid(format!("{name} needs the agent, which this JVM does not have.")));
    }
    let request = debugger::Call {
        class_name: input.class_name.clone(),
        method_name: input.method_name.clone(),
        parameter_types: input.parameter_types.clone(),
        arguments: call.arguments.iter().map(argument).collect::<Result<_, _>>()?,
    };
    let outcome =
        debugger.invoke(&request).await.map_err(|error| debugger_error(error, ErrorCode::InvocationFailed))?;

    let (kind, description) = match outcome.receiver {
        debugger::Receiver::Static => (ReceiverKind::Static, "a static method"),
        debugger::Receiver::LiveInstance => (ReceiverKind::LiveInstance, "the one live instance"),
        debugger::Receiver::NewInstance => (ReceiverKind::NewInstance, "a new instance"),
    };
    let (result_class_type, result, thrown) = match outcome.result {
        Returned::Void => (Some(ResultClassType::Void), None, None),
        Returned::Null => (Some(ResultClassType::Null), None, None),
        Returned::Simple(text) => (Some(ResultClassType::Simple), Some(text), None),
        Returned::Object(text) => (Some(ResultClassType::Object), Some(text), None),
        Returned::Thrown { class_name, message, stack_trace } => {
            (None, None, Some(Thrown { class_name, message, stack_trace }))
        }
    };
    let view = input.result_view.unwrap_or_default();
    let wants_json = matches!(view, ResultView::Json | ResultView::Debug);
    Ok(Invoked {
        class_name: input.class_name.clone(),
        parameter_types: outcome.parameter_types,
        receiver: Receiver { kind, description: description.into() },
        result_class_type,
        result: result.filter(|_| view != ResultView::None),
        result_json: None,
        result_fetch_status: if wants_json { FetchStatus::Failed } else { FetchStatus::NotRequested },
        result_fetch_error: wants_json.then(|| "Rendering JSON needs the agent, which this JVM does not have.".into()),
        thrown,
        duration_millis: outcome.duration.as_secs_f64() * 1000.0,
        arguments_after: Vec::new(),
        counts: Default::default(),
        logs: Vec::new(),
        sql: Vec::new(),
        dropped_logs: 0,
        dropped_sql: 0,
        remarks: Default::default(),
    })
}

fn argument(argument: &Argument) -> Result<debugger::Argument, ToolError> {
    if !matches!(argument.kind.as_str(), "auto" | "simple" | "enum") {
        let message = format!("An argument of type {} needs the agent, which this JVM does not have.", argument.kind);
        return Err(ToolError::invalid(message));
    }
    let content = serde_json::from_str(argument.content.get())
        .map_err(|error| ToolError::invalid(format!("An argument cannot be read: {error}.")))?;
    Ok(debugger::Argument { name: argument.name.clone(), content })
}
