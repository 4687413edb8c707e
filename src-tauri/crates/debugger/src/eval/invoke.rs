//! Running methods in the target, and what must happen before an evaluation's first call and after its last.

use std::sync::Arc;

use hotproof_java::print;
use hotproof_jdwp::commands::{INVOKE_NONVIRTUAL, INVOKE_SINGLE_THREADED, Invoked, class_type, interface_type, object};
use hotproof_jdwp::{MethodId, ObjectId, Value};
use tokio::sync::watch;

use super::cancel::Progress;
use super::evaluator::Evaluator;
use super::fault::{Eval, Fault, problem, thrown};
use crate::agent_classes::{CALLS, ENTER_CALL};
use crate::error::Result;
use crate::mirror::{ClassInfo, modifier};
use crate::suspension::Lease;

const MAX_MESSAGE_LENGTH: usize = 1000;
const MAX_CAUSES: usize = 3;

/// A class of the bootstrap loader, a method's name and its descriptor.
pub type CoreMethod<'n> = (&'n str, &'n str, &'n str);

#[derive(Clone, Copy)]
pub enum Dispatch {
    Static,
    Virtual(ObjectId),
    /// The method itself, and no override of it.
    Exact(ObjectId),
    New,
}

pub struct Running {
    progress: watch::Sender<Progress>,
    /// Whether the agent was told that the thread works for no `invoke_java_method` call.
    left_call: bool,
    /// How many event sets had arrived when it began.
    arrivals: u64,
}

impl<'a> Evaluator<'a> {
    pub fn can_invoke(&self) -> bool {
        self.context.frame.as_ref().is_some_and(|(lease, _)| lease.can_invoke())
    }

