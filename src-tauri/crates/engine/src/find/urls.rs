//! `search_http_url`: the mappings of the connected JVMs, and those of the sources.

use std::time::Duration;

use hotproof_api::{
    ConnectionId, ErrorCode, ToolError,
    finding::{HttpMapping, MappingOrigin, UrlMatches, UrlQuery},
};
use hotproof_project::{Endpoint, join_paths};
use serde::Deserialize;
use serde_json::json;

use super::matching::Wanted;
use crate::{Engine, agent::messages::Spring, connection::Connection, work};

const VERBS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];
const ANY_VERB: &str = "REQUEST";
const DEFAULT_LIMIT: i32 = 50;
const MAX_LIMIT: i32 = 200;
const MAX_PATH_BYTES: usize = 8192;
const MAX_NAMED_CONSTANTS: usize = 10;
const LIVE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct LiveMappings {
    mappings: Vec<LiveMapping>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LiveMapping {
    verb: Option<String>,
    context_path: String,
    path: String,
    class_name: String,
    method_name: String,
    parameter_types: Vec<String>,
}

/// A mapping whose `path` still lacks the context path.
struct Candidate {
    context_path: String,
    mapping: HttpMapping,
}

pub async fn search(engine: &Engine, query: UrlQuery) -> Result<UrlMatches, ToolError> {
    let (verb, path) = verb_and_path(&query)?;
    let connections = match &query.connection_id {
        Some(id) => vec![engine.connections.choose(Some(id))?],
        None => engine.connections.active(),
    };
    let project = engine.project().await?;
    let endpoints = work::blocking(move || project.endpoints()).await?;
    let endpoints = endpoints.map_err(|error| ToolError::new(ErrorCode::NoProject, error.to_string()))?;
    let (mut candidates, mut notes) = (Vec::new(), Vec::new());
    let mut is_live = vec![false; endpoints.found.len()];
    for connection in connections {
        let mappings = live_mappings(engine, &connection).await.inspect_err(|why| {
            notes.push(format!("The live mappings of {} were not read: {why}", connection.session_name()));
        });
        for live in mappings.unwrap_or_default() {
            let mut source = None;
            for (index, endpoint) in endpoints.found.iter().enumerate().filter(|(_, it)| live.is_handled_by(it)) {
                (is_live[index], source) = (true, Some(endpoint));
            }
            candidates.push(live.into_candidate(engine, source, &connection.id));
        }
    }
    let unserved = endpoints.found.iter().zip(is_live).filter(|(_, is_live)| !is_live);
    candidates.extend(unserved.map(|(endpoint, _)| of_sources(engine, endpoint)));
    if !endpoints.unknown.is_empty() {
        let names = endpoints.unknown[..endpoints.unknown.len().min(MAX_NAMED_CONSTANTS)].join(", ");
        notes.push(format!("The sources do not give the value of {names}. In their paths each stands in braces."));
    }

    candidates.retain(|Candidate { mapping, .. }| {
        verb.as_ref().is_none_or(|verb| mapping.method == *verb || mapping.method == ANY_VERB)
            && query.module_name.as_ref().is_none_or(|module| mapping.module_name.as_ref() == Some(module))
    });
    let mut items = work::blocking(move || best_first(candidates, path.map(|path| Wanted::new(&path)))).await?;
    let limit = query.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LIMIT) as usize;
    let omitted = work::count(items.drain(limit.min(items.len())..).count());
    Ok(UrlMatches { count: work::count(items.len()), omitted, index_state: "READY".into(), items, notes })
}

/// A path may start with its verb, as in a request line.
fn verb_and_path(query: &UrlQuery) -> Result<(Option<String>, Option<String>), ToolError> {
    let path = query.path.as_deref().map(str::trim);
    if path.is_some_and(|path| path.len() > MAX_PATH_BYTES) {
        return Err(ToolError::invalid(format!("path may have up to {MAX_PATH_BYTES} bytes.")));
    }
    let line = path.and_then(|path| path.split_once(' ')).filter(|(verb, _)| VERBS.contains(verb));
    let verb = query.method.as_deref().or(line.map(|(verb, _)| verb)).map(|verb| verb.trim().to_uppercase());
    Ok((verb, line.and_then(|(_, rest)| rest.split_whitespace().next()).or(path).map(str::to_owned)))
}

