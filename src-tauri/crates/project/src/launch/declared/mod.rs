//! The run configurations that files declare: Hotproof's own, IntelliJ's and VS Code's.

mod intellij;
mod json;
mod words;

use std::path::{Path, PathBuf};

use super::{RunConfiguration, RunConfigurations, RunKind};
use crate::layout::{Layout, Module, encoding, walk};
pub use words::FREE_PORT;

const OWN_FILE: &str = ".hotproof/launch.json";

/// One configuration as its file has it, with variables unfilled and the module only hinted at.
#[derive(Debug, Default)]
struct Entry {
    run: RunConfiguration,
    /// `KEY=value` files, which the entry's own variables overrule.
    environment_files: Vec<String>,
}

/// A file's entries, or why it cannot be read.
type Entries = Result<Vec<Entry>, String>;
type Reader = fn(&str) -> Entries;

/// `found` are those of the sources, which tell a class's module and kind.
pub(super) fn read(layout: &Layout, found: &[RunConfiguration]) -> RunConfigurations {
    let root = &layout.root;
    let mut files: Vec<(PathBuf, Reader)> = vec![(root.join(OWN_FILE), json::own)];
    for folder in [".run", ".idea/runConfigurations"] {
        let listed = walk::files(&root.join(folder), |_| true).unwrap_or_default().into_iter();
        let listed = listed.filter(|path| path.extension().is_some_and(|it| it == "xml"));
        files.extend(listed.map(|path| (path, intellij::read as Reader)));
    }
    files.push((root.join(".idea/workspace.xml"), intellij::read));
    files.push((root.join(".vscode/launch.json"), json::vs_code));

    let mut read = RunConfigurations::default();
    for (path, reader) in files.into_iter().filter(|(path, _)| path.is_file()) {
        let shown = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        let entries = text(&path).and_then(|text| reader(&text));
        let entries = entries.inspect_err(|why| read.problems.push(format!("{shown} is ignored: {why}.")));
        for entry in entries.unwrap_or_default() {
            let name = entry.run.name.clone();
            let is_taken = |name: &str| read.all.iter().any(|known| known.name == name);
            let unique = [name.clone(), format!("{name} ({shown})")].into_iter().find(|name| !is_taken(name));
            match (complete(entry, layout, found), unique) {
                (Ok(run), Some(name)) => read.all.push(RunConfiguration { name, file: Some(path.clone()), ..run }),
                (Ok(_), None) => read.problems.push(format!("{shown} has {name} too often. Rename one.")),
                (Err(why), _) => read.problems.push(format!("{name} in {shown} is ignored: {why}.")),
            }
        }
    }
    read
}

fn text(path: &Path) -> Result<String, String> {
    let bytes = walk::read(path).map_err(|error| error.to_string().trim_end_matches('.').to_owned())?;
    Ok(encoding::text_of(&bytes.ok_or_else(|| format!("{} does not exist", path.display()))?))
}

fn complete(entry: Entry, layout: &Layout, found: &[RunConfiguration]) -> Result<RunConfiguration, String> {
    let Entry { mut run, environment_files } = entry;
    if run.name.is_empty() || run.main_class.is_empty() {
        return Err("it needs a name, and a main class or a test".into());
    }
    let is_it = |it: &&RunConfiguration| {
        it.main_class.replace('$', ".") == run.main_class.replace('$', ".")
            && (it.kind == RunKind::JUnit) == (run.kind == RunKind::JUnit)
    };
    let same: Vec<&RunConfiguration> = found.iter().filter(is_it).collect();
    let module = module(layout, &run, &same)?;
    if let Some(known) = same.first() {
        (run.main_class, run.kind) = (known.main_class.clone(), known.kind.min(run.kind));
    }
    run.module = module.name.clone();

    let fill = |text: &str| words::fill(text, &layout.root, &module.folder);
    for text in run.arguments.iter_mut().chain(&mut run.jvm_options).chain(run.environment.values_mut()) {
        *text = fill(text)?;
    }
    for file in environment_files.iter().rev() {
        let file = layout.root.join(fill(file)?);
        // VS Code writes this name into new entries, whether or not there is such a file.
        if file == layout.root.join(".env") && !file.exists() {
            continue;
        }
        for (name, value) in words::variables(&text(&file)?) {
            run.environment.entry(name).or_insert(value);
        }
    }
    if let Some(folder) = run.working_dir.take() {
        let folder = layout.root.join(fill(folder.to_string_lossy().trim_start_matches("file://"))?);
        run.working_dir = Some(folder.components().collect());
    }
    Ok(run)
}

/// IntelliJ calls a Gradle module `project.module.main`.
fn module<'a>(layout: &'a Layout, run: &RunConfiguration, same: &[&RunConfiguration]) -> Result<&'a Module, String> {
    let hint = run.module.trim_end_matches(".main");
    let is_hinted = |module: &&Module| hint == module.name || hint.ends_with(&format!(".{}", module.name));
    let has_class = |module: &&Module| same.iter().any(|known| known.module == module.name);
    let programs = || layout.modules.iter().filter(|module| !module.is_test);
    let mut with_class = layout.modules.iter().filter(has_class);
    (with_class.clone().find(is_hinted))
        .or_else(|| layout.modules.iter().find(is_hinted).filter(|_| run.kind != RunKind::JUnit))
        .or_else(|| with_class.next())
        .or_else(|| programs().next().filter(|_| run.kind == RunKind::JUnit || programs().count() == 1))
        .ok_or_else(|| format!("no module has the source of {}, and it names none", run.main_class))
}
