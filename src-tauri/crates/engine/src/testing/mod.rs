//! Running a JUnit test, and judging the edit since it last ran.

mod baselines;
mod desks;
mod host;
mod selection;

use std::{sync::Arc, time::Duration};

use hotproof_api::{
    Caller, EpochMillis, ErrorCode, ToolError,
    call::CallState,
    launch::{Launched, ProgramState},
    run::{Run, RunInput},
    swap::{StepStatus, Verdict},
};
use hotproof_project::{Build, Project, ProjectError, RunConfiguration};
use tokio::sync::watch;

use crate::{
    Engine,
    agent::messages::Spring,
    call::{Call, TestCall},
    launch::{self, Program},
    prove::{self, Reloaded},
    swap::{self, Rerun},
    work::{self, Stopwatch},
};
use baselines::{Baselines, Version};
use desks::Desks;
pub use host::MAIN_CLASS;
use host::{Host, Setup, Spare};
use selection::Selection;
pub use selection::list;

/// After this long with no test, the JVMs that wait for one are ended.
const LONGEST_IDLE: Duration = Duration::from_secs(10 * 60);

/// Tests take turns.
#[derive(Default)]
pub struct Testing(tokio::sync::Mutex<Bench>);

#[derive(Default)]
struct Bench {
    /// Of the module that was tested last.
    build: Option<(String, Build)>,
    /// The JVM of the last test, which may have ended.
    host: Option<Host>,
    spare: Option<Spare>,
    running: Option<Running>,
    baselines: Baselines,
    desks: Desks,
    runs: u64,
}

struct Running {
    /// Closes once the call has ended and been counted. True if a test ran.
    ran: watch::Receiver<bool>,
    test: String,
    before: Option<Version>,
    now: Version,
    caller: Caller,
}

pub async fn run(engine: &Engine, input: RunInput, caller: &Caller) -> Result<Run, ToolError> {
    Ok(run_in_turn(engine, input, caller).await?.0)
}

/// Runs a configuration of the kind JUnit.
pub async fn execute(engine: &Engine, configuration: RunConfiguration, caller: &Caller) -> Result<Launched, ToolError> {
    let input = RunInput { run_configuration_name: Some(configuration.name.clone()), ..RunInput::default() };
    let (run, program) = run_in_turn(engine, RunInput { test: configuration.test(), ..input }, caller).await?;
    let Some((call, program)) = run.invoke_result.zip(program) else {
        return Err(run.error.unwrap_or_else(|| ToolError::new(ErrorCode::LaunchFailed, run.reason)));
    };
    let (name, id) = (&configuration.name, &call.invocation_id);
    let (state, message) = match (call.state, &call.test, run.error) {
        (CallState::Stopped, ..) => (
            ProgramState::Suspended,
            format!("{name} is stopped. After jdwp_resume, get_invocation {id} has its outcome."),
        ),
        (CallState::Running, ..) => {
            (ProgramState::Starting, format!("{name} still runs. get_invocation {id} waits for it."))
        }
        (_, Some(_), _) => (ProgramState::Ended, format!("{name}: {}", call.result.unwrap_or_default())),
        (_, None, error) => return Err(error.unwrap_or_else(|| ToolError::new(ErrorCode::LaunchFailed, run.reason))),
    };
    Ok(Launched { test: call.test, ..launch::launched(&configuration, &program, run.connection_id, state, message) })
}

async fn run_in_turn(
    engine: &Engine,
    input: RunInput,
    caller: &Caller,
) -> Result<(Run, Option<Arc<Program>>), ToolError> {
    TestCall::check(&input)?;
    let (engine, owner) = (engine.clone(), caller.clone());
    let running = work::to_the_end(async move {
        let mut bench = engine.testing.0.lock().await;
        let outcome = bench.run(&engine, &input, &owner).await;
        bench.runs += 1;
        let ended = bench.running.as_ref().map(|running| running.ran.clone());
        if ended.as_ref().is_some_and(|ran| ran.has_changed().is_err()) {
            bench.conclude(&engine).await;
        }
        tokio::spawn(after_run(engine.clone(), bench.runs, ended));
        let run = outcome?;
        engine.history.add_run(&run);
        Ok((run, bench.host.as_ref().map(|host| host.program.clone())))
    });
    work::with_heartbeat(caller, running).await
}

