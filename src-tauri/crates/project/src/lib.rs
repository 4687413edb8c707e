//! A Java project on disk: its sources and resources, a warm compiler for them, and how to launch it.
//! Nothing here writes into the project's folder.

mod compile;
mod editing;
mod error;
mod find;
mod jdk;
mod launch;
mod layout;
mod lookup;
mod process;
mod project;
mod syntax;

pub use compile::{
    Build, Checkpoint, ClassFormat, Classes, CompileSettings, CompiledClass, FileOutcome, RunPath, Staging, Workshop,
};
pub use editing::{EditError, EditedFile, ProjectFolder};
pub use error::{Diagnostic, ProjectError};
pub use find::{Endpoint, Endpoints, Expansion, Template, TemplateError, TestClass, TestMethod, join_paths};
pub use jdk::{Jdk, compiler_homes, feature_release};
pub use launch::{FREE_PORT, LaunchPlan, RunConfiguration, RunConfigurations, RunKind};
pub use layout::{Behind, BuildOutput, Built, ClassPath, FileCache, Module, TestJvm};
pub use lookup::{SourceIndex, SourceText};
pub use project::{Project, Resource, SourceFile};
