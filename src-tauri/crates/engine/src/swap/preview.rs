//! What a reload would find, with nothing swapped and nothing recorded.

use hotproof_api::{Caller, swap::CaveatKind};

use super::{
    caveats::Standing,
    plan, resources, structure,
    survey::{Difference, Survey},
};
use crate::{Engine, connection::Connection};

pub struct Preview {
    pub(super) classes: Vec<Difference>,
    /// A caveat for each resource that is not in effect.
    pub(super) resources: Vec<Standing>,
    pub(super) not_built: Vec<Standing>,
    /// Whether anything has changed since the last reload.
    pub is_edit: bool,
    pub is_refused: bool,
}

impl Preview {
    /// None where a reload would fail before it swaps. That reload says why.
    pub async fn of(engine: &Engine, connection: &Connection, compile: bool, caller: &Caller) -> Option<Preview> {
        let mut workbench = connection.workbench.lock().await;
        workbench.follow_loader(engine, connection).await;
        let Survey { project, differences, not_built } =
            workbench.survey(engine, connection, compile, caller).await.ok()?;
        let classes = plan::belonging_to_edit(differences, connection.jvm.started_at);
        let mut ledger = connection.ledger.lock().clone();
        let found =
            resources::not_in_effect(engine, connection, project, &mut ledger.resources_in_effect).await.ok()?;
        let resources: Vec<Standing> = found.into_iter().map(|(_, standing)| standing).collect();
        let is_edit = !classes.is_empty() || !ledger.recheck(CaveatKind::Resources, resources.clone()).is_empty();
        let is_refused = !structure::foresee(connection, &classes).await.ok()?.refusals.is_empty();
        Some(Preview { classes, resources, not_built, is_edit, is_refused })
    }
}
