//! What every call on a connection gets unless it says otherwise: headers, and a class loader.

use std::collections::BTreeMap;

use hotproof_api::{
    Choice, ErrorCode, ToolError,
    connection::ClassLoader,
    saved::{ConfigureInput, Configured, LoaderInfo},
};
use serde::Deserialize;
use serde_json::json;

use crate::{
    Engine,
    connection::{Connection, agent_error},
    settings::Settings,
    work,
};

pub type Headers = BTreeMap<String, String>;

const MAX_BYTES: usize = 64 << 10;
const APPLICATION_LOADER: &str = "application";

#[derive(Clone, Default)]
pub struct Defaults {
    pub headers: Headers,
    /// None for the application's.
    pub loader: Option<ClassLoader>,
}

impl Defaults {
    pub fn masked_headers(&self) -> Headers {
        masked(&self.headers)
    }
}

fn masked(headers: &Headers) -> Headers {
    headers.keys().map(|name| (name.clone(), "******".into())).collect()
}

/// No message repeats a value, which may be a secret.
pub fn check(headers: &Headers) -> Result<(), ToolError> {
    let in_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    if headers.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>() > MAX_BYTES {
        return Err(ToolError::invalid("The headers are over the limit of 64 KiB."));
    }
    for (name, value) in headers {
        if name.is_empty() || !name.bytes().all(in_token) {
            let start: String = name.chars().take_while(|it| u8::try_from(*it).is_ok_and(in_token)).collect();
            return Err(ToolError::invalid(format!("The name of the header that starts with {start:?} is not valid."))
                .hint("A name has letters, digits and hyphens, and no space or colon."));
        }
        if value.contains(|it: char| it.is_control() && it != '\t') {
            return Err(ToolError::invalid(format!("The header {name} holds a line break or a control character.")));
        }
    }
    Ok(())
}

/// Names that differ only in case are one header.
pub fn overlay(headers: &mut Headers, over: Headers) {
    for (name, value) in over {
        headers.retain(|other, _| !other.eq_ignore_ascii_case(&name));
        headers.insert(name, value);
    }
}

/// The project's headers, under the connection's, under `given`. Settings that cannot be used are named in `notes`.
pub fn merged(engine: &Engine, connection: &Connection, given: Headers, notes: &mut Vec<String>) -> Headers {
    let mut headers = Settings::read(&engine.root).map(|settings| settings.headers).unwrap_or_else(|error| {
        notes.push(error.message);
        Headers::new()
    });
    overlay(&mut headers, connection.defaults.lock().headers.clone());
    overlay(&mut headers, given);
    headers
}

pub async fn configure(
    engine: &Engine,
    connection: &Connection,
    input: ConfigureInput,
) -> Result<Configured, ToolError> {
    input.headers.iter().try_for_each(check)?;
    let project_headers = masked(&Settings::read(&engine.root)?.headers);
    let class_loaders = loaders(connection).await?;
    let loader = input.class_loader_identity.map(|identity| choose(&class_loaders, &identity)).transpose()?;
    {
        let mut defaults = connection.defaults.lock();
        if let Some(headers) = input.headers {
            defaults.headers = headers;
        }
        if let Some(loader) = loader {
            defaults.loader = loader;
        }
    }
    engine.announce_connections();
    let described = connection.describe();
    Ok(Configured {
        connection_id: described.connection_id,
        headers: described.headers,
        project_headers,
        default_class_loader: described.default_class_loader,
        class_loaders,
    })
}

async fn loaders(connection: &Connection) -> Result<Vec<LoaderInfo>, ToolError> {
    #[derive(Deserialize)]
    struct Listed {
        loaders: Vec<LoaderInfo>,
    }
    let Some(agent) = connection.agent() else {
        let listed = connection.debug_tools().into_iter().flat_map(|agent| agent.loaders());
        return Ok(listed.map(|loader| LoaderInfo { loader, parent: None, classes: 0, location: None }).collect());
    };
    let listed = agent.request::<Listed>("class_loaders", json!({}), work::DEFAULT_WAIT).await;
    Ok(listed.map_err(|error| agent_error(error, ErrorCode::InternalError))?.loaders)
}

fn choose(loaders: &[LoaderInfo], identity: &str) -> Result<Option<ClassLoader>, ToolError> {
    if identity == APPLICATION_LOADER {
        return Ok(None);
    }
    let found = loaders.iter().find(|it| it.loader.identity == identity).ok_or_else(|| {
        let choice = |it: &LoaderInfo| Choice {
            id: it.loader.identity.clone(),
            hint: it.location.clone(),
            ..Choice::named("classLoader", &it.loader.name)
        };
        ToolError::invalid(format!("No class loader is known by the identity {identity}."))
            .options(loaders.iter().map(choice))
    })?;
    Ok(Some(found.loader.clone()))
}
