//! The text of an edit, before and after. A text is the old side only if it compiles to the classes that the JVM had.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use hotproof_api::{
    session::{EditText, FileEdit, OldOrigin, OldText},
    swap::Operation,
};
use hotproof_java::Class;
use hotproof_project::{Build, Checkpoint, Classes, Project};

use super::{structure, survey::Difference, target};
use crate::{
    Engine,
    connection::Connection,
    history::{Kind, sources},
};

const MAX_FILES: usize = 40;
const MAX_BYTES: usize = 2 << 20;
/// Each costs the reload one warm compile.
const MAX_TRIALS: usize = 12;

/// The fingerprint of each class as the JVM had it; none for a class that it lacked.
type Fingerprints = BTreeMap<String, Option<String>>;

#[derive(Default)]
struct Changed {
    had: Fingerprints,
    swapped: Vec<Arc<[u8]>>,
    method_lines: Vec<(u32, u32)>,
}

/// What is kept of one JVM's sources between reloads.
#[derive(Default)]
pub struct Texts {
    /// What the last reload that worked compiled. It nearly always is the old side, and needs no trial.
    taken: Option<Checkpoint>,
    /// For its files whose lambdas or anonymous classes have other names in the JVM: their classes under those.
    taken_renamed: HashMap<PathBuf, Fingerprints>,
    /// The reload under way.
    edit: Option<(Project, BTreeMap<PathBuf, Changed>)>,
    /// In its place, the edit since a test last ran, of which both sides are known.
    known: EditText,
}

fn by_file(classes: &[Difference]) -> BTreeMap<PathBuf, Changed> {
    let mut files = BTreeMap::<PathBuf, Changed>::new();
    for class in classes {
        let file = files.entry(class.compiled.source.clone()).or_default();
        file.had.insert(class.name.clone(), class.old.as_ref().map(Class::fingerprint));
        file.swapped.push(class.compiled.bytes.clone());
        let methods = class.methods.iter().filter_map(|diff| class.new.method(&diff.name, &diff.descriptor));
        file.method_lines.extend(methods.map(|method| method.lines()).filter(|lines| lines.1 > 0));
    }
    files
}

impl Texts {
    /// Call before the swap, with all that differs.
    pub fn note(&mut self, project: &Project, classes: &[Difference]) {
        self.edit = Some((project.clone(), by_file(classes)));
    }

    /// In place of `note`, for classes that differ between two compiles.
    pub fn note_between(&mut self, before: &Checkpoint, now: &Checkpoint, classes: &[Difference], engine: &Engine) {
        let mut bytes = 0;
        for (path, Changed { had, method_lines, .. }) in by_file(classes).into_iter().take(MAX_FILES) {
            let Some(new_text) = now.text(&path).filter(|text| bytes + 2 * text.len() <= MAX_BYTES) else { continue };
            let old = match before.text(&path) {
                Some(text) => Some(OldText { text, origin: OldOrigin::Snapshot }),
                None => had.values().all(Option::is_none).then(new_file),
            };
            bytes += new_text.len() + old.as_ref().map_or(0, |old| old.text.len());
            self.known.files.push(FileEdit { file: engine.shown(&path), new_text, old, method_lines });
        }
    }

    /// Finds both sides of the edit that was noted.
    pub async fn find(&mut self, build: Option<&mut Build>, engine: &Engine, connection: &Connection) -> Found {
        let (Some((project, files)), Some(build)) = (self.edit.take(), build) else {
            return Found { edit: std::mem::take(&mut self.known), ..Found::default() };
        };
        let now = build.compiled();
        let mut search = Search { engine, connection, project, build, now: now.clone(), archived: None, trials: 0 };
        let (mut edit, mut bytes, mut renamed) = (EditText::default(), 0, HashMap::new());
        for (path, Changed { had, swapped, method_lines }) in files.into_iter().take(MAX_FILES) {
            let mut classes: Classes = now.classes_of(&path).map(|(name, it)| (name.clone(), it.clone())).collect();
            let are_among = |classes: &Classes| swapped.iter().all(|it| classes.values().any(|own| own.bytes == *it));
            let is_renamed = !are_among(&classes);
            if let Some(agent) = connection.agent().filter(|_| is_renamed) {
                let nests = classes.keys().map(|name| structure::nest_of(name)).collect();
                let others = structure::renamed(agent, &classes, nests).await.unwrap_or_default();
                classes.retain(|name, _| !others.contains_key(structure::nest_of(name)));
                classes.extend(others);
            }
            let mut has: Fingerprints =
                classes.iter().map(|(name, it)| (name.clone(), fingerprint(&it.bytes))).collect();
            renamed.insert(path.clone(), is_renamed.then(|| has.clone()));
            // Classes that another build made need not come from the text that this one knows.
            let is_own = are_among(&classes);
            let Some(new_text) = now.text(&path).filter(|text| is_own && bytes + 2 * text.len() <= MAX_BYTES) else {
                continue;
            };
            has.extend(had);
            let was_taken = |taken: &Fingerprints| has.iter().all(|(name, it)| taken.get(name).unwrap_or(&None) == it);
            let old = match self.taken.as_ref().filter(|_| self.taken_renamed.get(&path).is_some_and(was_taken)) {
                Some(taken) => taken.text(&path).map(|text| OldText { text, origin: OldOrigin::Snapshot }),
                None => search.old_side(&path, has, &new_text, self.taken.as_ref()).await,
            };
            bytes += new_text.len() + old.as_ref().map_or(0, |old| old.text.len());
            edit.files.push(FileEdit { file: engine.shown(&path), new_text, old, method_lines });
        }
        Found { edit, compiled: Some(now), renamed }
    }

