//! Hotproof's and VS Code's `launch.json`, which name the same things alike. Both may have comments.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{Entries, Entry, words};
use crate::{RunConfiguration, RunKind};

const VERSION: u64 = 1;
const SHARED_KEYS: [&str; 7] = ["name", "mainClass", "args", "vmArgs", "env", "envFile", "cwd"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Written {
    name: String,
    main_class: String,
    test: Option<String>,
    module: String,
    args: Value,
    vm_args: Value,
    env: BTreeMap<String, Value>,
    env_file: Option<String>,
    cwd: Option<PathBuf>,
    profiles: Vec<String>,
    ready_when: Option<String>,
}

fn parse(text: &str) -> Result<Value, String> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|error| error.to_string())
}

pub(super) fn own(text: &str) -> Entries {
    let file = parse(text)?;
    if file["version"] != VERSION {
        return Err(format!("it has version {}, and this Hotproof reads version {VERSION}", file["version"]));
    }
    file["configurations"].as_array().ok_or("it has no list of configurations")?.iter().cloned().map(entry).collect()
}

pub(super) fn vs_code(text: &str) -> Entries {
    let file = parse(text)?;
    let all = file["configurations"].as_array().into_iter().flatten();
    // The entry for the open file is in every project that VS Code has set up.
    let launches = all.filter(|it| it["type"] == "java" && it["request"] == "launch" && it["mainClass"] != "${file}");
    let convert = |launch: &Value| {
        let given = SHARED_KEYS.into_iter().filter(|key| !launch[key].is_null() && launch[key] != "");
        let mut entry = entry(Value::Object(given.map(|key| (key.to_owned(), launch[key].clone())).collect()))?;
        let run = &mut entry.run;
        // `module/a.b.Main`.
        run.main_class = run.main_class.rsplit('/').next().unwrap_or_default().to_owned();
        run.module = launch["projectName"].as_str().unwrap_or_default().to_owned();
        run.working_dir.get_or_insert_with(|| "${workspaceFolder}".into());
        Ok(entry)
    };
    launches.map(convert).collect()
}

fn entry(value: Value) -> Result<Entry, String> {
    let name = value["name"].clone();
    let written: Written = serde_json::from_value(value).map_err(|error| format!("in {name}, {error}"))?;
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let split = |value: Value| match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.into_iter().map(text).collect(),
        line => words::split(&text(line), &['"', '\'']),
    };
    let mut run = RunConfiguration {
        name: written.name,
        main_class: written.main_class,
        module: written.module,
        arguments: split(written.args),
        jvm_options: split(written.vm_args),
        environment: written.env.into_iter().filter(|it| !it.1.is_null()).map(|it| (it.0, text(it.1))).collect(),
        profiles: written.profiles,
        working_dir: written.cwd,
        ready_when: written.ready_when,
        ..RunConfiguration::default()
    };
    if let Some(test) = written.test {
        let (class, method) = test.split_once('#').map_or((&test[..], None), |(class, method)| (class, Some(method)));
        (run.kind, run.main_class, run.test_method) = (RunKind::JUnit, class.to_owned(), method.map(str::to_owned));
    }
    Ok(Entry { run, environment_files: written.env_file.into_iter().collect() })
}
