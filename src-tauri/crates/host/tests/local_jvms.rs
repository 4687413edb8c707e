//! Finding and attaching to real JVMs, and leaving every other process alone.
#![cfg(unix)]

mod jvm;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use hotproof_host::{HostError, debug_address, is_alive, jvm_listening_on, list_jvms, load_agent};
use jvm::{PATIENCE, Program, RELEASES};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

static JAR: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes = jvm::compile(&["Echo.java", "HeldLoader.java"]);
    std::fs::write(classes.join("manifest"), "Main-Class: Echo\nAgent-Class: Echo\n").unwrap();
    jvm::run_tool("jar", &classes, &["cfm", "echo agent.jar", "manifest", "Echo.class", "HeldLoader.class"]);
    classes.join("echo agent.jar")
});

fn launch(release: u16, options: &[&str]) -> Program {
    Program::java(release, JAR.parent().unwrap(), &[options, &["-jar", "echo agent.jar", "one", "two"]].concat())
}

async fn running(release: u16, options: &[&str]) -> Program {
    let mut program = launch(release, options);
    assert_undisturbed(&mut program).await;
    program
}

/// A stray signal would have ended it, or made it print a thread dump.
async fn assert_undisturbed(program: &mut Program) {
    program.tell("echo").await;
    assert_eq!(program.line().await, "echo");
}

async fn load(program: &Program, argument: &str) -> Result<(), HostError> {
    load_agent(program.pid, &JAR, argument, PATIENCE).await
}

fn pid_of(program: &Program) -> Pid {
    Pid::from_raw(program.pid.cast_signed())
}

