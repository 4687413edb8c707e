//! Judging one call against an edit.

use hotproof_api::{
    ToolError,
    call::CallState,
    swap::{Caveat, ChangedMethod, ChangedResource, Verdict},
};

use crate::{
    call::{Called, remarks},
    connection::Connection,
    swap::{Edit, Judgement},
};

/// The verdict on one call, or why there is none.
pub struct Ruling {
    pub verdict: Option<Verdict>,
    pub reason: String,
    pub methods: Vec<ChangedMethod>,
    pub resources: Vec<ChangedResource>,
    pub caveats: Vec<Caveat>,
}

pub fn judge(connection: &Connection, edit: Option<Edit>, called: &Result<Called, ToolError>) -> Ruling {
    let counts = match called.as_ref().map(|called| (called.invocation.state, &called.counts)) {
        Ok((CallState::Running, _)) => {
            Err("The call has not ended, so there is no verdict yet. get_invocation waits for it.")
        }
        Ok((CallState::Stopped, _)) => Err(
            "The call is held at a breakpoint, so there is no verdict yet. After jdwp_resume, get_invocation gives it.",
        ),
        Ok((_, counts)) => Ok(counts),
        Err(_) => Err("The call gave no result, so there is no verdict."),
    };
    let reason = "Nothing has been swapped into this JVM.".into();
    let (methods, resources, caveats) = Default::default();
    let mut ruling = Ruling { verdict: Some(Verdict::NoChanges), reason, methods, resources, caveats };
    if let Some(mut edit) = edit {
        // A class that this call loaded has only now been read back, and the edit may have been reverted meanwhile.
        connection.ledger.lock().update(&mut edit);
        edit.doubt = edit.doubt.or_else(|| called.as_ref().ok()?.invocation.uncounted.clone());
        let Judgement { verdict, reason, methods, resources, caveats } =
            edit.judge(counts.unwrap_or(&Default::default()));
        ruling = Ruling { verdict: Some(verdict), reason, methods, resources, caveats };
    }
    let cache = called.as_ref().ok().and_then(|called| remarks::about_cache(called.invocation.cache.as_ref()?));
    let status = called.as_ref().ok().and_then(|called| Some(called.invocation.response.as_ref()?.status));
    let turned_away = status.filter(|status| *status >= 300).map(|status| format!("The server answered {status}."));
    if matches!(ruling.verdict, Some(Verdict::NotReached | Verdict::PartlyProven)) {
        cache.into_iter().chain(turned_away).for_each(|why| ruling.reason = format!("{} {why}", ruling.reason));
    }
    if let Err(reason) = counts {
        (ruling.verdict, ruling.reason) = (None, reason.into());
        for method in &mut ruling.methods {
            (method.ran, method.lines_not_reached) = (None, None);
        }
        ruling.resources.iter_mut().for_each(|resource| resource.read = None);
    }
    ruling
}
