//! The short texts in which the debugger's tools answer.

mod breakpoints;
mod probes;
mod running;
mod session;
#[cfg(test)]
mod tests;
mod text;
mod threads;
mod values;

use hotproof_api::{Choice, ErrorCode, Reply, ToolError};
use serde_json::Value;

use self::text::{Text, listed, optional};
pub use self::{running::headline, session::local_jvms, text::counted};

const MAX_OPTIONS: usize = 20;

trait Prose {
    fn write(&self, text: &mut Text);
}

type Writer = fn(&Value, &mut Text) -> serde_json::Result<()>;

macro_rules! writer {
    (Prose, $output:ty) => {
        Some(|output, text| <$output as serde::Deserialize>::deserialize(output).map(|typed| typed.write(text)))
    };
    ($payload:ident, $output:ty) => {
        None
    };
}

macro_rules! declare {
    ($($(#[$doc:meta])+ $name:ident($input:ty) -> $output:ty [$audience:ident, $effect:ident, $payload:ident];)+) => {
        fn writer_of(tool: &str) -> Option<Writer> {
            match tool {
                $(stringify!($name) => writer!($payload, $output),)+
                _ => None,
            }
        }
    };
}

hotproof_api::for_each_command!(declare);

/// The text of a reply. `None` for a tool that answers in JSON.
pub fn render(tool: &str, reply: &Reply) -> Option<String> {
    let write = writer_of(tool)?;
    let mut text = Text::default();
    if let Some(error) = &reply.error {
        failure(error, &mut text);
    }
    // A backend of another build may answer in another shape, and its facts are still worth having.
    if let Some(output) = &reply.output
        && write(output, &mut text).is_err()
    {
        text.line(output.to_string());
    }
    text.notes(&reply.notices);
    Some(text.to_string())
}

fn failure(error: &ToolError, text: &mut Text) {
    let marker = match (error.code, error.details.get("during").map(String::as_str)) {
        (ErrorCode::ConnectionInactive, Some("call")) => "[VM_DEATH] ",
        (ErrorCode::ConnectionInactive, _) => "[VM_GONE] ",
        _ => "",
    };
    let code = serde_json::json!(error.code);
    let mut message = error.message.lines();
    let first = message.next().unwrap_or_default();
    text.line(format!("Error ({}): {marker}{first}", code.as_str().unwrap_or_default()));
    text.items(message);
    if let Some(hint) = &error.hint {
        text.end_with(format!("Hint: {hint}"));
    }
    let options = &error.available_options;
    if !options.is_empty() {
        let more = options.len().checked_sub(MAX_OPTIONS).filter(|more| *more > 0).map(|more| format!("{more} more"));
        text.end_with(format!("Options: {}", listed(options.iter().take(MAX_OPTIONS).map(choice).chain(more), ", ")));
    }
}

fn choice(option: &Choice) -> String {
    let name = Some(&option.name).filter(|name| **name != option.id);
    let about = listed([name, option.state.as_ref(), option.hint.as_ref()].into_iter().flatten(), "; ");
    format!("{}{}", option.id, optional(" ", (!about.is_empty()).then(|| format!("({about})"))))
}
