//! Spring Boot's devtools restart an application in a new class loader, and the old ones keep their copies of its
//! classes until they are collected.

use hotproof_jdwp::commands::{array, reference_type, thread};
use hotproof_jdwp::{ClassId, ObjectId, Value};

use crate::error::{Result, unless_gone};
use crate::inspect;
use crate::session::Session;

const LOADER: &str = "org.springframework.boot.devtools.restart.classloader.RestartClassLoader";
const RESTARTER: &str = "org.springframework.boot.devtools.restart.Restarter";
const THREAD: &str = "restartedMain";

/// Takes out the copies that belong to a loader which a restart has replaced.
pub async fn keep_live<T>(session: &Session, copies: Vec<T>, id: impl Fn(&T) -> ClassId) -> Result<Vec<T>> {
    if copies.is_empty() {
        return Ok(copies);
    }
    let Some(loader_class) = inspect::prepared_class(session, LOADER).await? else { return Ok(copies) };
    let Some(live) = live_loader(session).await? else { return Ok(copies) };
    let mut kept = Vec::new();
    for copy in copies {
        let is_replaced = async {
            let loader = session.send(reference_type::ClassLoader { class: id(&copy) }).await?.non_null();
            let Some(loader) = loader.filter(|loader| *loader != live) else { return Ok(false) };
            Result::Ok(inspect::class_of(session, loader).await? == loader_class.id)
        };
        if unless_gone(is_replaced.await)? == Some(false) {
            kept.push(copy);
        }
    }
    Ok(kept)
}

/// That of the running context, or before there is one that of the thread which is starting it.
async fn live_loader(session: &Session) -> Result<Option<ObjectId>> {
    let restarter = inspect::static_field(session, RESTARTER, "instance").await?.and_then(Value::object);
    let contexts = session.follow(restarter, &["rootContexts", "array"]).await?;
    if let Some(array) = contexts
        && session.send(array::Length { array }).await? > 0
    {
        let context =
            session.send(array::GetValues { array, start: 0, length: 1 }).await?.0.pop().and_then(Value::object);
        return session.follow(context, &["beanFactory", "beanClassLoader"]).await;
    }
    for thread in session.platform_threads().await?.into_iter().rev() {
        if unless_gone(session.send(thread::Name { thread }).await)?.is_some_and(|name| name == THREAD) {
            return session.follow(Some(thread.into()), &["contextClassLoader"]).await;
        }
    }
    Ok(None)
}
