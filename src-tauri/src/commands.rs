//! The Tauri commands: one for each row of the command table, and the shell's own.

use hotproof_api::{Reply, ToolError};
use serde::{Serialize, de::DeserializeOwned};
use specta::Type;
use tauri::{AppHandle, Manager, Wry, ipc::Channel};
use tauri_specta::{Builder, collect_commands};

use crate::{
    link::{Link, Update},
    projects,
};

/// How a command ended. It has both parts when the work failed but has something to show, as a compile error does.
#[derive(Debug, Serialize, Type)]
pub struct Outcome<T> {
    output: Option<T>,
    error: Option<ToolError>,
}

impl<T: DeserializeOwned> From<Reply> for Outcome<T> {
    fn from(reply: Reply) -> Self {
        match reply.output.map(crate::link::decode).transpose() {
            Ok(output) => Self { output, error: reply.error },
            Err(error) => Self { output: None, error: Some(error) },
        }
    }
}

/// Sends the session so far, and then every change to it. A second call replaces the first.
#[tauri::command]
#[specta::specta]
fn watch(app: AppHandle, updates: Channel<Update>) {
    app.state::<Link>().watch(updates);
}

macro_rules! declare {
    ($($(#[doc = $doc:literal])+ $name:ident($input:ty) -> $output:ty [$($property:ident),+];)+) => {
        $(
            #[tauri::command]
            #[specta::specta]
            async fn $name(app: AppHandle, input: $input, progress: Channel<String>) -> Outcome<$output> {
                app.state::<Link>().call(stringify!($name), input, progress).await.into()
            }
        )+

        pub fn builder() -> Builder<Wry> {
            // With phases, specta loses the type argument of Outcome, and every type is exported three times.
            Builder::new().disable_serde_phases().commands(collect_commands![
                watch,
                projects::get_start_facts,
                projects::choose_folder,
                projects::open_project,
                projects::open_sample,
                $($name),+
            ])
        }
    };
}

hotproof_api::for_each_command!(declare);

#[cfg(test)]
mod tests {
    use std::{env, fs, path::Path, process};

    use specta_typescript::Typescript;

    #[test]
    fn the_committed_bindings_match_the_command_table() {
        let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ui/src/backend/bindings.ts");
        let scratch = env::temp_dir().join(format!("hotproof-bindings-{}.ts", process::id()));
        super::builder().export(Typescript::default(), &scratch).unwrap();
        let generated = fs::read_to_string(&scratch).unwrap();
        fs::remove_file(scratch).unwrap();

        if env::var_os("HOTPROOF_WRITE_BINDINGS").is_some() {
            fs::write(&committed, &generated).unwrap();
        }
        let current = fs::read_to_string(committed).unwrap().lines().eq(generated.lines());
        assert!(current, "ui/src/backend/bindings.ts is stale. Run `npm run bindings` and commit it.");
    }
}
