//! The breakpoints and watches that outlast a backend, in a file of Hotproof's home for each project.

use std::{
    cmp::Reverse,
    collections::HashMap,
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use hotproof_api::{
    ToolError,
    debug::{KeepInput, KeptBreakpoint, KeptTarget, Workbench},
};
use hotproof_project::ProjectFolder;
use serde::{Deserialize, Serialize};

use super::files::stamp;
use crate::work;

const VERSION: u32 = 1;
const MAX_BREAKPOINTS: usize = 500;
const MAX_WATCHES: usize = 100;
/// How many lines on each side of a breakpoint help to find its line again.
const AROUND: usize = 2;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u32,
    last_key: u32,
    breakpoints: Vec<Anchored>,
    muted: bool,
    watches: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Anchored {
    breakpoint: KeptBreakpoint,
    /// Its line with those around it, as they last were.
    surroundings: Vec<String>,
}

pub struct Kept {
    path: PathBuf,
    stored: Stored,
    /// The file could not be read, so it is left as it is.
    is_damaged: bool,
    problem: Option<String>,
    /// Of the files that have breakpoints, when those last followed their lines.
    stamps: HashMap<String, String>,
}

fn surroundings(lines: &[&str], index: usize) -> Vec<String> {
    let line =
        |at: usize| at.checked_sub(AROUND).and_then(|at| lines.get(at)).map_or("", |line| line.trim()).to_owned();
    (index..=index + 2 * AROUND).map(line).collect()
}

/// Where a line is now: at the best match of its surroundings, and of equals the nearest.
fn find_again(lines: &[&str], known: &[String], index: usize) -> usize {
    let score = |candidate: usize| -> usize {
        let weight = |(at, text): (usize, &String)| {
            let is_same =
                (candidate + at).checked_sub(AROUND).and_then(|it| lines.get(it)).map(|it| it.trim()) == Some(text);
            // Blank lines and lone braces are everywhere.
            let worth = if text.chars().any(char::is_alphanumeric) { 4 } else { 1 };
            usize::from(is_same) * worth * if at == AROUND { 5 } else { 1 }
        };
        known.iter().enumerate().map(weight).sum()
    };
    let best = (0..lines.len()).max_by_key(|candidate| (score(*candidate), Reverse(candidate.abs_diff(index))));
    best.filter(|best| score(*best) >= 4).unwrap_or(index)
}

fn load(path: &Path) -> Result<Stored, String> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Stored::default()),
        read => read.map_err(|error| error.to_string())?,
    };
    match serde_json::from_slice(&bytes).map_err(|error| error.to_string())? {
        stored @ Stored { version: VERSION, .. } => Ok(stored),
        Stored { version, .. } => Err(format!("it has version {version}, and this Hotproof reads version {VERSION}")),
    }
}

impl Kept {
    pub fn read(home: &Path, root: &Path) -> Kept {
        let name = &work::sha256(root.as_os_str().as_encoded_bytes())[..16];
        let path = home.join("workbench").join(format!("{name}.json"));
        let loaded = load(&path);
        let problem = loaded.as_ref().err().map(|why| {
            format!(
                "Breakpoints and watches are not kept, as {} cannot be read: {why}. Correct or delete it.",
                path.display()
            )
        });
        Kept {
            path,
            stored: loaded.unwrap_or_default(),
            is_damaged: problem.is_some(),
            problem,
            stamps: HashMap::new(),
        }
    }

    pub fn view(&self) -> Workbench {
        Workbench {
            kept: self.stored.breakpoints.iter().map(|it| it.breakpoint.clone()).collect(),
            muted: self.stored.muted,
            watches: self.stored.watches.clone(),
            problem: self.problem.clone(),
            ..Workbench::default()
        }
    }

