//! Runs the application's code exactly once, and keeps its outcome.
//!
//! JDWP holds a result only weakly, so a collection could take it before we read it, and the call cannot be repeated.
//! The call is therefore a method handle inside a `FutureTask`, which holds the outcome. The handle also checks
//! argument types and initialises the class, which JDWP does not. The task gets a new thread, so that a long call
//! keeps no clean-up thread from its work, and the debugger can leave in the middle of it.

use std::time::{Duration, Instant};

use hotproof_jdwp::{FieldId, ObjectId, Value};

use super::methods::Method;
use super::runner::{Completion, Runner, expect_object};
use crate::error::{DebuggerError, Result};
use crate::inspect;

const LOOKUP: &str = "java.lang.invoke.MethodHandles$Lookup";
const HANDLE: &str = "java.lang.invoke.MethodHandle";
const TYPE: &str = "java.lang.invoke.MethodType";
const TASK: &str = "java.util.concurrent.FutureTask";
const THREAD: &str = "java.lang.Thread";
const NORMAL_PRIORITY: Value = Value::Int(5);
/// `FutureTask.NORMAL`. Lower states are unfinished, and higher ones failed.
const RETURNED: i32 = 2;
/// A call that ends sooner is spared borrowing a thread again for its result.
const SHORT_CALL: Duration = Duration::from_millis(50);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A method handle whose parameters and result are all `Object`.
pub struct Handle {
    handle: Value,
    declared_type: Value,
}

impl Handle {
    pub async fn find(runner: &Runner<'_>, method: &Method) -> Result<Handle> {
        let class = runner.class_object(method.class).await?;
        let loader = runner.run("java.lang.Class.getClassLoader()", &[class]).await?;
        let parse = format!("{TYPE}.fromMethodDescriptorString(Ljava/lang/String;Ljava/lang/ClassLoader;)");
        let parsed = runner.try_run(&parse, &[runner.string(&method.descriptor).await?, loader]).await?;
        let declared_type = linked(runner, method, parsed).await?;

        runner.jdk_class(LOOKUP).await?;
        let lookup = inspect::static_field(runner.session, LOOKUP, "IMPL_LOOKUP").await?.unwrap_or(Value::Null);
        let found = if method.name == "<init>" {
            runner.try_run(&format!("{LOOKUP}.findConstructor("), &[lookup, class, declared_type]).await?
        } else {
            let finder = if method.is_static() { "findStatic" } else { "findVirtual" };
            let arguments = [lookup, class, runner.string(&method.name).await?, declared_type];
            runner.try_run(&format!("{LOOKUP}.{finder}("), &arguments).await?
        };
        let handle = runner.run(&format!("{HANDLE}.asFixedArity()"), &[linked(runner, method, found).await?]).await?;
        let exact_type = runner.run(&format!("{HANDLE}.type()"), &[handle]).await?;
        let generic_type = runner.run(&format!("{TYPE}.generic()"), &[exact_type]).await?;
        let handle = runner.run(&format!("{HANDLE}.asType("), &[handle, generic_type]).await?;
        Ok(Handle { handle, declared_type })
    }

    /// The `Class` of a parameter, not counting the receiver.
    pub async fn parameter_class(&self, runner: &Runner<'_>, position: usize) -> Result<Value> {
        let method = format!("{TYPE}.parameterType(I)");
        runner.run(&method, &[self.declared_type, Value::Int(position as i32)]).await
    }

    /// `arguments` start with the receiver, if there is one. Primitives are boxed, in the result too.
    /// Frameworks find the application's classes through `context_loader`.
    pub async fn call(
        self,
        runner: &Runner<'_>,
        arguments: &[Value],
        context_loader: Value,
    ) -> Result<(Completion, Duration)> {
        let mut handle = self.handle;
        for &argument in arguments {
            handle = runner.run(&format!("{HANDLE}.bindTo("), &[handle, argument]).await?;
        }
        let interface = runner.class_object(runner.jdk_class("java.util.concurrent.Callable").await?).await?;
        let callable =
            runner.run("java.lang.invoke.MethodHandleProxies.asInterfaceInstance(", &[interface, handle]).await?;
        let task = runner.run(&format!("{TASK}.<init>(Ljava/util/concurrent/Callable;)"), &[callable]).await?;

        let name = runner.string("hotproof-call").await?;
        let thread =
            runner.run(&format!("{THREAD}.<init>(Ljava/lang/Runnable;Ljava/lang/String;)"), &[task, name]).await?;
        runner.run(&format!("{THREAD}.setContextClassLoader("), &[thread, context_loader]).await?;
        runner.run(&format!("{THREAD}.setPriority(I)"), &[thread, NORMAL_PRIORITY]).await?;

        let class = runner.jdk_class(TASK).await?;
        let field = async |name| {
            let field = inspect::declared_field(runner.session, class, name).await?;
            field.ok_or_else(|| DebuggerError::Unexpected(format!("a FutureTask has no {name}")))
        };
        let task =
            Task { object: expect_object(task)?, state: field("state").await?, outcome: field("outcome").await? };
        let began = Instant::now();
        runner.run(&format!("{THREAD}.start()"), &[thread]).await?;
        let completion = task.completion(runner, began).await?;
        Ok((completion, began.elapsed()))
    }
}

struct Task {
    object: ObjectId,
    state: FieldId,
    outcome: FieldId,
}

impl Task {
    /// Looks often enough for the measured duration to be within a millisecond or two, or 5%.
    async fn completion(&self, runner: &Runner<'_>, began: Instant) -> Result<Completion> {
        loop {
            if let Value::Int(state @ RETURNED..) = inspect::read_field(runner.session, self.object, self.state).await?
            {
                let outcome = inspect::read_field(runner.session, self.object, self.outcome).await?;
                return Ok(if state == RETURNED { Ok(outcome) } else { Err(expect_object(outcome)?) });
            }
            if began.elapsed() > SHORT_CALL {
                runner.give_thread_back().await;
            }
            tokio::time::sleep(MAX_POLL_INTERVAL.min(began.elapsed() / 20)).await;
        }
    }
}

async fn linked(runner: &Runner<'_>, method: &Method, completion: Completion) -> Result<Value> {
    match completion {
        Ok(value) => Ok(value),
        Err(exception) => {
            let cause = runner.summary(exception).await?;
            Err(DebuggerError::invalid_call(format!("{method} cannot be linked: {cause}. Check the class path.")))
        }
    }
}
