//! The breakpoints of one desk, with their chains and watchers.

use std::collections::BTreeMap;
use std::sync::Arc;

use hotproof_api::debug::{
    BindingState, BoundPlace, Breakpoint, BreakpointId, BreakpointKind, Chain, Suspend, Watcher,
};
use hotproof_api::{Choice, ClientId, ToolError};
use hotproof_jdwp::{RequestId, SuspendPolicy};

use super::binding::{Binding, Unbound};
use super::spec::{Spec, Target};
use crate::error::Result;
use crate::eval::Program;
use crate::session::Session;
use crate::sources::{ECHOED_LENGTH, SourceFile};

const MAX_BREAKPOINTS: usize = 1000;
const MAX_WATCHERS: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub trigger: BreakpointId,
    pub one_shot: bool,
    pub armed: bool,
}

pub struct Entry {
    pub spec: Spec,
    /// The top-level classes of its file, or else its one class.
    pub roots: Vec<String>,
    /// As it was when the line was last right.
    pub source: Option<Arc<SourceFile>>,
    pub gate: Option<Gate>,
    pub temporary: bool,
    pub hits: u32,
    pub false_conditions: u32,
    pub binding: Binding,
    /// It names a thread or an object of an earlier connection.
    pub is_stale: bool,
    /// A swap has deleted its line, so it stands on the next.
    pub has_slipped: bool,
}

#[derive(Clone)]
pub struct StoredWatcher {
    pub view: Watcher,
    pub program: Arc<Program>,
    pub owner: ClientId,
}

#[derive(Default)]
pub struct Table {
    pub entries: BTreeMap<BreakpointId, Entry>,
    pub watchers: Vec<StoredWatcher>,
    pub last_hit: Option<BreakpointId>,
    last_id: u64,
    last_watcher: u32,
}

impl Table {
    pub fn add(&mut self, entry: Entry) -> std::result::Result<BreakpointId, ToolError> {
        if self.entries.len() >= MAX_BREAKPOINTS {
            return Err(ToolError::invalid(format!("There are {MAX_BREAKPOINTS} breakpoints, which is the limit.")));
        }
        let id = self.new_id();
        self.entries.insert(id, entry);
        Ok(id)
    }

    pub fn new_id(&mut self) -> BreakpointId {
        self.last_id += 1;
        BreakpointId(self.last_id)
    }

    /// Takes back the newest entry, whose id no client has seen.
    pub fn withdraw(&mut self, id: BreakpointId) {
        self.entries.remove(&id);
        self.last_id -= u64::from(id.0 == self.last_id);
    }

    pub fn entry(&mut self, id: BreakpointId) -> std::result::Result<&mut Entry, ToolError> {
        let choice = |(id, entry): (&BreakpointId, &Entry)| Choice {
            id: id.to_string(),
            ..Choice::named("breakpoint", entry.spec.describe_target())
        };
        let known: Vec<_> = self.listed().take(20).map(choice).collect();
        let found = self.entries.get_mut(&id).filter(|entry| !entry.temporary);
        found.ok_or_else(|| ToolError::invalid(format!("There is no breakpoint {id}.")).options(known))
    }

    pub fn listed(&self) -> impl Iterator<Item = (&BreakpointId, &Entry)> {
        self.entries.iter().filter(|(_, entry)| !entry.temporary)
    }

    pub fn views(&self) -> Vec<Breakpoint> {
        self.listed().map(|(id, entry)| entry.view(*id)).collect()
    }

    pub fn owner_of(&self, request: RequestId) -> Option<(BreakpointId, &Entry)> {
        let owns = |entry: &Entry| entry.binding.has_site(request) || entry.binding.had_site(request);
        self.entries.iter().find(|(_, entry)| owns(entry)).map(|(id, entry)| (*id, entry))
    }

    pub fn dependents(&self, trigger: BreakpointId) -> Vec<BreakpointId> {
        let depends = |entry: &Entry| entry.gate.is_some_and(|gate| gate.trigger == trigger);
        self.entries.iter().filter(|(_, entry)| depends(entry)).map(|(id, _)| *id).collect()
    }

    pub fn gate(
        &mut self,
        dependent: BreakpointId,
        trigger: BreakpointId,
        one_shot: bool,
    ) -> std::result::Result<(), ToolError> {
        if self.entry(trigger)?.spec.kind() == BreakpointKind::FastLogpoint
            || self.entry(dependent)?.spec.fast.is_some()
        {
            let message = "A fast probe cannot wait for a trigger, and a fast logpoint cannot be one.";
            return Err(ToolError::invalid(message).hint("Chain ordinary breakpoints or logpoints."));
        }
        let mut upward = std::iter::successors(Some(trigger), |id| Some(self.entries.get(id)?.gate?.trigger));
        if upward.any(|id| id == dependent) {
            let message = format!(
                "Breakpoint {dependent} cannot wait for {trigger}: that would be a cycle, and it would never be armed."
            );
            return Err(ToolError::invalid(message));
        }
        self.entry(dependent)?.gate = Some(Gate { trigger, one_shot, armed: false });
        Ok(())
    }

