//! The ports of a launched program: its web server's where that is taken, and those that it asks for.

use std::{
    io,
    net::{Ipv4Addr, TcpListener},
};

use hotproof_project::{FREE_PORT, Project, RunConfiguration, RunKind};

const SPRING_DEFAULT_PORT: u16 = 8080;

#[derive(Default)]
pub struct Ports {
    /// What Spring Boot would listen on.
    web: Option<u16>,
    /// What it would have listened on, had that been free.
    pub displaced: Option<u16>,
    /// What stands for `${freePort}`.
    pub free: Option<u16>,
}

impl Ports {
    pub fn wanted(project: &Project, configuration: &RunConfiguration) -> Ports {
        if configuration.kind != RunKind::SpringBoot {
            return Ports::default();
        }
        let profiles = given(configuration, "spring.profiles.active").unwrap_or(configuration.profiles.join(","));
        let profiles: Vec<String> = profiles.split(',').filter(|it| !it.is_empty()).map(str::to_owned).collect();
        let in_files = || project.spring_property(&configuration.module, &profiles, "server.port");
        let web = given(configuration, "server.port").or_else(in_files);
        let web = web.map_or(Some(SPRING_DEFAULT_PORT), |port| port.trim().parse().ok().filter(|port| *port != 0));
        Ports { web, ..Ports::default() }
    }

    /// `others` are those of the programs that run, which may not listen yet.
    pub fn assign<'a>(
        &mut self,
        configuration: &mut RunConfiguration,
        others: impl Iterator<Item = &'a Ports>,
    ) -> io::Result<()> {
        let promised: Vec<u16> = others.flat_map(|ports| [ports.web, ports.free]).flatten().collect();
        let is_in_use = |port| bind(port).is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse);
        self.displaced = self.web.take_if(|port| promised.contains(port) || is_in_use(*port));
        if self.displaced.is_some() {
            configuration.arguments.retain(|argument| !argument.starts_with("--server.port="));
            configuration.jvm_options.push("-Dserver.port=0".into());
        }
        let RunConfiguration { arguments, jvm_options, environment, .. } = configuration;
        let texts = arguments.iter_mut().chain(jvm_options).chain(environment.values_mut());
        // Held, so that the system offers each port once.
        let mut offered = Vec::new();
        for text in texts.filter(|text| text.contains(FREE_PORT)) {
            while self.free.is_none() {
                let listener = bind(0)?;
                self.free = Some(listener.local_addr()?.port()).filter(|port| !promised.contains(port));
                offered.push(listener);
            }
            *text = text.replace(FREE_PORT, &self.free.unwrap_or_default().to_string());
        }
        Ok(())
    }
}

fn bind(port: u16) -> io::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
}

/// A Spring property that the configuration sets, in Spring's order of precedence.
fn given(configuration: &RunConfiguration, key: &str) -> Option<String> {
    let last =
        |texts: &[String], start: String| texts.iter().rev().find_map(|it| Some(it.strip_prefix(&start)?.to_owned()));
    let variable = key.replace('.', "_").to_uppercase();
    last(&configuration.arguments, format!("--{key}="))
        .or_else(|| last(&configuration.jvm_options, format!("-D{key}=")))
        .or_else(|| configuration.environment.get(&variable).cloned())
        .or_else(|| std::env::var(variable).ok())
}
