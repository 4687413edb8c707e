//! A project's JUnit tests, and what came of running some.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TestMethod {
    /// What `run_and_invoke` takes as `test`.
    pub test: String,
    pub name: String,
    pub display_name: Option<String>,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TestClass {
    /// The binary name, which `run_and_invoke` takes as `test`. A nested class follows its outer one.
    pub class_name: String,
    pub module_name: String,
    pub file: String,
    pub line: u32,
    pub methods: Vec<TestMethod>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct TestList {
    pub classes: Vec<TestClass>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TestOutcome {
    Passed,
    Failed,
    /// Disabled, or ended by an assumption.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TestFailure {
    pub class_name: String,
    pub message: Option<String>,
    /// Without JUnit's own frames.
    pub stack_trace: String,
}

/// One test, one repetition of it, or a class whose set-up failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TestResult {
    pub class_name: String,
    pub method_name: Option<String>,
    pub display_name: String,
    pub outcome: TestOutcome,
    pub duration_millis: u32,
    pub failure: Option<TestFailure>,
    /// Why it was skipped.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TestReport {
    /// `a.b.Class` or `a.b.Class#method`.
    pub test: String,
    pub outcome: TestOutcome,
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
    /// The first one.
    pub failure: Option<TestFailure>,
    /// Failures first.
    pub results: Vec<TestResult>,
    pub omitted_results: u32,
    /// What this run inherited from earlier ones. Null in a new JVM.
    pub kept_state: Option<String>,
}
