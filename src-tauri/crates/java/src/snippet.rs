//! What is asked of the compiler for a text that the interpreter cannot run, and what it answers.

use std::sync::Arc;

/// The variable that stands for `this`.
pub const THIS: &str = "_this";

/// A text, and the place in the target's code for which it is meant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Order {
    pub text: String,
    /// A binary name. Empty for the console, whose first input is the function that finds beans.
    pub class_name: String,
    pub method_name: String,
    pub method_descriptor: String,
    /// As they stand after the word `import`.
    pub imports: Vec<String>,
    /// Qualified names that a simple name may stand for when it means nothing else.
    pub other_classes: Vec<String>,
    /// The signature of the result. Empty when any result will do, or none.
    pub wanted: String,
    /// Each with the signatures that it may be declared with, the most exact first. A name in quotes is a bean's.
    pub variables: Vec<(String, Vec<String>)>,
}

pub struct Product {
    /// The variables that the text takes, in order, each with whether it may be assigned to.
    pub inputs: Vec<(String, bool)>,
    /// What the `load` method of `loader` takes.
    pub payload: Vec<u8>,
    /// The class file of `SnippetLoader`.
    pub loader: Arc<[u8]>,
}

/// Why a text cannot be compiled.
#[derive(Clone, Debug)]
pub struct Rejection {
    /// A byte offset into the text.
    pub at: usize,
    pub message: String,
    /// The name that means nothing, if that is the reason, and the names that mean something in its place.
    pub unknown: String,
    pub known: Vec<String>,
}

/// The runs of letters in a text, among which are all its names.
pub fn words(text: &str) -> std::collections::BTreeSet<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|word| !word.is_empty()).collect()
}
