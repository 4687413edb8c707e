//! Listing, reading and saving the project's files for a person's editor.

mod text;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use sha2::{Digest, Sha256};

use crate::{Project, ProjectError, error::At, layout::walk};
use text::Text;

const BUILD_FILES: [&str; 5] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("{0} is not a file of this project.")]
    Outside(String),
    #[error("{0} is not a text file.")]
    Binary(String),
    #[error("{0} is read-only.")]
    ReadOnly(String),
    #[error("{0} was changed elsewhere, so it was not saved.")]
    Changed(String),
    #[error("{file} is in {encoding}, which has no {character:?} (line {line}), so it was not saved.")]
    Unwritable { file: String, encoding: String, character: char, line: usize },
    #[error(transparent)]
    Project(#[from] ProjectError),
}

#[derive(Debug)]
pub struct EditedFile {
    /// With `\n` as its line end.
    pub text: String,
    /// A digest of its bytes.
    pub version: String,
    pub encoding: String,
    pub line_end: &'static str,
    pub writable: bool,
}

/// The files under a project's canonical root. They can be edited while its build files cannot be read.
pub struct ProjectFolder(pub PathBuf);

fn version_of(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn is_listed(entry: &walk::Entry) -> bool {
    let name = entry.name.to_string_lossy();
    let is_output = matches!(&*name, "target" | "build")
        && BUILD_FILES.iter().any(|build_file| entry.path.with_file_name(build_file).is_file());
    let is_hidden = entry.is_hidden() && name != ".hotproof";
    !entry.is_dir() || !(is_output || is_hidden || name == "node_modules")
}

impl ProjectFolder {
    pub fn files(&self) -> Result<Vec<PathBuf>, ProjectError> {
        walk::files(&self.0, is_listed)
    }

    pub fn read(&self, file: &str) -> Result<EditedFile, EditError> {
        let path = self.resolve(file)?;
        let bytes = bytes_of(&path, file)?;
        let text = self.decode(&path, &bytes).ok_or_else(|| EditError::Binary(file.into()))?;
        Ok(described(&text, &bytes, !path.metadata().at(&path)?.permissions().readonly()))
    }

    /// Replaces the file in one step, provided that it still has `version`.
    pub fn save(&self, file: &str, edited: &str, version: &str) -> Result<EditedFile, EditError> {
        static SAVING: Mutex<()> = Mutex::new(());
        let _turn = SAVING.lock().unwrap_or_else(PoisonError::into_inner);
        let path = self.resolve(file)?;
        let unchanged = || match bytes_of(&path, file)? {
            bytes if version_of(&bytes) == version => Ok(bytes),
            _ => Err(EditError::Changed(file.into())),
        };
        let old = self.decode(&path, &unchanged()?).ok_or_else(|| EditError::Binary(file.into()))?;
        let permissions = path.metadata().at(&path)?.permissions();
        if permissions.readonly() {
            return Err(EditError::ReadOnly(file.into()));
        }
        let new = old.edited(edited);
        let bytes = new.encode().map_err(|character| {
            let line = edited.split('\n').take_while(|line| !line.contains(character)).count() + 1;
            EditError::Unwritable { file: file.into(), encoding: old.encoding(), character, line }
        })?;

        let folder = path.parent().unwrap_or(&self.0);
        let mut beside = tempfile::Builder::new().prefix(".hotproof-").tempfile_in(folder).at(folder)?;
        beside.write_all(&bytes).and_then(|()| beside.as_file().sync_all()).at(&path)?;
        fs::set_permissions(beside.path(), permissions).at(&path)?;
        // Writing took time, in which another program may have saved.
        unchanged()?;
        beside.persist(&path).map_err(|failure| failure.error).at(&path)?;
        Ok(described(&new, &bytes, true))
    }

    /// Links are followed first, so that none leads out of the project.
    fn resolve(&self, file: &str) -> Result<PathBuf, EditError> {
        let given = self.0.join(file);
        let path = dunce::canonicalize(&given).at(&given)?;
        let is_inside = path.strip_prefix(&self.0).is_ok_and(|inner| inner.iter().all(|part| part != ".git"));
        if is_inside && path.is_file() { Ok(path) } else { Err(EditError::Outside(file.into())) }
    }

    /// The build's encoding is that of Java sources.
    fn decode(&self, path: &Path, bytes: &[u8]) -> Option<Text> {
        let project = path.extension().filter(|it| *it == "java").and_then(|_| Project::open(&self.0).ok());
        let modules = project.iter().flat_map(|project| &project.layout.modules);
        let own = modules.filter(|it| path.starts_with(&it.folder)).max_by_key(|it| it.folder.as_os_str().len());
        Text::decode(bytes, own.and_then(|module| module.encoding.as_deref()))
    }
}

fn bytes_of(path: &Path, file: &str) -> Result<Vec<u8>, EditError> {
    walk::read(path)?.ok_or_else(|| EditError::Changed(file.into()))
}

fn described(text: &Text, bytes: &[u8], writable: bool) -> EditedFile {
    let (encoding, line_end) = (text.encoding(), text.line_end_name());
    EditedFile { text: text.for_editing(), version: version_of(bytes), encoding, line_end, writable }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project(files: &[(&str, &[u8])]) -> (tempfile::TempDir, ProjectFolder) {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap().join("my project");
        for (file, bytes) in files {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), bytes).unwrap();
        }
        (scratch, ProjectFolder(root))
    }

    #[test]
    fn a_change_made_elsewhere_is_never_overwritten() {
        let (_scratch, folder) = project(&[("a.txt", b"one\n")]);
        let read = folder.read("a.txt").unwrap();
        fs::write(folder.0.join("a.txt"), "two\n").unwrap();
        assert!(matches!(folder.save("a.txt", "mine\n", &read.version), Err(EditError::Changed(_))));

        let again = folder.read("a.txt").unwrap();
        assert_eq!(again.text, "two\n");
        let saved = folder.save("a.txt", "mine\n", &again.version).unwrap();
        assert_eq!(saved.version, folder.read("a.txt").unwrap().version);
        assert_eq!(folder.files().unwrap(), [folder.0.join("a.txt")]);
    }

    #[test]
    fn only_the_projects_own_files_are_read_or_saved() {
        let (_scratch, folder) = project(&[("a.txt", b""), ("../other.txt", b""), (".git/config", b"")]);
        let mut outside = vec!["../other.txt".into(), ".git/config".into(), ".".into()];
        outside.push(folder.0.with_file_name("other.txt").display().to_string());
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink("../other.txt", folder.0.join("link.txt")).unwrap();
            outside.push("link.txt".into());
        }
        for file in outside {
            assert!(matches!(folder.read(&file), Err(EditError::Outside(_))), "{file}");
            assert!(matches!(folder.save(&file, "x", &version_of(b"")), Err(EditError::Outside(_))), "{file}");
        }
    }

    #[test]
    fn a_source_is_saved_in_the_encoding_of_its_build_or_not_at_all() {
        let pom = b"<project><artifactId>a</artifactId><properties>\
            <project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding></properties></project>";
        let file = "src/main/java/A.java";
        let (_scratch, folder) = project(&[("pom.xml", pom), (file, b"// cafe\n"), ("target/classes/A.class", b"")]);
        let version = folder.read(file).unwrap().version;
        let refusal = folder.save(file, "// caf\u{e9}\n// \u{20ac}", &version).unwrap_err().to_string();
        assert_eq!(refusal, format!("{file} is in ISO-8859-1, which has no '\u{20ac}' (line 2), so it was not saved."));
        folder.save(file, "// caf\u{e9}\n", &version).unwrap();
        assert_eq!(fs::read(folder.0.join(file)).unwrap(), b"// caf\xe9\n");
        assert_eq!(folder.files().unwrap(), [folder.0.join("pom.xml"), folder.0.join(file)]);
    }

    #[cfg(unix)]
    #[test]
    fn permissions_stay_and_a_read_only_file_is_refused() {
        use std::os::unix::fs::PermissionsExt;
        let (_scratch, folder) = project(&[("run", b"")]);
        let path = folder.0.join("run");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        let saved = folder.save("run", "x", &version_of(b"")).unwrap();
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o755);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
        assert!(matches!(folder.save("run", "y", &saved.version), Err(EditError::ReadOnly(_))));
    }
}
