//! A JVM that runs the DebugTools agent, as docs/debugtools.md describes it.

mod records;
mod routes;
pub mod wire;

use std::time::Duration;

use hotproof_api::{ErrorCode, ToolError, connection::ClassLoader};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::agent::messages::Spring;
use routes::Routes;
use wire::Wire;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

pub const WARNING: &str = "The DebugTools agent has no authentication and listens on every interface: anyone who can \
    reach its ports can run any code in this JVM.";
pub const ONLY_CALLS: &str = "This JVM is connected through the DebugTools agent, which can neither show the code that \
    runs nor count it.";
pub const HOW_TO_PROVE: &str = "To swap, prove or debug, connect with attach_local_jvm, or by the JVM's debug port.";

pub struct DebugTools {
    pub wire: Wire,
    routes: Routes,
    pub tcp_port: u16,
    pub version: String,
    /// The main class and its arguments, unless the agent was given a name.
    pub application: String,
    has_logs: bool,
    has_sql: bool,
    latest: Mutex<Latest>,
}

/// What changes while the application starts.
#[derive(Clone, PartialEq)]
struct Latest {
    spring: Spring,
    loaders: Loaders,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Loaders {
    default_identity: Option<String>,
    item_list: Vec<ClassLoader>,
}

impl DebugTools {
    pub async fn connect(host: &str, tcp_port: u16, http_port: u16) -> Result<DebugTools, ToolError> {
        let absent = |parameter: &str, port: u16, why: String| {
            let message = format!("No DebugTools agent answers on {host}:{port} ({parameter}): {why}.");
            ToolError::new(ErrorCode::AttachFailed, message)
                .hint("Start the JVM with -javaagent:debug-tools-agent.jar=server=true,tcpPort=N,httpPort=N.")
        };
        let opening = async {
            let stream = TcpStream::connect((host.trim_matches(['[', ']']), tcp_port)).await?;
            Ok::<_, std::io::Error>((stream.peer_addr()?, Wire::over(stream).await?))
        };
        let opened = tokio::time::timeout(CONNECT_TIMEOUT, opening).await;
        let opened =
            opened.map_err(|_| absent("tcpPort", tcp_port, format!("no heartbeat within {CONNECT_TIMEOUT:?}")))?;
        let (mut address, wire) = opened.map_err(|error| absent("tcpPort", tcp_port, error.to_string()))?;
        address.set_port(http_port);
        let routes = Routes { address };
        let asking = async {
            let version = routes.version().await?;
            let offers =
                async |path| Ok::<_, String>(routes.json::<Value>(path, Some(json!({"limit": 1}))).await?.is_some());
            let facts = tokio::try_join!(
                routes.text("/getApplicationName", None),
                offers(records::LOGS),
                offers(records::SQL),
                Latest::ask(&routes),
            )?;
            Ok((version, facts))
        };
        let (version, (application, has_logs, has_sql, latest)) =
            asking.await.map_err(|why| absent("httpPort", http_port, why))?;
        Ok(DebugTools { wire, routes, tcp_port, version, application, has_logs, has_sql, latest: Mutex::new(latest) })
    }

    pub fn http_port(&self) -> u16 {
        self.routes.address.port()
    }

    /// Asks again, and says whether anything has changed. An agent that does not answer keeps what it last said.
    pub async fn refresh(&self) -> bool {
        let Ok(latest) = Latest::ask(&self.routes).await else { return false };
        std::mem::replace(&mut *self.latest.lock(), latest.clone()) != latest
    }

    pub fn spring(&self) -> Spring {
        self.latest.lock().spring
    }

    pub fn loaders(&self) -> Vec<ClassLoader> {
        self.latest.lock().loaders.item_list.clone()
    }

    /// The loader with this identity, or else the application's.
    pub fn loader(&self, identity: Option<&str>) -> Option<ClassLoader> {
        let Loaders { default_identity, item_list } = &self.latest.lock().loaders;
        let identity = identity.or(default_identity.as_deref())?;
        item_list.iter().find(|loader| loader.identity == identity).cloned()
    }

    /// A result that the agent keeps, as JSON.
    pub async fn json_view(&self, offset_path: &str) -> Result<String, String> {
        let view = json!({"offsetPath": offset_path, "printResultType": "Json"});
        let text = self.routes.text("/result/type", Some(view)).await?;
        if text.is_empty() { Err("it no longer holds the result".into()) } else { Ok(text) }
    }

    /// The agent's own description of a result and of its fields.
    pub async fn debug_view(&self, offset_path: &str) -> Result<String, String> {
        let view = json!({"offsetPath": offset_path, "printResultType": "Debug"});
        let root = self.routes.json::<serde_json::Map<_, _>>("/result/type", Some(view)).await?;
        let mut root = root.ok_or("it has no such view")?;
        if let Some(offset) = root.get("filedOffset").filter(|_| root.get("leaf") != Some(&Value::Bool(true))) {
            let children = self.routes.json("/result/detail", Some(json!({"offsetPath": offset}))).await?;
            root.insert("children".into(), children.unwrap_or_default());
        }
        Ok(Value::Object(root).to_string())
    }
}

impl Latest {
    async fn ask(routes: &Routes) -> Result<Latest, String> {
        #[derive(Deserialize)]
        struct Readiness {
            state: String,
        }
        let (readiness, loaders) =
            tokio::try_join!(routes.json::<Readiness>("/spring/ready", None), routes.json("/allClassLoader", None))?;
        let spring = match readiness.as_ref().map(|readiness| readiness.state.as_str()) {
            Some("UP") => Spring::Ready,
            Some("STARTING") => Spring::Starting,
            _ => Spring::Absent,
        };
        Ok(Latest { spring, loaders: loaders.ok_or("it lists no class loaders")? })
    }
}

/// Its command for that reports success even when no class was loaded, and nothing could be read back.
pub fn cannot_swap() -> ToolError {
    ToolError::new(ErrorCode::HotswapFailed, format!("{ONLY_CALLS} So nothing is swapped through it."))
        .hint(format!("invoke_java_method calls without swapping. {HOW_TO_PROVE}"))
}
