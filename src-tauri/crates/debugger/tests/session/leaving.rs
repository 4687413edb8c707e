//! However and whenever we leave, the target runs on.

use std::pin::pin;
use std::task::Poll;

use hotproof_debugger::{Debugger, DebuggerError, Returned};
use serde_json::json;

use crate::jvm::RELEASES;
use crate::target::{Target, call};

/// Starts a call that blocks in the target, and gives up on it.
async fn abandon_blocked_call(target: &mut Target, debugger: &Debugger, method: &str) {
    let block = call(method, json!([]));
    tokio::select! {
        outcome = debugger.invoke(&block) => panic!("{outcome:?}"),
        answer = target.answer() => assert_eq!(answer, "blocked"),
    }
}

/// Drops the future after that many wake-ups. True if it was done by then.
async fn run_for(wake_ups: usize, future: impl Future) -> bool {
    let (mut future, mut left) = (pin!(future), wake_ups);
    std::future::poll_fn(|context| {
        let is_done = future.as_mut().poll(context).is_ready();
        left -= 1;
        if is_done || left == 0 { Poll::Ready(is_done) } else { Poll::Pending }
    })
    .await
}

async fn call_and_look(debugger: &Debugger) {
    let echo = call("app.Calls.echo", json!(["a"]));
    let (outcome, frames) = tokio::join!(debugger.invoke(&echo), debugger.old_frames(&[]));
    assert_eq!((outcome.unwrap().result, frames.unwrap()), (Returned::Simple("a".to_owned()), Vec::new()));
}

/// Every early step, where the thread is being stopped, and a sample of the later ones.
fn stopping_points() -> impl Iterator<Item = usize> {
    (1..16).chain((16..).step_by(9))
}

#[tokio::test]
async fn a_long_call_holds_no_other_thread_and_still_returns() {
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        let meanwhile = async {
            assert_eq!(target.answer().await, "blocked");
            target.assert_ticks().await;
            call_and_look(&debugger).await;
            target.order_and_hear("open", "passed 1").await;
        };
        let slow = call("app.Calls.block", json!([]));
        assert_eq!(tokio::join!(debugger.invoke(&slow), meanwhile).0.unwrap().result, Returned::Void);
    }
}

/// The first blocks in its own thread, the second in the borrowed one.
const BLOCKING: [&str; 2] = ["app.Calls.block", "app.Calls.slowToPrint"];

#[tokio::test]
async fn an_abandoned_call_ends_in_peace_and_its_thread_goes_back() {
    for release in RELEASES {
        for method in BLOCKING {
            let (mut target, debugger) = Target::attached(release).await;
            abandon_blocked_call(&mut target, &debugger, method).await;
            call_and_look(&debugger).await;
            target.order_and_hear("open", "passed 1").await;
            target.assert_ticks().await;
        }
    }
}

#[tokio::test]
async fn a_call_outlives_its_session_and_the_next_session_does_not_disturb_it() {
    // Java 25 listens again only when an invocation on the borrowed thread has ended.
    let outlive = async |(release, method, listens_meanwhile)| {
        let (mut target, debugger) = Target::attached(release).await;
        abandon_blocked_call(&mut target, &debugger, method).await;
        debugger.detach().await;
        assert!(matches!(debugger.instance_id().await, Err(DebuggerError::Closed { .. })));

        if listens_meanwhile {
            let debugger = target.attach().await;
            call_and_look(&debugger).await;
            debugger.detach().await;
        }
        target.order_and_hear("open", "passed 1").await;
        target.assert_ticks().await;
        call_and_look(&target.attach().await).await;
        target.assert_ticks().await;
    };
    let [own, borrowed] = BLOCKING;
    let cases = [(17, own, true), (25, own, true), (17, borrowed, true), (25, borrowed, false)];
    futures_util::future::join_all(cases.map(outlive)).await;
}

#[tokio::test]
async fn an_operation_can_be_dropped_at_any_step() {
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        for wake_ups in stopping_points() {
            let is_done = run_for(wake_ups, call_and_look(&debugger)).await;
            target.assert_ticks().await;
            if is_done {
                break;
            }
        }
    }
}

#[tokio::test]
async fn the_debugger_can_be_dropped_at_any_step() {
    for release in RELEASES {
        let (mut target, mut debugger) = Target::attached(release).await;
        for wake_ups in stopping_points() {
            let is_done = run_for(wake_ups, call_and_look(&debugger)).await;
            drop(debugger);
            let port = target.port().await;
            target.assert_ticks().await;
            if is_done {
                break;
            }
            debugger = Debugger::connect("127.0.0.1", port, crate::jvm::PATIENCE).await.unwrap();
        }
    }
}
