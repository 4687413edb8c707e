//! A call through the DebugTools agent. It finds a method only by its exact types, and an argument only by its name.

use std::sync::LazyLock;

use hotproof_api::{
    Caller, Choice, ErrorCode, ToolError,
    call::{CallState, FetchStatus, Invocation, ResultClassType, ResultView},
    command::FindingCommands,
    finding::{GenParamType, TemplateInput},
};
use indexmap::IndexMap;
use regex::Regex;
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};

use super::{Call, Called, LONGEST_CALL, arguments};
use crate::{
    Engine,
    agent::messages::{Argument, Spring},
    connection::Connection,
    debugtools::{
        DebugTools,
        wire::{Reply, WireError},
    },
    work,
};

const OWN_CLASSES: &str = "io.github.future0923.debug.tools.";
const MAX_VIEW_BYTES: usize = 64 << 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    #[serde(flatten)]
    rest: Value,
    target_method_content: IndexMap<&'a str, Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    content: &'a RawValue,
}

/// The agent redefines a class of its own with a script, so that must have its package and all four of its methods.
fn fitted(script: &str) -> String {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[ \t]*package\s[^;]*;").expect("a valid pattern"));
    static HOOK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bvoid\s+(on\w+)\s*\(").expect("a valid pattern"));
    const SHARED: &str =
        "java.util.Map<String, String> a, String b, String c, String d, java.util.List<String> e, Object[] f";
    let hooks = [
        ("onBefore", ""),
        ("onAfter", ", Object g"),
        ("onException", ", Throwable g"),
        ("onFinally", ", Object g, Throwable h"),
    ];
    let missing = hooks.iter().filter(|(name, _)| HOOK.captures_iter(script).all(|found| found[1] != **name));
    let empty: String = missing.map(|(name, more)| format!("public void {name}({SHARED}{more}) {{}} ")).collect();
    let mut fitted = script.to_owned();
    fitted.insert_str(script.rfind('}').unwrap_or(script.len()), &empty);
    format!("package {OWN_CLASSES}base.around; {}", PACKAGE.replace(&fitted, ""))
}

impl Call {
    /// Refuses what the agent would ignore, and gives each argument its parameter's name and a kind.
    pub(super) async fn fit_to_debug_tools(&mut self, engine: &Engine, caller: &Caller) -> Result<(), ToolError> {
        let input = &self.input;
        let beyond = [
            ("beanName", input.bean_name.is_some()),
            ("rollback", input.rollback == Some(true)),
            ("evictCaches", input.evict_caches == Some(true)),
            ("traceMethodDTO", self.trace().is_some()),
            ("An argument's className", self.arguments.iter().any(|argument| argument.class_name.is_some())),
        ];
        if let Some((name, _)) = beyond.into_iter().find(|(_, is_given)| *is_given) {
            return Err(ToolError::invalid(format!("{name} cannot be used through DebugTools. Nothing was called.")));
        }
        let types = input.parameter_types.clone().or_else(|| self.arguments.is_empty().then(Vec::new));
        let wanted = TemplateInput {
            class_name: input.class_name.clone(),
            method_name: input.method_name.clone(),
            parameter_types: types.clone(),
            gen_param_type: Some(GenParamType::Simple),
        };
        let is_named = self.arguments.iter().all(|argument| argument.name.is_some());
        match (engine.generate_method_args_template(wanted, caller).await, types) {
            (Ok(mut template), given) => {
                // The sources know a type from a wildcard import by its simple name alone.
                for (declared, given) in template.parameter_types.iter_mut().zip(given.unwrap_or_default()) {
                    if !declared.contains('.') {
                        *declared = given;
                    }
                }
                self.arguments = placed(std::mem::take(&mut self.arguments), arguments::read(&template.args_json)?)?;
                self.input.class_name = template.class_name;
                self.input.parameter_types = Some(template.parameter_types);
            }
            (Err(_), Some(types)) if is_named && types.len() == self.arguments.len() => {
                self.input.parameter_types = Some(types);
                let unchecked = "The method is not in the project's sources, so the arguments' names were not checked. \
                    DebugTools passes null for a parameter that no name matches.";
                self.notes.extend((!self.arguments.is_empty()).then(|| unchecked.into()));
            }
            (Err(error), _) => {
                return Err(error.hint(
                    "DebugTools needs the method's exact types. Without its source, give parameterTypes with \
                     qualified names, and argsJson as an object by parameter name.",
                ));
            }
        }
        Ok(())
    }

    pub(super) async fn through_debug_tools(
        &self,
        agent: &DebugTools,
        engine: &Engine,
        connection: &Connection,
    ) -> Result<Called, ToolError> {
        connection.refresh(engine).await;
        if agent.spring() == Spring::Starting {
            let error = ToolError::new(ErrorCode::SpringNotReady, "Spring is still starting, so nothing was called.");
            return Err(error.retryable().next_action("WAIT_FOR_SPRING"));
        }
        let request = self.debug_tools_request(agent)?;
        let reply = tokio::time::timeout(LONGEST_CALL, agent.wire.run(&self.id.0, &request)).await;
        let reply = reply.map_err(|_| ToolError::new(ErrorCode::Timeout, "DebugTools never answered the call."))?;
        let reply = reply.map_err(|error| match error {
            WireError::Closed => ToolError::new(ErrorCode::ConnectionInactive, error.to_string()),
            WireError::TooLarge => ToolError::invalid(error.to_string()),
        })?;
        let invocation = self.replied(agent, &reply, self.begun(connection)).await;
        if let Some(offset_path) = &reply.offset_path {
            agent.wire.free(offset_path).await;
        }
        Ok(Called { invocation: invocation?, counts: Default::default(), records: Default::default() })
    }

    fn debug_tools_request(&self, agent: &DebugTools) -> Result<Request<'_>, ToolError> {
        let input = &self.input;
        let loader = agent.loader(input.class_loader_identity.as_deref()).ok_or_else(|| {
            let loaders = agent.loaders().into_iter();
            ToolError::invalid("classLoaderIdentity must be one of the class loaders that DebugTools lists.")
                .options(loaders.map(|it| Choice { id: it.identity, ..Choice::named("classLoader", it.name) }))
        })?;
        let script = self.script.as_ref().map(|script| fitted(&script.text));
        let rest = json!({
            "identity": self.id,
            "classLoader": loader,
            "headers": input.headers.clone().unwrap_or_default(),
            "targetClassName": input.class_name,
            "targetMethodName": input.method_name,
            "targetMethodParameterTypes": input.parameter_types.clone().unwrap_or_default(),
            "xxlJobParam": input.xxl_job_param,
            "methodAroundContent": script,
            "methodAroundContentIdentity": script.as_ref().map(work::sha256),
        });
        Ok(Request { rest, target_method_content: self.arguments.iter().map(entry).collect() })
    }

    async fn replied(&self, agent: &DebugTools, reply: &Reply, begun: Invocation) -> Result<Invocation, ToolError> {
        let mut ended =
            Invocation { state: CallState::Returned, duration_millis: reply.duration.unwrap_or_default(), ..begun };
        if let Some(trace) = &reply.throwable {
            let (method, summary) = (&self.input.method_name, trace.lines().next().unwrap_or_default());
            if let Some(complaint) = summary.strip_prefix(OWN_CLASSES) {
                let complaint = complaint.split_once(": ").map_or(complaint, |(_, message)| message);
                return Err(ToolError::invalid(format!("DebugTools did not call {method}: {complaint}"))
                    .hint("It found no such class or method, or could get no instance to call it on."));
            }
            let error = ToolError::new(ErrorCode::InvocationFailed, format!("{method} threw {summary}"));
            let error = Some(error.detail("exception", summary.split(':').next().unwrap_or_default()));
            return Ok(Invocation { state: CallState::Threw, throwable: Some(trace.clone()), error, ..ended });
        }
        let items = reply.stream.as_ref().map(|stream| json!(stream.items).to_string());
        if let Some(stream) = reply.stream.as_ref().filter(|stream| stream.cut) {
            ended.notes.push(format!("The stream was cancelled after {} items.", stream.items.len()));
        }
        let (kind, mut text) = match reply.result_class_type.as_deref() {
            Some("VOID") => (ResultClassType::Void, None),
            Some("NULL") => (ResultClassType::Null, None),
            Some("SIMPLE") => (ResultClassType::Simple, reply.print_result.clone()),
            _ => (ResultClassType::Object, items.clone().or_else(|| reply.print_result.clone())),
        };
        let view = self.input.result_view.unwrap_or_default();
        let rendered = match (view, reply.offset_path.as_deref().filter(|_| kind == ResultClassType::Object)) {
            (ResultView::ToString | ResultView::None, _) => None,
            (ResultView::Json, Some(offset_path)) => Some(agent.json_view(offset_path).await),
            (ResultView::Debug, Some(offset_path)) => Some(agent.debug_view(offset_path).await),
            (_, None) => Some(Ok(items.unwrap_or_else(|| json!(text).to_string()))),
        };
        (ended.result_fetch_status, ended.result_json, ended.result_fetch_error) = match rendered {
            None => (FetchStatus::NotRequested, None, None),
            Some(Ok(json)) if json.len() <= MAX_VIEW_BYTES => (FetchStatus::Success, Some(json), None),
            Some(Ok(_)) => (FetchStatus::Failed, None, Some("The view is over the limit of 64 KiB.".into())),
            Some(Err(why)) => (FetchStatus::Failed, None, Some(format!("DebugTools gave no view: {why}."))),
        };
        if let Some(text) = text.as_mut().filter(|text| text.len() > MAX_VIEW_BYTES) {
            ended.notes.push(format!("result is the first 64 KiB of {} bytes.", text.len()));
            text.truncate(text.floor_char_boundary(MAX_VIEW_BYTES));
        }
        Ok(Invocation { result_class_type: Some(kind), result: text.filter(|_| view != ResultView::None), ..ended })
    }
}

