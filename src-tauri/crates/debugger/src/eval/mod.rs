//! The interpreter: Java expressions, with names and types resolved against the live JVM.

mod added;
mod arrays;
mod cache;
mod calls;
mod cancel;
mod classes;
mod compiled;
mod convert;
mod edits;
mod evaluator;
mod fault;
mod forecast;
mod frame;
mod generics;
mod invoke;
mod names;
mod numbers;
mod objects;
mod operand;
mod operators;
mod overloads;
mod places;
mod scope;

use std::sync::Arc;

use hotproof_api::ToolError;
use hotproof_api::debug::Variable;
use hotproof_java::print;
use hotproof_java::syntax::{self, Statement};
use hotproof_java::types::{OBJECT, Primitive, Type};
use hotproof_jdwp::commands::thread;
use hotproof_jdwp::{ErrorCode, Location, ObjectId, Value};

pub use cache::EvalCache;
pub use cancel::cancel;

use crate::error::{Result, unless};
use crate::mirror::Pin;
use crate::session::Session;
use crate::sources::Sources;
use crate::suspension::Lease;
use crate::values::{self, Size};
use evaluator::Evaluator;

/// A longer string is made in the target, so that it has an id by which to page through it.
const MAX_LOCAL_RESULT: usize = 100;

/// An expression or block that has been parsed.
pub struct Program {
    pub text: String,
    /// Or what in it needs the compiler.
    body: std::result::Result<Vec<Statement>, String>,
}

impl Program {
    /// Fails with INVALID_ARGUMENT, pointing at the place.
    pub fn parse(text: &str) -> std::result::Result<Program, ToolError> {
        let body = match syntax::parse(text) {
            Ok(statements) => Ok(statements),
            Err(error) if error.needs_compiler => Err(error.message),
            Err(error) => return Err(ToolError::invalid(format!("{error}.\n{}", syntax::point_at(text, error.at)))),
        };
        Ok(Program { text: text.to_owned(), body })
    }
}

/// Refuses what no evaluation would take: a text that is malformed, too long or too deep.
pub fn check_syntax(text: &str) -> std::result::Result<(), ToolError> {
    Program::parse(text).map(drop)
}

