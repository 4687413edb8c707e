//! Compiles a project, and again after each press of Enter, and prints what was compiled and how long it took.
//! Arguments: the project's folder, the Java release, and optionally a class path.

use std::{env, error::Error, io, path::Path, sync::Arc, time::Instant};

use hotproof_project::{Build, Classes, CompileSettings, Project, compiler_homes};
use sha2::{Digest, Sha256};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [root, release, class_path @ ..] = &arguments[..] else {
        return Err("usage: refresh FOLDER RELEASE [CLASS_PATH]".into());
    };
    let release = release.parse()?;
    let settings = CompileSettings {
        java_home: compiler_homes(None, release).into_iter().next().ok_or("no JDK compiles that release")?,
        class_path: class_path.iter().flat_map(env::split_paths).map(|entry| entry.display().to_string()).collect(),
        release,
        preview: false,
        lines: true,
        variables: true,
        parameters: true,
    };
    let work = tempfile::tempdir()?;
    let mut build = Build::new(settings, work.path());
    let mut before = Arc::new(Classes::new());
    loop {
        let start = Instant::now();
        let outcome = build.refresh(&Project::open(Path::new(root))?).await;
        eprintln!("{:.3} s", start.elapsed().as_secs_f64());
        match outcome {
            Ok(classes) => {
                for (name, class) in classes.iter() {
                    if before.get(name).is_none_or(|old| !Arc::ptr_eq(&old.bytes, &class.bytes)) {
                        println!("{:x} {name}", Sha256::digest(&class.bytes));
                    }
                }
                before = classes;
            }
            Err(error) => println!("{error}"),
        }
        if io::stdin().read_line(&mut String::new())? == 0 {
            return Ok(());
        }
    }
}
