use hotproof_debugger::{Call, Debugger, DebuggerError, Receiver, Returned};
use serde_json::{Value as Json, json};

use crate::jvm::RELEASES;
use crate::target::{Target, call, edited};

fn simple(text: &str) -> Returned {
    Returned::Simple(text.to_owned())
}

async fn result(debugger: &Debugger, method: &str, arguments: Json) -> Returned {
    debugger.invoke(&call(&format!("app.Calls.{method}"), arguments)).await.unwrap().result
}

#[tokio::test]
async fn arguments_arrive_and_results_return_exactly() {
    let all = simple("[9007199254740993, true, é, NaN, null, 19.90, LARGE]");
    let by_name = json!({"size": "LARGE", "price": "19.90", "boxed": null, "ratio": "NaN", "letter": "é", "flag": true,
                         "id": 9007199254740993i64});
    let cases = [
        ("all", json!(["9007199254740993", "true", "é", "NaN", null, "19.90", "LARGE"]), all.clone()),
        ("all", by_name, all),
        ("echo", json!({"another name": "a\0😀"}), simple("a\0😀")),
        ("echo", json!([null]), Returned::Null),
        ("nothing", json!([]), Returned::Void),
        ("tiny", json!([]), simple("3.0E-7")),
        ("loneSurrogate", json!([]), simple("a\\ud800")),
        ("huge", json!([]), simple(&("x".repeat(100_000) + "… (5 more characters)"))),
        ("seesItsLoader", json!([]), simple("true")),
        ("numbers", json!([]), Returned::Object("[1, 2]".to_owned())),
        (
            "unprintable",
            json!([]),
            Returned::Object("app.Calls$1 (its toString threw java.lang.IllegalStateException: no text)".to_owned()),
        ),
    ];
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        for (method, arguments, expected) in cases.clone() {
            assert_eq!(result(&debugger, method, arguments).await, expected, "{method}");
            target.assert_ticks().await;
        }
        assert_eq!(target.ask("count").await, "2");

        let typed = Call { parameter_types: Some(vec!["String".to_owned()]), ..call("app.Calls.pick", json!([5])) };
        let outcome = debugger.invoke(&typed).await.unwrap();
        assert_eq!((outcome.receiver, outcome.result), (Receiver::Static, simple("text 5")));
        assert_eq!(outcome.parameter_types, ["java.lang.String"]);

        let Returned::Thrown { class_name, message, stack_trace } = result(&debugger, "fail", json!([])).await else {
            panic!("it returned");
        };
        assert_eq!((&*class_name, message.as_deref()), ("java.lang.IllegalArgumentException", Some("bad input")));
        let lines: Vec<_> = stack_trace.lines().collect();
        assert!(lines[1].contains("app.Calls.fail(Calls.java:") && lines[2].ends_with("the cause"), "{stack_trace}");
        target.assert_ticks().await;
    }
}

#[tokio::test]
async fn a_call_that_cannot_be_made_runs_nothing_and_offers_choices() {
    let all = |id: Json, price: &str, size: &str| json!([id, true, "a", 1, 1, price, size]);
    let cases = [
        ("app.Missing.run", json!([]), "app.Missing was not found", None),
        ("app.Calls.ehco", json!([]), "no method ehco", Some("echo(java.lang.String)")),
        ("app.Calls.pick", json!([1]), "overloaded", Some("pick(int)")),
        ("app.Calls.echo", json!([]), "takes 1 arguments", None),
        ("app.Calls.size", json!([["a"]]), "items (java.util.List) needs the agent", None),
        ("app.Calls.size", json!(["a"]), "items (java.util.List) needs the agent", None),
        ("app.Calls.all", all(json!(null), "1", "SMALL"), "id (long) cannot take the value null", None),
        ("app.Calls.all", all(json!(1), "cheap", "SMALL"), "price (java.math.BigDecimal) cannot take", None),
        ("app.Calls.all", all(json!(1), "1", "HUGE"), "size (app.Calls$Size) cannot take", Some("LARGE")),
        ("app.Calls.onInstance", json!([]), "no live instance, and no constructor", None),
        ("app.Base.inherited", json!([]), "is abstract", None),
    ];
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        for (method, arguments, cause, option) in cases.clone() {
            let outcome = debugger.invoke(&call(method, arguments)).await;
            let Err(DebuggerError::InvalidCall { message, options }) = outcome else { panic!("{outcome:?}") };
            assert!(message.contains(cause), "{message}");
            assert!(option.is_none_or(|option| options.iter().any(|offered| offered == option)), "{options:?}");
            target.assert_ticks().await;
        }
        assert_eq!(target.ask("count").await, "0");
    }
}

#[tokio::test]
async fn the_receiver_is_the_one_live_instance_or_a_new_one() {
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        let invoke = async |method: &str, arguments| {
            let outcome = debugger.invoke(&call(method, arguments)).await.unwrap();
            (outcome.receiver, outcome.result)
        };
        for _ in 0..2 {
            assert_eq!(invoke("app.Counter.next", json!([])).await, (Receiver::NewInstance, simple("1")));
        }
        target.order("keep app.Counter").await;
        for count in ["1", "2"] {
            assert_eq!(invoke("app.Counter.next", json!([])).await, (Receiver::LiveInstance, simple(count)));
        }
        // Another loader's copy of the class is not the application's.
        target.order("copy app.Counter").await;
        assert_eq!(invoke("app.Counter.next", json!([])).await, (Receiver::LiveInstance, simple("3")));
        assert_eq!(invoke("app.Counter.inherited", json!([])).await.1, simple("app.Counter"));
        assert_eq!(invoke("app.Counter.describe", json!(["x"])).await.1, simple("counter x"));
        target.order("keep app.Counter").await;
        assert_eq!(invoke("app.Counter.next", json!([])).await, (Receiver::NewInstance, simple("1")));

        assert_eq!(invoke("app.Swapped.get", json!([])).await.1, simple("version-1"));
        debugger.redefine(&[edited("app.Swapped", "version-1", "version-2")]).await.unwrap();
        assert_eq!(invoke("app.Swapped.get", json!([])).await.1, simple("version-2"));
        target.assert_ticks().await;
    }
}

#[tokio::test]
async fn constant_garbage_collection_neither_loses_a_result_nor_repeats_a_call() {
    for release in RELEASES {
        let (mut target, debugger) = Target::attached(release).await;
        target.order("collect").await;
        for count in 1..=3 {
            assert_eq!(result(&debugger, "fresh", json!([])).await, Returned::Object(format!("[{count}]")));
        }
        target.assert_ticks().await;
    }
}