/// Does nothing once a later run has begun.
async fn after_run(engine: Engine, number: u64, ended: Option<watch::Receiver<bool>>) {
    if let Some(mut ran) = ended {
        while ran.changed().await.is_ok() {}
        let mut bench = engine.testing.0.lock().await;
        if bench.runs == number {
            bench.conclude(&engine).await;
            bench.start_spare(&engine).await;
        }
    }
    tokio::time::sleep(LONGEST_IDLE).await;
    let mut bench = engine.testing.0.lock().await;
    if bench.runs == number && bench.running.is_none() {
        (bench.build, bench.spare) = (None, None);
        if let Some(host) = &bench.host {
            launch::let_go(&engine, &host.program).await;
        }
    }
}

fn not_built(error: ProjectError) -> ToolError {
    ToolError::new(ErrorCode::LaunchFailed, error.to_string())
}

impl Bench {
    async fn run(&mut self, engine: &Engine, input: &RunInput, caller: &Caller) -> Result<Run, ToolError> {
        let (started_at, mut clock) = (EpochMillis::now(), Stopwatch::start());
        let work_dir = launch::work_dir(engine)?;
        let project = engine.project().await?.resolve(&work_dir, &|it| caller.progress(it)).await.map_err(not_built)?;
        let selection = Selection::of(engine, &project, input).await?;
        let mut notes = Vec::from_iter(self.conclude(engine).await);

        caller.progress("Compiling");
        let classes = match self.build_for(&project, &selection.module, engine)?.refresh(&project).await {
            Ok(classes) => classes,
            Err(error) => {
                let last = self.host.as_ref().map(|host| host.connection.id.clone());
                let operation = swap::not_compiled(engine, last, error, &mut clock);
                let names = (selection.class_name, selection.method_name.unwrap_or_default());
                return Ok(prove::uncalled(operation, names, started_at, Vec::new()));
            }
        };
        let Some((_, build)) = &mut self.build else { return Err(ToolError::internal("The tests' build has gone.")) };
        let now = Version::new(classes, build, &project).await?;
        let setup = Setup::new(build, &project, &selection).map_err(not_built)?;
        let before = self.baselines.before(&selection.test(), &now).await?;
        let mut steps = vec![clock.step("compile", StepStatus::Success, format!("{} is compiled.", selection.module))];

        self.desks.note_current(engine, caller).await;
        let mut objection = match &self.host {
            Some(host) if host.connection.is_active() && input.fresh_jvm != Some(true) => host
                .objection(&setup, &now)
                .await?
                .map_or(Ok(()), |why| Err(format!(" The last one was not kept: {why}."))),
            _ => Err(String::new()),
        };
        let (host, reload) = loop {
            let held = self.host.as_ref().filter(|_| objection.is_ok()).map(|host| host.holds.classes.clone());
            let host = self.host_for(engine, &project, &setup, held.is_some(), caller).await?;
            let how = objection.map_or_else(|why| format!("A new JVM.{why}"), |()| "The JVM of the last test.".into());
            let rerun = Rerun {
                before: before.as_ref().map(|it| it.classes.clone()),
                held,
                now: now.classes.clone(),
                resources: (before.as_ref().unwrap_or(&now).files.clone(), now.files.clone()),
                sources: before.as_ref().and_then(|it| it.sources.clone()).zip(now.sources.clone()),
            };
            steps.push(clock.step("connect", StepStatus::Success, how));
            let is_kept = rerun.held.is_some();
            let reload = swap::for_rerun(engine, &host.connection, rerun, caller).await;
            (host.holds, host.last_edit) = (now.clone(), host::last_edit(&host.connection));
            let is_exact = reload.operation.success
                && reload.operation.caveats.is_empty()
                && reload
                    .judged
                    .as_ref()
                    .is_none_or(|edit| edit.doubt.is_none() || reload.operation.changed_methods.is_empty());
            if is_exact || !is_kept {
                break (host, reload);
            }
            objection = Err(" The last one was not kept: it could not take the whole edit.".into());
        };

        let (connection, kept_state) = (host.connection.clone(), host.kept_state());
        host.runs += 1;
        notes.extend(kept_state.clone());
        notes.extend(self.desks.prepare(engine, &connection, caller).await?);
        let (ran, receiver) = watch::channel(false);
        self.running = Some(Running { ran: receiver, test: selection.test(), before, now, caller: caller.clone() });
        let Selection { class_name, method_name, .. } = selection;
        let call = Call::of_test(engine, &input.call, TestCall { class_name, method_name, kept_state, ran }, notes);
        let reloaded = Reloaded { connection, reload, started_at, steps };
        let mut run = prove::call_and_judge(engine, input, call, reloaded, caller).await;
        if run.verdict == Some(Verdict::NoChanges) {
            run.reason = "Nothing has changed since Hotproof first ran this test, so there is no edit to judge.".into();
        }
        Ok(run)
    }

