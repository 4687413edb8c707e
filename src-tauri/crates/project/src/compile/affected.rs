//! Decides which files an edit can affect.
//!
//! Class files cannot tell: javac copies constants into their users, and a new class can capture a name that meant
//! another. Names can. A file reaches a class only by naming it, or through the header of a class that it reaches.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use super::units::{Changes, Unit, Units};
use crate::syntax::{Name, name};

/// What counts as changed although no source shows it.
#[derive(Default)]
pub(super) struct Forced {
    pub files: HashSet<PathBuf>,
    pub classes: HashSet<Name>,
}

pub(super) fn to_compile(changes: &Changes, now: &Units, forced: &Forced) -> Units {
    let mut changed = changed_names(changes, now);
    changed.extend(&forced.classes);
    spread(&mut changed, now, |unit| &unit.outline.header_names, |unit| top_level_names(unit).collect());
    let reached =
        now.those(|unit| forced.files.contains(&unit.source.path) || !unit.outline.names.is_disjoint(&changed));
    let affected = changes.came.joined(&reached);

    // Bridge methods and the constructors of anonymous classes take parameter names and annotations from the
    // superclass. Its class file does not give them as its source does, so it is compiled along with them.
    let mut bases = affected.iter().flat_map(|unit| &unit.outline.bases).copied().collect();
    spread(&mut bases, now, |unit| &unit.outline.classes, |unit| unit.outline.bases.iter().copied().collect());
    affected.joined(&now.those(|unit| !unit.outline.classes.is_disjoint(&bases)))
}

/// The annotated files and those that their headers lead to. A class file would show a processor less than its source.
pub(super) fn seen_by_processors<'a>(annotated: impl Iterator<Item = &'a Arc<Unit>>, all: &Units) -> Vec<PathBuf> {
    let (mut files, mut names) = (Vec::new(), HashSet::new());
    for unit in annotated {
        files.push(unit.source.path.clone());
        names.extend(&unit.outline.header_names);
    }
    spread(&mut names, all, |unit| &unit.outline.classes, |unit| unit.outline.header_names.iter().copied().collect());
    files.extend(all.iter().filter(|it| !it.outline.classes.is_disjoint(&names)).map(|it| it.source.path.clone()));
    files
}

/// The classes that came, went or changed shape, and the packages that went, which can no longer be imported.
fn changed_names(Changes { came, went }: &Changes, now: &Units) -> HashSet<Name> {
    let mut names = HashSet::new();
    for (these, those) in [(went, came), (came, went)] {
        for unit in these.iter() {
            if those.at(&unit.source.path).is_none_or(|other| other.outline.shape != unit.outline.shape) {
                names.extend(top_level_names(unit));
            }
        }
    }
    let left: HashSet<&String> = went.iter().map(|unit| &unit.source.package).collect();
    let gone = left.into_iter().filter(|package| now.iter().all(|unit| unit.source.package != **package));
    names.extend(gone.filter_map(|package| package.rsplit('.').next()).map(name));
    names
}

fn top_level_names(unit: &Unit) -> impl Iterator<Item = Name> {
    unit.outline.top_level.iter().map(|class| name(class))
}

/// Adds what each unit `gives` once `names` holds one of its `triggers`, until nothing more comes.
fn spread(
    names: &mut HashSet<Name>,
    units: &Units,
    triggers: fn(&Unit) -> &HashSet<Name>,
    gives: fn(&Unit) -> Vec<Name>,
) {
    let mut waiting: Vec<&Arc<Unit>> = units.iter().collect();
    loop {
        let count = waiting.len();
        waiting.retain(|unit| {
            let untouched = triggers(unit).is_disjoint(names);
            if !untouched {
                names.extend(gives(unit));
            }
            untouched
        });
        if waiting.len() == count {
            return;
        }
    }
}
