//! Where the debugger gets compiled code from. It runs no javac itself.

use futures_util::future::BoxFuture;
use hotproof_api::{ErrorCode, ToolError};
use hotproof_java::snippet::{Order, Product, Rejection};
use hotproof_java::syntax::point_at;

use crate::sources::nearest;

pub trait Compiler: Send + Sync {
    /// The inner result is javac's verdict on the text.
    fn snippet<'a>(&'a self, order: &'a Order) -> BoxFuture<'a, Result<Result<Product, Rejection>, ToolError>>;
}

/// Points at the place in `text`, and suggests near names.
pub fn rejected(rejection: &Rejection, text: &str) -> ToolError {
    let Rejection { at, message, unknown, known } = rejection;
    let others = known.iter().map(String::as_str).filter(|name| name != unknown);
    let near = nearest(unknown, others).join(", ");
    let suggestion = if near.is_empty() { near } else { format!(" Did you mean {near}?") };
    ToolError::new(ErrorCode::EvaluationFailed, format!("{message}{suggestion}\n{}", point_at(text, *at)))
}