/// Where an expression runs. Its methods' futures are `Send`, and are not dropped before their end.
#[derive(Clone)]
pub struct Context {
    pub session: Arc<Session>,
    pub sources: Arc<dyn Sources>,
    /// The thread, and the index of its frame. With none, only what needs no frame and no call works.
    pub frame: Option<(Lease, u32)>,
    /// Such as `$exception`, with the `$`. Marks come from the session.
    pub values: Vec<(&'static str, Value)>,
    /// Bindings that are strings, such as `$fieldName`.
    pub texts: Vec<(&'static str, String)>,
}

/// The value of a program. An object is kept from being collected for as long as this lives.
pub struct Outcome {
    value: Value,
    pin: Option<Pin>,
    /// In place of the value, for a string that is not in the target.
    text: Option<Vec<u16>>,
}

impl Outcome {
    fn of(value: Value, evaluator: &mut Evaluator) -> Outcome {
        Outcome { value, pin: value.object().and_then(|object| evaluator.pins.remove(&object)), text: None }
    }

    pub async fn show(&self, session: &Session, size: Size) -> Result<Variable> {
        match &self.text {
            Some(units) => Ok(values::show_text("", units, size)),
            None => values::show(session, "", self.value, size).await,
        }
    }

    pub async fn prints_as(&self, session: &Session, expected: &str) -> Result<bool> {
        let Some(units) = &self.text else { return values::prints_as(session, self.value, expected).await };
        let literal = print::escaped(units, Some('"'));
        Ok(expected.encode_utf16().eq(units.iter().copied())
            || expected == literal
            || expected == format!("\"{literal}\""))
    }

    /// Hands the object to `Handles::keep`, so that its id can still be used.
    pub fn keep(self, session: &Session) {
        if let Some(pin) = self.pin {
            session.handles.keep(pin);
        }
    }
}

impl Context {
    /// A failure is EVALUATION_FAILED. What the target threw is named in the message and in `details.exception`.
    pub async fn evaluate(&self, program: &Program) -> Result<Outcome> {
        let mut evaluator = Evaluator::new(self);
        let work = async {
            let result = evaluator.run_program(program, None).await?;
            let value = match result.local_text() {
                Some(units) if units.len() <= MAX_LOCAL_RESULT => {
                    return Ok(Outcome { value: Value::Void, pin: None, text: Some(units.to_vec()) });
                }
                Some(units) => evaluator.new_string(units).await?,
                None => result.value().unwrap_or(Value::Void),
            };
            evaluator.hold(value).await?;
            Ok(Outcome::of(value, &mut evaluator))
        };
        let outcome = Box::pin(work).await;
        evaluator.finish(outcome, &program.text).await
    }

    /// `at` is the place of the event that has just stopped the thread.
    pub async fn test(&self, condition: &Program, at: Option<Location>) -> Result<bool> {
        let mut evaluator = Evaluator::new(self);
        let mut hit = None;
        if let (Some((lease, 0)), Some(at)) = (&self.frame, at) {
            hit = evaluator.read_ahead(lease.thread(), at).await.ok().map(|frame| (lease.thread(), frame));
        }
        let result = evaluator.run_program(condition, Some(&Type::Primitive(Primitive::Boolean))).await;
        hit.into_iter().for_each(|(thread, frame)| evaluator.note_reads(thread, frame));
        Ok(evaluator.finish(result, &condition.text).await?.value() == Some(Value::Boolean(true)))
    }

    /// Gives the old value and the new. `text` is an expression, or plain text for a String.
    pub async fn set_local(&self, name: &str, text: &str) -> Result<(Variable, Variable)> {
        let mut evaluator = Evaluator::new(self);
        let change = Box::pin(evaluator.set_local(name, text)).await;
        self.show_change(evaluator.finish(change, text).await?, name, &mut evaluator).await
    }

    pub async fn set_field(&self, object: ObjectId, name: &str, text: &str) -> Result<(Variable, Variable)> {
        let mut evaluator = Evaluator::new(self);
        let change = Box::pin(evaluator.set_field(object, name, text)).await;
        self.show_change(evaluator.finish(change, text).await?, name, &mut evaluator).await
    }

    async fn show_change(
        &self,
        (old, new): (Value, Value),
        name: &str,
        evaluator: &mut Evaluator<'_>,
    ) -> Result<(Variable, Variable)> {
        let show = |value| values::show(&self.session, name, value, Size::Brief);
        let shown = (show(old).await?, show(new).await?);
        Outcome::of(old, evaluator).keep(&self.session);
        Ok(shown)
    }

    /// Makes the top frame return, once its thread runs. `text` is None for a void method.
    pub async fn force_return(&self, text: Option<&str>) -> Result<Outcome> {
        let top = Context { frame: self.frame.clone().map(|(lease, _)| (lease, 0)), ..self.clone() };
        let mut evaluator = Evaluator::new(&top);
        let value = Box::pin(async { Ok((evaluator.return_value(text).await?, evaluator.frame().await?.0)) }).await;
        // No call may follow the order to return, so the evaluation ends first.
        let (value, thread) = evaluator.finish(value, text.unwrap_or_default()).await?;
        let forced = self.session.send(thread::ForceEarlyReturn { thread, value }).await;
        unless(&[ErrorCode::OPAQUE_FRAME], forced)?.ok_or_else(|| {
            ToolError::invalid("The JVM cannot make this frame return: it is native, or the thread is not at an event.")
                .hint("Stop the thread at a breakpoint in the method.")
        })?;
        Ok(Outcome::of(value, &mut evaluator))
    }

    /// Calls `toString`, and says whether that is the one inherited from Object.
    pub async fn to_string(&self, object: ObjectId) -> Result<(Outcome, bool)> {
        let mut evaluator = Evaluator::new(self);
        let work = async {
            let owner = evaluator.to_string_owner(&*self.session.class_of(object).await?).await?;
            Ok((evaluator.call_to_string(object).await?, owner == OBJECT))
        };
        let result = Box::pin(work).await;
        let (value, is_inherited) = evaluator.finish(result, "").await?;
        Ok((Outcome::of(value, &mut evaluator), is_inherited))
    }

    /// Loads and initialises a class, by its binary name, through the frame's class loader.
    pub async fn load_class(&self, name: &str) -> Result<()> {
        let mut evaluator = Evaluator::new(self);
        let work = async {
            evaluator.require_thread(&format!("Loading {name}"))?;
            let loader = evaluator.loader().await?;
            match evaluator.for_name(name, true, loader).await? {
                Ok(_) => Ok(()),
                Err(exception) => Err(evaluator.threw(exception).await),
            }
        };
        let loaded = Box::pin(work).await;
        evaluator.finish(loaded, "").await
    }

    /// The id of the `invoke_java_method` call that the thread works for. The JVM must have the agent.
    pub async fn invocation_id(&self) -> Result<Option<String>> {
        let mut evaluator = Evaluator::new(self);
        let id = Box::pin(evaluator.invocation_id()).await;
        evaluator.finish(id, "").await
    }
}
