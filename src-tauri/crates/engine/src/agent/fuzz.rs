//! What a real agent sends, with damage.

use std::{fs, process::Stdio};

use hotproof_api::ConnectionId;
use hotproof_fuzz::{Fuzz, MIB, framed, jdk_tool};
use tokio::{io::AsyncBufReadExt, process::Command, runtime::Builder, sync::broadcast};

use super::{messages::*, *};
use crate::capture::Capture;

const PROGRAM: &str = r#"class Seed {
    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        System.in.read();
    }

    static Object run(int count) {
        java.util.logging.Logger.getLogger("seed").info("é " + count);
        return java.util.List.of(1 / count);
    }
}"#;

/// The JDK has no database to send one.
const STATEMENT: &str = r#"{"timestamp": 1, "kind": "PLAIN", "sql": "select 1", "parameters": [], "dbType": "h2",
    "template": "select t1.a from t1 where a = 12.5 and b = 'it''s'", "consumeTimeMillis": 1.5, "thread": "main",
    "rows": 2, "invocationId": "call-1", "caller": "Dao:7", "via": ["Loop:3"]}"#;

async fn record() -> Vec<Vec<u8>> {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("Seed.java"), PROGRAM).unwrap();
    let tool = |name| {
        let mut command = Command::new(jdk_tool(name));
        command.current_dir(home.path()).kill_on_drop(true);
        command
    };
    assert!(tool("javac").args(["-encoding", "UTF-8", "Seed.java"]).status().await.unwrap().success());
    let mut java = tool("java");
    java.args([&agent_option(home.path()).unwrap(), "-XX:TieredStopAtLevel=1", "-cp", ".", "Seed"]);
    let mut jvm = java.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(jvm.stdout.as_mut().unwrap()).read_line(&mut String::new()).await.unwrap();
    let endpoint = Endpoint::of(jvm.id().unwrap(), home.path()).unwrap();
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, endpoint.port)).await.unwrap();
    let invoke = |count| {
        json!({"op": "invoke", "invocationId": format!("call-{count}"), "className": "Seed", "methodName": "run",
            "arguments": [{"type": "auto", "content": count}], "resultView": "JSON"})
    };
    let requests = [
        json!({"op": "hello", "version": PROTOCOL_VERSION, "secret": endpoint.secret}),
        json!({"op": "status"}),
        json!({"op": "class_path"}),
        json!({"op": "read_classes", "names": ["Seed", "Absent"]}),
        json!({"op": "read_resources", "names": ["Seed.java"]}),
        json!({"op": "unknown"}),
        invoke(1),
        invoke(0),
    ];
    let mut frames = vec![format!(r#"{{"event": "records", "sql": [{STATEMENT}, {STATEMENT}]}}"#).into_bytes()];
    for mut request in requests {
        request["id"] = 1.into();
        stream.write_all(&framed(request.to_string().as_bytes())).await.unwrap();
        loop {
            let mut frame = vec![0; stream.read_u32().await.unwrap() as usize];
            stream.read_exact(&mut frame).await.unwrap();
            let is_reply = frame.starts_with(br#"{"id""#);
            frames.push(frame);
            if is_reply {
                break;
            }
        }
    }
    drop(jvm.stdin.take());
    jvm.wait().await.unwrap();
    frames
}

/// Whether the stream held records, or an answer of a known kind.
async fn is_understood(stream: &[u8]) -> bool {
    fn is<T: DeserializeOwned>(answer: &RawValue) -> bool {
        serde_json::from_str::<T>(answer.get()).is_ok()
    }
    let (events, mut announced) = broadcast::channel(1);
    let capture = Capture::new(ConnectionId("jvm".into()), events);
    let (sender, mut answer) = oneshot::channel();
    let waiting = Arc::new(Mutex::new(Some(HashMap::from([(1, sender)]))));
    receive(stream, &waiting, |records| capture.add(records), mpsc::channel(1).0).await.unwrap_err();
    capture.recent();
    let kinds =
        [is::<Hello>, is::<AgentStatus>, is::<ClassPath>, is::<ClassReports>, is::<ResourceReports>, is::<Invoked>];
    match answer.try_recv() {
        Ok(Ok(answer)) => kinds.iter().any(|is| is(&answer)),
        Ok(Err(_refusal)) => true,
        Err(_) => announced.try_recv().is_ok(),
    }
}

#[test]
fn frames_from_the_agent() {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let bodies = runtime.block_on(record());
    Fuzz { name: "agent-message", rounds: 5_000, memory: 4 * MIB }
        .bytes(&bodies, |body| runtime.block_on(is_understood(&framed(body))));
    let streams: Vec<_> = bodies.iter().map(|body| [framed(b"{}"), framed(body)].concat()).collect();
    Fuzz { name: "agent-stream", rounds: 2_000, memory: MAX_FRAME + MIB }
        .bytes(&streams, |stream| runtime.block_on(is_understood(stream)));
}
