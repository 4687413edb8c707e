//! Source files as the window's editor reads and saves them.

inputs! {
    ReadSourceInput {
        /// A path in the project.
        file: Option<String>,
        /// A class, in place of file. Its source may be in a library.
        class_name: Option<String>,
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema, specta::Type)]
pub struct SaveFileInput {
    /// A path in the project.
    pub file: String,
    /// With `\n` as its line end. None empties the file.
    pub text: Option<String>,
    /// That of the content which was edited. The save is refused if the file has another by now.
    pub version: String,
}

outputs! {
    ProjectFiles {
        /// Relative to the project, with forward slashes.
        files: Vec<String>,
    }

    SourceDocument {
        /// A path in the project, or where else it was found.
        origin: String,
        /// With `\n` as its line end.
        text: String,
        /// The qualified names of a library source's top-level classes.
        classes: Vec<String>,
        /// None for a source that is no file of the project.
        file: Option<FileFacts>,
    }

    FileFacts {
        version: String,
        /// Such as "UTF-8 with BOM".
        encoding: String,
        /// LF, CRLF or CR: the one that new lines get.
        line_end: String,
        writable: bool,
    }
}
