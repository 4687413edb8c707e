//! Which JVM this is and how it was started.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::try_join_all;
use hotproof_jdwp::commands::array;
use hotproof_jdwp::{ObjectId, Value};

use crate::agent_classes::IDENTITY;
use crate::calls::Runner;
use crate::error::{DebuggerError, Result, unless_gone};
use crate::inspect;
use crate::session::Session;

const START_TIME_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct JvmFacts {
    /// The feature release, such as 8 or 17.
    pub java_version: u16,
    pub java_home: Option<PathBuf>,
    /// Absolute, with the module path. A Spring Boot jar is given as `app.jar!/BOOT-INF/…` entries.
    pub class_path: Vec<String>,
    /// A class, or the jar after `-jar`.
    pub main_class: Option<String>,
}

pub async fn instance_id(session: &Session) -> Result<Option<String>> {
    inspect::text(session, inspect::static_field(session, IDENTITY, "INSTANCE_ID").await?).await
}

pub async fn read(session: &Session) -> Result<JvmFacts> {
    let properties = system_properties(session).await?;
    let property = |name| properties.get(name).map(String::as_str).filter(|value| !value.is_empty());
    let version = property("java.specification.version").map(|version| version.trim_start_matches("1."));
    let java_version = version.and_then(|version| version.parse().ok());

    let working_dir = Path::new(property("user.dir").unwrap_or_default());
    let separator = property("path.separator").unwrap_or(":");
    let (classes, modules) = (property("java.class.path"), property("jdk.module.path"));
    let paths = [classes.or(modules.is_none().then_some(".")), modules];
    let entries = paths.into_iter().flatten().flat_map(|path| path.split(separator));
    let entries: Vec<PathBuf> = entries.map(|entry| working_dir.join(entry).components().collect()).collect();

    // The command is one line, so only the class path shows where a jar's name with spaces ends.
    let main_class = property("sun.java.command").and_then(|command| {
        classes.filter(|jar| jar.ends_with(".jar") && command.starts_with(jar)).or(command.split(' ').next())
    });
    Ok(JvmFacts {
        java_version: java_version.ok_or_else(|| DebuggerError::Unexpected("it names no Java version".to_owned()))?,
        java_home: property("java.home").map(PathBuf::from),
        class_path: match entries.as_slice() {
            [only] => boot_jar_entries(only).unwrap_or_else(|| vec![only.display().to_string()]),
            _ => entries.iter().map(|entry| entry.display().to_string()).collect(),
        },
        main_class: main_class.map(str::to_owned),
    })
}

pub async fn started_at(session: &Session) -> Option<u64> {
    tokio::time::timeout(START_TIME_TIMEOUT, start_time(session)).await.ok()?.ok()
}

/// No field holds it, so this is the one fact for which code runs in the target.
async fn start_time(session: &Session) -> Result<u64> {
    let runner = Runner::new(session);
    let factory = "java.lang.management.ManagementFactory.getRuntimeMXBean()";
    let bean = runner.run(factory, &[]).await?;
    match runner.run("sun.management.RuntimeImpl.getStartTime()", &[bean]).await? {
        Value::Long(millis) => Ok(millis.cast_unsigned()),
        other => Err(DebuggerError::Unexpected(format!("its start time is {other:?}"))),
    }
}

/// `None` for any other entry, and for a file that is not on this machine.
fn boot_jar_entries(jar: &Path) -> Option<Vec<String>> {
    let archive = zip::ZipArchive::new(std::fs::File::open(jar).ok()?).ok()?;
    let names: Vec<_> = archive.file_names().collect();
    names.iter().find(|name| name.starts_with("BOOT-INF/"))?;
    let libraries = names.iter().filter(|name| name.starts_with("BOOT-INF/lib/") && name.ends_with(".jar"));
    let inner = std::iter::once("BOOT-INF/classes").chain(libraries.map(AsRef::as_ref));
    Some(inner.map(|name| format!("{}!/{name}", jar.display())).collect())
}

/// `Properties` is a `Hashtable` in Java 8 and wraps a `ConcurrentHashMap` later. Both are arrays of linked entries.
async fn system_properties(session: &Session) -> Result<HashMap<String, String>> {
    let unreadable = || DebuggerError::Unexpected("its system properties cannot be read".to_owned());
    let properties = inspect::static_field(session, "java.lang.System", "props").await?.and_then(Value::object);
    let properties = properties.ok_or_else(unreadable)?;
    let map = inspect::field(session, properties, &["map"]).await?.and_then(Value::object).unwrap_or(properties);
    let array = inspect::field(session, map, &["table"]).await?.and_then(Value::object).ok_or_else(unreadable)?;
    let length = session.send(array::Length { array }).await?;
    let buckets = session.send(array::GetValues { array, start: 0, length }).await?.0;
    let chains = buckets.into_iter().filter_map(Value::object).map(|head| read_chain(session, head));
    Ok(try_join_all(chains).await?.into_iter().flatten().collect())
}

async fn read_chain(session: &Session, head: ObjectId) -> Result<Vec<(String, String)>> {
    let mut properties = Vec::new();
    let mut next = Some(head);
    while let Some(entry) = next {
        let text = async |names| inspect::text(session, inspect::field(session, entry, names).await?).await;
        // A crowded bucket is a tree, whose head holds no entry but leads to the `first`.
        let link = inspect::field(session, entry, &["next", "first"]);
        let read = tokio::try_join!(text(&["key"]), text(&["val", "value"]), link);
        let Some((key, value, link)) = unless_gone(read)? else { break };
        properties.extend(key.zip(value));
        next = link.and_then(Value::object);
    }
    Ok(properties)
}
