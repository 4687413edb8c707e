//! A connection as clients see it.

use std::collections::BTreeMap;

use hotproof_api::{
    Choice,
    connection::{self as api, Capabilities, Capability, ConnectionState, Source},
};

use super::{Channel, Connection};
use crate::{
    agent::messages::{AgentStatus, Spring},
    debugtools::{self, DebugTools},
};

/// `Shop` for `a.b.Shop`, and `shop.jar` for a path to that jar.
pub fn short_name(main_class: &str) -> &str {
    let file = main_class.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_file = [".jar", ".war", ".java"].iter().any(|ending| file.ends_with(ending));
    Some(if is_file { file } else { file.rsplit('.').next().unwrap_or_default() })
        .filter(|name| !name.is_empty())
        .unwrap_or("java")
}

impl Connection {
    pub fn application_name(&self) -> String {
        self.name_with(self.status().ok().as_ref())
    }

    pub(super) fn name_with(&self, status: Option<&AgentStatus>) -> String {
        // A test that starts the application's Spring context must not pass for the application.
        let of_tests = self.jvm.configuration.as_ref().filter(|_| self.runs_tests());
        let known = self.jvm.given_name.as_ref().or(of_tests).cloned().or_else(|| status?.application_name.clone());
        known.unwrap_or_else(|| short_name(&self.jvm.main_class).to_owned())
    }

    /// Unlike the application's name, this never changes.
    pub fn session_name(&self) -> String {
        let name = short_name(&self.jvm.main_class);
        match self.jvm.pid {
            Some(pid) => format!("{name}:{pid}"),
            None => format!("{name}@{}:{}", self.jvm.host, self.port().unwrap_or_default()),
        }
    }

    pub(super) fn port(&self) -> Option<u16> {
        match &self.channel {
            Channel::Agent(channel) => Some(channel.port),
            Channel::DebuggerOnly { debugger, .. } => debugger.port,
            Channel::DebugTools(agent) => Some(agent.tcp_port),
        }
    }

    pub fn choice(&self) -> Choice {
        Choice {
            id: self.id.to_string(),
            name: self.session_name(),
            kind: "connection".into(),
            state: Some(if self.is_active() { "CONNECTED" } else { "DISCONNECTED" }.into()),
            hint: Some(self.application_name()),
        }
    }

    pub fn describe(&self) -> api::Connection {
        let status = self.status().ok();
        let active = self.is_active();
        let defaults = self.defaults.lock().clone();
        let application_loader =
            || status.as_ref().map(|status| status.loader.clone()).or_else(|| self.debug_tools()?.loader(None));
        api::Connection {
            connection_id: self.id.clone(),
            session_name: self.session_name(),
            application_name: self.application_name(),
            pid: self.jvm.pid.map(|pid| pid.to_string()),
            source: if self.jvm.pid.is_some() { Source::Local } else { Source::Remote },
            host: self.jvm.host.clone(),
            port: self.port(),
            http_port: self.debug_tools().map(DebugTools::http_port),
            http_probe: None,
            remark: match self.debug_tools() {
                Some(agent) => Some(format!("DebugTools {}. {}", agent.version, debugtools::WARNING)),
                None => self.status().err().map(str::to_owned),
            },
            state: if active { ConnectionState::Connected } else { ConnectionState::Disconnected },
            active,
            default_class_loader: defaults.loader.clone().or_else(application_loader),
            headers: defaults.masked_headers(),
            print_sql_type: None,
            spring_ready: (self.spring() != Spring::Absent).then(|| self.spring() == Spring::Ready),
            web_port: status.and_then(|status| status.web_port),
            java_version: self.jvm.java_version,
            launched: self.jvm.configuration.is_some(),
            runs_tests: self.runs_tests(),
            capabilities: self.capabilities(),
        }
    }

    pub fn runs_tests(&self) -> bool {
        self.jvm.main_class == crate::testing::MAIN_CLASS
    }

    fn capabilities(&self) -> Capabilities {
        let mut reasons = BTreeMap::new();
        let mut unless = |name: &str, problem: Option<String>| {
            let problem = if self.is_active() { problem } else { Some("The connection has closed.".into()) };
            let Some(problem) = problem else { return Capability::Available };
            reasons.insert(name.to_owned(), problem);
            Capability::Unavailable
        };
        let no_agent = || self.status().err().map(str::to_owned);
        let no_agent_at_all = || no_agent().filter(|_| self.debug_tools().is_none());
        Capabilities {
            invoke_java_method: unless("invokeJavaMethod", None),
            class_loader_query: unless("classLoaderQuery", no_agent_at_all()),
            result_fetch: unless("resultFetch", no_agent_at_all()),
            logs: unless("logs", self.log_problem()),
            sql: unless("sql", self.sql_problem()),
            hot_swap: unless("hotSwap", self.debug_tools().map(|_| debugtools::cannot_swap().message)),
            proof: unless("proof", no_agent()),
            debugger: unless("debugger", self.debugger().err()),
            reasons,
        }
    }

    pub fn log_problem(&self) -> Option<String> {
        if let Some(agent) = self.debug_tools() {
            return agent.log_problem();
        }
        self.status().map_or_else(|why| Some(why.to_owned()), |status| status.log_problem)
    }

    pub fn sql_problem(&self) -> Option<String> {
        if let Some(agent) = self.debug_tools() {
            return agent.sql_problem();
        }
        self.status().map_or_else(|why| Some(why.to_owned()), |status| status.sql_problem)
    }
}
