//! A call that is an HTTP request. The backend sends it, and the agent follows it through the server.

use std::{
    net::SocketAddr,
    pin::pin,
    time::{Duration, Instant},
};

use hotproof_api::{
    ErrorCode, ToolError,
    call::{CacheUse, CallState, Invocation, InvokeInput},
    http::HttpRequest,
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use tokio::{net::TcpStream, time::timeout};

use super::{Call, Called, LONGEST_CALL, headers, remarks};
use crate::{
    Engine,
    agent::{
        Agent,
        messages::{Counts, Records},
    },
    connection::{Connection, agent_error},
    remote::courier,
    web::{
        self, Request,
        client::{Answer, Link, Outgoing},
    },
    work,
};

const MAX_BODY_SHOWN: usize = 32 << 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const UNFOLLOWED: &str = "The request could not be followed through this server, so what it ran, logged and queried is \
    unknown. Tomcat, Jetty and Reactor Netty are followed, unless they turn a request away unread.";

/// What the agent saw of the request.
#[derive(Deserialize)]
struct Served {
    followed: bool,
    cancelled: bool,
    /// Why some hook is missing.
    problem: Option<String>,
    counts: Counts,
    cache: Option<CacheUse>,
    notes: Vec<String>,
    #[serde(flatten)]
    records: Records,
}

/// What the backend saw of it.
struct Exchange {
    answer: Option<Answer>,
    broke: Option<String>,
    took: Duration,
}

impl Call {
    pub fn check_http(engine: &Engine, mut input: InvokeInput, mut http: HttpRequest) -> Result<Call, ToolError> {
        if let Some(name) = super::only_for_methods(&input) {
            return Err(ToolError::invalid(format!("{name} is for a method call, and cannot go with http.")));
        }
        let given = input.headers.get_or_insert_default();
        headers::overlay(given, http.headers.take().unwrap_or_default());
        headers::check(given)?;
        let request = Request::check(http)?;
        input.method_name = request.label();
        Ok(Call { http: Some(request), ..Call::new(engine, input, Vec::new(), None) })
    }

    pub(super) async fn exchange(&self, request: &Request, connection: &Connection) -> Result<Called, ToolError> {
        let agent = connection.agent().ok_or_else(|| {
            let why = connection.status().err().unwrap_or_default();
            ToolError::invalid(format!("An http request needs Hotproof's agent in the JVM. {why}"))
        })?;
        let port = web_port(connection, request.port)?;
        let outgoing = request.outgoing(port, &self.id.0, self.input.headers.clone().unwrap_or_default())?;
        let about = json!({"invocationId": self.id, "evictCaches": self.input.evict_caches == Some(true)});
        let exchange = |link| follow(agent, about, link, outgoing);
        let (served, Exchange { answer, broke, took }) = match connection.mirror() {
            Some(_) => courier::relayed(agent, &self.id, port, exchange).await?,
            None => exchange(link_to(own_server(connection, port).await?).await?).await?,
        };

        let (label, mut invocation) = (&self.input.method_name, self.begun(connection));
        let failure = match (&answer, broke) {
            (None, _) if served.cancelled => Some(format!("{label} was cancelled before the server answered.")),
            (None, why) => Some(format!("{label} got no answer: {}.", why.unwrap_or_default())),
            (Some(answer), _) if answer.status.is_server_error() => {
                Some(format!("{label} was answered with {}.", answer.status))
            }
            (Some(_), why) => why.map(|why| format!("The answer to {label} broke off: {why}.")),
        };
        let unfollowed = || format!("{UNFOLLOWED} {}", served.problem.as_deref().unwrap_or_default()).trim().to_owned();
        invocation.notes.extend(served.cache.as_ref().and_then(remarks::about_cache).into_iter().chain(served.notes));
        invocation.notes.extend(served.cancelled.then(|| "Cancelled; the server may still be working on it.".into()));
        let invocation = Invocation {
            state: CallState::Returned,
            result: answer.as_ref().map(|answer| answer.status.to_string()),
            response: answer.as_ref().map(web::shown),
            uncounted: (!served.followed).then(unfollowed),
            cache: served.cache,
            likely_n_plus_one: connection.capture.repeats_of(&self.id),
            duration_millis: took.as_micros() as f64 / 1000.0,
            error: failure.map(|message| ToolError::new(ErrorCode::InvocationFailed, message)),
            ..invocation
        };
        Ok(Called { invocation, counts: served.counts, records: served.records })
    }
}

fn web_port(connection: &Connection, named: Option<u16>) -> Result<u16, ToolError> {
    let name = connection.session_name();
    named.or_else(|| connection.status().ok()?.web_port).ok_or_else(|| {
        ToolError::invalid(format!("No web server was found in {name}, or it has several ports."))
            .hint("Name the port in the path, as in http://localhost:8080/orders.")
    })
}

/// The address comes from the system's table of this JVM's sockets, so no request can go anywhere else.
async fn own_server(connection: &Connection, port: u16) -> Result<SocketAddr, ToolError> {
    let name = connection.session_name();
    let pid = connection.jvm.pid.filter(|_| !connection.is_channel_port(port));
    let address = work::blocking(move || hotproof_host::address_served_by(pid?, port)).await?;
    address.ok_or_else(|| {
        ToolError::invalid(format!("{name} has no web server on port {port}, and only its own can be addressed."))
    })
}

async fn link_to(address: SocketAddr) -> Result<Link, ToolError> {
    let connect = async {
        let stream = timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await??;
        stream.set_nodelay(true)?;
        Link::over(stream).await.map_err(std::io::Error::other)
    };
    connect.await.map_err(|why| {
        ToolError::new(ErrorCode::InvocationFailed, format!("Nothing was sent: {address} did not answer ({why})."))
    })
}

/// Ends when both sides have: a filter may work on after the answer, and closing the socket early would abort it.
async fn follow(
    agent: &Agent,
    about: Value,
    mut link: Link,
    request: Outgoing,
) -> Result<(Served, Exchange), ToolError> {
    let failed = |error| agent_error(error, ErrorCode::InvocationFailed);
    agent.request::<IgnoredAny>("expect_request", &about, work::DEFAULT_WAIT).await.map_err(failed)?;
    let (began, mut answer) = (Instant::now(), None);
    let (served, (broke, took)) = {
        let mut serving = pin!(agent.request::<Served>("await_request", &about, LONGEST_CALL));
        let mut sending = pin!(async {
            let sent = (link.send(request, MAX_BODY_SHOWN, &mut answer).await.err(), began.elapsed());
            // A channel that has closed fails the other request too.
            let _ = agent.request::<IgnoredAny>("request_sent", &about, work::DEFAULT_WAIT).await;
            sent
        });
        tokio::select! {
            sent = &mut sending => (serving.await.map_err(failed)?, sent),
            served = &mut serving => {
                let served = served.map_err(failed)?;
                let late = |_| (Some("the server ended the request but not its answer".into()), began.elapsed());
                let sent = match served.cancelled {
                    true => (None, began.elapsed()),
                    false => timeout(work::DEFAULT_WAIT, sending).await.unwrap_or_else(late),
                };
                (served, sent)
            }
        }
    };
    Ok((served, Exchange { answer, broke, took }))
}
