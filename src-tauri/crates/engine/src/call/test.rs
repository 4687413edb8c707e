//! A call that is a run of JUnit tests, in a JVM that was started for them.

use hotproof_api::{
    ErrorCode, ToolError,
    call::{CallState, Invocation, InvokeInput},
    run::RunInput,
    testing::{TestOutcome, TestReport, TestResult},
};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;

use super::{Call, Called, arguments};
use crate::{Engine, connection::Connection, testing::MAIN_CLASS, work};

pub struct TestCall {
    pub class_name: String,
    pub method_name: Option<String>,
    pub kept_state: Option<String>,
    /// Set once a test has run, and dropped with the call.
    pub ran: watch::Sender<bool>,
}

#[derive(Deserialize)]
struct Counted {
    passed: u32,
    failed: u32,
    skipped: u32,
    results: Vec<TestResult>,
}

impl TestCall {
    /// Refuses what a test would not honour.
    pub fn check(input: &RunInput) -> Result<(), ToolError> {
        let others = [
            ("className", !input.call.class_name.is_empty()),
            ("methodName", !input.call.method_name.is_empty()),
            ("http", input.http.is_some()),
            ("headers", input.call.headers.as_ref().is_some_and(|headers| !headers.is_empty())),
            ("compileBeforeReload: false", input.compile_before_reload == Some(false)),
            ("connectionId", input.call.connection_id.is_some()),
            ("sessionName", input.session_name.is_some()),
            ("pid", input.pid.is_some()),
            ("host", input.host.is_some()),
            ("port", input.port.is_some()),
        ];
        let other = others.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| name);
        let evicts = (input.call.evict_caches == Some(true)).then_some("evictCaches");
        match other.or(evicts).or_else(|| super::only_for_methods(&input.call)) {
            Some(name) => {
                Err(ToolError::invalid(format!("{name} cannot go with test, which runs in a JVM of its own.")))
            }
            None => Ok(()),
        }
    }

    fn name(&self) -> String {
        self.method_name.as_ref().map_or(self.class_name.clone(), |method| format!("{}#{method}", self.class_name))
    }

    fn report(&self, counted: Counted) -> TestReport {
        let Counted { passed, failed, skipped, results } = counted;
        TestReport {
            test: self.name(),
            outcome: match (failed, passed) {
                (0, 0) => TestOutcome::Skipped,
                (0, _) => TestOutcome::Passed,
                _ => TestOutcome::Failed,
            },
            passed,
            failed,
            skipped,
            failure: results.iter().find_map(|result| result.failure.clone()),
            omitted_results: (passed + failed + skipped).saturating_sub(work::count(results.len())),
            results,
            kept_state: self.kept_state.clone(),
        }
    }
}

impl Call {
    pub fn of_test(engine: &Engine, given: &InvokeInput, test: TestCall, notes: Vec<String>) -> Call {
        let input = InvokeInput {
            class_name: test.class_name.clone(),
            method_name: test.method_name.clone().unwrap_or_default(),
            timeout_millis: given.timeout_millis.or(Some(work::LONGEST_WAIT.as_millis() as i32)),
            ..InvokeInput::default()
        };
        Call { test: Some(test), notes, ..Call::new(engine, input, Vec::new(), None) }
    }

    pub(super) async fn run_test(
        &self,
        test: &TestCall,
        engine: &Engine,
        connection: &Connection,
    ) -> Result<Called, ToolError> {
        let agent =
            connection.agent().ok_or_else(|| ToolError::new(ErrorCode::LaunchFailed, "The test JVM has no agent."))?;
        let input = InvokeInput { class_name: MAIN_CLASS.into(), method_name: "run".into(), ..InvokeInput::default() };
        let arguments = arguments::read(&json!([test.class_name, test.method_name]).to_string())?;
        let runner = Call { id: self.id.clone(), ..Call::new(engine, input, arguments, None) };
        let mut called = self.ended(connection, runner.invoke(agent).await?);
        let invocation = &mut called.invocation;
        (invocation.class_name, invocation.parameter_types) = (test.class_name.clone(), Vec::new());
        (invocation.receiver, invocation.result_class_type) = (None, None);
        if let Some(result) = invocation.result.take() {
            let counted = serde_json::from_str(&result);
            let report =
                test.report(counted.map_err(|it| ToolError::internal(format!("The test's report is damaged: {it}.")))?);
            if report.passed + report.failed + report.skipped == 0 {
                return Err(ToolError::invalid(format!("JUnit finds no test in {}.", report.test)).hint(
                    "A test must not be private or static, and JUnit's engine must be among the test dependencies.",
                ));
            }
            test.ran.send_replace(true);
            show(report, invocation);
        }
        Ok(called)
    }
}

fn show(report: TestReport, invocation: &mut Invocation) {
    let counts = [(report.failed, "failed"), (report.passed, "passed"), (report.skipped, "skipped")];
    let counts: Vec<_> = counts.iter().filter(|it| it.0 > 0).map(|(count, how)| format!("{count} {how}")).collect();
    invocation.result = Some(counts.join(", "));
    if let Some((result, failure)) = report.results.first().and_then(|result| Some((result, result.failure.as_ref()?)))
    {
        let detail = failure.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
        let message = format!("{}. {} threw {}{detail}", counts.join(", "), result.display_name, failure.class_name);
        invocation.error =
            Some(ToolError::new(ErrorCode::InvocationFailed, message).detail("exception", &failure.class_name));
        (invocation.state, invocation.throwable) = (CallState::Threw, Some(failure.stack_trace.clone()));
    }
    invocation.test = Some(report);
}
