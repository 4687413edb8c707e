//! `hotproof remote`: JVMs that are reached through one debug port.

use std::process::ExitCode;

use clap::{Args, Subcommand};
use hotproof_api::debug::{RemoteState, RemoteTarget, RemoteTargetList};
use serde_json::json;

use super::{
    Terminal,
    page::{BOLD, DIM, DOUBT, GOOD, PLAIN, Page},
    typed,
};

#[derive(Subcommand)]
pub enum Remote {
    /// Connect to a saved target, or to a debug port
    Attach {
        /// A saved target
        #[arg(required_unless_present = "port", conflicts_with_all = ["host", "port"])]
        name: Option<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Save a target in .hotproof/remotes.json
    Save {
        #[arg(requires = "port")]
        name: String,
        #[command(flatten)]
        place: Place,
    },
    /// Delete a saved target
    Delete { name: String },
}

#[derive(Args)]
pub struct Place {
    /// The host of --port [default: localhost]
    #[arg(long)]
    host: Option<String>,
    /// The JVM's debug (JDWP) port
    #[arg(long)]
    port: Option<u16>,
    /// Send Hotproof's agent in through that port, as verdicts, logs and SQL need
    #[arg(long)]
    load_agent: bool,
}

impl Terminal {
    pub async fn remote(&self, command: Option<Remote>) -> ExitCode {
        let at = |name: Option<String>, Place { host, port, load_agent }| json!({"name": name, "host": host, "port": port, "loadAgent": load_agent.then_some(true)});
        let (tool, input) = match command {
            None => ("list_remote_targets", json!({})),
            Some(Remote::Attach { name, place }) => ("attach_remote_jvm", at(name, place)),
            Some(Remote::Save { name, place }) => ("save_remote_target", at(Some(name), place)),
            Some(Remote::Delete { name }) => ("delete_remote_target", json!({"name": name})),
        };
        let reply = self.request(tool, input).await;
        let page = typed(&reply).map(|list| listed(&list)).or_else(|| typed(&reply).map(|target| attached(&target)));
        self.show(tool, &reply, &page.unwrap_or_default())
    }
}

fn attached(target: &RemoteTarget) -> Page {
    let mut page = Page::default();
    add_news(&mut page, target);
    page
}

fn add_news(page: &mut Page, target: &RemoteTarget) {
    let style = if target.lost_swaps.is_empty() { PLAIN } else { DOUBT };
    target.message.iter().for_each(|message| page.line(&[(style, message)]));
    if !target.lost_swaps.is_empty() {
        page.line(&[(DIM, "Here, `hotproof verify` or `hotproof call compile_and_reload_modified_files` does it.")]);
    }
}

fn listed(list: &RemoteTargetList) -> Page {
    let row = |target: &RemoteTarget| {
        let (style, state) = match target.state {
            RemoteState::Connected => (GOOD, "connected"),
            RemoteState::Reconnecting => (DOUBT, "reconnecting"),
            RemoteState::Disconnected => (PLAIN, "not connected"),
        };
        let cells = [
            target.name.clone().unwrap_or_else(|| "-".into()),
            format!("{}:{}", target.host, target.port),
            if target.load_agent { "yes" } else { "no" }.into(),
            state.into(),
            target.connection_id.as_ref().map_or_else(|| "-".into(), ToString::to_string),
        ];
        (style, cells)
    };
    let mut page = Page::default();
    list.problem.iter().for_each(|problem| page.line(&[(DOUBT, problem)]));
    if list.targets.is_empty() {
        page.line(&[(PLAIN, "There is no remote target. Save one with `hotproof remote save NAME --port PORT`.")]);
        return page;
    }
    let heading = (BOLD, ["NAME", "ADDRESS", "AGENT", "STATE", "CONNECTION"].map(String::from));
    page.table(0, &[heading].into_iter().chain(list.targets.iter().map(row)).collect::<Vec<_>>());
    list.targets.iter().for_each(|target| add_news(&mut page, target));
    page
}
