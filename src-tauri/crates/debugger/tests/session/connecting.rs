use std::time::{Duration, UNIX_EPOCH};

use hotproof_debugger::{Debugger, DebuggerError, Listener};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use crate::jvm::{self, PATIENCE, RELEASES};
use crate::target::{CLASSES, Target, call};

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

#[tokio::test]
async fn a_launched_jvm_connects_back_runs_and_tells_its_facts() {
    for release in RELEASES {
        let (listener, before) = (Listener::bind().await.unwrap(), now());
        let option = listener.jvm_option();
        let stray_address = option.rsplit('=').next().unwrap();
        drop(TcpStream::connect(stray_address).await.unwrap());
        let class_path = std::env::join_paths([".", "no such.jar"]).unwrap();
        let mut target = Target::launch(release, &[&option, "-cp", class_path.to_str().unwrap(), "app.Main", "x"]);
        let debugger = listener.accept(PATIENCE).await.unwrap();
        assert!(debugger.waits_at_start());
        debugger.start();

        let (facts, classes) = (debugger.facts().await.unwrap(), CLASSES.canonicalize().unwrap());
        assert_eq!((facts.java_version, facts.main_class.as_deref()), (release, Some("app.Main")));
        assert_eq!(facts.java_home, jvm::jdk_home(release).canonicalize().ok());
        assert_eq!(facts.class_path, [classes.clone(), classes.join("no such.jar")].map(|at| at.display().to_string()));
        assert!((before..=now()).contains(&debugger.started_at().await.unwrap()));

        assert_eq!(debugger.instance_id().await.unwrap(), None);
        target.order("initialize dev.hotproof.boot.Identity").await;
        assert_eq!(debugger.instance_id().await.unwrap().as_deref(), Some("the-instance"));
        target.assert_ticks().await;

        assert!(!debugger.is_closed());
        drop(target);
        tokio::time::timeout(PATIENCE, debugger.closed()).await.unwrap();
        assert!(matches!(debugger.facts().await, Err(DebuggerError::Closed { .. })));
    }
}

#[tokio::test]
async fn a_boot_jar_is_given_as_its_entries() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("BOOT-INF/lib")).unwrap();
    std::fs::write(folder.path().join("BOOT-INF/lib/x.jar"), "").unwrap();
    let classes = CLASSES.to_str().unwrap();
    jvm::run_tool("jar", folder.path(), &["cfe", "my app.jar", "app.Main", "BOOT-INF", "-C", classes, "app"]);
    let jar = folder.path().join("my app.jar").display().to_string();

    let listener = Listener::bind().await.unwrap();
    let _target = Target::launch(RELEASES[0], &[&listener.jvm_option(), "-jar", &jar, "x"]);
    let facts = listener.accept(PATIENCE).await.unwrap().facts().await.unwrap();
    assert_eq!(facts.class_path, [format!("{jar}!/BOOT-INF/classes"), format!("{jar}!/BOOT-INF/lib/x.jar")]);
    assert_eq!(facts.main_class, Some(jar));
}

#[tokio::test]
async fn a_jvm_that_listens_late_and_waits_is_started_even_by_the_shortest_visit() {
    for release in RELEASES {
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap().port();
        let mut target = Target::listening(release, &format!("suspend=y,address=127.0.0.1:{port}"));
        drop(Debugger::connect("localhost", port, PATIENCE).await.unwrap());
        target.assert_ticks().await;
    }
}

#[tokio::test]
async fn a_second_debugger_is_told_of_the_first() {
    for release in RELEASES {
        let mut target = Target::listening(release, "suspend=y,address=127.0.0.1:0");
        let port = target.port().await;
        let _first = Debugger::connect("127.0.0.1", port, PATIENCE).await.inspect(Debugger::start).unwrap();
        let error = Debugger::connect("127.0.0.1", port, PATIENCE).await.err();
        assert!(matches!(error, Some(DebuggerError::Occupied { pid, .. }) if pid == target.program.pid), "{error:?}");
        target.assert_ticks().await;
    }
}

#[tokio::test]
async fn a_port_without_a_jvm_says_what_it_did() {
    async fn failure(answer: Option<&'static [u8]>, timeout: Duration) -> String {
        let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = server.local_addr().unwrap().port();
        if let Some(answer) = answer {
            tokio::spawn(async move {
                while let Ok((mut stream, _)) = server.accept().await {
                    let _ = stream.read_exact(&mut [0; 14]).await;
                    let _ = stream.write_all(answer).await;
                }
            });
        }
        Debugger::connect("127.0.0.1", port, timeout).await.err().unwrap().to_string()
    }
    let short = Duration::from_secs(2);
    let (garbage, closing, silent) =
        tokio::join!(failure(Some(b"HTTP/1.1 400"), PATIENCE), failure(Some(b""), short), failure(None, short));
    assert!(garbage.contains("is no JDWP port") && garbage.contains("HTTP/1.1"), "{garbage}");
    assert!(closing.contains("closes them at once"), "{closing}");
    assert!(silent.contains("does not answer"), "{silent}");

    let reserved = TcpSocket::new_v4().unwrap();
    reserved.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let refused = Debugger::connect("127.0.0.1", reserved.local_addr().unwrap().port(), short / 10).await;
    assert!(matches!(refused, Err(DebuggerError::Unreachable { .. })));
    let unused = Listener::bind().await.unwrap().accept(Duration::from_millis(10)).await;
    assert!(matches!(unused, Err(DebuggerError::NotLaunched(_))));
}

/// The engine runs these on other threads. The check is the compiler's.
#[allow(dead_code)]
fn every_future_can_be_spawned(listener: Listener) {
    tokio::spawn(async move {
        let debugger = listener.accept(PATIENCE).await?;
        Debugger::connect("", 0, PATIENCE).await?;
        debugger.instance_id().await?;
        debugger.facts().await?;
        debugger.read_classes(&[]).await?;
        debugger.redefine(&[]).await?;
        debugger.old_frames(&[]).await?;
        debugger.invoke(&call("a.b", json!([]))).await?;
        debugger.detach().await;
        debugger.closed().await;
        Ok::<_, DebuggerError>(())
    });
}
