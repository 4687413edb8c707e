//! Turns `hotproof verify`'s arguments into the input of `run_and_invoke`.

use clap::Args;
use hotproof_api::{
    Choice, ErrorCode, ToolError,
    connection::{ConnectionList, Jvm, JvmList},
    launch::ConfigurationList,
};
use serde_json::{Map, Value, json};

use super::{JVMS_TOOL, Terminal, call_options::CallOptions, listing::short_name};

/// The longest wait that `run_and_invoke` allows. A person can press Ctrl-C.
const START_WAIT_MILLIS: u32 = 120_000;

#[derive(Args, Clone)]
pub struct Verify {
    /// The method to call, such as com.example.Prices#quote, or the request to send, such as /orders/7 or 'PUT /orders/7'
    #[arg(value_name = "CLASS#METHOD | REQUEST", value_parser = target, required_unless_present_any = ["test", "saved"])]
    what: Option<Target>,
    /// Run a JUnit test in place of those, such as PricesTest or PricesTest#bulk
    #[arg(long, group = "target", conflicts_with_all = ["what", "form"], value_name = "CLASS[#METHOD]")]
    test: Option<String>,
    /// With --test: do not reuse a JVM that was kept for its Spring context
    #[arg(long, requires = "test")]
    fresh: bool,
    /// The method's arguments, such as '["KETTLE", 10]', or the request's body
    args_json: Option<String>,
    /// A header, such as 'Accept: text/html'
    #[arg(short = 'H', long = "header", value_name = "NAME: VALUE", value_parser = |text: &str| pair(text, ':'))]
    headers: Vec<(String, String)>,
    /// A field of the request's form
    #[arg(short = 'F', long, value_name = "NAME=VALUE", value_parser = |text: &str| pair(text, '='))]
    form: Vec<(String, String)>,
    /// Attach to the JVM with this process id
    #[arg(long, group = "target")]
    pid: Option<u32>,
    /// Start this run configuration, unless it is running
    #[arg(long, group = "target", value_name = "CONFIGURATION")]
    start: Option<String>,
    /// Attach to the JVM with this debug (JDWP) port
    #[arg(long, group = "target")]
    port: Option<u16>,
    /// The host of --port [default: localhost]
    #[arg(long, requires = "port", conflicts_with_all = ["pid", "start", "connection"])]
    host: Option<String>,
    /// Attach to this saved remote target
    #[arg(long, group = "target", value_name = "NAME", conflicts_with = "host")]
    remote: Option<String>,
    /// Send Hotproof's agent in through the debug port, for a JVM that is not local
    #[arg(long, conflicts_with_all = ["pid", "start", "test"])]
    load_agent: bool,
    /// Use this open connection
    #[arg(long, group = "target", value_name = "ID")]
    connection: Option<String>,
    /// The Spring bean that receives the call
    #[arg(long, value_name = "NAME")]
    bean: Option<String>,
    /// Parameter types that choose among overloads, such as String,int
    #[arg(long)]
    types: Option<String>,
    /// How long to wait for the method to return [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = milliseconds)]
    timeout: Option<i32>,
    /// How to show the result [default: to_string]
    #[arg(long, ignore_case = true, value_parser = ["to_string", "json", "debug", "none"])]
    view: Option<String>,
    /// Swap the class files that your own build or IDE wrote
    #[arg(long, conflicts_with = "test")]
    no_compile: bool,
    #[command(flatten)]
    options: CallOptions,
}

#[derive(Clone, Debug, PartialEq)]
enum Target {
    Method { class: String, name: String },
    Request { verb: Option<String>, path: String },
}

impl Verify {
    pub(super) async fn into_input(self, terminal: &Terminal) -> Result<Value, ToolError> {
        let by_port = self.port.is_some() || self.remote.is_some();
        let chosen = self.start.is_some() || by_port || self.connection.is_some() || self.test.is_some();
        let pid = match self.pid {
            None if !chosen && !self.options.saved_chooses_jvm(terminal).await? => jvm_to_attach(terminal).await?,
            pid => pid.map(|pid| pid.to_string()),
        };
        let mut input = json!({
            "headers": object(self.headers)?,
            "allowAttach": (pid.is_some() || by_port).then_some(true),
            "pid": pid,
            "host": self.host,
            "port": self.port,
            "remoteTarget": self.remote,
            "loadAgent": self.load_agent.then_some(true),
            "allowStart": self.start.is_some().then_some(true),
            "runConfigurationName": self.start,
            "waitMillis": self.start.is_some().then_some(START_WAIT_MILLIS),
            "connectionId": self.connection,
            "beanName": self.bean,
            "parameterTypes": self.types.as_deref().map(split_types),
            "timeoutMillis": self.timeout,
            "resultView": self.view,
            "test": self.test,
            "freshJvm": self.fresh.then_some(true),
            "compileBeforeReload": self.no_compile.then_some(false),
        });
        match self.what {
            None => {}
            Some(Target::Request { verb, path }) => {
                input["http"] =
                    json!({"method": verb, "path": path, "form": object(self.form)?, "body": self.args_json});
            }
            Some(Target::Method { .. }) if !self.form.is_empty() => {
                return Err(ToolError::invalid("--form is for a request, such as /orders."));
            }
            Some(Target::Method { class, name }) => {
                input["className"] = class.into();
                input["methodName"] = name.into();
                input["argsJson"] = self.args_json.into();
            }
        }
        self.options.add_to(&mut input);
        self.options.save(terminal, &input).await?;
        Ok(input)
    }
}

