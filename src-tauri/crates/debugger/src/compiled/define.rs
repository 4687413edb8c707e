//! Defining a snippet's classes in the target, in a loader of their own.

use hotproof_java::snippet::Product;
use hotproof_jdwp::commands::{array, array_type, reference_type};
use hotproof_jdwp::{ClassId, MethodId, ObjectId, Untagged, Value};

use crate::agent_classes::SNIPPET_LOADER;
use crate::calls::{FOR_NAME, Runner};
use crate::error::{DebuggerError, Result};
use crate::inspect;
use crate::mirror::Pin;

const LOOKUP: &str = "java.lang.invoke.MethodHandles$Lookup";
const MAX_ATTEMPTS: usize = 20;

/// Gives the snippet's function. `parent` is the loader whose classes it uses.
pub(super) async fn define(runner: &Runner<'_>, product: &Product, parent: ObjectId) -> Result<Pin> {
    let session = runner.session;
    let (class, load, _) = session.snippets.loader.get_or_try_init(|| define_loader(runner, &product.loader)).await?;
    let trusted = trusted_lookup(runner).await?;
    let arguments = [parent.into(), trusted, byte_array(runner, &product.payload).await?, Value::Null];
    match runner.try_static(*class, *load, &arguments).await? {
        Ok(function) => runner.keep(function).await,
        Err(exception) => {
            let message = format!("The JVM refused the compiled expression: {}.", runner.summary(exception).await?);
            let error = hotproof_api::ToolError::new(hotproof_api::ErrorCode::EvaluationFailed, message);
            Err(error.hint("The class files on its class path may be newer than the classes that it runs.").into())
        }
    }
}

/// The JDK's own lookup, to which every member is open.
pub(crate) async fn trusted_lookup(runner: &Runner<'_>) -> Result<Value> {
    runner.jdk_class(LOOKUP).await?;
    let trusted = inspect::static_field(runner.session, LOOKUP, "IMPL_LOOKUP").await?;
    trusted.ok_or_else(|| DebuggerError::Unexpected(format!("{LOOKUP} has no IMPL_LOOKUP")))
}

/// Defines and initialises a class that needs only the JDK, and gives it with its new loader.
pub(crate) async fn define_alone(runner: &Runner<'_>, name: &str, bytes: &[u8]) -> Result<(ClassId, Pin)> {
    let (name, length) = (runner.string(name).await?, Value::Int(bytes.len() as i32));
    let bytes = byte_array(runner, bytes).await?;
    let home = runner.run("java.security.SecureClassLoader.<init>(Ljava/lang/ClassLoader;)", &[Value::Null]).await?;
    let define = "java.lang.ClassLoader.defineClass(Ljava/lang/String;[BII)";
    runner.run(define, &[home, name, bytes, Value::Int(0), length]).await?;
    let object = runner.run(FOR_NAME, &[name, Value::Boolean(true), home]).await?;
    Ok((runner.reflected_class(object).await?, runner.keep(home).await?))
}

async fn define_loader(runner: &Runner<'_>, bytes: &[u8]) -> Result<(ClassId, MethodId, Pin)> {
    let (class, home) = define_alone(runner, SNIPPET_LOADER, bytes).await?;
    let methods = runner.session.send(reference_type::Methods { class }).await?;
    let load = methods.iter().find(|method| method.name == "load");
    let load = load.ok_or_else(|| DebuggerError::Unexpected(format!("{SNIPPET_LOADER} has no method load")))?;
    Ok((class, load.id, home))
}

pub(crate) async fn byte_array(runner: &Runner<'_>, bytes: &[u8]) -> Result<Value> {
    let session = runner.session;
    let unmade = || DebuggerError::Unexpected("no array of bytes could be made in it".to_owned());
    let found = session.send(hotproof_jdwp::commands::vm::ClassesBySignature { signature: "[B".into() }).await?;
    let class = found.first().ok_or_else(unmade)?.id;
    for _ in 0..MAX_ATTEMPTS {
        let made = session.send(array_type::NewInstance { class, length: bytes.len() as i32 }).await?;
        if runner.guard(made).await? {
            let values = bytes.iter().map(|byte| Untagged(Value::Byte(*byte as i8))).collect();
            session.send(array::SetValues { array: made.object().ok_or_else(unmade)?, start: 0, values }).await?;
            return Ok(made);
        }
    }
    Err(unmade())
}
