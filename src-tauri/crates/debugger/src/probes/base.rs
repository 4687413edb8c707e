//! The bytes that probes go into. They must be those that the JVM runs, or putting a probe in would change the program.

use std::sync::Arc;

use hotproof_api::{ErrorCode, ToolError};
use hotproof_java::Class;
use hotproof_java::bytecode::ProbeSite;
use hotproof_java::class::literals;
use hotproof_jdwp::ClassId;

use super::ProbeHost;
use crate::agent_classes::COUNTERS;
use crate::classes;
use crate::error::Result;
use crate::session::Session;

/// The class with these probes and no others.
pub async fn rewritten(
    session: &Session,
    host: &dyn ProbeHost,
    class: ClassId,
    sites: &[ProbeSite],
) -> Result<Arc<[u8]>> {
    let name = session.class(class).await?.name.clone();
    let shown = classes::read_copy(session, class).await?;
    let unreadable = |error| ToolError::internal(format!("What the JVM shows of {name} is {error}."));
    let (live, pool) = (Class::parse(&shown).map_err(unreadable)?, literals(&shown).map_err(unreadable)?);
    let files = host.class_files(&name).await?;
    let agrees = |whole: &Class| {
        whole.seen_through_debugger(&live).fingerprint() == live.seen_through_debugger(&live).fingerprint()
    };
    // Comparing leaves counters out, and only the agent's reading has them.
    let keeps_counters = |whole: &Class| whole.references.contains(COUNTERS) || !live.references.contains(COUNTERS);
    let fits = |bytes: &Arc<[u8]>, test: &dyn Fn(&Class) -> bool| Class::parse(bytes).is_ok_and(|it| test(&it));
    let base = match &files.running {
        Some(running) => Some(running.clone()).filter(|bytes| fits(bytes, &agrees)),
        None => {
            let known = session.probes.known.lock().get(&name).cloned();
            // A swap that changed only the text in a concatenation shows in nothing but the constant pool.
            let is_current = |file: &Class| agrees(file) && keeps_counters(file) && file.has_texts_of(&live);
            // JDWP shows no handlers or annotations, but it does show the constants that they use.
            let adds_nothing = |bytes: &Arc<[u8]>| literals(bytes).is_ok_and(|own| own.is_subset(&pool));
            known
                .filter(|bytes| fits(bytes, &|it| agrees(it) && keeps_counters(it)))
                .or_else(|| files.file.clone().filter(|bytes| fits(bytes, &is_current) && adds_nothing(bytes)))
        }
    };
    let base = base.ok_or_else(|| {
        let message = format!("No class file was found that is the {name} that the JVM runs, so it was not rewritten.");
        ToolError::new(ErrorCode::TargetMismatch, message).hint(
            "attach_local_jvm loads the agent, which reads classes out of the JVM. Ordinary breakpoints need neither.",
        )
    })?;
    session.probes.known.lock().insert(name, base.clone());
    let names = files.file.as_deref().filter(|_| files.running.is_some());
    Ok(host.weave(&base, names, sites).await?.into())
}