fn entry(argument: &Argument) -> (&str, Entry<'_>) {
    let kind = match argument.kind.as_str() {
        "auto" if argument.content.get().starts_with(['{', '[']) => "json_entity",
        "auto" => "simple",
        kind => kind,
    };
    (argument.name.as_deref().unwrap_or_default(), Entry { kind, content: &argument.content })
}

/// The arguments in the order of `parameters`, matched by name if all names are theirs, and otherwise by position.
fn placed(mut given: Vec<Argument>, parameters: Vec<Argument>) -> Result<Vec<Argument>, ToolError> {
    if given.len() != parameters.len() {
        let (wanted, count) = (work::plural(parameters.len(), "argument", "arguments"), given.len());
        return Err(ToolError::invalid(format!("The method takes {wanted}, and argsJson has {count}.")));
    }
    let position = |argument: &Argument| parameters.iter().position(|parameter| parameter.name == argument.name);
    if given.iter().all(|argument| position(argument).is_some()) {
        given.sort_by_key(position);
    } else if let Some((_, stray)) = given.iter().enumerate().find(|(at, it)| position(it).is_some_and(|to| to != *at))
    {
        let name = stray.name.as_deref().unwrap_or_default();
        return Err(ToolError::invalid(format!(
            "{name} is out of place, and another argument has no parameter's name."
        )));
    }
    let named = |(argument, parameter): (Argument, Argument)| {
        let kind = if argument.kind == "auto" && parameter.kind == "enum" { parameter.kind } else { argument.kind };
        Argument { name: parameter.name, kind, ..argument }
    };
    Ok(given.into_iter().zip(parameters).map(named).collect())
}
