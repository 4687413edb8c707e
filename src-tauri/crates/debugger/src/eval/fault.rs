//! Why an evaluation ends early, and how that is told to the client.

use hotproof_api::{ErrorCode, ToolError};
use hotproof_java::syntax::point_at;
use hotproof_jdwp::JdwpError;

use crate::error::DebuggerError;
use crate::sources::nearest;

pub type Eval<T> = Result<T, Fault>;

pub enum Fault {
    /// Only in a dry run: the type depends on the class that a value turns out to have.
    Untyped,
    /// A new object was collected before it could be pinned.
    Collected,
    Cancelled,
    Problem(Problem),
    Debugger(DebuggerError),
}

#[derive(Default)]
pub struct Problem {
    message: String,
    at: Option<usize>,
    hint: Option<String>,
    exception: Option<String>,
}

pub fn problem(message: impl Into<String>) -> Fault {
    Fault::Problem(Problem { message: message.into(), ..Problem::default() })
}

pub fn thrown(exception: &str, description: &str) -> Fault {
    let message =
        format!("The evaluation threw {exception}{}{description}", if description.is_empty() { "" } else { ": " });
    Fault::Problem(Problem { message, exception: Some(exception.to_owned()), ..Problem::default() })
}

pub fn null_pointer(action: &str) -> Fault {
    thrown("java.lang.NullPointerException", &format!("cannot {action}, because the value is null"))
}

pub fn bad_cast(from: &str, to: impl std::fmt::Display) -> Fault {
    thrown("java.lang.ClassCastException", &format!("{from} cannot be cast to {to}"))
}

/// Names what is missing, and those of `known` that are spelt much like it.
pub fn missing<'a>(message: String, name: &str, known: impl IntoIterator<Item = &'a str>) -> Fault {
    match nearest(name, known).join(", ") {
        near if near.is_empty() => problem(message),
        near => problem(format!("{message} Did you mean {near}?")),
    }
}

/// In a dry run, what has no type yet is no error.
pub fn if_typed<T>(outcome: Eval<T>) -> Eval<Option<T>> {
    match outcome {
        Err(Fault::Untyped) => Ok(None),
        other => other.map(Some),
    }
}

impl Fault {
    /// The innermost place counts.
    pub fn at(mut self, at: usize) -> Fault {
        if let Fault::Problem(problem) = &mut self {
            problem.at.get_or_insert(at);
        }
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Fault {
        if let Fault::Problem(problem) = &mut self {
            problem.hint = Some(hint.into());
        }
        self
    }

    pub fn into_error(self, text: &str) -> DebuggerError {
        let failed = |message: &str| ToolError::new(ErrorCode::EvaluationFailed, message);
        match self {
            Fault::Debugger(error) => return error,
            Fault::Untyped => ToolError::internal(format!("The type of a value in {text} could not be found.")),
            Fault::Cancelled => failed("The evaluation was cancelled. What it had done by then stays done."),
            Fault::Collected => failed("A method ran, but its result was garbage collected before it could be read.")
                .hint("Other threads are running. A breakpoint that stops all threads prevents this."),
            Fault::Problem(Problem { message, at, hint, exception }) => {
                let mut error = failed(&at.map_or(message.clone(), |at| format!("{message}\n{}", point_at(text, at))));
                error.hint = hint.map(Into::into);
                error.details.extend(exception.map(|name| ("exception".to_owned(), name)));
                error
            }
        }
        .into()
    }
}

impl From<DebuggerError> for Fault {
    fn from(error: DebuggerError) -> Fault {
        Fault::Debugger(error)
    }
}

impl From<JdwpError> for Fault {
    fn from(error: JdwpError) -> Fault {
        Fault::Debugger(error.into())
    }
}