    /// Keeps the warm compiler unless the build files now ask for other classes.
    fn build_for(&mut self, project: &Project, module: &str, engine: &Engine) -> Result<&mut Build, ToolError> {
        let fresh = Build::of_module(project, module, &launch::work_dir(engine)?).map_err(not_built)?;
        let is_same = |(name, known): &(String, Build)| {
            name == module
                && known.settings() == fresh.settings()
                && fresh.modules(project).iter().all(|module| known.format_of(module) == fresh.format_of(module))
        };
        let known = self.build.take().filter(is_same);
        Ok(&mut self.build.insert(known.unwrap_or((module.to_owned(), fresh))).1)
    }

    /// A JVM with the classes on its disk: the kept one, the spare one, or one that starts now.
    async fn host_for(
        &mut self,
        engine: &Engine,
        project: &Project,
        setup: &Setup,
        keep: bool,
        caller: &Caller,
    ) -> Result<&mut Host, ToolError> {
        let Some((_, build)) = &self.build else { return Err(ToolError::internal("The tests' build has gone.")) };
        if let Some(mut host) = self.host.take_if(|_| keep) {
            let staged = host.staging.update(build, project).await;
            let host = self.host.insert(host);
            return staged.map(|_| host).map_err(not_built);
        }
        if let Some(last) = &self.host {
            launch::stop(engine, &last.program).await;
            engine.use_desk_of(&last.connection.id, caller).await;
        }
        let spare = match self.spare.take().filter(|spare| spare.serves(setup)) {
            Some(spare) => spare.updated(build, project).await?,
            None => Spare::start(engine, build, project, setup.clone()).await?,
        };
        Ok(self.host.insert(spare.connect(engine, caller).await?))
    }

    /// Closes the last run, and says so if that cut it short. Only a JVM with a Spring context, which is slow to
    /// start and is made to be shared among tests, is kept.
    async fn conclude(&mut self, engine: &Engine) -> Option<String> {
        let (running, host) = (self.running.take()?, self.host.as_ref()?);
        let (has_ended, ran) = (running.ran.has_changed().is_err(), *running.ran.borrow());
        if ran {
            host.connection.refresh(engine).await;
            self.baselines.record(running.test.clone(), running.before, running.now);
        }
        if !ran || !has_ended || host.connection.spring() != Spring::Ready {
            launch::let_go(engine, &host.program).await;
        }
        self.desks.restore(engine, &running.caller).await;
        (!has_ended).then(|| format!("The run of {} had not ended, and was stopped.", running.test))
    }

    /// A failure here shows, with its cause, when the next test starts its own JVM.
    async fn start_spare(&mut self, engine: &Engine) {
        let (Some(host), Some((_, build))) = (&self.host, &self.build) else { return };
        if self.spare.is_none() && !host.connection.is_active() && !host.is_modular {
            self.spare = Spare::start(engine, build, &host.project, host.setup.clone()).await.ok();
        }
    }
}
