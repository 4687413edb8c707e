//! Which project a path belongs to. Build files are only read, never run.

use std::{
    collections::HashSet,
    env,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use quick_xml::{Reader, events::Event};

use super::endpoint::{Endpoint, home};
use crate::{ErrorCode, ToolError};

const POM: &str = "pom.xml";
const GRADLE_BUILDS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const MAX_BUILD_FILE_BYTES: u64 = 4 << 20;

/// The canonical root of the project that holds `start`, a folder or a file.
///
/// The nearest folder with a build file, a `.hotproof` folder or a running backend decides; a build file leads on to
/// the top build that has it as a module. With none of these, the folder itself is the project.
pub fn find_project(start: &Path) -> Result<PathBuf, ToolError> {
    find(start, &home()?, None)
}

/// The same for a client of the project `own`, which counts as a project even before it has a backend.
/// A relative path starts there.
pub fn find_project_near(own: &Path, path: &Path) -> Result<PathBuf, ToolError> {
    find(&own.join(path), &home()?, Some(own))
}

fn find(start: &Path, home: &Path, own: Option<&Path>) -> Result<PathBuf, ToolError> {
    let path = dunce::canonicalize(start).map_err(|error| {
        ToolError::new(ErrorCode::NoProject, format!("There is no project at {}: {error}.", start.display()))
            .hint("Give the project's folder, or any file in it.")
    })?;
    let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
    // Editors start a server in these folders when they have no better one. They must not swallow every project below.
    let user_home = env::home_dir().and_then(|folder| dunce::canonicalize(folder).ok());
    let too_wide = |folder: &Path| folder.parent().is_none() || Some(folder) == user_home.as_deref();

    for candidate in folder.ancestors().take_while(|candidate| *candidate == folder || !too_wide(candidate)) {
        if candidate.join(POM).is_file() {
            return Ok(top_maven_build(candidate).into());
        }
        if first_file(candidate, GRADLE_BUILDS).or_else(|| first_file(candidate, GRADLE_SETTINGS)).is_some() {
            return Ok(top_gradle_build(candidate).into());
        }
        let marker = candidate.join(".hotproof");
        if (marker.is_dir() && marker != home) || Some(candidate) == own || Endpoint::new(home, candidate).is_held() {
            return Ok(candidate.into());
        }
    }
    Ok(folder.into())
}

fn first_file(folder: &Path, names: [&str; 2]) -> Option<PathBuf> {
    names.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

fn top_maven_build(module: &Path) -> &Path {
    module.ancestors().filter(|folder| aggregates(folder, module)).last().unwrap_or(module)
}

/// Whether the Maven build in `folder` reaches `module` through its modules, those of profiles included.
fn aggregates(folder: &Path, module: &Path) -> bool {
    let mut seen = HashSet::new();
    let mut poms = vec![folder.join(POM)];
    while let Some(pom) = poms.pop() {
        let Ok(pom) = dunce::canonicalize(pom) else { continue };
        let Some(base) = pom.parent().filter(|_| seen.insert(pom.clone())) else { continue };
        if base == module {
            return true;
        }
        let listed = module_names(&read_text(&pom)).into_iter().map(|name| base.join(name.replace('\\', "/")));
        poms.extend(listed.map(|path| if path.is_dir() { path.join(POM) } else { path }));
    }
    false
}

fn module_names(pom: &str) -> Vec<String> {
    let mut reader = Reader::from_str(pom);
    let mut names = Vec::new();
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) if matches!(tag.local_name().as_ref(), "module" | "subproject") => {
                names.extend(reader.read_text(tag.name()).map(|text| text.trim().to_owned()));
            }
            Ok(Event::Eof) | Err(_) => return names,
            Ok(_) => {}
        }
    }
}

/// Gradle takes the nearest settings file, provided that it includes the project.
fn top_gradle_build(module: &Path) -> &Path {
    let nearest = module.ancestors().find_map(|folder| Some((folder, first_file(folder, GRADLE_SETTINGS)?)));
    let name = module.file_name().unwrap_or_default().to_string_lossy();
    nearest.filter(|(_, settings)| may_include(&read_text(settings), &name)).map_or(module, |(folder, _)| folder)
}