    pub fn require_thread(&self, purpose: &str) -> Eval<&'a Lease> {
        let why = match &self.context.frame {
            Some((lease, _)) if lease.can_invoke() => return Ok(lease),
            Some(_) => "this thread was not stopped by an event of its own, so it cannot call methods",
            None => "no thread is stopped",
        };
        Err(problem(format!("{purpose} runs code in the JVM, but {why}."))
            .hint("Read fields instead, or use a thread that has stopped at a breakpoint or after a step."))
    }

    pub async fn core_method(&self, (class, name, signature): CoreMethod<'_>) -> Eval<(Arc<ClassInfo>, MethodId)> {
        let class = self.core_class(class).await?;
        let method = class.methods.iter().find(|it| it.name == name && it.signature == signature).map(|it| it.id);
        let method = method.ok_or_else(|| problem(format!("This JVM's {} has no method {name}.", class.name)))?;
        Ok((class, method))
    }

    async fn send_call(
        &mut self,
        class: &ClassInfo,
        method: MethodId,
        how: Dispatch,
        arguments: Vec<Value>,
    ) -> Eval<Invoked> {
        let lease = self.require_thread("This")?;
        let is_interface = class.modifiers & modifier::INTERFACE != 0;
        let (class, thread, options) = (class.id, lease.thread(), INVOKE_SINGLE_THREADED);
        self.frame_id = None;
        self.session.top_frames.note_invocation(thread);
        Ok(match how {
            Dispatch::Static if is_interface => {
                lease.invoke(interface_type::InvokeMethod { class, thread, method, arguments, options }).await?
            }
            Dispatch::Static => {
                lease.invoke(class_type::InvokeMethod { class, thread, method, arguments, options }).await?
            }
            Dispatch::New => {
                lease.invoke(class_type::NewInstance { class, thread, method, arguments, options }).await?
            }
            Dispatch::Virtual(object) | Dispatch::Exact(object) => {
                let options = if matches!(how, Dispatch::Exact(_)) { options | INVOKE_NONVIRTUAL } else { options };
                lease.invoke(object::InvokeMethod { object, thread, class, method, arguments, options }).await?
            }
        })
    }

    /// A call that is no part of the program: it cannot be cancelled, and its result is not pinned.
    pub async fn call_aside(&mut self, method: CoreMethod<'_>, how: Dispatch, arguments: Vec<Value>) -> Eval<Invoked> {
        let (class, method) = self.core_method(method).await?;
        self.send_call(&class, method, how, arguments).await
    }

    /// Code that an evaluation runs must not count towards the proof of an `invoke_java_method` call.
    pub async fn begin(&mut self) -> Eval<watch::Sender<Progress>> {
        if let Some(running) = &self.running {
            return Ok(running.progress.clone());
        }
        let thread = self.require_thread("This")?.thread();
        let (progress, left_call) = (watch::Sender::default(), self.session.agent_runs_a_call().await?);
        self.session.evaluations.running.lock().insert(thread, progress.clone());
        self.running = Some(Running { progress: progress.clone(), left_call, arrivals: self.arrivals() });
        if left_call {
            let enter = (CALLS, "enter", ENTER_CALL);
            let entered =
                self.call_aside(enter, Dispatch::Static, vec![ObjectId::from(thread).into(), Value::Null]).await?;
            if let Some(exception) = entered.exception.object() {
                return Err(self.threw(exception).await);
            }
        }
        Ok(progress)
    }

    /// Every evaluation must end with this. `text` is what its errors point into.
    pub async fn finish<T>(&mut self, outcome: Eval<T>, text: &str) -> Result<T> {
        let mut cleaned = Ok(());
        if let (Some(running), Some((lease, _))) = (self.running.take(), &self.context.frame) {
            cleaned = self.clean_up(&running, lease.thread().into()).await;
            self.session.evaluations.running.lock().remove(&lease.thread());
            running.progress.send_modify(|progress| progress.ended = true);
        }
        outcome.and_then(|value| cleaned.map(|()| value)).map_err(|fault| fault.into_error(text))
    }

    fn arrivals(&self) -> u64 {
        self.session.suspensions.read(|ledger| ledger.arrivals)
    }

    async fn clean_up(&mut self, running: &Running, thread: ObjectId) -> Eval<()> {
        if running.progress.borrow().cancelled {
            self.clear_interrupt().await?;
        }
        if running.progress.borrow().reachable && self.arrivals() != running.arrivals {
            self.forget_last_breakpoint().await?;
        }
        if running.left_call {
            self.call_aside((CALLS, "leave", "(Ljava/lang/Object;)V"), Dispatch::Static, vec![thread.into()]).await?;
        }
        Ok(())
    }

    /// The method's result, pinned, or what it threw. The caller has checked the types of receiver and arguments.
    pub async fn attempt(
        &mut self,
        class: &ClassInfo,
        method: MethodId,
        how: Dispatch,
        arguments: Vec<Value>,
    ) -> Eval<std::result::Result<Value, ObjectId>> {
        let progress = self.begin().await?;
        let is_cancelled = |in_call: bool| {
            progress.send_modify(|progress| progress.in_call = in_call && !progress.cancelled);
            progress.borrow().cancelled
        };
        let invoked = if is_cancelled(true) {
            Err(Fault::Cancelled)
        } else {
            self.send_call(class, method, how, arguments).await
        };
        if is_cancelled(false) {
            return Err(Fault::Cancelled);
        }
        let Invoked { value, exception } = invoked?;
        self.hold(if exception == Value::Null { value } else { exception }).await?;
        Ok(exception.object().map_or(Ok(value), Err))
    }

    pub async fn call(
        &mut self,
        class: &ClassInfo,
        method: MethodId,
        how: Dispatch,
        arguments: Vec<Value>,
    ) -> Eval<Value> {
        match self.attempt(class, method, how, arguments).await? {
            Ok(value) => Ok(value),
            Err(exception) => Err(self.threw(exception).await),
        }
    }

    pub async fn call_core(&mut self, method: CoreMethod<'_>, how: Dispatch, arguments: Vec<Value>) -> Eval<Value> {
        let (class, method) = self.core_method(method).await?;
        self.call(&class, method, how, arguments).await
    }

    /// For a method that only makes an object, and so can be run again when that is collected too soon.
    pub async fn create(&mut self, method: CoreMethod<'_>, how: Dispatch, arguments: Vec<Value>) -> Eval<Value> {
        for _ in 0..super::objects::MAX_TRIES {
            match Box::pin(self.call_core(method, how, arguments.clone())).await {
                Err(Fault::Collected) => {}
                other => return other,
            }
        }
        Err(Fault::Collected)
    }

    /// Describes an exception from its fields, so that no more of the program's code runs.
    pub async fn threw(&mut self, exception: ObjectId) -> Fault {
        let described = async {
            let (name, mut description) = self.name_and_message(exception).await?;
            let mut current = exception;
            for _ in 0..MAX_CAUSES {
                // Before Java 12, ExceptionInInitializerError has a field of its own for its cause.
                let causes = self.session.fields(current, ["cause", "exception"]).await?;
                let mut causes = causes.into_iter().filter_map(|cause| cause?.object());
                let Some(cause) = causes.find(|cause| *cause != current) else { break };
                let (name, message) = self.name_and_message(cause).await?;
                let gap = if description.is_empty() { "" } else { ", " };
                description += format!("{gap}caused by {name}: {message}").trim_end_matches([':', ' ']);
                current = cause;
            }
            Result::Ok(thrown(&name, &description))
        };
        let fault = Box::pin(described).await.unwrap_or_else(Fault::from);
        let Some(pin) = self.pins.remove(&exception) else { return fault };
        self.session.handles.keep(pin);
        fault.hint(format!("The exception is Object#{}.", self.session.handles.of_object(exception).0))
    }

    async fn name_and_message(&self, exception: ObjectId) -> Result<(String, String)> {
        let message = match self.session.fields(exception, ["detailMessage"]).await? {
            [Some(Value::Object(hotproof_jdwp::ObjectKind::String, text))] => {
                self.session.text(text, 0, MAX_MESSAGE_LENGTH).await?.0
            }
            _ => Vec::new(),
        };
        Ok((self.session.class_of(exception).await?.name.clone(), print::escaped(&message, None)))
    }

    pub async fn invocation_id(&mut self) -> Eval<Option<String>> {
        if !self.can_invoke() {
            return Ok(None);
        }
        let current = (CALLS, "currentId", "()Ljava/lang/String;");
        let Some(id) = self.call_aside(current, Dispatch::Static, Vec::new()).await?.value.object() else {
            return Ok(None);
        };
        Ok(Some(String::from_utf16_lossy(&self.session.text(id, 0, MAX_MESSAGE_LENGTH).await?.0)))
    }
}
