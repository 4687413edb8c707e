//! Whether the agent has a call running, read from its `Calls` class with no invocation.

use hotproof_jdwp::commands::reference_type;
use hotproof_jdwp::{FieldId, ObjectId, Value};
use parking_lot::Mutex;

use crate::agent_classes::CALLS;
use crate::error::{DebuggerError, Result};
use crate::inspect;
use crate::session::Session;

#[derive(Default)]
pub struct RunningCalls {
    /// The AtomicLong that counts the calls, and its field.
    holder: Mutex<Option<(ObjectId, FieldId)>>,
}

fn other_version() -> DebuggerError {
    DebuggerError::Unexpected("it has the agent of another version of Hotproof".to_owned())
}

impl Session {
    pub async fn agent_runs_a_call(&self) -> Result<bool> {
        let Some((holder, field)) = self.holder_of_calls().await? else { return Ok(false) };
        match inspect::read_field(self, holder, field).await? {
            Value::Long(epoch_and_count) => Ok(epoch_and_count as i32 > 0),
            _ => Err(other_version()),
        }
    }

    async fn holder_of_calls(&self) -> Result<Option<(ObjectId, FieldId)>> {
        if let Some(known) = *self.running_calls.holder.lock() {
            return Ok(Some(known));
        }
        let Some(class) = inspect::prepared_class(self, CALLS).await? else { return Ok(None) };
        let fields = vec![inspect::declared_field(self, class.id, "RUNNING").await?.ok_or_else(other_version)?];
        let values = self.send(reference_type::GetValues { class: class.id, fields }).await?;
        let Some(holder) = values.into_iter().find_map(Value::object) else { return Ok(None) };
        let field = self.class_of(holder).await?.field("value").ok_or_else(other_version)?.id;
        Ok(Some(*self.running_calls.holder.lock().insert((holder, field))))
    }
}
