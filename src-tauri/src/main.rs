//! The Hotproof window: a shell that joins the web UI to the project's backend.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod link;
mod projects;

use std::{env, ffi::OsString, path::PathBuf, process::ExitCode};

use tauri::{Manager, Url, Wry, plugin};

use crate::link::Link;

const USAGE: &str = "Usage: hotproof-desktop [--project DIR]

Opens the Hotproof window on the Java project at DIR, or else on the one in the working directory.
Started from the desktop or in your home folder, it asks for a project.";

#[derive(Debug, PartialEq)]
enum Request {
    Open(Option<PathBuf>),
    Print(&'static str),
}

fn parse(arguments: &[OsString]) -> Result<Request, String> {
    match arguments {
        [] => Ok(Request::Open(None)),
        [flag, folder] if flag == "--project" => Ok(Request::Open(Some(folder.into()))),
        [flag] if flag == "--project" => Err("--project needs a folder.".into()),
        [flag] if flag == "--help" || flag == "-h" => Ok(Request::Print(USAGE)),
        [flag] if flag == "--version" || flag == "-V" => {
            Ok(Request::Print(concat!("hotproof-desktop ", env!("CARGO_PKG_VERSION"))))
        }
        _ => match arguments[0].to_str().and_then(|flag| flag.strip_prefix("--project=")) {
            Some(folder) if arguments.len() == 1 => Ok(Request::Open(Some(folder.into()))),
            _ => Err(format!("Unexpected arguments: {}", arguments.join(" ".as_ref()).display())),
        },
    }
}

/// GTK aborts with a stack trace when there is no display, so this is asked first.
fn has_display() -> bool {
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// The content security policy does not govern where the page itself goes, as it does for a dropped link.
fn is_own_page(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == own && url.port().is_none()
}

fn open(folder: Option<PathBuf>) -> Result<(), String> {
    if !has_display() {
        return Err("There is no display to open a window on. In a terminal, use `hotproof verify`.".into());
    }
    tauri::Builder::default()
        .plugin(tauri_plugin_shell::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(plugin::Builder::<Wry>::new("own-page").on_navigation(|_, url| is_own_page(url)).build())
        .manage(Link::default())
        .invoke_handler(commands::builder().invoke_handler())
        .setup(|app| {
            match folder.or_else(projects::working_directory) {
                Some(folder) => app.state::<Link>().open(app.handle().clone(), folder),
                None => app.state::<Link>().open_nothing(),
            }
            Ok(())
        })
        .run(tauri::generate_context!())
        .map_err(|error| format!("The window could not be opened: {error}"))
}

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    match parse(&arguments) {
        Ok(Request::Print(text)) => println!("{text}"),
        Ok(Request::Open(folder)) => {
            if let Err(problem) = open(folder) {
                eprintln!("{problem}");
                return ExitCode::FAILURE;
            }
        }
        Err(problem) => {
            eprintln!("{problem}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(arguments: &[&str]) -> Result<Request, String> {
        parse(&arguments.iter().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn the_project_is_the_option_or_the_working_directory() {
        assert_eq!(parsed(&[]), Ok(Request::Open(None)));
        assert_eq!(parsed(&["--project", "my shop"]), Ok(Request::Open(Some("my shop".into()))));
        assert_eq!(parsed(&["--project=my shop"]), Ok(Request::Open(Some("my shop".into()))));
    }

    #[test]
    fn other_arguments_are_refused_by_name() {
        assert_eq!(parsed(&["--project"]), Err("--project needs a folder.".into()));
        assert_eq!(parsed(&["--projct", "shop"]), Err("Unexpected arguments: --projct shop".into()));
    }
}