#[tokio::test]
async fn a_jvm_is_listed_while_it_lives_and_takes_an_agent() {
    let hidden = cfg!(target_os = "linux").then_some("-XX:-UsePerfData");
    for release in RELEASES {
        for option in ["-XX:+UsePerfData", "-Xrs"].into_iter().chain(hidden) {
            let mut program = running(release, &[option]).await;
            let listed = list_jvms().into_iter().find(|jvm| jvm.pid == program.pid).unwrap();
            assert_eq!((&*listed.main_class, &*listed.arguments.join("|")), ("echo agent.jar", "one|two"));
            assert!(listed.java_version.unwrap().starts_with(&release.to_string()));
            assert_eq!(listed.working_dir, JAR.parent().unwrap().canonicalize().ok());

            for argument in ["/a folder/b=c", "again"] {
                load(&program, argument).await.unwrap();
                assert_eq!(program.line().await, format!("agent: {argument}"));
            }
            assert_eq!(debug_address(program.pid, PATIENCE).await.unwrap(), None);

            // It is killed and not waited for, so it stays as a zombie with its hsperfdata file.
            assert!(is_alive(program.pid));
            program.child.start_kill().unwrap();
            let ended = async {
                while is_alive(program.pid) {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
            };
            tokio::time::timeout(PATIENCE, ended).await.unwrap();
            assert!(list_jvms().iter().all(|jvm| jvm.pid != program.pid));
            assert!(matches!(load(&program, "").await, Err(HostError::NoSuchProcess { .. })));
        }
    }
}

#[tokio::test]
async fn attaching_from_the_first_moment_and_twice_at_once_harms_nothing() {
    for release in RELEASES {
        let mut program = launch(release, &[]);
        let attach = async || loop {
            match load(&program, "early").await {
                Err(HostError::NotAJvm { .. }) => tokio::task::yield_now().await,
                outcome => break outcome.unwrap(),
            }
        };
        tokio::time::timeout(PATIENCE, async { tokio::join!(attach(), attach()) }).await.unwrap();
        assert_eq!([program.line().await, program.line().await], ["agent: early", "agent: early"]);
        assert_undisturbed(&mut program).await;
    }
}

#[tokio::test]
async fn an_agent_waits_for_the_end_of_start_up() {
    for release in RELEASES {
        for signals in ["-XX:-ReduceSignalUsage", "-Xrs"] {
            let mut program = launch(release, &[signals, "-Xshare:off", "-Djava.system.class.loader=HeldLoader"]);
            assert_eq!(program.line().await, "starting");
            let early = load_agent(program.pid, &JAR, "early", Duration::from_millis(300)).await;
            assert!(matches!(early, Err(HostError::Timeout { .. })), "{early:?}");
            program.tell("").await;
            load(&program, "in time").await.unwrap();
            assert_eq!(program.line().await, "agent: in time");
            assert_undisturbed(&mut program).await;
        }
    }
}

#[tokio::test]
async fn a_debug_port_is_found_even_when_the_jvm_picked_it_and_waits_on_it() {
    for release in RELEASES {
        let mut program = launch(release, &["-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0"]);
        let port: u16 = program.line().await.rsplit(' ').next().unwrap().parse().unwrap();
        assert_eq!(debug_address(program.pid, PATIENCE).await.unwrap(), Some(("127.0.0.1".to_owned(), port)));
        assert_eq!(jvm_listening_on(port), Some(program.pid));
    }
    let own = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    assert_eq!(jvm_listening_on(own.local_addr().unwrap().port()), None);
}

#[tokio::test]
async fn a_jvm_that_forbids_it_is_named_with_its_option() {
    for release in RELEASES {
        let cases = [
            ["-XX:-EnableDynamicAgentLoading", "-XX:+UsePerfData"],
            ["-XX:+DisableAttachMechanism", "-XX:+UsePerfData"],
            ["-XX:+DisableAttachMechanism", "-XX:-UsePerfData"],
        ];
        for options in &cases[..if cfg!(target_os = "linux") { 3 } else { 2 }] {
            let mut program = running(release, options).await;
            let message = load(&program, "").await.unwrap_err().to_string();
            assert!(message.contains(options[0]), "{message}");
            assert_undisturbed(&mut program).await;
        }
    }
}

#[tokio::test]
async fn a_bad_agent_is_an_error_and_the_jvm_goes_on() {
    for release in RELEASES {
        let mut program = running(release, &[]).await;
        assert!(matches!(load(&program, &"x".repeat(1024)).await, Err(HostError::InvalidAgent { .. })));
        assert!(matches!(load(&program, "throw").await, Err(HostError::Refused { .. })));
        let missing = load_agent(program.pid, Path::new("missing.jar"), "", PATIENCE).await;
        assert!(matches!(missing, Err(HostError::InvalidAgent { .. })));
        let no_jar = load_agent(program.pid, &JAR.with_file_name("manifest"), "", PATIENCE).await;
        assert!(matches!(no_jar, Err(HostError::Refused { .. })), "{no_jar:?}");
        assert_undisturbed(&mut program).await;
    }
}

#[tokio::test]
async fn a_stopped_jvm_is_not_signalled() {
    let mut program = running(RELEASES[0], &[]).await;
    kill(pid_of(&program), Signal::SIGSTOP).unwrap();
    waitpid(pid_of(&program), Some(WaitPidFlag::WUNTRACED)).unwrap();
    assert!(matches!(load(&program, "").await, Err(HostError::Stopped { .. })));
    kill(pid_of(&program), Signal::SIGCONT).unwrap();
    assert_undisturbed(&mut program).await;
}

#[tokio::test]
async fn a_process_that_is_no_jvm_is_not_signalled() {
    let mut program = Program::start(&mut tokio::process::Command::new("cat"));
    assert!(matches!(load(&program, "").await, Err(HostError::NotAJvm { .. })));
    assert_undisturbed(&mut program).await;
    assert!(!is_alive(0) && !is_alive(u32::MAX));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_thread_of_a_jvm_is_no_process() {
    let mut program = running(RELEASES[0], &[]).await;
    let threads = std::fs::read_dir(format!("/proc/{}/task", program.pid)).unwrap();
    let mut ids = threads.map(|thread| thread.unwrap().file_name().to_str().unwrap().parse::<u32>().unwrap());
    let thread = ids.find(|&id| id != program.pid).unwrap();
    assert!(matches!(load_agent(thread, &JAR, "", PATIENCE).await, Err(HostError::NoSuchProcess { .. })));
    assert_undisturbed(&mut program).await;
}