/// Settings are a program: they include a project if they name it, and may if they compute what they include.
fn may_include(settings: &str, name: &str) -> bool {
    settings.lines().map(str::trim).filter(|line| !line.starts_with("//")).any(|line| {
        let mut literals = line.split(['"', '\'']).skip(1).step_by(2);
        let computed = line.split("include").skip(1).any(|rest| {
            let argument = rest.trim_start_matches([' ', '(']);
            argument.len() < rest.len() && (argument.starts_with(char::is_alphabetic) || argument.contains('$'))
        });
        computed || literals.any(|literal| literal.split([':', '/']).any(|part| part == name))
    })
}

/// A file that cannot be read lists no modules.
fn read_text(file: &Path) -> String {
    let mut bytes = Vec::new();
    File::open(file).and_then(|file| file.take(MAX_BUILD_FILE_BYTES).read_to_end(&mut bytes)).ok();
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes[2..].as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes[..] {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(&bytes).into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    struct Tree {
        top: PathBuf,
        _scratch: tempfile::TempDir,
    }

    impl Tree {
        fn of(files: &[(&str, &str)]) -> Self {
            let scratch = tempfile::tempdir().unwrap();
            let top = dunce::canonicalize(scratch.path()).unwrap();
            for (name, text) in files {
                fs::create_dir_all(top.join(name).parent().unwrap()).unwrap();
                fs::write(top.join(name), text).unwrap();
            }
            Self { top, _scratch: scratch }
        }

        fn home(&self) -> PathBuf {
            self.top.join(".hotproof")
        }

        #[track_caller]
        fn check(&self, start: &str, root: &str) {
            assert_eq!(find(&self.top.join(start), &self.home(), None).unwrap(), self.top.join(root));
        }
    }

    #[test]
    fn a_maven_module_belongs_to_the_top_build_that_lists_it() {
        let tree = Tree::of(&[
            ("pom.xml", "<project><modules><!-- <module>a</module> --><module>.</module></modules></project>"),
            (
                "a/pom.xml",
                "\u{feff}<project><profiles><modules>\r\n<module> b </module></modules></profiles></project>",
            ),
            ("a/b/pom.xml", "<project><modules><module>../libs/c/pom.xml</module></modules></project>"),
            ("a/libs/c/pom.xml", "<project/>"),
            ("a/libs/c/src/C.java", ""),
            ("a/sample/pom.xml", "<project"),
        ]);
        tree.check("a/libs/c/src/C.java", "a");
        tree.check("a/libs", "a");
        tree.check("a/sample", "a/sample");

        let text = "\u{feff}<project><modules><module>sample</module></modules></project>";
        fs::write(tree.top.join("a/pom.xml"), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
            .unwrap();
        tree.check("a/sample", "a");
    }

    #[test]
    fn a_gradle_project_belongs_to_the_settings_that_include_it() {
        let tree = Tree::of(&[
            ("a/settings.gradle.kts", "include(\":libs:core\")\n// include(\"sample\")\nincludeBuild(other)"),
            ("a/libs/core/build.gradle.kts", ""),
            ("a/sample/build.gradle", ""),
            ("b/settings.gradle", "rootDir.eachDir { include it.name }"),
            ("b/app/build.gradle", ""),
        ]);
        tree.check("a/libs/core", "a");
        tree.check("a/sample", "a/sample");
        tree.check("b/app", "b");
    }

    #[test]
    fn a_plain_folder_is_known_by_its_marker_its_backend_or_its_client() {
        let tree = Tree::of(&[("marked/.hotproof/x", ""), ("marked/p/A.java", ""), ("bare/p/A.java", "")]);
        fs::create_dir(tree.home()).unwrap();
        tree.check("marked/p/A.java", "marked");
        tree.check("bare/p/A.java", "bare/p");

        let bare = tree.top.join("bare");
        assert_eq!(find(&bare.join("p"), &tree.home(), Some(&bare)).unwrap(), bare);
        let _held = Endpoint::new(&tree.home(), &bare).try_hold().unwrap().unwrap();
        tree.check("bare/p/A.java", "bare");
    }

    #[test]
    fn a_missing_path_is_no_project() {
        let tree = Tree::of(&[("pom.xml", "")]);
        assert_eq!(find(&tree.top.join("gone"), &tree.home(), None).unwrap_err().code, ErrorCode::NoProject);
    }
}