fn best_first(candidates: Vec<Candidate>, wanted: Option<Wanted>) -> Vec<HttpMapping> {
    let rate = |Candidate { context_path, mapping }| {
        let fit = match &wanted {
            Some(wanted) => Some(wanted.fit(&context_path, &mapping.path)?),
            None => None,
        };
        Some((fit, HttpMapping { path: join_paths(&context_path, &mapping.path), ..mapping }))
    };
    let mut rated: Vec<_> = candidates.into_iter().filter_map(rate).collect();
    rated.sort_by_cached_key(|(fit, it)| (*fit, it.file.is_none(), it.path.clone(), it.method.clone()));
    rated.into_iter().map(|(_, mapping)| mapping).collect()
}

async fn live_mappings(engine: &Engine, connection: &Connection) -> Result<Vec<LiveMapping>, String> {
    let agent = connection.agent().ok_or("It has no agent.")?;
    connection.refuse_while_suspended().map_err(|_| "The debugger holds all its threads.")?;
    connection.refresh(engine).await;
    if connection.spring() == Spring::Starting {
        return Err("Spring is still starting.".into());
    }
    let reply = agent.request::<LiveMappings>("http_mappings", json!({}), LIVE_TIMEOUT).await;
    reply.map(|reply| reply.mappings).map_err(|error| error.to_string())
}

fn identity(class_name: &str, method_name: &str, parameter_types: &[String]) -> String {
    format!("{class_name}#{method_name}({})", parameter_types.join(","))
}

fn of_sources(engine: &Engine, endpoint: &Endpoint) -> Candidate {
    let Endpoint { class_name, method_name, parameter_types, .. } = endpoint.clone();
    let mapping = HttpMapping {
        method: endpoint.verb.clone().unwrap_or(ANY_VERB.into()),
        path: endpoint.path.clone(),
        module_name: Some(endpoint.module.clone()),
        target_method_identity: identity(&class_name, &method_name, &parameter_types),
        class_name,
        method_name,
        parameter_types,
        comment: endpoint.comment.clone(),
        file: Some(engine.shown(&endpoint.file)),
        line: Some(endpoint.line),
        origin: MappingOrigin::Sources,
        connection_id: None,
    };
    Candidate { context_path: endpoint.context_path.clone(), mapping }
}

impl LiveMapping {
    /// The sources may know a library's type by its simple name alone.
    fn is_handled_by(&self, endpoint: &Endpoint) -> bool {
        let same =
            |(live, written): (&String, &String)| live.rsplit(['.', '$']).next() == written.rsplit(['.', '$']).next();
        (&self.class_name, &self.method_name) == (&endpoint.class_name, &endpoint.method_name)
            && self.parameter_types.len() == endpoint.parameter_types.len()
            && self.parameter_types.iter().zip(&endpoint.parameter_types).all(same)
    }

    fn into_candidate(self, engine: &Engine, source: Option<&Endpoint>, connection: &ConnectionId) -> Candidate {
        let mapping = HttpMapping {
            method: self.verb.unwrap_or(ANY_VERB.into()),
            path: join_paths("", &self.path),
            module_name: source.map(|it| it.module.clone()),
            target_method_identity: identity(&self.class_name, &self.method_name, &self.parameter_types),
            class_name: self.class_name,
            method_name: self.method_name,
            parameter_types: self.parameter_types,
            comment: source.and_then(|it| it.comment.clone()),
            file: source.map(|it| engine.shown(&it.file)),
            line: source.map(|it| it.line),
            origin: MappingOrigin::Live,
            connection_id: Some(connection.clone()),
        };
        Candidate { context_path: self.context_path, mapping }
    }
}
