//! What each swap into one JVM replaced, which is the way back.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use hotproof_api::{EpochMillis, OperationId, ToolError, swap::Operation};
use hotproof_java::{Class, class::with_parameter_names};
use serde::{Deserialize, Serialize};

use super::{survey::Difference, target, versions::Versions};
use crate::{Engine, agent::messages::ClassReport, connection::Connection, work};

pub const MAX_SWAPS: usize = 100;
const SWAPS_PER_PRUNING: usize = 9;
const HOOKS: &[u8] = b"dev/hotproof/boot/";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Trail {
    /// Oldest first.
    pub swaps: Vec<Swapped>,
    /// When the newest of those that no longer fit began.
    pub forgotten: Option<EpochMillis>,
    /// Classes that a reverted edit added. A JVM cannot unload them, so the next reload counts them as new again.
    pub withdrawn: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Swapped {
    pub id: OperationId,
    pub at: EpochMillis,
    /// For a revert, the first swap that it undid.
    pub reverts: Option<OperationId>,
    pub classes: Vec<Replaced>,
    pub resources: Vec<Replaced>,
}

/// One class or resource of a swap. Its contents are in `Versions`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Replaced {
    pub name: String,
    /// Its source, as it is shown.
    pub file: String,
    pub before: Before,
    pub after: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Before {
    Absent,
    Kept(String),
    /// The JVM would not show all of it, and no file held it.
    Unknown,
}

impl Before {
    pub fn hash(&self) -> Option<&str> {
        if let Before::Kept(hash) = self { Some(hash) } else { None }
    }
}

impl Trail {
    /// The entry of an operation under way, which is made when first asked for.
    pub fn entry(&mut self, operation: &Operation) -> &mut Swapped {
        if self.swaps.last().is_none_or(|last| last.id != operation.operation_id) {
            if self.swaps.len() >= MAX_SWAPS {
                self.forgotten = Some(self.swaps.remove(0).at);
            }
            let (id, at, reverts) = (operation.operation_id.clone(), operation.started_at, operation.reverts.clone());
            self.swaps.push(Swapped { id, at, reverts, classes: Vec::new(), resources: Vec::new() });
        }
        let last = self.swaps.len() - 1;
        &mut self.swaps[last]
    }

    pub fn position(&self, id: &OperationId) -> Option<usize> {
        self.swaps.iter().position(|swap| swap.id == *id)
    }

    /// The newest swap whose code stands and that is no revert, so that one revert after another walks back.
    pub fn latest_in_effect(&self) -> Option<usize> {
        let mut index = self.swaps.len().checked_sub(1)?;
        while let Some(undone) = &self.swaps[index].reverts {
            index = self.position(undone).filter(|undone| *undone < index)?.checked_sub(1)?;
        }
        Some(index)
    }

    /// Everything of one sort that was replaced from a swap on, each as it was before the first time.
    pub fn since(&self, first: usize, sort: fn(&Swapped) -> &[Replaced]) -> Vec<Replaced> {
        let newest_first = self.swaps[first..].iter().rev().flat_map(sort);
        let earliest: BTreeMap<_, _> = newest_first.map(|it| (&it.name, it)).collect();
        earliest.into_values().cloned().collect()
    }

    /// Keeps both sides of classes that are about to be swapped.
    pub async fn keep(
        &self,
        engine: &Engine,
        connection: &Connection,
        classes: &[Difference],
    ) -> Result<Vec<Replaced>, ToolError> {
        let names: Vec<String> = classes.iter().map(|class| class.name.clone()).collect();
        let reports = target::read_classes(connection, &names).await?;
        let side = |(class, report): (&Difference, ClassReport)| {
            let mut earlier = self.swaps.iter().rev().flat_map(|swap| &swap.classes);
            Sides {
                name: class.name.clone(),
                file: engine.shown(&class.compiled.source),
                old: class.old.as_ref().filter(|_| !self.withdrawn.contains(&class.name)).map(Class::fingerprint),
                last_swapped: earlier.find(|it| it.name == class.name).map(|it| it.after.clone()),
                on_class_path: report.file_bytes.map(|bytes| bytes.0),
                // The debugger alone shows no exception tables.
                held: report.bytes.filter(|_| connection.agent().is_some()).map(|bytes| bytes.0),
                new: class.compiled.bytes.clone(),
            }
        };
        let sides: Vec<Sides> = classes.iter().zip(reports).map(side).collect();
        let (versions, is_due) = (Versions::of(engine)?, self.swaps.len() % SWAPS_PER_PRUNING == 1);
        work::blocking(move || {
            if is_due {
                versions.prune();
            }
            sides.into_iter().map(|sides| sides.keep(&versions)).collect()
        })
        .await
    }
}

/// A class's new bytes, and where its old ones may be found.
struct Sides {
    name: String,
    file: String,
    /// The fingerprint of what the JVM runs.
    old: Option<String>,
    last_swapped: Option<String>,
    on_class_path: Option<Arc<[u8]>>,
    held: Option<Arc<[u8]>>,
    new: Arc<[u8]>,
}

impl Sides {
    fn keep(self, versions: &Versions) -> Replaced {
        let before = match &self.old {
            None => Before::Absent,
            Some(old) => self.find(old, versions).map_or(Before::Unknown, |bytes| Before::Kept(versions.put(&bytes))),
        };
        Replaced { before, after: versions.put(&self.new), name: self.name, file: self.file }
    }

    /// What a compiler wrote comes first. What the JVM rebuilds serves only without our counters in it.
    fn find(&self, old: &str, versions: &Versions) -> Option<Arc<[u8]>> {
        let is_old = |bytes: &Arc<[u8]>| Class::parse(bytes).is_ok_and(|class| class.fingerprint() == old);
        let swapped = self.last_swapped.as_ref().and_then(|hash| versions.get(hash));
        swapped.into_iter().chain(self.on_class_path.clone()).find(is_old).or_else(|| {
            let held = self.held.as_ref().filter(|held| !held.windows(HOOKS.len()).any(|text| text == HOOKS))?;
            Some(with_parameter_names(held, &self.new).ok()?.into()).filter(is_old)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is `NAME`, or `NAME<UNDONE` for a revert.
    fn latest(swaps: &[&str]) -> Option<String> {
        let swap = |text: &&str| {
            let mut ids = text.split('<').map(|id| OperationId(id.into()));
            let (id, reverts) = (ids.next().unwrap(), ids.next());
            Swapped { id, reverts, at: EpochMillis(0), classes: Vec::new(), resources: Vec::new() }
        };
        let trail = Trail { swaps: swaps.iter().map(swap).collect(), ..Trail::default() };
        trail.latest_in_effect().map(|index| trail.swaps[index].id.0.clone())
    }

    #[test]
    fn reverts_walk_back_through_the_swaps_that_stand() {
        assert_eq!(latest(&["a", "b"]).unwrap(), "b");
        assert_eq!(latest(&["a", "b", "r<b"]).unwrap(), "a");
        assert_eq!(latest(&["a", "b", "r<b", "c", "s<c"]).unwrap(), "a");
        assert_eq!(latest(&["a", "b", "r<a", "s<r"]).unwrap(), "b");
        assert_eq!(latest(&["a", "b", "r<b", "s<a"]), None);
        assert_eq!(latest(&["r<forgotten"]), None);
    }
}
