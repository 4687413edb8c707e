//! `hotproof watch`: `verify` now, and again after each save.

use std::{io::ErrorKind, path::PathBuf, process::ExitCode};

use hotproof_api::{ErrorCode, Reply, ToolError, run::Run};
use hotproof_engine::Saves;

use super::{
    Format, RUN_TOOL, Terminal, Verify, fail,
    page::{BOLD, DIM, Page},
    report, typed,
};
use crate::{envelope::envelope, prose::counted, system};

const FILES_NAMED: usize = 3;

impl Terminal {
    /// Ends with Ctrl-C, or at once when the first proof is refused for what no save can mend.
    pub async fn watch(&self, verify: Verify) -> Result<ExitCode, ToolError> {
        let mut saves = Saves::watch(self.backends.own_project()?)?;
        let interrupted = system::termination().map_err(|error| ToolError::internal(error.to_string()))?;
        let watching = async {
            let mut reply = self.prove(&verify).await;
            let is_hopeless = |error: &ToolError| error.code == ErrorCode::InvalidArgument;
            if reply.output.is_none() && reply.error.as_ref().is_some_and(is_hopeless) {
                return self.show(RUN_TOOL, &reply, &Page::default());
            }
            loop {
                match self.report(&reply) {
                    Err(error) if error.kind() == ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
                    Err(error) => return fail(&ToolError::internal(format!("The output cannot be written: {error}."))),
                    Ok(()) => Page::of(DIM, "").print_to_stderr(),
                }
                Page::of(DIM, "Watching for saves. Ctrl-C stops.").print_to_stderr();
                Page::of(BOLD, &format!("Saved {}", named(&saves.next().await))).print_to_stderr();
                reply = self.prove(&verify).await;
            }
        };
        Ok(tokio::select! {
            exit = watching => exit,
            () = interrupted => ExitCode::SUCCESS,
        })
    }

    /// The JVM is chosen anew each time, since the program may have been restarted.
    async fn prove(&self, verify: &Verify) -> Reply {
        match verify.clone().into_input(self).await {
            Ok(input) => self.request(RUN_TOOL, input).await,
            Err(error) => error.into(),
        }
    }

    fn report(&self, reply: &Reply) -> std::io::Result<()> {
        match (self.format, typed::<Run>(reply)) {
            (Format::Json, _) => Page::lines(&envelope(RUN_TOOL, reply).to_string()).print(),
            (Format::Text, Some(run)) => report::run(&run).print(),
            (Format::Text, None) => {
                reply.error.iter().for_each(|error| report::error(error).print_to_stderr());
                Ok(())
            }
        }
    }
}

fn named(files: &[PathBuf]) -> String {
    if files.len() > FILES_NAMED {
        return counted(files.len(), "file");
    }
    files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join(", ")
}
