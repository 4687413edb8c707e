//! What fast probes need of the engine: class files, the compiler helper, their runtime and the project's setting.

use futures_util::{FutureExt, future::BoxFuture};
use hotproof_api::ToolError;
use hotproof_debugger::{ClassFiles, ProbeHost};
use hotproof_java::bytecode::ProbeSite;

use super::compiler::JvmCompiler;
use crate::{agent, settings::Settings, swap};

impl ProbeHost for JvmCompiler {
    fn class_files<'a>(&'a self, class_name: &'a str) -> BoxFuture<'a, Result<ClassFiles, ToolError>> {
        let read = async move {
            let (_, connection) = self.connection()?;
            let report = swap::read_held(&connection, &[class_name.to_owned()]).await?.pop();
            let (running, file) = report.map(|report| (report.bytes, report.file_bytes)).unwrap_or_default();
            let running = running.filter(|_| connection.agent().is_some());
            Ok(ClassFiles { running: running.map(|bytes| bytes.0), file: file.map(|bytes| bytes.0) })
        };
        read.boxed()
    }

    fn weave<'a>(
        &'a self,
        class: &'a [u8],
        file: Option<&'a [u8]>,
        sites: &'a [ProbeSite],
    ) -> BoxFuture<'a, Result<Vec<u8>, ToolError>> {
        let weave = async move {
            let (engine, connection) = self.connection()?;
            let woven = connection.workshop(&engine).await?.weave(class, file, sites).await;
            woven.map_err(|error| error.to_string()).and_then(|woven| woven).map_err(|why| {
                ToolError::invalid(format!("The class cannot be rewritten: {why}"))
                    .hint("Use an ordinary breakpoint or logpoint.")
            })
        };
        weave.boxed()
    }

    fn runtime_class(&self, name: &str) -> Result<Vec<u8>, ToolError> {
        agent::class_file(name)
    }

    fn makes_conditions_fast(&self) -> Result<bool, ToolError> {
        Ok(Settings::read(&self.connection()?.0.root)?.fast_conditions)
    }
}
