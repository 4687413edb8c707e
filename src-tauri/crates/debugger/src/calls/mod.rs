//! Calls a method of the application through JDWP alone.

mod arguments;
mod idle_thread;
mod methods;
mod once;
mod outcome;
mod runner;

use std::time::Duration;

use hotproof_jdwp::commands::reference_type;
use hotproof_jdwp::{ClassId, Value};

pub use runner::{FOR_NAME, JdkMethod, Runner};

use crate::error::{DebuggerError, Result};
use crate::mirror::modifier;
use crate::session::Session;
use once::Handle;

#[derive(Clone, Debug)]
pub struct Call {
    pub class_name: String,
    pub method_name: String,
    /// Needed only to choose among overloads with as many parameters.
    pub parameter_types: Option<Vec<String>>,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<String>,
    pub content: serde_json::Value,
}

#[derive(Clone, Debug)]
pub struct CallOutcome {
    pub parameter_types: Vec<String>,
    pub receiver: Receiver,
    pub result: Returned,
    pub duration: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    Static,
    LiveInstance,
    NewInstance,
}

/// Text beyond 100,000 characters is cut, and says so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Returned {
    Void,
    Null,
    /// A primitive, a string, a number or an enum constant.
    Simple(String),
    /// The `toString` of anything else.
    Object(String),
    Thrown {
        class_name: String,
        message: Option<String>,
        stack_trace: String,
    },
}

pub async fn invoke(session: &Session, call: &Call) -> Result<CallOutcome> {
    let runner = &Runner::new(session);
    let class = methods::find_class(runner, &call.class_name).await?;
    let loader = runner.run("java.lang.Class.getClassLoader()", &[runner.class_object(class).await?]).await?;
    let method = methods::find_method(session, class, call).await?;
    let handle = Handle::find(runner, &method).await?;
    let mut arguments = arguments::build(runner, &method, &handle, &call.arguments).await?;
    let mut receiver = Receiver::Static;
    if !method.is_static() {
        let instance;
        (receiver, instance) = find_receiver(runner, class, &call.class_name, loader).await?;
        arguments.insert(0, instance);
    }

    let (completion, duration) = handle.call(runner, &arguments, loader).await?;
    let result = match completion.map(Value::object) {
        Err(exception) => outcome::thrown(runner, exception).await,
        Ok(_) if method.descriptor.ends_with(")V") => Ok(Returned::Void),
        Ok(None) => Ok(Returned::Null),
        Ok(Some(object)) => outcome::returned(runner, object).await,
    };
    let result = result.map_err(|cause| DebuggerError::OutcomeLost(Box::new(cause)))?;
    Ok(CallOutcome { parameter_types: method.parameter_types(), receiver, result, duration })
}

async fn find_receiver(runner: &Runner<'_>, class: ClassId, name: &str, loader: Value) -> Result<(Receiver, Value)> {
    let session = runner.session;
    let instances = session.instances(vec![class], 2).await?;
    if let [only] = instances[..]
        && runner.guard(only).await?
    {
        return Ok((Receiver::LiveInstance, only));
    }
    let refuse = |why: &str| {
        let live = if instances.len() > 1 { "several live instances" } else { "no live instance" };
        DebuggerError::invalid_call(format!("{name} has {live}, and {why}. Finding a receiver needs the agent."))
    };
    if session.send(reference_type::Modifiers { class }).await? & modifier::ABSTRACT != 0 {
        return Err(refuse("is abstract"));
    }
    let declared = methods::declared_methods(session, class).await?;
    let constructor = declared.iter().find(|method| method.name == "<init>" && method.descriptor == "()V");
    let constructor = constructor.ok_or_else(|| refuse("no constructor without parameters"))?;
    match Handle::find(runner, constructor).await?.call(runner, &[], loader).await?.0 {
        Ok(instance) => Ok((Receiver::NewInstance, instance)),
        Err(exception) => Err(refuse(&format!("its constructor threw {}", runner.summary(exception).await?))),
    }
}
