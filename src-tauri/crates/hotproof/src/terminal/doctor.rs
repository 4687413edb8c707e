//! `hotproof doctor`: what stands in the way of a proof, and how to mend it.

use std::{path::Path, process::ExitCode};

use clap::Args;
use hotproof_engine::checkup::{Checkup, Finding, Health};
use serde_json::json;

use super::{
    Terminal,
    page::{BAD, BOLD, DIM, DOUBT, GOOD, PLAIN, Page},
};

#[derive(Args)]
pub struct Doctor {
    /// Check the JVM with this process id [default: those that run the project]
    #[arg(long)]
    pid: Option<u32>,
    /// Also run Maven or Gradle, to see that it finds every library
    #[arg(long)]
    build: bool,
}

impl Terminal {
    pub async fn doctor(&self, given: &Path, Doctor { pid, build }: Doctor) -> ExitCode {
        // Finding the project fails for causes that the checks will name.
        let root = self.backends.own_project().unwrap_or(given);
        let checkup = Checkup { root, pid, runs_build: build };
        let findings = checkup.run(&|message| Page::of(DIM, message).print_to_stderr()).await;
        let healthy = findings.iter().all(|finding| finding.health != Health::Problem);
        let printed = self.finish(Ok((json!({"healthy": healthy, "findings": findings}), page(&findings))));
        if healthy { printed } else { ExitCode::FAILURE }
    }
}

fn page(findings: &[Finding]) -> Page {
    let mut page = Page::default();
    for Finding { subject, health, message, fix } in findings {
        let mark = match health {
            Health::Good => (GOOD, "✓ "),
            Health::Warning => (DOUBT, "! "),
            Health::Problem => (BAD, "✗ "),
        };
        page.row(subject, &[mark, (PLAIN, message)]);
        fix.iter().for_each(|fix| page.row(subject, &[(BOLD, "  Fix: "), (PLAIN, fix)]));
    }
    page
}
