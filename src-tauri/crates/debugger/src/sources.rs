//! Where the debugger gets source code from. It knows nothing of projects itself.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use hotproof_api::ToolError;

use crate::compiled::Compiler;

/// How much of its source line a breakpoint or a stop shows.
pub const ECHOED_LENGTH: usize = 200;

#[derive(Debug)]
pub struct SourceFile {
    /// A path in the project, or a file in a jar.
    pub origin: String,
    /// With `\n` as its line end.
    pub text: String,
    /// The qualified names of its top-level classes.
    pub classes: Vec<String>,
    /// It has been saved since the JVM got its code.
    pub is_newer: bool,
}

impl SourceFile {
    /// A line without its indentation, cut to `most` characters.
    pub fn excerpt(&self, number: u32, most: usize) -> Option<String> {
        let line = self.text.lines().nth((number as usize).checked_sub(1)?)?;
        Some(hotproof_java::print::one_line(&line.trim().chars().take(most).collect::<String>()))
    }

    pub fn warning(&self) -> Option<String> {
        let advice = "so its lines may not be those that run. compile_and_reload_modified_files swaps it in";
        self.is_newer.then(|| format!("{} was saved after the JVM got its code, {advice}.", self.origin))
    }
}

pub trait Sources: Send + Sync {
    /// `file_name` is the one that the class itself names, where that is known.
    fn of_class<'a>(
        &'a self,
        class_name: &'a str,
        file_name: Option<&'a str>,
    ) -> BoxFuture<'a, Option<Arc<SourceFile>>>;

    /// Takes a path, or the end of one.
    fn of_file<'a>(&'a self, path: &'a str) -> BoxFuture<'a, Result<Arc<SourceFile>, ToolError>>;

    /// The qualified names of the project's classes that have this simple name, or one like it.
    fn classes_like<'a>(&'a self, simple_name: &'a str) -> BoxFuture<'a, Vec<String>>;

    fn compiler(&self) -> &dyn Compiler;
}

/// The few of `known` that are most like `wanted`, nearest first.
pub fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    const MOST: usize = 5;
    let wanted = wanted.to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&wanted, &name.to_lowercase());
    let candidates = known.into_iter().filter(|name| name.len().abs_diff(wanted.len()) <= 3);
    let mut ranked: Vec<_> = candidates.map(|name| (distance(name), name)).collect();
    ranked.retain(|(distance, _)| *distance <= (wanted.len() / 3).clamp(1, 3));
    ranked.sort_unstable();
    ranked.dedup();
    ranked.into_iter().take(MOST).map(|(_, name)| name).collect()
}
