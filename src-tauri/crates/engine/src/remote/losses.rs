//! The swaps that an address lost when another JVM took the place of the one that had them.

use std::collections::BTreeSet;

use hotproof_api::{
    debug::LostSwap,
    swap::{Operation, OperationStatus},
};

use super::{Address, Link, saved};
use crate::{Engine, connection::Connection, work};

const MAX_NAMED: usize = 10;

/// Marks them in the history too. `earlier` is this session's connection before `now`.
pub async fn find(engine: &Engine, address: &Address, earlier: Option<&Connection>, now: &Connection) -> Vec<LostSwap> {
    let mut lost = Vec::new();
    if let Some(earlier) = earlier
        && has_restarted(earlier, now).await
    {
        // A link that only dropped has had several connections to the one JVM.
        let was_in_it = |it: &Operation| it.connection_id == earlier.id || (!it.lost && is_at(it, address));
        lost.extend(engine.history.operations().into_iter().filter(|it| it.connection_id != now.id && was_in_it(it)));
    }
    // An earlier session's swap cannot be in a JVM that started after it. Only a saved address is sure to mean the
    // same target as then, and only the agent tells the JVM's age by our clock.
    if now.mirror().is_some() && saved::name_of(engine, address).is_some() {
        let engine = engine.clone();
        let stored = work::blocking(move || engine.history.earlier().operations).await.unwrap_or_default();
        let is_gone = |it: &Operation| !it.lost && is_at(it, address) && it.started_at < now.jvm.started_at;
        lost.splice(0..0, stored.into_iter().filter(is_gone));
    }
    lost.retain(|operation| operation.status == OperationStatus::Success && operation.verdict.is_some());
    let mark = |operation: Operation| {
        let operation = Operation { lost: true, ..operation };
        engine.history.put(&operation);
        let was_in_effect = operation.reverts.is_none() && operation.reverted_by.is_none();
        let served =
            operation.changed_resources.iter().filter(|it| was_in_effect && engine.root.join(&it.file).is_file());
        served.for_each(|resource| now.ledger.lock().suspect_resource(&resource.name));
        let Operation { operation_id, started_at, changed_files, .. } = operation;
        was_in_effect.then_some(LostSwap { operation_id, started_at, changed_files })
    };
    lost.into_iter().filter_map(mark).collect()
}

/// A session's name ends with the address of a JVM that has no pid here.
fn is_at(operation: &Operation, address: &Address) -> bool {
    let named = operation.session_name.rsplit_once('@').and_then(|(_, address)| address.rsplit_once(':'));
    named.is_some_and(|(host, port)| port.parse().is_ok_and(|port| Address { host: host.into(), port } == *address))
}

async fn has_restarted(earlier: &Connection, now: &Connection) -> bool {
    let Ok(debugger) = now.debugger() else { return false };
    match earlier.instance_id() {
        Some(id) => debugger.session.instance_id().await.is_ok_and(|found| found.as_deref() != Some(id)),
        None if now.agent().is_none() => earlier.jvm.started_at != now.jvm.started_at,
        None => debugger.session.started_at().await != Some(earlier.jvm.started_at.0),
    }
}

pub fn news(link: &Link) -> Option<String> {
    let (address, id, lost) = (&link.target.address, &link.connection.id, &link.lost);
    let describe = |swap: &LostSwap| {
        let names: BTreeSet<&str> = swap.changed_files.iter().filter_map(|file| file.rsplit('/').next()).collect();
        let mut names: Vec<&str> = names.into_iter().take(MAX_NAMED + 1).collect();
        names.iter_mut().skip(MAX_NAMED).for_each(|name| *name = "and others");
        format!("{} ({})", swap.operation_id, names.join(", "))
    };
    let named: Vec<String> = lost[lost.len().saturating_sub(MAX_NAMED)..].iter().map(describe).collect();
    (!lost.is_empty()).then(|| {
        format!(
            "The JVM at {address} has restarted, and lost {}{} {}. It is now {id}. To swap the sources in again as \
             they stand, call compile_and_reload_modified_files with sessionName {id}; run_and_invoke does so too.",
            work::plural(lost.len(), "swap", "swaps"),
            if lost.len() > MAX_NAMED { ", the newest being" } else { ":" },
            named.join(", "),
        )
    })
}