    pub fn add_watcher(
        &mut self,
        id: BreakpointId,
        label: String,
        program: Program,
        owner: ClientId,
    ) -> std::result::Result<Watcher, ToolError> {
        self.entry(id)?;
        if self.watchers.len() >= MAX_WATCHERS {
            return Err(ToolError::invalid(format!("There are {MAX_WATCHERS} watchers, which is the limit.")));
        }
        self.last_watcher += 1;
        let watcher_id = format!("w{}", self.last_watcher);
        let view = Watcher { watcher_id, breakpoint_id: id, label, expression: program.text.clone() };
        self.watchers.push(StoredWatcher { view: view.clone(), program: program.into(), owner });
        Ok(view)
    }

    /// Brings the JVM's requests in line with the table.
    pub async fn install(&mut self, session: &Session) -> Result<()> {
        let triggers: Vec<_> = self.entries.values().filter_map(|entry| Some(entry.gate?.trigger)).collect();
        for (id, entry) in &mut self.entries {
            let policy = entry.gate.is_none_or(|gate| gate.armed).then(|| entry.policy(triggers.contains(id)));
            entry.binding.install(session, policy.filter(|_| entry.spec.fast.is_none())).await?;
        }
        Ok(())
    }
}

impl Entry {
    /// A hit that may not stop holds only its own thread while that is decided. The others are suspended if it does.
    fn policy(&self, is_trigger: bool) -> SuspendPolicy {
        let spec = &self.spec;
        match spec.suspend {
            Suspend::All if spec.condition.is_none() && spec.hit_count.is_none() => SuspendPolicy::All,
            Suspend::None if spec.expression.is_none() && !is_trigger => SuspendPolicy::None,
            _ => SuspendPolicy::EventThread,
        }
    }

    pub fn state(&self) -> (BindingState, Option<String>) {
        if let (Some(_), Some(failure)) = (&self.spec.fast, &self.binding.probing.failure) {
            return (BindingState::Failed, Some(failure.message.clone()));
        }
        match &self.binding.unbound {
            _ if self.is_stale => {
                (BindingState::Failed, Some("Its thread or object was in an earlier connection.".into()))
            }
            _ if !self.binding.sites.is_empty() => (BindingState::Bound, None),
            Some(Unbound::Failed(reason)) => (BindingState::Failed, Some(reason.clone())),
            Some(Unbound::Pending(reason)) => (BindingState::Pending, Some(reason.clone())),
            None => (BindingState::Pending, Some("It binds when its class loads.".into())),
        }
    }

    pub fn view(&self, id: BreakpointId) -> Breakpoint {
        let (spec, (state, reason)) = (&self.spec, self.state());
        let mut locations: Vec<BoundPlace> = Vec::new();
        for (at, lambda) in self.binding.sites.iter().filter_map(|site| site.place.clone()) {
            match locations.iter_mut().find(|known| known.at == at) {
                Some(known) => known.copies += 1,
                None => locations.push(BoundPlace { at, lambda, copies: 1 }),
            }
        }
        let line = spec.line().or_else(|| locations.first()?.at.line);
        let unseen_writes = matches!(spec.target, Target::Field { .. })
            .then(|| "The JVM does not report access through reflection or a VarHandle.".to_owned());
        let slipped = self.has_slipped.then(|| format!("A swap removed the line of #{id}, so it moved to the next."));
        Breakpoint {
            breakpoint_id: id,
            kind: spec.kind(),
            class_name: spec.class_name.clone(),
            target: spec.describe_target(),
            source_line: self.source.as_ref().and_then(|source| source.excerpt(line?, ECHOED_LENGTH)),
            suspend_policy: spec.suspend,
            condition: spec.condition.as_ref().map(|program| program.text.clone()),
            expression: spec.expression.as_ref().map(|program| program.text.clone()),
            hit_count: spec.hit_count,
            hits: self.hits,
            false_conditions: self.false_conditions,
            chain: self.gate.map(|gate| Chain { trigger_id: gate.trigger, one_shot: gate.one_shot, armed: gate.armed }),
            owner: spec.owner.to_string(),
            warnings: self
                .source
                .iter()
                .filter_map(|source| source.warning())
                .chain(unseen_writes)
                .chain(slipped)
                .chain(self.binding.probing.warnings(spec, self.false_conditions))
                .collect(),
            line,
            state,
            reason,
            locations,
        }
    }
}
