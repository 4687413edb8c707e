//! What a build compiled, and what another version of one of its files would compile to.

use std::{path::Path, sync::Arc};

use super::{Build, CompiledClass, Snapshot, affected};
use crate::{Project, SourceText};

/// A trial is worth a moment, and not a build of half the project.
const MAX_TRIAL_FILES: usize = 50;

/// Sources as they were at one compile, with their classes.
#[derive(Clone)]
pub struct Checkpoint(Arc<Snapshot>);

impl Checkpoint {
    /// With `\n` for every line end.
    pub fn text(&self, path: &Path) -> Option<String> {
        self.decode(path, &self.0.units.at(path)?.source.bytes)
    }

    /// Reads another version of a file in that file's encoding.
    pub fn decode(&self, path: &Path, bytes: &[u8]) -> Option<String> {
        Some(SourceText::decode(bytes, Some(&self.0.units.at(path)?.source.encoding), "").text)
    }

    pub fn classes_of<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (&'a String, &'a CompiledClass)> {
        self.0.classes.iter().filter(move |(_, class)| class.source == path)
    }
}

impl Build {
    /// The last compile that succeeded.
    pub fn compiled(&self) -> Checkpoint {
        Checkpoint(self.last.clone())
    }

    /// Compiles the last sources with `text` in place of one file, and leaves the build as it was.
    pub async fn trial(&mut self, project: &Project, path: &Path, text: &str) -> Option<Checkpoint> {
        let source = Arc::new(self.last.units.at(path)?.source.with_text(text));
        let others = self.last.units.iter().map(|unit| unit.source.clone()).filter(|other| other.path != path);
        let units = self.last.units.renewed(others.chain([source]).collect());
        if affected::to_compile(&units.since(&self.last.units), &units, &Default::default()).len() > MAX_TRIAL_FILES {
            return None;
        }
        let kept = (self.last.clone(), self.declared.clone());
        let tried = self.bring_up_to(project, units).await.ok().map(|_| self.compiled());
        (self.last, self.declared) = kept;
        tried
    }
}
