//! `hotproof revert`, and what `verify` says about a comparison and a restart.

use std::process::ExitCode;

use clap::Args;
use hotproof_api::{
    Reply,
    compare::{Compared, Comparison},
    run::Restart,
    swap::{ClassStatus, Operation},
};
use serde_json::json;

use super::{
    Terminal,
    page::{BAD, DIM, DOUBT, GOOD, PLAIN, Page},
    report, typed,
    verify::jvm_to_attach,
};
use crate::prose::counted;

const TOOL: &str = "revert_hotswap";

#[derive(Args)]
pub struct Revert {
    /// Go back to the code before this operation [default: the latest swap that is in effect]
    operation: Option<String>,
    /// Attach to the JVM with this process id
    #[arg(long)]
    pid: Option<u32>,
    /// Use this open connection
    #[arg(long, conflicts_with = "pid", value_name = "ID")]
    connection: Option<String>,
}

impl Terminal {
    pub async fn revert(&self, revert: Revert) -> ExitCode {
        let reply = self.ask_to_revert(revert).await;
        let page = typed(&reply).map(|operation| reverted(&operation)).unwrap_or_default();
        self.show(TOOL, &reply, &page)
    }

    /// The record of swaps is in the JVM, so a backend that has only just started attaches first.
    async fn ask_to_revert(&self, Revert { operation, pid, connection }: Revert) -> Reply {
        let pid = match (pid, &connection) {
            (None, None) => match jvm_to_attach(self).await {
                Ok(pid) => pid,
                Err(error) => return error.options([]).hint("Name the JVM with --pid PID.").into(),
            },
            _ => pid.map(|pid| pid.to_string()),
        };
        let mut session = json!(connection);
        if let Some(pid) = pid {
            let attached = self.request("attach_local_jvm", json!({"pid": pid})).await;
            match (attached.error, attached.output) {
                (Some(error), _) => return error.into(),
                (None, output) => session = output.unwrap_or_default()["connectionId"].take(),
            }
        }
        self.request(TOOL, json!({"operationId": operation, "sessionName": session})).await
    }
}

fn reverted(operation: &Operation) -> Page {
    let mut page = Page::default();
    if !operation.success {
        return page;
    }
    page.line(&[(GOOD.bold(), "↶ REVERTED"), (DIM, &format!("  {}", operation.operation_id))]);
    page.line(&[(PLAIN, "  "), (PLAIN, &operation.message)]);
    operation.changed_files.iter().for_each(|file| page.row("Files", &[(PLAIN, file)]));
    for class in operation.class_results.iter().filter(|class| class.status == ClassStatus::Skipped) {
        page.row("Stays", &[(DOUBT, &class.class_name), (PLAIN, ": "), (PLAIN, &class.message)]);
    }
    operation.caveats.iter().for_each(|caveat| report::caveat(&mut page, "Caveats", caveat));
    operation.reenterable.iter().for_each(|frame| report::old_frame(&mut page, frame));
    page
}

pub fn restart(page: &mut Page, restart: &Restart) {
    page.row("Restart", &[(DOUBT, &restart.message)]);
}

pub fn comparison(page: &mut Page, comparison: &Comparison) {
    page.row("Compare", &[(PLAIN, &comparison.summary)]);
    comparison.notes.iter().for_each(|note| page.row("Compare", &[(DOUBT, note)]));
    for (name, part) in [("Result", &comparison.result), ("Logs", &comparison.logs), ("SQL", &comparison.sql)] {
        if let Some(part) = part.as_ref().filter(|part| !part.same) {
            page.row("Compare", &[(PLAIN.bold(), name), (DIM, "  - before, + after")]);
            differences(page, part);
        }
    }
}

fn differences(page: &mut Page, part: &Compared) {
    for row in &part.rows {
        if row.skipped > 0 {
            page.row("Compare", &[(DIM, &format!("  … {}", counted(row.skipped as usize, "equal line")))]);
        }
        let sides = match row.before == row.after {
            true => [(DIM, ' ', &row.before), (DIM, ' ', &None)],
            false => [(BAD, '-', &row.before), (GOOD, '+', &row.after)],
        };
        for (style, mark, line) in sides {
            line.iter().for_each(|line| page.row("Compare", &[(style, &format!("{mark} {line}"))]));
        }
    }
    if part.omitted > 0 {
        page.row("Compare", &[(DOUBT, &format!("… and {}", counted(part.omitted as usize, "more differing line")))]);
    }
}