fn object(pairs: Vec<(String, String)>) -> Result<Option<Map<String, Value>>, ToolError> {
    let mut object = Map::new();
    for (name, value) in pairs {
        if object.insert(name.clone(), value.into()).is_some() {
            return Err(ToolError::invalid(format!("{name} is given twice.")));
        }
    }
    Ok((!object.is_empty()).then_some(object))
}

fn pair(text: &str, separator: char) -> Result<(String, String), String> {
    let (name, value) = text.split_once(separator).ok_or_else(|| format!("write it as NAME{separator}VALUE"))?;
    Ok((name.into(), if separator == ':' { value.trim() } else { value }.into()))
}

fn target(text: &str) -> Result<Target, &'static str> {
    let is_path = |path: &str| ["/", "http://", "https://"].iter().any(|start| path.starts_with(start));
    match text.split_once(' ') {
        _ if is_path(text) => Ok(Target::Request { verb: None, path: text.into() }),
        Some((verb, path)) if is_path(path) => Ok(Target::Request { verb: Some(verb.into()), path: path.into() }),
        _ => method(text).map(|(class, name)| Target::Method { class, name }),
    }
}

/// The pid of the one JVM that runs this project, or `None` when a JVM is connected already.
pub(super) async fn jvm_to_attach(terminal: &Terminal) -> Result<Option<String>, ToolError> {
    let connected: ConnectionList = terminal.ask("list_debug_tools_connections").await?;
    if connected
        .connections
        .iter()
        .any(|connection| connection.active && !connection.session_name.starts_with("HotproofTests:"))
    {
        return Ok(None);
    }
    let list: JvmList = terminal.ask(JVMS_TOOL).await?;
    let (own, others): (Vec<_>, Vec<_>) = list.jvms.into_iter().partition(|jvm| jvm.project_name.is_some());
    match &own[..] {
        [only] => Ok(Some(only.pid.clone())),
        [] => {
            let startable = terminal.ask::<ConfigurationList>("list_debug_tools_run_configurations").await;
            let startable =
                startable.into_iter().flat_map(|list| list.configurations).filter(|each| each.test.is_none());
            let starts = startable.map(|each| flagged(Choice::named("configuration", each.name), "--start"));
            Err(ToolError::new(ErrorCode::NoConnection, "No JVM that runs this project was found.")
                .options(starts.chain(others.iter().map(jvm_choice)))
                .hint("Start your program, or choose with --start CONFIGURATION, --pid PID or --port DEBUG_PORT."))
        }
        several => Err(ToolError::new(ErrorCode::ConnectionAmbiguous, format!("{} JVMs run this project.", own.len()))
            .options(several.iter().map(jvm_choice))
            .hint("Choose one with --pid PID.")),
    }
}

fn jvm_choice(jvm: &Jvm) -> Choice {
    flagged(Choice { name: short_name(jvm), ..Choice::named("jvm", &jvm.pid) }, "--pid")
}

fn flagged(choice: Choice, flag: &str) -> Choice {
    let quote = if choice.id.contains([' ', '$']) { "'" } else { "" };
    Choice { hint: Some(format!("{flag} {quote}{}{quote}", choice.id)), ..choice }
}

fn method(text: &str) -> Result<(String, String), &'static str> {
    let text = text.trim_end_matches("()");
    if text.contains('(') {
        return Err("give the arguments as JSON after the method, and choose an overload with --types");
    }
    let split = text.split_once('#').or_else(|| text.rsplit_once('.'));
    let named = split.filter(|(class, method)| !class.is_empty() && !method.is_empty());
    named
        .map(|(class, method)| (class.into(), method.into()))
        .ok_or("write it as com.example.Prices#quote, or as /orders/7")
}

fn milliseconds(seconds: &str) -> Result<i32, &'static str> {
    let millis = seconds.parse::<f64>().map(|seconds| (seconds * 1000.0).ceil()).ok();
    let valid = millis.filter(|millis| (1.0..=f64::from(i32::MAX)).contains(millis));
    valid.map(|millis| millis as i32).ok_or("give a number of seconds above 0 and below 24 days")
}

/// Splits at the commas that are not inside type arguments.
fn split_types(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        character == ',' && depth == 0
    };
    text.split(separates).map(str::trim).filter(|name| !name.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_is_named_with_a_hash_or_a_dot() {
        for text in ["a.B$C#run", "a.B$C.run", "a.B$C#run()"] {
            assert_eq!(method(text), Ok(("a.B$C".into(), "run".into())));
        }
        for text in ["run", "#run", "a.B#", "a.B#run(java.lang.String)"] {
            assert!(method(text).is_err(), "{text}");
        }
    }

    #[test]
    fn types_split_only_between_parameters() {
        assert_eq!(split_types("Map<String, List<Long>>, int[]"), ["Map<String, List<Long>>", "int[]"]);
        assert_eq!(split_types(""), [""; 0]);
    }
}
