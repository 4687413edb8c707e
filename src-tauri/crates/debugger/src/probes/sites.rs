//! Compiling a probe for each of its places, and handing that to the target.

use std::sync::Arc;

use hotproof_api::ToolError;
use hotproof_api::debug::BreakpointId;
use hotproof_java::bytecode::ProbeSite;
use hotproof_jdwp::{ClassId, Location, MethodId, Value};

use super::runtime::{Mode, Probe, unexpected};
use crate::agent_classes::{PROBE_CLASS, SITE_CLASS};
use crate::breakpoints::Spec;
use crate::calls::Runner;
use crate::compiled::{self, Input, Snippet, Wish};
use crate::error::Result;
use crate::inspect;
use crate::session::Session;
use crate::sources::Sources;

const FUNCTION: &str = "Ljava/util/function/Function;";

/// A site that the target knows.
#[derive(Clone)]
pub struct Placed {
    pub breakpoint: BreakpointId,
    pub mode: Mode,
    pub method: MethodId,
    pub site: ProbeSite,
}

/// `at` must be in the class as it is now.
pub async fn place(
    session: &Session,
    sources: &dyn Sources,
    (breakpoint, spec, probe): (BreakpointId, &Spec, &Probe),
    at: Location,
) -> Result<Placed> {
    let (class, lines) = tokio::try_join!(session.class(at.class), session.lines(at.class, at.method))?;
    if class.loader.non_null().is_none() {
        let message = format!("{} is a core class of the JDK, on which probes themselves run.", class.name);
        return Err(ToolError::invalid(message).hint("Use an ordinary breakpoint or logpoint.").into());
    }
    let method = class.method(at.method).ok_or_else(|| unexpected("was asked for in old code"))?;
    let line = spec.line().unwrap_or_default();
    let mut starts: Vec<_> = lines.iter().filter(|it| it.number == line && it.index <= at.index).collect();
    starts.dedup_by_key(|entry| entry.index);
    let skip = usize::from(starts.pop().is_some_and(|own| own.index != at.index));

    let condition = compile(session, sources, at, spec.condition_text(), "Z").await?;
    let expression = compile(session, sources, at, spec.probed_expression(), "").await?;
    let inputs: Vec<&Input> = condition.iter().chain(&expression).flat_map(|snippet| &snippet.inputs).collect();
    let marks = marks(session, &inputs, probe.mode)?;

    let runner = Runner::new(session);
    let function =
        |snippet: &Option<Arc<Snippet>>| snippet.as_ref().map_or(Value::Null, |it| it.function.object.into());
    let split = Value::Int(condition.as_ref().map_or(0, |snippet| snippet.inputs.len() as i32));
    let host = admit(&runner, at.class, &class.name).await?;
    let probe_type = crate::signature::of_class(PROBE_CLASS);
    let add = format!("{SITE_CLASS}.add({probe_type}Ljava/lang/Class;{FUNCTION}{FUNCTION}I)");
    let arguments = [probe.object.object.into(), host, function(&condition), function(&expression), split];
    let Value::Int(number) = runner.run(&add, &arguments).await? else { return Err(unexpected("gave no number")) };
    for (input, object) in marks {
        let arguments = [Value::Int(number), Value::Int(input), object];
        runner.run(&format!("{SITE_CLASS}.mark(IILjava/lang/Object;)"), &arguments).await?;
    }

    let load = |input: &&Input| match input {
        Input::This => "L0".to_owned(),
        Input::Local(local) => format!("{}{}", &local.signature[..1], local.slot),
        Input::Binding(_) => String::new(),
    };
    let (name, inputs) = (format!("{}{}", method.name, method.signature), inputs.iter().map(load).collect());
    let site = ProbeSite { method: name, line, entry: starts.len(), skip, number: number.unsigned_abs(), inputs };
    Ok(Placed { breakpoint, mode: probe.mode, method: at.method, site })
}

async fn compile(
    session: &Session,
    sources: &dyn Sources,
    location: Location,
    text: Option<&str>,
    wanted: &str,
) -> Result<Option<Arc<Snippet>>> {
    let Some(text) = text else { return Ok(None) };
    let wish = Wish { location, text, wanted: wanted.to_owned(), bindings: Vec::new(), lease: None };
    let snippet = compiled::prepare(session, sources, wish).await?;
    if !snippet.assigned.is_empty() {
        return Err(ToolError::invalid("It may assign to a local, and a probe has only copies of those.").into());
    }
    Ok(Some(snippet))
}

/// The marked objects, each with its place among the inputs.
fn marks(session: &Session, inputs: &[&Input], mode: Mode) -> Result<Vec<(i32, Value)>> {
    let mut found = Vec::new();
    for (input, place) in inputs.iter().zip(0..) {
        let Input::Binding(name) = input else { continue };
        if mode == Mode::Filters {
            return Err(ToolError::invalid(format!("It uses {name}, which may come to mark another object.")).into());
        }
        let object = session.handles.marks.lock().get(name.trim_start_matches('$')).map(|mark| mark.object);
        found.push((place, object.ok_or_else(|| ToolError::invalid(format!("There is no mark {name}.")))?.into()));
    }
    Ok(found)
}

/// Sees to it that the class can link against the runtime, since failing to would throw in the program.
async fn admit(runner: &Runner<'_>, class: ClassId, name: &str) -> Result<Value> {
    let host = runner.class_object(class).await?;
    if runner.run(&format!("{SITE_CLASS}.isVisibleTo(Ljava/lang/Class;)"), &[host]).await? != Value::Boolean(true) {
        let message = format!("The class loader of {name} hides the code that runs probes.");
        return Err(ToolError::invalid(message).hint("Use an ordinary breakpoint or logpoint.").into());
    }
    if inspect::prepared_class(runner.session, "java.lang.Module").await?.is_some() {
        let module = runner.run("java.lang.Class.getModule()", &[host]).await?;
        runner.run("java.lang.Module.implAddReadsAllUnnamed()", &[module]).await?;
    }
    Ok(host)
}