    pub fn change(&mut self, input: KeepInput, root: &Path) -> Result<(), ToolError> {
        self.follow_edits(root);
        let mut stored = self.stored.clone();
        let removed = input.remove.unwrap_or_default();
        stored.breakpoints.retain(|it| !removed.contains(&it.breakpoint.key));
        for breakpoint in input.put.into_iter().flatten() {
            match stored.breakpoints.iter_mut().find(|it| it.breakpoint.key == breakpoint.key) {
                Some(known) => *known = Anchored { breakpoint, surroundings: Vec::new() },
                None => {
                    stored.last_key += 1;
                    let breakpoint = KeptBreakpoint { key: stored.last_key, ..breakpoint };
                    stored.breakpoints.push(Anchored { breakpoint, surroundings: Vec::new() });
                }
            }
        }
        let triggers: HashMap<_, _> =
            stored.breakpoints.iter().map(|it| (it.breakpoint.key, it.breakpoint.after)).collect();
        for Anchored { breakpoint, .. } in &mut stored.breakpoints {
            breakpoint.after = breakpoint.after.filter(|key| triggers.contains_key(key));
            let upward = std::iter::successors(breakpoint.after, |key| *triggers.get(key)?);
            if upward.take(triggers.len()).any(|key| key == breakpoint.key) {
                return Err(ToolError::invalid("These breakpoints would wait for each other, and none would be hit."));
            }
        }
        stored.muted = input.muted.unwrap_or(stored.muted);
        stored.watches = input.watches.unwrap_or(stored.watches);
        if stored.breakpoints.len() > MAX_BREAKPOINTS || stored.watches.len() > MAX_WATCHES {
            let message = format!("At most {MAX_BREAKPOINTS} breakpoints and {MAX_WATCHES} watches are kept.");
            return Err(ToolError::invalid(message));
        }
        self.stored = stored;
        self.stamps.clear();
        self.follow_edits(root);
        self.write();
        Ok(())
    }

    /// Moves breakpoints with their lines, whoever edited the file and whenever.
    pub fn follow_edits(&mut self, root: &Path) {
        let mut changed: HashMap<String, Option<String>> = HashMap::new();
        let mut has_moved = false;
        for Anchored { breakpoint, surroundings: known } in &mut self.stored.breakpoints {
            let KeptTarget::Line { file, line, .. } = &mut breakpoint.target else { continue };
            let text = changed.entry(file.clone()).or_insert_with(|| {
                let now = stamp(root, file);
                let is_new = self.stamps.insert(file.clone(), now.clone()) != Some(now);
                is_new.then(|| ProjectFolder(root.to_owned()).read(file).ok()).flatten().map(|read| read.text)
            });
            // An editor may empty a file on its way to saving it.
            let Some(text) = text.as_ref().filter(|text| !text.is_empty()) else { continue };
            let lines: Vec<_> = text.lines().collect();
            let index = find_again(&lines, known, line.unsigned_abs().saturating_sub(1) as usize);
            let now = (index as i32 + 1, surroundings(&lines, index));
            has_moved |= (*line, &*known) != (now.0, &now.1);
            (*line, *known) = now;
        }
        if has_moved {
            self.write();
        }
    }

    fn write(&mut self) {
        if self.is_damaged {
            return;
        }
        self.stored.version = VERSION;
        let write = |folder: &Path| -> io::Result<()> {
            fs::create_dir_all(folder)?;
            let mut beside = tempfile::NamedTempFile::new_in(folder)?;
            beside.write_all(&serde_json::to_vec_pretty(&self.stored)?)?;
            Ok(beside.persist(&self.path).map(drop)?)
        };
        let failure = self.path.parent().and_then(|folder| write(folder).err());
        self.problem =
            failure.map(|why| format!("Breakpoints and watches cannot be kept in {}: {why}.", self.path.display()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: &str = "void a() {\n  count++;\n}\nvoid b() {\n  int x = 1;\n  count++;\n  log(x);\n}";

    fn moved(line: usize, after: &str) -> usize {
        let known = surroundings(&BEFORE.lines().collect::<Vec<_>>(), line - 1);
        find_again(&after.lines().collect::<Vec<_>>(), &known, line - 1) + 1
    }

    #[test]
    fn a_breakpoint_follows_its_line_through_an_edit() {
        assert_eq!(moved(6, BEFORE), 6);
        assert_eq!(moved(6, &format!("1\n2\n3\n4\n{BEFORE}")), 10, "its twin now has its number");
        assert_eq!(moved(5, &format!("1\n{}", BEFORE.replace("x = 1", "x = 2"))), 6, "the line itself changed");
        assert_eq!(moved(5, &BEFORE.replace("  int x", "  more();\n  int x")), 6);
        assert_eq!(moved(5, "all\nnew"), 5);
    }

    #[test]
    fn watches_come_back_and_a_damaged_file_is_named_and_left_alone() {
        let home = tempfile::tempdir().unwrap();
        let (home, root) = (home.path(), Path::new("/project"));
        let watch = |text: &str| KeepInput { put: None, remove: None, muted: None, watches: Some(vec![text.into()]) };
        Kept::read(home, root).change(watch("total"), root).unwrap();
        let kept = Kept::read(home, root);
        assert_eq!(kept.view().watches, ["total"]);

        fs::write(&kept.path, "{").unwrap();
        let mut damaged = Kept::read(home, root);
        damaged.change(watch("other"), root).unwrap();
        assert!(damaged.view().problem.unwrap().contains(kept.path.to_str().unwrap()));
        assert_eq!(fs::read_to_string(&kept.path).unwrap(), "{");
    }
}
