//! The compiled classes that a JVM is known to run, or to be going to load. A reload does not ask about them.

use std::{collections::HashMap, sync::Arc};

use hotproof_project::Classes;

use crate::{
    agent::messages::{ClassReport, ClassState},
    connection::Connection,
    swap::target,
};

#[derive(Default)]
pub struct Settled {
    classes: HashMap<String, Arc<[u8]>>,
    has_watched: bool,
}

impl Settled {
    /// Notes a class that is as reported. One that is not loaded may change on disk, so the agent must be watching it.
    pub fn add(&mut self, report: ClassReport, bytes: Arc<[u8]>) {
        if report.watched || matches!(report.state, ClassState::Loaded | ClassState::Pending) {
            self.has_watched |= report.watched;
            self.classes.insert(report.name, bytes);
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.classes.remove(name);
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.classes.retain(|name, _| keep(name));
    }

    /// Those to ask the JVM about. What was known of other versions of them is forgotten.
    pub fn unsettle_others(&mut self, classes: &Classes) -> Vec<String> {
        let is_settled = |name: &str, bytes: &Arc<[u8]>| {
            self.classes.get(name).is_some_and(|known| Arc::ptr_eq(known, bytes) || known == bytes)
        };
        let others = classes.iter().filter(|(name, class)| !is_settled(name, &class.bytes));
        let names: Vec<String> = others.map(|(name, _)| name.clone()).collect();
        names.iter().for_each(|name| self.remove(name));
        names
    }

    /// Forgets the watched classes that have loaded or changed on disk. Each survey starts with this.
    pub async fn recheck(&mut self, connection: &Connection) {
        let Some(agent) = connection.agent().filter(|_| self.has_watched) else { return };
        match target::outdated_classes(agent).await {
            Ok(names) => names.iter().for_each(|name| self.remove(name)),
            Err(_) => *self = Settled::default(),
        }
    }
}
