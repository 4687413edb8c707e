//! What can go wrong, in words that say what to do next.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

/// An error in a source file. Lines and columns count from 1, and a tab is one column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file.display(), self.line, self.column, self.message)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    /// At least one error, and no warnings.
    #[error("The sources do not compile:\n{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Compile(Vec<Diagnostic>),
    #[error("{} is not a folder. Give the folder that holds the project's pom.xml or its sources.", .0.display())]
    NotAFolder(PathBuf),
    #[error("Cannot use {}: {cause}. {}", path.display(), advice(cause))]
    Io { path: PathBuf, cause: io::Error },
    #[error("Cannot read {}: {reason}. Correct that file and try again.", path.display())]
    BadPom { path: PathBuf, reason: String },
    #[error("{} is {reason}. Wait for the build to end, or build again.", path.display())]
    BadClass { path: PathBuf, reason: String },
    #[error("{} is too large: {limit}. Give a smaller project folder, or move what is not source.", path.display())]
    TooLarge { path: PathBuf, limit: String },
    #[error("{0}. Set JAVA_HOME to a JDK that can compile this project.")]
    NoJdk(String),
    #[error("The compiler failed: {0}")]
    Compiler(String),
    #[error("{tool} could not describe the project: {reason}")]
    Build { tool: &'static str, reason: String },
    #[error("{0}")]
    CannotLaunch(String),
}

fn advice(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Free some space on that disk, and try again.",
        _ => "Check that it exists and that you have access to it.",
    }
}

pub(crate) type Result<T> = std::result::Result<T, ProjectError>;

pub(crate) trait At<T> {
    /// Names the file that an I/O error is about.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| ProjectError::Io { path: path.to_owned(), cause })
    }
}
