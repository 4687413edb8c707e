//! Describes what a call returned or threw, in Java's own words.

use futures_util::future::try_join_all;
use hotproof_jdwp::{ObjectId, Value};

use super::Returned;
use super::runner::Runner;
use crate::error::Result;
use crate::{inspect, signature};

const MAX_TEXT_LENGTH: i32 = 100_000;
const SIMPLE_TYPES: [&str; 5] =
    ["java.lang.String", "java.lang.Number", "java.lang.Boolean", "java.lang.Character", "java.lang.Enum"];
/// How the frames begin that lie under the called method, which are ours.
const JDK_FRAMES: [&str; 3] = ["\tat java.", "\tat jdk.", "\tat com.sun.proxy."];

pub async fn returned(runner: &Runner<'_>, object: ObjectId) -> Result<Returned> {
    let session = runner.session;
    let lineage = inspect::lineage(session, inspect::class_of(session, object).await?).await?;
    let names = try_join_all(lineage.into_iter().map(|class| inspect::class_name(session, class))).await?;
    let method = match names[0].strip_suffix("[]") {
        None => "java.lang.Object.toString()".to_owned(),
        Some(element) => match "ZBCSIJFD".matches(|_| true).find(|tag| signature::type_name(tag) == element) {
            Some(tag) => format!("java.util.Arrays.toString([{tag})"),
            None => "java.util.Arrays.deepToString([Ljava/lang/Object;)".to_owned(),
        },
    };
    let text = match runner.try_run(&method, &[object.into()]).await? {
        Ok(string) => capped_text(runner, string).await?.unwrap_or_else(|| "null".to_owned()),
        Err(exception) => format!("{} (its toString threw {})", names[0], runner.summary(exception).await?),
    };
    let is_simple = names.iter().any(|name| SIMPLE_TYPES.contains(&name.as_str()));
    Ok(if is_simple { Returned::Simple(text) } else { Returned::Object(text) })
}

pub async fn thrown(runner: &Runner<'_>, exception: ObjectId) -> Result<Returned> {
    let session = runner.session;
    let class_name = inspect::class_name(session, inspect::class_of(session, exception).await?).await?;
    // An exception can override both methods and throw from them. What was printed until then is still of use.
    let message = runner.try_run("java.lang.Throwable.getMessage()", &[exception.into()]).await?;
    let buffer = runner.run("java.io.StringWriter.<init>()", &[]).await?;
    let writer = runner.run("java.io.PrintWriter.<init>(Ljava/io/Writer;)", &[buffer]).await?;
    let _ = runner
        .try_run("java.lang.Throwable.printStackTrace(Ljava/io/PrintWriter;)", &[exception.into(), writer])
        .await?;
    let trace = capped_text(runner, runner.run("java.lang.Object.toString()", &[buffer]).await?).await?;
    Ok(Returned::Thrown {
        class_name,
        message: capped_text(runner, message.unwrap_or(Value::Null)).await?,
        stack_trace: without_own_frames(&trace.unwrap_or_default()),
    })
}

/// A string is cut in the target, because a packet beyond the limit would end the connection.
async fn capped_text(runner: &Runner<'_>, string: Value) -> Result<Option<String>> {
    if string == Value::Null {
        return Ok(None);
    }
    match runner.run("java.lang.String.length()", &[string]).await? {
        Value::Int(length) if length > MAX_TEXT_LENGTH => {
            let arguments = [string, Value::Int(0), Value::Int(MAX_TEXT_LENGTH)];
            let start = runner.run("java.lang.String.substring(II)", &arguments).await?;
            let start = inspect::text(runner.session, Some(start)).await?;
            Ok(start.map(|start| format!("{start}… ({} more characters)", length - MAX_TEXT_LENGTH)))
        }
        _ => inspect::text(runner.session, Some(string)).await,
    }
}

/// Only the first exception's frames are printed in full; those of its causes end where they agree with it.
fn without_own_frames(trace: &str) -> String {
    let mut lines: Vec<_> = trace.lines().collect();
    let is_frame = |line: &&str| line.starts_with("\tat ");
    let first = lines.iter().position(is_frame).unwrap_or(lines.len());
    let end = first + lines[first..].iter().copied().take_while(is_frame).count();
    let is_jdk = |line: &&&str| JDK_FRAMES.iter().any(|start| line.starts_with(start));
    let start = end - lines[first..end].iter().rev().take_while(is_jdk).count();
    // When the called method is the JDK's too, nothing tells its frames from ours.
    if start > first {
        lines.drain(start..end);
    }
    lines.join("\n")
}
