//! What the agent is asked for a call. Lambdas and the script are compiled here, against the target's class path.

use std::{collections::BTreeMap, path::Path};

use hotproof_api::{ErrorCode, InvocationId, ToolError, call::ResultView};
use hotproof_java::snippet::Order;
use serde::{Deserialize, Serialize};

use super::{Call, headers::Headers};
use crate::{
    Engine,
    agent::{
        Agent,
        messages::{Argument, Bytes},
    },
    connection::{Connection, agent_error},
    debug::console,
    work,
};

/// The class that a script must declare.
const SCRIPT_FILE: &str = "RunMethodAround.java";
const MAX_PROBLEMS: usize = 10;

/// The Java source of a pre/post script, and what messages call it.
pub struct ScriptSource {
    pub label: String,
    pub text: String,
}

/// What had to be compiled before the call.
#[derive(Default, Serialize)]
pub struct Compiled {
    /// By the index of the argument.
    lambdas: BTreeMap<usize, Lambda>,
    /// By class name.
    script: Option<BTreeMap<String, Bytes>>,
}

#[derive(Serialize)]
struct Lambda {
    loader: Bytes,
    payload: Bytes,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a> {
    invocation_id: &'a InvocationId,
    class_name: &'a str,
    method_name: &'a str,
    parameter_types: &'a Option<Vec<String>>,
    arguments: &'a [Argument],
    bean_name: &'a Option<String>,
    class_loader_identity: &'a Option<String>,
    result_view: ResultView,
    headers: &'a Option<Headers>,
    xxl_job_param: &'a Option<String>,
    rollback: bool,
    evict_caches: bool,
    project_root: &'a Path,
    #[serde(flatten)]
    compiled: &'a Compiled,
}

/// The parameter that an argument is for.
#[derive(Deserialize)]
struct Parameter {
    name: String,
    signature: String,
}

impl Call {
    pub(super) fn request(&self) -> Request<'_> {
        let input = &self.input;
        Request {
            invocation_id: &self.id,
            class_name: &input.class_name,
            method_name: &input.method_name,
            parameter_types: &input.parameter_types,
            arguments: &self.arguments,
            bean_name: &input.bean_name,
            class_loader_identity: &input.class_loader_identity,
            result_view: input.result_view.unwrap_or_default(),
            headers: &input.headers,
            xxl_job_param: &input.xxl_job_param,
            rollback: input.rollback == Some(true),
            evict_caches: input.evict_caches == Some(true),
            project_root: &self.project_root,
            compiled: &self.compiled,
        }
    }

    pub(super) async fn compile(
        &self,
        engine: &Engine,
        connection: &Connection,
        agent: &Agent,
    ) -> Result<Compiled, ToolError> {
        let mut compiled = Compiled::default();
        let is_lambda = |argument: &Argument| argument.kind == "lambda" && argument.content.get() != "null";
        if self.arguments.iter().any(is_lambda) {
            let parameters = self.parameters(agent).await?;
            for (index, (argument, parameter)) in self.arguments.iter().zip(parameters).enumerate() {
                if is_lambda(argument) {
                    compiled.lambdas.insert(index, lambda(engine, connection, agent, argument, parameter).await?);
                }
            }
        }
        if let Some(source) = &self.script {
            compiled.script = Some(script(engine, connection, source).await?);
        }
        Ok(compiled)
    }

    async fn parameters(&self, agent: &Agent) -> Result<Vec<Parameter>, ToolError> {
        #[derive(Deserialize)]
        struct Matched {
            parameters: Vec<Parameter>,
        }
        let matched = agent.request::<Matched>("match_arguments", self.request(), work::DEFAULT_WAIT).await;
        Ok(matched.map_err(|error| agent_error(error, ErrorCode::InvocationFailed))?.parameters)
    }
}

async fn lambda(
    engine: &Engine,
    connection: &Connection,
    agent: &Agent,
    argument: &Argument,
    Parameter { name, signature }: Parameter,
) -> Result<Lambda, ToolError> {
    let unusable = |why: &str| ToolError::invalid(format!("Parameter {name}: {why}"));
    let text = serde_json::from_str::<String>(argument.content.get()).ok();
    let text = text.filter(|text| text.contains("->") || text.contains("::"));
    let text = text.ok_or_else(|| unusable("a lambda's content is Java text with -> or :: in it."))?;
    let order = Order { wanted: signature, ..console::order(engine, agent, text).await? };
    let product = connection.snippet(engine, &order).await?;
    let product =
        product.map_err(|rejection| unusable(&hotproof_debugger::rejected(&rejection, &order.text).message))?;
    Ok(Lambda { loader: Bytes(product.loader), payload: Bytes(product.payload.into()) })
}

async fn script(
    engine: &Engine,
    connection: &Connection,
    ScriptSource { label, text }: &ScriptSource,
) -> Result<BTreeMap<String, Bytes>, ToolError> {
    let classes = connection.compile_file(engine, SCRIPT_FILE, text).await?.map_err(|problems| {
        let problems = problems[..problems.len().min(MAX_PROBLEMS)].join("\n");
        ToolError::invalid(format!("{label} does not compile, so nothing was called.\n{problems}"))
    })?;
    Ok(classes.into_iter().map(|(name, bytes)| (name, Bytes(bytes.into()))).collect())
}
