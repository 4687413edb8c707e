//! Putting tracing into the classes that a call can reach, and taking it out again.

use std::collections::BTreeMap;

use hotproof_api::{ErrorCode, InvocationId, ToolError, trace::TraceOptions};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;

use super::Call;
use crate::{
    Engine,
    agent::Agent,
    connection::{Connection, agent_error},
    work,
};

/// A reply nests twice as deep as its tree, and JSON readers stop at 128 levels.
const MAX_DEPTH: i32 = 40;

pub fn check(options: &TraceOptions) -> Result<(), ToolError> {
    match options.trace_max_depth {
        Some(depth) if !(1..=MAX_DEPTH).contains(&depth) => {
            Err(ToolError::invalid(format!("traceMaxDepth must be from 1 to {MAX_DEPTH}, not {depth}.")))
        }
        _ => Ok(()),
    }
}

/// The classes that one call's trace changes.
pub struct Tracing<'a> {
    engine: &'a Engine,
    connection: &'a Connection,
    agent: &'a Agent,
    id: &'a InvocationId,
    classes: Vec<String>,
}

impl<'a> Tracing<'a> {
    pub async fn begin(
        engine: &'a Engine,
        connection: &'a Connection,
        agent: &'a Agent,
        call: &'a Call,
        options: &TraceOptions,
    ) -> Result<Tracing<'a>, ToolError> {
        #[derive(serde::Serialize)]
        struct Asked<'a, R> {
            #[serde(flatten)]
            call: R,
            trace: &'a TraceOptions,
        }
        #[derive(Deserialize)]
        struct Planned {
            classes: Vec<String>,
        }
        let asked = Asked { call: call.request(), trace: options };
        let planned = agent.request::<Planned>("plan_trace", asked, work::LONGEST_WAIT).await;
        let classes = planned.map_err(|error| agent_error(error, ErrorCode::InvocationFailed))?.classes;
        let tracing = Tracing { engine, connection, agent, id: &call.id, classes };
        match tracing.redefine("begin_trace").await {
            Ok(()) => Ok(tracing),
            Err(error) => {
                tracing.end().await;
                Err(error)
            }
        }
    }

    /// Says what is wrong if the classes could not be put back.
    pub async fn end(self) -> Option<String> {
        let error = self.redefine("end_trace").await.err()?;
        Some(format!("Tracing may still be in some classes, where it records nothing. {error}"))
    }

    /// Redefining a class kills its breakpoints. No line moves, and its fast probes stay in it.
    async fn redefine(&self, op: &str) -> Result<(), ToolError> {
        let request = self.agent.request::<IgnoredAny>(op, json!({"invocationId": self.id}), work::LONGEST_WAIT);
        let answer = match self.engine.debugging.of(&self.connection.id) {
            Some(seat) => {
                let unmoved = self.classes.iter().map(|name| (name.clone(), BTreeMap::new())).collect();
                seat.desk.through_swap(&unmoved, request, |_| false).await
            }
            None => request.await,
        };
        answer.map(drop).map_err(|error| agent_error(error, ErrorCode::InvocationFailed))
    }
}
