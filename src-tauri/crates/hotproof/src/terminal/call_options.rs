//! The options of `verify` that change how a call is made, and those that save or replay one.

use clap::Args;
use hotproof_api::{Choice, ToolError, saved::SavedCallList};
use serde_json::{Value, json};

use super::Terminal;

#[derive(Args, Clone)]
pub struct CallOptions {
    /// Replay this saved call; other options override it
    #[arg(long, value_name = "NAME", conflicts_with_all = ["what", "form"])]
    saved: Option<String>,
    /// Arguments that override those of --saved
    #[arg(long, value_name = "JSON", requires = "saved", conflicts_with = "what")]
    args: Option<String>,
    /// Also save this call, in .hotproof/calls
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// Let --save replace another call of that name
    #[arg(long, requires = "save")]
    overwrite: bool,
    /// Run in a Spring transaction that is rolled back
    #[arg(long)]
    rollback: bool,
    /// Clear each Spring cache before the call first reads it
    #[arg(long)]
    evict_caches: bool,
    /// Also call before the swap, so that the method runs twice, and show what differs
    #[arg(long)]
    compare: bool,
    /// After a refusal or a caveat, restart a program that Hotproof launched
    #[arg(long)]
    allow_restart: bool,
    /// Show a timed call tree, with its SQL [default depth: 3]
    #[arg(long, value_name = "DEPTH", num_args = 0..=1, require_equals = true, default_missing_value = "3")]
    trace: Option<i32>,
    /// Run this stored pre/post script around the method
    #[arg(long, value_name = "NAME")]
    script: Option<String>,
}

impl CallOptions {
    /// What is left out stays as a saved call has it.
    pub fn add_to(&self, input: &mut Value) {
        let trace =
            |depth| json!({"traceMethod": true, "traceMaxDepth": depth, "traceSQL": true, "traceMyBatis": true});
        if let Some(name) = &self.saved {
            input["savedCall"] = json!(name);
            input["argsJson"] = json!(self.args);
        }
        input["rollback"] = json!(self.rollback.then_some(true));
        input["evictCaches"] = json!(self.evict_caches.then_some(true));
        input["compare"] = json!(self.compare.then_some(true));
        input["allowRestart"] = json!(self.allow_restart.then_some(true));
        input["traceMethodDTO"] = json!(self.trace.map(trace));
        input["methodAroundName"] = json!(self.script);
    }

    /// Whether the call to replay says which JVM it is for, or needs none.
    pub async fn saved_chooses_jvm(&self, terminal: &Terminal) -> Result<bool, ToolError> {
        let Some(name) = &self.saved else { return Ok(false) };
        let list: SavedCallList = terminal.ask("list_saved_calls").await?;
        if let Some(call) = list.calls.iter().find(|call| call.name == *name) {
            return Ok(["runConfigurationName", "port", "remoteTarget", "test"]
                .iter()
                .any(|it| call.input.contains_key(*it)));
        }
        let damage = list.problems.into_iter().find(|problem| problem.contains(&format!("/{name}.json ")));
        Err(ToolError::invalid(damage.unwrap_or_else(|| format!("There is no saved call named {name}."))).options(
            list.calls
                .into_iter()
                .map(|call| Choice { hint: call.description, ..Choice::named("savedCall", call.name) }),
        ))
    }

    pub async fn save(&self, terminal: &Terminal, input: &Value) -> Result<(), ToolError> {
        let Some(name) = &self.save else { return Ok(()) };
        let request = json!({"name": name, "input": input, "overwrite": self.overwrite});
        match terminal.request("save_call", request).await.error {
            Some(error) if error.hint.as_ref().is_some_and(|hint| hint.contains("overwrite")) => {
                Err(error.hint("Choose another name, or add --overwrite."))
            }
            error => error.map_or(Ok(()), Err),
        }
    }
}
