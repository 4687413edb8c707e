//! The compiler that serves one JVM's expressions.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use futures_util::{FutureExt, future::BoxFuture};
use hotproof_api::{ConnectionId, ErrorCode, ToolError};
use hotproof_debugger::Compiler;
use hotproof_java::snippet::{Order, Product, Rejection};
use hotproof_project::{FileOutcome, ProjectError, Workshop};
use parking_lot::Mutex;
use tokio::sync::{MappedMutexGuard, MutexGuard};

use crate::{Engine, Session, connection::Connection, swap, work};

/// What a connection keeps for compiling expressions.
#[derive(Default)]
pub struct Expressions {
    workshop: tokio::sync::Mutex<Option<Workshop>>,
    /// The class path does not have these, or has older ones.
    swapped: Mutex<BTreeMap<String, Arc<[u8]>>>,
}

impl Expressions {
    pub fn swapped(&self, class_name: &str, bytes: Arc<[u8]>) {
        self.swapped.lock().insert(class_name.to_owned(), bytes);
    }

    /// Ends the compiler's JVM.
    pub async fn close(&self) {
        self.workshop.lock().await.take();
    }
}

fn failed(error: ProjectError) -> ToolError {
    ToolError::new(ErrorCode::EvaluationFailed, error.to_string())
}

impl Connection {
    /// The class path is asked for each time, since a Spring Boot jar gets its own only while it starts.
    pub(super) async fn workshop(&self, engine: &Engine) -> Result<MappedMutexGuard<'_, Workshop>, ToolError> {
        let mut class_path = swap::class_path(self).await?;
        if let Some(mirror) = self.mirror() {
            class_path.extend(mirror.libraries(engine).await?);
        }
        let mut kept = self.expressions.workshop.lock().await;
        let workshop = match kept.take().filter(|workshop| workshop.class_path() == class_path) {
            Some(workshop) => workshop,
            None => {
                let (jvm, folder) = (self.jvm.clone(), engine.scratch()?);
                let open = move || Workshop::new(jvm.java_home.as_deref(), jvm.java_version, class_path, folder);
                work::blocking(open).await?.map_err(failed)?
            }
        };
        Ok(MutexGuard::map(kept, |kept| kept.insert(workshop)))
    }

    pub async fn snippet(&self, engine: &Engine, order: &Order) -> Result<Result<Product, Rejection>, ToolError> {
        let mut workshop = self.workshop(engine).await?;
        let swapped = self.expressions.swapped.lock().clone();
        workshop.snippet(order, &swapped).await.map_err(failed)
    }

    pub async fn compile_file(&self, engine: &Engine, name: &str, text: &str) -> Result<FileOutcome, ToolError> {
        let mut workshop = self.workshop(engine).await?;
        let swapped = self.expressions.swapped.lock().clone();
        workshop.compile_file(name, text, &swapped).await.map_err(failed)
    }
}

/// Finds its connection for each request, since a debugger's connection is replaced when the agent joins it.
pub struct JvmCompiler {
    engine: Weak<Session>,
    connection: Option<ConnectionId>,
}

impl JvmCompiler {
    pub fn new(engine: &Engine, connection: Option<ConnectionId>) -> Self {
        Self { engine: Arc::downgrade(&engine.0), connection }
    }

    pub(super) fn connection(&self) -> Result<(Engine, Arc<Connection>), ToolError> {
        let (Some(engine), Some(id)) = (self.engine.upgrade().map(Engine), &self.connection) else {
            return Err(ToolError::new(ErrorCode::ConnectionInactive, "There is no JVM to compile for. Attach one."));
        };
        let connection = engine.connections.by_id(id)?;
        Ok((engine, connection))
    }
}

impl Compiler for JvmCompiler {
    fn snippet<'a>(&'a self, order: &'a Order) -> BoxFuture<'a, Result<Result<Product, Rejection>, ToolError>> {
        let compile = async move {
            let (engine, connection) = self.connection()?;
            connection.snippet(&engine, order).await
        };
        compile.boxed()
    }
}
