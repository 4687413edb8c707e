//! Swaps classes in one JDWP command, which the JVM carries out wholly or not at all.

use std::collections::HashSet;
use std::sync::Arc;

use hotproof_jdwp::ErrorCode;
use hotproof_jdwp::commands::vm;

use super::index::copies;
use crate::error::{DebuggerError, Result};
use crate::session::Session;

pub async fn redefine(session: &Session, classes: &[(String, Arc<[u8]>)]) -> Result<()> {
    let names: Vec<_> = classes.iter().map(|(name, _)| name.as_str()).collect();
    let mut seen = HashSet::new();
    if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
        return Err(DebuggerError::Refused { structural: false, reason: format!("{name} is given twice") });
    }
    // Verifying the new code can load others of these classes, from their old files. Those need a further round.
    let mut swapped = HashSet::new();
    loop {
        let found = copies(session, &names).await?;
        let with_bytes = found
            .iter()
            .zip(classes)
            .flat_map(|(copies, (_, bytes))| copies.iter().map(move |copy| (copy.id, bytes.clone())));
        let is_first_round = swapped.is_empty();
        let batch: Vec<_> = with_bytes.filter(|(class, _)| swapped.insert(*class)).collect();
        if batch.is_empty() {
            return Ok(());
        }
        let Err(error) = session.send(vm::RedefineClasses { classes: batch }).await else { continue };
        // Whatever the code, an answer means that this round changed nothing. Without one that is not known.
        let Some(code) = error.code().filter(|code| *code != ErrorCode::VM_DEAD) else { return Err(error.into()) };
        let (structural, reason) =
            explain(code).map_or_else(|| (false, format!("it answered {code}")), |(is, why)| (is, why.into()));
        return Err(if is_first_round {
            DebuggerError::Refused { structural, reason }
        } else {
            DebuggerError::PartlySwapped { reason }
        });
    }
}

/// Whether the refusal is structural, and its reason.
fn explain(code: ErrorCode) -> Option<(bool, &'static str)> {
    Some(match code {
        ErrorCode::ADD_METHOD_NOT_IMPLEMENTED => (true, "a method was added"),
        ErrorCode::DELETE_METHOD_NOT_IMPLEMENTED => (true, "a method was removed"),
        ErrorCode::SCHEMA_CHANGE_NOT_IMPLEMENTED => (true, "a field was added, removed or changed"),
        ErrorCode::HIERARCHY_CHANGE_NOT_IMPLEMENTED => (true, "a superclass or an interface changed"),
        ErrorCode::CLASS_MODIFIERS_CHANGE_NOT_IMPLEMENTED => (true, "a class's modifiers changed"),
        ErrorCode::METHOD_MODIFIERS_CHANGE_NOT_IMPLEMENTED => (true, "a method's modifiers changed"),
        ErrorCode::CLASS_ATTRIBUTE_CHANGE_NOT_IMPLEMENTED => {
            (true, "a class's nested classes, record components or permitted subclasses changed")
        }
        ErrorCode::INVALID_CLASS_FORMAT => (false, "a class file is malformed"),
        ErrorCode::CIRCULAR_CLASS_DEFINITION => (false, "a class would be its own superclass"),
        ErrorCode::FAILS_VERIFICATION => (false, "the new code fails verification"),
        ErrorCode::UNSUPPORTED_VERSION => (false, "a class was compiled for a newer Java than the JVM's"),
        ErrorCode::NAMES_DONT_MATCH => (false, "a class file holds another class than the one named"),
        ErrorCode::INVALID_CLASS | ErrorCode::INVALID_OBJECT => {
            (false, "a class has been unloaded, or its static initialiser has failed")
        }
        ErrorCode::NOT_IMPLEMENTED => (false, "it cannot redefine these classes"),
        _ => return None,
    })
}