    /// Call before clients hear that the reload has ended, which is when they ask for its text.
    pub fn record(&mut self, Found { mut edit, compiled, renamed }: Found, operation: &Operation, engine: &Engine) {
        if operation.success {
            self.taken = compiled;
            self.taken_renamed.retain(|path, _| !renamed.contains_key(path));
            self.taken_renamed.extend(renamed.into_iter().filter_map(|(path, classes)| Some((path, classes?))));
        }
        if !edit.files.is_empty() {
            edit.changed_methods = operation.changed_methods.clone();
            engine.history.archive.put(Kind::Edit, &operation.operation_id.0, operation.started_at, &edit);
        }
    }
}

#[derive(Default)]
pub struct Found {
    edit: EditText,
    compiled: Option<Checkpoint>,
    renamed: HashMap<PathBuf, Option<Fingerprints>>,
}

struct Search<'a> {
    engine: &'a Engine,
    connection: &'a Connection,
    project: Project,
    build: &'a mut Build,
    now: Checkpoint,
    archived: Option<HashMap<String, Vec<String>>>,
    trials: usize,
}

impl Search<'_> {
    async fn old_side(
        &mut self,
        path: &Path,
        had: Fingerprints,
        new_text: &str,
        taken: Option<&Checkpoint>,
    ) -> Option<OldText> {
        if had.values().all(Option::is_none) {
            return Some(new_file());
        }
        if let Some(taken) = taken
            && self.matches(taken, path, &had).await
        {
            return Some(OldText { text: taken.text(path)?, origin: OldOrigin::Snapshot });
        }

        if self.archived.is_none() {
            self.archived = Some(self.engine.archived_texts().await);
        }
        let snapshots = self.engine.history.snapshots.of(path);
        let mut texts: Vec<String> = snapshots.iter().filter_map(|bytes| self.now.decode(path, bytes)).collect();
        texts.extend(self.archived.as_mut()?.remove(&self.engine.shown(path)).unwrap_or_default());
        let mut tried = vec![new_text.to_owned()];
        for text in texts {
            if self.compiles_to(&text, path, &had, &mut tried).await {
                return Some(OldText { text, origin: OldOrigin::Snapshot });
            }
        }
        if self.trials >= MAX_TRIALS {
            return None;
        }
        for revision in sources::git_revisions(path).await {
            let text = sources::git_content(path, &revision).await.and_then(|bytes| self.now.decode(path, &bytes));
            if let Some(text) = text
                && self.compiles_to(&text, path, &had, &mut tried).await
            {
                return Some(OldText { text, origin: OldOrigin::Git(revision) });
            }
        }
        None
    }

    async fn compiles_to(&mut self, text: &str, path: &Path, had: &Fingerprints, tried: &mut Vec<String>) -> bool {
        if self.trials >= MAX_TRIALS || text.len() > MAX_BYTES || tried.iter().any(|known| known == text) {
            return false;
        }
        self.trials += 1;
        tried.push(text.into());
        match self.build.trial(&self.project, path, text).await {
            Some(compiled) => self.matches(&compiled, path, had).await,
            None => false,
        }
    }

    async fn matches(&self, candidate: &Checkpoint, path: &Path, had: &Fingerprints) -> bool {
        let mut classes = fingerprints(candidate, path);
        if !had.iter().all(|(name, fingerprint)| classes.remove(name).flatten() == *fingerprint) {
            return false;
        }
        // What is left are classes that the edit removed. The JVM still has them as they were.
        let removed: Vec<String> = classes.keys().cloned().collect();
        removed.is_empty()
            || target::read_classes(self.connection, &removed).await.is_ok_and(|reports| {
                reports
                    .iter()
                    .all(|it| it.bytes.as_ref().map(|bytes| fingerprint(&bytes.0)).as_ref() == classes.get(&it.name))
            })
    }
}

fn new_file() -> OldText {
    OldText { text: String::new(), origin: OldOrigin::NewFile }
}

fn fingerprints(compiled: &Checkpoint, path: &Path) -> Fingerprints {
    compiled.classes_of(path).map(|(name, class)| (name.clone(), fingerprint(&class.bytes))).collect()
}

fn fingerprint(bytes: &[u8]) -> Option<String> {
    Class::parse(bytes).ok().map(|class| class.fingerprint())
}
