//! The frames of a suspended thread, and their variables.

use hotproof_api::ToolError;
use hotproof_java::types::{MethodType, Primitive, Type};
use hotproof_jdwp::commands::{Frame, stack_frame, thread};
use hotproof_jdwp::{ErrorCode, Location, ThreadId, Value};

use super::modifier;
use crate::error::{Result, unless};
use crate::session::Session;

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: String,
    pub signature: String,
    /// Empty when its type is not generic.
    pub generic: String,
    pub slot: u32,
}

#[derive(Debug, PartialEq)]
pub struct FrameVariables {
    pub this: Value,
    /// With `this` first, where the frame has one.
    pub named: Vec<(String, Value)>,
    /// Why others cannot be seen.
    pub hidden: Option<&'static str>,
}

impl Session {
    pub async fn frame_variables(&self, thread: ThreadId, frame: &Frame) -> Result<FrameVariables> {
        let (locals, hidden) = self.locals(frame.location).await?;
        let (this, values) = tokio::try_join!(self.this(thread, frame), self.read_locals(thread, frame, &locals))?;
        let own = this.object().map(|_| ("this".to_owned(), this));
        let named = own.into_iter().chain(locals.into_iter().map(|local| local.name).zip(values)).collect();
        Ok(FrameVariables { this, named, hidden })
    }

    /// A frame's id lasts until its thread next runs, if only for an invocation.
    pub async fn frame(&self, thread: ThreadId, index: u32) -> Result<Frame> {
        let frames = self.send(thread::Frames { thread, start: index.min(i32::MAX as u32) as i32, length: 1 }).await;
        let beyond = [ErrorCode::INVALID_INDEX, ErrorCode::INVALID_LENGTH];
        if let Some(frame) = unless(&beyond, frames)?.and_then(|mut frames| frames.pop()) {
            if index == 0 {
                self.top_frames.note(thread, frame.id);
            }
            return Ok(frame);
        }
        let count = self.send(thread::FrameCount { thread }).await?;
        Err(ToolError::invalid(format!("There is no frame {index}: the thread has {count} frames.")).into())
    }

    /// The variables in scope, without `this`, and why others cannot be seen. Code compiled without `-g` shows its
    /// parameters as `arg0`, `arg1` and so on.
    pub async fn locals(&self, at: Location) -> Result<(Vec<Local>, Option<&'static str>)> {
        let (class, variables) = tokio::try_join!(self.class(at.class), self.variables(at.class, at.method))?;
        let Some(method) = class.method(at.method) else {
            let why = "This frame runs code from before a swap, so its variables have no names. jdwp_pop_frame enters \
                       the new code.";
            return Ok((Vec::new(), Some(why)));
        };
        if method.modifiers & modifier::NATIVE != 0 {
            return Ok((Vec::new(), Some("This is a native method, which shows no variables.")));
        }
        if let Some(variables) = variables {
            let in_scope =
                variables.iter().filter(|it| (it.start..it.start + i64::from(it.length)).contains(&at.index));
            let mut locals: Vec<_> = in_scope
                .filter(|it| it.name != "this")
                .map(|it| Local {
                    name: it.name.clone(),
                    signature: it.signature.clone(),
                    generic: it.generic.clone(),
                    slot: it.slot,
                })
                .collect();
            locals.sort_by_key(|local| local.slot);
            return Ok((locals, None));
        }
        let method = &class.as_written(method);
        let mut slot = u32::from(method.modifiers & modifier::STATIC == 0);
        let parameter = |(position, declared): (usize, Type)| {
            let local = Local {
                name: format!("arg{position}"),
                signature: declared.descriptor(),
                generic: String::new(),
                slot,
            };
            slot += 1 + u32::from(matches!(declared, Type::Primitive(Primitive::Long | Primitive::Double)));
            local
        };
        let parameters = MethodType::parse(&method.signature).map(|method| method.parameters).unwrap_or_default();
        let why = "This class was compiled without -g, so its locals cannot be seen, and its parameters are arg0, arg1 and so on.";
        Ok((parameters.into_iter().enumerate().map(parameter).collect(), Some(why)))
    }

    pub async fn read_locals(&self, thread: ThreadId, frame: &Frame, locals: &[Local]) -> Result<Vec<Value>> {
        if locals.is_empty() {
            return Ok(Vec::new());
        }
        let slots = locals.iter().map(|local| (local.slot, local.signature.as_bytes()[0])).collect();
        Ok(self.send(stack_frame::GetValues { thread, frame: frame.id, slots }).await?)
    }

    /// Null in a static or native method.
    pub async fn this(&self, thread: ThreadId, frame: &Frame) -> Result<Value> {
        let class = self.class(frame.location.class).await?;
        if class.method(frame.location.method).is_some_and(|method| class.has_moved_receiver(method)) {
            let values = self.send(stack_frame::GetValues { thread, frame: frame.id, slots: vec![(0, b'L')] }).await?;
            return Ok(values.first().copied().unwrap_or(Value::Null));
        }
        let this = self.send(stack_frame::ThisObject { thread, frame: frame.id }).await;
        Ok(unless(&[ErrorCode::OPAQUE_FRAME, ErrorCode::INVALID_SLOT], this)?.unwrap_or(Value::Null))
    }
}
