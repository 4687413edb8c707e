//! The sources of a build at one moment. A source that has not changed keeps its unit, so identity tells what has.

use std::{cmp::Ordering, ops::Deref, path::Path, sync::Arc};

use itertools::{EitherOrBoth, Itertools};

use crate::{layout::Source, syntax::Outline};

pub(super) const DESCRIPTOR: &str = "module-info";

/// A source file with what is known of it without compiling.
pub(super) struct Unit {
    pub source: Arc<Source>,
    pub outline: Outline,
    pub is_descriptor: bool,
}

impl Unit {
    fn new(source: Arc<Source>) -> Arc<Unit> {
        let (outline, is_descriptor) = (Outline::of(&source.text(), &source.stem()), source.stem() == DESCRIPTOR);
        Arc::new(Unit { source, outline, is_descriptor })
    }

    pub fn top_level_classes(&self) -> impl Iterator<Item = String> {
        self.outline.top_level.iter().map(|class| self.source.qualify(class))
    }
}

/// In the order of their paths.
#[derive(Clone, Default)]
pub(super) struct Units(Vec<Arc<Unit>>);

/// What lies between two moments.
pub(super) struct Changes {
    /// The new and the edited.
    pub came: Units,
    /// The deleted, and the edited as they were.
    pub went: Units,
}

impl Units {
    /// The units of these sources. Those that are as before are kept.
    pub fn renewed(&self, mut sources: Vec<Arc<Source>>) -> Units {
        sources.sort_by(by_path);
        let pairs = self.iter().merge_join_by(sources, |unit, source| by_path(&unit.source, source));
        let units = pairs.filter_map(|pair| match pair {
            EitherOrBoth::Both(unit, source) if unit.source == source => Some(unit.clone()),
            other => other.right().map(Unit::new),
        });
        Units(units.collect())
    }

    pub fn at(&self, path: &Path) -> Option<&Arc<Unit>> {
        self.binary_search_by(|unit| unit.source.path.as_path().cmp(path)).ok().map(|at| &self[at])
    }

    pub fn those(&self, wanted: impl Fn(&Unit) -> bool) -> Units {
        Units(self.iter().filter(|unit| wanted(unit)).cloned().collect())
    }

    pub fn joined(&self, others: &Units) -> Units {
        let pairs = self.iter().merge_join_by(others.iter(), |one, other| by_path(&one.source, &other.source));
        Units(pairs.map(|pair| pair.reduce(|one, _| one).clone()).collect())
    }

    pub fn since(&self, before: &Units) -> Changes {
        let (mut came, mut went) = (Vec::new(), Vec::new());
        for pair in before.iter().merge_join_by(self.iter(), |old, new| by_path(&old.source, &new.source)) {
            if !pair.clone().both().is_some_and(|(old, new)| Arc::ptr_eq(old, new)) {
                let (old, new) = pair.left_and_right();
                went.extend(old.cloned());
                came.extend(new.cloned());
            }
        }
        Changes { came: Units(came), went: Units(went) }
    }
}

impl Deref for Units {
    type Target = [Arc<Unit>];

    fn deref(&self) -> &[Arc<Unit>] {
        &self.0
    }
}

fn by_path(one: &Arc<Source>, other: &Arc<Source>) -> Ordering {
    if Arc::ptr_eq(one, other) { Ordering::Equal } else { one.path.cmp(&other.path) }
}
