//! A session releases its stops some time before its connection closes. Commands in between are told the true cause.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use hotproof_api::debug::WaitStatus;
use hotproof_api::{ClientId, ErrorCode, ToolError};
use hotproof_debugger::{Client, Compiler, Desk, SourceFile, Sources};
use serde_json::from_str;

use crate::target::Target;

struct NoSources;

impl Sources for NoSources {
    fn of_class<'a>(&'a self, _: &'a str, _: Option<&'a str>) -> BoxFuture<'a, Option<Arc<SourceFile>>> {
        Box::pin(async { None })
    }

    fn of_file<'a>(&'a self, path: &'a str) -> BoxFuture<'a, Result<Arc<SourceFile>, ToolError>> {
        Box::pin(async move { Err(ToolError::invalid(format!("There is no {path}."))) })
    }

    fn classes_like<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Vec<String>> {
        Box::pin(async { Vec::new() })
    }

    fn compiler(&self) -> &dyn Compiler {
        unreachable!("no expression is evaluated")
    }
}

#[tokio::test]
async fn a_command_to_a_session_that_is_leaving_hears_that_it_has_ended() {
    let (mut target, debugger) = Target::attached(17).await;
    let (desk, client) = (Desk::new(Arc::new(NoSources)), Client { id: ClientId::TERMINAL, is_alone: true });
    desk.attach(&debugger, Arc::new(NoSources)).await.unwrap();
    let step = async || ToolError::from(desk.step_over(from_str("{}").unwrap(), client).await.unwrap_err()).code;
    assert_eq!(step().await, ErrorCode::NoStop);

    let meanwhile = async {
        assert_eq!(step().await, ErrorCode::ConnectionInactive);
        assert_eq!(desk.resume_until_event(from_str("{}").unwrap(), client).await.unwrap().status, WaitStatus::VmGone);
        assert!(!debugger.is_closed());
    };
    tokio::join!(biased; debugger.detach(), meanwhile);
    target.assert_ticks().await;
}
